//! What `check`, `repair` and `redact` promise of any bytes.

use std::io::Cursor;

use super::support::{SPARE_HEADER, refusal_of};
use crate::codec::frame::Header;
use crate::codec::stream::{Parser, Reader};
use crate::report::Severity;
use crate::report::forms::Report;
use crate::suite::oracle::expected;
use crate::suite::oracle::support::{assert_safe_for_a_terminal, hex_dump};
use crate::suite::oracle::target::{Outcome, Target};
use crate::tools::check::print::CheckedFile;
use crate::tools::check::{Checked, check as check_log, check_records};
use crate::tools::redact::redact;
use crate::tools::repair::{Repaired, repair_into};

pub(super) const TARGET: Target = Target {
    name: "repair",
    max_len: 2048,
    check,
    describe: hex_dump,
};

fn check(input: &[u8]) -> Outcome {
    let checked = &checked_both_ways(input);
    let (path, denied) = ("-".as_ref(), Severity::Error);
    let report = CheckedFile {
        path,
        checked,
        denied,
    };
    assert_safe_for_a_terminal(&anstream::adapter::strip_str(&report.text()).to_string());

    let mut masked = Cursor::new(Vec::new());
    if refusal_of(redact(input, &mut masked)).is_ok() {
        assert_eq!(masked.get_ref().len(), input.len(), "redact moves bytes");
    }
    let mended = is_mended_for_good(input, None);
    if checked.has_errors() {
        is_mended_for_good(input, Some(SPARE_HEADER.clone()));
    }
    // What the table's reader takes has no error, and keeps its events.
    if let Some(contents) = expected::contents(input) {
        let count = contents.events.len() as u64;
        assert!(!checked.has_errors(), "{:#?}", checked.findings);
        assert_eq!((checked.events, mended), (count, Some(count)));
    }
    Outcome::judged(input)
}

/// Turning off the parser's fast path also turns off the short cuts of the ordering rules.
pub(super) fn checked_both_ways(log: &[u8]) -> Checked {
    let reader = Reader::new(log).with_parser(Parser::new().without_fast_path());
    let checked = check_log(log).unwrap();
    assert_eq!(checked, check_records(reader).unwrap());
    checked
}

/// The repaired log has no errors, the report on it is true, and a second repair changes nothing.
/// Returns the number of its events.
fn is_mended_for_good(input: &[u8], spare_header: Option<Header>) -> Option<u64> {
    let (log, report) = repaired(input, spare_header)?;
    let checked = check_log(&log[..]).unwrap();
    assert!(!checked.has_errors(), "{:#?}", checked.findings);
    assert_eq!(checked.events, report.events, "{report:#?}");
    assert_eq!(report.is_unchanged(), log == input, "{report:#?}");

    let (again, report) = repaired(&log, None).expect("a repaired log is refused");
    assert!(again == log && report.is_unchanged(), "again: {report:#?}");
    Some(checked.events)
}

fn repaired(log: &[u8], spare_header: Option<Header>) -> Option<(Vec<u8>, Repaired)> {
    let mut draft = Cursor::new(Vec::new());
    let repaired = refusal_of(repair_into(log, spare_header, &mut draft)).ok()?;
    Some((draft.into_inner(), repaired))
}
