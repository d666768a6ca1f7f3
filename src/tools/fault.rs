//! Tells a fault in a file from a failure to read it.

use std::fmt;
use std::io::{self, Read};

use crate::codec::error::{Cause, Error};
use crate::codec::stream::Reader;
use crate::io::input::BadCompression;
use crate::report::{Code, Finding, Findings};

/// The fault in a log that an error stands for, or the error if the log could not be read.
pub(crate) fn fault_of(error: Error) -> io::Result<Finding> {
    match error.into_cause() {
        Cause::Damage(finding) => Ok(*finding),
        Cause::Io { offset, source } => {
            compression_fault(source, offset).map_err(|source| Error::io(offset, source).into())
        }
    }
}

/// The errors of a log.
pub(crate) fn faults_of(log: impl Read) -> io::Result<Findings> {
    let mut reader = Reader::new(log);
    let mut faults = Findings::default();
    while let Err(error) = reader.for_each_event(|_| {}) {
        faults.add(fault_of(error)?);
    }
    Ok(faults)
}

/// Turns bad compression into a fault of the file. Any other error is returned as it is.
pub(crate) fn compression_fault(error: io::Error, offset: u64) -> io::Result<Finding> {
    let fault = error.downcast::<BadCompression>()?;
    Ok(Finding::new(Code::BAD_COMPRESSION, offset, fault.0))
}

/// The error of a command that writes nothing, because this fault leaves the log without a header.
#[derive(Debug)]
pub(crate) struct Refusal(pub(crate) Finding);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Refusal {}
