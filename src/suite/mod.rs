//! Tests of an implementation: `evlog conform` and `evlog fuzz` for any reader or writer, the
//! scenarios for GHC's runtime, and the oracles with which the fuzz targets test this crate. It
//! may import every other folder but `cli`.

#[cfg(feature = "cli")]
pub(crate) mod conform;
mod fields;
#[cfg(feature = "cli")]
pub(crate) mod formats;
#[cfg(feature = "cli")]
pub(crate) mod fuzz;
#[cfg(any(test, feature = "oracles"))]
pub mod oracle;
#[cfg(feature = "cli")]
pub(crate) mod scenarios;
