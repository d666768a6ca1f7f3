//! Runs a function on symbols, and lists what it does to the event buffers.
//!
//! No wrapper, such as `postWord32`, is known by name. The only thing that counts as a write is a
//! store through a buffer's cursor, so a width comes from the wrapper's body.
//!
//! A run has two results. Its steps are the bytes in order, from which layouts are read. Its
//! effects keep the branches, so that `discipline` can follow each path through them.

mod control;
mod effect;
mod evaluate;
mod interpreter;
mod library;
mod step;
mod store;

pub(super) use self::effect::{Deed, Effect};
pub(super) use self::interpreter::{EVENT_HEAD, Interpreter, Kind};
pub(super) use self::library::Known;
pub(super) use self::step::{Action, Origin, Step};
