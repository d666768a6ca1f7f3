//! An implementation's list of the vectors that it is known to fail, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

use super::failure::Cause;
use super::results::{Status, Trial};
use super::select::Pattern;
use super::text::parse_file;
use crate::io::output::Output;
use crate::spec::table::parse_versioned;
use crate::spec::vector::{Role, Vector};

const FORMAT: i64 = 1;

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KnownFailures {
    format: i64,
    #[serde(default, rename = "failure", skip_serializing_if = "Vec::is_empty")]
    entries: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    reason: String,
    role: Role,
    /// These three say how the vectors fail, so that one that fails in a new way is noticed.
    code: Option<Cause>,
    field: Option<String>,
    /// A part of the message.
    says: Option<String>,
    /// Names, or patterns of which every vector fails.
    vectors: Vec<String>,
}

impl Entry {
    fn lists(&self, name: &str, role: Role) -> bool {
        let mut patterns = self.vectors.iter().map(|text| Pattern::new(text));
        self.role == role && patterns.any(|pattern| pattern.matches(name))
    }

    /// Whether the trial failed, and in the way that this says.
    fn explains(&self, trial: &Trial) -> bool {
        trial.failure.as_ref().is_some_and(|failure| {
            self.code.is_none_or(|code| code == failure.code)
                && (self.field.is_none() || self.field == failure.field)
                && failure.message.contains(self.says.as_deref().unwrap_or(""))
                && self.lists(&trial.vector, trial.role)
        })
    }
}

impl KnownFailures {
    /// Fails at a name that none of `vectors` has, since that may be a typing error. A list that is
    /// read `to_update` it may have such names, or not exist yet.
    pub(crate) fn read(path: &Path, vectors: &[Vector], to_update: bool) -> Result<Self> {
        if to_update && !path.exists() {
            return Ok(Self::default());
        }
        parse_file(path, |text| {
            let known = parse_versioned(text, FORMAT, |it: &Self| it.format).map_err(Error::msg)?;
            for name in known.entries.iter().flat_map(|entry| &entry.vectors) {
                let pattern = Pattern::new(name);
                let exists = vectors.iter().any(|vector| pattern.matches(&vector.name));
                ensure!(exists || to_update, "no vector is named {name:?}");
            }
            Ok(known)
        })
    }

    /// Sets the status and the reason of a trial that has run.
    pub(super) fn set_status(&self, trial: &mut Trial) {
        let entries = || self.entries.iter();
        let listed = entries().find(|entry| entry.lists(&trial.vector, trial.role));
        let reason = listed.map(|entry| entry.reason.clone());
        (trial.status, trial.reason) = match entries().find(|entry| entry.explains(trial)) {
            Some(entry) => (Status::Known, Some(entry.reason.clone())),
            None if trial.failure.is_some() => {
                let reason = reason.map(|it| format!("as failing in another way: {it}"));
                (Status::Failed, reason)
            }
            None if listed.is_some() => (Status::NowPasses, reason),
            None => (Status::Passed, None),
        };
    }

    /// Writes the list under which `trials` pass, and sets their status by it. Reasons are kept,
    /// and so are the vectors that were not run.
    pub(crate) fn update(
        mut self,
        path: &Path,
        trials: &mut [Trial],
        all: &[Vector],
    ) -> Result<()> {
        let tried = BTreeMap::from_iter(trials.iter().map(|it| ((it.role, &*it.vector), it)));
        let mut explained = BTreeSet::new();
        for entry in &mut self.entries {
            let role = entry.role;
            entry.vectors = patterns(all, role, |name| match tried.get(&(role, name)) {
                Some(trial) => entry.explains(trial) && explained.insert((role, name)),
                None => entry.lists(name, role),
            });
        }
        self.entries.retain(|entry| !entry.vectors.is_empty());

        let mut new: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for trial in trials.iter() {
            if let (Status::Failed, Some(failure)) = (trial.status, &trial.failure) {
                let gist = gist(&failure.message);
                let kind = (trial.role, gist, failure.code, &failure.field);
                new.entry(kind).or_default().push(&trial.vector);
            }
        }
        for ((role, gist, code, field), failing) in new {
            self.entries.push(Entry {
                reason: format!("Not yet explained: {gist}"),
                role,
                code: Some(code),
                field: field.clone(),
                says: None,
                vectors: patterns(all, role, |name| failing.contains(&name)),
            });
        }
        trials.iter_mut().for_each(|trial| self.set_status(trial));
        self.format = FORMAT;
        Output::write_whole(path, &[], toml::to_string_pretty(&self)?.as_bytes())
    }
}

/// A message up to the name of its field, without the values that differ from vector to vector.
fn gist(message: &str) -> &str {
    match message.match_indices('`').nth(1) {
        Some((end, _)) => &message[..=end],
        None => message.split(": ").next().unwrap_or(message),
    }
}

/// The names of the chosen vectors of a role. Where all in a folder are chosen, that is `folder/*`.
fn patterns<'v>(
    all: &'v [Vector],
    role: Role,
    mut is_chosen: impl FnMut(&'v str) -> bool,
) -> Vec<String> {
    let of_role = all.iter().filter(|vector| vector.input(role).is_some());
    let names = of_role.map(|vector| vector.name.as_str());
    let (chosen, others): (Vec<_>, Vec<_>) = names.partition(|name| is_chosen(name));
    let is_whole = |folder: &&str| {
        !others.iter().any(|name| name.starts_with(folder))
            && chosen.iter().filter(|it| it.starts_with(folder)).count() > 1
    };
    let pattern = |name: &&str| {
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..=end]);
        let whole = folders.find(is_whole);
        whole.map_or(name.to_string(), |folder| format!("{folder}*"))
    };
    Vec::from_iter(BTreeSet::from_iter(chosen.iter().map(pattern)))
}
