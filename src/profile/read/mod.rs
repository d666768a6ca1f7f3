//! Reads a run's text files, each told by its content.

pub(super) mod hp;
mod json;
mod prof_json;
mod prof_text;
pub(super) mod stats;

use std::io::{self, Read};

use anyhow::{Context, Result, bail};
use memchr::memmem;

use self::hp::HeapProfile;
use self::stats::{Reports, StatsParser};
use super::prof::Profile;
use super::run::Run;
use crate::io::limits;
use crate::io::lines::{LineError, Lines, as_utf8};

/// A JSON profile names its keys this early, unless its command line is longer still.
const HEAD: u64 = 256 * 1024;

pub(super) enum Text<'a> {
    Stats(Box<Reports>),
    Profile(Profile),
    /// A `.prof` with only what `+RTS -hr` writes there.
    Retainers,
    Heap(HeapProfile<'a>),
}

/// Reads a file, or only the header of a heap profile.
pub(super) fn read<'a>(source: impl Read + Send + 'a) -> Result<(Text<'a>, Run)> {
    let mut source = as_utf8(source);
    let mut head = Vec::new();
    source.by_ref().take(HEAD).read_to_end(&mut head)?;
    let start = head
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(&head)
        .trim_ascii_start();
    if start.is_empty() {
        bail!("it is empty");
    }
    let has = |key: &str| memmem::find(start, key.as_bytes()).is_some();
    if start.starts_with(b"{") && (has("\"rts_arguments\"") || has("\"cost_centres\"")) {
        source
            .take(limits::JSON_PROFILE as u64)
            .read_to_end(&mut head)?;
        if head.len() > limits::JSON_PROFILE {
            bail!("it is larger than {} MiB", limits::JSON_PROFILE >> 20);
        }
        let (profile, run) = prof_json::parse(&head)?;
        return Ok((Text::Profile(profile), run));
    }
    // A program's own output may start the same way. A header that is cut short has few lines.
    let first_lines = start.split(|byte| b"\r\n".contains(byte));
    let is_short = first_lines.filter(|line| !line.is_empty()).nth(3).is_none();
    let is_heap = start.starts_with(b"JOB \"") && (has("SAMPLE_UNIT \"") || is_short);
    let mut lines = TextLines::new(io::Cursor::new(head).chain(source))?;
    if is_heap {
        let (heap, run) = HeapProfile::open(lines)?;
        return Ok((Text::Heap(heap), run));
    }

    let mut stats = StatsParser::default();
    let mut has_retainers = false;
    while let Some(line) = lines.next()? {
        let line = String::from_utf8_lossy(line).into_owned();
        if line.contains(prof_text::TITLE) {
            let (profile, run) = prof_text::parse(&line, &mut lines)?;
            return Ok((Text::Profile(profile), run));
        }
        has_retainers |=
            line.starts_with("Retainer Profiling:") || line.starts_with("Retainer sets");
        if stats.line(&line).is_none() {
            bail!("line {} has a malformed number", lines.number);
        }
    }
    match stats.finish() {
        Some((stats, run)) => Ok((Text::Stats(Box::new(stats)), run)),
        None if has_retainers => Ok((Text::Retainers, Run::default())),
        None => bail!(
            "it is no eventlog, .prof or .hp, and holds no report of `+RTS -s` or `-t --machine-readable`"
        ),
    }
}

/// Lines whose errors say where they are. A lone carriage return ends one too, as on a terminal.
struct TextLines<'a> {
    lines: Lines<'a>,
    line: Vec<u8>,
    /// Where the next part of `line` starts, if it has one.
    rest: Option<usize>,
    number: u64,
}

impl<'a> TextLines<'a> {
    fn new(source: impl Read + Send + 'a) -> io::Result<Self> {
        Ok(TextLines {
            lines: Lines::new(source, limits::REPORT_LINE),
            line: Vec::new(),
            rest: None,
            number: 0,
        })
    }

    fn next(&mut self) -> Result<Option<&[u8]>> {
        self.number += 1;
        let number = self.number;
        if self.rest.is_none() {
            match self.lines.next_line() {
                Ok(Some(line)) => line.trim_ascii_end().clone_into(&mut self.line),
                Ok(None) => return Ok(None),
                Err(LineError::Io(error)) => {
                    return Err(error).context(format!("at line {number}"));
                }
                Err(LineError::TooLong) => {
                    bail!(
                        "line {number} is longer than {} MiB",
                        limits::REPORT_LINE >> 20
                    )
                }
            }
        }
        let start = self.rest.unwrap_or(0);
        let end = memchr::memchr(b'\r', &self.line[start..]).map(|length| start + length);
        self.rest = end.map(|end| end + 1);
        Ok(Some(&self.line[start..end.unwrap_or(self.line.len())]))
    }
}

/// A whole number, with or without commas between its thousands.
fn count(text: &str) -> Option<u64> {
    text.replace(',', "").parse().ok()
}

/// A decimal number, and half the unit of its last digit. A program's locale may make the point a comma.
fn decimal(text: &str) -> Option<(f64, f64)> {
    let text = text.replace(',', ".");
    let is_plain = text.len() < 30 && text.bytes().all(|byte| b"-.0123456789".contains(&byte));
    let value = text.parse().ok().filter(|_| is_plain)?;
    let places = text.split_once('.').map_or(0, |(_, places)| places.len());
    Some((value, 0.5 / 10f64.powi(places as i32)))
}
