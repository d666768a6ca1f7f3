//! Runs another implementation on vectors.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::failure::{Cause, Failure};
use super::judge::{Answer, judge};
use super::known::KnownFailures;
use super::results::{Run, Status, Trial};
use super::text::safe;
use crate::io::escape::Escaped;
use crate::io::limits;
use crate::io::process::{self, Bounds, Ending};
use crate::io::progress::Progress;
use crate::spec::vector::{Role, Vector};

/// A shell command for each of the roles that are tested.
pub(crate) struct Implementation {
    pub(super) commands: BTreeMap<Role, String>,
    timeout: Duration,
    /// Whether it must write the vectors' very bytes, and not only their events.
    exact: bool,
}

impl Implementation {
    /// Takes the commands of the decoder, the encoder and the rewriter.
    pub(crate) fn new(commands: [&Option<String>; 3], timeout: Duration, exact: bool) -> Self {
        let roles = Role::ALL.into_iter().zip(commands);
        let given = roles.filter_map(|(role, command)| Some((role, command.clone()?)));
        Implementation {
            commands: given.collect(),
            timeout,
            exact,
        }
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.commands.is_empty()
    }

    /// Runs each command on the vectors that are for its role. Unless it `must_finish`, it gives up
    /// after a few time-outs.
    pub(crate) fn run(
        &self,
        vectors: &[&Vector],
        known: &KnownFailures,
        must_finish: bool,
    ) -> Result<Vec<Trial>> {
        for &role in self.commands.keys() {
            ensure!(
                vectors.iter().any(|vector| vector.input(role).is_some()),
                "none of the chosen vectors is for the {role}; choose more, or leave out --{role}"
            );
        }
        let mut trials = Vec::new();
        for &role in self.commands.keys() {
            let mut vectors = vectors.to_vec();
            vectors.retain(|vector| vector.input(role).is_some());
            let progress = Progress::of_steps(vectors.len() as u64);
            let bar = progress.bar();
            bar.set_message(format!("vectors for the {role}"));
            let timeouts = AtomicUsize::new(0);
            let trial = |vector: &Vector| {
                let mut trial = Trial {
                    vector: vector.name.clone(),
                    role,
                    event: vector.event.clone(),
                    status: Status::NotRun,
                    catches: vector.catches.clone(),
                    reason: None,
                    failure: None,
                };
                if must_finish || timeouts.load(Ordering::Relaxed) < limits::TIMEOUTS {
                    trial.failure = self.try_one(role, vector)?;
                    known.set_status(&mut trial);
                    let code = trial.failure.as_ref().map(|failure| failure.code);
                    if (trial.status, code) == (Status::Failed, Some(Cause::TimedOut)) {
                        timeouts.fetch_add(1, Ordering::Relaxed);
                    }
                    bar.inc(1);
                }
                Ok(trial)
            };
            let each = vectors.into_par_iter().with_max_len(1).map(trial);
            trials.extend(each.collect::<Result<Vec<_>>>()?);
        }
        Ok(trials)
    }

    /// How the command fails a vector, if it does. An error means that it could not be run.
    pub(super) fn try_one(&self, role: Role, vector: &Vector) -> Result<Option<Failure>> {
        let command = &self.commands[&role];
        let bounds = Bounds {
            time: self.timeout,
            output: limits::IMPLEMENTATION_OUTPUT,
        };
        let finished = process::run(process::shell(command), vector.input(role), bounds)
            .with_context(|| format!("cannot start the {role}"))?;
        let (ending, stderr) = (finished.ending, first_lines(&finished.stderr));
        let result = match ending {
            _ if ending.is_missing_command() => {
                let why = Some(stderr).filter(|stderr| !stderr.is_empty());
                let why = why.unwrap_or(ending.to_string());
                bail!("cannot run the {role} `{}`: {why}", safe(command))
            }
            Ending::Status(status @ (0 | 1)) => {
                let (accepted, output) = (status == 0, finished.stdout);
                judge(vector, role, &Answer { accepted, output }, self.exact)
            }
            Ending::TimedOut => Err(Failure::new(Cause::TimedOut, "timed out")),
            _ => Err(Failure::new(Cause::AbnormalEnd, ending.to_string())),
        };
        Ok(result.err().map(|mut failure| {
            failure.show_vector(vector);
            Failure { stderr, ..failure }
        }))
    }

    /// Without a `name`, the report calls the implementation by its first command.
    pub(crate) fn report(
        self,
        name: Option<String>,
        options: Vec<String>,
        results: Vec<Trial>,
    ) -> Run {
        let first_command = self.commands.values().next().cloned();
        Run {
            name: name.or(first_command).unwrap_or_default(),
            passed: results.iter().all(Trial::is_as_expected),
            commands: self.commands,
            options,
            results,
        }
    }
}

/// The start of what a program printed, safe for a terminal.
fn first_lines(text: &[u8]) -> String {
    let lines = text
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let lines = lines.filter(|line| !line.is_empty()).take(4);
    let shown = lines.map(|line| Escaped(&line[..line.len().min(200)]).to_string());
    shown.collect::<Vec<_>>().join("\n")
}
