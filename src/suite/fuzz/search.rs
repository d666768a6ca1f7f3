//! The loop: draw logs, run them, shrink those that stop the implementation, and steer away.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;

use super::case::Case;
use super::menu::Menu;
use super::shrink::{FEW, shrink};
use super::subject::{Subject, Tried};
use crate::io::progress::Progress;
use crate::io::words::counted;
use crate::spec::generate::Fault;
use crate::suite::conform::cause::{Clue, Evidence, Known, Scope, Trigger, damage_of_fault};
use crate::suite::conform::failure::{Failure, Symptom};
use crate::suite::conform::known::KnownFailures;
use crate::suite::conform::run::Implementation;

/// How many logs are drawn at a time. It does not depend on `--jobs`, so that the logs do not.
const BATCH: usize = 32;

/// How many different failures it takes to avoid an oddity in every event.
const SURE: usize = 5;

pub(crate) struct Search<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) menu: Menu,
    pub(super) known: Vec<Known>,
    pub(super) reasons: Vec<String>,
    pub(super) partial: bool,
    pub(super) evidence: Evidence<Arc<Case>>,
    pub(super) runs: usize,
    /// What has stopped the implementation, and how. New logs do without it.
    avoided: BTreeSet<(Trigger, Symptom)>,
    /// The fewest events that have stopped it by their number alone, and how.
    too_many: Option<(usize, Symptom)>,
    causes: usize,
    progress: Progress,
}

impl<'a> Search<'a> {
    /// `tested` must have one role.
    pub(crate) fn new(
        tested: &'a Implementation,
        menu: Menu,
        list: &KnownFailures,
        partial: bool,
    ) -> Self {
        let subject = Subject::new(tested);
        let (known, reasons) = list.causes(subject.role);
        Search {
            subject,
            menu,
            known,
            reasons,
            partial,
            evidence: Evidence::new(),
            runs: 0,
            avoided: BTreeSet::new(),
            too_many: None,
            causes: 0,
            progress: Progress::new(1, "{spinner} {elapsed} {msg}"),
        }
    }

    /// Goes on until it has tried so many logs, or used so much time, or has nothing left to try.
    pub(crate) fn run(&mut self, runs: Option<usize>, time: Option<Duration>) -> Result<()> {
        let started = Instant::now();
        let is_late = || time.is_some_and(|time| started.elapsed() >= time);
        for batch in 1_usize.. {
            let count = runs.map_or(BATCH, |runs| BATCH.min(runs - self.runs));
            let cases = Vec::from_iter((0..count).map_while(|_| self.draw()));
            let due = cases.par_iter().with_max_len(1).enumerate();
            let due = due.filter(|(index, _)| self.runs + index == 0 || !is_late());
            let tried = due.map(|(_, (case, fault))| self.subject.run_both(case, *fault));
            let tried: Vec<_> = tried.collect::<Result<_>>()?;
            if tried.is_empty() {
                break;
            }
            (self.evidence).learn(tried.iter().flatten().map(|it| (&it.vector, &it.outcome)));
            for both in tried {
                self.runs += 1;
                // No failure is passed over unless the run has failed anyway.
                let is_over = is_late() && self.causes > 0;
                both.iter().try_for_each(|it| self.examine(it, !is_over))?;
            }
            if batch.is_power_of_two() {
                self.steer();
            }
            self.show_progress();
        }
        self.progress.bar().finish_and_clear();
        Ok(())
    }

    fn show_progress(&self) {
        let (logs, causes) = (counted(self.runs, "log"), counted(self.causes, "cause"));
        self.progress.tell(format!("tried {logs}, found {causes}"));
    }

    /// A case without what is avoided, or `None` if there seems to be none.
    fn draw(&mut self) -> Option<(Case, Option<(Fault, u64)>)> {
        // The first logs are short, so that some pass and show what is innocent.
        let most = (4 + self.runs).min(self.too_many.map_or(usize::MAX, |(count, _)| count / 2));
        (0..200).find_map(|_| {
            let (mut case, fault) = self.menu.draw(most);
            let is_avoided =
                |had: &Trigger<&str>| self.avoided.iter().any(|(it, _)| it.covers(had));
            if !self.avoided.is_empty() {
                let events = case.vector()?.events;
                let mut has = (0..).map(|at| Trigger::all_of(&events, at).iter().any(is_avoided));
                case.posts.retain(|_| has.next() == Some(false));
            }
            let allows = |with| self.avoided.iter().all(|(it, _)| *it != with);
            let fault = fault.filter(|&(fault, _)| allows(Trigger::of_log(damage_of_fault(fault))));
            (!case.posts.is_empty() && allows(Trigger::of_log(case.format.writer)))
                .then_some((case, fault))
        })
    }

    pub(super) fn clues<'t>(&self, tried: &'t Tried) -> Vec<(Clue, &'t Failure)> {
        let damage = tried.case.fault.map(|(fault, _)| damage_of_fault(fault));
        (self.evidence).clues_in(&tried.vector, &tried.outcome.failures, damage)
    }

    /// The avoided trigger that explains a clue.
    fn explanation(&self, clue: &Clue) -> Option<&Trigger> {
        let is_it = |(it, code): &&(_, _)| *code == clue.code && clue.is_covered_by(it);
        self.avoided.iter().find(is_it).map(|(trigger, _)| trigger)
    }

    /// A wrong field speaks for itself. If events are lost, shrinking has to show why.
    fn examine(&mut self, tried: &Tried, mut may_shrink: bool) -> Result<()> {
        for (clue, failure) in self.clues(tried) {
            let is_too_long = |(count, code)| tried.case.posts.len() >= count && code == clue.code;
            if clue.scope != Scope::Events && clue.code != Symptom::TimedOut {
                (self.evidence).add(self.runs, &tried.case, &tried.vector, clue, failure);
            } else if let Some(trigger) = self.explanation(&clue).cloned() {
                self.evidence.count(self.runs, &trigger);
            } else if !self.too_many.is_some_and(is_too_long) && std::mem::take(&mut may_shrink) {
                self.investigate(tried, &clue)?;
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
            let Some(tried) = self.subject.run(case)? else {
                return Ok(false);
            };
            self.show_progress();
            self.evidence.learn([(&tried.vector, &tried.outcome)]);
            let fails = self.clues(&tried).iter().any(|(it, _)| is_alike(self, it));
            small = fails.then_some(tried).or(small.take());
            Ok(fails)
        })?;
        let is_hang = clue.code == Symptom::TimedOut;
        if is_hang {
            small = self.subject.run_within(&case, true)?;
            small.take_if(|it| !it.outcome.has_timed_out());
        }
        let Some(small) = small
            .as_ref()
            .or((!is_hang || tried.had_full_time).then_some(tried))
        else {
            return Ok(());
        };
        for (clue, failure) in self.clues(small) {
            if is_alike(self, &clue) {
                (self.evidence).add(self.runs, &small.case, &small.vector, clue, failure);
            }
        }
        if case.posts.len() > FEW {
            self.too_many = Some((case.posts.len(), clue.code));
        }
        self.steer();
        Ok(())
    }

    fn steer(&mut self) {
        let groups = self.evidence.sort(&self.known, self.partial);
        self.causes = groups.iter().filter(|it| it.known.is_none()).count();
        self.avoided.clear();
        for group in groups {
            let clues = group.members.iter().map(|(clue, _)| clue);
            for clue in clues.filter(|it| it.scope == Scope::Events || it.code == Symptom::TimedOut)
            {
                for mut trigger in group
                    .triggers
                    .iter()
                    .filter(|it| clue.is_covered_by(it))
                    .cloned()
                {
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
