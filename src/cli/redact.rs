//! `evlog redact`

use anyhow::Result;
use clap::Args;

use super::print::Outcome;
use super::rewrite::Rewrite;
use crate::tools::redact::redact;

const EXAMPLES: &str = "\
Every string becomes random letters of the same length, and equal strings stay equal. Times, \
sizes, counts, addresses and the runtime's name are kept. Of damaged bytes, only the tags, times \
and lengths that make the fault are kept.

Example:
  evlog redact program.eventlog -o shareable.eventlog";

/// Mask the environment, arguments, names, messages, process ids and wall clock
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Redact {
    #[command(flatten)]
    files: Rewrite,
}

impl Redact {
    pub(super) fn run(self) -> Result<Outcome> {
        let redacted = self.files.write("redact", None, redact);
        self.files.report("redact", redacted)
    }
}
