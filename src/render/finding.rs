//! A finding in the manner of rustc, with a hex window for source, and as JSON.

use std::fmt;

use serde_json::{Value, json};

use crate::diagnostic::{Excerpt, Finding, grouped};
use crate::style::{self, EMPHASIS, MARGIN};

const ROW: u64 = 16;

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
            .map_or(0, |excerpt| excerpt.marked.end + 4 * ROW);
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
            write_window(f, excerpt, width, colour)?;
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

fn write_window(
    f: &mut fmt::Formatter<'_>,
    excerpt: &Excerpt,
    width: usize,
    colour: impl fmt::Display,
) -> fmt::Result {
    let byte_at = |offset: u64| {
        let index = usize::try_from(offset.checked_sub(excerpt.start)?).ok()?;
        excerpt.bytes.get(index).copied()
    };
    // Missing bytes get one mark, where the first of them would be.
    let marked = excerpt.marked.start..excerpt.marked.end.max(excerpt.marked.start + 1);
    let end = marked.end.max(excerpt.start + excerpt.bytes.len() as u64);
    for row in (excerpt.start / ROW * ROW..end).step_by(ROW as usize) {
        write!(f, "{MARGIN}{row:0width$x} |{MARGIN:#}")?;
        let mut text = String::new();
        for byte in (row..row + ROW).map(byte_at) {
            match byte {
                Some(byte) => write!(f, " {byte:02x}")?,
                None => f.write_str("   ")?,
            }
            text.push(byte.map_or(' ', printable));
        }
        writeln!(f, "  {}", text.trim_end())?;

        let (from, to) = (marked.start.max(row), marked.end.min(row + ROW));
        if from < to {
            let indent = " ".repeat(3 * (from - row) as usize);
            let carets = "^".repeat(3 * (to - from) as usize - 1);
            write!(
                f,
                "{:width$} {MARGIN}|{MARGIN:#} {indent}{colour}{carets}",
                ""
            )?;
            if to == marked.end {
                write!(f, " {}", excerpt.label)?;
            }
            writeln!(f, "{colour:#}")?;
        }
    }
    Ok(())
}

/// A byte as the text column of a hex dump shows it.
pub(crate) fn printable(byte: u8) -> char {
    if byte.is_ascii_graphic() || byte == b' ' {
        char::from(byte)
    } else {
        '.'
    }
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
