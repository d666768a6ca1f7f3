//! What can be odd about a value, an event or a whole log. Lists of known failures use the names.

use crate::report::Code;
use crate::spec::generate::Fault;
use crate::spec::table::encode::Value;
use crate::spec::vector::Expected;
use crate::tools::fault::faults_of;

pub(super) const ALL_ONES: &str = "all-ones";

/// Every log has a last event, so these say nothing about a log that fails as a whole.
pub(super) const OF_POSITION: [&str; 3] = ["first-in-block", "last-in-block", "last"];

/// Each name with the end of a sentence. Where one oddity implies another, the weaker comes first.
pub(super) const PHRASES: [(&str, &str); 40] = [
    ("empty", "is empty"),
    ("empty-item", "has an empty item"),
    ("over-1-long", "is longer than 1"),
    ("not-ascii", "is not ASCII"),
    ("not-utf8", "is not UTF-8"),
    ("special", "has a quote, a backslash or a control character"),
    ("nul", "has a zero byte"),
    ("over-63-long", "is longer than 63"),
    ("over-127-long", "is longer than 127"),
    ("over-255-long", "is longer than 255"),
    ("over-32767-long", "is longer than 32,767"),
    ("zero", "is 0"),
    ("over-8-bits", "needs more than 8 bits"),
    ("over-16-bits", "needs more than 16 bits"),
    ("over-32-bits", "needs more than 32 bits"),
    ("over-53-bits", "needs more than 53 bits"),
    ("top-bit", "has its top bit set"),
    (ALL_ONES, "has every bit set"),
    ("surplus", "the event has surplus bytes"),
    (
        "length-too-large",
        "the event has the length that GHC makes one too large",
    ),
    ("global", "the event is in a global block, or in none"),
    ("on-capability", "the event is in a capability's block"),
    (
        "other-capability",
        "the event is on another capability than 0",
    ),
    (
        "later-block",
        "the event is in a later block than the first",
    ),
    ("same-time", "the event has the time of the one before it"),
    (
        "earlier-time",
        "the event is earlier than the one before it",
    ),
    ("first-in-block", "the event is the first of its block"),
    ("last-in-block", "the event is the last of its block"),
    ("last", "the event is the last of the log"),
    ("cut", "is cut short"),
    ("bad-header", "has a malformed header"),
    ("bad-framing", "has lengths that do not fit its events"),
    ("unfit", "has a value that no log can hold"),
    ("wrong-length", "has an event with a wrong length"),
    ("stack-depth", "has a stack with a wrong depth"),
    ("missing-terminator", "has a string without its NUL"),
    ("declared-size", "declares a wrong size for an event"),
    ("block-size", "has a block with a wrong size"),
    ("header-length", "has a huge length in its header"),
    ("unnamed", "is a number that has no name"),
];

/// The oddities of a value whose numbers have `width` bytes. A list has those of its items.
pub(crate) fn of_value(value: &Value, width: usize) -> Vec<&'static str> {
    let mut all = Vec::new();
    match value {
        Value::Number(number) => all.extend(of_number(*number, width)),
        Value::Text(text) => all.extend(of_text(text)),
        Value::Texts(texts) => {
            all.extend(texts.iter().flat_map(|it| of_text(it)));
            all.retain(|&oddity| oddity != "empty");
            all.extend(those([("empty-item", texts.iter().any(Vec::is_empty))]));
            all.extend(of_length(texts.len()));
        }
        Value::Stack(ids) => {
            all.extend(
                of_length(ids.len()).chain(ids.iter().flat_map(|&id| of_number(id.into(), 4))),
            );
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}

fn of_number(number: u64, width: usize) -> impl Iterator<Item = &'static str> {
    let max = u64::MAX >> (64 - 8 * width);
    those([
        ("zero", number == 0),
        ("over-8-bits", number >> 8 > 0),
        ("over-16-bits", number >> 16 > 0),
        ("over-32-bits", number >> 32 > 0),
        ("over-53-bits", number as f64 as u128 != number.into()),
        ("top-bit", number > max / 2),
        (ALL_ONES, number == max),
    ])
}

fn of_text(text: &[u8]) -> impl Iterator<Item = &'static str> + use<> {
    let is_special = |byte: &u8| byte.is_ascii_control() || b"\"\\".contains(byte);
    of_length(text.len()).chain(those([
        ("not-ascii", !text.is_ascii()),
        ("not-utf8", str::from_utf8(text).is_err()),
        ("special", text.iter().any(is_special)),
        ("nul", text.contains(&0)),
    ]))
}

fn of_length(length: usize) -> impl Iterator<Item = &'static str> {
    those([
        ("empty", length == 0),
        ("over-1-long", length > 1),
        ("over-63-long", length > 63),
        ("over-127-long", length > 127),
        ("over-255-long", length > 255),
        ("over-32767-long", length > 32_767),
    ])
}

/// The oddities of one of a log's `events`, apart from those of its fields.
pub(super) fn of_event(events: &[Expected], index: usize) -> Vec<&'static str> {
    let event = &events[index];
    let (before, after) = (events[..index].last(), events.get(index + 1));
    // A block marker lies between two events that do not touch.
    let touch = |first: &Expected, second: &Expected| first.end() == second.offset;
    let first_block = events.windows(2).take(index.min(200));
    Vec::from_iter(those([
        ("surplus", !event.surplus.is_empty()),
        (
            "length-too-large",
            event
                .length
                .is_some_and(|it| event.offset + 12 + usize::from(it) > event.end()),
        ),
        ("global", event.cap.is_none()),
        ("on-capability", event.cap.is_some()),
        ("other-capability", event.cap > Some(0)),
        (
            "later-block",
            event.cap != events[0].cap || { first_block }.any(|it| !touch(&it[0], &it[1])),
        ),
        ("same-time", before.is_some_and(|it| it.time == event.time)),
        (
            "earlier-time",
            before.is_some_and(|it| it.time > event.time),
        ),
        ("first-in-block", before.is_none_or(|it| !touch(it, event))),
        ("last-in-block", after.is_none_or(|it| !touch(event, it))),
        ("last", after.is_none()),
    ]))
}

fn those<const N: usize>(all: [(&'static str, bool); N]) -> impl Iterator<Item = &'static str> {
    all.into_iter().filter_map(|(name, is)| is.then_some(name))
}

/// What makes a vector invalid. Without `bytes`, it is text that no log can hold.
pub(super) fn damage_of_log(bytes: Option<&[u8]>) -> &'static str {
    let Some(bytes) = bytes else { return "unfit" };
    let first = faults_of(bytes)
        .ok()
        .and_then(|all| Some(all.iter().next()?.code));
    match first {
        Some(code) if code.is_cut_short() => "cut",
        Some(Code::NOT_AN_EVENTLOG | Code::MISSING_HEADER | Code::TEXT_CONVERSION)
        | Some(Code::MALFORMED_HEADER | Code::OVERSIZED_HEADER) => "bad-header",
        _ => "bad-framing",
    }
}

pub(crate) fn damage_of_fault(fault: Fault) -> &'static str {
    match fault {
        Fault::Cut | Fault::StackDepth | Fault::MissingTerminator | Fault::BlockSize => {
            fault.name()
        }
        Fault::DeclaredSize | Fault::FixedAsVariable | Fault::VariableAsFixed => "declared-size",
        Fault::DescriptionLength | Fault::ExtensionLength => "header-length",
        _ => "wrong-length",
    }
}
