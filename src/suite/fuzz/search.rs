//! The loop: draw logs, run them, shrink those that stop the implementation, and steer away.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;

use super::case::Case;
use super::menu::Menu;
use super::report::{Findings, Found, Listed};
use super::shrink::shrink;
use crate::io::progress::Progress;
use crate::io::words::counted;
use crate::spec::generate::Fault;
use crate::spec::vector::{Role, Vector};
use crate::suite::conform::cause::{Clue, Evidence, Group, Known, Scope, Trigger, damage_of_fault};
use crate::suite::conform::failure::{Failure, Symptom};
use crate::suite::conform::known::KnownFailures;
use crate::suite::conform::run::{Implementation, Outcome};

/// How many logs are drawn at a time. It does not depend on `--jobs`, so that the logs do not.
const BATCH: usize = 32;

/// How many different failures it takes to avoid an oddity in every event.
const SURE: usize = 5;

pub(crate) struct Search<'a> {
    subject: Subject<'a>,
    menu: Menu,
    known: Vec<Known>,
    reasons: Vec<String>,
    partial: bool,
    evidence: Evidence<Arc<Case>>,
    /// What has stopped the implementation, and how. New logs do without it.
    avoided: BTreeSet<(Trigger, Symptom)>,
    causes: usize,
    runs: usize,
}

#[derive(Clone, Copy)]
struct Subject<'a> {
    tested: &'a Implementation,
    role: Role,
}

struct Tried {
    case: Arc<Case>,
    vector: Vector,
    outcome: Outcome,
}

impl Subject<'_> {
    /// Unless it is `patient`, a time-out shows only that the run took far longer than others.
    /// Returns `None` if the case has no place for its fault.
    fn run(self, case: &Case, patient: bool) -> Result<Option<Tried>> {
        let Some(vector) = case.vector() else {
            return Ok(None);
        };
        let time = self.tested.patience().filter(|_| !patient);
        let mut outcome =
            (self.tested).try_one(self.role, &vector, time.unwrap_or(self.tested.timeout))?;
        (outcome.failures)
            .retain(|it| it.code != Symptom::AcceptsInvalid || !case.has_subtle_fault());
        let case = Arc::new(case.clone());
        Ok(Some(Tried {
            case,
            vector,
            outcome,
        }))
    }
}

impl<'a> Search<'a> {
    /// `tested` must have one role.
    pub(crate) fn new(
        tested: &'a Implementation,
        menu: Menu,
        list: &KnownFailures,
        partial: bool,
    ) -> Self {
        let role = *tested.commands.keys().next().expect("it has a role");
        let (known, reasons) = list.causes(role);
        Search {
            subject: Subject { tested, role },
            menu,
            known,
            reasons,
            partial,
            evidence: Evidence::new(),
            avoided: BTreeSet::new(),
            causes: 0,
            runs: 0,
        }
    }

    /// Goes on until it has tried so many logs, or used so much time, or has nothing left to try.
    pub(crate) fn run(&mut self, runs: Option<usize>, time: Option<Duration>) -> Result<()> {
        let (started, subject) = (Instant::now(), self.subject);
        let has_time = || time.is_none_or(|time| started.elapsed() < time);
        let progress = Progress::new(1, "{spinner} {elapsed} {msg}");
        for batch in 1_usize.. {
            let count = runs.map_or(BATCH, |runs| BATCH.min(runs - self.runs));
            let cases = Vec::from_iter((0..count).map_while(|_| self.draw()));
            let both = |(index, (case, fault)): (usize, &(Case, _))| {
                let is_due = has_time() || (batch, index) == (1, 0);
                let Some(valid) = is_due
                    .then(|| subject.run(case, false))
                    .transpose()?
                    .flatten()
                else {
                    return Ok(None);
                };
                // Otherwise the fault might get the blame for something else.
                let is_read = valid
                    .outcome
                    .failures
                    .iter()
                    .all(|it| !it.places.is_empty());
                let faulty = Case {
                    fault: *fault,
                    ..case.clone()
                };
                let faulty = (fault.is_some() && is_read).then(|| subject.run(&faulty, false));
                Ok(Some((valid, faulty.transpose()?.flatten())))
            };
            let tried = cases.par_iter().enumerate().with_max_len(1).map(both);
            let tried = Vec::from_iter(tried.collect::<Result<Vec<_>>>()?.into_iter().flatten());
            if tried.is_empty() {
                break;
            }
            (self.evidence).learn(tried.iter().map(|(it, _)| (&it.vector, &it.outcome)));
            for (valid, faulty) in tried {
                self.runs += 1;
                [valid]
                    .into_iter()
                    .chain(faulty)
                    .try_for_each(|it| self.examine(it))?;
            }
            if batch.is_power_of_two() {
                self.steer();
            }
            let (logs, causes) = (counted(self.runs, "log"), counted(self.causes, "cause"));
            progress.tell(format!("tried {logs}, found {causes}"));
        }
        Ok(())
    }

