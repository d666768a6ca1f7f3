//! Valid logs of any writer, and the same logs with one wrong length, for testing readers.
//!
//! The bytes come from the conformance table, not from this crate's codec. The same choices give
//! the same bytes on every platform, but not in every release, since the table grows.
//!
//! ```
//! use ghc_evlog::generate::{Fault, Log, arbitrary::Unstructured};
//!
//! let mut choices = Unstructured::new(b"any bytes, such as those that a fuzzer offers");
//! let log = Log::of_writer("ghc-9.6.6", &mut choices).expect("a known writer");
//! assert!(log.as_bytes().starts_with(b"hdrb"));
//!
//! let cut = log.with_fault(Fault::Cut, &mut choices).expect("any log can be cut");
//! assert_eq!(cut.as_bytes(), &log.as_bytes()[..cut.offset()]);
//! ```

mod fault;
mod format;
mod log;
mod random;
mod runtime;
mod values;
#[cfg(feature = "cli")]
mod well_formed;

/// The version of `arbitrary` whose types this module takes.
pub use arbitrary;

pub use self::fault::{Fault, FaultyLog};
pub use self::log::Log;
#[cfg(feature = "cli")]
pub(crate) use self::{format::Format, random::Random};
#[cfg(all(feature = "cli", any(test, feature = "oracles")))]
pub(crate) use self::{log::Posted, well_formed::is_well_formed};
