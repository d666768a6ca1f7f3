//! Findings about a file, and the reports that commands print as text, JSON or JUnit. It imports
//! only `io`.
//!
//! A [`Finding`] is one fault, and its [`Code`] the kind of fault. They are part of the codec's
//! errors, so they are built without the feature `cli`, unlike the rest.

mod code;
mod codes;
mod finding;
#[cfg(feature = "cli")]
mod findings;
#[cfg(feature = "cli")]
pub(crate) mod forms;
#[cfg(feature = "cli")]
pub(crate) mod junit;
#[cfg(feature = "cli")]
pub(crate) mod print;
#[cfg(feature = "cli")]
pub(crate) mod style;
#[cfg(feature = "cli")]
pub(crate) mod waiver;

pub use code::{Code, Severity};
pub use finding::Finding;
#[cfg(feature = "cli")]
pub(crate) use findings::Findings;
