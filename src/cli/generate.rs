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

const EXAMPLES: &str = "\
A valid log has sound framing and fields. Its events are drawn at random, so `evlog check` finds \
no error in it but warns of their order.

Examples:
  evlog generate --writer ghc-9.6.6 --seed 1 -o valid.eventlog
  evlog generate --writer ghc-9.6.6 --seed 1 --fault length-too-long -o - | evlog check -";

/// Write a valid log, or one with a named fault
///
/// The same options give the same bytes on every platform, within one release. The log has every
/// event that the writer declares, if --events allows that many, and values at their boundaries.
/// With --fault it is the same log with one wrong length, and standard error says where.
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

    /// Make one length wrong
    #[arg(long, value_name = "KIND", value_parser = faults())]
    fault: Option<Fault>,

    /// Where to write the log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Generate {
    pub(super) fn run(self) -> Result<Outcome> {
        let (format, random) = (format_of(&self.writer), &mut Random::seeded(self.seed));
        let (bytes, fault) = format.generate(&self.writer, self.events, self.fault, random)?;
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
