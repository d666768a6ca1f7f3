//! Findings about a file, and the reports that commands print as text, JSON or JUnit. It imports
//! only `io`.

mod code;
mod codes;
mod diagnostic;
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

pub use code::Code;
pub(crate) use diagnostic::Diagnostic;
#[cfg(feature = "cli")]
pub(crate) use findings::Findings;
#[cfg(feature = "cli")]
pub use {code::Severity, findings::Finding};
