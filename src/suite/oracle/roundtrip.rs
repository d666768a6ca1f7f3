//! A valid log is read exactly, and the typed events give its bytes again. One input in sixteen
//! cuts the log instead.

use std::sync::{Arc, LazyLock};

use arbitrary::Unstructured;

use super::ambiguity::may_look_like_events;
use super::expected::is_exception;
use super::support::assert_same_bytes;
use super::target::{Outcome, Target};
use super::transcript::Transcript;
use crate::codec::event::Kind;
use crate::codec::frame::{END, Record};
use crate::codec::stream::{Parser, Reader, Writer};
use crate::report::Code;
use crate::spec::format::Format;
use crate::spec::generate::{Event, Log, Random, Shape};
use crate::spec::later::{grown, unknown_event};
use crate::spec::read;
use crate::spec::table::{Size, WireType};

pub(super) const TARGET: Target = Target {
    name: "roundtrip",
    max_len: 300,
    check: |input| match input.last_chunk() {
        Some(&[lost, 240..=255]) => a_cut_gives_a_prefix(&case(input), lost.into()),
        _ => check(&case(input)),
    },
    describe: |input| format!("{:?}", case(input)),
};

pub(super) fn case(input: &[u8]) -> Log {
    let random = &mut Random::Bytes(&mut Unstructured::new(input));
    Log::of_format(any_format(random), Shape::Any, random)
}

pub(super) fn check(log: &Log) -> Outcome {
    if is_exception(&log.format, &log.bytes, &log.contents) || has_doubtful_ipe(log) {
        return Outcome::Excused;
    }
    let mut writer = Writer::new(Vec::with_capacity(log.bytes.len()));
    let write = |record: &Record<'_>| {
        let written = match record {
            // Outside a block, `write_event` would open one.
            Record::Event(event)
                if event.surplus().is_empty()
                    && !event.frame.overstated
                    && (writer.in_block() || writer.tag_of(Kind::BlockMarker).is_err()) =>
            {
                writer.write_event(event.time(), event.cap(), event.payload())
            }
            _ => writer.write_record(record),
        };
        written.unwrap();
    };
    Transcript::of_reader(&log.bytes, Reader::new(&log.bytes[..]), write).assert_is(&log.contents);
    assert_same_bytes(&writer.finish().unwrap(), &log.bytes);
    Outcome::judged(&log.bytes)
}

/// The events before a cut are read exactly, and the error says that the log was cut.
pub(super) fn a_cut_gives_a_prefix(log: &Log, lost: usize) -> Outcome {
    let cut = log.bytes.len() - 1 - lost % log.bytes.len();
    let (bytes, in_header) = (&log.bytes[..cut], cut < log.format.header_len());
    let read = Transcript::of_parser(bytes, Parser::new(), []);
    // The last two bytes may look like an end marker, and the cut take what shows how to read IPE.
    let is_doubtful = |event: &Event| event.name == "IPE" && event.surplus == 1;
    if (!in_header && bytes.ends_with(&END))
        || log.events().iter().any(is_doubtful)
        || is_exception(&log.format, &log.bytes, &log.contents)
    {
        return Outcome::Excused;
    }
    let codes = Vec::from_iter(read.errors().map(|error| error.code));
    let (whole, rest) =
        (log.events()).split_at(log.events().partition_point(|it| it.place.end <= cut));
    let first_lost = rest.first().filter(|event| event.place.start < cut);
    let says_so = match cut.checked_sub(log.format.header_len()) {
        _ if cut == 0 => codes == [Code::EMPTY_FILE],
        None => codes == [Code::TRUNCATED_HEADER],
        // If its text looks like events, the cut event may seem to have some other fault.
        _ if first_lost.is_some_and(may_look_like_events) => !codes.is_empty(),
        Some(0) => codes == [Code::HEADER_ONLY],
        Some(_) => codes == [Code::TRUNCATED_EVENT] || codes == [Code::MISSING_END],
    };
    assert!(says_so, "cut at {cut}: {}", read.summary());
    read.assert_events(0..first_lost.map_or(cut, |it| it.place.start), whole, 0);
    Outcome::judged(bytes)
}

/// An IPE event with one more true byte looks like one whose length is one too large. The rest of
/// its block nearly always shows which it is.
fn has_doubtful_ipe(log: &Log) -> bool {
    let by_the_table = || read::Reader::new(&log.format, &log.bytes)?.contents();
    (log.events().iter()).any(|event| event.surplus == 1 && event.name == "IPE")
        && by_the_table().as_ref() != Some(&log.contents)
}

/// A writer's format or, one time in three, what a later release might make of one.
pub(super) fn any_format(random: &mut Random<'_, '_>) -> Arc<Format> {
    static LATER: LazyLock<Vec<Arc<Format>>> = LazyLock::new(|| {
        let writers = [
            "ghc-6.12.3",
            "ghc-9.2.8",
            "ghc-9.6.4",
            "ghc-9.12.2",
            "mercury",
        ];
        let wires = [WireType::U8, WireType::U16, WireType::U32, WireType::U64];
        let all = writers.map(|writer| wires.map(|wire| Arc::new(later(writer, wire))));
        all.concat()
    });
    match random.below(64).checked_sub(44) {
        Some(index) => Arc::clone(&LATER[index as usize]),
        None => random.format(),
    }
}

/// Has events that the codec has never heard of, and a new field at the end of most others.
fn later(writer: &str, wire: WireType) -> Format {
    let format = Format::of(writer.parse().unwrap()).unwrap();
    let (mut declared, width) = (format.declared.clone(), wire.width().unwrap());
    for layout in &mut declared {
        // A band that grew by whole stack frames could look like one that a tick has overwritten.
        let grows_by_frames = layout.name == "HEAP_PROF_SAMPLE_COST_CENTRE" && width >= 4;
        let is_spared = usize::from(layout.tag) % 5 == width % 5 || format.is_known_by_sizes();
        if let Some(grown) = grown(layout, wire).filter(|_| !grows_by_frames && !is_spared) {
            *layout = grown;
        }
    }
    let sizes = [Size::Fixed(0), Size::Fixed(13), Size::Variable];
    let low = if format.is_known_by_sizes() {
        0x1fa
    } else {
        0xfa
    };
    for (tag, size) in [0x1fb, 0xfffc, low].into_iter().zip(sizes) {
        declared.push(unknown_event(&format.declared[0], tag, size));
    }
    Format::declaring(format.writer, declared)
}
