//! `evlog crosscheck`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::{Value, json};

use super::options::not_deep_profile;
use super::print::{Outcome, REPORT_VERSION, fail_as_json};
use crate::io::input::{Input, display_name, ensure_stdin_once};
use crate::io::progress::Progress;
use crate::profile;
use crate::report::forms::write_json;

const EXAMPLES: &str = "\
Examples:
  ./program +RTS -l -p -hc -sprogram.stats
  evlog crosscheck program.eventlog program.prof program.hp program.stats
  evlog crosscheck unoptimised.prof optimised.prof
  evlog crosscheck program.eventlog --format folded | flamegraph.pl > program.svg";

/// Hold a run's log, .prof, .hp and `+RTS -s` report against themselves and each other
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

#[derive(Serialize)]
struct Json<T> {
    version: u64,
    #[serde(flatten)]
    comparisons: Value,
    tree: T,
}

impl Crosscheck {
    fn report(&self) -> Result<profile::Report> {
        ensure_stdin_once(&self.files)?;
        let progress = Progress::of_bytes();
        let inputs = self.files.iter().map(|path| {
            not_deep_profile(Input::open_with_progress(path, &progress)?, "crosschecked")
        });
        let report = profile::crosscheck(inputs.collect::<Result<_>>()?)?;
        drop(progress);

        ensure!(
            !report.is_empty(),
            "nothing to compare: add another of the run's log, .prof, .hp and `+RTS -s` report"
        );
        Ok(report)
    }

    fn blank_json(&self) -> Value {
        let file = |path: &PathBuf| json!({"file": display_name(path), "format": null});
        let files: Value = self.files.iter().map(file).collect();
        json!({"files": files, "contradictions": null, "comparisons": [], "tree": null})
    }

    pub(super) fn run(self) -> Result<Outcome> {
        let report = match (self.report(), self.format) {
            (Err(error), Format::Json) => return fail_as_json(self.blank_json(), error, None),
            (report, _) => report?,
        };
        let outcome = Outcome::fault_if(report.contradictions() > 0);
        // The other formats have no colours to strip.
        let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(match self.format {
            Format::Human => Box::new(anstream::stdout()),
            _ => Box::new(io::stdout()),
        });
        let written = match self.format {
            Format::Human => report.write_human(&mut out),
            Format::Json => {
                let json = Json {
                    version: REPORT_VERSION,
                    comparisons: report.json(),
                    tree: report.tree_json(),
                };
                write_json(&mut out, &json)
            }
            Format::Folded if outcome == Outcome::Sound && !report.has_stacks() => {
                bail!(
                    "there are no ticks to fold: give one .prof, or the log of a run with `+RTS -l -p` from GHC 8.10 on"
                )
            }
            Format::Folded => {
                drop(report.write_contradictions(&mut anstream::stderr()));
                report.write_folded(&mut out)
            }
        };
        match written.and_then(|()| out.flush()) {
            // A reader that stops early does not change the verdict.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(outcome),
            written => written
                .map(|()| outcome)
                .context("cannot write standard output"),
        }
    }
}
