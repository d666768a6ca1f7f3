//! Findings about a file, and the reports that commands print as text, JSON or JUnit. It imports
//! only `io`.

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

pub use code::{Code, Severity};
pub use finding::Finding;
#[cfg(feature = "cli")]
pub(crate) use findings::Findings;
