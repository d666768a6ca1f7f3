//! An implementation's list of the vectors that it is known to fail, and why.

use std::collections::BTreeMap;

use anyhow::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

use super::judge::{Failure, Way};
use super::pattern;
use super::report::{Trial, Verdict};
use crate::spec::table::parse_versioned;
use crate::spec::vector::{Role, Vector};

const FORMAT: i64 = 1;

#[derive(Debug, Default)]
pub(crate) struct KnownFailures(Vec<Entry>);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: i64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failure: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    reason: String,
    role: Role,
    /// These three say how the vectors fail, so that one that fails in a new way is noticed.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<Way>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// A part of the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    says: Option<String>,
    /// Names, or patterns of which every vector fails.
    vectors: Vec<String>,
}

impl Entry {
    fn lists(&self, name: &str, role: Role) -> bool {
        self.role == role
            && self
                .vectors
                .iter()
                .any(|pattern| pattern::matches(pattern, name))
    }

    fn covers(&self, name: &str, role: Role, failure: &Failure) -> bool {
        self.lists(name, role)
            && self.code.is_none_or(|code| code == failure.code)
            && (self.field.is_none() || self.field == failure.field)
            && self
                .says
                .as_ref()
                .is_none_or(|says| failure.message.contains(says))
    }
}

impl KnownFailures {
    pub(crate) fn parse(text: &str) -> Result<KnownFailures> {
        let file = parse_versioned(text, FORMAT, |file: &File| file.format);
        Ok(KnownFailures(file.map_err(Error::msg)?.failure))
    }

    /// Fails at an entry that names no vector, as a typing error would.
    pub(crate) fn check_names(&self, vectors: &[Vector]) -> Result<()> {
        for pattern in self.0.iter().flat_map(|entry| &entry.vectors) {
            ensure!(
                vectors
                    .iter()
                    .any(|vector| pattern::matches(pattern, &vector.name)),
                "no vector is named {pattern:?}"
            );
        }
        Ok(())
    }

    /// Gives a trial that has run its verdict under this list.
    pub(crate) fn excuse(&self, trial: Trial) -> Trial {
        let entry = self.0.iter().find(|entry| match &trial.failure {
            Some(failure) => entry.covers(&trial.vector, trial.role, failure),
            None => entry.lists(&trial.vector, trial.role),
        });
        let verdict = match (&trial.failure, entry) {
            (None, None) => Verdict::Passed,
            (None, Some(_)) => Verdict::NowPasses,
            (Some(_), None) => Verdict::Failed,
            (Some(_), Some(_)) => Verdict::Known,
        };
        let otherwise = || {
            let listed = self
                .0
                .iter()
                .find(|entry| entry.lists(&trial.vector, trial.role))?;
            Some(format!("as failing in another way: {}", listed.reason))
        };
        Trial {
            verdict,
            reason: entry.map(|entry| entry.reason.clone()).or_else(otherwise),
            ..trial
        }
    }

    /// The list under which `trials` pass. Reasons are kept, and so is what was not run.
    pub(crate) fn updated(&self, trials: &[Trial], vectors: &[Vector]) -> KnownFailures {
        let tried: BTreeMap<_, _> = trials
            .iter()
            .map(|trial| ((trial.role, trial.vector.as_str()), trial))
            .collect();
        let mut entries = Vec::new();
        let mut claimed = std::collections::BTreeSet::new();
        for entry in &self.0 {
            let role = entry.role;
            let names = names_for(role, vectors);
            let mut stays = |name: &&str| match tried.get(&(role, *name)) {
                Some(trial) => {
                    trial
                        .failure
                        .as_ref()
                        .is_some_and(|failure| entry.covers(name, role, failure))
                        && claimed.insert((role, trial.vector.as_str()))
                }
                None => entry.lists(name, role),
            };
            let kept: Vec<_> = names.iter().copied().filter(&mut stays).collect();
            entries.push(Entry {
                vectors: patterns(&kept, &names),
                ..entry.clone()
            });
        }

        let mut new = BTreeMap::new();
        for trial in trials
            .iter()
            .filter(|trial| trial.verdict == Verdict::Failed)
        {
            let Some(failure) = &trial.failure else {
                continue;
            };
            let way = (
                trial.role,
                gist(&failure.message),
                failure.code,
                &failure.field,
            );
            new.entry(way)
                .or_insert_with(Vec::new)
                .push(trial.vector.as_str());
        }
        entries.extend(
            new.into_iter()
                .map(|((role, gist, code, field), failing)| Entry {
                    reason: format!("Not yet explained: {gist}"),
                    role,
                    code: Some(code),
                    field: field.clone(),
                    says: None,
                    vectors: patterns(&failing, &names_for(role, vectors)),
                }),
        );
        entries.retain(|entry| !entry.vectors.is_empty());
        KnownFailures(entries)
    }

    pub(crate) fn to_toml(&self) -> Result<String> {
        Ok(toml::to_string_pretty(&File {
            format: FORMAT,
            failure: self.0.clone(),
        })?)
    }
}

fn names_for(role: Role, vectors: &[Vector]) -> Vec<&str> {
    let of_role = vectors.iter().filter(|vector| vector.input(role).is_some());
    of_role.map(|vector| vector.name.as_str()).collect()
}

/// A message up to the name of its field, without the values that differ from vector to vector.
fn gist(message: &str) -> &str {
    match message.match_indices('`').nth(1) {
        Some((end, _)) => &message[..=end],
        None => message.split(": ").next().unwrap_or(message),
    }
}

/// Names the `chosen` among `all`, with one pattern for each folder of which all are chosen.
fn patterns(chosen: &[&str], all: &[&str]) -> Vec<String> {
    let others: Vec<_> = all.iter().filter(|name| !chosen.contains(name)).collect();
    let pattern = |name: &&str| {
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..=end]);
        let is_whole = |folder: &&str| {
            others.iter().all(|other| !other.starts_with(folder))
                && chosen
                    .iter()
                    .any(|other| other != name && other.starts_with(folder))
        };
        folders
            .find(is_whole)
            .map_or(name.to_string(), |folder| format!("{folder}*"))
    };
    let mut patterns: Vec<_> = chosen.iter().map(pattern).collect();
    patterns.sort();
    patterns.dedup();
    patterns
}
