//! Clues that have one cause, and when two such groups are one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::evidence::{Clue, Scope, Sightings, Stage};
use super::trigger::Trigger;
use crate::suite::conform::failure::{BLOCK_CAP, ORDER, Symptom};

/// So many causes that differ only in their event are taken for one. If they also share an oddity,
/// or a kind of writer, `SEVERAL` are enough.
const MANY: usize = 9;
pub(super) const SEVERAL: usize = 3;

pub(super) type Member<'e, E> = (&'e Clue, &'e Sightings<E>);

/// The clues that have one cause.
pub(crate) struct Group<'e, E> {
    pub(crate) scope: Scope,
    /// Each clue has one of these. If it is empty, nothing is known but how the logs fail.
    pub(crate) triggers: BTreeSet<Trigger>,
    /// Whether what has a trigger always fails.
    pub(super) is_certain: bool,
    /// Set if all that the clues share is a kind of writer.
    pub(super) stage: Option<Stage>,
    /// The one to show comes first.
    pub(crate) members: Vec<Member<'e, E>>,
    /// The index of the known failure that this is.
    pub(crate) known: Option<usize>,
}

/// A cause that is expected. Without a code, it is any way of losing events or the whole log.
#[derive(PartialEq)]
pub(crate) struct Known {
    pub(crate) code: Option<Symptom>,
    pub(crate) trigger: Trigger,
}

impl Known {
    pub(super) fn explains(&self, clue: &Clue) -> bool {
        let is_about_field = self.trigger.field.is_some() && self.code.is_none();
        let has_code = match self.code {
            Some(code) => code == clue.code,
            None => clue.scope == Scope::Events || is_about_field && clue.scope == Scope::Field,
        };
        has_code && clue.is_covered_by(&self.trigger)
    }
}

impl<'e, E> Group<'e, E> {
    pub(super) fn new(trigger: Trigger, is_certain: bool, members: Vec<Member<'e, E>>) -> Self {
        Group {
            scope: members[0].0.scope,
            triggers: [trigger].into(),
            is_certain,
            stage: None,
            members,
            known: None,
        }
    }

    pub(super) fn explains(&self, clue: &Clue) -> bool {
        let has_code = self.members.iter().any(|(own, _)| own.code == clue.code);
        let is_alike = match (self.scope, clue.scope) {
            (Scope::Events, Scope::Invalid) => has_code,
            (Scope::Unsupported, Scope::Invalid) => clue.lacks.is_some(),
            (Scope::Events, Scope::Events) => self.is_certain || has_code,
            (own, others) => own == others && has_code,
        };
        is_alike && self.triggers.iter().any(|it| clue.is_covered_by(it))
    }

    fn absorb(&mut self, other: Self) {
        self.is_certain &= other.is_certain;
        self.triggers.extend(other.triggers);
        self.members.extend(other.members);
    }

    /// The example is a crash if there is one, or else shows the commonest way to fail.
    pub(super) fn put_example_first(&mut self) {
        let mut counts = BTreeMap::new();
        for (clue, seen) in &self.members {
            *counts.entry(clue.code).or_insert(0) += seen.logs.len();
        }
        (self.members).sort_by_key(|(clue, seen)| {
            (
                seen.failure.rank() > 0,
                Reverse(counts[&clue.code]),
                clue.stage,
                seen.size,
            )
        });
    }

    pub(super) fn first(&self) -> (&Trigger, &'e Clue) {
        let trigger = self.triggers.first().expect("it has one");
        (trigger, self.members[0].0)
    }

    /// The oddity that all of its triggers have.
    pub(super) fn with(&self) -> Option<&str> {
        let mut all = self.triggers.iter().map(|trigger| trigger.with.as_deref());
        all.next()?
            .filter(|&first| all.all(|with| with == Some(first)))
    }

    /// How many logs show it.
    pub(crate) fn count(&self) -> usize {
        HashSet::<_>::from_iter(self.members.iter().flat_map(|(_, seen)| &seen.logs)).len()
    }

