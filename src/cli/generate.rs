//! `evlog generate`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};

use super::print::{Outcome, print_aside};
use super::writer::{any_writer, format_of};
use crate::io::limits;
use crate::io::output::Output;
use crate::spec::generate::{Fault, Random};
use crate::tools::format::Wish;

const EXAMPLES: &str = "\
Examples:
  evlog generate --writer ghc-9.6.6 --seed 1 -o valid.eventlog
  evlog generate --writer ghc-9.6.6 --extreme --event USER_MSG,IPE -o texts.eventlog
  evlog generate --writer ghc-9.6.6 --seed 1 --fault length-too-long -o - | evlog check -";

/// Write a valid log, or one with a named fault
///
/// The log is like that of a real run: it has only events that the writer posts, with ordinary
/// values and in an order that makes sense. It has every kind, if --events allows that many. With
/// --fault it is the same log with one wrong length, and standard error says where.
///
/// The same options give the same bytes on every platform, within one release.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Generate {
    /// Whose format to write, such as ghc-9.6.6, or mercury-deep-9 for a deep profile
    #[arg(long, value_name = "WRITER", value_parser = any_writer)]
    writer: String,

    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How many events to write, or how many calls in a deep profile
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = value_parser!(u64).range(..=limits::GENERATED_CALLS))]
    events: u64,

    /// Write only these events, by name or tag, and those that they need, such as a RUN_THREAD
    /// before each STOP_THREAD
    #[arg(long, value_name = "EVENT", value_delimiter = ',')]
    event: Vec<String>,

    /// Write every event that the header declares, in any order, with values at their boundaries
    /// and text that need not be UTF-8
    #[arg(long)]
    extreme: bool,

    /// Make one length wrong
    #[arg(long, value_name = "KIND", value_parser = faults())]
    fault: Option<Fault>,

    /// Where to write the log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Generate {
    pub(super) fn run(self) -> Result<Outcome> {
        let wish = Wish {
            writer: &self.writer,
            count: self.events,
            events: &self.event,
            is_extreme: self.extreme,
            fault: self.fault,
        };
        let random = &mut Random::seeded(self.seed);
        let (bytes, fault) = format_of(&self.writer).generate(&wish, random)?;
        Output::write_whole(&self.output, &[], &bytes)?;
        print_aside(fault);
        Ok(Outcome::Sound)
    }
}

fn faults() -> impl TypedValueParser<Value = Fault> {
    let all = Fault::ALL.iter().copied();
    let names = (all.clone()).map(|fault| PossibleValue::new(fault.name()).help(fault.summary()));
    PossibleValuesParser::new(names).try_map(move |name| {
        let found = all.clone().find(|fault| fault.name() == name);
        found.ok_or("no such fault")
    })
}
