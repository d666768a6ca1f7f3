//! Lines and numbers, as the runtime writes them in its text files.

use std::io::Read;

use anyhow::{Context, Result, bail};

use crate::io::limits;
use crate::io::lines::{LineError, Lines};

/// Lines whose errors say where they are. A lone carriage return ends one too, as on a terminal.
pub(super) struct TextLines {
    lines: Lines<'static>,
    line: Vec<u8>,
    /// Where the next part of `line` starts, if it has one.
    rest: Option<usize>,
    /// The number of the last line, from 1.
    pub(super) number: u64,
}

impl TextLines {
    pub(super) fn new(source: impl Read + Send + 'static) -> Self {
        TextLines {
            lines: Lines::new(source, limits::REPORT_LINE),
            line: Vec::new(),
            rest: None,
            number: 0,
        }
    }

    pub(super) fn next(&mut self) -> Result<Option<&[u8]>> {
        self.number += 1;
        let (number, limit) = (self.number, limits::REPORT_LINE >> 20);
        if self.rest.is_none() {
            match self.lines.next_line() {
                Ok(Some(line)) => line.trim_ascii_end().clone_into(&mut self.line),
                Ok(None) => return Ok(None),
                Err(LineError::Io(error)) => Err(error).context(format!("at line {number}"))?,
                Err(LineError::TooLong) => bail!("line {number} is longer than {limit} MiB"),
            }
        }
        let start = self.rest.unwrap_or(0);
        let end = memchr::memchr(b'\r', &self.line[start..]).map(|length| start + length);
        self.rest = end.map(|end| end + 1);
        Ok(Some(&self.line[start..end.unwrap_or(self.line.len())]))
    }
}

/// A whole number, with or without commas between its thousands.
pub(super) fn count(text: &str) -> Option<u64> {
    text.replace(',', "").parse().ok()
}
