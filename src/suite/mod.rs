//! The tests of an implementation: `evlog conform`, and the oracles of the fuzz targets. It may
//! import all but `cli`.

pub(crate) mod conform;
#[cfg(any(test, feature = "oracles"))]
pub mod oracle;
