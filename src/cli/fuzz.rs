//! `evlog fuzz`

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args, value_parser};
use serde_json::json;

use super::options::{Testing, parse_seconds, parse_writers};
use super::print::{Outcome, fail, present};
use super::table::TableOption;
use crate::io::input::{display_name, is_standard_stream};
use crate::report::forms::Form;
use crate::spec::table::WriterSet;
use crate::suite::fuzz::{Menu, Search};

const EXAMPLES: &str = "\
Examples:
  evlog fuzz --decoder ./reader
  evlog fuzz --decoder ./reader --partial --faults --time 300
  evlog fuzz --decoder ./reader --runs 2000 --known-failures known.toml
  evlog fuzz --consumer './my-viewer {}' --writers ghc-9.0..";

const LOGS: &str = "Logs";

/// Find the bugs in another reader with generated logs, and shrink one log for each
///
/// Each log has its own random choice of events and oddities. Failures are sorted by their cause,
/// and later logs avoid the causes that stop the reader, so that one bug does not hide the others.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("implementation").args(["decoder", "rewriter", "consumer"]).required(true)))]
pub(super) struct Fuzz {
    /// The folder for the shrunk logs
    #[arg(long, value_name = "DIR", default_value = "evlog-failures")]
    out: PathBuf,

    #[command(flatten)]
    table: TableOption,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    #[command(flatten)]
    testing: Testing,

    /// Make logs of these writers, such as 'ghc-9.2..9.6, mercury'
    #[arg(long, value_name = "RANGES", default_value = "ghc-8.0..", value_parser = parse_writers, help_heading = LOGS)]
    writers: WriterSet,

    /// Write only these events, by name or tag, and those that they need
    #[arg(long, value_name = "EVENT", value_delimiter = ',', help_heading = LOGS)]
    event: Vec<String>,

    /// Also try each log with one wrong length
    #[arg(long, help_heading = LOGS)]
    faults: bool,

    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = LOGS)]
    seed: u64,

    /// Stop after this many logs
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = LOGS)]
    runs: Option<u32>,

    /// Stop after this many seconds [default: 30, unless there is --runs]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = LOGS)]
    time: Option<Duration>,
}

impl Fuzz {
    pub(super) fn run(self) -> Result<Outcome> {
        let failed = |error| fail(self.format, json!({"passed": false}), error, None);
        self.fuzz().or_else(failed)
    }

    fn fuzz(&self) -> Result<Outcome> {
        self.testing.start()?;
        self.table.adopt()?;
        let menu = Menu::new(&self.writers, &self.event, self.faults, self.seed)?;
        let mut known = self.testing.list.read(None)?;
        ensure!(
            !is_standard_stream(&self.out),
            "the logs are several files; name a folder for --out"
        );
        // A folder that cannot be made is better found out before the run.
        let is_new = !self.out.exists();
        fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", display_name(&self.out)))?;
        if is_new {
            fs::remove_dir(&self.out)?;
        }

        let tested = self.testing.implementation(&None, false);
        let mut search = Search::new(&tested, menu, &known, self.testing.partial);
        let usual = self.runs.is_none().then_some(Duration::from_secs(30));
        search.run(self.runs.map(|runs| runs as usize), self.time.or(usual))?;
        if self.testing.list.to_update().is_some() {
            search.add_causes_to(&mut known);
        }
        self.testing.list.save(&mut known)?;
        let report = search.report(
            &self.out,
            &[self.table.words(), self.testing.words()].concat(),
        )?;
        present("fuzz", self.format, &report, None)
    }
}
