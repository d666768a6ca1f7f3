//! Every limit on size, memory and look-ahead.
//!
//! `docs/limits.md` is made from these files. Each comment says what is limited, and then, after
//! "Past it:", what happens.

mod codec;
#[cfg(feature = "cli")]
mod commands;
#[cfg(all(test, feature = "cli"))]
mod page;
#[cfg(feature = "pin-source")]
mod source;
mod units;

pub(crate) use codec::*;
#[cfg(feature = "cli")]
pub(crate) use commands::*;
#[cfg(feature = "pin-source")]
pub(crate) use source::*;
