//! What a command that writes a new log from an old one has to report.

use std::path::Path;

pub(crate) struct Rewritten<'a, T> {
    pub(crate) file: &'a Path,
    pub(crate) output: &'a Path,
    pub(crate) result: T,
}
