//! A lossless codec for GHC's binary eventlog.

#![allow(dead_code, unused_imports, unreachable_code)]
// A fuzz build leaves the commands out, which halves its time.
#![cfg_attr(fuzzing, allow(dead_code, unreachable_pub))]

mod diagnostic;
mod dialect;
mod error;
mod escape;
pub mod event;
mod frame;
mod limits;
mod recover;
mod stream;
mod wire;

#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod conform;
#[cfg(feature = "cli")]
mod explain;
#[cfg(feature = "generate")]
pub mod generate;
#[cfg(all(test, feature = "cli"))]
mod generated;
#[cfg(feature = "cli")]
mod jsonl;
#[cfg(feature = "cli")]
mod mercury;
#[cfg(all(feature = "cli", any(test, feature = "oracles")))]
#[doc(hidden)]
pub mod oracle;
#[cfg(feature = "cli")]
mod pin;
#[cfg(feature = "cli")]
mod profile;
#[cfg(feature = "cli")]
mod reduce;
#[cfg(feature = "cli")]
mod render;
#[cfg(feature = "cli")]
mod repair;
#[cfg(feature = "cli")]
mod system;
#[cfg(feature = "table")]
mod table;

#[cfg(all(feature = "cli", not(fuzzing)))]
#[doc(hidden)]
pub use cli::main as evlog_main;
pub use diagnostic::Code;
pub use error::Error;
pub use frame::{BlockEnd, BlockStart, Declaration, End, Event, Header, Record, Undecodable};
pub use stream::{Parser, Reader, WriteError, Writer};
