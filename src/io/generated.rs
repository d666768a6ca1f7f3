//! Keeps generated files current.

use std::path::Path;
use std::{env, fs};

/// Fails unless the file at `path`, from the project's root, holds `text`.
///
/// With `EVLOG_REGENERATE` set, writes it instead.
pub(crate) fn assert_current(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if env::var_os("EVLOG_REGENERATE").is_some() {
        fs::write(&file, text).unwrap();
    }
    assert!(
        fs::read_to_string(&file).is_ok_and(|old| old.replace("\r\n", "\n") == text),
        "{path} is out of date: run `EVLOG_REGENERATE=1 cargo test is_current`"
    );
}
