//! The operating system as the commands need it: input, output, interrupts and progress.

pub(crate) mod input;
pub(crate) mod interrupt;
pub(crate) mod output;
pub(crate) mod progress;
