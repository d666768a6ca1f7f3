//! What several oracles of the commands use.

use std::sync::LazyLock;

use crate::codec::frame::Header;
use crate::tools::fault::Refusal;

/// What `--writer` supplies to a log that has no header.
pub(super) static SPARE_HEADER: LazyLock<Header> =
    LazyLock::new(|| Header::of_writer("ghc-9.6.6").unwrap());

/// Panics at any error but a refusal.
pub(super) fn refusal_of<T>(result: anyhow::Result<T>) -> Result<T, Box<Refusal>> {
    result.map_err(|error| Box::new(error.downcast().unwrap()))
}
