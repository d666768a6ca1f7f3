//! The conformance table: the format as the writers' own source states it.
//!
//! The facts are in `conformance/table/`. Nothing here may import the codec, which is held
//! against them.

pub(crate) mod encode;
mod layout;
mod load;
mod rows;
#[cfg(feature = "cli")]
pub(crate) mod show;
#[cfg(test)]
mod tests;
mod validate;
mod vocabulary;
mod writer;

pub(crate) use self::layout::{BLOCK_MARKER, Field, Framing, Layout};
pub(crate) use self::load::{TableError, parse_versioned};
pub(crate) use self::rows::{ByWriter, Deviation, Enumeration, FieldRow, Row, Variant};
pub(crate) use self::vocabulary::{Buffer, DeviationKind, Meaning, Size, Status, WireType};
pub(crate) use self::writer::{Family, Writer, WriterSet};

/// The table's spelling of an event that a user names, perhaps as `gc-start` or `EVENT_GC_START`.
pub(crate) fn event_name(given: &str) -> String {
    let name = given.to_ascii_uppercase().replace('-', "_");
    name.strip_prefix("EVENT_").unwrap_or(&name).to_owned()
}

/// Every layout, enumeration and known deviation of every writer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// Sorted.
    writers: Vec<Writer>,
    rows: Vec<Row>,
    enumerations: Vec<Enumeration>,
    deviations: Vec<Deviation>,
    /// What an amendment did that its author may not have meant.
    pub(crate) warnings: Vec<String>,
}

impl Table {
    /// The writers that the table names, in order. Other versions have layouts too.
    pub(crate) fn writers(&self) -> &[Writer] {
        &self.writers
    }

    pub(crate) fn newest(&self, family: Family) -> Option<Writer> {
        Writer::newest(family, &self.writers)
    }

    /// For each different format, the last named writer that has it.
    pub(crate) fn distinct_writers(&self) -> Vec<Writer> {
        let format = |writer| {
            let numbers = self
                .enumerations_of(writer)
                .flat_map(|e| e.values_of(writer));
            let numbers: Vec<_> = numbers.map(|value| (value.number, &value.name)).collect();
            let rows: Vec<_> = self.rows_of(writer).map(std::ptr::from_ref).collect();
            (
                rows,
                numbers,
                self.deviations_of(writer).collect::<Vec<_>>(),
            )
        };
        let formats: Vec<_> = self.writers.iter().map(|&writer| format(writer)).collect();
        let is_last = |&i: &usize| !formats[i + 1..].contains(&formats[i]);
        (0..formats.len())
            .filter(is_last)
            .map(|i| self.writers[i])
            .collect()
    }

    /// Fails, with a message for the user, if `writer` is older than the format.
    pub(crate) fn check_writer(&self, writer: Writer) -> Result<(), String> {
        let first = self.writers.iter().find(|w| w.family() == writer.family());
        match first {
            Some(first) if writer < *first => Err(format!(
                "{writer} is older than the first writer of its kind in the table, {first}"
            )),
            _ if self.rows_of(writer).next().is_none() => {
                Err(format!("the table has no rows for {writer}"))
            }
            _ => Ok(()),
        }
    }

