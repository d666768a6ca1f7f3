//! The `evlog` command. Each subcommand has a file: arguments in, a library call, output.

mod check;
mod completions;
mod conform;
mod crosscheck;
mod decode;
mod encode;
mod explain;
mod generate;
mod man;
mod pin;
mod print;
mod redact;
mod repair;
mod repro;
mod show;
mod shrink;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod writer;

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand, ValueEnum};

use self::print::print_error;
use crate::io::input::Input;
use crate::io::interrupt;

/// Conformance checks, a lossless codec and repair tools for GHC's binary eventlog
#[derive(Parser)]
#[command(name = "evlog", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
A file named - is standard input or output. Input may be compressed with gzip or zstd. Colour is \
for terminals only, and NO_COLOR turns it off.

Exit status: 0 nothing is wrong, though there may be warnings; 1 a fault was found; \
2 the command could not run; 128 + N it was interrupted by signal N.

Examples:
  evlog check program.eventlog
  evlog show program.eventlog | less
  evlog conform --decoder ./reader";

#[derive(Subcommand)]
enum Command {
    Conform(Box<conform::Conform>),
    Repro(repro::Repro),
    Check(check::Check),
    Show(show::Show),
    Explain(explain::Explain),
    Repair(repair::Repair),
    Shrink(shrink::Shrink),
    Redact(redact::Redact),
    Decode(decode::Decode),
    Encode(encode::Encode),
    Generate(generate::Generate),
    Crosscheck(crosscheck::Crosscheck),
    Pin(pin::Pin),
    Table(table::ShowTable),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Command::Conform(command) => command.run(),
            Command::Repro(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Show(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Repair(command) => command.run(),
            Command::Shrink(command) => command.run(),
            Command::Redact(command) => command.run(),
            Command::Decode(command) => command.run(),
            Command::Encode(command) => command.run(),
            Command::Generate(command) => command.run(),
            Command::Crosscheck(command) => command.run(),
            Command::Pin(command) => command.run(),
            Command::Table(command) => command.run(),
            Command::Completions(command) => command.run(),
            Command::Man(command) => command.run(),
        }
    }
}

/// What a command found. A command that could not run returns an error instead.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Sound,
    Fault,
    /// Some inputs could not be read, and that has been said.
    Incomplete,
}

impl Outcome {
    fn fault_if(fault: bool) -> Outcome {
        if fault {
            Outcome::Fault
        } else {
            Outcome::Sound
        }
    }
}

/// `--format` of a command that describes something.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

/// `--format` of a command that passes or fails.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum ReportFormat {
    #[default]
    Human,
    Json,
    Junit,
}

/// Runs `evlog` with the arguments of the process.
pub fn main() -> ExitCode {
    interrupt::survive_size_limit();
    match Arguments::parse().command.run() {
        Ok(Outcome::Sound) => ExitCode::SUCCESS,
        Ok(Outcome::Fault) => ExitCode::from(1),
        Ok(Outcome::Incomplete) => ExitCode::from(2),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            print_error(&error);
            ExitCode::from(2)
        }
    }
}

/// Passes on an input, unless it is a deep profile, which cannot be `treated` so.
fn not_deep_profile(input: Input, treated: &str) -> anyhow::Result<Input> {
    if crate::mercury::is_profile(input.head()) {
        anyhow::bail!(
            "{} is a Mercury deep profile, which cannot be {treated}",
            input.name()
        );
    }
    Ok(input)
}

/// The seconds that an implementation may take over one vector.
const DEFAULT_TIMEOUT: &str = "5";

/// Reads the value of `--timeout`.
fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero())
        .ok_or("expected a number of seconds above 0")
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
