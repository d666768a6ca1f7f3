//! `evlog explain`

use std::path::PathBuf;

use anyhow::{Context, Error, Result, ensure};
use clap::Args;

use super::print::{Outcome, print_report};
use crate::io::input::Input;
use crate::io::limits;
use crate::io::progress::Progress;
use crate::mercury;
use crate::spec::table::{Table, Writer};
use crate::tools::explain::{self, Focus};

const EXAMPLES: &str = "\
The first column is the offset in hex. Exits with status 1 if what is shown has an error.

Examples:
  evlog explain program.eventlog
  evlog explain program.eventlog --at 207210 --context 1";

/// Show bytes beside their fields and the C that wrote them: the header, or around an offset
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Explain {
    /// The file, or - for standard input
    file: PathBuf,

    /// Explain the record that holds this offset, in decimal or as 0x and hex digits
    #[arg(long, value_name = "OFFSET", value_parser = parse_offset)]
    at: Option<u64>,

    /// How many records to show before and after it
    #[arg(long, value_name = "N", default_value_t = 2, requires = "at", value_parser = clap::value_parser!(u16).range(..=limits::EXPLAINED_CONTEXT))]
    context: u16,

    /// Show this writer's C, and not that of the writer that the log seems to be from
    #[arg(long, value_name = "WRITER", value_parser = super::writer::one_writer)]
    writer: Option<Writer>,
}

impl Explain {
    pub(super) fn run(self) -> Result<Outcome> {
        self.writer
            .map(|writer| Table::builtin().check_writer(writer))
            .transpose()
            .map_err(Error::msg)?;
        let progress = Progress::of_bytes();
        let input = Input::open_with_progress(&self.file, &progress)?;
        let name = input.name().to_owned();
        let focus = self.at.map_or(Focus::Header, |offset| Focus::Around {
            offset,
            context: self.context.into(),
        });
        let explanation = if mercury::is_profile(input.head()) {
            ensure!(
                self.writer.is_none(),
                "{name} is a deep profile, which names its own writer"
            );
            let profile = mercury::Loaded::read(input).map_err(Error::new);
            profile.and_then(|profile| mercury::explain(&profile.bytes, &name, focus))
        } else {
            explain::explain(input, &name, focus, self.writer)
        };
        let explanation = explanation.with_context(|| format!("cannot explain {name}"))?;
        drop(progress);
        print_report(explanation.text)?;
        Ok(Outcome::fault_if(explanation.is_damaged))
    }
}

fn parse_offset(text: &str) -> Result<u64, &'static str> {
    let parsed = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.replace(',', "").parse(),
    };
    parsed.map_err(|_| "expected an offset such as 3391 or 0xd3f")
}
