//! A generated log as a vector.

use super::types::{Expected, ExpectedField, Vector};
use crate::spec::generate::{Event, Log};
use crate::spec::table::{Size, Table};

impl Vector {
    /// A valid vector with no name and no text.
    pub(crate) fn of_log(log: &Log) -> Vector {
        let writer = log.format.writer;
        let expected = |event: &Event| {
            let (layout, bytes) = (log.layout(event), &log.bytes[event.place.clone()]);
            let fields = layout
                .fields
                .iter()
                .zip(&event.fields)
                .map(|(field, (_, value))| {
                    ExpectedField::new(Table::current(), writer, field, value.clone())
                });
            Expected {
                name: event.name.into(),
                offset: event.place.start,
                tag: event.tag,
                time: event.time,
                cap: event.cap.filter(|_| !log.format.has_leading_cap()),
                length: (layout.size == Size::Variable)
                    .then(|| u16::from_be_bytes([bytes[10], bytes[11]])),
                fields: fields.collect(),
                surplus: bytes[bytes.len() - event.surplus..].into(),
                function: layout.functions.first().map(|usual| usual.name.into()),
            }
        };
        Vector {
            writer: Some(writer),
            bytes: Some(log.bytes.clone()),
            events: log.events().iter().map(expected).collect(),
            ..Vector::default()
        }
    }
}
