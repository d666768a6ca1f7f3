//! The results of `evlog conform`, for people and for programs.

pub(crate) mod html;
pub(crate) mod human;
pub(crate) mod parts;
pub(crate) mod repro;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::judge::Failure;
use crate::report::junit;
use crate::spec::vector::{Role, Vector};

/// The version of the JSON report, which users store to compare it later.
const VERSION: u64 = 1;

/// How one implementation fared. This is the JSON report.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Run {
    version: u64,
    pub(crate) name: String,
    pub(crate) passed: bool,
    pub(crate) commands: BTreeMap<Role, String>,
    /// The options that a rerun has to repeat.
    pub(crate) options: Vec<String>,
    pub(crate) results: Vec<Trial>,
}

/// One vector in one role.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Trial {
    pub(crate) vector: String,
    pub(crate) role: Role,
    pub(crate) event: Option<String>,
    pub(crate) verdict: Verdict,
    pub(crate) catches: String,
    /// From the list of known failures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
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
    pub(super) fn unrun(vector: &Vector, role: Role) -> Trial {
        Trial {
            vector: vector.name.clone(),
            role,
            event: vector.event.clone(),
            verdict: Verdict::NotRun,
            catches: vector.catches.clone(),
            reason: None,
            failure: None,
        }
    }

    fn is_as_expected(&self) -> bool {
        matches!(self.verdict, Verdict::Passed | Verdict::Known)
    }

    /// What happened, in one line.
    fn message(&self) -> &str {
        match (&self.failure, self.verdict) {
            (Some(failure), _) => &failure.message,
            (None, Verdict::NowPasses) => "passes, but is listed as a known failure",
            (None, Verdict::NotRun) => "not run, after too many time-outs",
            (None, _) => "passes",
        }
    }
}

impl Run {
    pub(crate) fn new(
        name: String,
        commands: BTreeMap<Role, String>,
        options: Vec<String>,
        results: Vec<Trial>,
    ) -> Run {
        let passed = results.iter().all(Trial::is_as_expected);
        Run {
            version: VERSION,
            name,
            passed,
            commands,
            options,
            results,
        }
    }

    pub(crate) fn parse(text: &str) -> Result<Run> {
        let json: serde_json::Value = serde_json::from_str(text)?;
        match json["version"]
            .as_u64()
            .filter(|_| json.get("results").is_some())
        {
            Some(VERSION) => Ok(serde_json::from_value(json)?),
            Some(version) => {
                bail!("the report is of version {version}, and this evlog reads version {VERSION}")
            }
            None => bail!("this is not what `evlog conform --decoder CMD --format json` prints"),
        }
    }

    /// The command that runs one trial again.
    fn rerun(&self, trial: &Trial) -> String {
        let command = shell_word(self.commands.get(&trial.role).map_or("", String::as_str));
        let option = |word: &String| format!(" {}", shell_word(word));
        format!(
            "evlog conform --{} {command}{} --vector {}",
            trial.role,
            self.options.iter().map(option).collect::<String>(),
            shell_word(&trial.vector)
        )
    }

    pub(crate) fn cases(&self) -> impl Iterator<Item = junit::Case> {
        self.results.iter().map(|trial| {
            let message = trial.message().to_owned();
            let verdict = match trial.verdict {
                Verdict::Passed => junit::Verdict::Passed,
                Verdict::Failed | Verdict::NowPasses => junit::Verdict::Failed(message),
                Verdict::Known => junit::Verdict::Skipped(trial.reason.clone().unwrap_or(message)),
                Verdict::NotRun => junit::Verdict::Errored(message),
            };
            let details =
                (trial.verdict != Verdict::Passed).then(|| human::Details(self, trial).to_string());
            junit::Case {
                name: format!("{} {}", trial.role, trial.vector),
                verdict,
                details: details.unwrap_or_default(),
            }
        })
    }
}

/// Quotes text so that a POSIX shell takes it as one word.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "/._-+=:,".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
