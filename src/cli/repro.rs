//! `evlog repro`

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::options::Format;
use super::print::{Outcome, json_line, print_beside, print_json, print_report};
use crate::io::input::{display_name, is_standard_stream};
use crate::io::output::{Output, is_standard_output};
use crate::spec::vector::Role;
use crate::suite::conform::catalogue::{self, Case, Report};
use crate::suite::conform::judge::Bytes;
use crate::suite::conform::known::KnownFailures;
use crate::suite::conform::report::repro::{self, Attempt};
use crate::suite::conform::run::{Implementation, Runner};

const EXAMPLES: &str = "\
Exits with status 1 if an implementation fails on the report's log.

Examples:
  evlog repro
  evlog repro ghc-events-84
  evlog repro ghc-events-84 -o 84.eventlog
  evlog repro ghc-events-84 --decoder ./reader";

/// List the faults that were reported in public, or reproduce one
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Repro {
    /// A report's id, or its source, such as haskell/ghc-events#84. Without it, all are listed
    id: Option<String>,

    /// Write the report's log here, or - for standard output. Several files go into this folder
    #[arg(short, long, value_name = "OUT", requires = "id")]
    output: Option<PathBuf>,

    /// Say whether this command, which turns a log into JSON Lines, has the fault
    #[arg(long, value_name = "CMD", requires = "id")]
    decoder: Option<String>,

    /// Say whether this command, which reads a log and writes it again, has the fault
    #[arg(long, value_name = "CMD", requires = "id")]
    rewriter: Option<String>,

    /// How long the command may take
    #[arg(long, value_name = "SECONDS", default_value = super::options::DEFAULT_TIMEOUT, value_parser = super::options::parse_seconds)]
    timeout: Duration,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Repro {
    pub(super) fn run(self) -> Result<Outcome> {
        let Some(id) = &self.id else {
            match self.format {
                Format::Human => print_report(repro::list(catalogue::all()))?,
                Format::Json => catalogue::all()
                    .iter()
                    .try_for_each(|report| print_json(repro::json(report)?))?,
            }
            return Ok(Outcome::Sound);
        };
        let report = catalogue::find(id)?;
        let attempts = self.attempts(report)?;
        if let Some(path) = &self.output {
            write(report, path)?;
        }
        let text = match self.format {
            Format::Json => {
                let mut json = repro::json(report)?;
                json["results"] = serde_json::to_value(&attempts)?;
                json_line(json)
            }
            Format::Human if !attempts.is_empty() => {
                let verdicts: String = attempts.iter().map(ToString::to_string).collect();
                format!(
                    "{}: {}\n{verdicts}",
                    report.about.source, report.about.title
                )
            }
            Format::Human if self.output.as_deref().is_some_and(is_standard_output) => {
                String::new()
            }
            Format::Human => repro::in_full(report)?,
        };
        match &self.output {
            Some(path) => print_beside(path, &text)?,
            None => print_report(text)?,
        }
        Ok(Outcome::fault_if(
            attempts.iter().any(|attempt| attempt.failure.is_some()),
        ))
    }

    fn attempts(&self, report: &Report) -> Result<Vec<Attempt>> {
        let runner = Runner {
            timeout: self.timeout,
            bytes: Bytes::Equivalent,
            known: &KnownFailures::default(),
            is_patient: true,
        };
        let mut attempts = Vec::new();
        for (role, command) in [
            (Role::Decoder, &self.decoder),
            (Role::Rewriter, &self.rewriter),
        ] {
            let Some(command) = command else { continue };
            let Case::Log(vector) = &report.case else {
                bail!(
                    "{} is not about an eventlog, so no {role} can be tried on it",
                    report.id
                );
            };
            let failure = runner.try_one(&Implementation { role, command }, vector)?;
            attempts.push(Attempt {
                role,
                verdict: report.finding(vector, role, failure.as_ref()),
                failure,
            });
        }
        Ok(attempts)
    }
}

fn write(report: &Report, path: &Path) -> Result<()> {
    let files = match &report.case {
        Case::Log(vector) => vec![("", vector.bytes.clone().unwrap_or_default())],
        Case::Files(files) => files.contents()?,
    };
    if let [(_, bytes)] = &files[..] {
        return Output::write_whole(path, &[], bytes);
    }
    ensure!(
        !is_standard_stream(path),
        "{} has several files; name a folder for them",
        report.id
    );
    fs::create_dir_all(path)
        .with_context(|| format!("cannot make the folder {}", display_name(path)))?;
    files
        .iter()
        .try_for_each(|(name, bytes)| Output::write_whole(&path.join(name), &[], bytes))
}
