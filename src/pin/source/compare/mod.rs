//! Compares what was recovered from the C with the table, and reports each difference.

mod blocks;
pub(super) mod callers;
mod draft;
pub(super) mod enumerations;
pub(super) mod events;
mod fields;
pub(super) mod framing;
mod guide;
mod lengths;
