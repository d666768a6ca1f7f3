//! Compares the numbers of stop statuses, capset types and the like with the table's.

use std::collections::BTreeMap;

use crate::pin::discrepancy::Discrepancy;
use crate::pin::source::expr::Expr;
use crate::pin::source::program::{Call, Program};
use crate::pin::source::span::Span;
use crate::pin::witness::SeenValue;
use crate::pin::{PinReport, Problem};
use crate::spec::table::{Enumeration, Meaning, Table, Writer};

pub(crate) fn check(table: &Table, program: &Program, report: &mut PinReport) {
    for enumeration in table.enumerations_of(report.witness.writer) {
        // The statuses of blocked threads are the ones with a prefix.
        let offsets = match (enumeration.meaning, &enumeration.c_prefix) {
            (Meaning::StopStatus, Some(_)) => {
                blocked_offsets(table, program, report.witness.writer)
            }
            _ => BTreeMap::from([(0, None)]),
        };
        if offsets.is_empty() {
            let message = "cannot find where the scheduler makes a stop status of `why_blocked`";
            report.add(Problem::NotUnderstood, message);
        }
        for offset in offsets {
            check_numbers(table, program, enumeration, offset, report);
        }
        check_unlisted(table, program, enumeration, report);
    }
}

/// Each different number that is added to `why_blocked` to give a stop status, and where.
fn blocked_offsets<'p>(
    table: &Table,
    program: &'p Program,
    writer: Writer,
) -> BTreeMap<i64, Option<&'p Span>> {
    let mut rows = table.layouts_of(writer);
    rows.retain(|row| row.fields.iter().any(|f| f.meaning == Meaning::StopStatus));
    let is_stop = |(event, _): (&str, u16)| rows.iter().any(|row| row.name == event);
    let posts_stop = |call: &&Call| {
        let assigned = call.caller.iter().flat_map(|caller| &caller.assignments);
        let values = call
            .arguments
            .iter()
            .chain(assigned.map(|(_, value)| value));
        values.filter_map(|value| program.tag(value)).any(is_stop)
    };
    let tracers = program
        .calls
        .values()
        .flatten()
        .filter(posts_stop)
        .filter_map(|call| call.caller.as_ref());
    let offset = |argument: &Expr| match (argument, argument.operation()) {
        (Expr::Member(_, name) | Expr::Name(name), _) if name == "why_blocked" => Some(0),
        (_, ("+", [a, b])) => program.constant(b).or_else(|| program.constant(a)),
        _ => None,
    };
    let mut offsets = BTreeMap::new();
    for call in tracers.flat_map(|tracer| program.calls_of(&tracer.name)) {
        if let Some(offset) = call.arguments.iter().find_map(offset) {
            offsets.entry(offset).or_insert(Some(&call.span));
        }
    }
    offsets
}

/// Checks that each value's constant, plus `offset`, is the table's number.
fn check_numbers(
    table: &Table,
    program: &Program,
    enumeration: &Enumeration,
    (offset, added_at): (i64, Option<&Span>),
    report: &mut PinReport,
) {
    let meaning = enumeration.meaning;
    for value in enumeration.values_of(report.witness.writer) {
        let Some(constant) = &value.c else { continue };
        let (name, listed) = (&value.name, value.number);
        let Some((number, defined)) = program.value_of(constant) else {
            let text = format!("{name} is {listed} in the table, but {constant} has no value");
            changed(table, meaning, &text, report);
            continue;
        };
        let number = number.saturating_add(offset);
        if let Ok(number) = number.try_into() {
            report.witness.values.push(SeenValue {
                meaning,
                number,
                name: name.clone(),
            });
        }
        if number != i64::from(listed) {
            let text = format!("{name} is {number}, where the table has {listed}");
            let found = changed(table, meaning, &text, report).at(defined, "");
            if let Some(span) = added_at {
                found.at(span, format!("this adds {offset}"));
            }
        }
    }
}

/// Reports the constants that look like values of the enumeration, but are not in the table.
fn check_unlisted(table: &Table, program: &Program, part: &Enumeration, report: &mut PinReport) {
    let Some(prefix) = &part.c_prefix else { return };
    let writer = report.witness.writer;
    let listed = table.enumeration(part.meaning, writer);
    for (constant, (_, span)) in &program.constants {
        let is_listed = listed.iter().any(|v| v.c.as_ref() == Some(constant));
        if constant.starts_with(prefix) && !is_listed && !part.unused.contains(constant) {
            let text = format!("{constant} is not in the table for {writer}");
            changed(table, part.meaning, &text, report).at(span, "");
        }
    }
}

/// Reports a changed value under the first field that has its meaning.
fn changed<'r>(
    table: &Table,
    meaning: Meaning,
    text: &str,
    report: &'r mut PinReport,
) -> &'r mut Discrepancy {
    let problem = Problem::ChangedEnumeration;
    for layout in table.layouts_of(report.witness.writer) {
        if let Some(field) = layout.fields.iter().find(|field| field.meaning == meaning) {
            let text = format!("has changed numbers: {meaning} {text}");
            return report.about(layout.name, problem, text).field(field.name);
        }
    }
    report.add(problem, format!("{meaning} {text}"))
}
