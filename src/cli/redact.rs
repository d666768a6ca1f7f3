//! `evlog redact`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};

use super::options::{Format, not_deep_profile};
use super::print::{
    Outcome, fail_as_json, json_line, print_beside, refuse, refuse_as_json, without_figures,
};
use crate::io::input::{Input, display_name};
use crate::io::output::Output;
use crate::io::progress::Progress;
use crate::io::words::counted;
use crate::report::Diagnostic;
use crate::report::style::WARNING;
use crate::tools::redact::{self, Redacted, Report};

const EXAMPLES: &str = "\
Every string becomes random letters of the same length, and equal strings stay equal. Times, \
sizes, counts, addresses and the runtime's name are kept. Of damaged bytes, only the tags, times \
and lengths that make the fault are kept.

Example:
  evlog redact program.eventlog -o shareable.eventlog";

/// Mask the environment, arguments, names, messages, process ids and wall clock
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Redact {
    /// The log, or - for standard input
    file: PathBuf,

    /// Where to write the masked log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// How to print what was masked
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Redact {
    pub(super) fn run(self) -> Result<Outcome> {
        let (file, output) = (&self.file, &self.output);
        let blank = without_figures(json(file, &Report::default()));
        let text = match (self.redact(), self.format) {
            (Ok(Redacted::Written(report)), Format::Human) => human(&display_name(output), &report),
            (Ok(Redacted::Written(report)), Format::Json) => json_line(json(file, &report)),
            (Ok(Redacted::Refused(fault)), Format::Human) => {
                return Ok(refuse(&display_name(file), *fault));
            }
            (Ok(Redacted::Refused(fault)), Format::Json) => {
                return refuse_as_json(blank, file, *fault, output);
            }
            (Err(error), Format::Human) => return Err(error),
            (Err(error), Format::Json) => return fail_as_json(blank, error, Some(output)),
        };
        print_beside(output, &text).map(|()| Outcome::Sound)
    }

    fn redact(&self) -> Result<Redacted> {
        let progress = Progress::of_bytes();
        let input = not_deep_profile(
            Input::open_with_progress(&self.file, &progress)?,
            "redacted",
        )?;
        let name = input.name().to_owned();
        let output_name = display_name(&self.output);
        let mut output = Output::create(&self.output, &[&self.file])?;
        let redacted = redact::redact(input, output.file())
            .with_context(|| format!("cannot redact {name} as {output_name}"))?;
        drop(progress);

        if let Redacted::Written(_) = redacted {
            output.commit()?;
        }
        Ok(redacted)
    }
}

fn human(output: &str, report: &Report) -> String {
    let mut text = format!(
        "wrote {output}, with {} masked\n",
        if report.masked.is_empty() {
            "no field"
        } else {
            "these fields"
        }
    );
    let width = report
        .masked
        .keys()
        .map(|(event, field)| event.len() + 1 + field.len())
        .max()
        .unwrap_or(0);
    for ((event, field), &(values, bytes)) in &report.masked {
        let _ = writeln!(
            text,
            "  {:width$}  {}, {}",
            format!("{event}.{field}"),
            counted(values, "value"),
            counted(bytes, "byte")
        );
    }
    if report.masked_in_damage > 0 {
        let amount = counted(report.masked_in_damage, "more byte");
        let _ = writeln!(
            text,
            "and {amount} in damaged stretches, or in numbers that may be text"
        );
    }
    if let Some(finding) = report.faults.iter().next() {
        let Diagnostic {
            code,
            offset,
            message,
            ..
        } = &finding.first;
        let _ = writeln!(
            text,
            "{WARNING}warning{WARNING:#}: the log is damaged at offset {offset}: {message} [{code}]"
        );
    }
    if report.faults_changed {
        let _ = writeln!(
            text,
            "{WARNING}warning{WARNING:#}: masking has changed the errors that `evlog check` finds"
        );
    }
    text
}

fn json(file: &Path, report: &Report) -> Value {
    let masked = report.masked.iter().map(|((event, field), (count, bytes))| {
        json!({ "event": event, "field": field, "count": count, "bytes": bytes })
    });
    json!({
        "file": file.to_string_lossy(),
        "masked": masked.collect::<Value>(),
        "bytes_masked_in_damage": report.masked_in_damage,
        "errors": report.faults.iter().map(|fault| fault.first.code.as_str()).collect::<Value>(),
        "errors_changed": report.faults_changed,
    })
}
