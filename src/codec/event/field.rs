//! The fields of a layout, as data.

use std::ops::Range;

use super::encoding::Wire;
use super::meaning::Meaning;
use super::value::Value;

#[derive(Debug, PartialEq, Eq)]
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

/// A field that a payload has no room for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingField {
    pub(crate) field: &'static Field,
    /// Where in the payload it would start.
    pub(crate) at: usize,
}

/// A field with its value, and where its bytes are.
#[derive(Clone, Debug)]
pub(crate) struct Span<'a> {
    pub(crate) field: &'static Field,
    pub(crate) value: Value<'a>,
    pub(crate) bytes: Range<usize>,
}
