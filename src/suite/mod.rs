//! Tests of an implementation: `evlog conform` and `evlog fuzz` for any reader or writer, and the
//! oracles with which the fuzz targets test this crate. It may import every other folder
//! but `cli`.

#[cfg(feature = "cli")]
pub(crate) mod conform;
mod fields;
#[cfg(feature = "cli")]
pub(crate) mod formats;
#[cfg(feature = "cli")]
pub(crate) mod fuzz;
#[cfg(any(test, feature = "oracles"))]
pub mod oracle;
