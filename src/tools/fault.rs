//! Tells a fault in a file from a failure to read it.

use std::io::{self, Read};

use anyhow::{Context, Result};

use crate::codec::error::{Cause, Error};
use crate::codec::stream::Reader;
use crate::io::input::BadCompression;
use crate::report::{Code, Diagnostic, Findings};

/// The fault in a log that an error stands for, or the error if the log could not be read.
pub(crate) fn fault_of(error: Error) -> Result<Diagnostic> {
    match error.into_cause() {
        Cause::Damage(diagnostic) => Ok(diagnostic),
        Cause::Io { offset, source } => compression_fault(source, offset)
            .with_context(|| format!("reading failed at offset {offset}")),
    }
}

/// The errors of a log.
pub(crate) fn faults_of(log: impl Read) -> Result<Findings> {
    let mut reader = Reader::new(log);
    let mut faults = Findings::default();
    while let Err(error) = reader.for_each_event(|_| {}) {
        faults.add(fault_of(error)?);
    }
    Ok(faults)
}

/// Sorts a failed read: bad compression is a fault in the file, and the rest are not.
pub(crate) fn compression_fault(error: io::Error, offset: u64) -> io::Result<Diagnostic> {
    let fault = error.downcast::<BadCompression>()?;
    Ok(Diagnostic::new(Code::BAD_COMPRESSION, offset, fault.0))
}
