//! `evlog decode`

use anyhow::Result;
use clap::Args;

use super::print::Outcome;
use super::source::Source;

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
        let source = self.source;
        source.print("decode", |format, input, out| format.decode(input, out))
    }
}
