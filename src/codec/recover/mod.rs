//! What to do where bytes do not frame as events: name the fault, and find where to go on.
//!
//! The format has no checksum and no mark to search for, so the evidence here is the events'
//! times. A well-formed log never comes here: the parser frames it by its lengths alone.
//!
//! A *chain* is the events that one finds from some position by following their lengths. Any bytes
//! may read as an event or two, but seldom as a chain whose times are what the [`Clock`] expects.
//! `diagnose` names the [`Cause`], `resume` finds the next such chain, and `describe` puts both
//! into words. `opening` does the same for a stream that has no sound header.
//!
//! Everything is a function of a [`Lookahead`], whose extent the log's content decides. That is why
//! the result does not depend on how the input was cut into chunks.

mod clock;
mod describe;
mod diagnose;
mod foreign;
mod lookahead;
mod opening;
mod resume;
mod splice;
mod text;

pub(crate) use clock::{Clock, is_close};
pub(crate) use diagnose::Cause;
pub(crate) use lookahead::Lookahead;
pub(crate) use opening::{
    OPENING, describe_header_fault, describe_opening, find_sound_header, header_prefix, skip_header,
};
pub(crate) use resume::Resume;
#[cfg(feature = "cli")]
pub(crate) use text::Conversion;
