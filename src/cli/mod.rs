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

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand, ValueEnum};

use crate::diagnostic::{Diagnostic, Finding, Findings};
use crate::render::finding;
use crate::render::report::AllFindings;
use crate::style::ERROR;
use crate::system::input::{Input, is_standard_stream};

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
2 the command could not run; 130 it was interrupted.

Examples:
  evlog check program.eventlog
  evlog show program.eventlog | less
  evlog conform --decoder ./reader";

#[derive(Subcommand)]
enum Command {
    Conform(conform::Conform),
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

/// Prints a finished report. A reader that stops early, like `head`, does not change the verdict.
fn print_report(report: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(report.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write standard output"))
        }
        _ => Ok(()),
    }
}

fn print_json(value: &serde_json::Value) -> anyhow::Result<()> {
    print_report(json_line(value))
}

/// A value on one line, with whatever could control a terminal escaped.
fn json_line(value: &serde_json::Value) -> String {
    let mut line = String::new();
    for character in value.to_string().chars() {
        if crate::escape::is_unsafe(character) {
            line.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            line.push(character);
        }
    }
    line + "\n"
}

/// Prints a report about a file that was written to `output`, and keeps it out of that file.
fn print_beside(output: &Path, report: &str) -> anyhow::Result<()> {
    if is_standard_stream(output) {
        print_aside(report);
        return Ok(());
    }
    print_report(report)
}

/// Ends a command that has written nothing, because of a fault in `file`.
fn refuse(file: &str, fault: Diagnostic) -> Outcome {
    print_aside(finding::Human {
        file,
        finding: &Finding::once(fault),
    });
    print_aside("nothing was written\n");
    Outcome::Fault
}

/// Passes on an input, unless it is a deep profile, which cannot be `treated` so.
fn eventlog_only(input: Input, treated: &str) -> anyhow::Result<Input> {
    if crate::mercury::is_profile(input.head()) {
        anyhow::bail!(
            "{} is a Mercury deep profile, and only an eventlog can be {treated}",
            input.name()
        );
    }
    Ok(input)
}

/// Ends a command that has printed all it could of `file`, with the reasons why that is not all.
fn conclude(file: &str, findings: &Findings) -> Outcome {
    print_aside(AllFindings { file, findings });
    Outcome::fault_if(findings.has_errors())
}

/// Prints a deep profile with `print`, and returns its errors.
fn print_profile(
    input: impl io::Read,
    output: impl Write,
    print: impl FnOnce(&[u8], &mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<Findings> {
    let profile = crate::mercury::Loaded::read(input)?;
    let mut out = io::BufWriter::new(output);
    print(&profile.bytes, &mut out)?;
    out.flush()?;
    Ok(profile.errors())
}

/// Prints to standard error. If that fails there is nowhere left to say so.
fn print_aside(text: impl std::fmt::Display) {
    drop(write!(anstream::stderr().lock(), "{text}"));
}

fn print_error(error: &anyhow::Error) {
    print_aside(format_args!("{ERROR}error{ERROR:#}: {error:#}\n"));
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
