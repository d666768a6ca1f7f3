//! Choosing a layout, and reading fields by it. The commands work from this, with no code per event.

use super::encoding::Wire;
use super::field::{Field, MissingField, Span};
use super::list::{KNOWN_LAYOUTS, Kind, Layout, Unknown};
use super::meaning::Meaning;
use crate::codec::dialect::{Rule, VARIABLE};
use crate::io::cursor::Cursor;

impl Layout {
    /// The layout of a declared tag that has no other: its whole payload is one field.
    pub(crate) const UNKNOWN: &'static Layout = &Layout {
        kind: Kind::Unknown,
        name: Kind::Unknown.name(),
        tag: VARIABLE,
        rule: None,
        leading_cap: false,
        fields: &[Field::new("payload", Wire::Rest, Meaning::Text)],
        fills: |_| true,
        decode: |tag, payload, _| Unknown::new(tag, payload).into(),
    };

    pub(crate) const BLOCK_MARKER: &'static Layout = &Layout {
        kind: Kind::BlockMarker,
        name: Kind::BlockMarker.name(),
        tag: 18,
        fields: &[
            Field::new("size", Wire::U32, Meaning::Bytes),
            Field::new("end_time", Wire::U64, Meaning::Nanoseconds),
            Field::new("cap", Wire::U16, Meaning::Capability),
        ],
        // This keeps a marker off the fast path, even one that is declared to carry its length.
        fills: |_| false,
        ..*Layout::UNKNOWN
    };

    /// For two days in September 2009, the marker was written in the host's byte order.
    const FIRST_BLOCK_MARKER: &'static Layout = &Layout {
        tag: 19,
        rule: Some(Rule::LeadingCap),
        fields: &[
            Field::new("size", Wire::U32Le, Meaning::Bytes),
            Field::new("end_time", Wire::U64Le, Meaning::Nanoseconds),
        ],
        ..*Layout::BLOCK_MARKER
    };

    /// Every built-in layout but [`Layout::UNKNOWN`]. Those of one tag come largest first.
    pub(crate) fn all() -> impl Iterator<Item = &'static Layout> + Clone {
        let markers = [Layout::BLOCK_MARKER, Layout::FIRST_BLOCK_MARKER];
        KNOWN_LAYOUTS.iter().chain(markers)
    }

    /// Whether to prefer this layout to an `earlier` one in [`Layout::all`], for a tag whose events
    /// have `size` bytes, or [`VARIABLE`].
    ///
    /// An exact size wins, because tag 207 once changed its first field. Failing that, the event
    /// is taken to have grown at its end.
    pub(crate) fn displaces(&self, earlier: &Layout, size: u16) -> bool {
        if self.rule == earlier.rule {
            earlier.size().is_none_or(|own| own > size)
        } else {
            earlier.rule.is_none()
        }
    }

    /// The size of the payload, unless it varies.
    pub(crate) fn size(&self) -> Option<u16> {
        let widths = self.fields.iter().map(|field| field.wire.width());
        widths.map(|width| width.map(u16::from)).sum()
    }

    /// The number of bytes of `payload` that the fields take.
    #[inline]
    pub(crate) fn measure(&self, payload: &[u8]) -> Result<usize, MissingField> {
        let mut cursor = Cursor::new(payload);
        for field in self.fields {
            if field.wire.read(&mut cursor).is_none() {
                let at = cursor.position();
                return if field.optional {
                    Ok(at)
                } else {
                    Err(MissingField { field, at })
                };
            }
        }
        Ok(cursor.position())
    }

    /// The fields of `payload` in wire order, as far as they fit.
    #[inline]
    pub(crate) fn read<'a>(&self, payload: &'a [u8]) -> impl Iterator<Item = Span<'a>> + use<'a> {
        let mut cursor = Cursor::new(payload);
        let spans = self.fields.iter().map_while(move |field| {
            let start = cursor.position();
            let value = field.wire.read(&mut cursor)?;
            Some(Span {
                field,
                value,
                bytes: start..cursor.position(),
            })
        });
        spans.fuse()
    }
}
