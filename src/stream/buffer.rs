//! The bytes that have arrived and have not been handed out.

use std::io::{self, Read};

/// Reads of this size stay in the processor's cache.
const READ: usize = 128 * 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Buffer {
    /// Initialised throughout, so that it can be read into. `start..end` is unread.
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    /// The offset in the stream of `bytes[0]`.
    base: u64,
    is_complete: bool,
}

/// Nothing can be decided until there are this many unread bytes, or the input ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Starved(pub(super) usize);

impl Buffer {
    #[inline]
    pub(super) fn unread(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    pub(super) fn unread_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..self.end]
    }

    /// The offset in the stream of the first unread byte.
    #[inline]
    pub(super) fn offset(&self) -> u64 {
        self.base + self.start as u64
    }

    /// Exactly the next `len` bytes, or all that are left at the end of the input, and whether
    /// that is so. Bytes that happen to have arrived beyond them stay out of sight.
    pub(super) fn window(&self, len: usize) -> Result<(&[u8], bool), Starved> {
        match self.unread().get(..len) {
            Some(window) => Ok((window, false)),
            None if self.is_complete => Ok((self.unread(), true)),
            None => Err(Starved(len)),
        }
    }

    #[inline]
    pub(super) fn consume(&mut self, len: usize) -> &[u8] {
        self.start += len;
        &self.bytes[self.start - len..self.start]
    }

    pub(super) fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub(super) fn complete(&mut self) {
        self.is_complete = true;
    }

    pub(super) fn append(&mut self, chunk: &[u8]) {
        self.room(chunk.len()).copy_from_slice(chunk);
        self.end += chunk.len();
    }

    /// Reads once. The reads grow with the input, so that a small log needs little memory.
    pub(super) fn read_from(&mut self, source: &mut impl Read) -> io::Result<usize> {
        let so_far = usize::try_from(self.base)
            .unwrap_or(READ)
            .saturating_add(self.end);
        let count = source.read(self.room(so_far.clamp(4096, READ)))?;
        self.end += count;
        Ok(count)
    }

    fn room(&mut self, len: usize) -> &mut [u8] {
        // Moving no more than was consumed keeps the cost linear.
        if self.start >= self.end - self.start {
            self.bytes.copy_within(self.start..self.end, 0);
            self.base += self.start as u64;
            self.end -= self.start;
            self.start = 0;
        }
        if self.bytes.len() < self.end + len {
            self.bytes.resize(self.end + len, 0);
        }
        &mut self.bytes[self.end..self.end + len]
    }
}
