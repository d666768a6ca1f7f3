//! What the tests share: the binary, and where the logs are.
#![allow(dead_code)]

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use assert_cmd::Command;

/// The `evlog` binary, run in the project's root.
pub(crate) fn evlog() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evlog"));
    command.current_dir(root());
    command
}

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A path under `corpus/`.
pub(crate) fn corpus(path: &str) -> PathBuf {
    root().join("corpus").join(path)
}

/// A path under `../shared/data`, which only ignored tests may use.
pub(crate) fn shared(path: &str) -> PathBuf {
    let data = root().join("../shared/data");
    assert!(data.is_dir(), "this test needs {}", data.display());
    data.join(path)
}

/// A file's bytes, or the bytes inside if it is gzipped.
pub(crate) fn read(path: impl AsRef<Path>) -> Vec<u8> {
    let path = path.as_ref();
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return bytes;
    }
    let mut inside = Vec::new();
    flate2::read::MultiGzDecoder::new(&bytes[..])
        .read_to_end(&mut inside)
        .unwrap();
    inside
}

/// The rows of a folder's `INDEX.tsv`, by column name.
pub(crate) fn index(folder: &Path) -> Vec<HashMap<String, String>> {
    let text = fs::read_to_string(folder.join("INDEX.tsv")).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').map(String::from));
    let columns: Vec<_> = rows.next().unwrap().collect();
    rows.map(|row| columns.iter().cloned().zip(row).collect())
        .collect()
}

/// Each line of a command's output as JSON.
pub(crate) fn json_lines(output: &[u8]) -> Vec<serde_json::Value> {
    let text = std::str::from_utf8(output).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
