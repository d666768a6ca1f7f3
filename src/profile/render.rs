//! The result for a person, as JSON, and as folded stacks.

use std::collections::BTreeMap;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Report;
use super::comparison::{Comparison, Figure, Section, Verdict};
use super::stacks::{self, Frame, Row, Stacks};
use crate::io::escape::Escaped;
use crate::io::limits;
use crate::io::words::{counted, grouped};
use crate::report::style::{EMPHASIS, ERROR, GOOD, WARNING};

impl Report {
    /// The call tree, every comparison, and a line that sums them up.
    pub(crate) fn write_human(&self, out: &mut impl Write) -> io::Result<()> {
        if let Some(stacks) = &self.stacks {
            stacks.write_tree(out)?;
        }
        self.write_sections(out, |_| true)?;
        let count = |verdict| {
            self.comparisons()
                .filter(|found| found.verdict == verdict)
                .count()
        };
        let (agreed, skipped) = (count(Verdict::Agrees), count(Verdict::NotComparable));
        match self.contradictions() {
            0 => write!(out, "{GOOD}ok{GOOD:#}: no contradiction")?,
            failed => write!(
                out,
                "{ERROR}failed{ERROR:#}: {}",
                counted(failed, "contradiction")
            )?,
        }
        writeln!(out, "; {agreed} in agreement, {skipped} not comparable")
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.sections.is_empty() && !self.has_stacks()
    }

    /// Only the sections with a contradiction.
    pub(crate) fn write_contradictions(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_sections(out, |section| {
            section.comparisons.iter().any(Comparison::fails)
        })
    }

    fn write_sections(&self, out: &mut impl Write, wanted: fn(&Section) -> bool) -> io::Result<()> {
        let mut sections = self.sections.iter().filter(|section| wanted(section));
        sections.try_for_each(|section| write_section(out, section))
    }

    /// Whether there are ticks to fold: the log's, or else those of the one profile.
    pub(crate) fn has_stacks(&self) -> bool {
        self.stacks.is_some() || self.profile.is_some()
    }

    /// One line for each stack that has ticks, as flame-graph tools take them.
    pub(crate) fn write_folded(&self, out: &mut impl Write) -> io::Result<()> {
        match (&self.stacks, &self.profile) {
            (Some(log), _) => {
                let mut sampled = log.sampled();
                let rows = stacks::outline(&mut sampled);
                write_folded(
                    out,
                    rows.map(|row| (row.depth, log.named(row.frame), row.ticks)),
                )
            }
            (None, Some(profile)) => {
                let (tree, ticks) = (&profile.tree, |node| profile.ticks(node).0.round() as u64);
                let rows = tree.outline(&tree.inherited(ticks)).into_iter();
                write_folded(
                    out,
                    rows.map(|(node, depth)| (depth, tree.centre(node), ticks(node))),
                )
            }
            (None, None) => Ok(()),
        }
    }

    /// The value of the key `tree`, which can be too large to make in memory.
    pub(crate) fn tree_json(&self) -> impl Serialize {
        &self.stacks
    }

    /// All the other keys.
    pub(crate) fn json(&self) -> Value {
        let files = self
            .files
            .iter()
            .map(|(file, kind)| json!({"file": file, "format": kind}));
        let comparisons = self.sections.iter().flat_map(|section| {
            section
                .comparisons
                .iter()
                .map(move |comparison| comparison_json(section, comparison))
        });
        json!({
            "files": files.collect::<Value>(),
            "contradictions": self.contradictions(),
            "comparisons": comparisons.collect::<Value>(),
        })
    }
}

fn write_section(out: &mut impl Write, section: &Section) -> io::Result<()> {
    writeln!(
        out,
        "{EMPHASIS}{}: {}{EMPHASIS:#}",
        section.topic,
        section.files.join(" against ")
    )?;
    let mut row =
        |verdict: &dyn Display, [what, one, two, tolerance]: [&str; 4], notes: &[String]| {
            let line = format!("  {verdict} {what:<24} {one:>15} {two:>15}  {tolerance}");
            writeln!(out, "{}", line.trim_end())?;
            notes
                .iter()
                .try_for_each(|note| writeln!(out, "      {note}"))
        };
    if section
        .comparisons
        .iter()
        .any(|comparison| comparison.figures[0].is_some())
    {
        let [one, two] = section.columns;
        row(&format_args!("{:14}", ""), ["", one, two, "tolerance"], &[])?;
    }
    for comparison in &section.comparisons {
        let (style, verdict) = match comparison.verdict {
            Verdict::Agrees => (GOOD, "ok"),
            Verdict::Contradicts => (ERROR, "contradiction"),
            Verdict::NotComparable => (WARNING, "not comparable"),
        };
        let [one, two] = comparison
            .figures
            .map(|figure| figure.map(|figure| figure.to_string()).unwrap_or_default());
        let tolerance = match comparison.tolerance {
            Some([below, above]) if below == above => format!("\u{b1}{above}"),
            Some([Figure::Count(0), above]) => format!("up to {above}"),
            Some([below, above]) => format!("-{below} to +{above}"),
            None if one.is_empty() || comparison.verdict == Verdict::NotComparable => String::new(),
            None => "none".into(),
        };
        let cells = [comparison.what, &one, &two, &tolerance];
        row(
            &format_args!("{style}{verdict:14}{style:#}"),
            cells,
            &comparison.notes,
        )?;
    }
    writeln!(out)
}

