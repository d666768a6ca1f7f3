//! A file's findings, grouped by code so that memory stays bounded.

use super::code::{Code, Severity};
use super::finding::Finding;
use crate::io::limits;

const LATER_OFFSETS: usize = limits::OFFSETS_PER_CODE - 1;

/// The findings about one file, in order of their first offset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Findings(Vec<Finding>);

impl Findings {
    pub(crate) fn add(&mut self, finding: Finding) {
        self.add_with(finding.code, finding.offset, |_| finding);
    }

    /// Counts an occurrence. Only for the first of its code is `describe` called, with a
    /// function that starts the finding from its message.
    pub(crate) fn add_with(
        &mut self,
        code: Code,
        offset: u64,
        describe: impl FnOnce(&dyn Fn(String) -> Finding) -> Finding,
    ) {
        // Equal codes are slow to compare whole, and every IPE event of a log comes here.
        let has_code = |finding: &&mut Finding| finding.code.as_str() == code.as_str();
        if let Some(finding) = self.0.iter_mut().find(has_code) {
            finding.count += 1;
            if finding.later_offsets.len() < LATER_OFFSETS {
                finding.later_offsets.push(offset);
            }
            return;
        }
        let first = Finding {
            count: 1,
            later_offsets: Vec::new(),
            ..describe(&|message| Finding::new(code, offset, message))
        };
        let place = self.0.partition_point(|finding| finding.offset <= offset);
        self.0.insert(place, first);
    }

    /// Adds findings that were made apart. Of two with one code, the earlier is described.
    pub(crate) fn absorb(&mut self, others: Findings) {
        for mut other in others.0 {
            let Some(own) = self.0.iter_mut().find(|own| own.code == other.code) else {
                self.0.push(other);
                continue;
            };
            if other.offset < own.offset {
                std::mem::swap(own, &mut other);
            }
            own.count += other.count;
            own.later_offsets.push(other.offset);
            own.later_offsets.extend(other.later_offsets);
            own.later_offsets.sort_unstable();
            own.later_offsets.truncate(LATER_OFFSETS);
        }
        self.0.sort_by_key(|finding| finding.offset);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }

    pub(crate) fn get(&self, code: Code) -> Option<&Finding> {
        self.iter().find(|finding| finding.code == code)
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        self.0.retain(keep);
    }

    /// The number of different codes of this severity.
    pub(crate) fn count(&self, severity: Severity) -> usize {
        let severities = self.iter().map(Finding::severity);
        severities.filter(|&own| own == severity).count()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }
}
