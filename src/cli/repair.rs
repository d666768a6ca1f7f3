//! `evlog repair`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::{Value, json};

use super::options::{Format, not_deep_profile};
use super::print::{
    Outcome, fail_as_json, json_line, print_beside, refuse, refuse_as_json, without_figures,
};
use crate::codec::frame::{Header, Record};
use crate::codec::stream::Reader;
use crate::io::input::{Input, display_name, ensure_stdin_once};
use crate::io::output::Output;
use crate::io::progress::Progress;
use crate::io::words::{counted, grouped};
use crate::report::style::EMPHASIS;
use crate::tools::repair::{self, Repaired, Report};

const EXAMPLES: &str = "\
Exits with status 0 if it wrote a sound log, and with 1 if the input has no header to read it by.

Examples:
  evlog repair killed.eventlog -o repaired.eventlog
  evlog repair socket.dump --header-from earlier.eventlog -o repaired.eventlog";

/// Save all that can be saved of a log, as one that other tools read
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Repair {
    /// The log, or - for standard input
    file: PathBuf,

    /// Where to write the repaired log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Use this log's header if FILE has none that can be read. It must be from the same runtime
    #[arg(long, value_name = "LOG")]
    header_from: Option<PathBuf>,

    /// How to print what was changed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Repair {
    pub(super) fn run(self) -> Result<Outcome> {
        let (file, output) = (&self.file, &self.output);
        let blank = without_figures(json(file, &Report::default()));
        let text = match (self.repair(), self.format) {
            (Ok(Repaired::Written(report)), Format::Human) => {
                human(&display_name(file), &display_name(output), &report)
            }
            (Ok(Repaired::Written(report)), Format::Json) => json_line(json(file, &report)),
            (Ok(Repaired::Refused(fault)), Format::Human) => {
                return Ok(refuse(&display_name(file), *fault));
            }
            (Ok(Repaired::Refused(fault)), Format::Json) => {
                return refuse_as_json(blank, file, *fault, output);
            }
            (Err(error), Format::Human) => return Err(error),
            (Err(error), Format::Json) => return fail_as_json(blank, error, Some(output)),
        };
        print_beside(output, &text).map(|()| Outcome::Sound)
    }

    fn repair(&self) -> Result<Repaired> {
        let inputs: Vec<&Path> = [Some(&*self.file), self.header_from.as_deref()]
            .into_iter()
            .flatten()
            .collect();
        ensure_stdin_once(&inputs)?;
        let spare_header = self.header_from.as_deref().map(header_of).transpose()?;
        let progress = Progress::of_bytes();
        let input = not_deep_profile(
            Input::open_with_progress(&self.file, &progress)?,
            "repaired",
        )?;
        let name = input.name().to_owned();
        let mut output = Output::create(&self.output, &inputs)?;
        let repaired = repair::repair(input, spare_header, output.file())
            .with_context(|| format!("cannot repair {name} as {}", display_name(&self.output)))?;
        drop(progress);

        if let Repaired::Written(_) = repaired {
            output.commit()?;
        }
        Ok(repaired)
    }
}

fn header_of(path: &Path) -> Result<Header> {
    let input = Input::open(path)?;
    let context = format!("cannot take a header from {}", input.name());
    let mut reader = Reader::new(input);
    while let Some(record) = reader.next_record().with_context(|| context.clone())? {
        if let Record::Header(header) = record {
            return Ok(header.clone());
        }
    }
    bail!(context)
}

fn human(input: &str, output: &str, report: &Report) -> String {
    let mut text = String::new();
    for change in &report.changes {
        let times = if change.count > 1 {
            format!(" ({} times)", grouped(change.count))
        } else {
            String::new()
        };
        let (offset, code, cause) = (change.offset, change.code, &change.cause);
        let _ = writeln!(
            text,
            "offset {offset}: {cause} [{code}]\n    {EMPHASIS}{}{EMPHASIS:#}{times}",
            change.action()
        );
    }
    if report.unlisted_changes > 0 {
        let _ = writeln!(
            text,
            "and {}",
            counted(report.unlisted_changes, "more change")
        );
    }
    let events = counted(report.events, "event");
    let _ = if report.is_unchanged() {
        writeln!(
            text,
            "{input} has nothing to mend: wrote its {events} to {output} unchanged"
        )
    } else {
        let (lost, read) = (
            grouped(report.bytes_lost),
            counted(report.bytes_read, "byte"),
        );
        let share = 100.0 * report.bytes_lost as f64 / report.bytes_read.max(1) as f64;
        let rest = if report.was_cut {
            ", and whatever came after the cut"
        } else {
            ""
        };
        writeln!(
            text,
            "wrote {events} to {output}; lost {lost} of {read} ({share:.2}%){rest}"
        )
    };
    if report.logs > 1 {
        let _ = writeln!(
            text,
            "it holds {} logs one after another, and most tools read only the first",
            report.logs
        );
    }
    text
}

fn json(file: &Path, report: &Report) -> Value {
    let changes = report.changes.iter().map(|change| {
        json!({
            "code": change.code.as_str(),
            "offset": change.offset,
            "count": change.count,
            "message": change.cause,
            "action": change.action(),
            "bytes_lost": change.bytes_lost(),
        })
    });
    json!({
        "file": file.to_string_lossy(),
        "events": report.events,
        "logs": report.logs,
        "was_cut": report.was_cut,
        "bytes_read": report.bytes_read,
        "bytes_lost": report.bytes_lost,
        "bytes_written": report.bytes_written,
        "changes": changes.collect::<Value>(),
        "unlisted_changes": report.unlisted_changes,
    })
}
