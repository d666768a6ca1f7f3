//! A finding as JSON, and as text in the manner of rustc, with bytes in place of source code.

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
        let Human { file, finding } = self;
        let (code, offset, message) = (finding.code, finding.offset, &finding.message);
        let (severity, colour) = (code.severity().as_str(), style::of(code.severity()));
        // The margin is as wide as the excerpt's offset, which stands in it.
        let start = (finding.excerpt.as_ref()).map_or(0, |excerpt| excerpt.marked.start);
        let start = format!("{start:04x}");
        let margin = " ".repeat(start.len());

        write!(f, "{colour}{severity}[{code}]{colour:#}")?;
        writeln!(f, "{EMPHASIS}: {message}{EMPHASIS:#}")?;
        write!(f, "{margin}{MARGIN}-->{MARGIN:#} ")?;
        match finding.is_in_text {
            true => write!(f, "{file}, line {offset}")?,
            false => write!(f, "{file}, offset {offset} ({offset:#x})")?,
        }
        if let Some(event) = finding.event {
            write!(f, ", in {event}")?;
        }
        if let Some(field) = finding.field {
            write!(f, ", field `{field}`")?;
        }
        writeln!(f)?;

        if let Some(excerpt) = &finding.excerpt {
            let (bytes, carets) = show_bytes(excerpt);
            let (bar, label) = (format!("{margin} {MARGIN}|{MARGIN:#}"), &excerpt.label);
            writeln!(f, "{bar}")?;
            writeln!(f, "{MARGIN}{start} |{MARGIN:#}{bytes}")?;
            writeln!(f, "{bar} {colour}{carets} {label}{colour:#}")?;
            writeln!(f, "{bar}")?;
        }

        let bullet = format!("{margin} {MARGIN}={MARGIN:#}");
        let mut footer =
            |kind, text: &str| writeln!(f, "{bullet} {EMPHASIS}{kind}{EMPHASIS:#}: {text}");
        for note in finding.notes.iter().chain(&repetitions(finding)) {
            footer("note", note)?;
        }
        footer("fault", &finding.blame)?;
        footer("help", &finding.help)?;
        writeln!(f)
    }
}

/// The excerpt's bytes in hex, and the carets that go under them.
fn show_bytes(Excerpt { bytes, marked, .. }: &Excerpt) -> (String, String) {
    if bytes.is_empty() && !marked.is_empty() {
        let (amount, start) = (counted(marked.end - marked.start, "byte"), marked.start);
        let words = format!(" .. .. ({amount}, which `evlog explain --at {start}` shows)");
        return (words, "^^^^^".into());
    }
    let hex = bytes.iter().map(|byte| format!(" {byte:02x}"));
    // Missing bytes get one mark, where the first of them would be.
    (hex.collect(), "^".repeat(3 * bytes.len().max(1) - 1))
}

/// How often and where else the fault occurs, if it does.
fn repetitions(finding: &Finding) -> Option<String> {
    let next = Vec::from_iter(finding.later_offsets.iter().take(4).map(u64::to_string));
    let has_more = finding.count > 1 + next.len() as u64;
    let more = if has_more { ", ..." } else { "" };
    let (count, next) = (grouped(finding.count), next.join(", "));
    (finding.count > 1).then(|| format!("{count} times in all; also at {next}{more}"))
}

/// A finding as an element of `diagnostics` in a JSON report.
pub(crate) fn json(finding: &Finding) -> Value {
    let offsets = match finding.is_in_text {
        true => vec![0],
        false => [&[finding.offset], &finding.later_offsets[..]].concat(),
    };
    json!({
        "code": finding.code.as_str(),
        "severity": finding.code.severity().as_str(),
        "offset": offsets[0],
        "line": finding.is_in_text.then_some(finding.offset),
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
