//! Whole streams: the incremental parser, and reading and writing over `std::io`.

mod buffer;
mod encode;
mod machine;
mod parser;
#[cfg(feature = "cli")]
mod peek;
mod plain;
mod reader;
mod sink;
#[cfg(test)]
mod tests;
mod write_error;
mod writer;

#[cfg(all(test, feature = "cli"))]
pub(crate) use encode::encode_values;
pub use parser::Parser;
pub use reader::Reader;
pub use write_error::WriteError;
pub use writer::Writer;
#[cfg(feature = "cli")]
pub(crate) use {
    encode::{RawEvent, encode_fields},
    peek::{Expected, Peek},
    plain::PlainEvents,
    write_error::WriteFault,
};
