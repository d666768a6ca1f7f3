//! The error of writing a log.

use std::{fmt, io};

use crate::codec::event::{CapNo, Misfit};
use crate::io::limits;

/// Something that cannot be written as it is, or a failure of the output.
///
/// What is refused leaves no trace in the log, and writing can go on.
#[derive(Debug)]
pub struct WriteError(Box<WriteFault>);

#[derive(Debug)]
pub(crate) enum WriteFault {
    Io(io::Error),
    NoHeader,
    HeaderTooLarge,
    Undeclared(String),
    MissingField(&'static str),
    /// The header chooses a layout that lacks this field.
    ExtraField(String),
    Misfit(&'static str, Misfit),
    PayloadTooLong(usize),
    WrongSize {
        size: usize,
        declared: u16,
    },
    BadLengthError(i64),
    WrongCap {
        event: Option<CapNo>,
        block: Option<CapNo>,
    },
    BlockAlreadyOpen,
    NoOpenBlock,
    BadBlockSize(i128),
    BlockTooLargeToHold,
}

impl WriteError {
    /// The field at fault, if one is.
    pub fn field(&self) -> Option<&str> {
        match &*self.0 {
            WriteFault::MissingField(field) | WriteFault::Misfit(field, _) => Some(field),
            WriteFault::ExtraField(field) => Some(field),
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
        let cap = |cap: &Option<CapNo>| {
            cap.map_or("no capability".into(), |cap| format!("capability {cap}"))
        };
        match self {
            WriteFault::Io(_) => f.write_str("cannot write the log"),
            WriteFault::NoHeader => f.write_str("no header has been written"),
            WriteFault::HeaderTooLarge => write!(
                f,
                "the header is longer than {} MiB",
                limits::HEADER_SIZE >> 20
            ),
            WriteFault::Undeclared(what) => write!(f, "the header does not declare {what}"),
            WriteFault::MissingField(field) => write!(f, "field `{field}` is missing"),
            WriteFault::ExtraField(field) => write!(
                f,
                "the layout that the header chooses has no field `{field}`"
            ),
            WriteFault::Misfit(field, misfit) => write!(f, "field `{field}`: {misfit}"),
            WriteFault::PayloadTooLong(size) => {
                write!(f, "the payload takes {size} bytes, and at most 65535 fit")
            }
            WriteFault::WrongSize { size, declared } => {
                write!(
                    f,
                    "the payload takes {size} bytes, but the header declares {declared}"
                )
            }
            WriteFault::BadLengthError(error) => {
                write!(f, "the event has no length that can be wrong by {error}")
            }
            WriteFault::WrongCap { event, block } => {
                write!(
                    f,
                    "the event has {}, but the open block has {}",
                    cap(event),
                    cap(block)
                )
            }
            WriteFault::BlockAlreadyOpen => {
                f.write_str("a block starts before the last one has ended")
            }
            WriteFault::NoOpenBlock => f.write_str("a block ends that has not started"),
            WriteFault::BadBlockSize(size) => {
                write!(f, "a block's size of {size} does not fit in 32 bits")
            }
            WriteFault::BlockTooLargeToHold => {
                write!(
                    f,
                    "a block of over {} MiB needs an output that can seek",
                    limits::BUFFERED_BLOCK >> 20
                )
            }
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
