//! A hex dump with each field's name, type, value and C expression beside its bytes.

use std::fmt;

use crate::io::escape::shortened;
use crate::report::style::{EMPHASIS, MARGIN, WARNING};

const BYTES_PER_LINE: usize = 8;
/// A longer field shows its first lines, its last, and those around the offset that was asked for.
const LINES_AT_START: usize = 4;
const VALUE_WIDTH: usize = 22;
const LONGEST_VALUE: usize = 100;

/// One record. Text from a log must be escaped before it goes in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    pub(crate) title: String,
    /// Where the first row starts. The others follow without a gap.
    pub(crate) offset: u64,
    pub(crate) rows: Vec<Row>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub(crate) bytes: Vec<u8>,
    pub(crate) name: String,
    pub(crate) wire: String,
    /// Without one, the bytes are shown as characters.
    pub(crate) value: Option<String>,
    /// The writer's C expression.
    pub(crate) source: String,
}

impl Row {
    pub(crate) fn new(bytes: &[u8], name: &str, wire: &str, value: impl ToString) -> Row {
        Row {
            wire: wire.into(),
            value: Some(value.to_string()),
            ..Row::raw(bytes, name)
        }
    }

    pub(crate) fn raw(bytes: &[u8], name: &str) -> Row {
        Row {
            bytes: bytes.to_vec(),
            name: name.into(),
            ..Row::default()
        }
    }
}

impl Section {
    /// The offset just past the last row.
    pub(crate) fn end(&self) -> u64 {
        self.offset
            + self
                .rows
                .iter()
                .map(|row| row.bytes.len() as u64)
                .sum::<u64>()
    }

    /// Displays the section in colour, with the byte at `focus` pointed out.
    pub(crate) fn display(&self, focus: Option<u64>) -> impl fmt::Display + '_ {
        Focused {
            section: self,
            focus,
        }
    }
}

struct Focused<'a> {
    section: &'a Section,
    focus: Option<u64>,
}

impl fmt::Display for Focused<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Section {
            title,
            offset,
            rows,
        } = self.section;
        writeln!(f, "{EMPHASIS}offset {offset}: {title}{EMPHASIS:#}")?;
        let name_width = rows
            .iter()
            .map(|row| row.name.len())
            .max()
            .unwrap_or(0)
            .max(12);
        let mut start = *offset;
        for row in rows {
            self.write_row(f, row, start, name_width)?;
            start += row.bytes.len() as u64;
        }
        Ok(())
    }
}

impl Focused<'_> {
    fn write_row(
        &self,
        f: &mut fmt::Formatter<'_>,
        row: &Row,
        start: u64,
        name_width: usize,
    ) -> fmt::Result {
        let lines = row.bytes.len().div_ceil(BYTES_PER_LINE).max(1);
        let focus = self
            .focus
            .and_then(|focus| usize::try_from(focus.checked_sub(start)?).ok());
        let focus = focus.filter(|&index| index < row.bytes.len());
        let is_shown = |line: usize| {
            line < LINES_AT_START
                || line + 1 == lines
                || lines <= LINES_AT_START + 2
                || focus.is_some_and(|index| line.abs_diff(index / BYTES_PER_LINE) <= 2)
        };
        for line in 0..lines {
            if !is_shown(line) {
                if is_shown(line - 1) {
                    writeln!(f, "{:10}...", "")?;
                }
                continue;
            }
            let first = line * BYTES_PER_LINE;
            let bytes = &row.bytes[first..row.bytes.len().min(first + BYTES_PER_LINE)];
            let hex: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            let (name, wire, source) = if line == 0 {
                (&*row.name, &*row.wire, &*row.source)
            } else {
                ("", "", "")
            };
            let value = match &row.value {
                Some(value) if line == 0 => shortened(value, LONGEST_VALUE),
                Some(_) => "".into(),
                None => bytes.iter().copied().map(printable).collect(),
            };
            let text = format!(
                "{:23}  {name:name_width$}  {wire:6} {value:VALUE_WIDTH$}  {source}",
                hex.join(" ")
            );
            writeln!(
                f,
                "{MARGIN}{:8x}{MARGIN:#}  {}",
                start + first as u64,
                text.trim_end()
            )?;
            if let Some(index) = focus.filter(|index| index / BYTES_PER_LINE == line) {
                let indent = 10 + 3 * (index - first);
                writeln!(
                    f,
                    "{:indent$}{WARNING}^^ offset {}{WARNING:#}",
                    "",
                    start + index as u64
                )?;
            }
        }
        Ok(())
    }
}

/// A byte as the text column shows it.
fn printable(byte: u8) -> char {
    if byte.is_ascii_graphic() || byte == b' ' {
        char::from(byte)
    } else {
        '.'
    }
}
