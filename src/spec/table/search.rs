//! The questions that only the commands ask of the table.

use std::collections::BTreeSet;

use super::layout::Layout;
use super::lookup::Table;
use super::rows::{Enumeration, Row};
use super::writer::{self, Family, Writer, WriterSet};

/// The table's spelling of an event that a user names, perhaps as `gc-start` or `EVENT_GC_START`.
pub(crate) fn event_name(given: &str) -> String {
    let name = given.to_ascii_uppercase().replace('-', "_");
    name.strip_prefix("EVENT_").unwrap_or(&name).to_owned()
}

impl Layout<'_> {
    /// Whether a user who gives this name or tag means this event.
    pub(crate) fn is_called(&self, given: &str) -> bool {
        self.name == event_name(given) || given.parse() == Ok(self.tag)
    }
}

impl Table {
    pub(crate) fn newest(&self, family: Family) -> Option<Writer> {
        self.writers.iter().copied().rfind(|w| w.family() == family)
    }

    /// The names of all events, by the tag of their newest layout. A layout of GHC wins over others.
    pub(crate) fn event_names(&self) -> Vec<&str> {
        let names: BTreeSet<_> = self.rows.iter().map(|row| row.name.as_str()).collect();
        let recency = |row: &&Row| {
            let start = row.writers.starts().max();
            start.map(|writer| (writer.family() == Family::Ghc, writer))
        };
        let newest = |name| self.rows_named(name).into_iter().max_by_key(recency);
        let mut names = Vec::from_iter(names);
        names.sort_by_cached_key(|name| newest(name).map(|row| row.tag));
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
        let named = self.writers.iter().copied();
        named.filter(|&writer| set.contains(writer)).collect()
    }

    /// The named writers among `set` or, if it is newer than them all, the start of each range.
    pub(super) fn writers_or_starts(&self, set: &WriterSet) -> Vec<Writer> {
        match self.writers_in(set) {
            named if named.is_empty() => set.starts().collect(),
            named => named,
        }
    }

    /// Every row, each as the newest named writer of its first family has it.
    #[cfg(test)]
    pub(crate) fn revisions<'t>(&'t self) -> Vec<Layout<'t>> {
        let newest = |set| Writer::newest_of_first_family(&self.writers_or_starts(set));
        let resolve = |row: &'t Row| Some(self.resolve(row, newest(&row.writers)?));
        self.rows.iter().filter_map(resolve).collect()
    }

    pub(crate) fn enumerations(&self) -> &[Enumeration] {
        &self.enumerations
    }

    /// The named writers whose header declares exactly these tags and sizes (65535 for variable).
    pub(crate) fn writers_fitting(&self, declarations: &[(u16, u16)]) -> Vec<Writer> {
        let wanted = BTreeSet::from_iter(declarations);
        let fits = |&writer: &Writer| {
            let declaration = |row: &Row| (row.tag, self.declared_size(row, writer).to_wire());
            self.rows_of(writer)
                .all(|row| wanted.contains(&declaration(row)))
                && self.rows_of(writer).count() == wanted.len()
        };
        self.writers.iter().copied().filter(fits).collect()
    }

    /// Puts writers in prose: `GHC 9.6.5 to 9.6.7, 9.8.2 to 9.15`.
    pub(crate) fn describe(&self, writers: &[Writer]) -> String {
        writer::describe(writers, &self.writers)
    }
}
