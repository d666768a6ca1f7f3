//! `pin --ghc`: calls the event writers of a shipped runtime, and looks at the bytes that come out.
//!
//! `probe.c` passes a sentinel, a value that occurs nowhere else, in each argument. [`observe`]
//! finds the sentinels in the log without the table's help, and only [`compare`] uses the table.

mod compare;
mod compiler;
#[cfg(test)]
mod corpus_tests;
mod manifest;
mod observe;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Error, Result};
use rayon::prelude::*;

pub(crate) use self::compiler::Compiler;
use self::compiler::Way;
use self::observe::Probed;
use super::PinReport;
use super::witness::{Method, SeenEvent, Witness};
use crate::io::progress::Progress;
use crate::spec::table::{BLOCK_MARKER, Status, Table, Writer};

const CAVEAT: &str =
    "the probe calls the writers itself, so what the runtime passes to them is not checked";

const NO_PROFILING: &str = "the profiling libraries are not installed; install them \
    (on Debian: apt-get install ghc-prof) to reach the cost-centre events";

/// Compares `table` with every way of the runtime that the compiler `program` links.
pub(crate) fn pin(program: &Path, writer: Option<Writer>, table: &Table) -> Result<PinReport> {
    let compiler = Compiler::find(program)?;
    let writer = writer.unwrap_or(compiler.version);
    table.check_writer(writer).map_err(Error::msg)?;

    let progress = Progress::of_steps(Way::ALL.len() as u64);
    let probe = |&way| compiler.probe(way).inspect(|_| progress.bar().inc(1));
    let runs: Vec<_> = Way::ALL.par_iter().map(probe).collect();
    let (mut ways, mut missing) = (Vec::new(), Vec::new());
    for (way, run) in Way::ALL.into_iter().zip(runs) {
        let unreadable = || format!("cannot follow the probe on the {way} runtime");
        match run? {
            Some(run) => ways.push(Probed::of(way, &run).with_context(unreadable)?),
            None => missing.push(way),
        }
    }
    Ok(report(&compiler.name, writer, table, &ways, &missing))
}

/// `missing` are the ways whose libraries are not installed.
fn report(ghc: &str, writer: Writer, table: &Table, ways: &[Probed], missing: &[Way]) -> PinReport {
    let mut report = PinReport::new(ghc.to_owned(), witness(writer, ways));
    compare::check(table, ways, missing.is_empty(), &mut report);

    for layout in table.layouts_of(writer) {
        if ways.iter().any(|way| way.has_written(layout.name)) {
            report.checked.push(layout.name.to_owned());
            continue;
        }
        let why = match ways.iter().find_map(|way| way.call(layout.name)) {
            Some(call) => &format!("no installed way of the runtime has {}", call.function),
            None if layout.name == BLOCK_MARKER => {
                "its writer takes one of the runtime's private buffers"
            }
            None if layout.status != Status::Emitted => "it is declared, but nothing writes it",
            None => "the probe has no call for it",
        };
        report.unreached.push((layout.name.into(), why.into()));
    }

    let probed = Vec::from_iter(ways.iter().map(|probed| probed.way.name())).join(", ");
    report.caveats.push(format!("runtimes probed: {probed}"));
    report.caveats.extend(missing.iter().map(|way| match way {
        Way::Profiling => NO_PROFILING.to_owned(),
        _ => format!("the {way} runtime is not installed; install a GHC that was built with it"),
    }));
    report.caveats.push(CAVEAT.to_owned());
    report
}

/// For each tag, what the first way to write it wrote, or else how it is declared.
fn witness(writer: Writer, ways: &[Probed]) -> Witness {
    let written = ways.iter().flat_map(|way| &way.observations);
    let declarations = ways.iter().flat_map(|way| &way.declarations);
    let declared = declarations.map(|(&tag, &size)| SeenEvent {
        tag,
        declared: Some(size),
        ..SeenEvent::default()
    });
    let mut witness = Witness::new(Method::Probe, writer);
    witness.events = written.map(|event| event.seen()).chain(declared).collect();
    witness.events.sort_by_key(|event| event.tag);
    witness.events.dedup_by_key(|event| event.tag);
    witness
}
