//! Vectors of Mercury's deep profiles: what its real writer wrote, whole, cut and edited.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::written::FORMAT;
use super::{Validity, Vector, json_number};
use crate::spec::deep::Table;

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
    format: u32,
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
        ensure!(
            Table::builtin().encode(&records).as_deref() == Some(bytes),
            "the table does not give the bytes of {name}"
        );
        let catches = "a reader that fails on what this writer really wrote";
        vectors.push(vector(
            &records,
            &format!("real/{name}"),
            Validity::Valid,
            catches,
            bytes,
        ));
        if name.starts_with("tiny") {
            vectors.extend(cuts(&records, bytes));
        }
        if name == "tiny-v9" {
            vectors.extend(edits(&records, bytes)?);
        }
    }
    Ok(vectors)
}

fn records(values: &str) -> Result<Vec<Value>> {
    fn respell(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(keys) => keys.values_mut().for_each(respell),
            _ => *value = value.as_u64().map_or(value.take(), json_number),
        }
    }
    let values = values
        .replace("{\"node\":", "{\"record\":")
        .replace("\"header\": {", "\"header\": {\"record\": \"header\", ");
    let mut values: Value = serde_json::from_str(&values)?;
    respell(&mut values);
    let nodes = values["nodes"].as_array().context("no nodes")?;
    Ok([&values["header"]]
        .into_iter()
        .chain(nodes)
        .cloned()
        .collect())
}

fn vector(
    records: &[Value],
    name: &str,
    validity: Validity,
    catches: &str,
    bytes: &[u8],
) -> Vector {
    let first = json!({"version": 1, "format": PREFIX});
    Vector {
        name: format!("{PREFIX}-{}/{name}", records[0]["version"]),
        validity,
        writers: Vec::new(),
        writer: None,
        event: None,
        catches: catches.into(),
        exact: true,
        bytes: Some(bytes.into()),
        text: [&first]
            .into_iter()
            .chain(records)
            .map(|line| format!("{line}\n"))
            .collect(),
        events: Vec::new(),
    }
}

/// A cut within each record, and after each but the last.
fn cuts(records: &[Value], bytes: &[u8]) -> Vec<Vector> {
    let mut vectors = Vec::new();
    for (index, record) in records.iter().enumerate() {
        let end = Table::builtin()
            .encode(&records[..=index])
            .map_or(0, |start| start.len());
        let id = record["id"]
            .as_u64()
            .map_or(String::new(), |id| id.to_string());
        let name = format!("{}{id}", record["record"].as_str().unwrap_or_default());
        let mut cut = |place, catches, end| {
            vectors.push(vector(
                records,
                &format!("cut/{place}-{name}"),
                Validity::Invalid,
                catches,
                &bytes[..end],
            ));
        };
        cut("in", "a reader that takes a cut for the end", end - 1);
        if end < bytes.len() {
            cut(
                "after",
                "a reader that does not count the nodes against the header",
                end,
            );
        }
    }
    vectors
}

fn edits(records: &[Value], bytes: &[u8]) -> Result<Vec<Vector>> {
    let edits: Edits = toml::from_str(include_str!(
        "../../../conformance/mercury-deep/vectors.toml"
    ))?;
    ensure!(
        edits.format == FORMAT,
        "the edits are not in format {FORMAT}"
    );
    let apply = |Edit {
                     name,
                     validity,
                     catches,
                     at,
                     old,
                     new,
                 }| {
        let rest = bytes
            .get(at..)
            .and_then(|rest| rest.strip_prefix(&hex::decode(old).ok()?[..]));
        let rest = rest.with_context(|| format!("{name}: other bytes stand at {at:#x}"))?;
        let edited = [&bytes[..at], &hex::decode(new)?, rest].concat();
        Ok(vector(
            records,
            &format!("edit/{name}"),
            validity.unwrap_or(Validity::Invalid),
            &catches,
            &edited,
        ))
    };
    edits.vector.into_iter().map(apply).collect()
}
