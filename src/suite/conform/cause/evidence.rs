//! What an implementation got right and what it got wrong, over many logs.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::oddity::{self, ALL_ONES, OF_POSITION};
use super::support::{Feature, Support};
use super::trigger::Trigger;
use crate::spec::table::Family;
use crate::spec::vector::{Validity, Vector};
use crate::suite::conform::failure::{Failure, Symptom};
use crate::suite::conform::run::Outcome;
use crate::suite::conform::select::FRAMING;

/// The events under suspicion that are few enough to draw conclusions from.
const FEW: usize = 3;

/// How much of a log a failure spoils.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Scope {
    /// Events are lost, or the whole log is.
    Events,
    /// One part of an event that was otherwise read.
    Field,
    /// An event that the implementation has never printed.
    Unsupported,
    /// The log was invalid.
    Invalid,
}

/// Failures are explained in this order, so that the clearest ones name the causes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    FewSuspects,
    ManySuspects,
    OldGhc,
    OtherRuntime,
    Invalid,
}

/// What one failure says about its cause.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Clue {
    pub(super) stage: Stage,
    pub(crate) scope: Scope,
    pub(crate) code: Symptom,
    /// One of these is to blame.
    pub(super) suspects: BTreeSet<Trigger>,
    /// What to blame if the evidence points at none of them.
    pub(super) guess: Trigger,
    /// The first part of the vector's name.
    pub(super) topic: String,
    pub(super) lacks: Option<Feature>,
}

impl Clue {
    /// The event under suspicion that has this trigger.
    pub(crate) fn event_with(&self, trigger: &Trigger) -> Option<String> {
        self.suspects
            .iter()
            .find(|it| trigger.covers(it))?
            .event
            .clone()
    }

    pub(crate) fn is_covered_by(&self, trigger: &Trigger) -> bool {
        !trigger.is_empty() && self.suspects.iter().any(|it| trigger.covers(it))
    }
}

/// The logs that gave one clue.
pub(crate) struct Sightings<E> {
    pub(super) logs: Vec<usize>,
    /// The smallest of them, by its number of events and then of bytes.
    pub(super) size: (usize, usize),
    pub(crate) example: E,
    pub(crate) failure: Failure,
}

/// `E` is what the caller needs to find a log again.
pub(crate) struct Evidence<E> {
    pub(super) support: Support,
    /// What did not stop the implementation, and what it read right.
    pub(super) survived: HashSet<Trigger>,
    pub(super) read_right: HashSet<Trigger>,
    pub(super) clues: BTreeMap<Clue, Sightings<E>>,
}

impl<E: Clone> Evidence<E> {
    pub(crate) fn new() -> Self {
        Evidence {
            support: Support::default(),
            survived: HashSet::new(),
            read_right: HashSet::new(),
            clues: BTreeMap::new(),
        }
    }