    /// Every revision of every event.
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    fn rows_of(&self, writer: Writer) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(move |row| row.writers.contains(writer))
    }

    /// The names of all events, by the tag of their newest layout.
    pub(crate) fn event_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.rows.iter().map(|row| row.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let recency = |row: &&Row| {
            let start = row.writers.starts().max();
            (
                start.is_some_and(|writer| writer.family() == Family::Ghc),
                start,
            )
        };
        names.sort_by_cached_key(|name| {
            let rows = self.rows_named(name).into_iter();
            rows.max_by_key(recency).map(|row| row.tag)
        });
        names
    }

    /// The revisions of one event, oldest first.
    pub(crate) fn rows_named(&self, event: &str) -> Vec<&Row> {
        let mut rows: Vec<&Row> = self.rows.iter().filter(|row| row.name == event).collect();
        rows.sort_by_key(|row| row.writers.starts().min());
        rows
    }

    /// What an event means, in a sentence.
    pub(crate) fn summary(&self, event: &str) -> Option<&str> {
        let mut rows = self.rows.iter().filter(|row| row.name == event);
        rows.find_map(|row| row.summary.as_deref())
    }

    /// The named writers among `set`.
    pub(crate) fn writers_in(&self, set: &WriterSet) -> Vec<Writer> {
        self.writers
            .iter()
            .copied()
            .filter(|&w| set.contains(w))
            .collect()
    }

    /// The named writers among `set` or, if it is newer than them all, the start of each range.
    fn writers_or_starts(&self, set: &WriterSet) -> Vec<Writer> {
        match self.writers_in(set) {
            named if named.is_empty() => set.starts().collect(),
            named => named,
        }
    }

    /// Every row, each as the newest named writer of its first family has it.
    #[cfg(test)]
    pub(crate) fn revisions<'t>(&'t self) -> Vec<Layout<'t>> {
        let resolve =
            |row: &'t Row| Layout::of_newest(self, row, &self.writers_or_starts(&row.writers));
        self.rows.iter().filter_map(resolve).collect()
    }

    /// All that `writer` declares, in the order of its header.
    pub(crate) fn layouts_of(&self, writer: Writer) -> Vec<Layout<'_>> {
        let order = (self.deviations_of(writer)).find(|d| d.kind == DeviationKind::HeaderOrder);
        let place = |tag| order.and_then(|order| order.tags.iter().position(|&t| t == tag));
        let resolve = |row| Layout::resolve(self, row, writer);
        let mut layouts: Vec<_> = self.rows_of(writer).map(resolve).collect();
        layouts.sort_by_key(|layout| (place(layout.tag), layout.tag));
        layouts
    }

    /// One event as `writer` has it.
    pub(crate) fn layout(&self, event: &str, writer: Writer) -> Option<Layout<'_>> {
        let row = self.rows_of(writer).find(|row| row.name == event)?;
        Some(Layout::resolve(self, row, writer))
    }

    pub(crate) fn enumerations(&self) -> &[Enumeration] {
        &self.enumerations
    }

    pub(crate) fn enumerations_of(&self, writer: Writer) -> impl Iterator<Item = &Enumeration> {
        self.enumerations
            .iter()
            .filter(move |e| e.writers.contains(writer))
    }

    /// The named numbers of a meaning, in ascending order. Empty unless it is an enumeration.
    pub(crate) fn enumeration(&self, meaning: Meaning, writer: Writer) -> Vec<&Variant> {
        let parts = self
            .enumerations_of(writer)
            .filter(|e| e.meaning == meaning);
        let mut values: Vec<_> = parts.flat_map(|e| e.values_of(writer)).collect();
        values.sort_by_key(|value| value.number);
        values
    }

    pub(crate) fn deviations(&self) -> &[Deviation] {
        &self.deviations
    }

    pub(crate) fn deviations_of(&self, writer: Writer) -> impl Iterator<Item = &Deviation> {
        self.deviations
            .iter()
            .filter(move |d| d.writers.contains(writer))
    }

    /// The deviation of one kind that `writer` has in `event`.
    pub(crate) fn deviation(
        &self,
        kind: DeviationKind,
        event: &str,
        writer: Writer,
    ) -> Option<&Deviation> {
        (self.deviations_of(writer)).find(|d| d.kind == kind && d.events.iter().any(|e| e == event))
    }

    fn excess(&self, kind: DeviationKind, event: &str, writer: Writer) -> i16 {
        self.deviation(kind, event, writer).map_or(0, |d| d.excess)
    }

    fn declared_size(&self, row: &Row, writer: Writer) -> Size {
        let excess = self.excess(DeviationKind::DeclaredSize, &row.name, writer);
        row.size.plus(excess).unwrap_or(row.size)
    }

    pub(crate) fn framing(&self, writer: Writer) -> Framing {
        let has = |kind| self.deviations_of(writer).any(|d| d.kind == kind);
        Framing {
            blocks: !has(DeviationKind::NoBlocks),
            end_marker_in_block: has(DeviationKind::EndMarkerInBlock),
            marker_before_header: has(DeviationKind::MarkerBeforeHeader),
        }
    }

    /// The named writers whose header declares exactly these tags and sizes (65535 for variable).
    pub(crate) fn writers_fitting(&self, declarations: &[(u16, u16)]) -> Vec<Writer> {
        let mut wanted = declarations.to_vec();
        wanted.sort_unstable();
        wanted.dedup();
        let fits = |&writer: &Writer| {
            let declaration = |row: &Row| (row.tag, self.declared_size(row, writer).to_wire());
            (self.rows_of(writer)).all(|row| wanted.binary_search(&declaration(row)).is_ok())
                && self.rows_of(writer).count() == wanted.len()
        };
        self.writers.iter().copied().filter(fits).collect()
    }

    /// Puts writers in prose: `GHC 9.6.5 to 9.6.7, 9.8.2 to 9.15`.
    pub(crate) fn describe(&self, writers: &[Writer]) -> String {
        writer::describe(writers, &self.writers)
    }
}

impl Enumeration {
    pub(crate) fn values_of(&self, writer: Writer) -> impl Iterator<Item = &Variant> {
        let applies = move |v: &&Variant| v.writers.as_ref().is_none_or(|w| w.contains(writer));
        self.values.iter().filter(applies)
    }
}
