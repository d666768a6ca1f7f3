//! Runs an implementation on many vectors, and makes the report.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::cause::Evidence;
use super::failure::Failure;
use super::known::KnownFailures;
use super::results::{Run, Status, Trial, VectorCause};
use super::run::{Implementation, Outcome};
use crate::io::limits;
use crate::io::progress::Progress;
use crate::spec::vector::{Role, Vector};

/// The results in every role, before they are sorted by cause.
pub(crate) struct Trials<'v> {
    pub(crate) results: Vec<Trial>,
    /// For each result, its vector and all that is wrong with the answer.
    failures: Vec<(&'v Vector, Vec<Failure>)>,
    /// An example is an index into `results`.
    evidence: BTreeMap<Role, Evidence<usize>>,
    partial: bool,
}

impl<'v> Trials<'v> {
    /// Runs each command on the vectors that are for its role. Unless it `must_finish`, it stops
    /// waiting after a few time-outs.
    pub(crate) fn run(
        tested: &Implementation,
        vectors: &[&'v Vector],
        known: &KnownFailures,
        partial: bool,
        must_finish: bool,
    ) -> Result<Self> {
        for &role in tested.commands.keys() {
            ensure!(
                vectors.iter().any(|vector| vector.input(role).is_some()),
                "none of the chosen vectors is for the {role}; choose more, or leave out --{role}"
            );
        }
        let mut trials = Trials {
            results: Vec::new(),
            failures: Vec::new(),
            evidence: BTreeMap::new(),
            partial,
        };
        for &role in tested.commands.keys() {
            let mut vectors = vectors.to_vec();
            vectors.retain(|vector| vector.input(role).is_some());
            let outcomes = outcomes(tested, role, &vectors, known, must_finish)?;
            let mut evidence = Evidence::new();
            let pairs = Vec::from_iter(vectors.into_iter().zip(outcomes));
            evidence.learn(
                pairs
                    .iter()
                    .filter_map(|(vector, it)| Some((*vector, it.as_ref()?))),
            );
            for (vector, outcome) in pairs {
                trials.add(role, vector, outcome, &evidence, known);
            }
            trials.evidence.insert(role, evidence);
        }
        Ok(trials)
    }

    fn add(
        &mut self,
        role: Role,
        vector: &'v Vector,
        outcome: Option<Outcome>,
        evidence: &Evidence<usize>,
        known: &KnownFailures,
    ) {
        let was_run = outcome.is_some();
        let failures = outcome.map_or(Vec::new(), |outcome| outcome.failures);
        let is_excused = |it: &&Failure| self.partial && evidence.is_excused(vector, it);
        let (excused, counted): (Vec<_>, Vec<_>) = failures.iter().partition(is_excused);
        let mut trial = Trial::new(vector, role, Failure::sum(counted));
        if was_run {
            known.set_status(&mut trial);
        }
        let is_of_subject = |it: &&Failure| it.event.is_none() || it.event == vector.event;
        if trial.status == Status::Passed && excused.iter().any(is_of_subject) {
            trial.status = Status::NotSupported;
        }
        self.results.push(trial);
        self.failures.push((vector, failures));
    }

    /// Without a `name`, the report calls the implementation by its first command.
    pub(crate) fn report(
        self,
        tested: Implementation,
        name: Option<String>,
        options: Vec<String>,
    ) -> Run {
        let (mut causes, mut unsupported) = (Vec::new(), BTreeMap::new());
        for (role, mut evidence) in self.evidence {
            for (index, (vector, failures)) in self.failures.iter().enumerate() {
                let trial = &self.results[index];
                if trial.role != role {
                    continue;
                }
                for (clue, failure) in evidence.clues_in(vector, failures, None) {
                    if trial.status == Status::Failed
                        || self.partial && evidence.is_excused(vector, failure)
                    {
                        evidence.add(index, &index, vector, clue, failure);
                    }
                }
            }
            for group in evidence.sort(&[], self.partial) {
                let example = group.members[0].1.example;
                let seen = group.members.iter().map(|(_, seen)| seen);
                let failures = seen
                    .filter(|it| it.example == example)
                    .map(|it| &it.failure);
                causes.extend(Failure::sum(failures).map(|failure| VectorCause {
                    cause: group.cause(role, failure),
                    vector: self.results[example].vector.clone(),
                }));
            }
            if self.partial {
                unsupported.insert(role, evidence.unsupported());
            }
        }
        causes.sort_by_key(|it| it.cause.failure.rank());
        let first_command = tested.commands.values().next().cloned();
        Run {
            name: name.or(first_command).unwrap_or_default(),
            passed: self.results.iter().all(Trial::is_as_expected),
            commands: tested.commands,
            options,
            causes,
            unsupported,
            results: self.results,
        }
    }
}

/// What became of each vector, or `None` if there was no more time for it.
fn outcomes(
    tested: &Implementation,
    role: Role,
    vectors: &[&Vector],
    known: &KnownFailures,
    must_finish: bool,
) -> Result<Vec<Option<Outcome>>> {
    let progress = Progress::of_steps(vectors.len() as u64);
    let (bar, timeouts) = (progress.bar(), AtomicUsize::new(0));
    bar.set_message(format!("vectors for the {role}"));
    let outcome = |&vector: &&Vector| {
        let so_far = timeouts.load(Ordering::Relaxed);
        let is_hurried = !must_finish && so_far >= limits::TIMEOUTS;
        let hurried = tested
            .patience()
            .filter(|_| so_far < limits::SHORT_TIMEOUTS);
        let Some(time) = (if is_hurried {
            hurried
        } else {
            Some(tested.timeout)
        }) else {
            return Ok(None);
        };
        let outcome = tested.try_one(role, vector, time)?;
        bar.inc(1);
        if outcome.has_timed_out() {
            let mut trial = Trial::new(vector, role, Failure::sum(&outcome.failures));
            known.set_status(&mut trial);
            timeouts.fetch_add((trial.status == Status::Failed).into(), Ordering::Relaxed);
        }
        Ok(Some(outcome).filter(|it| !(is_hurried && it.has_timed_out())))
    };
    vectors.par_iter().with_max_len(1).map(outcome).collect()
}
