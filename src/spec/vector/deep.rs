//! Vectors of Mercury's deep profiles: what its real writer wrote, whole, cut and edited.

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::types::{Validity, Vector, json_number};
use super::written::FORMAT;
use crate::spec::deep::Table;
use crate::spec::table::parse_versioned;

/// What the names of these vectors start with. The version of the format follows.
pub(crate) const PREFIX: &str = "mercury-deep";

macro_rules! corpus {
    ($($name:literal),*) => {
        &[$((
            $name,
            include_bytes!(concat!("../../../corpus/mercury/", $name, ".data")),
            include_str!(concat!("../../../corpus/mercury/", $name, ".json")),
        )),*]
    };
}

/// Each profile's name and bytes, and the values that the writer was given.
const PROFILES: &[(&str, &[u8], &str)] = corpus!(
    "tiny-v9",
    "tiny-v8",
    "graph-v9",
    "graph-v8",
    "graph-explicit-calls-v9",
    "graph-no-coverage-v9",
    "graph-static-coverage-v8",
    "limits-v8"
);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edits {
    format: i64,
    vector: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    name: String,
    validity: Option<Validity>,
    catches: String,
    at: usize,
    old: String,
    new: String,
}

/// Fails if the table does not give the real writer's bytes.
pub(crate) fn all() -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for &(name, bytes, values) in PROFILES {
        let records = records(values)?;
        ensure!(encoded(&records) == bytes, "{name}: the table differs");
        let first = json!({"version": 1, "format": PREFIX});
        let lines = [&first].into_iter().chain(&records);
        let whole = Vector {
            name: format!("{PREFIX}-{}/real/{name}", records[0]["version"]),
            catches: "a reader that fails on what this writer really wrote".into(),
            exact: true,
            bytes: Some(bytes.into()),
            text: lines.map(|line| format!("{line}\n")).collect(),
            ..Vector::default()
        };
        vectors.push(whole.clone());
        if name.starts_with("tiny") {
            vectors.extend(cuts(&whole, &records, bytes));
        }
        if name == "tiny-v9" {
            vectors.extend(edits(&whole, bytes)?);
        }
    }
    Ok(vectors)
}

/// The header and the nodes, as JSON Lines has them.
fn records(values: &str) -> Result<Vec<Value>> {
    fn quote_large_numbers(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(quote_large_numbers),
            Value::Object(keys) => keys.values_mut().for_each(quote_large_numbers),
            _ => *value = value.as_u64().map_or(value.take(), json_number),
        }
    }
    let values = values
        .replace("{\"node\":", "{\"record\":")
        .replace("\"header\": {", "\"header\": {\"record\": \"header\", ");
    let mut values: Value = serde_json::from_str(&values)?;
    quote_large_numbers(&mut values);
    let nodes = values["nodes"].as_array().context("no nodes")?;
    Ok([&[values["header"].clone()], &nodes[..]].concat())
}

/// An invalid vector that is `whole` with other bytes.
fn damaged(whole: &Vector, name: &str, catches: &str, bytes: &[u8]) -> Vector {
    Vector {
        name: format!("{}/{name}", whole.writer_names().concat()),
        validity: Validity::Invalid,
        catches: catches.into(),
        bytes: Some(bytes.into()),
        ..whole.clone()
    }
}

/// A cut within each record, and after each but the last.
fn cuts(whole: &Vector, records: &[Value], bytes: &[u8]) -> Vec<Vector> {
    let mut vectors = Vec::new();
    for (index, record) in records.iter().enumerate() {
        let end = encoded(&records[..=index]).len();
        let mut cut = |place, catches, end| {
            let name = format!("cut/{place}-{}", record_name(record));
            vectors.push(damaged(whole, &name, catches, &bytes[..end]));
        };
        cut("in", "a reader that takes a cut for the end", end - 1);
        if end < bytes.len() {
            let catches = "a reader that does not count the nodes against the header";
            cut("after", catches, end);
        }
    }
    vectors
}

fn edits(whole: &Vector, bytes: &[u8]) -> Result<Vec<Vector>> {
    let text = include_str!("../../../conformance/mercury-deep/vectors.toml");
    let edits = parse_versioned(text, FORMAT, |edits: &Edits| edits.format).map_err(Error::msg)?;
    let apply = |edit: Edit| {
        let name = format!("edit/{}", edit.name);
        let (at, old) = (edit.at, hex::decode(edit.old)?);
        let rest = bytes.get(at..).and_then(|rest| rest.strip_prefix(&old[..]));
        let rest = rest.with_context(|| format!("{name}: other bytes stand at {at:#x}"))?;
        let edited = [&bytes[..at], &hex::decode(edit.new)?, rest].concat();
        Ok(Vector {
            validity: edit.validity.unwrap_or(Validity::Invalid),
            ..damaged(whole, &name, &edit.catches, &edited)
        })
    };
    edits.vector.into_iter().map(apply).collect()
}

/// The bytes that the table gives these records, or none if it cannot encode them.
pub(crate) fn encoded(records: &[Value]) -> Vec<u8> {
    Table::builtin().encode(records).unwrap_or_default()
}

/// Such as `header` or `css3`.
pub(crate) fn record_name(record: &Value) -> String {
    let kind = record["record"].as_str().unwrap_or_default();
    match record["id"].as_u64() {
        Some(id) => format!("{kind}{id}"),
        None => kind.into(),
    }
}
