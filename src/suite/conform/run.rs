//! Runs another implementation on vectors.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::judge::{self, Answer, Bytes, Failure, Way};
use super::known::KnownFailures;
use super::report::{Trial, Verdict};
use crate::io::escape::Escaped;
use crate::io::limits;
use crate::io::process::{self, Bounds, Ending, Finished};
use crate::io::progress::Progress;
use crate::spec::vector::{Role, Vector};

/// A shell command in one role.
pub(crate) struct Implementation<'a> {
    pub(crate) role: Role,
    pub(crate) command: &'a str,
}

pub(crate) struct Runner<'a> {
    pub(crate) timeout: Duration,
    pub(crate) bytes: Bytes,
    pub(crate) known: &'a KnownFailures,
    /// Whether to go on however many vectors time out.
    pub(crate) is_patient: bool,
}

impl Runner<'_> {
    /// One trial for each vector that is for the implementation's role, in order.
    pub(crate) fn run(
        &self,
        implementation: &Implementation<'_>,
        vectors: &[&Vector],
    ) -> Result<Vec<Trial>> {
        let role = implementation.role;
        let vectors: Vec<_> = vectors
            .iter()
            .filter(|vector| vector.input(role).is_some())
            .collect();
        let progress = Progress::of_steps(vectors.len() as u64);
        progress
            .bar()
            .set_message(format!("vectors for the {role}"));
        let timeouts = AtomicUsize::new(0);
        let trial = |vector: &Vector| {
            if !self.is_patient && timeouts.load(Ordering::Relaxed) >= limits::TIMEOUTS {
                return Ok(Trial::unrun(vector, role));
            }
            let failure = self.try_one(implementation, vector)?;
            let trial = self.known.excuse(Trial {
                failure,
                ..Trial::unrun(vector, role)
            });
            let hung = trial
                .failure
                .as_ref()
                .is_some_and(|failure| failure.code == Way::TimedOut);
            timeouts.fetch_add(
                usize::from(hung && trial.verdict == Verdict::Failed),
                Ordering::Relaxed,
            );
            progress.bar().inc(1);
            Ok(trial)
        };
        vectors
            .par_iter()
            .with_max_len(1)
            .map(|vector| trial(vector))
            .collect()
    }

    /// How the implementation fails a vector, if it does. An error means that it could not be run.
    pub(crate) fn try_one(
        &self,
        implementation: &Implementation<'_>,
        vector: &Vector,
    ) -> Result<Option<Failure>> {
        let &Implementation { role, command } = implementation;
        let bounds = Bounds {
            time: self.timeout,
            output: limits::IMPLEMENTATION_OUTPUT,
        };
        let finished = process::run(process::shell(command), vector.input(role), bounds);
        let Finished {
            ending,
            stdout,
            stderr,
        } = finished.with_context(|| format!("cannot start the {role}"))?;
        let stderr = first_lines(&stderr);
        let result = match ending {
            _ if ending.is_missing_command() => {
                bail!(
                    "cannot run the {role} `{}`: {}",
                    Escaped(command.as_bytes()),
                    if stderr.is_empty() {
                        ending.to_string()
                    } else {
                        stderr
                    }
                )
            }
            Ending::Status(status @ (0 | 1)) => judge::judge(
                vector,
                role,
                &Answer {
                    accepted: status == 0,
                    output: stdout,
                },
                self.bytes,
            ),
            Ending::TimedOut => Err(Failure::new(Way::TimedOut, "timed out")),
            _ => Err(Failure::new(Way::AbnormalEnd, ending.to_string())),
        };
        Ok(result.err().map(|failure| Failure {
            stderr,
            ..failure.within(vector)
        }))
    }
}

/// The start of what a program printed, safe for a terminal.
fn first_lines(text: &[u8]) -> String {
    let lines = text
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end)
        .filter(|line| !line.is_empty());
    let lines = lines
        .take(4)
        .map(|line| Escaped(&line[..line.len().min(200)]).to_string());
    lines.collect::<Vec<_>>().join("\n")
}
