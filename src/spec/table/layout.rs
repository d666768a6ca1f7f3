//! What a row says about one writer.

use super::{Buffer, DeviationKind, Meaning, Row, Size, Status, Table, WireType, Writer};

/// The name of the event that opens a block.
pub(crate) const BLOCK_MARKER: &str = "BLOCK_MARKER";

/// One event as one writer declares and writes it, with that writer's deviations applied.
#[derive(Clone, Debug)]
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
    /// Reads `first(a, b); second(c)`.
    fn parse_all(text: &'t str) -> Vec<Self> {
        let words = |text: &'t str| {
            (text.split(['(', ',', ')']).map(str::trim)).filter(|word| !word.is_empty())
        };
        let signatures = text.split(';').map(words).filter_map(|mut words| {
            Some(Signature {
                name: words.next()?,
                parameters: words.collect(),
            })
        });
        signatures.collect()
    }
}

impl<'t> Layout<'t> {
    pub(super) fn resolve(table: &'t Table, row: &'t Row, writer: Writer) -> Self {
        let text = |detail: &'t super::ByWriter<String>| detail.get(writer).map_or("", |s| s);
        let fields = row.fields.iter().map(|field| Field {
            name: &field.name,
            wire: field.wire,
            meaning: field.meaning,
            c: text(&field.c),
        });
        let has_blocks = table.framing(writer).blocks;
        Layout {
            row,
            writer,
            name: &row.name,
            tag: row.tag,
            size: row.size,
            declared_size: table.declared_size(row, writer),
            length_excess: table.excess(DeviationKind::PostedLength, &row.name, writer),
            description: text(&row.description),
            extra_info: &row.extra_info,
            buffer: if has_blocks {
                row.buffer
            } else {
                Buffer::Outside
            },
            status: row.status.get(writer).copied().unwrap_or_default(),
            functions: Signature::parse_all(text(&row.function)),
            fields: fields.collect(),
        }
    }

    /// The row as the newest of the sorted `writers`, in the first of their families, has it.
    pub(super) fn of_newest(table: &'t Table, row: &'t Row, writers: &[Writer]) -> Option<Self> {
        let newest = Writer::newest_of_first_family(writers)?;
        Some(Layout::resolve(table, row, newest))
    }

    /// Whether the two give the same bytes for the same values, under the same declaration.
    pub(crate) fn same_format(&self, other: &Layout<'_>) -> bool {
        fn key<'a>(layout: &'a Layout<'_>) -> impl PartialEq + use<'a> {
            let fields = layout.fields.iter().map(|f| (f.name, f.wire, f.meaning));
            let sizes = (layout.size, layout.declared_size, layout.length_excess);
            (layout.name, layout.tag, sizes, fields.collect::<Vec<_>>())
        }
        key(self) == key(other)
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
