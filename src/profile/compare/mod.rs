//! The comparisons, by topic. `docs/crosscheck.md` gives the reason for each tolerance.

pub(super) mod heap;
pub(super) mod profiles;
mod summary;
pub(super) mod ticks;
pub(super) mod time;
