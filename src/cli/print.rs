//! How the commands print reports, findings and errors.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Error, Result};
use serde_json::Value;

use crate::io::output::is_standard_output;
use crate::report::forms::{Form, Report, write_versioned};
use crate::report::print::AllFindings;
use crate::report::style::{ERROR, WARNING};
use crate::report::{Finding, Findings, print as finding};

/// What a command found. A command that could not run returns an error instead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Sound,
    Fault,
    /// Some inputs could not be read, and that has been said.
    Incomplete,
}

impl Outcome {
    pub(super) fn fault_if(fault: bool) -> Outcome {
        if fault {
            Outcome::Fault
        } else {
            Outcome::Sound
        }
    }
}

/// Prints the report of a `command`, to standard error if its `output` file is standard output.
pub(super) fn present(
    command: &str,
    form: Form,
    report: &impl Report,
    output: Option<&Path>,
) -> Result<Outcome> {
    let mut out = stream(form, output);
    printed(
        form.write(command, report, &mut out)
            .and_then(|()| out.flush()),
    )?;
    Ok(Outcome::fault_if(!report.passed()))
}

fn stream(form: Form, output: Option<&Path>) -> BufWriter<Box<dyn Write>> {
    BufWriter::new(match form {
        _ if output.is_some_and(is_standard_output) => Box::new(anstream::stderr()),
        Form::Human => Box::new(anstream::stdout()),
        // These have no colours to strip.
        Form::Json | Form::Junit => Box::new(io::stdout()),
    })
}

/// A reader that stops early, like `head`, does not change the exit status.
pub(super) fn printed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write standard output"),
    }
}

pub(super) fn is_closed_pipe(error: &Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints text that is no [`Report`].
pub(super) fn print_report(report: impl AsRef<[u8]>) -> Result<()> {
    let mut out = anstream::stdout().lock();
    printed(out.write_all(report.as_ref()).and_then(|()| out.flush()))
}

/// Prints a report about a file that was written to `output`, and keeps it out of that file.
pub(super) fn print_beside(output: &Path, report: &str) -> Result<()> {
    if is_standard_output(output) {
        print_aside(report);
        return Ok(());
    }
    print_report(report)
}

/// Ends a command that has written nothing, because of a fault in `file`.
pub(super) fn refuse(file: &str, fault: Finding) -> Outcome {
    print_aside(finding::Human {
        file,
        finding: &fault,
    });
    print_aside("nothing was written\n");
    Outcome::Fault
}

/// Prints `blank`, a JSON report without results, with the `cause` why the work was not done.
pub(super) fn print_failure(mut blank: Value, cause: &str, output: Option<&Path>) {
    blank["error"] = cause.into();
    drop(write_versioned(&mut stream(Form::Json, output), blank));
}

/// Ends a command that could not run, with the `blank` report and the cause as JSON.
pub(super) fn fail_as_json(blank: Value, error: Error, output: Option<&Path>) -> Result<Outcome> {
    if is_closed_pipe(&error) {
        return Err(error);
    }
    print_failure(blank, &format!("{error:#}"), output);
    match output.is_some_and(is_standard_output) {
        // The report went to standard error, where a second message would spoil it.
        true => Ok(Outcome::Incomplete),
        false => Err(error),
    }
}

/// Ends a command that has printed all it could of `file`, with the reasons why that is not all.
pub(super) fn conclude(file: &str, findings: &Findings) -> Outcome {
    print_aside(AllFindings { file, findings });
    Outcome::fault_if(findings.has_errors())
}

/// Prints to standard error. If that fails there is nowhere left to say so.
pub(super) fn print_aside(text: impl std::fmt::Display) {
    drop(write!(anstream::stderr().lock(), "{text}"));
}

pub(super) fn print_warning(warning: impl std::fmt::Display) {
    print_aside(format_args!("{WARNING}warning{WARNING:#}: {warning}\n"));
}

pub(super) fn print_error(error: &Error) {
    print_aside(format_args!("{ERROR}error{ERROR:#}: {error:#}\n"));
}
