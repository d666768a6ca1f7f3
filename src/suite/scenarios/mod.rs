//! `pin --ghc --scenarios`: runs programs that strain a real runtime, and judges what they write.
//!
//! `scenario` reads what to run and what to expect, `program` builds and runs it, `judge` finds
//! the faults of a run, `known` says which of them a release is known to have, and `report`
//! prints them.

mod judge;
mod known;
mod program;
mod report;
mod scenario;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use self::known::KnownFault;
use self::program::Program;
use self::report::{Diagnostic, Outcome, Scenarios};
use self::scenario::Scenario;
use crate::io::input::display_name;
use crate::io::progress::Progress;
use crate::pin::runtime::Compiler;
use crate::spec::table::Writer;

/// Runs the scenarios with these `names`, or all if there are none, and keeps failed runs in `out`.
pub(crate) fn run(
    ghc: &Path,
    writer: Option<Writer>,
    names: &[String],
    out: Option<&Path>,
) -> Result<Scenarios> {
    let scenarios = Scenario::named(names)?;
    let compiler = Compiler::find(ghc)?;
    let writer = writer.unwrap_or(compiler.version);
    let out = out.map_or_else(env::temp_dir, Path::to_owned);

    let ways = BTreeSet::from_iter(scenarios.iter().map(|scenario| scenario.way));
    let progress = Progress::of_steps((ways.len() + scenarios.len()) as u64);
    let build = |way| Ok((way, Program::build(&compiler, way)?));
    let built = ways.into_par_iter().map(build);
    let programs: BTreeMap<_, _> = built
        .inspect(|_| progress.bar().inc(1))
        .collect::<Result<_>>()?;

    let outcome = |&scenario: &&'static Scenario| match &programs[&scenario.way] {
        Ok(program) => attempt(scenario, program, writer, &out),
        Err(why) => Ok(Outcome::skipped(scenario, why.clone())),
    };
    // One at a time to each thread, so that nothing queues behind a run that hangs.
    let outcomes = scenarios.par_iter().with_max_len(1).map(outcome);
    let outcomes: Vec<_> = outcomes
        .inspect(|_| progress.bar().inc(1))
        .collect::<Result<_>>()?;
    if outcomes.iter().all(|outcome| outcome.skipped.is_some()) {
        let why = outcomes
            .iter()
            .find_map(|outcome| outcome.skipped.as_deref());
        bail!(
            "{} can run none of the scenarios: {}",
            compiler.name,
            why.unwrap_or_default()
        );
    }
    Ok(Scenarios { outcomes })
}

/// Runs a scenario until a run has a fault, or as often as it asks for.
fn attempt(
    scenario: &'static Scenario,
    program: &Program<'_>,
    writer: Writer,
    out: &Path,
) -> Result<Outcome> {
    let mut outcome = Outcome::passed(scenario);
    for _ in 0..scenario.runs {
        let run = match program.run(scenario)? {
            Ok(run) => run,
            Err(why) => return Ok(Outcome::skipped(scenario, why)),
        };
        let faults = judge::faults(scenario, run.folder(), &run.finished)?;
        if faults.is_empty() {
            continue;
        }
        let cannot = || format!("cannot keep a failed run in {}", display_name(out));
        outcome.kept = Some(display_name(
            &run.keep(&scenario.name, out).with_context(cannot)?,
        ));
        outcome
            .diagnostics
            .extend(faults.into_iter().map(|fault| Diagnostic {
                known: KnownFault::find(writer, &scenario.name, &fault.code),
                listed: None,
                fault,
            }));
        break;
    }
    Ok(outcome)
}
