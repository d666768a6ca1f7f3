//! `evlog info`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use super::options::{human_or_json, only_eventlog};
use super::print::{Outcome, fail, present};
use crate::io::input::{Input, display_name};
use crate::io::progress::Progress;
use crate::report::forms::{Form, Report};
use crate::tools::info::Summary;
use crate::tools::info::print::Described;

const EXAMPLES: &str = "\
Examples:
  evlog info program.eventlog
  evlog info program.eventlog --format json | jq .lacks";

/// Say what a log is, what it holds, and which flag would record what it lacks
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Info {
    /// The log, or - for standard input
    file: PathBuf,

    /// Also print the program's path, arguments and environment, and RTS flags in full
    #[arg(long)]
    private: bool,

    /// How to print the results
    #[arg(long, default_value = "human", value_parser = human_or_json())]
    format: Form,
}

impl Info {
    fn read(&self) -> Result<Summary> {
        let progress = Progress::of_bytes();
        let input = only_eventlog(
            Input::open_with_progress(&self.file, &progress)?,
            "described",
        )?;
        Summary::of(input).with_context(|| format!("cannot read {}", display_name(&self.file)))
    }

    pub(super) fn run(self) -> Result<Outcome> {
        let (file, private) = (&display_name(&self.file), self.private);
        let described = |summary| Described {
            file,
            summary,
            private,
        };
        match self.read() {
            Ok(summary) => present("info", self.format, &described(summary), None),
            Err(error) => {
                let blank = json!(described(Summary::default()).json());
                fail(self.format, blank, error, None)
            }
        }
    }
}
