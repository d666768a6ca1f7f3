//! The entries that list vectors, for `evlog conform`.

use std::collections::{BTreeMap, BTreeSet};

use super::file::{Entry, KnownFailures, matches};
use crate::spec::vector::{Role, Vector};
use crate::suite::conform::own;
use crate::suite::conform::results::{Status, Trial};
use crate::suite::conform::select::first_name;

impl Entry {
    fn lists(&self, name: &str, role: Role) -> bool {
        self.role == role.name() && self.vectors.iter().flatten().any(|it| matches(it, name))
    }

    /// Whether the trial failed, and in the way that this says.
    fn explains(&self, trial: &Trial) -> bool {
        trial.failure.as_ref().is_some_and(|failure| {
            self.code
                .as_deref()
                .is_none_or(|code| code == failure.code.name())
                && (self.field.is_none() || self.field == failure.field)
                && failure.message.contains(self.says.as_deref().unwrap_or(""))
                && self.lists(&trial.vector, trial.role)
        })
    }
}

impl KnownFailures {
    /// Sets the status and the reason of a trial that has run.
    pub(crate) fn set_status(&self, trial: &mut Trial) {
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

    /// Makes this the list under which `trials` pass, and sets their status by it. Reasons are kept,
    /// and so are the vectors that were not run.
    pub(crate) fn update(&mut self, trials: &mut [Trial], all: &[Vector]) {
        let tried = BTreeMap::from_iter(trials.iter().map(|it| ((it.role, &*it.vector), it)));
        let mut explained = BTreeSet::new();
        for entry in self.entries.iter_mut().filter(|it| it.vectors.is_some()) {
            let role = Role::ALL.into_iter().find(|it| it.name() == entry.role);
            let role = role.expect("only those roles have vectors");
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
            self.entries.push(Entry {
                code: Some(code.name().into()),
                field: field.clone(),
                vectors: Some(patterns(all, role, |name| failing.contains(&name))),
                ..Entry::new(role.name(), gist)
            });
        }
        let judged = trials
            .iter_mut()
            .filter(|it| it.status != Status::NotSupported);
        judged.for_each(|trial| self.set_status(trial));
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
