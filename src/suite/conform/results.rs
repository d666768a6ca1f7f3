//! How another implementation did on the vectors: the report of `evlog conform --decoder`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::failure::Failure;
use super::text::{command_line, note, ok_or_failed, parse_file, safe};
use crate::io::words::{counted, grouped};
use crate::report::forms::Report;
use crate::report::junit::{Case, Verdict};
use crate::report::style::{EMPHASIS, ERROR, WARNING};
use crate::spec::vector::Role;

/// The version of the stored JSON reports that can be read.
const VERSION: u64 = 1;

/// How many kinds of failure are shown in full, and how many more in a line each.
const IN_FULL: usize = 5;
const IN_BRIEF: usize = 20;

/// The results of one implementation. This is the JSON report.
#[derive(Deserialize, Serialize)]
pub(crate) struct Run {
    pub(super) name: String,
    pub(super) passed: bool,
    pub(super) commands: BTreeMap<Role, String>,
    /// The options that a rerun has to repeat.
    pub(super) options: Vec<String>,
    pub(super) results: Vec<Trial>,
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
}

impl Trial {
    pub(super) fn is_as_expected(&self) -> bool {
        matches!(self.status, Status::Passed | Status::Known)
    }

    /// What happened, in one line.
    pub(super) fn message(&self) -> &str {
        match (&self.failure, self.status) {
            (Some(failure), _) => &failure.message,
            (None, Status::NowPasses) => "passes, but is listed as a known failure",
            (None, Status::NotRun) => "not run, after too many time-outs",
            (None, _) => "passes",
        }
    }

    /// The first part of the vector's name, such as `header`.
    pub(super) fn topic(&self) -> &str {
        self.vector.split('/').next().unwrap_or_default()
    }

    /// Failures are of one kind if they are about the same field, or else say the same.
    fn kind(&self) -> (Role, &str, Option<&str>) {
        let subject = self.failure.as_ref().map(|it| (&it.event, &it.field));
        match subject {
            Some((Some(event), field)) => (self.role, event, field.as_deref()),
            _ => (self.role, self.message(), Some(self.topic())),
        }
    }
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

    /// The command that runs one trial again.
    pub(super) fn rerun(&self, trial: &Trial) -> String {
        let command = self.commands.get(&trial.role).cloned().unwrap_or_default();
        let start = ["conform".into(), format!("--{}", trial.role), command];
        let end = ["--vector".into(), trial.vector.clone()];
        command_line(&[&start[..], &self.options, &end].concat())
    }

    /// All that is known about one trial.
    fn details(&self, trial: &Trial) -> String {
        let style = match trial.status {
            Status::Known => WARNING,
            _ => ERROR,
        };
        let (role, name, message) = (trial.role, &trial.vector, trial.message());
        let mut text = format!("{style}{role} {name}{style:#}: {EMPHASIS}{message}{EMPHASIS:#}\n");
        if let Some(failure) = &trial.failure {
            text += &format!("{failure}{}", note("catches", safe(&trial.catches)));
        }
        if let Some(reason) = &trial.reason {
            text += &note("listed", safe(reason));
        }
        text + &note("rerun", safe(&self.rerun(trial)))
    }

    /// Shows one failure of each kind, because the first few tend to be alike.
    fn write_failures(&self, out: &mut dyn Write) -> io::Result<()> {
        // Each kind's first trial, and how many more there are.
        let mut kinds: Vec<(&Trial, usize)> = Vec::new();
        let is_new = |trial: &&Trial| matches!(trial.status, Status::Failed | Status::NowPasses);
        for trial in self.results.iter().filter(is_new) {
            let kind = trial.kind();
            match kinds.iter_mut().find(|(first, _)| first.kind() == kind) {
                Some((_, more)) => *more += 1,
                None => kinds.push((trial, 0)),
            }
        }
        for &(trial, more) in kinds.iter().take(IN_FULL) {
            let also = note("also", counted(more, "vector") + " like this one");
            let also = if more > 0 { &also } else { "" };
            writeln!(out, "{}{also}", self.details(trial))?;
        }
        for &(trial, more) in kinds.iter().skip(IN_FULL).take(IN_BRIEF) {
            write!(out, "{EMPHASIS}{} {}{EMPHASIS:#}", trial.role, trial.vector)?;
            if more > 0 {
                write!(out, " (and {more} more)")?;
            }
            writeln!(out, ": {}", trial.message())?;
        }
        if kinds.len() > IN_FULL + IN_BRIEF {
            let more = counted(kinds.len() - IN_FULL - IN_BRIEF, "other kind");
            let advice = "--html and --format json show them all";
            writeln!(out, "… and {more} of failure; {advice}")?;
        }
        if kinds.len() > IN_FULL {
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Report for Run {
    fn passed(&self) -> bool {
        self.passed
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_failures(out)?;
        for &role in self.commands.keys() {
            let word = ok_or_failed(self.trials(role).all(Trial::is_as_expected));
            let vectors = counted(self.trials(role).count(), "vector");
            write!(out, "{word}  {EMPHASIS}{role:8}{EMPHASIS:#}  {vectors}:")?;
            for (status, words) in [
                (Status::Passed, "passed"),
                (Status::Failed, "failed"),
                (Status::Known, "failed as known"),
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
                verdict: match trial.status {
                    Status::Passed => Verdict::Passed,
                    Status::Failed | Status::NowPasses => Verdict::Failed(message),
                    Status::Known => Verdict::Skipped(trial.reason.clone().unwrap_or(message)),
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
