//! Turns the failures of one log into clues: for each, all that may be to blame.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::evidence::{Clue, Evidence, Scope, Stage};
use super::oddity::{self, OF_POSITION};
use super::trigger::Trigger;
use crate::spec::table::Family;
use crate::spec::vector::{Expected, Validity, Vector};
use crate::suite::conform::failure::{Failure, Symptom};
use crate::suite::conform::select::FRAMING;

/// The kinds of events under suspicion that are few enough to draw conclusions from.
const FEW: usize = 3;

/// The places of one failure that are looked at. They are as telling as a million.
const MOST_PLACES: usize = 1000;

/// How much a failure spoils, what to blame for want of evidence, and all that may be to blame.
type Suspicion = (Scope, Trigger, BTreeSet<Trigger>);

/// By offset, whether a missing event is one that the implementation knows.
type Missing = BTreeMap<usize, bool>;

impl<E: Clone> Evidence<E> {
    /// The clues in the `failures` of one log. If it is invalid, its `damage` may be known.
    pub(crate) fn clues_in<'f>(
        &self,
        vector: &Vector,
        failures: &'f [Failure],
        damage: Option<&str>,
    ) -> Vec<(Clue, &'f Failure)> {
        let mut missing = Missing::new();
        for failure in failures
            .iter()
            .filter(|it| it.code == Symptom::MissingEvent && it.part.is_none())
        {
            let is_known = !self.is_unsupported(vector, failure);
            missing.extend(failure.places.iter().map(|&place| (place, is_known)));
        }
        let events = &vector.events;
        let last_read = events
            .iter()
            .rposition(|it| !missing.contains_key(&it.offset));

        let mut clues = BTreeMap::new();
        for failure in failures {
            let at = |&place: &usize| {
                let index = vector.position(place);
                if let Some(part) = &failure.part {
                    Some(of_part(events, index, part))
                } else if self.is_unsupported(vector, failure) {
                    // After the first, a log that ends early says nothing about the events in it.
                    let own = of_event(&events[index].name);
                    let is_telling = index <= last_read.map_or(0, |last| last + 1);
                    is_telling.then(|| (Scope::Unsupported, own.clone(), [own].into()))
                } else {
                    of_lost_event(vector, index, &missing)
                }
            };
            let suspicions = match vector.validity {
                Validity::Invalid => vec![of_damage(vector, damage)],
                _ if failure.places.is_empty() => vec![of_whole_log(vector)],
                _ => failure
                    .places
                    .iter()
                    .take(MOST_PLACES)
                    .filter_map(at)
                    .collect(),
            };
            clues.extend(
                suspicions
                    .into_iter()
                    .map(|it| (self.clue(vector, failure, it), failure)),
            );
        }
        let mut clues = Vec::from_iter(clues);
        clues.sort_by_key(|(_, failure)| failure.offset);
        clues
    }

    fn clue(&self, vector: &Vector, failure: &Failure, suspicion: Suspicion) -> Clue {
        let (scope, mut guess, suspects) = suspicion;
        let topic = vector.name.split('/').next().unwrap_or_default();
        // If a log fails by its size or its pauses, it is mere chance which events are in it.
        let is_long = topic.is_empty() && vector.events.len() > 8 && failure.places.is_empty();
        let is_chance = scope == Scope::Events && (is_long || !vector.pauses.is_empty());
        let is_about_framing = vector.event.is_none() && FRAMING.contains(&topic);
        if is_chance || (scope == Scope::Events && is_about_framing) {
            guess = Trigger::default();
        }
        let events = BTreeSet::from_iter(suspects.iter().flat_map(|it| &it.event));
        let modern = "ghc-7.1".parse().expect("it is a writer's name");
        let stage = match vector.writer {
            _ if scope == Scope::Invalid => Stage::Invalid,
            Some(writer) if writer.family() != Family::Ghc => Stage::OtherRuntime,
            Some(writer) if writer < modern => Stage::OldGhc,
            _ if events.len() > FEW || is_chance => Stage::ManySuspects,
            _ => Stage::FewSuspects,
        };
        Clue {
            stage,
            scope,
            code: failure.code,
            topic: if guess.is_empty() { topic } else { "" }.into(),
            suspects,
            guess,
            lacks: self.support.lacks(vector, failure),
        }
    }
}

fn of_event(name: &str) -> Trigger {
    Trigger {
        event: Some(name.into()),
        ..Trigger::default()
    }
}

fn of_damage(vector: &Vector, damage: Option<&str>) -> Suspicion {
    let damage = damage.unwrap_or_else(|| oddity::damage_of_log(vector.bytes.as_deref()));
    let (guess, subject) = (
        Trigger::of_log(damage),
        vector.event.as_deref().map(of_event),
    );
    (
        Scope::Invalid,
        guess.clone(),
        subject.into_iter().chain([guess]).collect(),
    )
}

fn of_whole_log(vector: &Vector) -> Suspicion {
    let all = (0..vector.events.len()).flat_map(|index| Trigger::all_of(&vector.events, index));
    let all: HashSet<_> = all
        .filter(|it| it.with.is_none_or(|it| !OF_POSITION.contains(&it)))
        .collect();
    let suspects = all
        .iter()
        .map(Trigger::owned)
        .chain(vector.writer.map(Trigger::of_log));
    let guess = vector.event.as_deref().map(of_event).unwrap_or_default();
    (Scope::Events, guess, suspects.collect())
}

fn of_part(events: &[Expected], index: usize, part: &str) -> Suspicion {
    let own = Trigger {
        field: Some(part.into()),
        ..of_event(&events[index].name)
    };
    let all = Trigger::all_of(events, index).into_iter();
    let suspects = all.filter(|it| own.covers(it)).map(|it| it.owned());
    (
        Scope::Field,
        own.clone(),
        suspects.chain([own.clone()]).collect(),
    )
}

/// The fault is in the first event that is lost, or since the last that was read. The events that
/// are lost after it say nothing more.
fn of_lost_event(vector: &Vector, index: usize, missing: &Missing) -> Option<Suspicion> {
    let (events, is_known) = (&vector.events, |event: &Expected| {
        missing.get(&event.offset)
    });
    let before = events[..index]
        .iter()
        .rposition(|it| is_known(it) != Some(&false));
    if before.is_some_and(|before| is_known(&events[before]).is_some()) {
        return None;
    }
    let first = before.unwrap_or(0);
    let suspects = (first..=index).flat_map(|at| Trigger::all_of(events, at));
    let is_subject = |event: &&Expected| Some(&event.name) == vector.event.as_ref();
    let subject = events[first..index]
        .iter()
        .find(is_subject)
        .unwrap_or(&events[index]);
    Some((
        Scope::Events,
        of_event(&subject.name),
        suspects.map(|it| it.owned()).collect(),
    ))
}
