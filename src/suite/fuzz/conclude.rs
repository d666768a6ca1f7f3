//! What a search has found: a list of known failures, or a report with a small log for each cause.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::case::Case;
use super::report::{Findings, Found, Listed};
use super::search::Search;
use super::shrink::shrink;
use crate::suite::conform::cause::{Clue, Group, Scope};
use crate::suite::conform::failure::{Failure, Symptom};
use crate::suite::conform::known::KnownFailures;

impl Search<'_> {
    /// Makes every cause that was found a known one.
    pub(crate) fn add_causes_to(&mut self, list: &mut KnownFailures) {
        let (role, groups) = (
            self.subject.role,
            self.evidence.sort(&self.known, self.partial),
        );
        for group in groups.iter().filter(|group| group.known.is_none()) {
            let about = group
                .cause(role, group.members[0].1.failure.clone())
                .message;
            let new = group
                .as_known()
                .into_iter()
                .filter(|it| !self.known.contains(it));
            new.for_each(|it| list.add_cause(role, it, &about));
        }
        (self.known, self.reasons) = list.causes(role);
    }

    /// Writes a small log for each new cause to `folder`. A rerun needs these `options`.
    pub(crate) fn report(self, folder: &Path, options: &[String]) -> Result<Findings> {
        let (role, groups) = (
            self.subject.role,
            self.evidence.sort(&self.known, self.partial),
        );
        let command = &self.subject.tested.commands[&role];
        let found = |group: &Group<'_, _>| {
            let (case, failure) = self.smallest(group)?;
            let log = case.vector().and_then(|vector| vector.bytes);
            Found::save(
                group.cause(role, failure),
                &log.unwrap_or_default(),
                folder,
                command,
                options,
            )
        };
        let new = groups.par_iter().filter(|group| group.known.is_none());
        let causes = new.map(found).collect::<Result<Vec<_>>>()?;
        let listed = |(index, reason): (usize, &String)| {
            let own = groups.iter().filter(|group| group.known == Some(index));
            let (reason, count) = (reason.clone(), own.map(Group::count).sum());
            Listed { reason, count }
        };
        let unsupported = self.partial.then(|| self.evidence.unsupported());
        Ok(Findings {
            passed: causes.is_empty(),
            role,
            runs: self.runs,
            seed: self.menu.seed,
            causes,
            known: self.reasons.iter().enumerate().map(listed).collect(),
            unsupported: unsupported.unwrap_or_default(),
        })
    }

    /// The group's example, shrunk, and all that is wrong with its event for this cause.
    fn smallest(&self, group: &Group<'_, Arc<Case>>) -> Result<(Case, Failure)> {
        let (first, seen) = group.members[0];
        if first.scope == Scope::Events || first.code == Symptom::TimedOut {
            // The search has shrunk it.
            return Ok((Case::clone(&seen.example), seen.failure.clone()));
        }
        let is_of_group = |(clue, failure): &(Clue, &Failure)| {
            (clue.scope, failure.rank()) == (first.scope, seen.failure.rank())
                && failure.event == seen.failure.event
                && group.triggers.iter().any(|it| clue.is_covered_by(it))
        };
        let mut best = vec![seen.failure.clone()];
        let mut fails_as_much = |case: &Case| {
            let Some(tried) = self.subject.run(case)? else {
                return Ok(false);
            };
            let clues = self.clues(&tried).into_iter().filter(is_of_group);
            let failures = Vec::from_iter(clues.map(|(_, failure)| failure.clone()));
            let is_kept = |old: &Failure| failures.iter().any(|new| new.part == old.part);
            let fails = best.iter().all(is_kept);
            if fails {
                best = failures;
            }
            Ok(fails)
        };
        fails_as_much(&seen.example)?;
        let case = shrink(Case::clone(&seen.example), fails_as_much)?;
        Ok((case, Failure::sum(&best).expect("they never get fewer")))
    }
}
