//! Runs a function on symbols, and lists what it does to the event buffers.
//!
//! No wrapper, such as `postWord32`, is known by name. The only thing that counts as a write is a
//! store through a buffer's cursor, so a width comes from the wrapper's body.

mod control;
mod evaluate;
mod interpreter;
mod step;

pub(super) use self::interpreter::{EVENT_HEAD, Interpreter, Kind};
pub(super) use self::step::{Action, Origin, Step};
