//! `evlog shrink`

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use regex::bytes::Regex;

use super::options::only_eventlog;
use super::print::{Outcome, print_aside, print_text, refuse};
use crate::codec::recover;
use crate::io::input::{Input, display_name, peek};
use crate::io::interrupt::{self, Cleanup};
use crate::io::limits;
use crate::io::output::{Output, is_standard_output};
use crate::io::process::Ending;
use crate::io::progress::Progress;
use crate::io::scratch::Scratch;
use crate::io::words::{counted, grouped};
use crate::report::{Code, Finding};
use crate::tools::check;
use crate::tools::fault::{Refusal, compression_fault};
use crate::tools::redact;
use crate::tools::shrink::command::FailingCommand;
use crate::tools::shrink::shrink;

const EXAMPLES: &str = "\
OUT is rewritten each time a smaller log is found, so an interrupt loses nothing.

Examples:
  evlog shrink big.eventlog -o small.eventlog --match 'Index \\(9216\\)' -- ghc-events show {}
  evlog shrink big.eventlog -o small.eventlog --redact -- ./my-reader {}";

/// Find a small log on which a command still fails in the same way
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Shrink {
    /// The log, or - for standard input
    file: PathBuf,

    /// Where to write the small log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Besides exiting with the same status, the command must print something that fits this
    #[arg(long = "match", value_name = "REGEX")]
    pattern: Option<Regex>,

    /// Mask the log first as `evlog redact` does, and check that the failure survives that
    #[arg(long)]
    redact: bool,

    /// Stop each try after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = super::options::parse_seconds)]
    timeout: Duration,

    /// The program and its arguments. {} stands for the log, which otherwise is its standard input
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Shrink {
    pub(super) fn run(self) -> Result<Outcome> {
        let input = only_eventlog(Input::open(&self.file)?, "shrunk")?;
        let name = input.name().to_owned();
        let is_replaceable = Output::create(&self.output, &[&self.file])?.replaces_a_file();
        // What is no log at all is refused before it fills the memory.
        let (start, input) = peek(input, limits::LOOK_AHEAD);
        if let Some(fault) = hopeless_start(&start) {
            return Ok(refuse(&name, &fault));
        }
        let mut log = read_whole(input).with_context(|| format!("cannot read {name}"))?;
        let original_size = log.len();
        let report = check::check(&log[..])?;
        if let (None, Some(foreign)) = (report.format, report.findings.iter().next()) {
            return Ok(refuse(&name, foreign));
        }

        let command = FailingCommand {
            words: &self.command,
            pattern: self.pattern.as_ref(),
            timeout: self.timeout,
            folder: Scratch::new().context("cannot make a temporary folder")?,
        };
        let failure = command.failure_on(&log);
        let failure = failure.with_context(|| format!("cannot shrink {name}"))?;
        if failure == Ending::TimedOut {
            print_aside(
                "the command timed out, so that is the failure to keep; if it is only slow, raise --timeout\n",
            );
        }
        if self.redact {
            let mut masked = io::Cursor::new(Vec::new());
            if let Err(error) = redact::redact(&log[..], &mut masked) {
                let Refusal(fault) = error.downcast()?;
                return Ok(refuse(&name, &fault));
            }
            log = masked.into_inner();
            ensure!(
                command.fails_alike(&log, failure)?,
                "the failure does not survive redaction, so nothing was written; shrink without --redact, and read the result with `evlog show` before you share it"
            );
        }

        let progress = Progress::new(1, "{spinner} {pos} tries; {msg}");
        let mut on_interrupt = self.save(&log, is_replaceable, &progress)?;
        let small = shrink(log, |candidate| {
            progress.bar().inc(1);
            let still_fails = command.fails_alike(candidate, failure)?;
            if still_fails {
                on_interrupt = self.save(candidate, is_replaceable, &progress)?;
            }
            Ok(still_fails)
        })?;
        let tries = counted(progress.bar().position(), "run");
        drop((progress, on_interrupt));
        Output::write_whole(&self.output, &[&self.file], &small)?;

        let left = check::check(&small[..])?;
        let mut text = format!(
            "wrote {}: {} and {}, down from {} and {}, after {tries} of the command\non it the command {failure}\n",
            display_name(&self.output),
            counted(small.len(), "byte"),
            counted(left.events, "event"),
            grouped(original_size as u64),
            grouped(report.events),
        );
        if left.events == 0 && !left.findings.has_errors() && self.pattern.is_none() {
            text += "it needs no event for that, so it may be failing for another reason; --match pins the failure down\n";
        }
        if !is_standard_output(&self.output) {
            return print_text(text);
        }
        print_aside(text);
        Ok(Outcome::Sound)
    }

    /// Saves the smallest log so far. If the output is a stream, which cannot be replaced later,
    /// only an interrupt does that.
    fn save(&self, log: &[u8], is_replaceable: bool, progress: &Progress) -> Result<Cleanup> {
        let (output, size) = (self.output.clone(), counted(log.len(), "byte"));
        progress
            .bar()
            .set_message(format!("the smallest log has {size}"));
        if is_replaceable {
            Output::write_whole(&output, &[&self.file], log)?;
        }
        let unsaved = (!is_replaceable).then(|| log.to_vec());
        Ok(interrupt::on_interrupt(move || {
            // Writing to a stream registers no clean-up, so it is safe here.
            if unsaved.is_none_or(|log| Output::write_whole(&output, &[], &log).is_ok()) {
                let name = display_name(&output);
                print_aside(format_args!(
                    "\ninterrupted: {name} has the smallest log so far, of {size}\n"
                ));
            }
        }))
    }
}

/// The fault of a long file that starts as another kind of file does, or with nothing but zeros.
fn hopeless_start(start: &[u8]) -> Option<Finding> {
    if start.len() < limits::LOOK_AHEAD || recover::header_prefix(start).is_some() {
        return None;
    }
    let fault = recover::describe_opening(start, false);
    (fault.code == Code::NOT_AN_EVENTLOG || start.iter().all(|&byte| byte == 0)).then_some(fault)
}

/// Reads all of the input, or as much as can be unpacked.
fn read_whole(input: impl Read) -> Result<Vec<u8>> {
    let mut log = Vec::new();
    let mut bounded = input.take(limits::SHRINK_INPUT as u64 + 1);
    if let Err(error) = bounded.read_to_end(&mut log) {
        let fault = compression_fault(error, 0)?.message;
        print_aside(format_args!("{fault}; going on with what came before\n"));
    }
    ensure!(
        log.len() <= limits::SHRINK_INPUT,
        "it is larger than the limit of {} MiB; cut it down with `evlog decode`, jq and `evlog encode`",
        limits::SHRINK_INPUT >> 20
    );
    Ok(log)
}
