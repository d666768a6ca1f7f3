//! What an event has that may make an implementation fail.

use super::oddity;
use crate::spec::contents::UNKNOWN;
use crate::spec::table::encode::Value;
use crate::spec::table::{Table, Writer};
use crate::spec::vector::{Expected, ExpectedField};
use crate::suite::conform::failure::BLOCK_CAP;

/// The fields that hold an enumeration.
const ENUMERATIONS: [&str; 4] = ["status", "capset_type", "breakdown", "message_tag"];

/// The types of events and of their parts.
const KINDS: &str = "fixed-size variable-size time block_cap u8 u16 u32 u64 stack text terminated-text unterminated-text";

/// Some of an event, a field, a type and an oddity. What is left out may be anything: `{type: u32,
/// with: top-bit}` is any number of 32 bits that a reader could take for negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Trigger<S = String> {
    pub(crate) event: Option<S>,
    pub(crate) field: Option<S>,
    pub(crate) kind: Option<S>,
    /// An oddity, the name of an enumeration's value, or a writer.
    pub(crate) with: Option<S>,
}

impl<S: AsRef<str>> Trigger<S> {
    pub(super) fn parts(&self) -> [Option<&str>; 4] {
        [&self.event, &self.field, &self.kind, &self.with].map(|it| it.as_ref().map(S::as_ref))
    }

    pub(super) fn owned(&self) -> Trigger {
        let [event, field, kind, with] = self.parts().map(|part| part.map(String::from));
        Trigger {
            event,
            field,
            kind,
            with,
        }
    }

    /// Whether `other` has all that this asks for.
    pub(crate) fn covers(&self, other: &Trigger<impl AsRef<str>>) -> bool {
        let mut pairs = self.parts().into_iter().zip(other.parts());
        pairs.all(|(own, others)| own.is_none() || own == others)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.parts() == [None; 4]
    }

    /// The triggers that cover this one and are worth a thought.
    pub(super) fn wider(&self) -> impl Iterator<Item = Trigger<&str>> {
        let [event, field, kind, with] = self.parts();
        let scopes = [
            [event, field, None],
            [event, None, None],
            [None, field, None],
            [None, None, kind],
            [None, None, None],
        ];
        scopes.into_iter().map(move |[event, field, kind]| Trigger {
            event,
            field,
            kind,
            with,
        })
    }
}

impl Trigger {
    /// The first of its names that nothing has, which is likely a typing error.
    pub(crate) fn unknown_name(&self) -> Option<&str> {
        let table = Table::current();
        let variants = || table.enumerations().iter().flat_map(|it| &it.values);
        let is_event = |name: &str| name == UNKNOWN || !table.rows_named(name).is_empty();
        let is_oddity = |name: &str| {
            oddity::PHRASES.iter().any(|it| it.0 == name)
                || variants().any(|it| it.name == name)
                || name.parse::<Writer>().is_ok()
        };
        let [event, _, kind, with] = self.parts();
        (event.filter(|it| !is_event(it)))
            .or(kind.filter(|it| !KINDS.split(' ').any(|kind| kind == *it)))
            .or(with.filter(|it| !is_oddity(it)))
    }

    /// Something about a whole log: its writer, or its damage.
    pub(crate) fn of_log(with: impl ToString) -> Trigger {
        Trigger {
            with: Some(with.to_string()),
            ..Trigger::default()
        }
    }

    /// All that one of a log's `events` has: one trigger for each part of it, and one more for each
    /// oddity of that part or of the event.
    pub(crate) fn all_of(events: &[Expected], index: usize) -> Vec<Trigger<&str>> {
        let (event, shared) = (&events[index], oddity::of_event(events, index));
        let size = event.length.map_or("fixed-size", |_| "variable-size");
        let time = oddity::of_value(&Value::Number(event.time), 8);
        let cap = event
            .cap
            .map(|cap| oddity::of_value(&Value::Number(cap.into()), 2));
        let mut parts: Vec<(_, &[_], _)> = vec![
            (None, std::slice::from_ref(&size), Vec::new()),
            (Some("time"), &["time"], time),
            (Some(BLOCK_CAP), &[BLOCK_CAP], cap.unwrap_or_default()),
        ];
        parts.extend(
            event
                .fields
                .iter()
                .map(|it| (Some(&*it.name), kinds(it), oddities(it))),
        );
        let mut all = Vec::new();
        for (field, kinds, own) in parts {
            for with in own.iter().chain(&shared).copied().map(Some).chain([None]) {
                all.extend(kinds.iter().map(|&kind| Trigger {
                    event: Some(&*event.name),
                    field,
                    kind: Some(kind),
                    with,
                }));
            }
        }
        all
    }
}

/// The types that a reader is likely to have one function for.
fn kinds(field: &ExpectedField) -> &'static [&'static str] {
    match (&field.value, field.bytes.len()) {
        (Value::Number(_), 1) => &["u8"],
        (Value::Number(_), 2) => &["u16"],
        (Value::Number(_), 4) => &["u32"],
        (Value::Number(_), _) => &["u64"],
        (Value::Text(text), size) if text.len() == size => &["text", "unterminated-text"],
        (Value::Text(_) | Value::Texts(_), _) => &["text", "terminated-text"],
        (Value::Stack(_), _) => &["stack", "u32"],
    }
}

fn oddities(field: &ExpectedField) -> Vec<&str> {
    let mut all = oddity::of_value(&field.value, field.bytes.len().clamp(1, 8));
    let unnamed = ENUMERATIONS.contains(&&*field.name).then_some("unnamed");
    all.extend(field.variant.as_deref().or(unnamed));
    all
}