impl Stacks {
    /// Prints the tree as `+RTS -P` does, which leaves the runtime's own cost centres out.
    fn write_tree(&self, out: &mut impl Write) -> io::Result<()> {
        let sampled = self.sampled().into_iter();
        let (hidden, mut shown): (Vec<_>, Vec<_>) =
            sampled.partition(|stack| self.is_hidden(stack));
        let total = stacks::total(&shown);
        let rows = stacks::outline(&mut shown);
        let (few, left_out) = least_rows(rows.clone());
        let rows: Vec<_> = rows
            .filter(|row| row.depth == 0 || row.inherited > few)
            .collect();
        let cells = |&Row { depth, frame, .. }: &Row| {
            let centre = self.shown(frame);
            let [label, module, source] =
                [&centre.label, &centre.module, &centre.source].map(|text| Escaped(text));
            [
                format!("{:depth$}{label}", ""),
                module.to_string(),
                source.to_string(),
            ]
        };
        let titles = ["COST CENTRE", "MODULE", "SRC"].map(String::from);
        let mut widths = [0; 3];
        for row in rows.iter().map(cells).chain([titles.clone()]) {
            widths =
                [0, 1, 2].map(|column| widths[column].max(row[column].chars().count()).min(400));
        }
        let names = |[label, module, source]: [String; 3]| {
            let [first, second, third] = widths;
            format!("{label:first$} {module:second$} {source:third$}")
        };

        let ticks = counted(total, "tick");
        writeln!(out, "{EMPHASIS}call tree: {ticks} in the log{EMPHASIS:#}")?;
        writeln!(
            out,
            "{} {:>9} {:>10} {:>9}",
            names(titles),
            "ticks",
            "individual",
            "inherited"
        )?;
        let share = |ticks: u64| 100.0 * ticks as f64 / total.max(1) as f64;
        for row in &rows {
            let (own, all) = (share(row.ticks), share(row.inherited));
            writeln!(
                out,
                "{} {:>9} {own:>9.1}% {all:>8.1}%",
                names(cells(row)),
                row.ticks
            )?;
        }
        if left_out > 0 {
            let (rows, few) = (counted(left_out, "row"), counted(few, "tick"));
            writeln!(
                out,
                "left out: {rows} of at most {few}, which `--format json` and `folded` have"
            )?;
        }
        let hidden = hidden.iter().map(|stack| {
            format!(
                "{} {}",
                self.shown(Frame::Id(stack.ids[0])),
                grouped(stack.ticks)
            )
        });
        let hidden: Vec<_> = hidden.collect();
        if !hidden.is_empty() {
            writeln!(out, "left out, as in a .prof: {}", hidden.join(", "))?;
        }
        if rows.iter().any(|row| self.is_withheld(row.frame)) {
            writeln!(
                out,
                "names that only the log has are withheld; `evlog crosscheck` on the log alone prints them"
            )?;
        }
        writeln!(out)
    }
}

/// The inherited ticks up to which rows must go for the rest to fit, and how many rows those are.
fn least_rows(rows: impl Iterator<Item = Row>) -> (u64, usize) {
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

/// Takes each node's depth, name and ticks, with parents before their children.
fn write_folded(
    out: &mut impl Write,
    rows: impl Iterator<Item = (usize, impl Display, u64)>,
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

fn comparison_json(section: &Section, comparison: &Comparison) -> Value {
    let number = |figure| match figure {
        // Larger integers are strings everywhere, so that jq and JavaScript keep them.
        Figure::Count(count) if count > crate::tools::jsonl::write::MAX_SAFE => {
            json!(count.to_string())
        }
        Figure::Count(count) => json!(count),
        Figure::Seconds(seconds) => json!((seconds * 1e9).round() / 1e9),
    };
    json!({
        "code": comparison.code,
        "files": section.files,
        "verdict": match comparison.verdict {
            Verdict::Agrees => "ok",
            Verdict::Contradicts => "contradiction",
            Verdict::NotComparable => "not-comparable",
        },
        "figures": comparison.figures.map(|figure| figure.map(number)),
        "tolerance": comparison.tolerance.map(|bounds| bounds.map(number)),
        "notes": comparison.notes,
    })
}

/// A flat list, since parsers refuse deep nesting.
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