    /// A case without what is avoided, or `None` if there seems to be none.
    fn draw(&mut self) -> Option<(Case, Option<(Fault, u64)>)> {
        (0..200).find_map(|_| {
            // The first logs are short, so that some pass and show what is innocent.
            let (mut case, fault) = self.menu.draw(4 + self.runs);
            let is_avoided =
                |had: &Trigger<&str>| self.avoided.iter().any(|(it, _)| it.covers(had));
            if !self.avoided.is_empty() {
                let events = case.vector()?.events;
                let mut has =
                    (0..).map(|index| Trigger::all_of(&events, index).iter().any(is_avoided));
                case.posts.retain(|_| has.next() == Some(false));
            }
            let is_avoided = |with: Trigger| self.avoided.iter().any(|(it, _)| *it == with);
            let fault =
                fault.filter(|&(fault, _)| !is_avoided(Trigger::of_log(damage_of_fault(fault))));
            let is_usable =
                !case.posts.is_empty() && !is_avoided(Trigger::of_log(case.format.writer));
            is_usable.then_some((case, fault))
        })
    }

    fn clues<'t>(&self, tried: &'t Tried) -> Vec<(Clue, &'t Failure)> {
        let damage = tried.case.fault.map(|(fault, _)| damage_of_fault(fault));
        (self.evidence).clues_in(&tried.vector, &tried.outcome.failures, damage)
    }

    /// The avoided trigger that explains a clue.
    fn explanation(&self, clue: &Clue) -> Option<&Trigger> {
        let mut avoided = self.avoided.iter();
        Some(
            &avoided
                .find(|(it, code)| *code == clue.code && clue.is_covered_by(it))?
                .0,
        )
    }

    /// A wrong field speaks for itself. If events are lost, shrinking has to show why.
    fn examine(&mut self, tried: Tried) -> Result<()> {
        let mut has_shrunk = false;
        for (clue, failure) in self.clues(&tried) {
            if clue.scope != Scope::Events && clue.code != Symptom::TimedOut {
                (self.evidence).add(self.runs, &tried.case, &tried.vector, clue, failure);
            } else if let Some(trigger) = self.explanation(&clue).cloned() {
                self.evidence.count(self.runs, &trigger);
            } else if !std::mem::replace(&mut has_shrunk, true) {
                self.investigate(&tried, &clue)?;
            }
        }
        Ok(())
    }

    fn investigate(&mut self, tried: &Tried, clue: &Clue) -> Result<()> {
        let is_alike = |search: &Self, other: &Clue| {
            (other.scope, other.code) == (clue.scope, clue.code)
                && search.explanation(other).is_none()
        };
        let mut small = None;
        let case = shrink(Case::clone(&tried.case), |case| {
            let Some(tried) = self.subject.run(case, false)? else {
                return Ok(false);
            };
            self.evidence.learn([(&tried.vector, &tried.outcome)]);
            let fails = self
                .clues(&tried)
                .iter()
                .any(|(other, _)| is_alike(self, other));
            small = fails.then_some(tried).or(small.take());
            Ok(fails)
        })?;
        if clue.code == Symptom::TimedOut {
            small = self.subject.run(&case, true)?;
        }
        let small = small.as_ref().unwrap_or(tried);
        for (clue, failure) in self.clues(small) {
            if is_alike(self, &clue) {
                (self.evidence).add(self.runs, &small.case, &small.vector, clue, failure);
            }
        }
        self.steer();
        Ok(())
    }

    fn steer(&mut self) {
        let groups = self.evidence.sort(&self.known, self.partial);
        self.causes = groups.iter().filter(|it| it.known.is_none()).count();
        self.avoided.clear();
        for group in groups {
            for (clue, _) in &group.members {
                if clue.scope == Scope::Events || clue.code == Symptom::TimedOut {
                    let triggers = group.triggers.iter().filter(|it| clue.is_covered_by(it));
                    for mut trigger in triggers.cloned() {
                        // Two events with one oddity may still have two bugs, so it tries more.
                        if group.members.len() < SURE && group.known.is_none() {
                            trigger.event = clue.event_with(&trigger);
                        }
                        self.avoided.insert((trigger, clue.code));
                    }
                }
            }
        }
    }

    /// Makes every cause that was found a known one.
    pub(crate) fn add_causes_to(&mut self, list: &mut KnownFailures) {
        let role = self.subject.role;
        for group in self.evidence.sort(&self.known, self.partial) {
            let about = group
                .cause(role, group.members[0].1.failure.clone())
                .message;
            if group.known.is_none() {
                group
                    .as_known()
                    .into_iter()
                    .for_each(|it| list.add(role, it, &about));
            }
        }
        (self.known, self.reasons) = list.causes(role);
    }

    /// Writes a small log for each new cause to `folder`. A rerun needs these `options`.
    pub(crate) fn report(self, folder: &Path, options: &[String]) -> Result<Findings> {
        let Subject { tested, role } = self.subject;
        let groups = self.evidence.sort(&self.known, self.partial);
        let new = groups.par_iter().filter(|group| group.known.is_none());
        let found = new.map(|group| {
            let (case, failure) = self.smallest(group)?;
            let log = case
                .vector()
                .and_then(|vector| vector.bytes)
                .unwrap_or_default();
            Found::save(
                group.cause(role, failure),
                &log,
                folder,
                &tested.commands[&role],
                options,
            )
        });
        let causes = found.collect::<Result<Vec<_>>>()?;
        let listed = |(index, reason): (usize, &String)| Listed {
            reason: reason.clone(),
            count: groups
                .iter()
                .filter(|it| it.known == Some(index))
                .map(Group::count)
                .sum(),
        };
        Ok(Findings {
            passed: causes.is_empty(),
            role,
            runs: self.runs,
            seed: self.menu.seed,
            causes,
            known: self.reasons.iter().enumerate().map(listed).collect(),
            unsupported: Vec::from_iter(
                self.evidence
                    .unsupported()
                    .into_iter()
                    .filter(|_| self.partial),
            ),
        })
    }

    /// The group's example, shrunk, and all that is wrong with its event for this cause.
    fn smallest(&self, group: &Group<'_, Arc<Case>>) -> Result<(Case, Failure)> {
        let (first, seen) = group.members[0];
        let mut best = vec![seen.failure.clone()];
        if first.scope == Scope::Events || first.code == Symptom::TimedOut {
            return Ok((Case::clone(&seen.example), seen.failure.clone()));
        }
        let mut fails_as_much = |case: &Case| {
            let Some(tried) = self.subject.run(case, true)? else {
                return Ok(false);
            };
            let is_of_group = |(clue, failure): &(Clue, &Failure)| {
                (clue.scope, clue.code.rank(), &failure.event)
                    == (first.scope, first.code.rank(), &seen.failure.event)
                    && group.triggers.iter().any(|it| clue.is_covered_by(it))
            };
            let mut failures = Vec::from_iter(
                self.clues(&tried)
                    .into_iter()
                    .filter(is_of_group)
                    .map(|it| it.1),
            );
            failures.dedup_by_key(|it| &it.part);
            let fails = best
                .iter()
                .all(|old| failures.iter().any(|new| new.part == old.part));
            if fails {
                best = failures.into_iter().cloned().collect();
            }
            Ok(fails)
        };
        fails_as_much(&seen.example)?;
        let case = shrink(Case::clone(&seen.example), fails_as_much)?;
        Ok((case, Failure::sum(&best).expect("it has never got fewer")))
    }
}
