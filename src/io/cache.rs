//! Placing buffers where the processor reads them fastest.

/// The distance from `address` to the start of a cache line. Some processors take four times as
/// long over a read that lands a few bytes past one.
pub(crate) fn to_cache_line(address: usize) -> usize {
    address.wrapping_neg() % 64
}
