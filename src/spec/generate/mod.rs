//! Valid logs of any writer, the same logs with one wrong length, and what a reader should make of
//! each.
//!
//! The bytes and the expected events come from the conformance table, not from this crate's codec.
//! The same choices give the same bytes on every platform, but not in every release.
//!
//! ```
//! use ghc_evlog::generate::{Fault, Log, arbitrary::Unstructured};
//!
//! let mut choices = Unstructured::new(b"any bytes, such as those that a fuzzer offers");
//! let log = Log::of_writer("ghc-9.6.6", &mut choices).expect("a known writer");
//! assert!(log.as_bytes().starts_with(b"hdrb"));
//! for event in log.events() {
//!     assert_eq!(log.as_bytes()[event.place.start..][..2], event.tag.to_be_bytes());
//! }
//!
//! let cut = log.with_fault(Fault::Cut, &mut choices).expect("any log can be cut");
//! assert_eq!(cut.as_bytes(), &log.as_bytes()[..cut.offset()]);
//! assert!(cut.must_be_rejected() && log.events().starts_with(cut.events_before()));
//! ```

mod clock;
mod fault;
mod file;
mod generator;
mod log;
mod place;
pub(crate) mod program;
mod random;
mod runtime;
mod typical;
pub(crate) mod values;

/// The version of `arbitrary` whose types this module takes.
pub use arbitrary;

pub use self::fault::{Fault, FaultyLog};
#[cfg(feature = "cli")]
pub(crate) use self::file::Post;
pub use self::generator::Generator;
pub use self::log::Log;
#[cfg(any(feature = "cli", feature = "oracles"))]
pub(crate) use self::random::Random;
#[cfg(any(feature = "oracles", all(test, feature = "cli")))]
pub(crate) use self::{clock::Shape, place::Places};
pub use super::contents::Event;
pub use super::table::encode::Value;
