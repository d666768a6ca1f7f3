//! Layouts as a later runtime might have them, for testing that a reader skips what is new.

use super::contents::UNKNOWN;
use super::table::{Field, Layout, Meaning, Size, Status, WireType};

/// An event that no table knows, of the same writer and buffer as `like`.
pub(crate) fn unknown_event<'t>(like: &Layout<'t>, tag: u16, size: Size) -> Layout<'t> {
    Layout {
        name: UNKNOWN,
        tag,
        size,
        declared_size: size,
        length_excess: 0,
        status: Status::Emitted,
        functions: Vec::new(),
        fields: vec![new_field("payload", WireType::Rest)],
        ..like.clone()
    }
}

pub(crate) fn new_field(name: &'static str, wire: WireType) -> Field<'static> {
    Field {
        name,
        wire,
        meaning: Meaning::Number,
        c: "",
    }
}

/// Whether a field reaches to the end of the payload, so that no field can be added after it.
pub(crate) fn takes_the_rest(layout: &Layout<'_>) -> bool {
    use WireType::{Cstrs, Rest, RestBut4};
    (layout.fields.iter()).any(|field| matches!(field.wire, Cstrs | Rest | RestBut4))
}
