//! Which events and fields an implementation knows: those that it has printed at least once.

use std::collections::HashSet;

use crate::spec::vector::{Expected, Vector};
use crate::suite::conform::failure::{Failure, Symptom};

/// An event's name and tag, and perhaps a field of it.
pub(super) type Feature = (String, u16, Option<String>);

#[derive(Default)]
pub(super) struct Support {
    printed: HashSet<Feature>,
    /// The tags of all the events that it was given.
    tried: HashSet<u16>,
}

impl Support {
    /// Takes note of all in a log that was read and that none of its `failures` misses.
    pub(super) fn learn(&mut self, vector: &Vector, failures: &[Failure]) {
        let is_missing = |it: &&Failure| it.is_left_out || it.code == Symptom::MissingEvent;
        let missing = failures.iter().filter(is_missing);
        let missing: HashSet<_> = missing
            .flat_map(|it| it.places.iter().map(|&place| (place, it.part.as_deref())))
            .collect();
        let mut printed = HashSet::new();
        for event in (vector.events.iter()).filter(|it| !missing.contains(&(it.offset, None))) {
            let parts = event.fields.iter().map(|it| Some(&*it.name)).chain([None]);
            let parts = parts.filter(|&part| !missing.contains(&(event.offset, part)));
            printed.extend(parts.map(|part| (&*event.name, event.tag, part)));
        }
        let owned =
            |(name, tag, part): (&str, _, Option<&str>)| (name.into(), tag, part.map(Into::into));
        self.tried
            .extend(vector.events.iter().map(|event| event.tag));
        self.printed.extend(printed.into_iter().map(owned));
    }

    /// Whether it has printed no event, although it was given more kinds than one small log has.
    pub(super) fn is_blank(&self) -> bool {
        self.printed.is_empty() && self.tried.len() > 3
    }

    pub(super) fn has(&self, feature: &Feature) -> bool {
        self.printed.contains(feature)
    }

    /// What the implementation does not know, if that is all there is to this failure.
    pub(super) fn lacks(&self, vector: &Vector, failure: &Failure) -> Option<Feature> {
        let event = match failure.code {
            _ if failure.is_left_out => &vector.events[vector.position(failure.places[0])],
            // It cannot see what is wrong within an event that it skips.
            Symptom::AcceptsInvalid => {
                let is_subject = |event: &&Expected| Some(&event.name) == vector.event.as_ref();
                vector.events.iter().find(is_subject)?
            }
            _ => return None,
        };
        let feature = (event.name.clone(), event.tag, failure.part.clone());
        (!self.has(&feature)).then_some(feature)
    }
}
