//! The library: reading and writing an eventlog without losing a byte. It imports `io` and `report`.

pub(crate) mod dialect;
pub(crate) mod error;
pub mod event;
pub(crate) mod frame;
pub(crate) mod recover;
pub(crate) mod stream;
