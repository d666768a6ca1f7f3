//! The error of reading a log.

use std::{fmt, io};

use crate::report::{Code, Finding};

/// Damage in a log, or a failure to read it.
///
/// After damage, reading can go on: see [`Reader::next_record`](crate::Reader::next_record).
#[derive(Debug)]
pub struct Error(Box<Cause>);

#[derive(Debug)]
pub(crate) enum Cause {
    Damage(Box<Finding>),
    Io { offset: u64, source: io::Error },
}

impl Error {
    #[cold]
    pub(crate) fn io(offset: u64, source: io::Error) -> Self {
        Error(Box::new(Cause::Io { offset, source }))
    }

    /// The offset in the stream of the record at fault, or of the first byte that could not be read.
    pub fn offset(&self) -> u64 {
        match &*self.0 {
            Cause::Damage(finding) => finding.offset,
            Cause::Io { offset, .. } => *offset,
        }
    }

    /// The kind of damage, or `None` if the input could not be read.
    pub fn code(&self) -> Option<Code> {
        self.finding().map(Finding::code)
    }

    /// The damage in full, or `None` if the input could not be read.
    pub fn finding(&self) -> Option<&Finding> {
        match &*self.0 {
            Cause::Damage(finding) => Some(finding),
            Cause::Io { .. } => None,
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn into_cause(self) -> Cause {
        *self.0
    }

    #[cold]
    pub(crate) fn damage(finding: Finding) -> Self {
        Error(Box::new(Cause::Damage(Box::new(finding))))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Cause::Damage(finding) => {
                let (offset, message, code) = (finding.offset, &finding.message, finding.code);
                write!(f, "at offset {offset}: {message} [{code}]")
            }
            Cause::Io { offset, .. } => write!(f, "cannot read past offset {offset}"),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &*self.0 {
            Cause::Damage(_) => None,
            Cause::Io { source, .. } => Some(source),
        }
    }
}

impl From<Error> for io::Error {
    /// Damage becomes `InvalidData`, and a failure to read keeps its kind.
    fn from(error: Error) -> Self {
        let kind = match &*error.0 {
            Cause::Damage(_) => io::ErrorKind::InvalidData,
            Cause::Io { source, .. } => source.kind(),
        };
        io::Error::new(kind, error)
    }
}
