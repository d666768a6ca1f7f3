//! Chooses vectors by name, event and writer.

use anyhow::{Result, ensure};

use super::catalogue::{self, Case};
use super::pattern;
use super::vector::{self, Vector, deep};
use crate::table::{Table, WriterSet};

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
            let event = event.to_ascii_uppercase();
            vector.event.as_deref() == Some(event.strip_prefix("EVENT_").unwrap_or(&event))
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
        let is_chosen = |vector: &&Vector| {
            (self.names.is_empty() && !vector.is_deep()
                || self.names.iter().any(|name| has_name(vector, name)))
                && (self.events.is_empty()
                    || self.events.iter().any(|event| has_event(vector, event)))
                && self.writers.is_none_or(|set| is_of(vector, set))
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
