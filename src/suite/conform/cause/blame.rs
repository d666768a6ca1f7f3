//! Decides which trigger is to blame, by comparing what failed with what passed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::evidence::{Clue, Evidence, Scope};
use super::oddity::{OF_POSITION, PHRASES};
use super::trigger::Trigger;

/// The names of some events. `None` is the header.
type Events<'e> = HashSet<Option<&'e str>>;

/// For each trigger, the events that have had it and passed.
pub(super) struct Alibis<'e>(HashMap<Trigger<&'e str>, Events<'e>>);

impl<'e> Alibis<'e> {
    pub(super) fn new<E>(evidence: &'e Evidence<E>, scope: Scope) -> Self {
        let passed = match scope {
            Scope::Field => &evidence.read_right,
            _ => &evidence.survived,
        };
        let printed = Events::from_iter(evidence.read_right.iter().map(|it| it.event.as_deref()));
        let mut alibis: HashMap<_, Events<'_>> = HashMap::new();
        for had in passed {
            let event = had.event.as_deref();
            // An event that is skipped says nothing about how others are read.
            let is_read = event.is_none() || printed.contains(&event);
            for trigger in had.wider().filter(|it| is_read || it.event.is_some()) {
                alibis.entry(trigger).or_default().insert(event);
            }
        }
        Alibis(alibis)
    }

    fn has(&self, trigger: Trigger<&'e str>, event: Option<&'e str>) -> bool {
        (self.0.get(&trigger)).is_some_and(|events| events.contains(&event))
    }

    /// Of the triggers that are to blame, the simplest that explains the most clues.
    pub(super) fn culprit(&self, clues: impl Iterator<Item = &'e Clue>) -> Option<Trigger> {
        // For each trigger, the events in which it has only failed, and the clues that say so.
        let mut charges: HashMap<_, (Events<'_>, HashSet<_>)> = HashMap::new();
        for (index, clue) in clues.enumerate() {
            for suspect in &clue.suspects {
                let event = suspect.event.as_deref();
                let is_whole_field = |it: &Trigger<_>| it.event.is_none() || it.field.is_some();
                let triggers = suspect.wider().filter(|it| !self.has(*it, event));
                for trigger in
                    triggers.filter(|it| clue.scope != Scope::Field || is_whole_field(it))
                {
                    let (events, clues) = charges.entry(trigger).or_default();
                    events.insert(event);
                    clues.insert(index);
                }
            }
        }
        let guilty = charges
            .iter()
            .filter(|(it, (events, _))| self.is_guilty(**it, events));
        let best = guilty.min_by_key(|&(trigger, (_, clues))| {
            let parts = trigger.parts().iter().flatten().count();
            let strength = |with| PHRASES.iter().take_while(|it| it.0 != with).count();
            let is_odd = trigger.with.is_some();
            (
                Reverse(clues.len()),
                is_odd,
                parts,
                trigger.with.map(strength),
                trigger,
            )
        });
        Some(best?.0.owned())
    }

    /// A trigger that names no event must fail in two more `events` than it passes in.
    fn is_guilty(&self, trigger: Trigger<&'e str>, events: &Events<'e>) -> bool {
        // If it passes in some, an event that always fails may do so for a reason of its own.
        let needs_it = |&&event: &&Option<&'e str>| {
            trigger.with.is_some()
                && self.has(
                    Trigger {
                        with: None,
                        ..trigger
                    },
                    event,
                )
        };
        match self.0.get(&trigger) {
            _ if self.0.is_empty() || trigger.is_empty() => false,
            // After shrinking, any event is the last.
            _ if trigger.event.is_some() => {
                trigger.with.is_none_or(|it| !OF_POSITION.contains(&it))
            }
            None => events.len() >= 2 || events.contains(&None),
            Some(passing) => events.iter().filter(needs_it).count() >= passing.len() + 2,
        }
    }
}
