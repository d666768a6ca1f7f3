//! An output that takes half of what it is offered at a time, and may fail once.

use std::cell::{RefCell, RefMut};
use std::io::{self, Cursor, Seek, SeekFrom, Write};

#[derive(Default)]
pub(super) struct File {
    pub(super) bytes: Cursor<Vec<u8>>,
    /// Its length at the last flush.
    pub(super) flushed: usize,
    pub(super) has_failed: bool,
}

/// With the number of writes, flushes and seeks that succeed before one fails.
pub(super) struct Output<'a>(pub(super) &'a RefCell<File>, pub(super) u64);

impl Output<'_> {
    fn file(&mut self) -> io::Result<RefMut<'_, File>> {
        let (mut file, fails) = (self.0.borrow_mut(), self.1 == 0);
        self.1 = self.1.wrapping_sub(1);
        file.has_failed |= fails;
        (!fails)
            .then_some(file)
            .ok_or(io::ErrorKind::StorageFull.into())
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.bytes.write(&bytes[..bytes.len().div_ceil(2)])
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut file = self.file()?;
        file.flushed = file.bytes.get_ref().len();
        Ok(())
    }
}

impl Seek for Output<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file()?.bytes.seek(to)
    }
}
