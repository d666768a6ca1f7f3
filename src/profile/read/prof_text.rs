//! The time profile of `+RTS -p`, `-P` and `-pa`.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::prof_row::{Columns, Row, Stack};
use super::text::{TextLines, continue_command, count, stale_tail};
use crate::io::limits;
use crate::profile::prof::{Profile, Shares, Timing};
use crate::profile::rounded::Rounded;
use crate::profile::run::{Command, Date, Run};
use crate::profile::tree::digest;

pub(super) const TITLE: &str = "Time and Allocation Profiling Report";

const NO_TREE: &str = "the file is cut short before its tree";

/// Reads what follows the `title` line.
pub(super) fn parse(title: &str, lines: &mut TextLines) -> Result<(Profile, Run)> {
    let (mut profile, mut command) = (Profile::default(), String::new());
    let mut summary: Option<(Columns, Vec<_>)> = None;
    let columns = loop {
        let number = lines.number + 1;
        let raw = lines.next()?.context(NO_TREE)?;
        let line = String::from_utf8_lossy(raw);
        let line = line.trim();
        if line.starts_with("total time") && line.contains('=') {
            read_time(line, number, &mut profile).context("the total time is malformed")?;
        } else if profile.timing.is_none() && !line.contains("%alloc") {
            continue_command(&mut command, line)?;
        } else if line.starts_with("total alloc") {
            let bytes = word_after(line, '=').and_then(count);
            profile.total_bytes = bytes.context("the total allocation is malformed")?;
            profile.total_lines[1] = Some(number);
        } else if line.starts_with("COST CENTRE") && line.contains("entries") {
            break Columns::under(raw);
        } else if line.starts_with("COST CENTRE") {
            summary = Some((Columns::under(raw), Vec::new()));
        } else if line.is_empty() || line.split_whitespace().eq(["individual", "inherited"]) {
            continue;
        } else if let Some((columns, rows)) = &mut summary {
            let limit = limits::PROFILE_STACKS;
            ensure!(rows.len() < limit, "it has more than {limit} cost centres");
            let row = Row::new(raw, columns).of_summary(number);
            rows.push(row.context("this is no row of the summary")?);
        }
    };
    let has_totals = profile.total_lines.iter().all(Option::is_some);
    ensure!(
        has_totals,
        "the total time or allocation is missing before the tree"
    );
    profile.summary = summary.map(|(_, rows)| rows);
    profile.has_counts = columns.has_counts;
    read_tree(lines, &columns, &mut profile)?;
    let run = Run {
        command: Command::of_text_profile(&command),
        date: Date::minutes_of(title).map(Date::LocalEnd),
        ..Run::default()
    };
    Ok((profile, run))
}

fn word_after(line: &str, sign: char) -> Option<&str> {
    line.split_once(sign)?.1.split_whitespace().next()
}

/// Reads `total time = 0.21 secs (424 ticks @ 1000 us, 2 processors)`, or `(424 ticks @ 20 ms)`.
fn read_time(text: &str, line: u64, profile: &mut Profile) -> Option<()> {
    let (_, clock) = text.split_once("ticks")?;
    profile.is_before_7_4 = clock.contains("ms)");
    let microseconds = if profile.is_before_7_4 { 1000 } else { 1 };
    profile.total_ticks = count(word_after(text, '(')?)?;
    profile.total_lines[0] = Some(line);
    profile.timing = Some(Timing {
        seconds: Rounded::parse(word_after(text, '=')?)?,
        interval: count(word_after(clock, '@')?)?.checked_mul(microseconds)?,
        capabilities: word_after(clock, ',').map_or(Some(1), count)?,
        are_final: true,
        line,
    });
    Some(())
}

