//! Random choices, which are the same on every platform.

use arbitrary::Unstructured;

/// Where the choices come from.
pub(crate) enum Random<'u, 'a> {
    /// A fuzzer's input. Once it runs out, every choice is 0.
    Bytes(&'u mut Unstructured<'a>),
    #[cfg(feature = "cli")]
    Seeded(fastrand::Rng),
}

impl Random<'_, '_> {
    #[cfg(feature = "cli")]
    pub(crate) fn seeded(seed: u64) -> Self {
        Random::Seeded(fastrand::Rng::with_seed(seed))
    }

    /// Any number of `width` bytes.
    pub(crate) fn bits(&mut self, width: usize) -> u64 {
        match self {
            Random::Bytes(bytes) => (0..width).fold(0, |number, _| {
                number << 8 | u64::from(bytes.arbitrary::<u8>().unwrap_or(0))
            }),
            #[cfg(feature = "cli")]
            Random::Seeded(generator) => generator.u64(..) >> (64 - 8 * width),
        }
    }

    /// A number below `limit`, which must not be 0.
    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        self.bits(((limit - 1) | 1).ilog2() as usize / 8 + 1) % limit
    }

    /// An index into `count` items. It reads two bytes even if one would do, so that a change of
    /// `count` does not shift the later choices.
    pub(crate) fn index(&mut self, count: usize) -> usize {
        let width = if count > 1 << 16 { 4 } else { 2 };
        (self.bits(width) % count as u64) as usize
    }

    pub(crate) fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.index(items.len())))
    }
}
