//! Chooses vectors by name, event and writer.

use anyhow::{Result, ensure};
use wildmatch::WildMatchPattern;

use super::reported::{self, Case};
use crate::spec::table::{Table, Writer, WriterSet, event_name};
use crate::spec::vector::{self, Expected, Vector, deep};

/// Every vector, those of the reported faults last.
pub(crate) fn all(table: &Table) -> Result<Vec<Vector>> {
    let mut vectors = vector::suite(table)?;
    vectors.extend(deep::all()?);
    for fault in reported::all() {
        if let Case::Log(vector) = &fault.case
            && vector.name.starts_with(reported::PREFIX)
        {
            vectors.push(Vector::clone(vector));
        }
    }
    Ok(vectors)
}

/// A name in which `*` stands for any characters. `?` is no wildcard, so NUL takes its place.
pub(super) type Pattern = WildMatchPattern<'*', '\0'>;

/// The topics of the vectors that every reader needs, whichever events it knows.
pub(super) const FRAMING: [&str; 8] = [
    "block", "cut", "header", "large", "length", "pieces", "restart", "unknown",
];

/// The name that a vector had in the first release, if that was another. Stored lists have it.
pub(super) fn first_name(name: &str) -> Option<String> {
    Some(format!("real/{}", name.strip_prefix("probe/")?))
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
        for name in self.names {
            ensure!(
                vectors.iter().any(|vector| has_name(vector, name)),
                "no vector is named {name:?}; `evlog conform --list` shows the names"
            );
        }
        for event in self.events {
            ensure!(
                vectors.iter().any(|vector| is_about(vector, event)),
                "no vector is about {event:?}; `evlog table` shows the events"
            );
        }
        let stand_ins = self.writers.map(|set| stand_ins(set, vectors));
        let is_chosen = |vector: &&Vector| {
            let is_unnamed = self.names.is_empty() && !vector.is_deep();
            let topic = vector.name.split('/').next();
            let is_framing =
                vector.event.is_none() && topic.is_some_and(|it| FRAMING.contains(&it));
            let has_writer = |set| {
                let mut stand_ins = stand_ins.iter().flatten();
                is_of(vector, set) || stand_ins.any(|writer| vector.writers.contains(writer))
            };
            (is_unnamed || self.names.iter().any(|name| has_name(vector, name)))
                && (self.events.is_empty()
                    || is_framing
                    || self.events.iter().any(|it| is_about(vector, it)))
                && self.writers.is_none_or(has_writer)
        };
        let chosen: Vec<_> = vectors.iter().filter(is_chosen).collect();
        ensure!(!chosen.is_empty(), "no vector fits all of these options");
        Ok(chosen)
    }
}

/// A reader of eventlogs is not tried on deep profiles, whatever its pattern's `*` would match.
fn has_name(vector: &Vector, pattern: &str) -> bool {
    let first_name = first_name(&vector.name).filter(|_| pattern.contains("probe"));
    let mut names = first_name.iter().chain([&vector.name]);
    names.any(|name| Pattern::new(pattern).matches(name))
        && (!vector.is_deep() || pattern.starts_with(deep::PREFIX))
}

/// `event` is a name or a tag.
fn is_about(vector: &Vector, event: &str) -> bool {
    vector.event.as_ref().is_some_and(|subject| {
        let has_tag = |own: &Expected| own.name == *subject && event.parse() == Ok(own.tag);
        *subject == event_name(event) || vector.events.iter().any(has_tag)
    })
}

/// A range of GHCs includes the Edens of those versions, but does not ask for Eden's own events.
fn is_of(vector: &Vector, set: &WriterSet) -> bool {
    let is_named = |family| set.starts().any(|start| start.family() == family);
    let fits = |&writer: &Writer| set.contains(writer) && is_named(writer.family());
    vector.writers.iter().any(fits)
}

/// A release that the table does not name, such as `ghc-9.6.99`, has the layouts of the last one
/// before it. This finds that one for each range that includes no named writer.
fn stand_ins(set: &WriterSet, vectors: &[Vector]) -> Vec<Writer> {
    let stand_in = |start: Writer| {
        let known = vectors.iter().flat_map(|vector| &vector.writers).copied();
        let family = known.filter(|writer| writer.family() == start.family());
        let next = family.clone().filter(|&writer| writer >= start).min();
        let is_empty = next.is_none_or(|next| !set.contains(next));
        family.filter(|&writer| is_empty && writer < start).max()
    };
    set.starts().filter_map(stand_in).collect()
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn a_star_is_any_characters_and_the_rest_is_literal() {
        for pattern in ["*", "a/b/c", "a/*", "*/c", "a/*/c", "*b*", "a**c", "a/b/c*"] {
            assert!(Pattern::new(pattern).matches("a/b/c"), "{pattern}");
        }
        for pattern in ["", "a", "a/b", "*/b", "*c*b*", "a/b*b/c", "a.b.c", "a/?/c"] {
            assert!(!Pattern::new(pattern).matches("a/b/c"), "{pattern}");
        }
    }
}
