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
use self::stats::{Stats, StatsParser};
use super::run::Run;
use super::tree::Profile;
use crate::limits;
use crate::system::lines::{LineError, Lines, as_utf8};

/// A JSON profile names its keys this early, unless its command line is longer still.
const HEAD: u64 = 256 * 1024;

pub(super) enum Text<'a> {
    Stats(Box<Stats>),
    Profile(Profile),
    /// A `.prof` with only what `+RTS -hr` writes there.
    Retainers,
    Heap(HeapProfile<'a>),
}

/// Reads a file, or only the header of a heap profile.
pub(super) fn read<'a>(source: impl Read + Send + 'a) -> Result<(Text<'a>, Run)> {
    let mut source = as_utf8(source)?;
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
    let is_heap = start.starts_with(b"JOB ");
    let mut lines = TextLines(Lines::new(
        io::Cursor::new(head).chain(source),
        limits::REPORT_LINE,
    )?);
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
        stats.line(&line);
    }
    match stats.finish() {
        Some((stats, run)) => Ok((Text::Stats(Box::new(stats)), run)),
        None if has_retainers => Ok((Text::Retainers, Run::default())),
        None => bail!(
            "it is no eventlog, .prof or .hp, and holds no report of `+RTS -s` or `-t --machine-readable`"
        ),
    }
}

/// Lines whose errors say where they are.
struct TextLines<'a>(Lines<'a>);

impl TextLines<'_> {
    fn next(&mut self) -> Result<Option<&[u8]>> {
        let number = self.0.number() + 1;
        match self.0.next_line() {
            Ok(line) => Ok(line),
            Err(LineError::Io(error)) => Err(error).with_context(|| format!("at line {number}")),
            Err(LineError::TooLong) => {
                bail!(
                    "line {number} is longer than {} MiB",
                    limits::REPORT_LINE >> 20
                )
            }
        }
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
