//! Random choices, which are the same on every platform.

use std::sync::{Arc, LazyLock};

use arbitrary::Unstructured;

use crate::spec::format::Format;
use crate::spec::table::{Family, Layout, Table, Writer};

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
                number << 8 | bytes.bytes(1).map_or(0, |byte| u64::from(byte[0]))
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

    /// The format of one of the table's writers. A new release of GHC comes last, and takes a
    /// number that was passed over before.
    pub(crate) fn format(&mut self) -> Arc<Format> {
        static WRITERS: LazyLock<Vec<Writer>> = LazyLock::new(|| {
            let mut writers = Table::current().writers().to_vec();
            writers.sort_by_key(|writer| writer.family() == Family::Ghc);
            writers
        });
        loop {
            if let Some(&writer) = WRITERS.get(self.bits(1) as usize) {
                return Format::of(writer).expect("the table knows its own writers");
            }
        }
    }

    /// One of the format's events, or `None` if the choice is 0.
    ///
    /// A byte names a tag, and is passed over if there is no such event. A minimised input has no
    /// such bytes, so it means the same after a row is added to the table.
    pub(crate) fn event_of<'f>(&mut self, format: &'f Format) -> Option<&'f Layout<'static>> {
        loop {
            let layout = format.layout_by_low_byte((self.bits(1) as u8).checked_sub(1)?);
            if layout.is_some_and(Layout::is_event) {
                return layout;
            }
        }
    }
}
