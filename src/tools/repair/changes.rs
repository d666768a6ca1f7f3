//! What a repair changed, kept and lost.

use crate::io::limits;
use crate::io::words::counted;
use crate::report::{Code, Finding};

/// A fault, and what [`repair`](crate::repair) did about it.
#[derive(Debug)]
pub struct Change {
    finding: Finding,
    /// How the fault was mended, or `None` if its bytes were dropped.
    remedy: Option<&'static str>,
    bytes_lost: u64,
}

impl Change {
    pub(super) fn new(code: Code, offset: u64, cause: &str, remedy: Option<&'static str>) -> Self {
        Change {
            finding: Finding::new(code, offset, cause),
            remedy,
            bytes_lost: 0,
        }
    }

    /// The fault, with its offset in the input. Only faults that lose nothing are counted together.
    pub fn finding(&self) -> &Finding {
        &self.finding
    }

    /// What was done, such as "added an end marker".
    pub fn action(&self) -> String {
        match (self.remedy, self.bytes_lost) {
            (Some(how), _) => how.into(),
            (None, 0) => "kept every event that is there".into(),
            (None, bytes) => format!("dropped {}", counted(bytes, "byte")),
        }
    }

    /// How many bytes of the input were dropped.
    pub fn bytes_lost(&self) -> u64 {
        self.bytes_lost
    }
}

/// What [`repair`](crate::repair) did.
#[derive(Debug, Default)]
pub struct Repaired {
    /// The first [`limits::CHANGES`], in the order in which they were made.
    pub(crate) changes: Vec<Change>,
    pub(crate) unlisted_changes: u64,
    /// Whether the input stops before its log does, so that more is lost than can be counted.
    pub(crate) was_cut: bool,
    pub(crate) logs: u64,
    pub(crate) events: u64,
    pub(crate) bytes_read: u64,
    pub(crate) bytes_lost: u64,
    pub(crate) bytes_written: u64,
}

impl Repaired {
    /// The first 10,000 changes. There are none if the log had nothing to mend.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// How many events were written.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// How many bytes of the input were dropped in all.
    pub fn bytes_lost(&self) -> u64 {
        self.bytes_lost
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.changes.is_empty()
    }

    pub(super) fn add(&mut self, change: Change) {
        let cuts = [
            Code::BAD_COMPRESSION,
            Code::TRUNCATED_EVENT,
            Code::MISSING_END,
            Code::HEADER_ONLY,
        ];
        self.was_cut |= cuts.contains(&change.finding.code());
        if self.changes.len() < limits::CHANGES {
            self.changes.push(change);
        } else {
            self.unlisted_changes += 1;
        }
    }

    /// Adds a change that loses nothing.
    pub(super) fn mend(&mut self, code: Code, offset: u64, cause: &str, remedy: &'static str) {
        self.add(Change::new(code, offset, cause, Some(remedy)));
    }

    /// As [`Repaired::mend`], for a fault that is listed once and then only counted.
    pub(super) fn count(&mut self, code: Code, offset: u64, cause: &str, remedy: &'static str) {
        let changes = &mut self.changes;
        match changes.iter_mut().find(|it| it.finding.code == code) {
            Some(first) => first.finding.count += 1,
            None => changes.push(Change::new(code, offset, cause, Some(remedy))),
        }
    }

    /// Counts bytes as lost to the last fault that could not be mended.
    pub(super) fn lose(&mut self, count: usize) {
        self.bytes_lost += count as u64;
        let last = self.changes.iter_mut().rfind(|it| it.remedy.is_none());
        if let Some(last) = last.filter(|_| self.unlisted_changes == 0) {
            last.bytes_lost += count as u64;
        }
    }

    /// Adds the result of repairing the output `again`. Those changes are only counted, since their
    /// offsets are not in the user's file.
    pub(super) fn follow_with(&mut self, again: &Repaired) {
        self.unlisted_changes += again.changes.len() as u64 + again.unlisted_changes;
        self.bytes_lost += again.bytes_lost;
        (self.logs, self.events, self.bytes_written) =
            (again.logs, again.events, again.bytes_written);
    }
}
