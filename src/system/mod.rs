//! The operating system as the commands need it: input, output, interrupts and temporary files.

pub(crate) mod fault;
mod follow;
mod gzip;
pub(crate) mod input;
pub(crate) mod interrupt;
pub(crate) mod lines;
pub(crate) mod output;
pub(crate) mod printer;
pub(crate) mod process;
pub(crate) mod progress;
pub(crate) mod relay;
pub(crate) mod scratch;
pub(crate) mod sort;
pub(crate) mod walk;
