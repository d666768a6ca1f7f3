//! Lines and numbers, as the runtime writes them in its text files.

use std::fmt;
use std::io::Read;

use anyhow::{Error, Result, anyhow, bail, ensure};

use crate::io::limits;
use crate::io::lines::{LineError, Lines};
use crate::profile::comparison::Comparison;
use crate::profile::pasted::plain;
use crate::report::Code;

/// The context of an error that says where it is.
#[derive(Debug)]
pub(crate) struct Line(pub(crate) u64);

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.0)
    }
}

/// Numbered lines. A lone carriage return ends one too, as on a terminal.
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
        if self.rest.is_none() {
            match self.lines.next_line() {
                Ok(Some(line)) => plain(line).trim_ascii_end().clone_into(&mut self.line),
                Ok(None) => {
                    self.number -= 1;
                    return Ok(None);
                }
                Err(LineError::Io(error)) => Err(error)?,
                Err(LineError::TooLong) => {
                    bail!("it is longer than {} MiB", limits::REPORT_LINE >> 20)
                }
            }
        }
        let start = self.rest.unwrap_or(0);
        let end = memchr::memchr(b'\r', &self.line[start..]).map(|length| start + length);
        self.rest = end.map(|end| end + 1);
        Ok(Some(&self.line[start..end.unwrap_or(self.line.len())]))
    }

    /// Whether the file ends inside the last line.
    pub(super) fn is_cut(&self) -> bool {
        self.rest.is_none() && self.lines.is_unended()
    }

    /// Puts an error at the last line. If that is cut, the cut is the cause.
    pub(super) fn locate(&self, error: Error) -> Error {
        let cause = match self.is_cut() {
            true => anyhow!("the file is cut short"),
            false => error,
        };
        cause.context(Line(self.number))
    }
}

/// Adds a line to a command, whose arguments may have line breaks.
pub(super) fn continue_command(command: &mut String, line: &str) -> Result<()> {
    let limit = limits::REPORT_LINE;
    ensure!(
        command.len() <= limit,
        "the command line is longer than {} MiB",
        limit >> 20
    );
    command.extend([" ", line]);
    Ok(())
}

/// The fault of a whole profile that goes on at `line`.
pub(super) fn stale_tail(line: u64) -> Comparison {
    let cause = "the tail of an older, longer file follows the profile, which is read whole";
    Comparison::fault(Code::STALE_TAIL, line, cause)
}

/// The fault of a number at `line` that other programs are meant to read.
pub(super) fn decimal_comma(line: u64) -> Comparison {
    let cause = "GHC wrote a time in the program's locale, with a decimal comma";
    Comparison::fault(Code::DECIMAL_COMMA, line, cause)
}

/// A whole number, with or without commas between its thousands.
pub(super) fn count(text: &str) -> Option<u64> {
    text.replace(',', "").parse().ok()
}
