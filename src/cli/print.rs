//! How the commands print reports, findings and errors.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Error, Result};
use serde::Serialize;
use serde_json::Value;

use crate::io::output::is_standard_output;
use crate::report::Finding;
use crate::report::forms::{Form, Report, write_versioned};
use crate::report::print::Human;
use crate::report::style::{ERROR, WARNING};

/// What a command found, with its exit status. One that cannot run returns an error instead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Sound = 0,
    Fault = 1,
    /// Some inputs could not be read, and that has been said.
    Incomplete = 2,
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
    let written = form.write(command, report, &mut out);
    printed(written.and_then(|()| out.flush()))?;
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
    let mut causes = error.chain().filter_map(|it| it.downcast_ref());
    causes.any(|cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints text that is no [`Report`], and so has no fault to report.
pub(super) fn print_text(text: impl AsRef<[u8]>) -> Result<Outcome> {
    let mut out = anstream::stdout().lock();
    printed(out.write_all(text.as_ref()).and_then(|()| out.flush()))?;
    Ok(Outcome::Sound)
}

/// Prints a list as JSON, one object on each line.
pub(super) fn print_json_lines(list: impl IntoIterator<Item: Serialize>) -> Result<Outcome> {
    let mut lines = Vec::new();
    for object in list {
        write_versioned(&mut lines, object)?;
    }
    print_text(lines)
}

/// Ends a command that has written nothing, because of a `finding` about `file`.
pub(super) fn refuse(file: &str, finding: &Finding) -> Outcome {
    print_aside(Human { file, finding });
    print_aside("nothing was written\n");
    Outcome::Fault
}

/// If `form` is JSON, prints `blank`, a report without results, with the `cause` of that.
///
/// Returns whether it went to standard error, where a second message would spoil it.
pub(super) fn print_failure(
    form: Form,
    mut blank: Value,
    cause: &str,
    output: Option<&Path>,
) -> bool {
    if form != Form::Json {
        return false;
    }
    blank["error"] = cause.into();
    drop(write_versioned(&mut stream(form, output), blank));
    output.is_some_and(is_standard_output)
}

/// Ends a command that could not run. A script that asked for JSON still gets a line: `blank`.
pub(super) fn fail(
    form: Form,
    blank: Value,
    error: Error,
    output: Option<&Path>,
) -> Result<Outcome> {
    if !is_closed_pipe(&error) && print_failure(form, blank, &format!("{error:#}"), output) {
        return Ok(Outcome::Incomplete);
    }
    Err(error)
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
