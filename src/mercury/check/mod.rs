//! Checks a profile for what Mercury's writer guarantees.

mod checker;
mod references;
mod values;
mod whole;

use std::ops::Range;

use self::checker::Checker;
use super::profile::Profile;
use super::read::Reader;
use super::record::{FORMAT, NodeKind, Numbered};
use crate::report::Findings;
use crate::tools::check::Checked;

pub(crate) fn check(file: &[u8]) -> Checked {
    check_within(file, 0..usize::MAX)
}

/// Checks all of `file`, but reports only the faults at these offsets, or an unreadable header.
pub(super) fn check_within(file: &[u8], offsets: Range<usize>) -> Checked {
    let mut checked = Checked {
        format: Some(FORMAT),
        writer: None,
        sizes: None,
        events: 0,
        contents: None,
        findings: Findings::default(),
    };
    match Profile::read(file) {
        Ok(profile) => {
            let mut checker = Checker::new(&profile, offsets);
            for item in Reader::new(file) {
                checker.offset = item.span.start;
                checker.values(&item);
                checker.references(&item.record);
            }
            checker.whole();
            checked.writer = Some(profile.header.version.name().into());
            let tables = NodeKind::ALL.iter().map(|&kind| profile.table(kind));
            checked.events = tables.map(|table| table.len() as u64).sum();
            checked.findings = checker.findings;
        }
        Err(fault) => checked.findings.add(*fault),
    }
    checked
}
