//! What the commands do with a file: check, describe, show, explain, repair, redact, shrink, and
//! convert to and from JSON Lines. [`format::Format`] is how another file format joins in.
//!
//! It may import `io`, `report`, `codec` and `spec`.

pub(crate) mod adopt;
mod by_time;
pub(crate) mod check;
pub(crate) mod command_line;
pub(crate) mod explain;
pub(crate) mod fault;
pub(crate) mod follow;
pub(crate) mod format;
pub(crate) mod harmless;
pub(crate) mod header;
pub(crate) mod info;
pub(crate) mod jsonl;
mod labels;
pub(crate) mod redact;
pub(crate) mod repair;
pub(crate) mod rewritten;
pub(crate) mod show;
pub(crate) mod shrink;
