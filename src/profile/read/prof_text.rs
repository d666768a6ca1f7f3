//! The time profile of `+RTS -p`, `-P` and `-pa`.

use anyhow::{Context, Result, bail, ensure};

use super::text::{TextLines, count};
use crate::io::limits;
use crate::profile::prof::{Profile, Shares, SummaryRow, Timing};
use crate::profile::rounded::Rounded;
use crate::profile::run::{Command, Date, Run};
use crate::profile::tree::{Centre, Node};

pub(super) const TITLE: &str = "Time and Allocation Profiling Report";

/// Reads what follows the `title` line.
pub(super) fn parse(title: &str, lines: &mut TextLines) -> Result<(Profile, Run)> {
    let mut run = Run {
        command: None,
        date: Date::minutes_of(title).map(Date::LocalEnd),
    };
    let (mut ticks, mut bytes) = (None, None);
    let (mut timing, mut summary, mut summary_has_counts) = (None, None::<Vec<_>>, false);
    let has_counts = loop {
        let number = lines.number + 1;
        let line = lines.next()?.context("it is cut short before its tree")?;
        let (raw, line) = (line, String::from_utf8_lossy(line));
        let line = line.trim();
        if line.starts_with("total time") {
            ticks = word_after(line, '(').and_then(count);
            timing = timing_of(line);
        } else if line.starts_with("total alloc") {
            bytes = word_after(line, '=').and_then(count);
        } else if line.starts_with("COST CENTRE") && line.contains("entries") {
            break line.contains(" bytes");
        } else if line.starts_with("COST CENTRE") {
            (summary, summary_has_counts) = (Some(Vec::new()), line.ends_with(" bytes"));
        } else if line.is_empty() || line.split_whitespace().eq(["individual", "inherited"]) {
            continue;
        } else if let Some(summary) = &mut summary {
            if summary.len() >= limits::PROFILE_STACKS {
                bail!("it has more than {} cost centres", limits::PROFILE_STACKS);
            }
            summary.push(summary_row(raw, summary_has_counts).with_context(|| {
                format!("line {number} is cut short, or is no row of the summary")
            })?);
        } else if ticks.is_none() && run.command.is_none() {
            run.command = Command::of_text_profile(line);
        }
    };
    let mut profile = Profile {
        total_ticks: ticks.context("it gives no total time")?,
        total_bytes: bytes.context("it gives no total allocation")?,
        timing: Some(timing.context("its total time is malformed")?),
        summary,
        has_counts,
        ..Profile::default()
    };
    read_tree(lines, &mut profile)?;
    Ok((profile, run))
}

fn word_after(line: &str, sign: char) -> Option<&str> {
    line.split_once(sign)?.1.split_whitespace().next()
}

/// Reads `total time = 0.21 secs (424 ticks @ 1000 us, 2 processors)`.
fn timing_of(line: &str) -> Option<Timing> {
    let (_, clock) = line.split_once("ticks")?;
    Some(Timing {
        seconds: Rounded::parse(word_after(line, '=')?)?,
        interval: count(word_after(clock, '@')?)?,
        capabilities: count(word_after(clock, ',')?)?,
    })
}

fn read_tree(lines: &mut TextLines, profile: &mut Profile) -> Result<()> {
    // The stack of the last row, each node with its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    while let Some(line) = lines.next()? {
        if line.trim_ascii().is_empty() {
            if open.is_empty() {
                continue;
            }
            break;
        }
        let Some((centre, mut node, shares)) = row(line, profile.has_counts) else {
            let number = lines.number;
            bail!("line {number} is cut short, or is no row of the tree");
        };
        while open.len() > 1
            && open
                .pop_if(|&mut (_, outer)| outer >= shares.indent)
                .is_some()
        {}
        node.centre = profile.tree.centres.len();
        let parent = open.last().map_or(0, |&(parent, _)| parent);
        let node = profile.tree.add(parent, node)?;
        profile.tree.centres.push(centre);
        profile.shares.push(shares);
        open.push((node, shares.indent));
    }
    ensure!(!open.is_empty(), "it is cut short before its tree");
    Ok(())
}

/// The words of a row. It is read from its end, because the source may contain spaces.
struct Row<'a>(Vec<&'a [u8]>);

impl<'a> Row<'a> {
    fn new(line: &'a [u8]) -> Self {
        let words = line.split(u8::is_ascii_whitespace);
        Row(words.filter(|word| !word.is_empty()).collect())
    }

    fn word(&mut self) -> Option<&'a str> {
        str::from_utf8(self.0.pop()?).ok()
    }

    fn number(&mut self) -> Option<u64> {
        self.word()?.parse().ok()
    }

    fn counts(&mut self, has_counts: bool) -> Option<[u64; 2]> {
        if !has_counts {
            return Some([0; 2]);
        }
        let (bytes, ticks) = (self.number()?, self.number()?);
        Some([ticks, bytes])
    }

    fn shares(&mut self) -> Option<[f64; 2]> {
        let mut share = || Some(Rounded::parse(self.word()?)?.value);
        let (allocation, time) = (share()?, share()?);
        Some([time, allocation])
    }

    fn centre(self) -> Option<Centre> {
        let ([label, module], source) = self.0.split_first_chunk()?;
        Some(Centre::new(label, module, &source.join(&b' ')))
    }
}

fn summary_row(line: &[u8], has_counts: bool) -> Option<SummaryRow> {
    let mut row = Row::new(line);
    Some(SummaryRow {
        counts: row.counts(has_counts)?,
        shares: row.shares()?,
        centre: row.centre()?,
    })
}

fn row(line: &[u8], has_counts: bool) -> Option<(Centre, Node, Shares)> {
    let mut row = Row::new(line);
    let mut node = Node::default();
    [node.ticks, node.bytes] = row.counts(has_counts)?;
    let (inherited, individual) = (row.shares()?, row.shares()?);
    node.entries = row.number()?;
    let _id = row.number()?;
    let shares = Shares {
        individual,
        inherited,
        indent: line.len() - line.trim_ascii_start().len(),
    };
    Some((row.centre()?, node, shares))
}
