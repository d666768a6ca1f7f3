//! Writes the vectors out, for those who skip the runner.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::io::input::display_name;
use crate::io::scratch::Scratch;
use crate::spec::vector::{Validity, Vector};

/// What `index.jsonl` and `--list` say of a vector.
pub(crate) fn entry(vector: &Vector) -> Value {
    let writers = vector.writer_names();
    json!({
        "vector": vector.name,
        "validity": vector.validity,
        "event": vector.event,
        "catches": vector.catches,
        "exact": vector.exact,
        "log": vector.bytes.is_some().then(|| format!("{}.{}", vector.name, vector.extension())),
        "text": has_text(vector).then(|| format!("{}.jsonl", vector.name)),
        "writers": writers,
    })
}

/// An invalid log has no right reading.
fn has_text(vector: &Vector) -> bool {
    vector.validity != Validity::Invalid || vector.bytes.is_none()
}

/// Makes `folder`, whole or not at all.
pub(crate) fn export(vectors: &[&Vector], folder: &Path) -> Result<()> {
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
        let path = |extension: &str| folder.join(format!("{}.{extension}", vector.name));
        fs::create_dir_all(path("jsonl").parent().unwrap_or(folder))?;
        if let Some(bytes) = &vector.bytes {
            fs::write(path(vector.extension()), bytes)?;
        }
        if has_text(vector) {
            fs::write(path("jsonl"), &vector.text)?;
        }
        index += &format!("{}\n", entry(vector));
    }
    fs::write(folder.join("index.jsonl"), index)
}