    /// Records what went right in some logs.
    pub(crate) fn learn<'a>(&mut self, logs: impl IntoIterator<Item = (&'a Vector, &'a Outcome)>) {
        let is_read =
            |it: &Outcome| it.is_read && it.failures.iter().all(|it| !it.places.is_empty());
        let logs = Vec::from_iter(logs.into_iter().filter(|(_, outcome)| is_read(outcome)));
        (logs.iter()).for_each(|(vector, it)| self.support.learn(vector, &it.failures));
        (logs.iter()).for_each(|(vector, it)| self.clear(vector, &it.failures));
    }

    /// Clears of suspicion what is not among the `failures` of a log.
    fn clear(&mut self, vector: &Vector, failures: &[Failure]) {
        let wrong = failures
            .iter()
            .flat_map(|it| it.places.iter().map(|&at| (at, it.part.as_deref())));
        let (wrong, events): (HashSet<_>, _) = (wrong.collect(), &vector.events);
        let is_lost = |index: usize| wrong.contains(&(events[index].offset, None));
        let is_unknown = |index: usize| {
            let (name, tag) = (events[index].name.clone(), events[index].tag);
            !self.support.has(&(name, tag, None))
        };
        let (mut survived, mut read_right) = (HashSet::new(), HashSet::new());
        // Only the next event that the implementation knows shows that it has kept its place.
        let mut next_is_read = events.last().is_some() && !is_lost(events.len() - 1);
        for index in (0..events.len()).rev() {
            let mut triggers = Trigger::all_of(events, index);
            // A number with every bit set survives a conversion that saturates, and so proves little.
            let full = Vec::from_iter(
                triggers
                    .iter()
                    .filter(|it| it.with == Some(ALL_ONES))
                    .map(|it| it.field),
            );
            triggers
                .retain(|it| !full.contains(&it.field) || it.with.is_none_or(|it| it == ALL_ONES));
            let is_skipped = is_lost(index) && is_unknown(index);
            if next_is_read && (is_skipped || !is_lost(index)) {
                survived.extend(&triggers);
            }
            if !is_lost(index) {
                triggers.retain(|it| !wrong.contains(&(events[index].offset, it.field)));
                read_right.extend(triggers);
            }
            next_is_read = if is_skipped {
                next_is_read
            } else {
                !is_lost(index)
            };
        }
        self.survived
            .extend(survived.iter().map(Trigger::<&str>::owned));
        self.survived.extend(vector.writer.map(Trigger::of_log));
        self.read_right
            .extend(read_right.iter().map(Trigger::owned));
    }

    /// Whether a partial implementation may fail so. One that prints no event at all may not.
    pub(crate) fn is_excused(&self, vector: &Vector, failure: &Failure) -> bool {
        !self.support.is_blank() && self.is_unsupported(vector, failure)
    }

    /// Whether a failure is only that the implementation does not know an event or a field.
    fn is_unsupported(&self, vector: &Vector, failure: &Failure) -> bool {
        self.support.lacks(vector, failure).is_some()
    }

    /// The names of the events, and of the fields as in `STOP_THREAD.info`, that it does not know.
    pub(crate) fn unsupported(&self) -> Vec<String> {
        let lacked = self.clues.keys().flat_map(|clue| &clue.lacks);
        let names = lacked
            .filter(|it| !self.support.has(it))
            .map(|it| match it {
                (event, _, None) => event.clone(),
                (event, _, Some(field)) => format!("{event}.{field}"),
            });
        Vec::from_iter(BTreeSet::from_iter(names))
    }

    /// Records a clue from the log with this `number`.
    pub(crate) fn add(
        &mut self,
        number: usize,
        example: &E,
        vector: &Vector,
        clue: Clue,
        failure: &Failure,
    ) {
        let size = (
            vector.events.len(),
            vector.bytes.as_ref().map_or(0, Vec::len),
        );
        let new = |logs| Sightings {
            logs,
            size,
            example: example.clone(),
            failure: failure.clone(),
        };
        let seen = self.clues.entry(clue).or_insert_with(|| new(Vec::new()));
        if size < seen.size {
            *seen = new(std::mem::take(&mut seen.logs));
        }
        seen.logs.push(number);
    }

    /// Counts one more log for the cause that has this `trigger`.
    pub(crate) fn count(&mut self, number: usize, trigger: &Trigger) {
        let is_it = |clue: &Clue| clue.scope == Scope::Events && clue.is_covered_by(trigger);
        if let Some((_, seen)) = self.clues.iter_mut().find(|(clue, _)| is_it(clue)) {
            seen.logs.push(number);
        }
    }

    /// The clues in the `failures` of one log. If it is invalid, its `damage` may be known.
    pub(crate) fn clues_in<'f>(
        &self,
        vector: &Vector,
        failures: &'f [Failure],
        damage: Option<&str>,
    ) -> Vec<(Clue, &'f Failure)> {
        let events = &vector.events;
        let missing = failures
            .iter()
            .filter(|it| it.code == Symptom::MissingEvent && it.part.is_none());
        // By offset, whether a missing event is one that the implementation knows.
        let mut is_known = BTreeMap::new();
        for failure in missing {
            let known = !self.is_unsupported(vector, failure);
            is_known.extend(failure.places.iter().map(|&place| (place, known)));
        }
        let is_read = |index: &usize| !is_known.contains_key(&events[*index].offset);
        let last_read = (0..events.len()).rfind(is_read);

        let mut clues = BTreeMap::new();
        for failure in failures {
            let clue = |scope, guess, suspects| self.clue(vector, failure, scope, guess, suspects);
            let event = |name: &str| Trigger {
                event: Some(name.to_owned()),
                ..Trigger::default()
            };
            if vector.validity == Validity::Invalid {
                let damage =
                    damage.unwrap_or_else(|| oddity::damage_of_log(vector.bytes.as_deref()));
                let guess = Trigger::of_log(damage);
                let suspects = vector
                    .event
                    .iter()
                    .map(|it| event(it))
                    .chain([guess.clone()]);
                clues.insert(clue(Scope::Invalid, guess, suspects.collect()), failure);
                continue;
            } else if failure.places.is_empty() {
                let all = (0..events.len()).flat_map(|index| Trigger::all_of(events, index));
                let all = all.filter(|it| it.with.is_none_or(|it| !OF_POSITION.contains(&it)));
                let mut suspects =
                    BTreeSet::from_iter(HashSet::<_>::from_iter(all).iter().map(Trigger::owned));
                suspects.extend(vector.writer.map(Trigger::of_log));
                let guess = vector.event.as_deref().map(event).unwrap_or_default();
                clues.insert(clue(Scope::Events, guess, suspects), failure);
            }
            // A thousand are as telling as a million.
            for index in failure
                .places
                .iter()
                .take(1000)
                .map(|&place| vector.position(place))
            {
                let mut own = event(&events[index].name);
                let clue = if failure.part.is_some() {
                    own.field.clone_from(&failure.part);
                    let all = Trigger::all_of(events, index).into_iter();
                    let suspects = all.filter(|it| own.covers(it)).map(|it| it.owned());
                    let suspects = suspects.chain([own.clone()]).collect();
                    clue(Scope::Field, own, suspects)
                } else if self.is_unsupported(vector, failure) {
                    // After the first, a log that ends early says nothing about the events in it.
                    if index > last_read.map_or(0, |last| last + 1) {
                        continue;
                    }
                    clue(Scope::Unsupported, own.clone(), [own].into())
                } else {
                    // The fault is in the first event that is lost, or since the last that was read.
                    let is_skipped = |&at: &usize| is_known.get(&events[at].offset) == Some(&false);
                    let before = (0..index).rfind(|at| !is_skipped(at));
                    if before.is_some_and(|before| !is_read(&before)) {
                        continue;
                    }
                    let first = before.unwrap_or(0);
                    let all = (first..=index).flat_map(|at| Trigger::all_of(events, at));
                    let subject = vector.event.as_deref();
                    let subject =
                        subject.filter(|&it| events[first..index].iter().any(|e| e.name == it));
                    let suspects = all.map(|it| it.owned()).collect();
                    clue(Scope::Events, subject.map_or(own, event), suspects)
                };
                clues.insert(clue, failure);
            }
        }
        let mut clues = Vec::from_iter(clues);
        clues.sort_by_key(|(_, failure)| failure.offset);
        clues
    }

    fn clue(
        &self,
        vector: &Vector,
        failure: &Failure,
        scope: Scope,
        mut guess: Trigger,
        suspects: BTreeSet<Trigger>,
    ) -> Clue {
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
