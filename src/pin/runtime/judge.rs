//! Compares what the probe saw with the table's rows.

use super::manifest::Call;
use super::observe::{Observation, Part, Sighting};
use crate::io::words::counted;
use crate::pin::{Finding, Problem};
use crate::spec::table::{Buffer, DeviationKind, Layout, Size, Table};

/// Every disagreement, once however many ways show it. `every_way` says that none is missing.
pub(super) fn judge(
    table: &Table,
    layouts: &[Layout<'_>],
    sightings: &[Sighting],
    every_way: bool,
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for sighting in sightings {
        let mut found = header(layouts, sighting);
        for (call, observation) in sighting.observations() {
            if let Some(layout) = layouts.iter().find(|layout| layout.name == call.event) {
                let declared = sighting.declarations.get(&call.tag).copied();
                let faults = lengths(table, layout, declared, observation).into_iter();
                let faults = faults
                    .chain(buffer(layout, observation))
                    .chain(fields(layout, observation));
                found
                    .extend(faults.map(|finding| with_bytes(finding, sighting, call, observation)));
            }
        }
        found.retain(|new| findings.iter().all(|old| old.message != new.message));
        findings.extend(found);
    }
    if every_way {
        findings.extend(lost_writers(sightings));
    }
    findings
}

/// Holds the runtime's tags and declared sizes against the rows.
fn header(layouts: &[Layout<'_>], sighting: &Sighting) -> Vec<Finding> {
    let calls = || sighting.calls.iter().map(|(call, _)| call);
    // The runtime's header file names the tags that the probe calls for. The rest go by number.
    let tag_of = |layout: &Layout<'_>| {
        (calls().find(|call| call.event == layout.name)).map_or(layout.tag, |call| call.tag)
    };
    let mut findings = Vec::new();
    for layout in layouts {
        let tag = tag_of(layout);
        let mut fault =
            |problem, text: String| findings.push(Finding::about(layout.name, problem, text));
        if tag != layout.tag {
            fault(
                Problem::ChangedTag,
                format!("has tag {tag}, but the table says {}", layout.tag),
            );
        }
        match sighting.declarations.get(&tag) {
            None => fault(
                Problem::MissingEvent,
                "is in the table, but the runtime does not declare it".into(),
            ),
            Some(&size) if size != layout.declared_size => fault(
                Problem::DeclaredSize,
                format!(
                    "is declared with size {size}, but the table says {}",
                    layout.declared_size
                ),
            ),
            Some(_) => {}
        }
    }
    for (&tag, size) in &sighting.declarations {
        if layouts.iter().all(|layout| tag_of(layout) != tag) {
            let text = format!("is declared with size {size}, but the table has no row for it");
            findings.push(
                match calls().find(|call| call.tag == tag) {
                    Some(call) => Finding::about(
                        &call.event,
                        Problem::NewEvent,
                        format!("(tag {tag}) {text}"),
                    ),
                    None => Finding::new(Problem::NewEvent, format!("tag {tag} {text}")),
                }
                .note("`evlog pin --source` on this compiler's tree drafts a row"),
            );
        }
    }
    findings
}

/// The events whose function no way has: it was renamed or removed, so nothing vouches for them.
fn lost_writers(sightings: &[Sighting]) -> impl Iterator<Item = Finding> {
    let observed = |event: &str| {
        (sightings.iter().flat_map(Sighting::observations)).any(|(call, _)| call.event == event)
    };
    let calls = sightings
        .iter()
        .take(1)
        .flat_map(|sighting| &sighting.calls);
    calls
        .filter(move |(call, _)| !observed(&call.event))
        .map(|(call, _)| {
            let text = format!(
                "cannot be probed: no way of the runtime has {}",
                call.function
            );
            Finding::about(&call.event, Problem::NotUnderstood, text)
        })
}

/// Holds the runtime's own statement of the size against the bytes that it wrote.
fn lengths(
    table: &Table,
    layout: &Layout<'_>,
    declared: Option<Size>,
    observation: &Observation,
) -> Option<Finding> {
    let (kind, excess) = match declared? {
        Size::Variable => (DeviationKind::PostedLength, observation.length_excess()?),
        Size::Fixed(size) => (
            DeviationKind::DeclaredSize,
            i64::from(size) - observation.payload.len() as i64,
        ),
    };
    Finding::of_excess(table, layout, kind, excess)
}

fn buffer(layout: &Layout<'_>, observation: &Observation) -> Option<Finding> {
    let (listed, seen) = (layout.buffer, observation.buffer);
    (listed != Buffer::Either && listed != seen).then(|| {
        let text = format!("goes to the {seen} buffer, but the table says {listed}");
        Finding::about(layout.name, Problem::ChangedBuffer, text)
    })
}

/// Matches fields by name, so that neither side's order is taken on trust.
fn fields(layout: &Layout<'_>, observation: &Observation) -> Vec<Finding> {
    let fault = |problem, field: &str, text: String| {
        Finding::about(layout.name, problem, format!("field `{field}` {text}")).in_field(field)
    };
    let mut findings = Vec::new();
    // The fields that both sides have, in the order written, each with its offset.
    let mut shared = Vec::new();
    for Part { range, field } in &observation.parts {
        let at = range.start;
        let Some((name, wire)) = field else {
            let bytes = counted(range.len(), "byte");
            let text = format!("has {bytes} at offset {at} that the probe did not pass");
            let finding = Finding::about(layout.name, Problem::NotUnderstood, text);
            findings
                .push(finding.note("the writer has a new field, or its parameters have changed"));
            continue;
        };
        let Some(listed) = layout.fields.iter().find(|listed| listed.name == name) else {
            let text = format!("is written as {wire} at offset {at}, but the table lacks it");
            findings.push(fault(Problem::AddedField, name, text));
            continue;
        };
        if listed.wire != *wire {
            let text = format!("is written as {wire}, but the table says {}", listed.wire);
            findings.push(fault(Problem::ChangedWidth, name, text));
        }
        if shared.iter().any(|&(earlier, _)| earlier == name) {
            findings.push(fault(
                Problem::AddedField,
                name,
                format!("is written again at offset {at}"),
            ));
        } else {
            shared.push((name, at));
        }
    }

    let names = layout.fields.iter().map(|field| field.name);
    let (listed, lacking): (Vec<_>, Vec<_>) =
        names.partition(|name| shared.iter().any(|(seen, _)| seen == name));
    for name in lacking {
        findings.push(fault(
            Problem::RemovedField,
            name,
            "is in the table, but was not written".into(),
        ));
    }
    for ((seen, at), listed) in shared.into_iter().zip(listed) {
        if seen != listed {
            let text = format!("is written at offset {at}, where the table has `{listed}`");
            findings.push(fault(Problem::ReorderedFields, seen, text));
        }
    }
    findings
}

/// Adds the payload to a finding, taken apart.
fn with_bytes(
    finding: Finding,
    sighting: &Sighting,
    call: &Call,
    observation: &Observation,
) -> Finding {
    let part = |part: &Part| match &part.field {
        Some((name, wire)) => format!("{name} ({wire}) at {}", part.range.start),
        None => format!(
            "{} at {}",
            hex::encode(&observation.payload[part.range.clone()]),
            part.range.start
        ),
    };
    let parts: Vec<_> = observation.parts.iter().map(part).collect();
    let posted = (observation.posted_length).map_or(String::new(), |length| {
        format!("posted the length {length} and ")
    });
    finding.note(format!(
        "{} of the {} runtime {posted}wrote {}{}{}",
        call.function,
        sighting.way,
        counted(observation.payload.len(), "byte"),
        if parts.is_empty() { "" } else { ": " },
        parts.join(", ")
    ))
}
