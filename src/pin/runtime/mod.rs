//! `pin --ghc`: calls the event writers of a shipped runtime, and looks at the bytes that come out.
//!
//! `probe.c` passes named sentinels, [`observe`] finds them in the log without the table's help,
//! and only [`judge`] compares that with the table.

mod compiler;
#[cfg(test)]
mod corpus_tests;
mod judge;
mod manifest;
mod observe;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use self::compiler::{Compiler, Way};
use self::observe::{Observation, Sighting};
use super::Report;
use super::witness::{Method, SeenEvent, SeenField, Witness};
use crate::io::progress::Progress;
use crate::spec::table::{BLOCK_MARKER, Layout, Status, Table, Writer};

/// Holds `table` against every way of the runtime that the compiler `program` links.
pub(crate) fn pin(program: &Path, writer: Option<Writer>, table: &Table) -> Result<Report> {
    let compiler = Compiler::find(program)?;
    let writer = writer.unwrap_or(compiler.version);
    table.check_writer(writer).map_err(|why| anyhow!(why))?;

    let progress = Progress::of_steps(Way::ALL.len() as u64);
    let runs: Vec<_> = (Way::ALL.par_iter())
        .map(|&way| compiler.probe(way).inspect(|_| progress.bar().inc(1)))
        .collect();
    let mut sightings = Vec::new();
    let mut missing = Vec::new();
    for (way, run) in Way::ALL.into_iter().zip(runs) {
        match run? {
            Some(run) => sightings.push(
                Sighting::of(way, &run)
                    .with_context(|| format!("cannot follow the probe on the {way} runtime"))?,
            ),
            None => missing.push(way),
        }
    }
    Ok(report(&compiler.name, writer, table, &sightings, &missing))
}

/// `missing` are the ways whose libraries are not installed.
fn report(
    subject: &str,
    writer: Writer,
    table: &Table,
    sightings: &[Sighting],
    missing: &[Way],
) -> Report {
    let layouts = table.layouts_of(writer);
    let mut report = Report::new(subject, witness(writer, sightings));
    report.findings = judge::judge(table, &layouts, sightings, missing.is_empty());
    for layout in &layouts {
        let calls = sightings.iter().flat_map(|sighting| &sighting.calls);
        let mut calls = calls.filter(|(call, _)| call.event == layout.name);
        if calls.clone().any(|(_, written)| written.is_some()) {
            report.checked.push(layout.name.to_owned());
        } else {
            let function = calls.next().map(|(call, _)| call.function.as_str());
            let why = why_unreached(layout, function);
            report.unreached.push((layout.name.to_owned(), why));
        }
    }

    let ways: Vec<_> = sightings.iter().map(|s| s.way.to_string()).collect();
    report
        .caveats
        .push(format!("runtimes probed: {}", ways.join(", ")));
    report.caveats.extend(missing.iter().map(|way| {
        match way {
            Way::Profiling => {
                "the profiling libraries are not installed; install them (on Debian: \
                           apt-get install ghc-prof) to reach the cost-centre events"
                    .to_owned()
            }
            _ => {
                format!("the {way} runtime is not installed; install a GHC that was built with it")
            }
        }
    }));
    report.caveats.push(
        "the probe calls the writers itself, so what the runtime passes to them is not checked"
            .into(),
    );
    report
}

/// `function` is the one that the probe wanted to call.
fn why_unreached(layout: &Layout<'_>, function: Option<&str>) -> String {
    match function {
        Some(function) => format!("no installed way of the runtime has {function}"),
        None if layout.name == BLOCK_MARKER => {
            "its writer takes one of the runtime's private buffers".into()
        }
        None if layout.status != Status::Emitted => "it is declared, but nothing writes it".into(),
        None => "the probe has no call for it".into(),
    }
}

/// What the first way to show each tag showed of it.
fn witness(writer: Writer, sightings: &[Sighting]) -> Witness {
    let mut witness = Witness::new(Method::Probe, writer);
    let written = sightings.iter().flat_map(|sighting| {
        sighting
            .observations()
            .map(|(call, observation)| SeenEvent {
                tag: call.tag,
                name: Some(call.event.clone()),
                declared: sighting.declarations.get(&call.tag).copied(),
                ..seen_layout(observation)
            })
    });
    let declarations = sightings.iter().flat_map(|sighting| &sighting.declarations);
    let declared = declarations.map(|(&tag, &size)| SeenEvent {
        tag,
        declared: Some(size),
        ..SeenEvent::default()
    });
    witness.events = written.chain(declared).collect();
    witness.events.sort_by_key(|event| event.tag);
    witness.events.dedup_by_key(|event| event.tag);
    witness
}

fn seen_layout(observation: &Observation) -> SeenEvent {
    let fields = observation.parts.iter().map(|part| {
        let (name, wire) = part.field.clone()?;
        Some((
            name,
            SeenField {
                wire,
                meaning: None,
            },
        ))
    });
    let (sentinels, fields) = fields.collect::<Option<(Vec<_>, Vec<_>)>>().unzip();
    SeenEvent {
        written: true,
        fields,
        sentinels: sentinels.filter(|names| !names.is_empty()),
        length_excess: (observation.length_excess()).and_then(|excess| excess.try_into().ok()),
        ..SeenEvent::default()
    }
}
