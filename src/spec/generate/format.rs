//! What the table says about one writer, looked up once.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use super::random::Random;
use crate::spec::table::{BLOCK_MARKER, Layout, Meaning, Status, Table, Writer, encode};

#[derive(Debug)]
pub(crate) struct Format {
    pub(crate) writer: Writer,
    /// All that the header declares, in its order.
    pub(crate) declared: Vec<Layout<'static>>,
    /// The indices in `declared` of the events whose fields are known.
    pub(super) events: Vec<usize>,
    pub(crate) marker: Option<Layout<'static>>,
    /// The header, and nothing after it.
    pub(super) empty_log: encode::Log<'static>,
    /// For each enumeration, the numbers that this writer has names for.
    pub(super) enumerations: BTreeMap<Meaning, Vec<u32>>,
}

impl Format {
    /// Fails, with a message for the user, if the table does not know the writer.
    pub(crate) fn of(writer: Writer) -> Result<Arc<Format>, String> {
        static CACHE: OnceLock<Vec<OnceLock<Arc<Format>>>> = OnceLock::new();
        let table = Table::builtin();
        let cache = CACHE.get_or_init(|| vec![OnceLock::new(); table.writers().len()]);
        let look_up = || Arc::new(Format::declaring(writer, table.layouts_of(writer)));
        match table.writers().binary_search(&writer) {
            Ok(index) => Ok(Arc::clone(cache[index].get_or_init(look_up))),
            Err(_) => table.check_writer(writer).map(|()| look_up()),
        }
    }

    /// One of the formats in the table. Releases that share a format count once.
    pub(crate) fn any(random: &mut Random<'_, '_>) -> Arc<Format> {
        static WRITERS: LazyLock<Vec<Writer>> =
            LazyLock::new(|| Table::builtin().distinct_writers());
        let writer = WRITERS[random.below(WRITERS.len() as u64) as usize];
        Format::of(writer).expect("the table knows its own writers")
    }

    /// The framing and enumerations of `writer`, with these events.
    pub(crate) fn declaring(writer: Writer, declared: Vec<Layout<'static>>) -> Format {
        let table = Table::builtin();
        let is_event = |&index: &usize| {
            declared[index].name != BLOCK_MARKER && declared[index].status != Status::Misdeclared
        };
        let numbers = |meaning| {
            let variants = table.enumeration(meaning, writer);
            (meaning, variants.iter().map(|value| value.number).collect())
        };
        let enumerations = table.enumerations_of(writer);
        Format {
            writer,
            events: (0..declared.len()).filter(is_event).collect(),
            empty_log: encode::Log::declaring(table, writer, &declared),
            declared,
            marker: (table.layout(BLOCK_MARKER, writer)).filter(|_| table.framing(writer).blocks),
            enumerations: enumerations.map(|known| numbers(known.meaning)).collect(),
        }
    }

    pub(crate) fn header_len(&self) -> usize {
        self.empty_log.bytes().len()
    }
}
