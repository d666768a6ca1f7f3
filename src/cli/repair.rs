//! `evlog repair`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;

use super::print::Outcome;
use super::rewrite::Rewrite;
use crate::codec::frame::{Header, Record};
use crate::codec::stream::Reader;
use crate::io::input::Input;
use crate::tools::repair::repair_into;

const EXAMPLES: &str = "\
Exits with status 0 if it wrote a sound log, and with 1 if the input has no header to read it by.

Examples:
  evlog repair killed.eventlog -o repaired.eventlog
  evlog repair socket.dump --header-from earlier.eventlog -o repaired.eventlog";

/// Save all that can be saved of a log, as one that other tools read
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Repair {
    #[command(flatten)]
    files: Rewrite,

    /// Use this log's header if FILE has none that can be read. It must be from the same runtime
    #[arg(long, value_name = "LOG")]
    header_from: Option<PathBuf>,
}

impl Repair {
    pub(super) fn run(self) -> Result<Outcome> {
        let other = self.header_from.as_deref();
        let repaired = self.files.write("repair", other, |log, draft| {
            repair_into(log, other.map(header_of).transpose()?, draft)
        });
        self.files.report("repair", repaired)
    }
}

fn header_of(path: &Path) -> Result<Header> {
    let input = Input::open(path)?;
    let context = format!("cannot take a header from {}", input.name());
    let mut reader = Reader::new(input);
    while let Some(record) = reader.next_record().with_context(|| context.clone())? {
        if let Record::Header(header) = record {
            return Ok(header.clone());
        }
    }
    bail!(context)
}
