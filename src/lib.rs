//! A lossless codec for GHC's binary eventlog.

#![allow(dead_code, unused_imports, unreachable_code)]

mod diagnostic;
mod error;
mod escape;
mod limits;
mod wire;

#[cfg(feature = "cli")]
mod cli;
#[cfg(all(test, feature = "cli"))]
mod generated;
#[cfg(feature = "cli")]
mod mercury;
#[cfg(feature = "cli")]
mod pin;
#[cfg(feature = "cli")]
mod render;
#[cfg(feature = "cli")]
mod system;
#[cfg(feature = "table")]
mod table;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as evlog_main;
pub use diagnostic::Code;
pub use error::Error;
