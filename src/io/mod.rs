//! Bytes in and out: files, pipes, other processes, and the limits on them. It knows no format,
//! and imports no other part of the crate.

pub(crate) mod cache;
pub(crate) mod cursor;
pub(crate) mod escape;
pub(crate) mod limits;
pub(crate) mod words;

#[cfg(all(test, feature = "cli"))]
pub(crate) mod generated;
#[cfg(feature = "cli")]
mod gzip;
#[cfg(feature = "cli")]
pub(crate) mod input;
#[cfg(feature = "cli")]
pub(crate) mod interrupt;
#[cfg(feature = "cli")]
pub(crate) mod lines;
#[cfg(feature = "cli")]
pub(crate) mod merge;
#[cfg(feature = "cli")]
pub(crate) mod output;
#[cfg(feature = "cli")]
pub(crate) mod printer;
#[cfg(feature = "cli")]
pub(crate) mod process;
#[cfg(feature = "cli")]
pub(crate) mod progress;
#[cfg(feature = "cli")]
pub(crate) mod relay;
#[cfg(feature = "cli")]
pub(crate) mod scratch;
#[cfg(feature = "cli")]
pub(crate) mod sort;
#[cfg(feature = "cli")]
pub(crate) mod walk;
