//! Chooses vectors by name, event and writer.

use anyhow::{Result, ensure};

use super::catalogue::{self, Case};
use super::pattern;
use crate::spec::table::{Table, Writer, WriterSet, event_name};
use crate::spec::vector::{self, Expected, Vector, deep};

/// Every vector, those of the reported faults last.
pub(crate) fn all(table: &Table) -> Result<Vec<Vector>> {
    let mut vectors = vector::suite(table)?;
    vectors.extend(deep::all()?);
    vectors.extend(
        catalogue::all()
            .iter()
            .filter_map(|report| match &report.case {
                Case::Log(vector) => Some(Vector::clone(vector)),
                Case::Files(_) => None,
            }),
    );
    Ok(vectors)
}

/// A vector is chosen if it fits one item of each list that is not empty.
pub(crate) struct Selection<'a> {
    pub(crate) names: &'a [String],
    pub(crate) events: &'a [String],
    pub(crate) writers: Option<&'a WriterSet>,
}

impl Selection<'_> {
    pub(crate) fn is_all(&self) -> bool {
        self.names.is_empty() && self.events.is_empty() && self.writers.is_none()
    }

    /// Fails at a name or an event that no vector has, which would otherwise pass unseen.
    pub(crate) fn of<'v>(&self, vectors: &'v [Vector]) -> Result<Vec<&'v Vector>> {
        // A reader of eventlogs is not tried on deep profiles, whatever its pattern's `*` would match.
        let has_name = |vector: &Vector, name: &String| {
            pattern::matches(name, &vector.name)
                && (!vector.is_deep() || name.starts_with(deep::PREFIX))
        };
        let has_event = |vector: &Vector, event: &String| {
            let name = event_name(event);
            let Some(subject) = vector.event.as_deref() else {
                return false;
            };
            let has_tag = |own: &Expected| own.name == subject && event.parse() == Ok(own.tag);
            subject == name || vector.events.iter().any(has_tag)
        };
        for name in self.names {
            ensure!(
                vectors.iter().any(|vector| has_name(vector, name)),
                "no vector is named {name:?}; `evlog conform --list` shows the names"
            );
        }
        for event in self.events {
            ensure!(
                vectors.iter().any(|vector| has_event(vector, event)),
                "no vector is about {event:?}; `evlog table` shows the events"
            );
        }
        let stand_ins = self
            .writers
            .map_or_else(Vec::new, |set| stand_ins(set, vectors));
        let is_chosen = |vector: &&Vector| {
            (self.names.is_empty() && !vector.is_deep()
                || self.names.iter().any(|name| has_name(vector, name)))
                && (self.events.is_empty()
                    || self.events.iter().any(|event| has_event(vector, event)))
                && (self.writers.is_none_or(|set| is_of(vector, set))
                    || stand_ins
                        .iter()
                        .any(|writer| vector.writers.contains(writer)))
        };
        let chosen: Vec<_> = vectors.iter().filter(is_chosen).collect();
        ensure!(!chosen.is_empty(), "no vector fits all of these options");
        Ok(chosen)
    }
}

/// A range of GHCs holds the Edens of those versions too, but does not ask for Eden's own events.
fn is_of(vector: &Vector, set: &WriterSet) -> bool {
    let is_named = |family| set.starts().any(|start| start.family() == family);
    vector
        .writers
        .iter()
        .any(|&writer| set.contains(writer) && is_named(writer.family()))
}

/// For each range that holds no writer of the table, the last before it, whose rows it has.
fn stand_ins(set: &WriterSet, vectors: &[Vector]) -> Vec<Writer> {
    let stand_in = |start: Writer| {
        let known = vectors
            .iter()
            .flat_map(|vector| vector.writers.iter().copied());
        let kin = known.filter(|writer| writer.family() == start.family());
        let next = kin.clone().filter(|&writer| writer >= start).min();
        let is_empty = next.is_none_or(|next| !set.contains(next));
        kin.filter(|&writer| is_empty && writer < start).max()
    };
    set.starts().filter_map(stand_in).collect()
}
