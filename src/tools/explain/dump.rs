//! A hex dump with each field's name, type, value and C expression beside its bytes.

use std::fmt::{self, Write};

use crate::io::escape::shortened;
use crate::io::words::counted;
use crate::report::print::Human;
use crate::report::style::{EMPHASIS, MARGIN, WARNING};
use crate::report::{Finding, Severity};

const BYTES_PER_LINE: usize = 8;
/// A longer field shows its first lines, its last, and those around the offset that was asked for.
const LINES_AT_START: usize = 4;
const NAME_WIDTH: usize = 12;
const VALUE_WIDTH: usize = 22;
const LONGEST_VALUE: usize = 100;

/// A part of a file, explained.
#[derive(Default)]
pub(crate) struct Explanation {
    /// In colour.
    pub(crate) text: String,
    /// Whether that part has an error.
    pub(crate) is_damaged: bool,
}

/// One record. Text from a file must be escaped before it goes in.
pub(crate) struct Section {
    title: String,
    /// Where the first row starts. The others follow without a gap.
    offset: u64,
    rows: Vec<Row>,
}

/// One field.
#[derive(Default)]
pub(crate) struct Row {
    pub(crate) bytes: Vec<u8>,
    name: String,
    wire: String,
    /// Without one, the bytes are shown as characters.
    pub(crate) value: Option<String>,
    /// The writer's C expression.
    source: String,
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

    pub(crate) fn written_by(mut self, source: &str) -> Row {
        self.source = source.into();
        self
    }
}

impl Section {
    pub(crate) fn new(title: impl Into<String>, offset: u64, rows: Vec<Row>) -> Section {
        let title = title.into();
        Section {
            title,
            offset,
            rows,
        }
    }

    /// The title for bytes that could not be decoded.
    pub(crate) fn untrusted(bytes: &[u8]) -> String {
        format!("{} that cannot be trusted", counted(bytes.len(), "byte"))
    }

    /// The offset just past the last row.
    pub(super) fn end(&self) -> u64 {
        let sizes = self.rows.iter().map(|row| row.bytes.len() as u64);
        self.offset + sizes.sum::<u64>()
    }

    fn write(&self, out: &mut String, pointed: Option<u64>) -> fmt::Result {
        let (title, mut offset) = (&self.title, self.offset);
        writeln!(out, "{EMPHASIS}offset {offset}: {title}{EMPHASIS:#}")?;
        let names = self.rows.iter().map(|row| row.name.len());
        let name_width = names.fold(NAME_WIDTH, usize::max);
        for row in &self.rows {
            let end = offset + row.bytes.len() as u64;
            let pointed = pointed.filter(|byte| (offset..end).contains(byte));
            let index = pointed.map(|byte| (byte - offset) as usize);
            write_row(out, row, offset, index, name_width)?;
            offset = end;
        }
        writeln!(out)
    }
}

impl Explanation {
    pub(crate) fn add_finding(&mut self, file: &str, finding: &Finding) {
        self.is_damaged |= finding.code.severity() == Severity::Error;
        self.text += &Human { file, finding }.to_string();
    }

    /// Adds a section, with a mark under the byte at the offset `pointed`.
    pub(crate) fn add_section(&mut self, section: &Section, pointed: Option<u64>) {
        let written = section.write(&mut self.text, pointed);
        written.expect("writing to a string cannot fail");
    }
}

/// Writes a row that lies at `start`, with a mark under its byte of the index `pointed`.
fn write_row(
    out: &mut String,
    row: &Row,
    start: u64,
    pointed: Option<usize>,
    name_width: usize,
) -> fmt::Result {
    let lines = row.bytes.len().div_ceil(BYTES_PER_LINE).max(1);
    let is_shown = |line: usize| {
        line < LINES_AT_START
            || line + 1 == lines
            || lines <= LINES_AT_START + 2
            || pointed.is_some_and(|index| line.abs_diff(index / BYTES_PER_LINE) <= 2)
    };
    for line in (0..lines).filter(|&line| is_shown(line)) {
        if line > 0 && !is_shown(line - 1) {
            writeln!(out, "{:10}...", "")?;
        }
        let first = line * BYTES_PER_LINE;
        let bytes = &row.bytes[first..row.bytes.len().min(first + BYTES_PER_LINE)];
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x} ")).collect();
        let (name, wire, source) = match line {
            0 => (&*row.name, &*row.wire, &*row.source),
            _ => ("", "", ""),
        };
        let value = match &row.value {
            Some(value) if line == 0 => shortened(value, LONGEST_VALUE),
            Some(_) => "".into(),
            None => bytes.iter().copied().map(printable).collect(),
        };
        let text = format!("{hex:24} {name:name_width$}  {wire:6} {value:VALUE_WIDTH$}  {source}");
        let offset = start + first as u64;
        writeln!(out, "{MARGIN}{offset:8x}{MARGIN:#}  {}", text.trim_end())?;
        if let Some(index) = pointed.filter(|index| index / BYTES_PER_LINE == line) {
            let (indent, offset) = (" ".repeat(10 + 3 * (index - first)), start + index as u64);
            writeln!(out, "{indent}{WARNING}^^ offset {offset}{WARNING:#}")?;
        }
    }
    Ok(())
}

/// A byte as the text column shows it.
fn printable(byte: u8) -> char {
    match byte {
        b' '..=b'~' => byte.into(),
        _ => '.',
    }
}
