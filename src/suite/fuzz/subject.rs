//! Runs the implementation on a case.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::case::Case;
use crate::spec::generate::Fault;
use crate::spec::vector::{Role, Vector};
use crate::suite::conform::failure::Symptom;
use crate::suite::conform::run::{Implementation, Outcome};

/// An implementation in its one role.
pub(super) struct Subject<'a> {
    pub(super) tested: &'a Implementation,
    pub(super) role: Role,
    has_hung: AtomicBool,
}

pub(super) struct Tried {
    pub(super) case: Arc<Case>,
    pub(super) vector: Vector,
    pub(super) outcome: Outcome,
    /// If it is not set, a time-out shows only that the run took far longer than others.
    pub(super) had_full_time: bool,
}

impl<'a> Subject<'a> {
    pub(super) fn new(tested: &'a Implementation) -> Self {
        Subject {
            tested,
            role: *tested.commands.keys().next().expect("it has a role"),
            has_hung: AtomicBool::new(false),
        }
    }

    /// Runs a valid case and, if it is read, the same with a `fault`. Otherwise the fault might get
    /// the blame for something else.
    pub(super) fn run_both(&self, case: &Case, fault: Option<(Fault, u64)>) -> Result<Vec<Tried>> {
        let mut both = Vec::from_iter(self.run(case)?);
        let mut failures = both.iter().flat_map(|it| &it.outcome.failures);
        if fault.is_some() && failures.all(|it| !it.places.is_empty()) {
            both.extend(self.run(&Case {
                fault,
                ..case.clone()
            })?);
        }
        Ok(both)
    }

    /// Once the implementation has hung, this no longer waits for the whole time-out.
    pub(super) fn run(&self, case: &Case) -> Result<Option<Tried>> {
        self.run_within(case, !self.has_hung.load(Ordering::Relaxed))
    }

    /// Returns `None` if the case has no place for its fault.
    pub(super) fn run_within(&self, case: &Case, full_time: bool) -> Result<Option<Tried>> {
        let Some(vector) = case.vector() else {
            return Ok(None);
        };
        let time = self.tested.patience().filter(|_| !full_time);
        let mut outcome =
            (self.tested).try_one(self.role, &vector, time.unwrap_or(self.tested.timeout))?;
        (outcome.failures)
            .retain(|it| it.code != Symptom::AcceptsInvalid || !case.has_subtle_fault());
        self.has_hung
            .fetch_or(outcome.has_timed_out(), Ordering::Relaxed);
        Ok(Some(Tried {
            case: Arc::new(case.clone()),
            vector,
            outcome,
            had_full_time: time.is_none(),
        }))
    }
}
