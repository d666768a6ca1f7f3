//! Makes the user's table the one that all commands go by.

use crate::codec::event::{Field, Layout, Meaning};
use crate::spec::table::{BLOCK_MARKER, FieldRow, Row, Table};

/// From now on logs are generated from `table`, and the codec knows the events that it adds.
pub(crate) fn adopt(table: Table) {
    let is_new = |row: &&Row| !Table::builtin().rows().contains(row) && row.name != BLOCK_MARKER;
    let rows = table.make_current().rows().iter().filter(is_new);
    let layout = |row: &'static Row| {
        let fields = Vec::from_iter(row.fields.iter().map(field));
        let is_same = |known: &Layout| {
            let pairs = || known.fields.iter().zip(&fields);
            (known.name, known.tag) == (&*row.name, row.tag)
                && known
                    .fields
                    .get(fields.len())
                    .is_none_or(|next| next.optional)
                && pairs()
                    .filter(|(old, new)| (old.name, old.wire) == (new.name, new.wire))
                    .count()
                    == fields.len()
        };
        (!Layout::all().any(is_same)).then(|| Layout::new(&row.name, row.tag, fields))
    };
    Layout::add(rows.filter_map(layout).collect());
}

/// The codec has the same names for types and meanings as the table, and a field with each.
fn field(row: &'static FieldRow) -> Field {
    let known = || Layout::all().flat_map(|layout| layout.fields);
    let wire = known()
        .map(|it| it.wire)
        .find(|it| it.name() == row.wire.name());
    let meaning = known()
        .map(|it| it.meaning)
        .find(|it| it.name() == row.meaning.name());
    let wire = wire.expect("the codec has every type");
    let is_text = wire.width().is_none() && wire.name() != "stack";
    Field {
        name: &row.name,
        wire,
        // Whatever a row calls a text, `redact` has to mask it.
        meaning: meaning.filter(|_| !is_text).unwrap_or(Meaning::Text),
        optional: false,
    }
}
