//! Finds the table's row, and so the C, for an event of a log.

use std::cell::{Cell, OnceCell};

use crate::codec::event::{Kind, Layout, Payload};
use crate::codec::frame::{Event, Header};
use crate::spec::table::{self, Family, Table, Writer};

/// What is known of the writer of one log.
#[derive(Clone)]
pub(super) struct WriterClues {
    /// The value of `--writer`.
    chosen: Option<Writer>,
    sizes: Vec<(u16, u16)>,
    /// The writers whose header is this log's. They are slow to find, and most logs are not shown.
    fitting: OnceCell<Vec<Writer>>,
    /// The release that the log names.
    pub(super) named: Cell<Option<Writer>>,
}

impl WriterClues {
    pub(super) fn new(chosen: Option<Writer>, header: &Header) -> Self {
        WriterClues {
            chosen,
            sizes: header.sizes(),
            fitting: OnceCell::new(),
            named: Cell::new(None),
        }
    }

    /// The row of the likeliest writer that has exactly these fields.
    pub(super) fn row(&self, layout: &Layout) -> Option<table::Layout<'static>> {
        let table = Table::current();
        let fitting = (self.fitting).get_or_init(|| table.writers_fitting(&self.sizes));
        let named = self.named.get().filter(|named| fitting.contains(named));
        let mut others = Vec::from_iter(table.writers().iter().rev());
        others.sort_by_key(|writer| writer.family() != Family::Ghc);
        let likely = self.chosen.iter().chain(&named).chain(fitting.iter().rev());
        (likely.chain(others))
            .filter_map(|&writer| table.layout(layout.name, writer))
            .find(|row| has_same_fields(row, layout))
    }
}

/// The row may lack fields at the end, if they are optional.
fn has_same_fields(row: &table::Layout<'_>, layout: &Layout) -> bool {
    let Some((common, rest)) = layout.fields.split_at_checked(row.fields.len()) else {
        return false;
    };
    let stated = row.fields.iter().map(|it| (it.name, it.wire.name()));
    stated.eq(common.iter().map(|it| (it.name, it.wire.name())))
        && rest.first().is_none_or(|field| field.optional)
}

/// `None` unless `event` is RTS_IDENTIFIER, and then the release that it names, if any.
#[inline]
pub(super) fn release_named_by(event: &Event<'_>) -> Option<Option<Writer>> {
    if event.kind() == Kind::RtsIdentifier
        && let Payload::RtsIdentifier(named) = event.payload()
    {
        let release = |name: &str| name.split(' ').next()?.to_lowercase().parse().ok();
        return Some(named.identifier.to_str().and_then(release));
    }
    None
}
