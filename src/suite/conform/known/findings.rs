//! The entries that are errors of a writer, for `evlog pin`.

use super::file::{Entry, KnownFailures};
use crate::report::waiver::{Identity, Waivable};

impl Entry {
    fn covers(&self, error: &Identity<'_>) -> bool {
        let fits = |own: &Option<String>, its| own.is_none() || own.as_deref() == its;
        fits(&self.code, Some(error.code))
            && fits(&self.event, error.event)
            && fits(&self.field, error.field)
            && fits(&self.function, error.function)
            && fits(&self.scenario, error.scenario)
            && error.message.contains(self.says.as_deref().unwrap_or(""))
    }

    fn of_error(role: &str, error: &Identity<'_>) -> Entry {
        let is_vague = error.event.or(error.function).or(error.scenario).is_none();
        Entry {
            code: Some(error.code.into()),
            event: error.event.map(Into::into),
            field: error.field.map(Into::into),
            function: error.function.map(Into::into),
            scenario: error.scenario.map(Into::into),
            says: is_vague.then(|| error.message.into()),
            ..Entry::new(role, error.message)
        }
    }
}

impl KnownFailures {
    /// Waives the errors of a report that are listed for its `role`. To `update` the list, it first
    /// adds those that are not. Returns the indices of the entries that cover no error.
    pub(crate) fn waive(
        &mut self,
        role: &str,
        report: &mut impl Waivable,
        update: bool,
    ) -> Vec<usize> {
        let mut unseen =
            Vec::from_iter((0..self.entries.len()).filter(|&it| self.entries[it].role == role));
        report.waive(|error| {
            let covers = |entry: &Entry| entry.role == role && entry.covers(&error);
            if update && !self.entries.iter().any(covers) {
                self.entries.push(Entry::of_error(role, &error));
            }
            unseen.retain(|&index| !covers(&self.entries[index]));
            Some(self.entries.iter().find(|it| covers(it))?.reason.clone())
        });
        unseen
    }

    /// Removes the entries at these ascending `indices`, and returns their reasons.
    pub(crate) fn remove(&mut self, indices: &[usize]) -> Vec<String> {
        let removed = indices
            .iter()
            .rev()
            .map(|&index| self.entries.remove(index));
        removed.map(|entry| entry.reason).collect()
    }
}
