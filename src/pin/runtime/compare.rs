//! Compares what the probe saw with the table's rows.

use std::collections::BTreeSet;

use super::observe::{Observation, Part, Probed};
use crate::io::words::counted;
use crate::pin::{PinReport, Problem, excess};
use crate::spec::table::{Buffer, Layout, Table};

/// Reports each discrepancy once, however many ways show it.
///
/// `all_ways` says that every way is installed, so that none could have a function that is missing.
pub(super) fn check(table: &Table, ways: &[Probed], all_ways: bool, report: &mut PinReport) {
    let layouts = table.layouts_of(report.witness.writer);
    for probed in ways {
        check_header(&layouts, probed, report);
        for seen in &probed.observations {
            let first = report.discrepancies.len();
            if let Some(layout) = layouts.iter().find(|row| row.name == seen.call.event) {
                check_event(table, layout, seen, report);
            }
            let (function, way) = (&seen.call.function, probed.way);
            for found in &mut report.discrepancies[first..] {
                found.note(format!("{function} of the {way} runtime {}", bytes(seen)));
            }
        }
    }
    // A function that no way has was renamed or removed, so its event has not been checked.
    for call in ways.iter().flat_map(|way| &way.calls) {
        if all_ways && !ways.iter().any(|way| way.has_written(&call.event)) {
            let function = &call.function;
            let text = format!("cannot be probed: no way of the runtime has {function}");
            report.about(&call.event, Problem::NotUnderstood, text);
        }
    }
    let mut messages = BTreeSet::new();
    report
        .discrepancies
        .retain(|found| messages.insert(found.message.clone()));
}

/// Compares the runtime's tags and declared sizes with the rows.
fn check_header(layouts: &[Layout<'_>], probed: &Probed, report: &mut PinReport) {
    let mut unlisted = probed.declarations.clone();
    for layout in layouts {
        let (name, listed_tag, listed) = (layout.name, layout.tag, layout.declared_size);
        // The runtime's header file names the tags that the probe posts. The rest go by number.
        let tag = probed.call(name).map_or(listed_tag, |call| call.tag);
        unlisted.remove(&tag);
        if tag != listed_tag {
            let text = format!("has tag {tag}, but the table says {listed_tag}");
            report.about(name, Problem::ChangedTag, text);
        }
        let Some(&size) = probed.declarations.get(&tag) else {
            let text = "is in the table, but the runtime does not declare it";
            report.about(name, Problem::MissingEvent, text);
            continue;
        };
        if size != listed {
            let text = format!("is declared with size {size}, but the table says {listed}");
            report.about(name, Problem::DeclaredSize, text);
        }
    }
    for (tag, size) in unlisted {
        let text = format!("is declared with size {size}, but the table has no row for it");
        let problem = Problem::NewEvent;
        let found = match probed.calls.iter().find(|call| call.tag == tag) {
            Some(call) => report.about(&call.event, problem, format!("(tag {tag}) {text}")),
            None => report.add(problem, format!("tag {tag} {text}")),
        };
        found.note("`evlog pin --source` on this compiler's tree drafts a row");
    }
}

fn check_event(table: &Table, layout: &Layout<'_>, seen: &Observation, report: &mut PinReport) {
    // The runtime's own statement of the size is compared with the bytes that it wrote.
    let stated = match (seen.posted_length, seen.declared) {
        (Some(length), _) => Some((Problem::PostedLength, length)),
        (None, size) => size.map(|size| (Problem::DeclaredSize, size.to_wire())),
    };
    if let Some((problem, length)) = stated {
        let excess = i64::from(length) - seen.payload.len() as i64;
        excess::check(table, layout, problem, excess, report);
    }
    let (listed, used) = (layout.buffer, seen.buffer);
    if listed != Buffer::Either && listed != used {
        let text = format!("goes to the {used} buffer, but the table says {listed}");
        report.about(layout.name, Problem::ChangedBuffer, text);
    }
    check_fields(layout, &seen.parts, report);
}

/// Matches fields by name, so that two that are swapped are reported as such.
fn check_fields(layout: &Layout<'_>, parts: &[Part], report: &mut PinReport) {
    let differs = |report: &mut PinReport, problem, field: &str, text: &str| {
        let text = format!("field `{field}` {text}");
        report.about(layout.name, problem, text).field(field);
    };
    // The fields that both sides have, in the order written, each with its offset.
    let mut shared = Vec::new();
    for Part { range, field } in parts {
        let at = range.start;
        let Some((name, wire)) = field else {
            let bytes = counted(range.len(), "byte");
            let text = format!("has {bytes} at offset {at} that the probe did not pass");
            let found = report.about(layout.name, Problem::NotUnderstood, text);
            found.note("the writer has a new field, or its parameters have changed");
            continue;
        };
        let Some(listed) = layout.fields.iter().find(|listed| listed.name == name) else {
            let text = format!("is written as {wire} at offset {at}, but the table lacks it");
            differs(report, Problem::AddedField, name, &text);
            continue;
        };
        if listed.wire != *wire {
            let text = format!("is written as {wire}, but the table says {}", listed.wire);
            differs(report, Problem::ChangedWidth, name, &text);
        }
        if shared.iter().any(|&(earlier, _)| earlier == name) {
            let text = format!("is written again at offset {at}");
            differs(report, Problem::AddedField, name, &text);
        } else {
            shared.push((name, at));
        }
    }

    let names = layout.fields.iter().map(|field| field.name);
    let (listed, lacking): (Vec<_>, Vec<_>) =
        names.partition(|name| shared.iter().any(|(seen, _)| seen == name));
    for name in lacking {
        let text = "is in the table, but was not written";
        differs(report, Problem::RemovedField, name, text);
    }
    for ((seen, at), listed) in shared.into_iter().zip(listed) {
        if seen != listed {
            let text = format!("is written at offset {at}, where the table has `{listed}`");
            differs(report, Problem::ReorderedFields, seen, &text);
        }
    }
}

/// What was written, as in `wrote 6 bytes: thread (u32) at 0, eeee at 4`.
fn bytes(seen: &Observation) -> String {
    let mut text = match seen.posted_length {
        Some(length) => format!("posted the length {length} and wrote "),
        None => "wrote ".to_owned(),
    };
    text += &counted(seen.payload.len(), "byte");
    for Part { range, field } in &seen.parts {
        let content = match field {
            Some((name, wire)) => format!("{name} ({wire})"),
            None => hex::encode(&seen.payload[range.clone()]),
        };
        let separator = if range.start == 0 { ':' } else { ',' };
        text += &format!("{separator} {content} at {}", range.start);
    }
    text
}
