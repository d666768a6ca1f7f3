//! The fields of a decoded event as the table's values, so that the two can be compared.

use crate::codec::dialect::Dialect;
use crate::codec::event::{self, Payload};
use crate::codec::frame::Event;
use crate::spec::table::encode::Value;

pub(super) type Fields = Vec<(&'static str, Value)>;

/// The fields as the event's layout lists them.
pub(super) fn untyped(event: &Event<'_>) -> Fields {
    let fields = event.fields();
    fields.map(|(name, value)| (name, owned(value))).collect()
}

/// The fields as the event's own type has them, perhaps in another order.
pub(super) fn typed(event: &Event<'_>) -> Fields {
    // The oldest writers start each payload with the capability, which the types leave out.
    let cap = event.cap().filter(|_| event.layout().leading_cap);
    let mut fields = Vec::from_iter(cap.map(|cap| ("cap", Value::Number(cap.0.into()))));
    fields.extend(of_payload(event.payload(), event.dialect));
    fields
}

pub(super) fn of_payload(payload: Payload<'_>, dialect: Dialect) -> Fields {
    let mut fields = Vec::new();
    payload.visit(dialect, |name, value| fields.push((name, owned(value))));
    fields
}

fn owned(value: event::Value<'_>) -> Value {
    match value {
        event::Value::Integer(number) => Value::Number(number),
        event::Value::Text(text) => Value::Text(text.as_bytes().into()),
        event::Value::Texts(texts) => {
            Value::Texts(texts.iter().map(|text| text.as_bytes().into()).collect())
        }
        event::Value::Stack(stack) => Value::Stack(stack.iter().map(|id| id.0).collect()),
    }
}
