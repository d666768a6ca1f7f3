//! How another implementation did on the vectors: the report of `evlog conform --decoder`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::cause::{Cause, write_summary, write_unsupported};
use super::failure::Failure;
use super::own;
use super::text::{command_line, note, ok_or_failed, parse_file, safe};
use crate::io::words::{counted, grouped};
use crate::report::forms::Report;
use crate::report::junit::{Case, Verdict};
use crate::report::style::{EMPHASIS, ERROR, WARNING};
use crate::spec::vector::{Role, Vector};

/// The version of the stored JSON reports that can be read.
const VERSION: u64 = 1;

/// How many of the vectors that pass unexpectedly are shown.
const SHOWN: usize = 20;

/// The results of one implementation. This is the JSON report.
#[derive(Deserialize, Serialize)]
pub(crate) struct Run {
    pub(super) name: String,
    pub(super) passed: bool,
    pub(super) commands: BTreeMap<Role, String>,
    /// The options that a rerun has to repeat.
    pub(super) options: Vec<String>,
    /// Those of the failures that are not known, the worst first.
    #[serde(default)]
    pub(super) causes: Vec<VectorCause>,
    /// The events and fields that a partial implementation does not know.
    #[serde(default)]
    pub(super) unsupported: BTreeMap<Role, Vec<String>>,
    pub(super) results: Vec<Trial>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct VectorCause {
    #[serde(flatten)]
    pub(super) cause: Cause,
    /// The smallest that shows it.
    pub(super) vector: String,
}

/// The result of one vector in one role.
#[derive(Deserialize, Serialize)]
pub(crate) struct Trial {
    pub(super) vector: String,
    pub(super) role: Role,
    pub(super) event: Option<String>,
    #[serde(rename = "verdict")]
    pub(super) status: Status,
    pub(super) catches: String,
    /// From the list of known failures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failure: Option<Failure>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Passed,
    Failed,
    /// It fails as the list of known failures says.
    Known,
    /// It is on that list, and passes.
    NowPasses,
    /// Too many vectors had timed out.
    NotRun,
    /// It is about something that a partial implementation does not know.
    NotSupported,
}

impl Trial {
    /// A trial whose status is still to be set.
    pub(super) fn new(vector: &Vector, role: Role, failure: Option<Failure>) -> Trial {
        Trial {
            vector: vector.name.clone(),
            role,
            event: vector.event.clone(),
            status: Status::NotRun,
            catches: vector.catches.clone(),
            reason: None,
            failure,
        }
    }

    pub(super) fn is_as_expected(&self) -> bool {
        matches!(
            self.status,
            Status::Passed | Status::Known | Status::NotSupported
        )
    }

    /// What happened, in one line.
    pub(super) fn message(&self) -> &str {
        match (&self.failure, self.status) {
            (Some(failure), _) => &failure.message,
            (None, Status::NowPasses) => "passes, but is listed as a known failure",
            (None, Status::NotRun) => "not run, after too many time-outs",
            (None, Status::NotSupported) => "not supported",
            (None, _) => "passes",
        }
    }

    /// The first part of the vector's name, such as `header`.
    pub(super) fn topic(&self) -> &str {
        self.vector.split('/').next().unwrap_or_default()
    }
}

/// The call of `evlog` that runs one vector again, which had this `failure`.
pub(crate) fn rerun(
    role: Role,
    command: &str,
    options: &[String],
    vector: &str,
    failure: Option<&Failure>,
) -> String {
    let flag = format!("--{role}");
    let mut words = vec!["conform", &flag, command];
    words.extend(options.iter().map(String::as_str));
    // In one log, an event that is left out would be taken for one that is not supported.
    if failure.is_some_and(|it| it.is_left_out) {
        words.retain(|&word| word != "--partial");
    }
    match vector.strip_prefix(own::PREFIX) {
        Some(path) if path.starts_with('-') => words.extend(["--", path]),
        Some(path) => words.push(path),
        None => words.extend(["--vector", vector]),
    }
    command_line(&Vec::from_iter(words.into_iter().map(String::from)))
}

impl Run {
    /// Reads a stored JSON report.
    pub(crate) fn read(path: &Path) -> Result<Run> {
        parse_file(path, |text| {
            let json: serde_json::Value = serde_json::from_str(text)?;
            match json.get("results").and(json["version"].as_u64()) {
                Some(VERSION) => Ok(serde_json::from_value(json)?),
                Some(other) => bail!(
                    "the report is of version {other}, and this evlog reads version {VERSION}"
                ),
                None => {
                    bail!("this is not what `evlog conform --decoder CMD --format json` prints")
                }
            }
        })
    }

