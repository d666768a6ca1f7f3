//! The bytes that have arrived and have not been handed out.

use std::io::{self, Read};
use std::ops::Range;

use crate::codec::scale::Scale;
use crate::io::cache::to_cache_line;
use crate::io::limits;

/// Reads of this size stay in the processor's cache.
const READ: usize = 128 * 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Buffer {
    /// Initialised throughout, so that it can be read into. `start..end` is unread.
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    /// Up to where the fast path may read, or 0 while it is closed.
    plain_end: usize,
    /// The offset in the stream of `bytes[0]`.
    base: u64,
    /// The offsets of bytes that stay, though handed out, until the byte after them is.
    kept: Range<u64>,
    is_complete: bool,
    pub(super) scale: Scale,
}

/// Nothing can be decided until there are this many unread bytes, or the input ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct NeedsMore(pub(super) usize);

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

    /// The offset in the stream just past the bytes that have arrived.
    pub(super) fn end_offset(&self) -> u64 {
        self.base + self.end as u64
    }

    /// The unread bytes that the fast path may read.
    #[inline]
    pub(super) fn plain(&self) -> Option<&[u8]> {
        self.bytes.get(self.start..self.plain_end)
    }

    pub(super) fn mark_plain(&mut self, until: u64) {
        self.plain_end = (until.min(self.end_offset()) - self.base) as usize;
    }

    pub(super) fn unmark_plain(&mut self) {
        self.plain_end = 0;
    }

    /// Exactly the next `len` bytes, or all that are left at the end of the input, and whether
    /// that is so. Bytes that happen to have arrived beyond them stay out of sight.
    pub(super) fn window(&self, len: usize) -> Result<(&[u8], bool), NeedsMore> {
        match self.unread().get(..len) {
            Some(window) => Ok((window, false)),
            None if self.is_complete => Ok((self.unread(), true)),
            None => Err(NeedsMore(len)),
        }
    }

    /// How far the parser looks for the end of a block, or for an event after damage.
    pub(super) fn look_ahead(&self) -> usize {
        self.scale.of(limits::LOOK_AHEAD)
    }

    /// The look-ahead, and room for the events that confirm one found at its very end.
    pub(super) fn far(&self) -> usize {
        self.look_ahead() + self.look_ahead() / 16
    }

    /// Keeps the next `len` bytes for [`Buffer::kept`].
    pub(super) fn keep(&mut self, len: usize) {
        self.kept = self.offset()..self.offset() + len as u64;
    }

    /// The bytes that were last kept, if they end where the unread ones start.
    pub(super) fn kept(&self) -> &[u8] {
        if self.offset() == self.kept.end {
            &self.bytes[self.first_needed()..self.start]
        } else {
            &[]
        }
    }

    fn first_needed(&self) -> usize {
        if self.offset() <= self.kept.end {
            (self.kept.start - self.base) as usize
        } else {
            self.start
        }
    }

    #[inline]
    pub(super) fn consume(&mut self, len: usize) -> &[u8] {
        let bytes = &self.bytes[self.start..][..len];
        self.start += len;
        bytes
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
        let first = self.first_needed();
        if first >= self.end - first {
            let to = to_cache_line(self.bytes.as_ptr().addr() + self.end - first).min(first);
            self.bytes.copy_within(first..self.end, to);
            let moved = first - to;
            self.base += moved as u64;
            (self.start, self.end, self.plain_end) = (self.start - moved, self.end - moved, 0);
        }
        if self.bytes.len() < self.end + len {
            self.bytes.resize(self.end + len, 0);
        }
        &mut self.bytes[self.end..self.end + len]
    }
}
