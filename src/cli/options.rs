//! Arguments that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, value_parser};
use rayon::ThreadPoolBuilder;

use super::print::print_aside;
use crate::io::input::{Input, display_name, is_standard_stream};
use crate::report::forms::Form;
use crate::spec::table::WriterSet;
use crate::spec::vector::Vector;
use crate::suite::conform::known::KnownFailures;
use crate::suite::conform::run::Implementation;
use crate::suite::formats;
use crate::tools::jsonl::EVENTLOG;

/// Reads the `--format` of a command that has no test cases, and so no JUnit.
pub(super) fn human_or_json() -> impl TypedValueParser<Value = Form> {
    PossibleValuesParser::new(["human", "json"]).try_map(|name| Form::from_str(&name, false))
}

/// Passes on an input, unless it is of another format than the eventlog and cannot be `treated`.
pub(super) fn only_eventlog(input: Input, treated: &str) -> anyhow::Result<Input> {
    let format = formats::of_file(input.head());
    let (name, title) = (input.name(), format.title());
    anyhow::ensure!(
        format.name() == EVENTLOG,
        "{name} is {title}, which cannot be {treated}"
    );
    Ok(input)
}

/// The seconds that an implementation may take over one vector.
pub(super) const DEFAULT_TIMEOUT: &str = "5";

/// The heading of the options about another implementation.
pub(super) const OTHER: &str = "Another implementation";

/// How `conform` and `fuzz` run another implementation, and what they expect of it.
#[derive(Args)]
pub(super) struct Testing {
    /// A command that turns a log into JSON Lines, as `evlog decode -` does
    #[arg(long, value_name = "CMD", help_heading = OTHER)]
    decoder: Option<String>,

    /// A command that reads a log and writes it again
    #[arg(long, value_name = "CMD", help_heading = OTHER)]
    rewriter: Option<String>,

    /// Any command that takes a log, as {} or on standard input. It must not crash, hang, or
    /// refuse a valid log
    #[arg(long, value_name = "CMD", help_heading = OTHER)]
    consumer: Option<String>,

    /// The implementation knows only some events. List those that it always leaves out or calls
    /// UNKNOWN as not supported, and judge the rest
    #[arg(long, requires = "implementation", help_heading = OTHER)]
    pub(super) partial: bool,

    /// How long the command may take for one log, and again for each MiB of it
    #[arg(long, value_name = "SECONDS", default_value = DEFAULT_TIMEOUT, value_parser = parse_seconds, help_heading = OTHER)]
    timeout: Duration,

    /// How many commands to run at a time [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..), help_heading = OTHER)]
    jobs: Option<u8>,

    #[command(flatten, next_help_heading = OTHER)]
    pub(super) list: ListOptions,
}

// The list of known failures of `conform`, `fuzz` or `pin`.
#[derive(Args)]
pub(super) struct ListOptions {
    /// Expect the failures that this file lists, and no others
    #[arg(long, value_name = "FILE")]
    pub(super) known_failures: Option<PathBuf>,

    /// Write that file, so that it lists the failures of this run. Its reasons are kept
    #[arg(long, requires = "known_failures")]
    update_known_failures: bool,
}

impl ListOptions {
    pub(super) fn to_update(&self) -> Option<&Path> {
        (self.known_failures.as_deref()).filter(|_| self.update_known_failures)
    }

    /// The list may name only these `vectors`.
    pub(super) fn read(&self, vectors: Option<&[Vector]>) -> anyhow::Result<KnownFailures> {
        anyhow::ensure!(
            !self.to_update().is_some_and(is_standard_stream),
            "a list of known failures is updated in place; name a file for it"
        );
        match &self.known_failures {
            Some(path) => KnownFailures::read(path, vectors, self.update_known_failures),
            None => Ok(KnownFailures::default()),
        }
    }

    /// Writes the `list`, if it is to be updated.
    pub(super) fn save(&self, list: &mut KnownFailures) -> anyhow::Result<()> {
        if let Some(path) = self.to_update() {
            list.write(path)?;
            print_aside(format_args!("wrote {}\n", display_name(path)));
        }
        Ok(())
    }
}

impl Testing {
    /// Call this before any work is done in parallel.
    pub(super) fn start(&self) -> anyhow::Result<()> {
        let threads = self.jobs.map_or(0, usize::from);
        Ok(ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global()?)
    }

    pub(super) fn implementation(&self, encoder: &Option<String>, exact: bool) -> Implementation {
        let commands = [&self.decoder, encoder, &self.rewriter, &self.consumer];
        Implementation::new(commands, self.timeout, exact)
    }

    /// The words that a rerun needs.
    pub(super) fn words(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.partial.then(|| "--partial".into()));
        if parse_seconds(DEFAULT_TIMEOUT) != Ok(self.timeout) {
            words.extend(["--timeout".into(), self.timeout.as_secs_f64().to_string()]);
        }
        words
    }
}

/// Reads the value of `--writers`.
pub(super) fn parse_writers(text: &str) -> Result<WriterSet, String> {
    WriterSet::try_from(text.to_owned())
}

/// Reads the value of `--timeout`.
pub(super) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(time)) if !time.is_zero() => Ok(time),
        _ => Err("expected a number of seconds above 0"),
    }
}
