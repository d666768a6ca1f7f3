//! JSON Lines, the text form of a log. `docs/jsonl.md` is its specification.

mod decode;
mod encode;
pub(crate) mod json;
pub(crate) mod object;
pub(crate) mod source;
mod spelling;
pub(crate) mod write;

pub(crate) use decode::decode;
pub(crate) use encode::{Encoded, encode};

/// The version of the text form that is written, and the newest that is read.
pub(crate) const VERSION: u64 = 1;

/// What the first line gives as the `format` of an eventlog.
pub(crate) const EVENTLOG: &str = "eventlog";
