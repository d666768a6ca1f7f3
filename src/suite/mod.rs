//! Tests of an implementation: `evlog conform` for any reader or writer, and the oracles with which
//! the fuzz targets test this crate. It may import every other folder but `cli`.

#[cfg(feature = "cli")]
pub(crate) mod conform;
mod fields;
#[cfg(feature = "cli")]
pub(crate) mod formats;
#[cfg(any(test, feature = "oracles"))]
pub mod oracle;
