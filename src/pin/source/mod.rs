//! `pin --source`: recovers each event's layout from GHC's C, and compares it with the table's.
//!
//! The C is parsed (`syntax`, `program`) and run on symbols instead of values (`interpret`), down
//! to single bytes. The bytes are put together again as events (`events`, `payload`). Only then is
//! the table consulted (`compare` and its helpers), so that the writer's version selects
//! what is expected and never what is found.

mod compare;
mod declarations;
mod definitions;
mod draft;
mod enumerations;
mod events;
mod expr;
mod fields;
mod framing;
mod generator;
mod interpret;
mod lengths;
mod linear;
mod payload;
mod program;
mod python;
mod ranges;
mod syntax;
mod tree;

use std::path::Path;

use anyhow::{Result, anyhow};

use self::program::Program;
use self::tree::Tree;
use super::witness::{Method, Witness};
use super::{Finding, Problem, Report};
use crate::io::input::display_name;
use crate::spec::table::{Table, Writer};

/// Holds `table` against the GHC source tree at `root`, as `writer` or as the version it states.
pub(crate) fn pin(root: &Path, writer: Option<Writer>, table: &Table) -> Result<Report> {
    let tree = Tree::read(root)?;
    let writer = writer.map_or_else(|| tree.writer(), Ok)?;
    (table.check_writer(writer))
        .map_err(|cause| anyhow!("{cause}; choose the rows with --writer"))?;

    let mut program = Program::parse(&tree);
    let declarations = declarations::find(&tree, &mut program);
    let found = events::find(&program);

    let mut report = Report::new(display_name(root), Witness::new(Method::Source, writer));
    let comparison = compare::Comparison {
        table,
        writer,
        tree: &tree,
        program: &program,
    };
    if let Some(obstacle) = &found.broken_wrapper {
        // Every event that uses it would only repeat this.
        let finding = Finding::new(Problem::NotUnderstood, "a wrapper cannot be followed");
        let finding = finding.note("no event is checked until the wrappers can be".to_owned());
        report.findings.push(comparison.blocked(finding, obstacle));
    } else {
        comparison.events(&declarations, &found, &mut report);
        comparison.enumerations(&mut report);
        report.findings.extend(comparison.framing(&found));
    }

    if let Some(newest) = table
        .newest(writer.family())
        .filter(|&newest| newest < writer)
    {
        (report.caveats).push(format!(
            "{writer} is newer than the table, which ends at {newest}"
        ));
    }
    report.caveats.extend_from_slice(&tree.passed_over);
    report.caveats.extend(CAVEATS.map(String::from));
    Ok(report)
}

const CAVEATS: [&str; 2] = [
    "the order in which callers pass their arguments to the writers is not checked",
    "lengths are compared for payloads that fit in 65,535 bytes",
];
