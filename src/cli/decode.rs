//! `evlog decode`

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::{Outcome, conclude, print_profile};
use crate::system::input::Input;
use crate::system::progress::Progress;
use crate::{jsonl, mercury};

const EXAMPLES: &str = "\
Examples:
  evlog decode program.eventlog | jq -r 'select(.event == \"USER_MSG\").fields.message'
  evlog decode program.eventlog | evlog encode -o copy.eventlog";

/// Print a file as JSON Lines, from which `encode` makes the same bytes again
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Decode {
    /// The log or deep profile, or - for standard input
    file: PathBuf,
}

impl Decode {
    pub(super) fn run(self) -> Result<Outcome> {
        let progress = Progress::beside_stdout();
        let input = Input::open_with_progress(&self.file, &progress)?;
        let name = input.name().to_owned();
        let findings = if mercury::is_profile(input.head()) {
            print_profile(input, |file, out| mercury::decode(file, out))
        } else {
            jsonl::decode(input, io::stdout().lock())
        };
        let findings = findings.with_context(|| format!("cannot decode {name}"))?;
        drop(progress);
        Ok(conclude(&name, &findings))
    }
}
