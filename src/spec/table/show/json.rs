//! The table as JSON.

use std::fmt::Display;

use serde_json::{Value, json};

use super::changes::Change;
use super::view::{Revision, numbering};
use crate::spec::table::{FieldRow, Size, Table, Writer};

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
    let mut values = values.peekable();
    match values.peek() {
        Some(_) => values.collect(),
        None => Value::Null,
    }
}

/// The layouts of the named events: all of them, or those of one writer.
pub(crate) fn events(table: &Table, events: &[&str], only: Option<Writer>) -> Value {
    let event = |name: &&str| {
        let revisions = Revision::all(table, name, only);
        let layouts: Value = revisions.iter().map(|r| revision(table, r)).collect();
        json!({"event": name, "summary": table.summary(name), "layouts": layouts})
    };
    json!({"events": Value::from_iter(events.iter().map(event))})
}

fn revision(table: &Table, revision: &Revision<'_>) -> Value {
    let Revision {
        layout, writers, ..
    } = revision;
    let field = |field: &FieldRow| {
        let values = numbering(table, field.meaning, &[layout.writer]).into_iter();
        json!({
            "name": field.name,
            "type": field.wire.name(),
            "meaning": field.meaning.name(),
            "c": field.c.get(layout.writer).filter(|c| !c.is_empty()),
            "values": enumeration(values.map(|((number, name), _)| (name, number))),
            "note": field.note,
        })
    };
    let deviations = revision
        .deviations()
        .into_iter()
        .map(|(deviation, writers)| {
            json!({
                "name": deviation.name,
                "kind": deviation.kind.name(),
                "excess": deviation.excess,
                "summary": deviation.summary,
                "writers": names(&writers),
            })
        });
    json!({
        "writers": names(writers),
        "shown_for": layout.writer.to_string(),
        "tag": layout.tag,
        "size": size(layout.size),
        "declared_size": size(layout.declared_size),
        "description": layout.description,
        "buffer": layout.buffer.name(),
        "status": layout.status.name(),
        "functions": Value::from_iter(layout.functions.iter().map(|function| function.name)),
        "fields": Value::from_iter(layout.row.fields.iter().map(field)),
        "deviations": Value::from_iter(deviations),
        "note": layout.row.note,
    })
}

pub(crate) fn changes(changes: &[Change<'_>], old: impl Display, new: impl Display) -> Value {
    let change = |change: &Change<'_>| {
        json!({
            "change": change.direction.name(),
            "part": change.part,
            "name": change.name,
            "detail": change.detail,
        })
    };
    json!({
        "since": old.to_string(),
        "writer": new.to_string(),
        "changes": Value::from_iter(changes.iter().map(change)),
    })
}
