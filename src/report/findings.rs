//! A file's diagnostics, grouped by code so that memory stays bounded.

use super::code::{Code, Severity};
use super::diagnostic::Diagnostic;
use crate::io::limits;

/// One kind of fault in a file: its first occurrence, and how often it occurs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(crate) first: Diagnostic,
    pub(crate) count: u64,
    /// The offsets of the first few occurrences.
    pub(crate) offsets: Vec<u64>,
}

impl Finding {
    /// The kind of fault.
    pub fn code(&self) -> Code {
        self.first.code
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.first.code.severity()
    }

    /// Where the first record at fault starts.
    pub fn offset(&self) -> u64 {
        self.first.offset
    }

    /// How often it occurs.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The first occurrence in a sentence, which has none of the log's text.
    pub fn message(&self) -> &str {
        &self.first.message
    }

    pub(crate) fn once(first: Diagnostic) -> Finding {
        Finding {
            offsets: vec![first.offset],
            first,
            count: 1,
        }
    }
}

/// The findings about one file, in order of their first offset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Findings(Vec<Finding>);

impl Findings {
    pub(crate) fn add(&mut self, diagnostic: Diagnostic) {
        self.add_with(diagnostic.code, diagnostic.offset, |_| diagnostic);
    }

    /// Counts an occurrence. Only for the first of its code is `describe` called, with a
    /// function that starts the diagnostic from its message.
    pub(crate) fn add_with(
        &mut self,
        code: Code,
        offset: u64,
        describe: impl FnOnce(&dyn Fn(String) -> Diagnostic) -> Diagnostic,
    ) {
        // Equal codes are slow to compare whole, and every IPE event of a log comes here.
        let has_code = |finding: &&mut Finding| finding.first.code.as_str() == code.as_str();
        if let Some(finding) = self.0.iter_mut().find(has_code) {
            finding.count += 1;
            if finding.offsets.len() < limits::OFFSETS_PER_CODE {
                finding.offsets.push(offset);
            }
            return;
        }
        let first = describe(&|message| Diagnostic::new(code, offset, message));
        let place = self
            .0
            .partition_point(|finding| finding.first.offset <= offset);
        self.0.insert(place, Finding::once(first));
    }

    /// Adds findings that were made apart. Of two with one code, the earlier is described.
    pub(crate) fn absorb(&mut self, others: Findings) {
        for mut other in others.0 {
            let Some(own) = self
                .0
                .iter_mut()
                .find(|own| own.first.code == other.first.code)
            else {
                self.0.push(other);
                continue;
            };
            if other.first.offset < own.first.offset {
                std::mem::swap(own, &mut other);
            }
            own.count += other.count;
            own.offsets.extend(other.offsets);
            own.offsets[1..].sort_unstable();
            own.offsets.truncate(limits::OFFSETS_PER_CODE);
        }
        self.0.sort_by_key(|finding| finding.first.offset);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }

    pub(crate) fn get(&self, code: Code) -> Option<&Finding> {
        self.iter().find(|finding| finding.first.code == code)
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        self.0.retain(keep);
    }

    /// The number of different codes of this severity.
    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.iter()
            .filter(|finding| finding.first.code.severity() == severity)
            .count()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }
}
