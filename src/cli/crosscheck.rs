//! `evlog crosscheck`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::options::only_eventlog;
use super::print::{Outcome, fail, present, printed};
use crate::io::input::{Input, display_name, ensure_stdin_once};
use crate::io::progress::Progress;
use crate::profile::{Results, crosscheck};
use crate::report::forms::{Form, Report};

const EXAMPLES: &str = "\
Examples:
  ./program +RTS -l -p -hc -sprogram.stats
  evlog crosscheck program.eventlog program.prof program.hp program.stats
  evlog crosscheck unoptimised.prof optimised.prof
  evlog crosscheck program.eventlog --format folded | flamegraph.pl > program.svg";

/// Compare a run's log, .prof, .hp and `+RTS -s` report with themselves and each other
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Crosscheck {
    /// The files of one run in any order, or two profiles of one program; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    /// The ticks of each stack, for flame-graph tools
    Folded,
}

impl Crosscheck {
    fn compare(&self) -> Result<Results> {
        ensure_stdin_once(&self.files)?;
        let progress = Progress::of_bytes();
        let open = |path: &PathBuf| {
            only_eventlog(Input::open_with_progress(path, &progress)?, "crosschecked")
        };
        let results = crosscheck(self.files.iter().map(open).collect::<Result<_>>()?)?;
        ensure!(
            !results.is_empty(),
            "nothing to compare: add another of the run's log, .prof, .hp and `+RTS -s` report"
        );
        Ok(results)
    }

    fn blank_json(&self) -> Value {
        let file = |path: &PathBuf| json!({"file": display_name(path), "format": null});
        let files: Value = self.files.iter().map(file).collect();
        json!({"files": files, "contradictions": null, "comparisons": [], "tree": null})
    }

    pub(super) fn run(self) -> Result<Outcome> {
        match (self.format, self.compare()) {
            (Format::Json, Err(error)) => fail(Form::Json, self.blank_json(), error, None),
            (Format::Json, Ok(results)) => present("crosscheck", Form::Json, &results, None),
            (Format::Human, results) => present("crosscheck", Form::Human, &results?, None),
            (Format::Folded, results) => print_folded(&results?),
        }
    }
}

/// Contradictions go to standard error, so that a flame-graph tool gets only stacks.
fn print_folded(results: &Results) -> Result<Outcome> {
    ensure!(
        results.has_stacks() || !results.passed(),
        "there are no ticks to fold: give one .prof, or the log of a run with `+RTS -l -p` from GHC 8.10 on"
    );
    drop(results.write_contradictions(&mut anstream::stderr()));
    let mut out = BufWriter::new(io::stdout());
    printed(results.write_folded(&mut out).and_then(|()| out.flush()))?;
    Ok(Outcome::fault_if(!results.passed()))
}
