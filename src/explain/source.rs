//! Finds the table's row, and so the C, for an event of a log.

use crate::event::{Kind, Layout, Payload};
use crate::frame::Record;
use crate::table::{self, Table, Writer};

pub(super) struct Sources {
    chosen: Option<Writer>,
    /// The writers whose header is this log's.
    fitting: Vec<Writer>,
    /// The release that the log names, if it is one of those.
    named: Option<Writer>,
}

impl Sources {
    pub(super) fn new(chosen: Option<Writer>) -> Sources {
        Sources {
            chosen,
            fitting: Vec::new(),
            named: None,
        }
    }

    #[inline]
    pub(super) fn observe(&mut self, record: &Record<'_>) {
        match record {
            Record::Header(header) => {
                self.fitting = Table::builtin().writers_fitting(&header.sizes());
                self.named = None;
            }
            Record::Event(event) if event.kind() == Kind::RtsIdentifier => {
                let Payload::RtsIdentifier(named) = event.payload() else {
                    return;
                };
                let release = named
                    .identifier
                    .to_str()
                    .and_then(|name| name.split(' ').next());
                self.named = release
                    .and_then(|name| name.to_lowercase().parse().ok())
                    .filter(|named| self.fitting.contains(named));
            }
            _ => {}
        }
    }

    /// The row of the likeliest writer that has these very fields.
    pub(super) fn row(&self, layout: &Layout) -> Option<table::Layout<'static>> {
        let table = Table::builtin();
        let others = table.writers().iter().rev();
        let (ghc, rest): (Vec<&Writer>, Vec<&Writer>) =
            others.partition(|writer| writer.family() == table::Family::Ghc);
        let writers = self
            .chosen
            .iter()
            .chain(&self.named)
            .chain(self.fitting.iter().rev())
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
