//! Makes buffers, blocks and the look-ahead small, so that a fuzzer's short inputs cross them.

/// How many times each size is halved. Only tests set it to more than 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scale(pub(crate) u8);

impl Scale {
    #[inline]
    pub(crate) fn of(self, size: usize) -> usize {
        size >> self.0
    }
}
