//! The library: reading and writing an eventlog without losing a byte. It imports `io` and `report`.
//!
//! Each part builds on those before it: `dialect` (how writers differ), `event` (the list of events
//! and their fields), `frame` (headers, and where an event ends), `recover` (what to do at damage)
//! and `stream` (`Parser`, `Reader` and `Writer`).

pub(crate) mod dialect;
pub(crate) mod error;
pub mod event;
pub(crate) mod frame;
pub(crate) mod recover;
pub(crate) mod scale;
pub(crate) mod stream;
