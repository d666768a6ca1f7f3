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
    /// That of the header, once it has been read.
    pub(super) layout: Layout,
    /// Why decoding has stopped, if it has.
    pub(super) fault: Option<Box<Finding>>,
    state: State,
    with_fields: bool,
}

#[derive(Default)]
enum State {
    #[default]
    Decoding,
    AfterEndToken,
    /// The rest of the file is handed out as undecodable.
    Stopped,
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
    pub(super) fn opaque(file: &'a [u8], offset: usize) -> Self {
        let mut reader = Reader::at(file, Layout::default(), offset);
        reader.state = State::Stopped;
        reader
    }

    /// Also reports where each field lies.
    pub(crate) fn with_fields(mut self) -> Self {
        self.with_fields = true;
        self
    }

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
        let mut scanner = Scanner::new(self.file, start, self.with_fields);
        let record = match self.state {
            // An empty file lacks its header, which is a fault.
            _ if start == self.file.len() && start > 0 => return None,
            State::Decoding => scanner.record(self.layout),
            State::AfterEndToken => Err(scanner.trailing_bytes()),
            State::Stopped => return self.undecodable(Vec::new()),
        };
        let record = match record {
            Ok(record) => record,
            Err(fault) => {
                (self.state, self.fault) = (State::Stopped, Some(fault));
                return self.undecodable(scanner.fields.unwrap_or_default());
            }
        };
        match &record {
            Record::Header(header) => self.layout = header.layout(),
            Record::End => self.state = State::AfterEndToken,
            _ => {}
        }
        self.offset = scanner.offset();
        Some(Item {
            span: start..self.offset,
            record,
            padding: scanner.padding,
            fields: scanner.fields.unwrap_or_default(),
        })
    }
}
