//! Whole streams: the incremental parser, and reading and writing over `std::io`.

mod buffer;
mod encode;
mod machine;
mod parser;
mod plain;
mod reader;
mod sink;
#[cfg(test)]
mod tests;
mod write_error;
mod writer;

#[cfg(all(test, feature = "cli"))]
pub(crate) use encode::encode_values;
pub(crate) use encode::{RawEvent, encode_fields};
pub use parser::Parser;
pub(crate) use plain::{Expected, Peek, PlainEvents};
pub use reader::Reader;
pub use write_error::WriteError;
pub(crate) use write_error::WriteFault;
pub use writer::Writer;
