//! What the table says about one writer, looked up once.

use std::sync::{Arc, OnceLock};

use super::dice::Dice;
use crate::spec::table::{BLOCK_MARKER, Layout, Meaning, Status, Table, Writer, encode};

#[derive(Debug)]
pub(crate) struct Format {
    pub(crate) writer: Writer,
    /// All that the header declares, in its order.
    pub(crate) declared: Vec<Layout<'static>>,
    /// Which of them are events with known fields.
    pub(super) events: Vec<usize>,
    pub(crate) marker: Option<Layout<'static>>,
    /// The header, and nothing after it.
    pub(super) empty_log: encode::Log<'static>,
    enumerations: Vec<(Meaning, Vec<u32>)>,
}

impl Format {
    /// Fails, with a message for the user, if the table does not know the writer.
    pub(crate) fn of(writer: Writer) -> Result<Arc<Format>, String> {
        let table = Table::builtin();
        if let Ok(index) = table.writers().binary_search(&writer) {
            return Ok(Format::named(index));
        }
        table.check_writer(writer)?;
        Ok(Arc::new(Format::look_up(writer)))
    }

    /// One of the formats in the table. Releases that share a format count once.
    pub(crate) fn any(dice: &mut Dice<'_, '_>) -> Arc<Format> {
        static DISTINCT: OnceLock<Vec<Writer>> = OnceLock::new();
        let writers = DISTINCT.get_or_init(|| Table::builtin().distinct_writers());
        let writer = writers[dice.below(writers.len() as u64) as usize];
        Format::of(writer).expect("the table knows its own writers")
    }

    fn named(index: usize) -> Arc<Format> {
        static NAMED: OnceLock<Vec<OnceLock<Arc<Format>>>> = OnceLock::new();
        let writers = Table::builtin().writers();
        let formats = NAMED.get_or_init(|| vec![OnceLock::new(); writers.len()]);
        Arc::clone(formats[index].get_or_init(|| Arc::new(Format::look_up(writers[index]))))
    }

    fn look_up(writer: Writer) -> Format {
        Format::declaring(writer, Table::builtin().layouts_of(writer))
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

    /// The numbers that this writer has names for. Empty unless `meaning` is an enumeration.
    pub(super) fn enumeration(&self, meaning: Meaning) -> &[u32] {
        let found = self.enumerations.iter().find(|(of, _)| *of == meaning);
        found.map_or(&[], |(_, numbers)| numbers)
    }
}
