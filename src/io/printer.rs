//! Output that is built up in memory line by line, and written in large pieces.

use std::io::{self, Write};

const CHUNK: usize = 128 * 1024;

pub(crate) struct Printer<W> {
    /// Append lines here, and call [`Printer::end_line`] after each.
    pub(crate) text: Vec<u8>,
    output: W,
    /// A failure of [`Printer::flush_quietly`], for the next call that can report it.
    failure: Option<io::Error>,
}

impl<W: Write> Printer<W> {
    pub(crate) fn new(output: W) -> Self {
        Printer {
            text: Vec::new(),
            output,
            failure: None,
        }
    }

    #[inline]
    pub(crate) fn end_line(&mut self) -> io::Result<()> {
        if self.text.len() >= CHUNK || self.failure.is_some() {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// Writes what there is, as a live stream needs before it waits for input.
    pub(crate) fn flush_quietly(&mut self) {
        self.failure = self.flush().err();
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        self.output.write_all(&self.text)?;
        self.text.clear();
        self.output.flush()
    }
}

/// Appends a number in decimal.
#[inline(always)]
pub(crate) fn decimal(out: &mut Vec<u8>, number: u64) {
    if number < 10 {
        // Most numbers in a log have one digit, and this saves a call to `memcpy`.
        out.push(b'0' + number as u8);
    } else {
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
}
