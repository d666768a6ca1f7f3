//! Layouts as data: what the text forms and reports work from, with no code per event.

use std::ops::Range;

use super::encoding::Wire;
use super::list::{KNOWN_LAYOUTS, Kind, Payload, Unknown};
use super::value::Value;
use crate::codec::dialect::{Dialect, Rule, VARIABLE};
use crate::io::cursor::Cursor;

/// What a field's number or bytes stand for. Each has its own Rust type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Capability,
    Capset,
    Thread,
    Task,
    KernelThread,
    OsProcess,
    CostCentre,
    InfoTable,
    TickyCounter,
    StopStatus,
    CapsetType,
    Breakdown,
    EdenMessage,
    EdenProcess,
    EdenMachine,
    EdenPort,
    PerfCounter,
    Conjunction,
    Spark,
    Future,
    StringId,
    Bytes,
    Nanoseconds,
    Text,
    Number,
}

impl Meaning {
    /// Whether such numbers are addresses, which people know in hex.
    #[inline]
    pub(crate) fn is_address(self) -> bool {
        matches!(
            self,
            Meaning::Task
                | Meaning::InfoTable
                | Meaning::TickyCounter
                | Meaning::Conjunction
                | Meaning::Future
        )
    }

    /// The name that the conformance table uses, such as `kernel-thread`.
    pub(crate) fn name(self) -> String {
        let mut name = String::new();
        for letter in format!("{self:?}").chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('-');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) wire: Wire,
    pub(crate) meaning: Meaning,
    /// Whether a payload may end before this field.
    pub(crate) optional: bool,
}

impl Field {
    pub(super) const fn new(name: &'static str, wire: Wire, meaning: Meaning) -> Field {
        Field {
            name,
            wire,
            meaning,
            optional: false,
        }
    }
}

/// One arrangement of one event's fields.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) kind: Kind,
    pub(crate) tag: u16,
    /// The rule under which this layout replaces the tag's usual ones.
    pub(crate) rule: Option<Rule>,
    /// Whether the first field is the capability that posted the event, as in 2009.
    pub(crate) leading_cap: bool,
    pub(crate) fields: &'static [Field],
    /// Whether a payload holds every field and nothing else. It is faster than [`Layout::measure`].
    pub(crate) fills: fn(&[u8]) -> bool,
    /// Decodes an event of a tag, whose fields [`Layout::measure`] has accepted.
    pub(crate) decode: for<'a> fn(u16, &'a [u8], Dialect) -> Payload<'a>,
}

/// A field that a payload has no room for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingField {
    pub(crate) field: &'static Field,
    /// Where in the payload it would start.
    pub(crate) at: usize,
}

impl Layout {
    /// The layout of a declared tag that has no other: its whole payload is one field.
    pub(crate) const UNKNOWN: &'static Layout = &Layout {
        fills: |_| true,
        ..Layout::outside_list(
            Kind::Unknown,
            VARIABLE,
            None,
            &[Field::new("payload", Wire::Rest, Meaning::Text)],
        )
    };

    pub(crate) const BLOCK_MARKER: &'static Layout = &Layout::outside_list(
        Kind::BlockMarker,
        18,
        None,
        &[
            Field::new("size", Wire::U32, Meaning::Bytes),
            Field::new("end_time", Wire::U64, Meaning::Nanoseconds),
            Field::new("cap", Wire::U16, Meaning::Capability),
        ],
    );

    /// For two days in September 2009, the marker was written in the host's byte order.
    const FIRST_BLOCK_MARKER: &'static Layout = &Layout::outside_list(
        Kind::BlockMarker,
        19,
        Some(Rule::LeadingCap),
        &[
            Field::new("size", Wire::U32Le, Meaning::Bytes),
            Field::new("end_time", Wire::U64Le, Meaning::Nanoseconds),
        ],
    );

    const fn outside_list(
        kind: Kind,
        tag: u16,
        rule: Option<Rule>,
        fields: &'static [Field],
    ) -> Layout {
        let decode: for<'a> fn(u16, &'a [u8], Dialect) -> Payload<'a> =
            |tag, payload, _| Unknown::new(tag, payload).into();
        Layout {
            kind,
            tag,
            rule,
            leading_cap: false,
            fields,
            // This keeps a marker off the fast path, even one that is declared to carry its length.
            fills: |_| false,
            decode,
        }
    }

    /// Every layout but [`Layout::UNKNOWN`]. Those of one tag come largest first.
    pub(crate) fn all() -> impl Iterator<Item = &'static Layout> + Clone {
        KNOWN_LAYOUTS
            .iter()
            .chain([Layout::BLOCK_MARKER, Layout::FIRST_BLOCK_MARKER])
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
        self.fields
            .iter()
            .map(|field| field.wire.width().map(u16::from))
            .sum()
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
        self.fields
            .iter()
            .map_while(move |field| {
                let start = cursor.position();
                let value = field.wire.read(&mut cursor)?;
                Some(Span {
                    field,
                    value,
                    bytes: start..cursor.position(),
                })
            })
            .fuse()
    }
}

/// A field with its value, and where its bytes are.
#[derive(Clone, Debug)]
pub(crate) struct Span<'a> {
    pub(crate) field: &'static Field,
    pub(crate) value: Value<'a>,
    pub(crate) bytes: Range<usize>,
}
