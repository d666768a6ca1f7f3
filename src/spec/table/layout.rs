//! What a row says about one writer.

use super::rows::Row;
use super::vocabulary::{Buffer, Meaning, Size, Status, WireType};
use super::writer::Writer;

/// The name of the event that opens a block.
pub(crate) const BLOCK_MARKER: &str = "BLOCK_MARKER";

/// One event as one writer declares and writes it, with that writer's deviations applied.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout<'t> {
    /// The row that this comes from.
    pub(crate) row: &'t Row,
    pub(crate) writer: Writer,
    /// GHC's name without `EVENT_`.
    pub(crate) name: &'t str,
    pub(crate) tag: u16,
    /// The bytes really written.
    pub(crate) size: Size,
    /// The size in the header.
    pub(crate) declared_size: Size,
    /// How much larger than the payload the posted length is.
    pub(crate) length_excess: i16,
    pub(crate) description: &'t str,
    /// The bytes after the description in the header.
    pub(crate) extra_info: &'t [u8],
    /// `Outside` whenever the writer has no blocks.
    pub(crate) buffer: Buffer,
    pub(crate) status: Status,
    /// The functions that write it, the usual one first.
    pub(crate) functions: Vec<Signature<'t>>,
    pub(crate) fields: Vec<Field<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field<'t> {
    pub(crate) name: &'t str,
    pub(crate) wire: WireType,
    pub(crate) meaning: Meaning,
    /// The writer's C expression. Empty where there is no C.
    pub(crate) c: &'t str,
}

/// A writer function, with the names that the fields' expressions give its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signature<'t> {
    pub(crate) name: &'t str,
    pub(crate) parameters: Vec<&'t str>,
}

impl<'t> Signature<'t> {
    /// Reads `name(a, b)`.
    pub(super) fn parse(text: &'t str) -> Option<Self> {
        let words = text.split(['(', ',', ')']).map(str::trim);
        let mut words = words.filter(|word| !word.is_empty());
        let (name, parameters) = (words.next()?, words.collect());
        Some(Signature { name, parameters })
    }
}

impl<'t> Layout<'t> {
    /// Whether a log can hold it as an event: it is no block marker, and its fields are known.
    pub(crate) fn is_event(&self) -> bool {
        self.name != BLOCK_MARKER && self.status != Status::Misdeclared
    }

    /// The function of this name, if it is one of the event's writers.
    #[cfg(feature = "pin-source")]
    pub(crate) fn function(&self, name: &str) -> Option<&Signature<'_>> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// Whether the two give the same bytes for the same values, under the same declaration.
    #[cfg(feature = "cli")]
    pub(crate) fn same_format(&self, other: &Layout<'t>) -> bool {
        let head = |l: &Layout<'_>| (l.tag, l.size, l.declared_size, l.length_excess);
        let without_c = |field: &Field<'t>| Field { c: "", ..*field };
        let [own, others] = [self, other].map(|layout| layout.fields.iter().map(without_c));
        self.name == other.name && head(self) == head(other) && own.eq(others)
    }
}

/// How a writer frames its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Framing {
    pub(crate) blocks: bool,
    /// The end marker is counted in the size of a last, global block.
    pub(crate) end_marker_in_block: bool,
    /// A restarted log begins with a block marker whose size spans the header.
    pub(crate) marker_before_header: bool,
}
