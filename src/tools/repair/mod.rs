//! Saves what can be saved of a log, as one that other tools read.

mod changes;
mod pass;
mod print;
mod restore;

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use anyhow::{Result, bail};

pub use self::changes::{Change, Repaired};
use super::fault::Refusal;
use crate::codec::error::Error;
use crate::codec::frame::Header;
use crate::io::limits;

/// Writes all that can be saved of `log` to `output`, as `evlog repair` does. The result has no
/// errors. It is made in a temporary file, so nothing is written unless the repair succeeds.
///
/// ```
/// # let log = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog"));
/// let mut saved = Vec::new();
/// let repaired = ghc_evlog::repair(&log[..log.len() - 100], &mut saved)?;
/// assert_eq!(repaired.changes()[0].finding().code(), ghc_evlog::Code::TRUNCATED_EVENT);
/// assert!(!ghc_evlog::check(&saved[..])?.has_errors());
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// If reading or writing fails, or with `InvalidData` if the log has no usable header.
pub fn repair(log: impl Read, mut output: impl Write) -> io::Result<Repaired> {
    let mut draft = tempfile::tempfile()?;
    let repaired = repair_into(log, None, &mut draft).map_err(|error| match error.downcast() {
        Ok(Refusal(fault)) => Error::damage(fault).into(),
        Err(error) => error.downcast().unwrap_or_else(io::Error::other),
    })?;
    draft.rewind()?;
    io::copy(&mut draft, &mut output)?;
    Ok(repaired)
}

/// An output that can be read back and started again.
pub(crate) trait Draft: Read + Write + Seek + Sized {
    /// Empties the draft, and returns what it held.
    fn take_contents(&mut self) -> io::Result<Self>;
}

impl Draft for File {
    fn take_contents(&mut self) -> io::Result<File> {
        let mut copy = tempfile::tempfile()?;
        self.rewind()?;
        io::copy(self, &mut copy)?;
        self.set_len(0)?;
        self.rewind()?;
        copy.rewind().map(|()| copy)
    }
}

impl Draft for io::Cursor<Vec<u8>> {
    fn take_contents(&mut self) -> io::Result<Self> {
        Ok(io::Cursor::new(std::mem::take(self).into_inner()))
    }
}

/// Writes a log without errors to `draft`. `spare_header` stands in for one that `log` lacks.
pub(crate) fn repair_into(
    log: impl Read,
    spare_header: Option<Header>,
    draft: &mut impl Draft,
) -> Result<Repaired> {
    let (log, restoration) = restore::line_ends(log);
    let mut repaired = pass::run(log, spare_header, &mut *draft)?;
    repaired.changes.splice(..0, restoration);
    if repaired.is_unchanged() {
        return Ok(repaired);
    }

    // Dropping bytes makes neighbours of events that were apart, which can, rarely, look like new
    // damage. So the result is repaired again until that changes nothing.
    for _ in 0..limits::REPAIR_PASSES {
        draft.rewind()?;
        if pass::run(&mut *draft, None, io::empty())?.is_unchanged() {
            return Ok(repaired);
        }
        repaired.follow_with(&pass::run(draft.take_contents()?, None, &mut *draft)?);
    }
    bail!("what is left of the log still does not read back soundly")
}
