//! The table arranged for reading: what the terminal, JSON and the reference page all show.

use crate::spec::table::{
    Buffer, ByWriter, Deviation, Family, Layout, Meaning, Row, Size, Status, Table, Variant, Writer,
};

/// One row, for all its writers or for the one that was asked about.
pub(super) struct Revision<'t> {
    pub(super) table: &'t Table,
    pub(super) writers: Vec<Writer>,
    /// As the newest of `writers` in the first family has it.
    pub(super) layout: Layout<'t>,
}

impl<'t> Revision<'t> {
    /// The revisions of `event`, oldest first.
    pub(super) fn all(table: &'t Table, event: &str, only: Option<Writer>) -> Vec<Self> {
        let revision = |row: &'t Row| {
            let writers = match only {
                Some(writer) => Vec::from_iter(row.writers.contains(writer).then_some(writer)),
                None => table.writers_or_starts(&row.writers),
            };
            let layout = table.resolve(row, Writer::newest_of_first_family(&writers)?);
            Some(Revision {
                table,
                writers,
                layout,
            })
        };
        let rows = table.rows_named(event);
        rows.into_iter().filter_map(revision).collect()
    }

    /// Who has this layout, in prose.
    pub(super) fn title(&self) -> String {
        describe(self.table, &self.writers)
    }

    /// The tag, the size and the buffer, in prose.
    pub(super) fn framing(&self) -> String {
        let size = match self.layout.size {
            Size::Fixed(1) => "1 byte".to_owned(),
            Size::Fixed(bytes) => format!("{bytes} bytes"),
            Size::Variable => "variable size".to_owned(),
        };
        let place = match self.layout.buffer {
            Buffer::Capability => "in a capability's buffer",
            Buffer::Global => "in the global buffer",
            Buffer::Either => "in any buffer",
            Buffer::Outside => "outside blocks",
        };
        format!("tag {}, {size}, {place}", self.layout.tag)
    }

    /// Each value that a detail has among the writers, with who has it unless all do.
    pub(super) fn variants<T: PartialEq>(
        &self,
        detail: &'t ByWriter<T>,
    ) -> Vec<(&'t T, Option<String>)> {
        let groups = group(&self.writers, |writer| detail.get(writer));
        let sole = groups.len() == 1;
        let label = |(value, writers): (_, Vec<_>)| {
            (value, (!sole).then(|| describe(self.table, &writers)))
        };
        groups.into_iter().map(label).collect()
    }

    /// Sentences on who never writes the event, on its deviations, and its note.
    pub(super) fn remarks(&self) -> Vec<String> {
        let row = self.layout.row;
        let mut remarks = Vec::new();
        for (status, who) in self.variants(&row.status) {
            let who = who.map(|who| format!(" by {who}")).unwrap_or_default();
            remarks.push(match status {
                Status::Emitted => continue,
                Status::Declared => format!("Declared, but never written{who}."),
                Status::Misdeclared => {
                    format!("Never written{who}, and its declaration does not fit.")
                }
            });
        }
        for (Deviation { name, summary, .. }, writers) in self.deviations() {
            let who = describe(self.table, &writers);
            remarks.push(format!("Deviation {name} ({who}): {summary}"));
        }
        remarks.extend(row.note.clone());
        remarks
    }

    /// The deviations in this event, each with those of the writers that have it.
    pub(super) fn deviations(&self) -> Vec<(&'t Deviation, Vec<Writer>)> {
        let of_event = |d: &&Deviation| d.events.iter().any(|event| event == self.layout.name);
        let deviations = |writer| self.table.deviations_of(writer).filter(of_event);
        group(&self.writers, deviations)
    }
}

/// Each numbering of a meaning among `writers`, with those that have it.
pub(super) fn numbering<'t>(
    table: &'t Table,
    meaning: Meaning,
    writers: &[Writer],
) -> Vec<((u32, &'t str), Vec<Writer>)> {
    let key = |value: &'t Variant| (value.number, value.name.as_str());
    let keys = |writer| table.enumeration(meaning, writer).into_iter().map(key);
    let mut values = group(writers, keys);
    values.sort();
    values
}

/// Like [`Table::describe`], but leaves Eden out where it only has the same as GHC.
pub(crate) fn describe(table: &Table, writers: &[Writer]) -> String {
    let has_ghc = writers.iter().any(|writer| writer.family() == Family::Ghc);
    let mut shown = writers.to_vec();
    shown.retain(|writer| !has_ghc || writer.family() != Family::Eden);
    table.describe(&shown)
}

/// Each of the `keys` that any writer has, with those that have it, in order of appearance.
fn group<K: PartialEq, I: IntoIterator<Item = K>>(
    writers: &[Writer],
    keys: impl Fn(Writer) -> I,
) -> Vec<(K, Vec<Writer>)> {
    let mut groups: Vec<(K, Vec<Writer>)> = Vec::new();
    for &writer in writers {
        for key in keys(writer) {
            match groups.iter_mut().find(|(other, _)| *other == key) {
                Some((_, writers)) => writers.push(writer),
                None => groups.push((key, vec![writer])),
            }
        }
    }
    groups
}
