//! The source of every choice.

use arbitrary::Unstructured;

/// Makes choices from a fuzzer's bytes or from a seed, in the same way on every platform.
pub(crate) enum Dice<'u, 'a> {
    /// Once the bytes run out, every roll is 0.
    Bytes(&'u mut Unstructured<'a>),
    /// The state of SplitMix64.
    Seeded(u64),
}

impl Dice<'_, '_> {
    /// Any number of `width` bytes.
    pub(crate) fn bits(&mut self, width: usize) -> u64 {
        match self {
            Dice::Bytes(bytes) => (0..width).fold(0, |number, _| {
                number << 8 | u64::from(bytes.arbitrary::<u8>().unwrap_or(0))
            }),
            Dice::Seeded(state) => {
                *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
                let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
                (mixed ^ mixed >> 31) >> (64 - 8 * width)
            }
        }
    }

    /// A number below `limit`, which is not 0.
    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        self.bits(((limit - 1) | 1).ilog2() as usize / 8 + 1) % limit
    }

    /// A place among `count`. It always takes two bytes, so that the choices after it stay put.
    pub(crate) fn index(&mut self, count: usize) -> usize {
        let width = if count > 1 << 16 { 4 } else { 2 };
        (self.bits(width) % count as u64) as usize
    }

    pub(crate) fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.index(items.len())))
    }
}
