//! Runs another implementation on a log, and judges its answer.

use std::collections::BTreeMap;
use std::fs;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use memchr::memmem;

use super::failure::{Failure, Symptom};
use super::judge::{Answer, judge};
use super::text::safe;
use crate::io::escape::Escaped;
use crate::io::limits;
use crate::io::process::{self, Bounds, Ending, Finished};
use crate::io::scratch::Scratch;
use crate::spec::vector::{Role, Validity, Vector};

/// What the runtimes of Rust, Go, C++, Python, Java and Haskell print at an error that the program
/// did not handle.
const SIGNS_OF_A_CRASH: [&str; 6] = [
    "panicked at",
    "panic: ",
    "terminate called",
    "Traceback (most recent call last)",
    "Exception in thread",
    "Uncaught exception",
];

/// Older Haskell runtimes print only the exception, which could be part of a warning too.
const HASKELL_ERRORS: [&str; 5] = [
    "HasCallStack",
    "Prelude.",
    "Non-exhaustive",
    "stack overflow",
    "Heap exhausted",
];

/// A shell command for each of the roles that are tested.
pub(crate) struct Implementation {
    pub(crate) commands: BTreeMap<Role, String>,
    /// For a log, and again for each MiB of it.
    pub(crate) timeout: Duration,
    /// Whether it must write the vectors' very bytes, and not only their events.
    exact: bool,
    /// The most microseconds that it has taken, in the terms of `timeout`.
    slowest: AtomicU64,
}

/// What became of one log.
#[derive(Clone)]
pub(crate) struct Outcome {
    /// Whether the implementation accepted a log that has a right reading.
    pub(super) is_read: bool,
    pub(crate) failures: Vec<Failure>,
}

impl Outcome {
    pub(crate) fn has_timed_out(&self) -> bool {
        self.failures.iter().any(|it| it.code == Symptom::TimedOut)
    }
}

impl Implementation {
    /// Takes a command, or none, for each of [`Role::ALL`].
    pub(crate) fn new(commands: [&Option<String>; 4], timeout: Duration, exact: bool) -> Self {
        let roles = Role::ALL.into_iter().zip(commands);
        let given = roles.filter_map(|(role, command)| Some((role, command.clone()?)));
        Implementation {
            commands: given.collect(),
            timeout,
            exact,
            slowest: AtomicU64::new(0),
        }
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.commands.is_empty()
    }

    /// A shorter time-out, after which a run has very likely hung. It is known once one has ended.
    pub(crate) fn patience(&self) -> Option<Duration> {
        let slowest = Duration::from_micros(self.slowest.load(Ordering::Relaxed));
        (!slowest.is_zero()).then(|| self.timeout.min(3 * slowest + Duration::from_millis(200)))
    }

    /// An error means that the command could not be run.
    pub(crate) fn try_one(&self, role: Role, vector: &Vector, time: Duration) -> Result<Outcome> {
        let finished = self.execute(role, vector, time)?;
        let (ending, stderr) = (finished.ending, gist(&finished.stderr));
        let has_sign = |sign: &&str| memmem::find(&finished.stderr, sign.as_bytes()).is_some();
        let has_crashed = SIGNS_OF_A_CRASH.iter().any(has_sign)
            || (ending != Ending::Status(0) && HASKELL_ERRORS.iter().any(has_sign));
        let is_answer = match ending {
            _ if ending.is_missing_command() => {
                let why = Some(stderr).filter(|stderr| !stderr.is_empty());
                let why = why.unwrap_or(ending.to_string());
                bail!(
                    "cannot run the {role} `{}`: {why}",
                    safe(&self.commands[&role])
                )
            }
            // Rust's status for a panic, and a shell's for a signal.
            Ending::Status(101 | 129..160) => false,
            Ending::Status(_) if role == Role::Consumer => !has_crashed,
            _ => matches!(ending, Ending::Status(0 | 1)),
        };
        let accepted = is_answer && ending == Ending::Status(0);
        let mut failures = match ending {
            _ if is_answer => {
                let output = finished.stdout;
                judge(vector, role, &Answer { accepted, output }, self.exact)
            }
            Ending::TimedOut => vec![Failure::new(Symptom::TimedOut, "timed out")],
            _ => vec![Failure::new(Symptom::AbnormalEnd, ending.to_string())],
        };
        for failure in &mut failures {
            if has_crashed && matches!(failure.code, Symptom::AbnormalEnd | Symptom::RejectsValid) {
                failure.message += ", after a panic or an uncaught exception";
                failure.has_crashed = true;
            }
            failure.show_vector(vector);
            failure.stderr.clone_from(&stderr);
        }
        let is_read = accepted && vector.validity != Validity::Invalid;
        Ok(Outcome { is_read, failures })
    }

    fn execute(&self, role: Role, vector: &Vector, time: Duration) -> Result<Finished> {
        let (mut command, mut input) = (self.commands[&role].clone(), vector.input(role));
        let size = input.map_or(0, <[u8]>::len);
        let shares = 1 + (size >> 20) as u32;
        let bounds = Bounds {
            time: time.saturating_mul(shares),
            output: limits::IMPLEMENTATION_OUTPUT + 32 * size,
        };
        // It is a folder, because a consumer may write its results beside the log.
        let mut _folder = None;
        if role == Role::Consumer && command.contains("{}") {
            let folder = Scratch::new().context("cannot make a temporary folder")?;
            let path = _folder.insert(folder).path().join("try.eventlog");
            fs::write(&path, input.take().unwrap_or_default())
                .context("cannot write a temporary file")?;
            command = command.replace("{}", &shlex::try_quote(&path.to_string_lossy())?);
        }
        let pauses = if role == Role::Encoder {
            &[]
        } else {
            &*vector.pauses
        };
        let started = Instant::now();
        let finished = process::run_with_pauses(process::shell(&command), input, pauses, bounds)
            .with_context(|| format!("cannot start the {role}"))?;
        if finished.ending != Ending::TimedOut && pauses.is_empty() {
            let taken = (started.elapsed() / shares).as_micros();
            self.slowest.fetch_max(taken as u64, Ordering::Relaxed);
        }
        Ok(finished)
    }
}

/// The first and last lines that a program printed, safe for a terminal. Some languages start with
/// the error, and others end with it.
fn gist(text: &[u8]) -> String {
    let lines = text.split(|&byte| byte == b'\n');
    let mut lines = lines
        .map(<[u8]>::trim_ascii_end)
        .filter(|it| !it.is_empty());
    let ends = [lines.next(), lines.next()];
    let [last, but_one] = [lines.next_back(), lines.next_back()];
    let shown = ends.into_iter().chain([but_one, last]).flatten();
    let shown = shown.map(|line| Escaped(&line[..line.len().min(200)]).to_string());
    shown.collect::<Vec<_>>().join("\n")
}
