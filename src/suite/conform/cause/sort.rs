//! Finds the fewest triggers that explain the clues.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::blame::Alibis;
use super::evidence::{Clue, Evidence, Scope, Stage};
use super::group::{Group, Known, Member, SEVERAL, merge};
use super::trigger::Trigger;

impl<E> Evidence<E> {
    /// The causes, the worst first. If the implementation may be `partial`, what it does not know
    /// is none.
    pub(crate) fn sort(&self, known: &[Known], partial: bool) -> Vec<Group<'_, E>> {
        let mut left = Vec::from_iter(self.clues.iter().filter(|(clue, _)| match &clue.lacks {
            Some(feature) if self.support.has(feature) => clue.scope != Scope::Unsupported,
            Some(_) => !partial || self.support.is_blank(),
            None => true,
        }));
        // No list excuses an implementation that reads nothing at all.
        let is_hopeless = self.survived.is_empty() || self.support.is_blank();
        let known = if is_hopeless { &[] } else { known };
        let mut expected = Vec::new();
        for (index, entry) in known.iter().enumerate() {
            let members = take(&mut left, |clue| entry.explains(clue));
            expected.extend((!members.is_empty()).then(|| Group {
                known: Some(index),
                ..Group::new(entry.trigger.clone(), false, members)
            }));
        }
        let mut groups: Vec<Group<'_, E>> = Vec::new();
        while let Some(stage) = left.iter().map(|(clue, _)| clue.stage).min() {
            let mut members = take(&mut left, |clue| clue.stage == stage);
            for group in &mut groups {
                let explained = take(&mut members, |clue| group.explains(clue));
                group.members.extend(explained);
            }
            groups.extend(self.explain(stage, members));
        }
        let mut groups = merge(groups, |group| {
            group.likeness().filter(|_| group.stage.is_none())
        });
        for group in &mut groups {
            let (trigger, clue) = group.first();
            let is_listed = |it: &Known| it.trigger == *trigger && it.code == Some(clue.code);
            group.known = known.iter().position(is_listed);
        }
        groups.extend(expected);
        groups.iter_mut().for_each(Group::put_example_first);
        groups.sort_by_cached_key(|it| (it.members[0].1.failure.rank(), Reverse(it.count())));
        groups
    }

    fn explain<'e>(&'e self, stage: Stage, mut members: Vec<Member<'e, E>>) -> Vec<Group<'e, E>> {
        let mut groups = Vec::new();
        for scope in [Scope::Events, Scope::Field] {
            if stage == Stage::ManySuspects || members.iter().all(|(it, _)| it.scope != scope) {
                continue;
            }
            let alibis = Alibis::new(self, scope);
            let is_open = |clue: &Clue| clue.scope == scope;
            while let Some(it) =
                alibis.culprit(members.iter().map(|it| it.0).filter(|it| is_open(it)))
            {
                let covered = take(&mut members, |clue| {
                    is_open(clue) && clue.is_covered_by(&it)
                });
                groups.push(Group::new(it, true, covered));
            }
        }
        groups.extend(members.into_iter().map(|member| self.guess(member)));
        let groups = merge(merge_by_event(groups), |group| Some((group.key(), 1)));
        if !matches!(stage, Stage::OldGhc | Stage::OtherRuntime) || groups.len() < SEVERAL {
            return groups;
        }
        let mut all = merge(groups, |_| Some(((), 1)));
        all[0].stage = Some(stage);
        all
    }

    /// The group of a clue that no trigger explains.
    fn guess<'e>(&self, member @ (clue, _): Member<'e, E>) -> Group<'e, E> {
        // If nothing at all was read, no event is to blame.
        let is_hopeless = match clue.scope {
            Scope::Events => self.survived.is_empty(),
            scope => scope == Scope::Unsupported && self.support.is_blank(),
        };
        if is_hopeless {
            return Group::new(Trigger::default(), true, vec![member]);
        }
        Group::new(
            clue.guess.clone(),
            clue.scope == Scope::Unsupported,
            vec![member],
        )
    }
}

/// If an event is lost for no reason that can be seen, or for several, its oddities are chance.
fn merge_by_event<E>(groups: Vec<Group<'_, E>>) -> Vec<Group<'_, E>> {
    let event = |group: &Group<'_, E>| {
        let (trigger, clue) = group.first();
        trigger
            .event
            .clone()
            .filter(|_| clue.scope == Scope::Events)
    };
    let puzzles = HashSet::<_>::from_iter(groups.iter().filter(|it| !it.is_certain).map(event));
    merge(groups, |group| {
        let is_puzzle = puzzles.contains(&event(group));
        Some((event(group)?, if is_puzzle { 2 } else { SEVERAL }))
    })
}

fn take<'e, E>(members: &mut Vec<Member<'e, E>>, is: impl Fn(&Clue) -> bool) -> Vec<Member<'e, E>> {
    members.extract_if(.., |(clue, _)| is(clue)).collect()
}
