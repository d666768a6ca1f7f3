//! What `repair`, and the other commands that take damaged logs, promise of any bytes.

use std::io::Cursor;

use super::support::{SPARE_HEADER, refusal_of};
use crate::codec::frame::Header;
use crate::tools::check::check as check_log;
use crate::tools::redact::redact;
use crate::tools::repair::{Repaired, repair_into};

pub(super) fn check(input: &[u8]) {
    let mut masked = Cursor::new(Vec::new());
    if refusal_of(redact(input, &mut masked)).is_ok() {
        assert_eq!(masked.get_ref().len(), input.len(), "redact moves bytes");
    }

    is_mended_for_good(input, None);
    is_mended_for_good(input, Some(SPARE_HEADER.clone()));
}

/// The repaired log has no errors, the report on it is true, and a second repair changes nothing.
fn is_mended_for_good(input: &[u8], spare_header: Option<Header>) {
    let Some((log, report)) = repaired(input, spare_header) else {
        return;
    };
    let checked = check_log(&log[..]).unwrap();
    assert!(!checked.has_errors(), "{:#?}", checked.findings);
    assert_eq!(checked.events, report.events, "{report:#?}");
    assert_eq!(report.is_unchanged(), log == input, "{report:#?}");

    let (again, report) = repaired(&log, None).expect("a repaired log is refused");
    assert!(again == log && report.is_unchanged(), "again: {report:#?}");
}

fn repaired(log: &[u8], spare_header: Option<Header>) -> Option<(Vec<u8>, Repaired)> {
    let mut draft = Cursor::new(Vec::new());
    let repaired = refusal_of(repair_into(log, spare_header, &mut draft)).ok()?;
    Some((draft.into_inner(), repaired))
}
