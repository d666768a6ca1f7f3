//! Judges what an implementation made of a deep profile.

use serde_json::Value as Json;

use super::events::{number, shown};
use super::{Failure, Piece, Way, spaced_hex};
use crate::spec::deep::{Layout, Table};
use crate::spec::vector::{Role, Vector};

pub(super) fn judge(vector: &Vector, role: Role, output: &[u8]) -> Result<(), Failure> {
    let expected = records(vector.text.as_bytes())?;
    if role == Role::Decoder {
        return compare(&expected, &records(output)?);
    }
    let bytes = Table::builtin().encode(&expected).unwrap_or_default();
    if output == bytes {
        return Ok(());
    }
    let same = super::first_difference(&bytes, output);
    Err(Failure::new(
        Way::WrongBytes,
        format!("writes other bytes than Mercury's runtime from offset {same} on"),
    ))
}

/// The lines of the header and the nodes.
fn records(text: &[u8]) -> Result<Vec<Json>, Failure> {
    let text = super::without_byte_order_mark(text);
    let lines: Result<Vec<Json>, _> = serde_json::Deserializer::from_slice(text)
        .into_iter()
        .collect();
    let mut lines = lines
        .map_err(|_| Failure::new(Way::NotJson, "prints something other than JSON objects"))?;
    lines.retain(|line| !line["record"].is_null() && line["record"] != "end");
    Ok(lines)
}

fn compare(expected: &[Json], found: &[Json]) -> Result<(), Failure> {
    for (index, record) in expected.iter().enumerate() {
        let kind = record["record"].as_str().unwrap_or_default();
        let name = format!(
            "{kind}{}",
            number(&record["id"]).map_or(String::new(), |id| id.to_string())
        );
        let line = found
            .get(index)
            .ok_or_else(|| Failure::new(Way::MissingEvent, format!("{name} is missing")))?;
        let layout = Table::builtin().layout(kind);
        if let Some((key, written, read)) = difference(layout, "record", record, line) {
            let (read, written) = (shown(Some(read)), shown(Some(written)));
            let bytes = |count| {
                Table::builtin()
                    .encode(&expected[..count])
                    .unwrap_or_default()
            };
            let offset = bytes(index).len();
            let hex = spaced_hex(&bytes(index + 1)[offset..]);
            return Err(Failure {
                offset: Some(offset),
                bytes: vec![Piece {
                    name: name.clone(),
                    hex,
                }],
                field: Some(key.into()),
                function: layout.map(|layout| layout.function.clone()),
                c: layout
                    .and_then(|layout| layout.field(key, false))
                    .map(|field| field.c.clone()),
                ..Failure::new(
                    Way::WrongValue,
                    format!("{name}: field `{key}` is {read}, but {written} was written"),
                )
            });
        }
    }
    match found.get(expected.len()) {
        Some(line) => Err(Failure::new(
            Way::ExtraEvent,
            format!("prints a record that is not there: {}", shown(Some(line))),
        )),
        None => Ok(()),
    }
}

/// The innermost key at which `found` departs from `expected`, with both values. A decoder may
/// add keys of its own.
fn difference<'a>(
    layout: Option<&Layout>,
    key: &'a str,
    expected: &'a Json,
    found: &'a Json,
) -> Option<(&'a str, &'a Json, &'a Json)> {
    let name_of_found = || {
        layout?
            .field(key, false)?
            .values
            .get(number(found)? as usize)
    };
    match (expected, found) {
        (Json::Object(keys), Json::Object(others)) => {
            // A counter that was not written is zero. Readers may work out the calls.
            let is_invented = |(name, value): (&String, &Json)| {
                key == "own"
                    && name != "calls"
                    && !keys.contains_key(name)
                    && number(value) != Some(0)
            };
            let inner = keys
                .iter()
                .find_map(|(key, value)| difference(layout, key, value, &found[key]));
            inner.or_else(|| {
                others
                    .iter()
                    .any(is_invented)
                    .then_some((key, expected, found))
            })
        }
        (Json::Array(items), Json::Array(others)) if items.len() == others.len() => items
            .iter()
            .zip(others)
            .find_map(|(item, other)| difference(layout, key, item, other)),
        _ if expected == found || number(expected).is_some_and(|it| number(found) == Some(it)) => {
            None
        }
        _ if name_of_found().is_some_and(|name| expected == name) => None,
        _ => Some((key, expected, found)),
    }
}
