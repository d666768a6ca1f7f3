//! A finding in the manner of rustc, with the bytes at fault for source, and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::diagnostic::Excerpt;
use super::findings::{Finding, Findings};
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
        let Finding {
            first,
            count,
            offsets,
        } = self.finding;
        let severity = first.code.severity();
        let colour = style::of(severity);
        let last = first
            .excerpt
            .as_ref()
            .map_or(0, |excerpt| excerpt.marked.start);
        let width = format!("{last:x}").len().max(4);
        let margin = " ".repeat(width);

        write!(f, "{colour}{}[{}]{colour:#}", severity.as_str(), first.code)?;
        writeln!(f, "{EMPHASIS}: {}{EMPHASIS:#}", first.message)?;
        write!(
            f,
            "{margin}{MARGIN}-->{MARGIN:#} {}, offset {1} ({1:#x})",
            self.file, first.offset
        )?;
        if let Some(event) = first.event {
            write!(f, ", in {event}")?;
        }
        if let Some(field) = first.field {
            write!(f, ", field `{field}`")?;
        }
        writeln!(f)?;
        if let Some(excerpt) = &first.excerpt {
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
        for note in &first.notes {
            footer("note", note)?;
        }
        if *count > 1 {
            let next: Vec<_> = offsets.iter().skip(1).take(4).map(u64::to_string).collect();
            let more = if *count > 1 + next.len() as u64 {
                ", ..."
            } else {
                ""
            };
            footer(
                "note",
                &format!(
                    "{} times in all; also at {}{more}",
                    grouped(*count),
                    next.join(", ")
                ),
            )?;
        }
        footer("fault", &first.blame)?;
        footer("help", &first.help)?;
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
    let first = &finding.first;
    json!({
        "code": first.code.as_str(),
        "severity": first.code.severity().as_str(),
        "offset": first.offset,
        "count": finding.count,
        "message": first.message,
        "event": first.event,
        "field": first.field,
        "offsets": finding.offsets,
        "notes": first.notes,
        "fault": first.blame,
        "help": first.help,
    })
}
