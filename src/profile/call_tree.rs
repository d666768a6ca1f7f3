//! Prints a call tree: as a table, as JSON, and as folded stacks.

use std::collections::BTreeMap;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::prof::Profile;
use super::stacks::{self, Frame, Row, Sampled, Stacks};
use crate::io::escape::Escaped;
use crate::io::limits;
use crate::io::words::{counted, grouped};
use crate::report::style::EMPHASIS;

/// Prints the log's tree as `+RTS -P` does, which leaves the runtime's own cost centres out.
pub(super) fn write_text(log: &Stacks, out: &mut dyn Write) -> io::Result<()> {
    let sampled = log.sampled().into_iter();
    let (hidden, mut shown): (Vec<_>, Vec<_>) = sampled.partition(|stack| log.is_hidden(stack));
    let total = stacks::total(&shown);
    let rows = stacks::outline(&mut shown);
    let (few, left_out) = cheapest_rows(rows.clone());
    let is_kept = |row: &Row| row.depth == 0 || row.inherited > few;
    let rows: Vec<_> = rows.filter(is_kept).collect();

    let ticks = counted(total, "tick");
    writeln!(out, "{EMPHASIS}call tree: {ticks} in the log{EMPHASIS:#}")?;
    write_table(log, &rows, total, out)?;
    if left_out > 0 {
        let (rows, few) = (counted(left_out, "row"), counted(few, "tick"));
        let hint = "which `--format json` and `folded` have";
        writeln!(out, "left out: {rows} of at most {few}, {hint}")?;
    }
    if !hidden.is_empty() {
        let describe = |stack: &Sampled<'_>| {
            let centre = log.shown(Frame::Id(stack.ids[0]));
            format!("{centre} {}", grouped(stack.ticks))
        };
        let hidden: Vec<_> = hidden.iter().map(describe).collect();
        writeln!(out, "left out, as in a .prof: {}", hidden.join(", "))?;
    }
    if rows.iter().any(|row| log.is_withheld(row.frame)) {
        let hint = "`evlog crosscheck` on the log alone prints them";
        writeln!(out, "names that only the log has are withheld; {hint}")?;
    }
    writeln!(out)
}

fn write_table(log: &Stacks, rows: &[Row], total: u64, out: &mut dyn Write) -> io::Result<()> {
    let cells = |&Row { depth, frame, .. }: &Row| {
        let centre = log.shown(frame);
        let label = format!("{:depth$}{}", "", Escaped(&centre.label));
        let text = |bytes| Escaped(bytes).to_string();
        [label, text(&centre.module), text(&centre.source)]
    };
    let titles = ["COST CENTRE", "MODULE", "SRC"].map(String::from);
    let mut widths = [0; 3];
    for row in rows.iter().map(cells).chain([titles.clone()]) {
        widths = [0, 1, 2].map(|column| widths[column].max(row[column].chars().count()).min(400));
    }
    let padded = |[label, module, source]: [String; 3]| {
        let [first, second, third] = widths;
        format!("{label:first$} {module:second$} {source:third$}")
    };
    writeln!(out, "{}     ticks individual inherited", padded(titles))?;
    let share = |ticks: u64| 100.0 * ticks as f64 / total.max(1) as f64;
    for row in rows {
        let (names, ticks) = (padded(cells(row)), row.ticks);
        let (own, all) = (share(ticks), share(row.inherited));
        writeln!(out, "{names} {ticks:>9} {own:>9.1}% {all:>8.1}%")?;
    }
    Ok(())
}

/// Which rows to leave out of a table that is too long: those that inherit at most so many ticks.
/// Returns that number, and how many rows that makes.
fn cheapest_rows(rows: impl Iterator<Item = Row>) -> (u64, usize) {
    let mut by_ticks = BTreeMap::new();
    rows.for_each(|row| *by_ticks.entry(row.inherited).or_insert(0) += 1);
    let all: usize = by_ticks.values().sum();
    let (mut few, mut left_out) = (0, 0);
    while all - left_out > limits::TREE_ROWS
        && let Some((ticks, count)) = by_ticks.pop_first()
    {
        (few, left_out) = (ticks, left_out + count);
    }
    (few, left_out)
}

/// Folded stacks are asked for by name, so they have the log's own names for its cost centres.
pub(super) fn fold_log(log: &Stacks, out: &mut dyn Write) -> io::Result<()> {
    let node = |row: Row| (row.depth, log.named(row.frame), row.ticks);
    fold(stacks::outline(&mut log.sampled()).map(node), out)
}

pub(super) fn fold_profile(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let ticks = |node| profile.ticks(node).value.round() as u64;
    let outline = profile.tree.outline(&profile.tree.inherited(ticks));
    let node = |(node, depth)| (depth, profile.tree.centre(node), ticks(node));
    fold(outline.into_iter().map(node), out)
}

/// Takes each node's depth, name and ticks, with parents before their children.
fn fold(
    rows: impl Iterator<Item = (usize, impl Display, u64)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut stack = String::new();
    // The length of `stack` before each of its frames.
    let mut starts = Vec::new();
    for (depth, name, ticks) in rows {
        stack.truncate(starts.get(depth).copied().unwrap_or(stack.len()));
        starts.truncate(depth);
        starts.push(stack.len());
        stack.extend((depth > 0).then_some(';'));
        let start = stack.len();
        let _ = write!(stack, "{name}");
        if stack[start..].contains(';') {
            let name = stack.split_off(start);
            stack += &name.replace(';', "\\x3b");
        }
        if ticks > 0 {
            writeln!(out, "{stack} {ticks}")?;
        }
    }
    Ok(())
}

/// The call tree as a flat list, since JSON parsers refuse deep nesting.
impl Serialize for Stacks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Node {
            depth: usize,
            label: String,
            module: String,
            location: String,
            ticks: u64,
            inherited_ticks: u64,
        }
        serializer.collect_seq(stacks::outline(&mut self.sampled()).map(|row| {
            let centre = self.shown(row.frame);
            Node {
                depth: row.depth,
                label: String::from_utf8_lossy(&centre.label).into(),
                module: String::from_utf8_lossy(&centre.module).into(),
                location: String::from_utf8_lossy(&centre.source).into(),
                ticks: row.ticks,
                inherited_ticks: row.inherited,
            }
        }))
    }
}
