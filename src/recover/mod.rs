//! Tells events from damage, and finds the next event after it.
//!
//! The format has no checksum and nothing to resynchronise on, so the evidence is that events
//! chain (each length leads to a declared tag) and that their times are in step. An odd time is
//! only ever a reason to look closer: bytes that chain are events, whatever their values.
//!
//! Everything here is a function of a [`Scene`], whose extent the log's content decides. That is
//! why the result does not depend on how the input was cut into chunks.

mod clock;
mod describe;
mod judge;
mod opening;
mod repeats;
mod scene;
mod splice;
mod text;

pub(crate) use clock::{Clock, in_step, plainly_in_step, rises_in_step};
pub(crate) use describe::wrong_block_size;
pub(crate) use judge::{Cause, Damage, Verdict};
pub(crate) use opening::{
    OPENING, describe_header_fault, describe_opening, find_header, header_prefix, skip_header,
};
pub(crate) use repeats::{Repeat, Repeats};
pub(crate) use scene::{Resume, Scene, TIMELY_LINKS};
pub(crate) use text::Conversion;
