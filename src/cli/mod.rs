//! The `evlog` command. Each subcommand has a file: arguments in, a library call, output.

mod check;
mod completions;
mod conform;
mod crosscheck;
mod decode;
mod encode;
mod explain;
mod fuzz;
mod generate;
mod info;
mod man;
mod options;
mod pin;
mod print;
mod redact;
mod repair;
mod repro;
mod rewrite;
mod show;
mod shrink;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod writer;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::print::{Outcome, is_closed_pipe, print_error};
use self::table::WithTable;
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
  evlog fuzz --decoder ./reader";

#[derive(Subcommand)]
enum Command {
    Conform(Box<conform::Conform>),
    Fuzz(Box<fuzz::Fuzz>),
    Repro(repro::Repro),
    Check(WithTable<check::Check>),
    Info(WithTable<info::Info>),
    Show(WithTable<show::Show>),
    Explain(WithTable<explain::Explain>),
    Repair(WithTable<repair::Repair>),
    Shrink(WithTable<shrink::Shrink>),
    Redact(WithTable<redact::Redact>),
    Decode(WithTable<decode::Decode>),
    Encode(WithTable<encode::Encode>),
    Generate(WithTable<generate::Generate>),
    Crosscheck(WithTable<crosscheck::Crosscheck>),
    Pin(pin::Pin),
    Table(table::ShowTable),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Command::Conform(command) => command.run(),
            Command::Fuzz(command) => command.run(),
            Command::Repro(command) => command.run(),
            Command::Check(command) => command.ready()?.run(),
            Command::Info(command) => command.ready()?.run(),
            Command::Show(command) => command.ready()?.run(),
            Command::Explain(command) => command.ready()?.run(),
            Command::Repair(command) => command.ready()?.run(),
            Command::Shrink(command) => command.ready()?.run(),
            Command::Redact(command) => command.ready()?.run(),
            Command::Decode(command) => command.ready()?.run(),
            Command::Encode(command) => command.ready()?.run(),
            Command::Generate(command) => command.ready()?.run(),
            Command::Crosscheck(command) => command.ready()?.run(),
            Command::Pin(command) => command.run(),
            Command::Table(command) => command.run(),
            Command::Completions(command) => command.run(Arguments::command()),
            Command::Man(command) => command.run(Arguments::command()),
        }
    }
}

/// Runs `evlog` with the arguments of the process.
pub(crate) fn main() -> ExitCode {
    interrupt::survive_size_limit();
    match Arguments::parse().command.run() {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            print_error(&error);
            ExitCode::from(2)
        }
    }
}
