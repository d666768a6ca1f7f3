//! What an implementation got right and what it got wrong, over many logs.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::oddity::ALL_ONES;
use super::support::{Feature, Support};
use super::trigger::Trigger;
use crate::spec::vector::Vector;
use crate::suite::conform::failure::{Failure, Symptom};
use crate::suite::conform::run::Outcome;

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
    pub(super) fn is_unsupported(&self, vector: &Vector, failure: &Failure) -> bool {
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
}
