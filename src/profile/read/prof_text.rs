//! The time profile of `+RTS -p`, `-P` and `-pa`.

use anyhow::{Context, Result, bail};

use super::{TextLines, count, decimal};
use crate::profile::run::{Command, Date, Run};
use crate::profile::tree::{Centre, Node, Profile, Shares};

pub(super) const TITLE: &str = "Time and Allocation Profiling Report";

/// Reads what follows the `title` line.
pub(super) fn parse(title: &str, lines: &mut TextLines<'_>) -> Result<(Profile, Run)> {
    let mut run = Run {
        command: None,
        date: Date::minutes_of(title).map(Date::LocalEnd),
    };
    let (mut ticks, mut bytes) = (None, None);
    let has_counts = loop {
        let line = lines.next()?.context("it is cut short before its tree")?;
        let line = String::from_utf8_lossy(line);
        let line = line.trim();
        if line.starts_with("total time") {
            ticks = word_after(line, '(').and_then(count);
        } else if line.starts_with("total alloc") {
            bytes = word_after(line, '=').and_then(count);
        } else if line.starts_with("COST CENTRE") && line.contains("entries") {
            break line.contains(" bytes");
        } else if ticks.is_none() && run.command.is_none() {
            run.command = Command::of_report(line);
        }
    };
    let mut profile = Profile {
        total_ticks: ticks.context("it gives no total time")?,
        total_bytes: bytes.context("it gives no total allocation")?,
        has_counts,
        ..Profile::default()
    };
    read_tree(lines, &mut profile)?;
    Ok((profile, run))
}

fn word_after(line: &str, sign: char) -> Option<&str> {
    line.split_once(sign)?.1.split_whitespace().next()
}

fn read_tree(lines: &mut TextLines<'_>, profile: &mut Profile) -> Result<()> {
    // The stack of the last row, each node with its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    while let Some(line) = lines.next()? {
        if line.trim_ascii().is_empty() {
            if open.is_empty() {
                continue;
            }
            break;
        }
        let indent = line.len() - line.trim_ascii_start().len();
        let Some((centre, node, shares)) = row(line, profile.has_counts) else {
            bail!(
                "line {} is cut short, or is no row of the tree",
                lines.number
            );
        };
        while open.len() > 1 && open.pop_if(|&mut (_, outer)| outer >= indent).is_some() {}
        let node = profile.tree.add(Node {
            parent: open.last().map_or(0, |&(parent, _)| parent),
            centre: profile.tree.centres.len(),
            ..node
        })?;
        profile.tree.centres.push(centre);
        profile.shares.push(shares);
        open.push((node, indent));
    }
    if open.is_empty() {
        bail!("it is cut short before its tree");
    }
    Ok(())
}

/// Reads a row from its end, because the source may hold spaces.
fn row(line: &[u8], has_counts: bool) -> Option<(Centre, Node, Shares)> {
    let mut words = line
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    let (label, module) = (words.next()?, words.next()?);
    let mut last = || str::from_utf8(words.next_back()?).ok();
    let mut node = Node::default();
    if has_counts {
        (node.bytes, node.ticks) = (last()?.parse().ok()?, last()?.parse().ok()?);
    }
    let mut pair = || {
        let (allocation, time) = (decimal(last()?)?.0, decimal(last()?)?.0);
        Some([time, allocation])
    };
    let (inherited, individual) = (pair()?, pair()?);
    node.entries = last()?.parse().ok()?;
    let _number: u64 = last()?.parse().ok()?;
    let source = words.collect::<Vec<_>>().join(&b' ');
    let shares = Shares {
        individual,
        inherited,
    };
    Some((Centre::new(label, module, &source), node, shares))
}
