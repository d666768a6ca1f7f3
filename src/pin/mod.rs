//! Holds the conformance table against the real writer.
//!
//! Nothing here may import the codec.

pub(crate) mod render;
mod report;
pub(crate) mod runtime;
#[cfg(feature = "pin-source")]
pub(crate) mod source;
pub(crate) mod witness;

pub(crate) use report::{Finding, Problem, Report, Site};
