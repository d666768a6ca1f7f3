//! `evlog generate`

use std::path::PathBuf;

use anyhow::{Error, Result, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};

use super::print::{Outcome, print_aside};
use super::writer::AnyWriter;
use crate::io::limits;
use crate::io::output::Output;
use crate::mercury;
use crate::spec::generate::{Fault, Format, Log, Random};

const EXAMPLES: &str = "\
A valid log has sound framing and fields. Its events are drawn at random, so `evlog check` finds \
no error in it but warns of their order.

Examples:
  evlog generate --writer ghc-9.6.6 --seed 1 -o valid.eventlog
  evlog generate --writer ghc-9.6.6 --seed 1 --fault length-too-long -o - | evlog check -";

/// Write a valid log, or one with a named fault
///
/// The same options give the same bytes on every platform, within one release. The log holds every
/// event that the writer declares, if --events allows that many, and values at their boundaries.
/// With --fault it is the same log with one wrong length, and standard error says where.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Generate {
    /// Whose format to write, such as ghc-9.6.6, or mercury-deep-9 for a deep profile
    #[arg(long, value_name = "WRITER")]
    writer: AnyWriter,

    /// The number that all choices follow from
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
        let random = &mut Random::seeded(self.seed);
        let write = |bytes: &[u8]| Output::write_whole(&self.output, &[], bytes);
        match (self.writer, self.fault) {
            (AnyWriter::Deep(_), Some(_)) => bail!("--fault is for eventlogs, not deep profiles"),
            (AnyWriter::Deep(version), None) => {
                let below = &mut |limit| random.below(limit);
                write(&mercury::generate(below, version, self.events))?;
            }
            (AnyWriter::Eventlog(writer), fault) => {
                let most = limits::GENERATED_EVENTS;
                ensure!(
                    self.events <= most,
                    "--events is at most {most} for an eventlog"
                );
                let format = Format::of(writer).map_err(Error::msg)?;
                let log = Log::of_length(format, self.events, random);
                let Some(fault) = fault else {
                    return write(log.as_bytes()).map(|()| Outcome::Sound);
                };
                let Some(faulty) = log.broken_by(fault, random) else {
                    let (name, advice) = (fault.name(), "try more --events, or another writer");
                    bail!("nothing in this log of {writer} can be broken by {name}; {advice}");
                };
                write(faulty.as_bytes())?;
                print_aside(format_args!("{faulty:?}\n"));
            }
        }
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
