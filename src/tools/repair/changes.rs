//! What a repair changed, kept and lost.

use crate::io::limits;
use crate::io::words::counted;
use crate::report::{Code, Finding};

/// A fault, and what [`repair`](crate::repair) did about it.
#[derive(Debug)]
pub struct Change {
    finding: Finding,
    remedy: Remedy,
}

#[derive(Debug)]
pub(crate) enum Remedy {
    Mended(&'static str),
    Dropped { bytes: u64 },
}

impl Change {
    pub(super) fn new(code: Code, offset: u64, cause: impl Into<String>, remedy: Remedy) -> Change {
        let finding = Finding::new(code, offset, cause);
        Change { finding, remedy }
    }

    /// The fault, with its offset in the input. Only faults that lose nothing are counted together.
    pub fn finding(&self) -> &Finding {
        &self.finding
    }

    /// What was done, such as "added an end marker".
    pub fn action(&self) -> String {
        match self.remedy {
            Remedy::Mended(how) => how.into(),
            Remedy::Dropped { bytes: 0 } => "kept every event that is there".into(),
            Remedy::Dropped { bytes } => format!("dropped {}", counted(bytes, "byte")),
        }
    }

    /// How many bytes of the input were dropped.
    pub fn bytes_lost(&self) -> u64 {
        match self.remedy {
            Remedy::Mended(_) => 0,
            Remedy::Dropped { bytes } => bytes,
        }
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

    /// Counts a change under the first of its code, which `first` makes.
    pub(super) fn add_grouped(&mut self, code: Code, first: impl FnOnce() -> Change) {
        match self
            .changes
            .iter_mut()
            .find(|change| change.finding.code() == code)
        {
            Some(change) => change.finding.count += 1,
            None => self.changes.push(first()),
        }
    }

    /// Counts bytes as lost to the last change.
    pub(super) fn lose(&mut self, count: usize) {
        self.bytes_lost += count as u64;
        let last = self
            .changes
            .iter_mut()
            .rev()
            .find_map(|change| match &mut change.remedy {
                Remedy::Dropped { bytes } => Some(bytes),
                Remedy::Mended(_) => None,
            });
        if let Some(bytes) = last.filter(|_| self.unlisted_changes == 0) {
            *bytes += count as u64;
        }
    }

    pub(super) fn prepend(&mut self, change: Option<Change>) {
        self.changes.splice(..0, change);
    }

    /// Takes in a further pass over this one's output, whose offsets would mean nothing to a user.
    pub(super) fn follow_with(&mut self, again: &Repaired) {
        self.unlisted_changes += again.changes.len() as u64 + again.unlisted_changes;
        self.bytes_lost += again.bytes_lost;
        (self.logs, self.events, self.bytes_written) =
            (again.logs, again.events, again.bytes_written);
    }
}
