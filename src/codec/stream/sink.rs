//! Buffered output whose recent bytes can be changed, as a block's marker has to be.

use std::io::{self, Seek, Write};

use crate::codec::scale::Scale;

/// How much is gathered before it is written.
const CHUNK: usize = 256 * 1024;

/// Overwrites bytes that start this far before the end of the output.
type Patch<W> = fn(&mut W, i64, &[u8]) -> io::Result<()>;

#[derive(Debug)]
pub(super) struct Sink<W> {
    output: W,
    patch: Option<Patch<W>>,
    pub(super) pending: Vec<u8>,
    written: u64,
    pub(super) scale: Scale,
}

impl<W: Write> Sink<W> {
    pub(super) fn new(output: W) -> Self {
        Sink {
            output,
            patch: None,
            pending: Vec::new(),
            written: 0,
            scale: Scale::default(),
        }
    }

    pub(super) fn seekable(output: W) -> Self
    where
        W: Seek,
    {
        let patch: Patch<W> = |output, back, bytes| {
            output.seek_relative(-back)?;
            output.write_all(bytes)?;
            output.seek_relative(back - bytes.len() as i64)
        };
        Sink {
            patch: Some(patch),
            ..Sink::new(output)
        }
    }

    pub(super) fn can_seek(&self) -> bool {
        self.patch.is_some()
    }

    /// The offset of the next byte.
    #[inline]
    pub(super) fn offset(&self) -> u64 {
        self.written + self.pending.len() as u64
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.pending.len() >= self.scale.of(CHUNK)
    }

    /// Writes the bytes before `offset`.
    pub(super) fn drain_to(&mut self, offset: u64) -> io::Result<()> {
        let count = offset.saturating_sub(self.written) as usize;
        self.output.write_all(&self.pending[..count])?;
        self.written += count as u64;
        self.pending.drain(..count);
        Ok(())
    }

    pub(super) fn flush_to(&mut self, offset: u64) -> io::Result<()> {
        self.drain_to(offset)?;
        self.output.flush()
    }

    /// Overwrites bytes at `offset` that were all added at once.
    pub(super) fn overwrite(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        match (offset.checked_sub(self.written), self.patch) {
            (Some(at), _) => {
                self.pending[at as usize..][..bytes.len()].copy_from_slice(bytes);
                Ok(())
            }
            (None, Some(patch)) => patch(&mut self.output, (self.written - offset) as i64, bytes),
            (None, None) => Err(io::ErrorKind::NotSeekable.into()),
        }
    }

    pub(super) fn finish(mut self) -> io::Result<W> {
        self.flush_to(self.offset())?;
        Ok(self.output)
    }
}
