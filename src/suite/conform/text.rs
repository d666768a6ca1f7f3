//! Text that the reports share, and the reading of stored files.

use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::io::escape::Escaped;
use crate::io::input::{Input, display_name};
use crate::io::limits;
use crate::io::lines::as_utf8;
use crate::report::style::{ERROR, GOOD, MARGIN};

/// Text that cannot control a terminal.
pub(crate) fn safe(text: &str) -> Escaped<'_> {
    Escaped(text.as_bytes())
}

/// A line with a label in the margin.
pub(crate) fn note(label: &str, text: impl Display) -> String {
    format!("{MARGIN}{label:>8}:{MARGIN:#} {text}\n")
}

/// As [`note`], but broken into lines.
pub(super) fn paragraph(label: &str, prose: &str) -> String {
    const WIDTH: usize = 88;
    let mut lines: Vec<String> = Vec::new();
    for word in prose.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    note(label, lines.join("\n          "))
}

pub(crate) fn ok_or_failed(passed: bool) -> String {
    if passed {
        format!("{GOOD}    ok{GOOD:#}")
    } else {
        format!("{ERROR}FAILED{ERROR:#}")
    }
}

/// A call of `evlog` to paste into a shell.
pub(crate) fn command_line(arguments: &[String]) -> String {
    // Only a NUL cannot be quoted, and no real argument has one.
    let quoted = shlex::try_join(arguments.iter().map(String::as_str));
    format!("evlog {}", quoted.unwrap_or_default())
}

/// Parses a file as people save it: perhaps compressed, in UTF-16, or with a byte-order mark.
pub(super) fn parse_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let (name, mut text) = (display_name(path), String::new());
    let mut source = as_utf8(Input::open(path)?).take(limits::CONFORM_FILE as u64 + 1);
    let size = source.read_to_string(&mut text);
    ensure!(
        size.with_context(|| format!("cannot read {name}"))? <= limits::CONFORM_FILE,
        "{name} is larger than the limit of {} MiB",
        limits::CONFORM_FILE >> 20
    );
    parse(&text).context(name)
}
