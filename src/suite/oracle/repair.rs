//! What `repair`, and the other commands that take damaged logs, promise of any bytes.

use std::io::Cursor;

use crate::Header;
use crate::tools::check::check as check_log;
use crate::tools::redact::{Redacted, redact};
use crate::tools::repair::{Repaired, Report, repair};

pub(super) fn check(input: &[u8]) {
    let mut masked = Cursor::new(Vec::new());
    if let Redacted::Written(_) = redact(input, &mut masked).unwrap() {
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

fn repaired(log: &[u8], spare_header: Option<Header>) -> Option<(Vec<u8>, Report)> {
    let mut draft = Cursor::new(Vec::new());
    match repair(log, spare_header, &mut draft).unwrap() {
        Repaired::Written(report) => Some((draft.into_inner(), report)),
        Repaired::Refused(_) => None,
    }
}
