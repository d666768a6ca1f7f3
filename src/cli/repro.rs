//! `evlog repro`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::options::{DEFAULT_TIMEOUT, human_or_json, parse_seconds};
use super::print::{Outcome, present, print_json_lines, print_text};
use crate::io::output::is_standard_output;
use crate::report::forms::Form;
use crate::suite::conform::reported;
use crate::suite::conform::repro::{self, Reproduction};
use crate::suite::conform::run::Implementation;

const EXAMPLES: &str = "\
Exits with status 1 if an implementation fails on the report's log.

Examples:
  evlog repro
  evlog repro ghc-events-84
  evlog repro ghc-events-84 -o 84.eventlog
  evlog repro ghc-events-84 --decoder ./reader";

/// List the faults of GHC and its readers that are known, or reproduce one
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Repro {
    /// A report's id, or its source, such as haskell/ghc-events#84. Without it, all are listed
    id: Option<String>,

    /// Write the report's log here, or - for standard output. Several files go into this folder
    #[arg(short, long, value_name = "OUT", requires = "id")]
    output: Option<PathBuf>,

    /// Say whether this command, which turns a log into JSON Lines, has the fault
    #[arg(long, value_name = "CMD", requires = "id")]
    decoder: Option<String>,

    /// Say whether this command, which reads a log and writes it again, has the fault
    #[arg(long, value_name = "CMD", requires = "id")]
    rewriter: Option<String>,

    /// How long the command may take
    #[arg(long, value_name = "SECONDS", default_value = DEFAULT_TIMEOUT, value_parser = parse_seconds)]
    timeout: Duration,

    /// How to print the report
    #[arg(long, default_value = "human", value_parser = human_or_json())]
    format: Form,
}

impl Repro {
    pub(super) fn run(self) -> Result<Outcome> {
        let Some(id) = &self.id else {
            return match self.format {
                Form::Json => print_json_lines(reported::all()),
                _ => print_text(repro::list()),
            };
        };
        let (fault, output) = (reported::find(id)?, self.output.as_deref());
        let commands = [&self.decoder, &None, &self.rewriter, &None];
        let tested = Implementation::new(commands, self.timeout, false);
        let report = Reproduction::new(fault, &tested)?;
        if let Some(path) = output {
            fault.write(path)?;
        }
        if !tested.is_absent() || self.format == Form::Json {
            return present("repro", self.format, &report, output);
        }
        if !output.is_some_and(is_standard_output) {
            print_text(repro::in_full(fault)?)?;
        }
        Ok(Outcome::Sound)
    }
}
