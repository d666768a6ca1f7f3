//! An implementation's list of the vectors that it is known to fail, and of the causes that
//! `evlog fuzz` is known to find in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Error, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::cause::{Known, Trigger};
use super::failure::Symptom;
use super::own;
use super::results::{Status, Trial};
use super::select::{Pattern, first_name};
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
    /// These three say how it fails, so that a failure of a new kind is noticed.
    code: Option<Symptom>,
    field: Option<String>,
    /// A part of the message.
    says: Option<String>,
    /// With `field`, these three are the trigger of a cause.
    event: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    with: Option<String>,
    /// Names, or patterns of which every vector fails. An entry without them is a cause.
    vectors: Option<Vec<String>>,
}

fn matches(pattern: &str, name: &str) -> bool {
    let pattern = Pattern::new(pattern);
    pattern.matches(name) || first_name(name).is_some_and(|name| pattern.matches(&name))
}

impl Entry {
    fn lists(&self, name: &str, role: Role) -> bool {
        self.role == role && self.vectors.iter().flatten().any(|it| matches(it, name))
    }

    fn trigger(&self) -> Trigger {
        Trigger {
            event: self.event.clone(),
            field: self.field.clone(),
            kind: self.kind.clone(),
            with: self.with.clone(),
        }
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
    pub(crate) fn read(path: &Path, vectors: Option<&[Vector]>, to_update: bool) -> Result<Self> {
        if to_update && !path.exists() {
            return Ok(Self::default());
        }
        parse_file(path, |text| {
            let known = parse_versioned(text, FORMAT, |it: &Self| it.format).map_err(Error::msg)?;
            for entry in &known.entries {
                let of_cause = [&entry.event, &entry.kind, &entry.with];
                ensure!(
                    match entry.vectors {
                        Some(_) => of_cause == [&None; 3],
                        None => entry.says.is_none(),
                    },
                    "in the failure {:?}: `says` needs `vectors`, and `event`, `type` and `with` cannot go with them",
                    entry.reason
                );
                if let Some(name) = entry.trigger().unknown_name() {
                    bail!(
                        "in the failure {:?}: no event, type or oddity is named {name:?}",
                        entry.reason
                    );
                }
                for name in entry.vectors.iter().flatten() {
                    let exists = |all: &[Vector]| all.iter().any(|it| matches(name, &it.name));
                    ensure!(
                        to_update || name.starts_with(own::PREFIX) || vectors.is_none_or(exists),
                        "no vector is named {name:?}"
                    );
                }
            }
            Ok(known)
        })
    }

    /// The causes that are listed for a role, each with its reason.
    pub(crate) fn causes(&self, role: Role) -> (Vec<Known>, Vec<String>) {
        let entries = self
            .entries
            .iter()
            .filter(|it| it.role == role && it.vectors.is_none());
        let cause = |entry: &Entry| {
            let (code, trigger) = (entry.code, entry.trigger());
            (Known { code, trigger }, entry.reason.clone())
        };
        entries.map(cause).unzip()
    }

    /// Adds a cause, with a sentence `about` it for a reason.
    pub(crate) fn add_cause(&mut self, role: Role, Known { code, trigger }: Known, about: &str) {
        self.entries.push(Entry {
            reason: format!("Not yet explained: {about}"),
            role,
            code,
            field: trigger.field,
            says: None,
            event: trigger.event,
            kind: trigger.kind,
            with: trigger.with,
            vectors: None,
        });
    }

    pub(crate) fn write(&mut self, path: &Path) -> Result<()> {
        self.format = FORMAT;
        Output::write_whole(path, &[], toml::to_string_pretty(self)?.as_bytes())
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
        for entry in self.entries.iter_mut().filter(|it| it.vectors.is_some()) {
            let role = entry.role;
            let mut names = patterns(all, role, |name| match tried.get(&(role, name)) {
                Some(trial) => entry.explains(trial) && explained.insert((role, name)),
                None => entry.lists(name, role),
            });
            let is_absent = |name: &&String| {
                name.starts_with(own::PREFIX) && !all.iter().any(|it| it.name == **name)
            };
            names.extend(entry.vectors.iter().flatten().filter(is_absent).cloned());
            entry.vectors = Some(names);
        }
        self.entries
            .retain(|entry| entry.vectors != Some(Vec::new()));

        let mut new: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for trial in trials.iter() {
            if let (Status::Failed, Some(failure)) = (trial.status, &trial.failure) {
                let gist = gist(&failure.message);
                let kind = (trial.role, gist, failure.code, &failure.field);
                new.entry(kind).or_default().push(&trial.vector);
            }
        }
        for ((role, gist, code, field), failing) in new {
            let (code, field) = (Some(code), field.clone());
            let trigger = Trigger {
                field,
                ..Trigger::default()
            };
            self.add_cause(role, Known { code, trigger }, gist);
            let added = self.entries.len() - 1;
            self.entries[added].vectors = Some(patterns(all, role, |name| failing.contains(&name)));
        }
        let judged = trials
            .iter_mut()
            .filter(|it| it.status != Status::NotSupported);
        judged.for_each(|trial| self.set_status(trial));
        self.write(path)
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
        let is_inside = |name: &&str| {
            name.starts_with(folder) || first_name(name).is_some_and(|it| it.starts_with(folder))
        };
        !folder.starts_with(own::PREFIX)
            && !others.iter().any(is_inside)
            && chosen.iter().filter(|it| it.starts_with(folder)).count() > 1
    };
    let pattern = |name: &&str| {
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..=end]);
        let whole = folders.find(is_whole);
        whole.map_or(name.to_string(), |folder| format!("{folder}*"))
    };
    Vec::from_iter(BTreeSet::from_iter(chosen.iter().map(pattern)))
}
