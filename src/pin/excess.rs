//! A posted length or a declared size that differs from the bytes written.

use super::discrepancy::{Discrepancy, Problem};
use super::report::PinReport;
use crate::io::words::counted;
use crate::report::Severity;
use crate::spec::table::{DeviationKind, Layout, Table};

/// Reports that a length or size is `excess` bytes more than was written, unless that is none.
///
/// A deviation in the table makes exactly its own amount a warning, and no excess a note.
pub(super) fn check<'r>(
    table: &Table,
    layout: &Layout<'_>,
    problem: Problem,
    excess: i64,
    report: &'r mut PinReport,
) -> Option<&'r mut Discrepancy> {
    let (kind, states) = match problem {
        Problem::PostedLength => (DeviationKind::PostedLength, "posts a length"),
        _ => (DeviationKind::DeclaredSize, "is declared with a size"),
    };
    let text = match excess {
        0 => format!("{states} that is exact"),
        _ => format!("{states} {} than it writes", amount(excess)),
    };
    let Some(listed) = table.deviation(kind, layout.name, layout.writer) else {
        return (excess != 0).then(|| report.about(layout.name, problem, text));
    };
    let found = report.about(layout.name, problem, text);
    let (name, expected, writer) = (&listed.name, i64::from(listed.excess), layout.writer);
    let note = if excess == expected {
        return Some(found.excuse(listed));
    } else if excess == 0 {
        found.severity = Severity::Note;
        format!("the table lists the deviation `{name}` for {writer}; it is gone")
    } else {
        let expected = amount(expected);
        format!("the known deviation `{name}` excuses exactly {expected}")
    };
    Some(found.note(note))
}

/// An excess in prose: `2 bytes less`.
fn amount(excess: i64) -> String {
    let bytes = counted(excess.unsigned_abs(), "byte");
    format!("{bytes} {}", if excess > 0 { "more" } else { "less" })
}
