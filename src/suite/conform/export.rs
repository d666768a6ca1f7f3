//! Lists the vectors, or writes them to files for use in another test suite.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::io::input::{display_name, is_standard_stream};
use crate::io::scratch::Scratch;
use crate::spec::table::Table;
use crate::spec::vector::{Validity, Vector};

/// A line of `--list`.
pub(crate) fn line(table: &Table, vector: &Vector) -> String {
    let writers = if vector.is_deep() {
        vector.writer_names().concat()
    } else {
        table.describe(&vector.writers)
    };
    let (name, validity, catches) = (&vector.name, vector.validity, &vector.catches);
    format!("{name}\t{validity}\t{writers}\t{catches}\n")
}

/// A line of `index.jsonl`, or of `--list --format json`.
pub(crate) fn entry(vector: &Vector) -> Value {
    let extension = if vector.is_deep() { "data" } else { "eventlog" };
    // An invalid log has no right reading.
    let has_text = vector.validity != Validity::Invalid || vector.bytes.is_none();
    json!({
        "vector": vector.name,
        "validity": vector.validity,
        "event": vector.event,
        "catches": vector.catches,
        "exact": vector.exact,
        "log": vector.bytes.is_some().then(|| format!("{}.{extension}", vector.name)),
        "text": has_text.then(|| format!("{}.jsonl", vector.name)),
        "writers": vector.writer_names(),
    })
}

/// Makes `folder`, whole or not at all.
pub(crate) fn export(vectors: &[&Vector], folder: &Path) -> Result<()> {
    if is_standard_stream(folder) {
        bail!("the vectors are many files; name a folder for them");
    }
    let name = display_name(folder);
    let is_free =
        fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
    ensure!(is_free, "{name} exists, and is not an empty folder");
    let write = || {
        let folder = std::path::absolute(folder)?;
        let parent = folder.parent().unwrap_or(&folder);
        fs::create_dir_all(parent)?;
        let scratch = Scratch::within(parent)?;
        let draft = scratch.path().join("vectors");
        fill(vectors, &draft)?;
        fs::rename(draft, &folder)
    };
    write().with_context(|| format!("cannot write {name}"))
}

fn fill(vectors: &[&Vector], folder: &Path) -> std::io::Result<()> {
    let mut index = json!({"version": 1, "format": "vectors"}).to_string() + "\n";
    for vector in vectors {
        let entry = entry(vector);
        fs::create_dir_all(folder.join(&vector.name).parent().unwrap_or(folder))?;
        if let (Some(file), Some(bytes)) = (entry["log"].as_str(), &vector.bytes) {
            fs::write(folder.join(file), bytes)?;
        }
        if let Some(file) = entry["text"].as_str() {
            fs::write(folder.join(file), &vector.text)?;
        }
        index += &format!("{entry}\n");
    }
    fs::write(folder.join("index.jsonl"), index)
}
