//! The entries that are causes, for `evlog fuzz`.

use super::file::{Entry, KnownFailures};
use crate::spec::vector::Role;
use crate::suite::conform::cause::Known;

impl KnownFailures {
    /// The causes that are listed for a role, and their reasons.
    pub(crate) fn causes(&self, role: Role) -> (Vec<Known>, Vec<String>) {
        let is_cause = |entry: &&Entry| entry.role == role.name() && entry.vectors.is_none();
        let cause = |entry: &Entry| {
            let (code, trigger) = (entry.symptom().expect("it was checked"), entry.trigger());
            (Known { code, trigger }, entry.reason.clone())
        };
        self.entries.iter().filter(is_cause).map(cause).unzip()
    }

    pub(crate) fn add_cause(&mut self, role: Role, Known { code, trigger }: Known, message: &str) {
        self.entries.push(Entry {
            code: code.map(|code| code.name().into()),
            event: trigger.event,
            field: trigger.field,
            kind: trigger.kind,
            with: trigger.with,
            ..Entry::new(role.name(), message)
        });
    }
}
