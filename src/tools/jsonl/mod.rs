//! JSON Lines, the text form of a log. `docs/jsonl.md` is its specification.
//!
//! `json`, `object`, `source` and `write` serve every format. The rest is for eventlogs.

mod decode;
mod encode;
pub(crate) mod json;
pub(crate) mod object;
mod short_cut;
pub(crate) mod source;
pub(crate) mod write;

pub(crate) use decode::decode;
pub(crate) use encode::encode;
pub(crate) use write::{EVENTLOG, VERSION};
