//! Judges what an implementation made of a deep profile.

use std::iter;

use serde_json::Value as Json;

use super::json::{self, brief, number};
use super::written::wrong_bytes;
use crate::spec::deep::{Layout, Table};
use crate::spec::vector::deep::{encoded, record_name};
use crate::spec::vector::{Role, Vector};
use crate::suite::conform::failure::{Failure, Piece, Symptom};

pub(super) fn judge(vector: &Vector, role: Role, output: &[u8]) -> Result<(), Failure> {
    let expected = records(vector.text.as_bytes())?;
    if role == Role::Decoder {
        return compare(&expected, &records(output)?);
    }
    let bytes = encoded(&expected);
    if output == bytes {
        return Ok(());
    }
    let message = "writes other bytes than Mercury's runtime";
    Err(wrong_bytes(message, &bytes, output))
}

/// The lines of the header and the nodes.
fn records(text: &[u8]) -> Result<Vec<Json>, Failure> {
    json::lines(text, |line, _| {
        (!line["record"].is_null() && line["record"] != "end").then_some(line)
    })
}

fn compare(expected: &[Json], found: &[Json]) -> Result<(), Failure> {
    for (index, record) in expected.iter().enumerate() {
        let name = record_name(record);
        let missing = || Failure::new(Symptom::MissingEvent, format!("{name} is missing"));
        let line = found.get(index).ok_or_else(missing)?;
        let layout = Table::builtin().layout(record["record"].as_str().unwrap_or_default());
        if let Some((key, written, read)) = difference(layout, "record", record, line) {
            let (read, written) = (brief(read), brief(written));
            let message = format!("{name}: field `{key}` is {read}, but {written} was written");
            let offset = encoded(&expected[..index]).len();
            let field = layout.and_then(|layout| layout.field(key, false));
            return Err(Failure {
                offset: Some(offset),
                bytes: vec![Piece::new(&name, &encoded(&expected[..=index])[offset..])],
                field: Some(key.into()),
                function: layout.map(|layout| layout.function.clone()),
                c: field.map(|field| field.c.clone()),
                ..Failure::new(Symptom::WrongValue, message)
            });
        }
    }
    if let Some(line) = found.get(expected.len()) {
        let message = format!("prints a record that is not there: {}", brief(line));
        return Err(Failure::new(Symptom::ExtraEvent, message));
    }
    Ok(())
}

/// The innermost key at which `found` differs from `expected`, with both values. A decoder may
/// add keys of its own.
fn difference<'a>(
    layout: Option<&Layout>,
    key: &'a str,
    expected: &'a Json,
    found: &'a Json,
) -> Option<(&'a str, &'a Json, &'a Json)> {
    let name_of_found = || {
        let names = &layout?.field(key, false)?.values;
        names.get(number(found)? as usize)
    };
    let here = (key, expected, found);
    match (expected, found) {
        (Json::Object(keys), Json::Object(others)) => {
            // A counter that was not written is zero. Readers may work out the calls.
            let is_invented = |(name, value): (&String, &Json)| {
                key == "own"
                    && name != "calls"
                    && !keys.contains_key(name)
                    && number(value) != Some(0)
            };
            keys.iter()
                .find_map(|(key, value)| difference(layout, key, value, &found[key]))
                .or_else(|| others.iter().any(is_invented).then_some(here))
        }
        (Json::Array(items), Json::Array(others)) if items.len() == others.len() => {
            iter::zip(items, others).find_map(|(item, other)| difference(layout, key, item, other))
        }
        _ if expected == found => None,
        _ if number(expected).is_some_and(|it| number(found) == Some(it)) => None,
        _ if name_of_found().is_some_and(|name| expected == name) => None,
        _ => Some(here),
    }
}
