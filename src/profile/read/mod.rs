//! Reads a run's text files, whose formats are told apart by their content.

pub(super) mod hp;
mod json;
mod prof_json;
mod prof_text;
pub(super) mod stats;
mod text;

use std::io::{self, Read};

use anyhow::{Result, bail, ensure};
use memchr::memmem;

use self::hp::HeapProfile;
use self::stats::{Reports, StatsParser};
use self::text::TextLines;
use super::prof::Profile;
use super::run::Run;
use crate::io::limits;
use crate::io::lines::as_utf8;

/// How much of a file is searched for the keys of a JSON profile. Its command line comes first.
const HEAD: u64 = 256 * 1024;

/// What a text file turned out to be.
pub(super) enum Contents {
    Stats(Reports),
    Profile(Profile),
    /// A `.prof` with only what `+RTS -hr` writes there.
    Retainers,
    Heap(HeapProfile),
}

/// Reads a file, or only the header of a heap profile.
pub(super) fn read(source: impl Read + Send + 'static) -> Result<(Contents, Run)> {
    let mut source = as_utf8(source);
    let mut head = Vec::new();
    source.by_ref().take(HEAD).read_to_end(&mut head)?;
    let start = head.trim_ascii_start();
    ensure!(!start.is_empty(), "it is empty");
    let has = |key: &str| memmem::find(start, key.as_bytes()).is_some();
    if start.starts_with(b"{") && (has("\"rts_arguments\"") || has("\"cost_centres\"")) {
        let limit = limits::JSON_PROFILE;
        source.take(limit as u64).read_to_end(&mut head)?;
        ensure!(head.len() <= limit, "it is larger than {} MiB", limit >> 20);
        let (profile, run) = prof_json::parse(&head)?;
        return Ok((Contents::Profile(profile), run));
    }
    // A program's own output may start the same way. A header that is cut short has few lines.
    let first_lines = start.split(|byte| b"\r\n".contains(byte));
    let is_short = first_lines.filter(|line| !line.is_empty()).nth(3).is_none();
    let is_heap = start.starts_with(b"JOB \"") && (has("SAMPLE_UNIT \"") || is_short);
    let mut lines = TextLines::new(io::Cursor::new(head).chain(source));
    if is_heap {
        let (heap, run) = HeapProfile::open(lines)?;
        return Ok((Contents::Heap(heap), run));
    }

    let mut stats = StatsParser::default();
    let mut has_retainers = false;
    while let Some(line) = lines.next()? {
        let line = String::from_utf8_lossy(line).into_owned();
        if line.contains(prof_text::TITLE) {
            let (profile, run) = prof_text::parse(&line, &mut lines)?;
            return Ok((Contents::Profile(profile), run));
        }
        has_retainers |=
            line.starts_with("Retainer Profiling:") || line.starts_with("Retainer sets");
        if stats.line(&line).is_none() {
            bail!("line {} has a malformed number", lines.number);
        }
    }
    match stats.reports.count {
        1.. => Ok((Contents::Stats(stats.reports), stats.run)),
        0 if has_retainers => Ok((Contents::Retainers, Run::default())),
        0 => bail!(
            "it is no eventlog, .prof or .hp, and has no report of `+RTS -s` or `-t --machine-readable`"
        ),
    }
}
