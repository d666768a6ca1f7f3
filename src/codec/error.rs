//! The error of reading a log.

use std::{fmt, io};

use crate::report::{Code, Diagnostic};

/// Damage in a log, or a failure to read it.
///
/// After damage, reading can go on: see [`Reader::next_record`](crate::Reader::next_record).
#[derive(Debug)]
pub struct Error(Box<Cause>);

#[derive(Debug)]
pub(crate) enum Cause {
    Damage(Diagnostic),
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
            Cause::Damage(diagnostic) => diagnostic.offset,
            Cause::Io { offset, .. } => *offset,
        }
    }

    /// The kind of damage, or `None` if the input could not be read.
    pub fn code(&self) -> Option<Code> {
        match &*self.0 {
            Cause::Damage(diagnostic) => Some(diagnostic.code),
            Cause::Io { .. } => None,
        }
    }

    pub(crate) fn into_cause(self) -> Cause {
        *self.0
    }

    #[cold]
    pub(crate) fn damage(diagnostic: Diagnostic) -> Self {
        Error(Box::new(Cause::Damage(diagnostic)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Cause::Damage(Diagnostic {
                code,
                offset,
                message,
                ..
            }) => {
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
