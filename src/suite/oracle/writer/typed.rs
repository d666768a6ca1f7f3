//! Turns the table's values into the codec's typed events.

use crate::codec::dialect::Dialect;
use crate::codec::event::{self, Kind, Payload, Stack, Text, Texts, Unknown};
use crate::spec::generate::Value;
use crate::spec::table::{WireType, encode};
use crate::suite::fields::Fields;

/// For each field, the bytes that a typed event borrows.
pub(super) fn stored(fields: &Fields) -> Vec<Vec<u8>> {
    let bytes = |(_, value): &(_, Value)| match value {
        Value::Number(_) => Vec::new(),
        Value::Text(text) => text.clone(),
        Value::Texts(_) => encode::field(WireType::Cstrs, value).unwrap(),
        Value::Stack(ids) => ids.iter().flat_map(|id| id.to_be_bytes()).collect(),
    };
    fields.iter().map(bytes).collect()
}

/// Returns `None` if a field is absent that the event's type must have.
pub(super) fn typed<'a>(
    name: &str,
    tag: u16,
    fields: &Fields,
    stored: &'a [Vec<u8>],
    dialect: Dialect,
) -> Option<Payload<'a>> {
    let value_of = |name: &str| {
        let ((_, value), bytes) = fields.iter().zip(stored).find(|(it, _)| it.0 == name)?;
        Some(match *value {
            Value::Number(number) => event::Value::Integer(number),
            Value::Text(_) => event::Value::Text(Text::new(bytes)),
            Value::Texts(_) => event::Value::Texts(Texts::new(bytes)?),
            Value::Stack(_) => event::Value::Stack(Stack::new(bytes.as_chunks().0)),
        })
    };
    match Kind::named(name)? {
        Kind::Unknown => Some(Unknown::new(tag, &stored[0]).into()),
        kind => Payload::of(kind, dialect, value_of),
    }
}