    pub(super) fn trials(&self, role: Role) -> impl Iterator<Item = &Trial> {
        self.results.iter().filter(move |trial| trial.role == role)
    }

    pub(super) fn rerun(&self, role: Role, vector: &str, failure: Option<&Failure>) -> String {
        let command = self.commands.get(&role).map_or("", |command| command);
        rerun(role, command, &self.options, vector, failure)
    }

    /// All that is known about one trial.
    fn details(&self, trial: &Trial) -> String {
        let style = match trial.status {
            Status::Known => WARNING,
            _ => ERROR,
        };
        let (role, name, message) = (trial.role, safe(&trial.vector), trial.message());
        let mut text = format!("{style}{role} {name}{style:#}: {EMPHASIS}{message}{EMPHASIS:#}\n");
        if let Some(failure) = &trial.failure {
            text += &format!("{failure}{}", note("catches", safe(&trial.catches)));
        }
        if let Some(reason) = &trial.reason {
            text += &note("listed", safe(reason));
        }
        let rerun = self.rerun(role, &trial.vector, trial.failure.as_ref());
        text + &note("rerun", safe(&rerun))
    }

    fn write_causes(&self, out: &mut dyn Write) -> io::Result<()> {
        write_summary(out, self.causes.iter().map(|it| &it.cause), "vector")?;
        for (VectorCause { cause, vector }, number) in self.causes.iter().zip(1..) {
            let mut text = cause.details(number) + &note("vector", safe(vector));
            if let Some(trial) = self.trials(cause.role).find(|it| it.vector == *vector) {
                text += &note("catches", safe(&trial.catches));
                text.extend(
                    trial
                        .reason
                        .iter()
                        .map(|reason| note("listed", safe(reason))),
                );
            }
            let rerun = self.rerun(cause.role, vector, Some(&cause.failure));
            writeln!(out, "{text}{}", note("rerun", safe(&rerun)))?;
        }
        let fixed = self
            .results
            .iter()
            .filter(|it| it.status == Status::NowPasses);
        for trial in fixed.take(SHOWN) {
            let (role, name) = (trial.role, safe(&trial.vector));
            writeln!(
                out,
                "{EMPHASIS}{role} {name}{EMPHASIS:#}: {}",
                trial.message()
            )?;
        }
        (self.unsupported.iter()).try_for_each(|(&role, names)| write_unsupported(out, role, names))
    }
}

impl Report for Run {
    fn passed(&self) -> bool {
        self.passed
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_causes(out)?;
        for &role in self.commands.keys() {
            let word = ok_or_failed(self.trials(role).all(Trial::is_as_expected));
            let vectors = counted(self.trials(role).count(), "vector");
            write!(out, "{word}  {EMPHASIS}{role:8}{EMPHASIS:#}  {vectors}:")?;
            for (status, words) in [
                (Status::Passed, "passed"),
                (Status::Failed, "failed"),
                (Status::Known, "failed as known"),
                (Status::NotSupported, "not supported"),
                (Status::NowPasses, "listed as failing but passed"),
                (Status::NotRun, "not run after too many time-outs"),
            ] {
                let count = self.trials(role).filter(|it| it.status == status).count() as u64;
                if status == Status::Passed {
                    write!(out, " {} {words}", grouped(count))?;
                } else if count > 0 {
                    write!(out, ", {} {words}", grouped(count))?;
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        self
    }

    fn cases(&self) -> Vec<Case> {
        let case = |trial: &Trial| {
            let message = trial.message().to_owned();
            Case {
                name: format!("{} {}", trial.role, trial.vector),
                group: Some(trial.topic().into()),
                verdict: match trial.status {
                    Status::Passed => Verdict::Passed,
                    Status::Failed | Status::NowPasses => Verdict::Failed(message),
                    Status::Known | Status::NotSupported => {
                        Verdict::Skipped(trial.reason.clone().unwrap_or(message))
                    }
                    Status::NotRun => Verdict::Errored(message),
                },
                details: match trial.status {
                    Status::Passed => String::new(),
                    _ => self.details(trial),
                },
            }
        };
        self.results.iter().map(case).collect()
    }
}
