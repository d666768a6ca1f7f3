//! `evlog explain`

use std::path::PathBuf;

use anyhow::{Context, Error, Result};
use clap::Args;

use super::print::{Outcome, print_text};
use crate::io::input::Input;
use crate::io::limits;
use crate::io::progress::Progress;
use crate::spec::table::{Table, Writer};
use crate::suite::formats;
use crate::tools::explain::Focus;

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

    /// Explain the record that contains this offset, in decimal or as 0x and hex digits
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
        if let Some(writer) = self.writer {
            Table::current().check_writer(writer).map_err(Error::msg)?;
        }
        let progress = Progress::of_bytes();
        let mut input = Input::open_with_progress(&self.file, &progress)?;
        let name = input.name().to_owned();
        let focus = self.at.map_or(Focus::Header, |offset| Focus::Around {
            offset,
            context: self.context.into(),
        });
        let explanation = formats::of_file(input.head())
            .explain(&mut input, &name, focus, self.writer)
            .with_context(|| format!("cannot explain {name}"))?;
        drop(progress);
        print_text(explanation.text)?;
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
