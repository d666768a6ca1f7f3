//! `pin --source`: recovers each event's layout from GHC's C, and compares it with the table's.
//!
//! 1. `tree` reads the files, and `syntax` and `collect` turn them into a `Program`.
//! 2. `declarations` adds the tags and sizes that the header will declare.
//! 3. `interpret` runs each function on symbols instead of values, down to single bytes.
//! 4. `events`, `writes` and `payload` put those bytes together again as events and fields.
//! 5. `compare` is the first to look at the table. So the writer's version selects what is
//!    expected, and never what is found.
//! 6. `discipline` checks what happens around the events, for which the table has only excuses.

mod collect;
mod compare;
mod declarations;
mod discipline;
mod events;
mod expr;
mod interpret;
mod linear;
mod members;
mod names;
mod payload;
mod preprocessor;
mod program;
mod ranges;
mod span;
mod syntax;
mod tree;
mod writes;

use std::path::Path;

use anyhow::{Result, anyhow};

use self::interpret::Interpreter;
use self::tree::Tree;
use super::discrepancy::Discrepancy;
use super::witness::{Method, Witness};
use super::{PinReport, Problem};
use crate::io::input::display_name;
use crate::report::Severity;
use crate::spec::table::{Table, Writer};

const CAVEAT: &str =
    "when the runtime posts its events, and the values that it gives Trace.h, are not checked";

/// Compares `table` with the GHC source tree at `root`, as `writer` or as the version it states.
pub(crate) fn pin(root: &Path, writer: Option<Writer>, table: &Table) -> Result<PinReport> {
    let tree = Tree::read(root)?;
    let writer = writer.map_or_else(|| tree.writer(root), Ok)?;
    let advise = |cause| anyhow!("{cause}; choose the rows with --writer");
    table.check_writer(writer).map_err(advise)?;

    let program = collect::program(&tree);
    let mut report = PinReport::new(display_name(root), Witness::new(Method::Source, writer));
    let mut interpreter = Interpreter::new(&program);
    match events::find(&mut interpreter) {
        Ok(all) => {
            compare::events::check(table, &program, &all, &mut report);
            compare::enumerations::check(table, &program, &mut report);
            compare::framing::check(&program, &all, &mut report);
            compare::callers::check(table, &program, &all, &mut report);
            discipline::check(&mut interpreter, &all, &mut report);
        }
        // Every event that uses the wrapper would only repeat this.
        Err(obstacle) => {
            let found = report.add(Problem::NotUnderstood, "a wrapper cannot be followed");
            found.because(&obstacle);
            found.note("no event is checked until the wrappers can be");
        }
    }

    for found in &mut report.discrepancies {
        let (event, function) = (found.event.as_ref(), found.function.as_ref());
        let mut listed = table.deviations_of(writer);
        if let Some(known) = listed.find(|d| d.excuses(found.problem.name(), event, function)) {
            found.excuse(known);
        }
    }
    // The worst come last, where the end of a CI job's log shows them.
    let rank = |d: &Discrepancy| {
        (
            d.severity == Severity::Error,
            d.problem != Problem::GuideDisagrees,
        )
    };
    report.discrepancies.sort_by_key(rank);

    if let Some(newest) = table.newest(writer.family())
        && newest < writer
    {
        let caveat = format!("{writer} is newer than the table, which ends at {newest}");
        report.caveats.push(caveat);
    }
    report.caveats.extend(tree.skipped_links);
    report.caveats.push(CAVEAT.to_owned());
    Ok(report)
}
