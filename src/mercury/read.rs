//! Decodes a profile into records that cover every byte of it.

use std::ops::Range;

use super::record::{Layout, Padding, Record, Text};
use super::scan::{Field, Scanner};
use crate::io::limits;
use crate::report::Finding;

/// A record with its place in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Item<'a> {
    pub(crate) span: Range<usize>,
    pub(crate) record: Record<'a>,
    pub(crate) padding: Vec<Padding>,
    /// Empty unless [`Reader::with_fields`] asked for them. Undecodable bytes have those that
    /// came before the fault.
    pub(crate) fields: Vec<Field<'a>>,
}

/// Yields a profile's records in order. From a fault on, they are all undecodable.
#[derive(Default)]
pub(crate) struct Reader<'a> {
    file: &'a [u8],
    offset: usize,
    /// What the header says, once it has been read.
    pub(super) layout: Layout,
    /// Why decoding has stopped, if it has.
    pub(super) fault: Option<Box<Finding>>,
    /// Whether the rest of the file is handed out as undecodable.
    is_stopped: bool,
    with_fields: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(file: &'a [u8]) -> Self {
        Reader::at(file, Layout::default(), 0)
    }

    /// Starts at a record that an earlier reader found.
    pub(super) fn at(file: &'a [u8], layout: Layout, offset: usize) -> Self {
        Reader {
            file,
            offset,
            layout,
            ..Reader::default()
        }
    }

    /// Hands out the bytes from `offset` on as undecodable, whatever they are.
    pub(super) fn stop_decoding_at(&mut self, offset: usize) {
        (self.offset, self.is_stopped) = (offset, true);
    }

    /// Also reports where each field lies.
    pub(crate) fn with_fields(mut self) -> Self {
        self.with_fields = true;
        self
    }

    /// The next piece of the file, or `None` at its end.
    fn undecodable(&mut self, mut fields: Vec<Field<'a>>) -> Option<Item<'a>> {
        let start = self.offset;
        let piece = self.file[start..]
            .chunks(limits::UNDECODABLE_PIECE)
            .next()?;
        self.offset += piece.len();
        fields.retain(|field| field.span.end <= self.offset);
        Some(Item {
            span: start..self.offset,
            record: Record::Undecodable(Text::Borrowed(piece)),
            padding: Vec::new(),
            fields,
        })
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        let start = self.offset;
        // An empty file lacks its header, which is a fault.
        if self.is_stopped || (start == self.file.len() && start > 0) {
            return self.undecodable(Vec::new());
        }
        let mut scanner = Scanner::new(self.file, start, self.with_fields);
        let record = match scanner.record(self.layout) {
            Ok(record) => record,
            Err(fault) => {
                (self.is_stopped, self.fault) = (true, Some(fault));
                return self.undecodable(scanner.fields.unwrap_or_default());
            }
        };
        self.offset = scanner.offset();
        match &record {
            Record::Header(header) => self.layout = header.layout(),
            Record::End if self.offset < self.file.len() => {
                let fault = Scanner::new(self.file, self.offset, false).trailing_bytes();
                (self.is_stopped, self.fault) = (true, Some(fault));
            }
            _ => {}
        }
        Some(Item {
            span: start..self.offset,
            record,
            padding: scanner.padding,
            fields: scanner.fields.unwrap_or_default(),
        })
    }
}
