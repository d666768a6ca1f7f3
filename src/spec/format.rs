//! What the table says about one writer, looked up once.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use super::table::{BLOCK_MARKER, Family, Layout, Meaning, Table, Writer, encode};

#[derive(Debug)]
pub(crate) struct Format {
    pub(crate) writer: Writer,
    /// All that the header declares, in its order.
    pub(crate) declared: Vec<Layout<'static>>,
    /// The index in `declared` for the low byte of each tag.
    indices: [Option<u8>; 256],
    pub(crate) marker: Option<Layout<'static>>,
    /// The header, and nothing after it.
    pub(crate) empty_log: encode::Log<'static>,
    /// For each enumeration, the numbers that this writer has names for.
    pub(crate) enumerations: BTreeMap<Meaning, Vec<u32>>,
}

impl Format {
    /// Fails, with a message for the user, if the table does not know the writer.
    pub(crate) fn of(writer: Writer) -> Result<Arc<Format>, String> {
        static CACHE: LazyLock<Vec<OnceLock<Arc<Format>>>> =
            LazyLock::new(|| vec![OnceLock::new(); Table::current().writers().len()]);
        let table = Table::current();
        let look_up = || Arc::new(Format::declaring(writer, table.layouts_of(writer)));
        match table.writers().binary_search(&writer) {
            Ok(index) => Ok(Arc::clone(CACHE[index].get_or_init(look_up))),
            Err(_) => table.check_writer(writer).map(|()| look_up()),
        }
    }

    /// The framing and enumerations of `writer`, with these events.
    pub(crate) fn declaring(writer: Writer, declared: Vec<Layout<'static>>) -> Format {
        let table = Table::current();
        let numbers = |meaning| {
            let variants = table.enumeration(meaning, writer);
            (meaning, variants.iter().map(|value| value.number).collect())
        };
        let enumerations = table.enumerations_of(writer);
        let mut indices = [None; 256];
        for (layout, index) in declared.iter().zip(0..) {
            indices[usize::from(layout.tag as u8)] = Some(index);
        }
        Format {
            writer,
            indices,
            empty_log: encode::Log::declaring(table, writer, &declared),
            declared,
            marker: (table.layout(BLOCK_MARKER, writer)).filter(|_| table.framing(writer).blocks),
            enumerations: enumerations.map(|known| numbers(known.meaning)).collect(),
        }
    }

    pub(crate) fn header_len(&self) -> usize {
        self.empty_log.bytes().len()
    }

    pub(crate) fn layout(&self, tag: u16) -> Option<&Layout<'static>> {
        match self.layout_by_low_byte(tag as u8)? {
            layout if layout.tag == tag => Some(layout),
            _ => self.declared.iter().find(|layout| layout.tag == tag),
        }
    }

    pub(crate) fn layout_by_low_byte(&self, byte: u8) -> Option<&Layout<'static>> {
        Some(&self.declared[usize::from(self.indices[usize::from(byte)]?)])
    }

    /// Whether each event starts with its capability, as it did until a block marker named that.
    pub(crate) fn has_leading_cap(&self) -> bool {
        self.writer.family() == Family::Ghc && self.marker.iter().all(|it| it.fields.len() < 3)
    }

    /// Whether the writer is so old that only the exact sizes in its header identify it.
    pub(crate) fn is_known_by_sizes(&self) -> bool {
        // CAPSET_CREATE came with GHC 7.2.
        self.writer.family() == Family::Ghc && self.layout(25).is_none()
    }
}

/// Whether a runtime ever writes the value of this name. GHC has three reasons for a thread to be
/// blocked that it never gives as a stop status.
pub(crate) fn is_posted(variant: &str) -> bool {
    !variant.starts_with("BlockedOnCCall") && variant != "ThreadMigrating"
}
