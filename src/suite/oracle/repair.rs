//! What `repair`, and the other commands that take damaged logs, promise of any bytes.

use std::io::Cursor;

use crate::codec::frame::Header;
use crate::tools::check::check as check_log;
use crate::tools::fault::Refusal;
use crate::tools::redact::redact;
use crate::tools::repair::{Repaired, repair_into};

pub(super) fn check(input: &[u8]) {
    let mut masked = Cursor::new(Vec::new());
    if refusal_of(redact(input, &mut masked)).is_ok() {
        assert_eq!(masked.get_ref().len(), input.len(), "redact moves bytes");
    }

    is_mended_for_good(input, None);
    is_mended_for_good(input, Some(super::text_form::HEADER.clone()));
}

fn is_mended_for_good(input: &[u8], spare_header: Option<Header>) {
    let Some((log, report)) = repaired(input, spare_header) else {
        return;
    };
    let verdict = check_log(&log[..]).unwrap();
    assert!(
        !verdict.findings.has_errors(),
        "errors are left: {:#?}",
        verdict.findings
    );
    assert_eq!(
        verdict.events, report.events,
        "the report miscounts the events"
    );
    assert_eq!(
        report.is_unchanged(),
        log == input,
        "the report is untrue: {report:#?}"
    );

    let (again, report) = repaired(&log, None).expect("a repaired log is refused");
    assert!(
        again == log && report.is_unchanged(),
        "a second repair changes it: {report:#?}"
    );
}

fn repaired(log: &[u8], spare_header: Option<Header>) -> Option<(Vec<u8>, Repaired)> {
    let mut draft = Cursor::new(Vec::new());
    let repaired = refusal_of(repair_into(log, spare_header, &mut draft)).ok()?;
    Some((draft.into_inner(), repaired))
}

/// Panics at any error but a refusal.
pub(super) fn refusal_of<T>(result: anyhow::Result<T>) -> Result<T, Box<Refusal>> {
    result.map_err(|error| Box::new(error.downcast().unwrap()))
}
