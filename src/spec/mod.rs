//! The formats stated a second time, as tables, with the logs and vectors that are made from them.
//! It imports `io` and `report`. It must not import `codec`, because it is there to test it.

pub(crate) mod contents;
#[cfg(feature = "cli")]
pub(crate) mod deep;
pub(crate) mod format;
pub mod generate;
#[cfg(any(feature = "cli", feature = "oracles"))]
pub(crate) mod later;
pub(crate) mod read;
pub(crate) mod table;
#[cfg(feature = "cli")]
pub(crate) mod vector;
