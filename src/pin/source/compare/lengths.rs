//! Compares declared sizes and posted lengths with the bytes written, by arithmetic.

use crate::io::words::counted;
use crate::pin::source::linear::Linear;
use crate::pin::source::payload::Payload;
use crate::pin::source::program::Declaration;
use crate::pin::{PinReport, Problem, excess};
use crate::report::Severity;
use crate::spec::table::{Layout, Size, Table};

/// Checks the length that a payload of variable size posts, or else the fixed size in the header.
pub(super) fn check(
    table: &Table,
    layout: Option<&Layout<'_>>,
    declaration: Option<&Declaration>,
    payload: &Payload<'_>,
    report: &mut PinReport,
) {
    let (written, length) = (payload.written, &payload.length);
    let (problem, stated) = match (&payload.posted, declaration.map(|d| &d.size)) {
        (Some((posted, _)), _) => (Problem::PostedLength, posted.clone()),
        (_, Some(&Ok(Size::Fixed(size)))) => (Problem::DeclaredSize, Linear::number(size.into())),
        _ => return,
    };
    let (counts, excess) = (stated.constant, stated.minus(length));
    let found = match (layout, excess.as_number()) {
        (Some(layout), Some(excess)) => excess::check(table, layout, problem, excess, report),
        (None, Some(0)) => None,
        _ => {
            let what = problem.name().replace('-', " ");
            let found = report.about(&written.name, problem, format!("does not write its {what}"));
            Some(found.note(format!("the {what} less the bytes written is {excess}")))
        }
    };
    let Some(found) = found else { return };

    if let Some((_, origin)) = &payload.posted {
        if let Some(span) = &origin.value_set_at {
            found.at(span, "computed here");
        }
        found.at(origin.span(), "posted here");
        if excess.as_number().is_some() && found.severity != Severity::Note {
            let bytes = format!("it counts {counts} bytes and writes {}", length.constant);
            let note = format!("besides text and lists, {bytes}");
            found.notes.insert(0, note);
        }
    } else if let Some(declaration) = declaration {
        let bytes = match length.as_number() {
            Some(number) => counted(number, "byte"),
            None => format!("{length} bytes"),
        };
        let label = format!("{bytes} follow the tag and the time");
        found.at(&declaration.span, counted(counts, "byte"));
        found.at(&written.span, label);
    }
}
