//! `evlog decode`

use anyhow::{Context, Result};
use clap::Args;

use super::print::{Outcome, conclude, print_profile};
use super::source::Source;
use crate::io::progress::Progress;
use crate::mercury;
use crate::tools::jsonl;

const EXAMPLES: &str = "\
Examples:
  evlog decode program.eventlog | jq -r 'select(.event == \"USER_MSG\").fields.message'
  evlog decode program.eventlog | evlog encode -o copy.eventlog
  evlog decode --follow running.eventlog";

/// Print a file as JSON Lines, from which `encode` makes the same bytes again
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Decode {
    #[command(flatten)]
    source: Source,
}

impl Decode {
    pub(super) fn run(self) -> Result<Outcome> {
        let progress = Progress::of_bytes();
        let input = self.source.open(&progress)?;
        let name = input.name().to_owned();
        let findings = if mercury::is_profile(input.head()) {
            print_profile(input, progress.stdout(), |file, out| {
                mercury::decode(file, out)
            })
        } else {
            jsonl::decode(input, progress.stdout())
        };
        let findings = findings.with_context(|| format!("cannot decode {name}"))?;
        drop(progress);
        Ok(conclude(&name, &findings))
    }
}
