//! A list of known failures: the [`vectors`] that `evlog conform` is known to fail, the [`causes`]
//! that `evlog fuzz` is known to find, and the [`findings`] of `evlog pin`. One [`file`] holds all.

mod causes;
mod file;
mod findings;
mod vectors;

pub(crate) use self::file::KnownFailures;
