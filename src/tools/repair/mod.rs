//! Saves what can be saved of a log, as one that other tools read.

mod pass;
mod report;
mod restore;

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use anyhow::{Result, bail};

pub(crate) use self::report::Report;
use crate::codec::frame::Header;
use crate::report::Diagnostic;

pub(crate) enum Repaired {
    Written(Report),
    /// There is no header to read the input by, for this reason.
    Refused(Box<Diagnostic>),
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
pub(crate) fn repair(
    log: impl Read,
    spare_header: Option<Header>,
    draft: &mut impl Draft,
) -> Result<Repaired> {
    let (log, restoration) = restore::line_ends(log);
    let mut report = match pass::run(log, spare_header, &mut *draft)? {
        Repaired::Written(report) => report,
        refused => return Ok(refused),
    };
    report.prepend(restoration);

    // Dropping bytes makes neighbours of events that were apart, which can, rarely, look like new
    // damage. So the result is repaired again until that changes nothing.
    for _ in 0..crate::io::limits::REPAIR_PASSES {
        if report.is_unchanged() {
            return Ok(Repaired::Written(report));
        }
        draft.rewind()?;
        if matches!(pass::run(&mut *draft, None, io::empty())?, Repaired::Written(again) if again.is_unchanged())
        {
            return Ok(Repaired::Written(report));
        }
        match pass::run(draft.take_contents()?, None, &mut *draft)? {
            Repaired::Written(again) => report.follow_with(&again),
            refused => return Ok(refused),
        }
    }
    bail!("what is left of the log still does not read back soundly")
}
