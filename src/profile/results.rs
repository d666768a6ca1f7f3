//! All the comparisons of one `crosscheck`, for a person and as JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::call_tree;
use super::comparison::{Agreement, Comparison, Figure};
use super::prof::Profile;
use super::stacks::Stacks;
use crate::io::words::counted;
use crate::report::forms::Report;
use crate::report::style::{EMPHASIS, ERROR, GOOD, WARNING};

/// What the comparisons found.
#[derive(Default)]
pub(crate) struct Results {
    /// The name and format of each file.
    pub(super) files: Vec<(String, Option<&'static str>)>,
    sections: Vec<Section>,
    /// The log's ticks, if it has any.
    pub(super) stacks: Option<Stacks>,
    /// The profile, if there is just one.
    pub(super) profile: Option<Profile>,
}

/// A section's topic, and the titles of its two columns of figures.
pub(super) struct Heading(pub(super) &'static str, pub(super) [&'static str; 2]);

/// The comparisons within one file, or between two.
struct Section {
    heading: Heading,
    files: Vec<String>,
    comparisons: Vec<Comparison>,
}

impl Results {
    pub(super) fn add(&mut self, heading: Heading, files: &[&str], comparisons: Vec<Comparison>) {
        self.sections.push(Section {
            heading,
            files: files.iter().map(|&file| file.into()).collect(),
            comparisons,
        });
    }

    fn count(&self, agreement: Agreement) -> usize {
        let all = self.sections.iter().flat_map(|it| &it.comparisons);
        all.filter(|found| found.agreement == agreement).count()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.sections.is_empty() && !self.has_stacks()
    }

    /// Whether there are ticks to fold: the log's, or else those of the one profile.
    pub(crate) fn has_stacks(&self) -> bool {
        self.stacks.is_some() || self.profile.is_some()
    }

    /// Writes one line for each stack that has ticks, as flame-graph tools take them.
    pub(crate) fn write_folded(&self, out: &mut dyn Write) -> io::Result<()> {
        match (&self.stacks, &self.profile) {
            (Some(stacks), _) => call_tree::fold_log(stacks, out),
            (None, Some(profile)) => call_tree::fold_profile(profile, out),
            (None, None) => Ok(()),
        }
    }

    /// Writes only the sections that have a contradiction.
    pub(crate) fn write_contradictions(&self, out: &mut dyn Write) -> io::Result<()> {
        let fails = |section: &&Section| section.comparisons.iter().any(Comparison::fails);
        let mut failed = self.sections.iter().filter(fails);
        failed.try_for_each(|section| section.write(out))
    }
}

impl Report for Results {
    fn passed(&self) -> bool {
        self.count(Agreement::Contradiction) == 0
    }

    /// The call tree, every comparison, and a line that sums them up.
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(stacks) = &self.stacks {
            call_tree::write_text(stacks, out)?;
        }
        for section in &self.sections {
            section.write(out)?;
        }
        let (style, outcome, failed) = match self.count(Agreement::Contradiction) {
            0 => (GOOD, "ok", "no contradiction".into()),
            failed => (ERROR, "failed", counted(failed, "contradiction")),
        };
        let warnings = match self.count(Agreement::Warning) {
            0 => String::new(),
            count => format!(", {}", counted(count, "warning")),
        };
        let [agreed, skipped] = [Agreement::Ok, Agreement::NotComparable].map(|of| self.count(of));
        write!(out, "{style}{outcome}{style:#}: {failed}{warnings}; ")?;
        writeln!(out, "{agreed} in agreement, {skipped} not comparable")
    }

    fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Json<'a> {
            files: Vec<Value>,
            contradictions: usize,
            comparisons: Vec<Value>,
            /// It can be too large for memory, so it is made as it is written.
            tree: Option<&'a Stacks>,
        }
        let file = |(file, format): &_| json!({"file": file, "format": format});
        Json {
            files: self.files.iter().map(file).collect(),
            contradictions: self.count(Agreement::Contradiction),
            comparisons: self.sections.iter().flat_map(Section::json).collect(),
            tree: self.stacks.as_ref(),
        }
    }
}

impl Section {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Heading(topic, [first, second]) = self.heading;
        let files = self.files.join(" against ");
        writeln!(out, "{EMPHASIS}{topic}: {files}{EMPHASIS:#}")?;
        if self.comparisons.iter().any(|row| row.figures[0].is_some()) {
            write_row(out, "", ["", first, second, "tolerance"])?;
        }
        for row in &self.comparisons {
            let (style, word) = match row.agreement {
                Agreement::Ok => (GOOD, "ok"),
                Agreement::Warning => (WARNING, "warning"),
                Agreement::Contradiction => (ERROR, "contradiction"),
                Agreement::NotComparable => (WARNING, "not comparable"),
            };
            let cell = |figure: Option<Figure>| figure.map_or(String::new(), |it| it.to_string());
            let [one, two] = row.figures.map(cell);
            let tolerance = match row.tolerance {
                Some([below, above]) if below == above => format!("\u{b1}{above}"),
                Some([Figure::Count(0), above]) => format!("up to {above}"),
                Some([below, above]) => format!("-{below} to +{above}"),
                None if one.is_empty() || row.agreement == Agreement::NotComparable => "".into(),
                None => "none".into(),
            };
            let word = format!("{style}{word:14}{style:#}");
            write_row(out, &word, [row.what, &one, &two, &tolerance])?;
            for note in &row.notes {
                writeln!(out, "      {note}")?;
            }
        }
        writeln!(out)
    }

    fn json(&self) -> impl Iterator<Item = Value> {
        self.comparisons.iter().map(|comparison| {
            json!({
                "code": comparison.code,
                "files": self.files,
                "verdict": comparison.agreement,
                "figures": comparison.figures,
                "tolerance": comparison.tolerance,
                "notes": comparison.notes.iter().map(ToString::to_string).collect::<Value>(),
            })
        })
    }
}

fn write_row(out: &mut dyn Write, agreement: &str, cells: [&str; 4]) -> io::Result<()> {
    let [what, one, two, tolerance] = cells;
    let line = format!("  {agreement:14} {what:<24} {one:>15} {two:>15}  {tolerance}");
    writeln!(out, "{}", line.trim_end())
}
