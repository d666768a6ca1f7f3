//! Reads text line by line, as people really save it: UTF-8 or UTF-16, LF or CRLF.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::limits;
use super::words::counted;

const BUFFER: usize = 256 * 1024;

/// The lines of a text, as UTF-8 if it was UTF-16, and without a byte-order mark.
pub(crate) struct Lines<'a> {
    source: BufReader<Box<dyn Read + Send + 'a>>,
    limit: usize,
    /// The bytes of the source's buffer that the last line borrowed.
    borrowed: usize,
    /// A line that did not lie whole in that buffer.
    joined: Vec<u8>,
    number: u64,
    /// How many blank lines in a row have just been read.
    blanks: usize,
    is_unended: bool,
}

#[derive(Debug)]
pub(crate) enum LineError {
    Io(io::Error),
    TooLong,
}

impl<'a> Lines<'a> {
    /// Refuses a line of more than `limit` bytes.
    pub(crate) fn new(source: impl Read + Send + 'a, limit: usize) -> Self {
        Lines {
            source: BufReader::with_capacity(BUFFER, Box::new(as_utf8(source))),
            limit,
            borrowed: 0,
            joined: Vec::new(),
            number: 0,
            blanks: 0,
            is_unended: false,
        }
    }

    /// The number, from 1, of the line that was last asked for.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the text has ended inside a line.
    pub(crate) fn is_unended(&self) -> bool {
        self.is_unended
    }

    /// The next line without its line end.
    pub(crate) fn next_line(&mut self) -> Result<Option<&[u8]>, LineError> {
        self.source.consume(std::mem::take(&mut self.borrowed));
        self.number += 1;
        let line = if let Some(end) = memchr::memchr(b'\n', self.source.buffer()) {
            self.borrowed = end + 1;
            &self.source.buffer()[..end]
        } else {
            self.joined.clear();
            let mut bounded = self.source.by_ref().take(self.limit as u64 + 1);
            let read = bounded.read_until(b'\n', &mut self.joined);
            if read.map_err(LineError::Io)? == 0 {
                return Ok(None);
            }
            let is_ended = matches!(self.joined[..], [.., b'\n' | b'\r']);
            self.is_unended = !is_ended && self.joined.len() <= self.limit;
            self.joined.strip_suffix(b"\n").unwrap_or(&self.joined)
        };
        if line.len() > self.limit {
            return Err(LineError::TooLong);
        }
        if !line.trim_ascii_start().is_empty() {
            self.blanks = 0;
        } else if self.blanks < limits::BLANK_LINES {
            self.blanks += 1;
        } else {
            let lines = counted(limits::BLANK_LINES, "blank line");
            let message = format!("it has more than {lines} in a row");
            return Err(LineError::Io(io::Error::other(message)));
        }
        Ok(Some(line.strip_suffix(b"\r").unwrap_or(line)))
    }
}

/// Text in UTF-8. It is UTF-16 only if a byte-order mark says so, and the mark is dropped.
pub(crate) fn as_utf8<R: Read>(source: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

#[cfg(test)]
mod tests {
    use super::{LineError, Lines};

    fn lines_of(bytes: &[u8]) -> Vec<String> {
        let mut lines = Lines::new(bytes, 1 << 20);
        std::iter::from_fn(|| {
            Some(String::from_utf8(lines.next_line().unwrap()?.to_vec()).unwrap())
        })
        .collect()
    }

    #[test]
    fn every_encoding_gives_the_same_lines() {
        // Long enough for a surrogate pair to straddle two reads.
        let long = "a\u{1f980}".repeat(100_000);
        let text = format!("\u{feff}caf\u{e9}\r\n\r\n{long}\nlast");
        let expected = ["caf\u{e9}", "", &long, "last"];
        assert_eq!(lines_of(text.as_bytes()), expected);
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(bytes_of).collect();
            assert_eq!(lines_of(&bytes), expected);
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let mut lines = Lines::new(std::io::repeat(b'x'), 1000);
        assert!(matches!(lines.next_line(), Err(LineError::TooLong)));
    }
}
