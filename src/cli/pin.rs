//! `evlog pin`

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::options::ListOptions;
use super::print::{Outcome, fail, present};
use super::table::TableOption;
use crate::io::input::display_name;
use crate::pin::{self, witness};
use crate::report::forms::Form;
use crate::spec::table::Writer;
use crate::suite::scenarios;

const EXAMPLES: &str = "\
Examples:
  evlog pin --source ~/src/ghc
  evlog pin --ghc ghc-9.6.6
  evlog pin --ghc _build/stage1/bin/ghc --scenarios --out failed
  evlog pin --source . --table my-events --format junit > pin.xml";

/// Compare the conformance table with GHC's source, or with an installed runtime
#[derive(Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("subject").required(true)))]
pub(super) struct Pin {
    /// Read the writer's C in this GHC source tree, which need not be built
    #[arg(long, value_name = "DIR", group = "subject")]
    source: Option<PathBuf>,

    /// Call the event writers in the runtime of this installed GHC, 8.2 or later
    #[arg(long, value_name = "PROGRAM", group = "subject")]
    ghc: Option<PathBuf>,

    /// Also build and run programs that strain that runtime: all the scenarios, or those named
    #[arg(long, value_name = "NAME", num_args = 0.., conflicts_with = "source")]
    scenarios: Option<Vec<String>>,

    /// Keep the programs and logs of failed scenarios in this folder, not in the temporary one
    #[arg(long, value_name = "DIR", requires = "scenarios")]
    out: Option<PathBuf>,

    /// Expect the rows of this writer, such as ghc-9.6.6, instead of the version found
    #[arg(long, value_name = "WRITER", value_parser = super::writer::one_writer)]
    writer: Option<Writer>,

    #[command(flatten)]
    table: TableOption,

    #[command(flatten)]
    list: ListOptions,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    /// Also record what was seen in this witness file, in place of its entry for the same writer
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Pin {
    pub(super) fn run(self) -> Result<Outcome> {
        let failed = |error| fail(self.format, json!({"passed": false}), error, None);
        self.pin().or_else(failed)
    }

    fn pin(&self) -> Result<Outcome> {
        let table = self.table.load()?;
        let read = |path: &PathBuf| witness::read(path).with_context(|| display_name(path));
        let earlier = self.record.as_ref().map(read).transpose()?;
        let (mut known, updating) = (self.list.read(None)?, self.list.to_update().is_some());
        let mut report = match (&self.ghc, &self.source) {
            (Some(program), _) => pin::runtime::pin(program, self.writer, &table)?,
            #[cfg(feature = "pin-source")]
            (_, Some(tree)) => pin::source::pin(tree, self.writer, &table)?,
            _ => bail!("this evlog was built without the feature `pin-source`"),
        };
        if let Some((path, earlier)) = self.record.as_ref().zip(earlier) {
            witness::record(path, earlier, &report.witness).with_context(|| display_name(path))?;
        }
        let role = if self.ghc.is_some() {
            "runtime"
        } else {
            "source"
        };
        let unseen = known.waive(role, &mut report, updating);
        for reason in known.remove(&unseen).iter().filter(|_| !updating) {
            report.now_passes(reason);
        }
        if let Some((program, names)) = self.ghc.as_ref().zip(self.scenarios.as_ref()) {
            let mut scenarios = scenarios::run(program, self.writer, names, self.out.as_deref())?;
            // A race need not show in every run, so an entry that covers nothing stays.
            known.waive("scenario", &mut scenarios, updating);
            self.list.save(&mut known)?;
            return present("pin", self.format, &scenarios.after(report), None);
        }
        self.list.save(&mut known)?;
        present("pin", self.format, &report, None)
    }
}
