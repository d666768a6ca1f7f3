//! The conformance suite: the codec against the table, and vectors for any implementation.

pub(crate) mod builtin;
mod codec;
pub(crate) mod report;
mod sample;
