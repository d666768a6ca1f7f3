//! Parses a header whose bytes may arrive in pieces.

use std::ops::Range;

use super::header::{DECLARATION_BEGIN, DECLARATION_END, Declaration, HEADER_END, Header, MAGIC};
use crate::codec::dialect::VARIABLE;
use crate::io::cursor::Cursor;
use crate::io::limits;

/// Why bytes are not a header, or not yet. Positions count from the header's first byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum HeaderFault {
    /// At least this many bytes are needed in all.
    Cut { needed: usize },
    /// A marker is missing.
    Unexpected {
        expected: &'static [u8],
        at: Range<usize>,
    },
    /// The length at `at` takes the header past its limit.
    Oversized { length: u32, at: Range<usize> },
}

/// Remembers the declarations read so far, so that no byte is parsed again and again.
#[derive(Clone, Debug, Default)]
pub(crate) struct HeaderParser {
    declarations: Vec<Declaration>,
    parsed: usize,
}

impl HeaderParser {
    /// Parses `bytes`, which start at the header's first byte on every call.
    pub(crate) fn parse(&mut self, bytes: &[u8]) -> Result<Header, HeaderFault> {
        let mut input = Input(Cursor::new(bytes));
        input.expect(MAGIC)?;
        input.take(self.parsed.saturating_sub(MAGIC.len()))?;
        while !input.0.rest().starts_with(&HEADER_END[..1]) {
            self.declarations.push(input.declaration()?);
            self.parsed = input.0.position();
        }
        input.expect(HEADER_END)?;
        Ok(Header::new(std::mem::take(&mut self.declarations)))
    }

    /// The declarations before the point where parsing stopped.
    pub(crate) fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// Where the last whole declaration ends.
    pub(crate) fn parsed(&self) -> usize {
        self.parsed
    }
}

/// Whether `bytes` start with a whole header as it was before 17 March 2009.
pub(crate) fn has_first_grammar(bytes: &[u8]) -> bool {
    let mut input = Input(Cursor::new(bytes));
    input.expect(MAGIC).is_ok() && input.first_declarations().is_ok()
}

struct Input<'a>(Cursor<'a>);

impl<'a> Input<'a> {
    /// Each had a tag of 32 bits, a description and then a size.
    fn first_declarations(&mut self) -> Result<(), HeaderFault> {
        while !self.0.rest().starts_with(HEADER_END) {
            self.expect(DECLARATION_BEGIN)?;
            self.take(4)?;
            self.counted()?;
            self.take(2)?;
            self.expect(DECLARATION_END)?;
        }
        Ok(())
    }

    fn declaration(&mut self) -> Result<Declaration, HeaderFault> {
        self.expect(DECLARATION_BEGIN)?;
        let tag = u16::from_be_bytes(self.array()?);
        let size = Some(u16::from_be_bytes(self.array()?)).filter(|&size| size != VARIABLE);
        let description = self.counted()?;
        let extension = self.counted()?;
        self.expect(DECLARATION_END)?;
        Ok(Declaration {
            tag,
            size,
            description: description.to_vec(),
            extension: extension.to_vec(),
        })
    }

    /// A length of 32 bits, and that many bytes.
    fn counted(&mut self) -> Result<&'a [u8], HeaderFault> {
        let start = self.0.position();
        let length = u32::from_be_bytes(self.array()?);
        let at = start..self.0.position();
        if at.end as u64 + u64::from(length) > limits::HEADER_SIZE as u64 {
            return Err(HeaderFault::Oversized { length, at });
        }
        self.take(length as usize)
    }

    fn expect(&mut self, expected: &'static [u8]) -> Result<(), HeaderFault> {
        let start = self.0.position();
        let mut pairs = self.0.rest().iter().zip(expected);
        match pairs.position(|(found, expected)| found != expected) {
            Some(wrong) => Err(HeaderFault::Unexpected {
                expected,
                at: start..start + wrong + 1,
            }),
            None => self.take(expected.len()).map(drop),
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], HeaderFault> {
        let needed = self.0.position() + N;
        self.0.array().ok_or(HeaderFault::Cut { needed })
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], HeaderFault> {
        let needed = self.0.position() + count;
        self.0.bytes(count).ok_or(HeaderFault::Cut { needed })
    }
}