fn read_tree(lines: &mut TextLines, columns: &Columns, profile: &mut Profile) -> Result<()> {
    let (mut callers, mut seen) = (Callers::default(), HashSet::new());
    let (mut follows_blank, mut is_regular) = (false, true);
    loop {
        let number = lines.number + 1;
        let Some(line) = lines.next()? else { break };
        if line.trim_ascii().is_empty() {
            follows_blank = !seen.is_empty();
            continue;
        }
        let row = Row::new(line, columns).of_tree(number);
        let is_row = row.is_some();
        // A tree has one root, and each stack once. An older file's tail may start with what
        // reads as a row, but seldom in step with the rows before it.
        let is_in_step = row.as_ref().is_some_and(|row| callers.lead_to(row));
        let is_new = |row: &Stack| {
            callers.admit(&row.shares)
                && (is_in_step || !is_regular || !callers.are_complete())
                && seen.insert(digest((row.id, row.centre.name())))
        };
        if let Some(row) = row.filter(is_new) {
            is_regular &= is_in_step;
            callers.add(row, profile)?;
            follows_blank = false;
            continue;
        }
        ensure!(
            !String::from_utf8_lossy(line).contains(TITLE),
            "a second profile starts here, as when a forked child writes to its parent's file"
        );
        let is_damaged = !is_row && Row::new(line, columns).aligned_module().is_some();
        if follows_blank && !is_row {
            // The retainer sets of `-hr`, or other output.
            break;
        } else if is_damaged || lines.is_cut() || !callers.are_complete() {
            bail!("this is no row of the tree");
        }
        profile.faults.push(stale_tail(number));
        break;
    }
    ensure!(!profile.tree.nodes.is_empty(), NO_TREE);
    Ok(())
}

/// The stack of the last row, outermost first.
#[derive(Default)]
struct Callers(Vec<Caller>);

struct Caller {
    node: usize,
    shares: Shares,
    /// The inherited shares that neither it nor its children so far account for.
    left: [f64; 2],
    tolerance: f64,
    /// The most that a further child can inherit.
    room: [f64; 2],
}

impl Caller {
    fn has_room_for(&self, child: &Shares) -> bool {
        (0..2).all(|cost| {
            let share = child.inherited[cost];
            least(share) <= self.room[cost] && share <= self.shares.inherited[cost]
        })
    }
}

/// The least that a printed share can stand for.
fn least(share: f64) -> f64 {
    (share - Shares::TOLERANCE).max(0.0)
}

impl Callers {
    /// Whether a row is the root, or is indented further.
    fn admit(&self, row: &Shares) -> bool {
        self.0
            .first()
            .is_none_or(|root| row.indent > root.shares.indent)
    }

    /// Whether a row has the tree's columns, and is at most one level deeper than the last. The
    /// root has children that are not shown.
    fn lead_to(&self, row: &Stack) -> bool {
        let levels = if self.0.len() == 1 { 2 } else { 1 };
        let is_near = |last: &Caller| row.shares.indent <= last.shares.indent + levels;
        row.is_in_place && (row.centre.label.is_empty() || self.0.last().is_none_or(is_near))
    }

    /// Whether the rows so far account for all costs.
    fn are_complete(&self) -> bool {
        let is_complete =
            |caller: &Caller| caller.left.iter().all(|&left| left <= caller.tolerance);
        !self.0.is_empty() && self.0.iter().all(is_complete)
    }

    fn add(&mut self, mut row: Stack, profile: &mut Profile) -> Result<()> {
        // `-pa` lists these, but left them out of the totals.
        if profile.is_before_7_4 && row.centre.is_hidden() {
            return Ok(());
        }
        // Without a label there is no indentation to see, and only the shares tell the caller.
        let has_label = !row.centre.label.is_empty();
        let has_returned = |caller: &mut Caller| match has_label {
            true => caller.shares.indent >= row.shares.indent,
            false => !caller.has_room_for(&row.shares),
        };
        while self.0.len() > 1 && self.0.pop_if(has_returned).is_some() {}
        if let Some(caller) = self.0.last_mut() {
            caller.left = [0, 1].map(|cost| caller.left[cost] - row.shares.inherited[cost]);
            caller.room = [0, 1].map(|cost| caller.room[cost] - least(row.shares.inherited[cost]));
            caller.tolerance += Shares::TOLERANCE;
            if !has_label {
                row.shares.indent = caller.shares.indent + 1;
            }
        }
        let (shares, parent) = (row.shares, self.0.last().map_or(0, |caller| caller.node));
        row.node.centre = profile.tree.centres.len();
        self.0.push(Caller {
            node: profile.tree.add(parent, row.node)?,
            shares,
            left: [0, 1].map(|cost| shares.inherited[cost] - shares.individual[cost]),
            tolerance: 2.0 * Shares::TOLERANCE,
            room: [0, 1].map(|cost| {
                shares.inherited[cost] + Shares::TOLERANCE - least(shares.individual[cost])
            }),
        });
        profile.tree.centres.push(row.centre);
        profile.shares.push(shares);
        Ok(())
    }
}
