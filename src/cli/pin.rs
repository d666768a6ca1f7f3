//! `evlog pin`

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::print::{Outcome, fail_as_json, json_line, print_report};
use super::table::TableOption;
use crate::io::input::display_name;
use crate::io::output::Output;
#[cfg(feature = "pin-source")]
use crate::pin::source::pin as pin_source;
use crate::pin::witness::{self, Witness};
use crate::pin::{Report, render, runtime};
use crate::report::forms::Form;
use crate::report::junit;
use crate::spec::table::{Table, Writer};

const EXAMPLES: &str = "\
Examples:
  evlog pin --source ~/src/ghc
  evlog pin --ghc ghc-9.6.6
  evlog pin --source . --table my-events --format junit > pin.xml";

/// Hold the conformance table against GHC's source, or against an installed runtime
#[derive(Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("subject").required(true)))]
pub(super) struct Pin {
    /// Read the writer's C in this GHC source tree, which need not be built
    #[arg(long, value_name = "DIR", group = "subject")]
    source: Option<PathBuf>,

    /// Call the event writers in the runtime of this installed GHC, 8.2 or later
    #[arg(long, value_name = "PROGRAM", group = "subject")]
    ghc: Option<PathBuf>,

    /// Expect the rows of this writer, such as ghc-9.6.6, instead of the version found
    #[arg(long, value_name = "WRITER", value_parser = super::writer::one_writer)]
    writer: Option<Writer>,

    #[command(flatten)]
    table: TableOption,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    /// Also record what was seen in this witness file, in place of its entry for the same writer
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Pin {
    pub(super) fn run(self) -> Result<Outcome> {
        match (self.pin(), self.format) {
            (Err(error), Form::Json) => fail_as_json(json!({"passed": false}), error, None),
            (outcome, _) => outcome,
        }
    }

    fn pin(&self) -> Result<Outcome> {
        let table = self.table.load()?;
        let read = |path: &PathBuf| recorded(path).with_context(|| display_name(path));
        let earlier = self.record.as_ref().map(read).transpose()?;
        let report = self.report(&table)?;
        if let Some((path, earlier)) = self.record.as_ref().zip(earlier) {
            record(path, earlier, &report.witness).with_context(|| display_name(path))?;
        }
        match self.format {
            Form::Human => print_report(render::Human(&report).to_string())?,
            Form::Json => print_report(json_line(render::json(&report)))?,
            Form::Junit => print_report(junit::suite("pin", render::cases(&report))?)?,
        }
        Ok(Outcome::fault_if(!report.passed()))
    }

    fn report(&self, table: &Table) -> Result<Report> {
        if let Some(program) = &self.ghc {
            return runtime::pin(program, self.writer, table);
        }
        let tree = self.source.as_ref().context("name what to pin")?;
        pin_source(tree, self.writer, table)
    }
}

#[cfg(not(feature = "pin-source"))]
fn pin_source(_: &Path, _: Option<Writer>, _: &Table) -> Result<Report> {
    anyhow::bail!("this evlog was built without the feature `pin-source`")
}

fn recorded(path: &Path) -> Result<Vec<Witness>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        text => witness::parse(&text?)
            .map_err(|cause| anyhow!("not a witness file that can be read: {cause}")),
    }
}

fn record(path: &Path, mut witnesses: Vec<Witness>, seen: &Witness) -> Result<()> {
    ensure!(
        witnesses.iter().all(|other| other.method == seen.method),
        "this file is not for {} witnesses",
        seen.method
    );
    witnesses.retain(|other| other.writer != seen.writer);
    witnesses.push(seen.clone());
    Output::write_whole(
        path,
        &[],
        witness::render(seen.method, &witnesses).as_bytes(),
    )
}