    /// Groups with the same key are one cause, such as all the wrong fields of one event.
    pub(super) fn key(&self) -> impl Ord + use<E> {
        let (trigger, clue) = self.first();
        let mut trigger = trigger.clone();
        if self.scope == Scope::Field {
            trigger = whole_field(trigger);
            trigger.field.take_if(|_| trigger.event.is_some());
        }
        // A reader that has lost its place in the vectors of one topic may fail them in any way.
        let is_lost = self.scope == Scope::Events
            && !clue.topic.is_empty()
            && self.members[0].1.failure.rank() > 0;
        let code = Some(clue.code).filter(|_| !is_lost);
        let is_vague = trigger.is_empty() || self.scope == Scope::Invalid;
        (
            self.scope,
            trigger,
            is_vague.then(|| (code, clue.topic.clone())),
        )
    }

    /// What this has in common with groups that may be one cause with it, and how many that takes.
    pub(super) fn likeness(&self) -> Option<(impl Ord + use<E>, usize)> {
        let (trigger, clue) = self.first();
        let is_header = trigger.with.iter().any(|it| it.starts_with("ghc-"));
        let (with, enough) = match self.scope {
            Scope::Invalid if clue.code == Symptom::AcceptsInvalid => return None,
            Scope::Invalid => (None, SEVERAL),
            _ if is_header => (Some(String::new()), 2),
            Scope::Events if trigger.with.is_some() => (trigger.with.clone(), SEVERAL),
            Scope::Events if !trigger.is_empty() => (None, MANY),
            Scope::Events => (Some(clue.topic.clone()), 1),
            _ if trigger.event.is_none() => return None,
            Scope::Field if self.is_certain && trigger.with.is_none() => return None,
            _ => (None, MANY),
        };
        Some(((self.scope, clue.code, with), enough))
    }

    /// What a list of known failures needs to expect this cause, and little else.
    pub(crate) fn as_known(&self) -> Vec<Known> {
        let fields = HashSet::<_>::from_iter(self.members.iter().map(|(it, _)| &it.guess.field));
        let mut all = BTreeSet::new();
        for (clue, _) in &self.members {
            let covering = self.triggers.iter().find(|it| clue.is_covered_by(it));
            let mut trigger = covering.cloned().unwrap_or_default();
            if clue.scope == Scope::Field && self.with().is_none() {
                trigger = whole_field(trigger);
            } else if clue.scope == Scope::Field && fields.len() == 1 {
                (trigger.field, trigger.kind) = (clue.guess.field.clone(), None);
            }
            // A reader that has lost its place may then fail in any way.
            let has_code = clue.scope != Scope::Events || trigger.is_empty();
            all.insert((trigger, has_code.then_some(clue.code)));
        }
        Vec::from_iter(
            all.into_iter()
                .map(|(trigger, code)| Known { code, trigger }),
        )
    }
}

/// One field is taken to have one bug, whichever values show it. So are the time, the
/// capability and the order of all events.
fn whole_field(mut trigger: Trigger) -> Trigger {
    match trigger.field.as_deref() {
        Some("time" | BLOCK_CAP | ORDER) => (trigger.event, trigger.with) = (None, None),
        _ if trigger.event.is_some() => trigger.with = None,
        _ => {}
    }
    trigger
}

/// Makes one of the groups that have the same key, if they are as many as it asks for.
pub(super) fn merge<'e, E, K: Ord>(
    groups: Vec<Group<'e, E>>,
    key: impl Fn(&Group<'e, E>) -> Option<(K, usize)>,
) -> Vec<Group<'e, E>> {
    let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for group in groups {
        by_key.entry(key(&group)).or_default().push(group);
    }
    let mut merged = Vec::new();
    for (key, mut alike) in by_key {
        // A trigger without an event has failed in at least two.
        let count: usize = alike
            .iter()
            .map(|it| 1 + usize::from(it.first().0.event.is_none() && it.scope == Scope::Events))
            .sum();
        if key.is_some_and(|(_, enough)| count >= enough) {
            alike
                .split_off(1)
                .into_iter()
                .for_each(|other| alike[0].absorb(other));
        }
        merged.extend(alike);
    }
    merged
}
