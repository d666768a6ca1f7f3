//! The conformance suite: the codec against the table, and vectors for any implementation.

pub(crate) mod builtin;
pub(crate) mod catalogue;
mod codec;
pub(crate) mod export;
pub(crate) mod judge;
pub(crate) mod known;
mod pattern;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod select;
#[cfg(test)]
mod tests;
