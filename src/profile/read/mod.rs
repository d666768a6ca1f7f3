//! Reads a run's text files, whose formats are told apart by their content.

pub(super) mod hp;
mod json;
mod prof_json;
mod prof_row;
mod prof_text;
pub(super) mod stats;
pub(super) mod text;

use std::io::{self, Read};

use anyhow::{Error, Result, bail, ensure};
use memchr::memmem;

use self::hp::HeapProfile;
use self::stats::{Reports, StatsParser};
use self::text::{Line, TextLines};
use super::comparison::Comparison;
use super::pasted::plain;
use super::prof::Profile;
use super::run::Run;
use crate::codec::frame::MAGIC;
use crate::io::limits;
use crate::io::lines::as_utf8;
use crate::report::Code;

/// How much of a file is searched for the keys of a JSON profile. Its command line comes first.
const HEAD: u64 = 256 * 1024;

/// How the lines start that `+RTS -hr` writes to the `.prof`.
const RETAINERS: [&str; 2] = ["Retainer Profiling:", "Retainer sets"];

/// What a text file turned out to be.
pub(super) enum Contents {
    Stats(Reports),
    Profile(Profile),
    /// A `.prof` with only what `+RTS -hr` writes there.
    Retainers,
    Heap(HeapProfile),
}

impl Contents {
    /// The name of its format in JSON.
    pub(super) fn format(&self) -> &'static str {
        match self {
            Contents::Stats(_) => "stats",
            Contents::Profile(_) => "prof",
            Contents::Retainers => "retainers",
            Contents::Heap(_) => "hp",
        }
    }
}

/// Whether a file that begins with `start` is one that [`read`] takes.
pub(crate) fn recognises(start: &[u8]) -> bool {
    let mut text = Vec::new();
    drop(as_utf8(start).read_to_end(&mut text));
    let text = plain(&text);
    let mut signs = [prof_text::TITLE]
        .iter()
        .chain(&stats::STARTS)
        .chain(&RETAINERS);
    let is_known = is_json(&text) || is_heap(&text) || signs.any(|sign| has(&text, sign));
    // A log can hold any words, and so can a program. Both have zeros early on.
    is_known && !has(start, MAGIC) && !text.iter().take(64).any(|&byte| byte == 0)
}

fn has(text: &[u8], words: impl AsRef<[u8]>) -> bool {
    memmem::find(text, words.as_ref()).is_some()
}

fn is_json(head: &[u8]) -> bool {
    let has_key = has(head, "\"rts_arguments\"") || has(head, "\"cost_centres\"");
    head.trim_ascii_start().starts_with(b"{") && has_key
}

fn is_heap(head: &[u8]) -> bool {
    // A program's own output may start the same way. A header that is cut short has few lines.
    let lines = head.split(|byte| b"\r\n".contains(byte));
    let is_short = lines.filter(|line| !line.is_empty()).nth(3).is_none();
    head.trim_ascii_start().starts_with(b"JOB \"") && (has(head, "SAMPLE_UNIT \"") || is_short)
}

/// Reads a file, or only the header of a heap profile.
pub(super) fn read(source: impl Read + Send + 'static) -> Result<(Contents, Run)> {
    let mut source = as_utf8(source);
    let mut head = Vec::new();
    source.by_ref().take(HEAD).read_to_end(&mut head)?;
    ensure!(
        !head.trim_ascii().is_empty(),
        "it is empty: GHC writes a profile or a report at exit, so the run was killed or is still going"
    );
    let start = plain(&head);
    let (is_json, is_heap) = (is_json(&start), is_heap(&start));
    if is_json {
        let limit = limits::JSON_PROFILE;
        source.take(limit as u64).read_to_end(&mut head)?;
        ensure!(head.len() <= limit, "it is larger than {} MiB", limit >> 20);
        let (profile, run) = prof_json::parse(&head)?;
        return Ok((Contents::Profile(profile), run));
    }
    let mut lines = TextLines::new(io::Cursor::new(head).chain(source));
    if is_heap {
        let (heap, run) = HeapProfile::open(lines)?;
        return Ok((Contents::Heap(heap), run));
    }
    match search(&mut lines).map_err(|error| lines.locate(error))? {
        Some(found) => Ok(found),
        None => bail!("it is no eventlog, .prof or .hp, and has no report of `+RTS -s` or `-t`"),
    }
}

/// Finds a text profile or reports among whatever else the lines hold.
fn search(lines: &mut TextLines) -> Result<Option<(Contents, Run)>> {
    let mut stats = StatsParser::default();
    let mut has_retainers = false;
    while let Some(line) = lines.next()? {
        let line = String::from_utf8_lossy(line).into_owned();
        if line.contains(prof_text::TITLE) {
            let (profile, run) = prof_text::parse(&line, lines)?;
            return Ok(Some((Contents::Profile(profile), run)));
        }
        has_retainers |= RETAINERS.iter().any(|start| line.starts_with(start));
        stats.line(&line, lines.number)?;
    }
    Ok(match stats.reports.count {
        1.. => Some((Contents::Stats(stats.reports), stats.run)),
        0 => has_retainers.then(|| (Contents::Retainers, Run::default())),
    })
}

/// The contradiction that stands for a malformed file. A failure of the system is passed on.
pub(super) fn unreadable(error: Error) -> Result<Comparison> {
    let cause = error.downcast_ref::<io::Error>();
    if cause.is_some_and(|cause| cause.raw_os_error().is_some()) {
        return Err(error);
    }
    let line = error.downcast_ref().map(|&Line(number)| number);
    let readable = Comparison::of("readable", "readable");
    Ok(readable.has_fault(Code::UNREADABLE_TEXT, line, error.root_cause().to_string()))
}
