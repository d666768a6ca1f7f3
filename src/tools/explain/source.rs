//! Finds the table's row, and so the C, for an event of a log.

use std::cell::{Cell, OnceCell};

use crate::codec::event::{Kind, Layout, Payload};
use crate::codec::frame::{Header, Record};
use crate::spec::table::{self, Table, Writer};

/// What one log tells of its writer.
pub(super) struct Sources {
    chosen: Option<Writer>,
    sizes: Vec<(u16, u16)>,
    /// The writers whose header is this log's. They are slow to find, and most logs are not shown.
    fitting: OnceCell<Vec<Writer>>,
    /// The release that the log names.
    named: Cell<Option<Writer>>,
}

impl Sources {
    pub(super) fn new(chosen: Option<Writer>, header: &Header) -> Sources {
        Sources {
            chosen,
            sizes: header.sizes(),
            fitting: OnceCell::new(),
            named: Cell::new(None),
        }
    }

    #[inline]
    pub(super) fn observe(&self, record: &Record<'_>) {
        if let Record::Event(event) = record
            && event.kind() == Kind::RtsIdentifier
            && let Payload::RtsIdentifier(named) = event.payload()
        {
            let release = named
                .identifier
                .to_str()
                .and_then(|name| name.split(' ').next());
            self.named
                .set(release.and_then(|name| name.to_lowercase().parse().ok()));
        }
    }

    /// The row of the likeliest writer that has these very fields.
    pub(super) fn row(&self, layout: &Layout) -> Option<table::Layout<'static>> {
        let table = Table::builtin();
        let fitting = self
            .fitting
            .get_or_init(|| table.writers_fitting(&self.sizes));
        let named = self.named.get().filter(|named| fitting.contains(named));
        let others = table.writers().iter().rev();
        let (ghc, rest): (Vec<&Writer>, Vec<&Writer>) =
            others.partition(|writer| writer.family() == table::Family::Ghc);
        let writers = self
            .chosen
            .iter()
            .chain(&named)
            .chain(fitting.iter().rev())
            .chain(ghc)
            .chain(rest);
        writers
            .filter_map(|&writer| table.layout(layout.kind.name(), writer))
            .find(|row| {
                let mut pairs = row.fields.iter().zip(layout.fields);
                let is_complete = layout
                    .fields
                    .get(row.fields.len())
                    .is_none_or(|field| field.optional);
                is_complete
                    && row.fields.len() <= layout.fields.len()
                    && pairs.all(|(ours, theirs)| {
                        ours.name == theirs.name && ours.wire.name() == theirs.wire.name()
                    })
            })
    }
}
