//! A finding in the manner of rustc, with the bytes at fault for source, and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::finding::{Excerpt, Finding};
use super::findings::Findings;
use super::style::{self, EMPHASIS, MARGIN};
use crate::io::words::{counted, grouped};

/// Displays each finding in full.
pub(crate) struct AllFindings<'a> {
    pub(crate) file: &'a str,
    pub(crate) findings: &'a Findings,
}

impl fmt::Display for AllFindings<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file;
        (self.findings.iter()).try_for_each(|finding| Human { file, finding }.fmt(f))
    }
}

/// Displays a finding about `file`, in colour, with a blank line after it.
pub(crate) struct Human<'a> {
    pub(crate) file: &'a str,
    pub(crate) finding: &'a Finding,
}

impl fmt::Display for Human<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finding = self.finding;
        let (count, offsets) = (finding.count, &finding.later_offsets);
        let severity = finding.code.severity();
        let colour = style::of(severity);
        let last = finding
            .excerpt
            .as_ref()
            .map_or(0, |excerpt| excerpt.marked.start);
        let width = format!("{last:x}").len().max(4);
        let margin = " ".repeat(width);

        write!(
            f,
            "{colour}{}[{}]{colour:#}",
            severity.as_str(),
            finding.code
        )?;
        writeln!(f, "{EMPHASIS}: {}{EMPHASIS:#}", finding.message)?;
        write!(
            f,
            "{margin}{MARGIN}-->{MARGIN:#} {}, offset {1} ({1:#x})",
            self.file, finding.offset
        )?;
        if let Some(event) = finding.event {
            write!(f, ", in {event}")?;
        }
        if let Some(field) = finding.field {
            write!(f, ", field `{field}`")?;
        }
        writeln!(f)?;
        if let Some(excerpt) = &finding.excerpt {
            writeln!(f, "{margin} {MARGIN}|{MARGIN:#}")?;
            write_excerpt(f, excerpt, width, colour)?;
            writeln!(f, "{margin} {MARGIN}|{MARGIN:#}")?;
        }

        let mut footer = |kind: &str, text: &str| {
            writeln!(
                f,
                "{margin} {MARGIN}={MARGIN:#} {EMPHASIS}{kind}{EMPHASIS:#}: {text}"
            )
        };
        for note in &finding.notes {
            footer("note", note)?;
        }
        if count > 1 {
            let next: Vec<_> = offsets.iter().take(4).map(u64::to_string).collect();
            let more = if count > 1 + next.len() as u64 {
                ", ..."
            } else {
                ""
            };
            footer(
                "note",
                &format!(
                    "{} times in all; also at {}{more}",
                    grouped(count),
                    next.join(", ")
                ),
            )?;
        }
        footer("fault", &finding.blame)?;
        footer("help", &finding.help)?;
        writeln!(f)
    }
}

fn write_excerpt(
    f: &mut fmt::Formatter<'_>,
    excerpt: &Excerpt,
    width: usize,
    colour: impl fmt::Display,
) -> fmt::Result {
    let Excerpt {
        bytes,
        marked,
        label,
    } = excerpt;
    let start = marked.start;
    let (shown, carets) = if bytes.is_empty() && !marked.is_empty() {
        let amount = counted(marked.end - start, "byte");
        let words = format!(" ({amount}, which `evlog explain --at {start}` shows)");
        (format!(" .. ..{words}"), 5)
    } else {
        let hex = bytes.iter().map(|byte| format!(" {byte:02x}"));
        // Missing bytes get one mark, where the first of them would be.
        (hex.collect(), 3 * bytes.len().max(1) - 1)
    };
    writeln!(f, "{MARGIN}{start:0width$x} |{MARGIN:#}{shown}")?;
    writeln!(
        f,
        "{:width$} {MARGIN}|{MARGIN:#} {colour}{:^<carets$} {label}{colour:#}",
        "", ""
    )
}

/// A finding as an element of `diagnostics` in a JSON report.
pub(crate) fn json(finding: &Finding) -> Value {
    let offsets = [&[finding.offset], &finding.later_offsets[..]].concat();
    json!({
        "code": finding.code.as_str(),
        "severity": finding.code.severity().as_str(),
        "offset": finding.offset,
        "count": finding.count,
        "message": finding.message,
        "event": finding.event,
        "field": finding.field,
        "offsets": offsets,
        "notes": finding.notes,
        "fault": finding.blame,
        "help": finding.help,
    })
}
