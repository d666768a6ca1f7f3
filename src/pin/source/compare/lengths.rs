//! Compares declared sizes and posted lengths with the bytes written, by arithmetic.

use crate::io::words::counted;
use crate::pin::discrepancy::Discrepancy;
use crate::pin::source::declarations::Declaration;
use crate::pin::source::linear::Linear;
use crate::pin::source::payload::Payload;
use crate::pin::{PinReport, Problem};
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
    let discrepancy = |problem: Problem, stated: Linear| {
        let excess = stated.minus(length);
        match (layout, excess.as_number()) {
            (Some(layout), Some(excess)) => Discrepancy::of_excess(table, layout, problem, excess),
            (None, Some(0)) => None,
            _ => {
                let what = problem.name().replace('-', " ");
                let text = format!("does not write its {what}");
                let mut found = Discrepancy::about(&written.name, problem, text);
                found.note(format!("the {what} less the bytes written is {excess}"));
                Some(found)
            }
        }
    };

    if let Some((posted, origin)) = &payload.posted
        && let Some(mut found) = discrepancy(Problem::PostedLength, posted.clone())
    {
        if let Some(span) = &origin.value_set_at {
            found.at(span, "computed here");
        }
        found.at(origin.span(), "posted here");
        if posted.clone().minus(length).as_number().is_some() && found.severity != Severity::Note {
            let (counts, writes) = (posted.constant, length.constant);
            let note = format!("it counts {counts} bytes and writes {writes}");
            found
                .notes
                .insert(0, format!("besides text and lists, {note}"));
        }
        report.discrepancies.push(found);
    } else if let Some(declaration) = declaration
        && let Ok(Size::Fixed(size)) = declaration.size
        && let Some(mut found) = discrepancy(Problem::DeclaredSize, Linear::number(size.into()))
    {
        let bytes = match length.as_number() {
            Some(number) => counted(number, "byte"),
            None => format!("{length} bytes"),
        };
        let label = format!("{bytes} follow the tag and the time");
        found.at(&declaration.span, counted(size, "byte"));
        found.at(&written.span, label);
        report.discrepancies.push(found);
    }
}
