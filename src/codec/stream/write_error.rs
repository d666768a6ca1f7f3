//! The error of writing a log.

use std::{fmt, io};

use crate::codec::event::Misfit;

/// Something that cannot be written as it is, or a failure of the output.
///
/// What is refused leaves no trace in the log, and writing can go on.
#[derive(Debug)]
pub struct WriteError(Box<WriteFault>);

/// The faults that some caller tells apart. All others are `Refused`, with their reason in words.
#[derive(Debug)]
pub(crate) enum WriteFault {
    Io(io::Error),
    NoHeader,
    MissingField(&'static str),
    /// The header chooses a layout that lacks this field.
    ExtraField(&'static str),
    Misfit(&'static str, Misfit),
    Refused(String),
}

#[cold]
pub(super) fn refusal(reason: impl Into<String>) -> WriteError {
    WriteError(Box::new(WriteFault::Refused(reason.into())))
}

impl WriteError {
    /// The field at fault, if one is.
    pub fn field(&self) -> Option<&str> {
        match *self.0 {
            WriteFault::MissingField(field) | WriteFault::ExtraField(field) => Some(field),
            WriteFault::Misfit(field, _) => Some(field),
            _ => None,
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn into_fault(self) -> WriteFault {
        *self.0
    }
}

// Not `From`, which would make the fault's type part of the public interface.
impl WriteFault {
    #[cold]
    pub(crate) fn error<T>(self) -> Result<T, WriteError> {
        Err(WriteError(Box::new(self)))
    }
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        WriteError(Box::new(WriteFault::Io(error)))
    }
}

impl From<WriteError> for io::Error {
    /// A refusal becomes `InvalidInput`, and a failure of the output keeps its kind.
    fn from(error: WriteError) -> Self {
        let kind = match &*error.0 {
            WriteFault::Io(source) => source.kind(),
            _ => io::ErrorKind::InvalidInput,
        };
        io::Error::new(kind, error)
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for WriteFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            WriteFault::Io(_) => f.write_str("cannot write the log"),
            WriteFault::NoHeader => f.write_str("no header has been written"),
            WriteFault::MissingField(field) => write!(f, "field `{field}` is missing"),
            WriteFault::ExtraField(field) => write!(
                f,
                "the layout that the header chooses has no field `{field}`"
            ),
            WriteFault::Misfit(field, misfit) => write!(f, "field `{field}`: {misfit}"),
            WriteFault::Refused(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for WriteError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &*self.0 {
            WriteFault::Io(error) => Some(error),
            _ => None,
        }
    }
}
