//! One revision of an event as JSON.

use serde_json::{Map, Value, json};

use super::view::{Revision, numbering};
use crate::spec::table::{Deviation, FieldRow, Size, Writer};

fn names(writers: &[Writer]) -> Value {
    writers.iter().map(Writer::to_string).collect()
}

/// A variable size is null, as in JSON Lines.
fn size(size: Size) -> Value {
    match size {
        Size::Fixed(bytes) => bytes.into(),
        Size::Variable => Value::Null,
    }
}

/// The number of each name, or null for a field that is no enumeration.
pub(crate) fn enumeration<'t>(values: impl Iterator<Item = (&'t str, u32)>) -> Value {
    let values: Map<_, _> = values.map(|(name, n)| (name.into(), n.into())).collect();
    json!(Some(values).filter(|values| !values.is_empty()))
}

pub(super) fn revision(revision: &Revision<'_>) -> Value {
    let (table, layout) = (revision.table, &revision.layout);
    let field = |field: &FieldRow| {
        let values = numbering(table, field.meaning, &[layout.writer]).into_iter();
        json!({
            "name": field.name,
            "type": field.wire,
            "meaning": field.meaning,
            "c": field.c.get(layout.writer).filter(|c| !c.is_empty()),
            "values": enumeration(values.map(|((number, name), _)| (name, number))),
            "note": field.note,
        })
    };
    let deviation = |(deviation, writers): (&Deviation, Vec<Writer>)| {
        json!({
            "name": deviation.name,
            "kind": deviation.kind,
            "excess": deviation.excess,
            "summary": deviation.summary,
            "writers": names(&writers),
        })
    };
    json!({
        "writers": names(&revision.writers),
        "shown_for": layout.writer.to_string(),
        "tag": layout.tag,
        "size": size(layout.size),
        "declared_size": size(layout.declared_size),
        "description": layout.description,
        "buffer": layout.buffer,
        "status": layout.status,
        "functions": Value::from_iter(layout.functions.iter().map(|function| function.name)),
        "fields": Value::from_iter(layout.row.fields.iter().map(field)),
        "deviations": Value::from_iter(revision.deviations().into_iter().map(deviation)),
        "note": layout.row.note,
    })
}
