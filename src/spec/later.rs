//! Layouts as a later runtime might have them, for testing that a reader skips what is new.

use super::contents::{ADDED_FIELD, UNKNOWN};
use super::table::{Field, Layout, Meaning, Size, Status, Table, WireType};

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

/// The event with a number added at its end, if a reader can take that for nothing but surplus.
pub(crate) fn grown<'t>(layout: &Layout<'t>, wire: WireType) -> Option<Layout<'t>> {
    let is_newest = !Table::current().rows().iter().any(|row| {
        (row.tag, &*row.name) == (layout.tag, layout.name)
            && (row.size, row.fields.len()) > (layout.row.size, layout.row.fields.len())
    });
    let size = (layout.size.plus(wire.width()? as i16)).unwrap_or(Size::Variable);
    let can_grow = layout.is_event() && layout.length_excess == 0 && !takes_the_rest(layout);
    (is_newest && can_grow).then(|| Layout {
        size,
        declared_size: size,
        fields: [&layout.fields[..], &[new_field(ADDED_FIELD, wire)]].concat(),
        ..layout.clone()
    })
}

fn new_field(name: &'static str, wire: WireType) -> Field<'static> {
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
