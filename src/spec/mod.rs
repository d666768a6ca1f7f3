//! The formats stated a second time, as tables, with the logs and vectors that are made from them.
//! It imports `io` and `report`. It must not import `codec`, because it is there to test it.

#[cfg(feature = "cli")]
pub(crate) mod deep;
#[cfg(feature = "generate")]
pub mod generate;
#[cfg(feature = "cli")]
pub(crate) mod later;
pub(crate) mod table;
#[cfg(feature = "cli")]
pub(crate) mod vector;
