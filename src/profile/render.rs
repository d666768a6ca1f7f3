//! The result for a person, as JSON, and as folded stacks.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use super::comparison::{Comparison, Figure, Section, Verdict};
use super::tree::Tree;
use crate::diagnostic::{counted, grouped};
use crate::escape::Escaped;
use crate::style::{EMPHASIS, ERROR, GOOD, WARNING};

impl Report {
    /// The call tree, every comparison, and a line that sums them up.
    pub(crate) fn write_human(&self, out: &mut impl Write) -> io::Result<()> {
        if let Some(tree) = &self.tree {
            write_tree(out, tree)?;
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
        self.tree.is_some() || self.profile.is_some()
    }

    /// One line for each stack that has ticks, as flame-graph tools take them.
    pub(crate) fn write_folded(&self, out: &mut impl Write) -> io::Result<()> {
        match (&self.tree, &self.profile) {
            (Some(tree), _) => write_folded(out, tree, |node| tree.nodes[node].ticks),
            (None, Some(profile)) => write_folded(out, &profile.tree, |node| {
                profile.ticks(node).0.round() as u64
            }),
            (None, None) => Ok(()),
        }
    }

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
            "tree": self.tree.as_ref().map(tree_json),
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
    let mut row = |verdict: &dyn std::fmt::Display,
                   [what, one, two, tolerance]: [&str; 4],
                   notes: &[String]| {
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

/// Prints the tree as `+RTS -P` does, which leaves the runtime's own cost centres out.
fn write_tree(out: &mut impl Write, tree: &Tree) -> io::Result<()> {
    let shown = |node| {
        if tree.is_hidden(node) {
            0
        } else {
            tree.nodes[node].ticks
        }
    };
    let inherited = tree.inherited(shown);
    let mut outline = tree.outline(&inherited);
    outline.retain(|&(node, _)| node == 0 || inherited[node] > 0);
    let cells = |&(node, depth): &(usize, usize)| {
        let centre = tree.centre(node);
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
    for row in outline.iter().map(cells).chain([titles.clone()]) {
        widths = [0, 1, 2].map(|column| widths[column].max(row[column].chars().count()).min(400));
    }
    let names = |[label, module, source]: [String; 3]| {
        let [first, second, third] = widths;
        format!("{label:first$} {module:second$} {source:third$}")
    };

    writeln!(
        out,
        "{EMPHASIS}call tree: {} in the log{EMPHASIS:#}",
        counted(inherited[0], "tick")
    )?;
    writeln!(
        out,
        "{} {:>9} {:>10} {:>9}",
        names(titles),
        "ticks",
        "individual",
        "inherited"
    )?;
    let share = |ticks: u64| 100.0 * ticks as f64 / inherited[0].max(1) as f64;
    for row in &outline {
        let (own, all) = (shown(row.0), inherited[row.0]);
        writeln!(
            out,
            "{} {own:>9} {:>9.1}% {:>8.1}%",
            names(cells(row)),
            share(own),
            share(all)
        )?;
    }
    let hidden = (0..tree.nodes.len()).filter(|&node| tree.is_hidden(node));
    let hidden: Vec<_> = hidden
        .map(|node| format!("{} {}", tree.centre(node), grouped(tree.nodes[node].ticks)))
        .collect();
    if !hidden.is_empty() {
        writeln!(out, "left out, as in a .prof: {}", hidden.join(", "))?;
    }
    writeln!(out)
}

fn write_folded(out: &mut impl Write, tree: &Tree, ticks: impl Fn(usize) -> u64) -> io::Result<()> {
    let mut stack = String::new();
    // The length of `stack` before each of its frames.
    let mut starts = Vec::new();
    for (node, depth) in tree.outline(&tree.inherited(&ticks)) {
        stack.truncate(starts.get(depth).copied().unwrap_or(stack.len()));
        starts.truncate(depth);
        starts.push(stack.len());
        stack.extend((depth > 0).then_some(';'));
        stack.push_str(&tree.centre(node).to_string().replace(';', "\\x3b"));
        if ticks(node) > 0 {
            writeln!(out, "{stack} {}", ticks(node))?;
        }
    }
    Ok(())
}

fn comparison_json(section: &Section, comparison: &Comparison) -> Value {
    let number = |figure| match figure {
        // Larger integers are strings everywhere, so that jq and JavaScript keep them.
        Figure::Count(count) if count > crate::jsonl::write::MAX_SAFE => json!(count.to_string()),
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
fn tree_json(tree: &Tree) -> Value {
    let inherited = tree.inherited(|node| tree.nodes[node].ticks);
    let nodes = tree.outline(&inherited).into_iter().map(|(node, depth)| {
        let centre = tree.centre(node);
        json!({
            "depth": depth,
            "label": String::from_utf8_lossy(&centre.label),
            "module": String::from_utf8_lossy(&centre.module),
            "location": String::from_utf8_lossy(&centre.source),
            "ticks": tree.nodes[node].ticks,
            "inherited_ticks": inherited[node],
        })
    });
    nodes.collect()
}
