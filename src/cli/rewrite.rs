//! What `repair` and `redact` share: a log in, a log out, and a report.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Map, json};

use super::options::{human_or_json, only_eventlog};
use super::print::{Outcome, fail, present, print_failure, refuse};
use crate::io::input::{Input, display_name, ensure_stdin_once};
use crate::io::output::Output;
use crate::io::progress::Progress;
use crate::report::forms::{Form, Report};
use crate::report::print;
use crate::tools::fault::Refusal;
use crate::tools::rewritten::Rewritten;

#[derive(Args)]
pub(super) struct Rewrite {
    /// The log, or - for standard input
    file: PathBuf,

    /// Where to write the new log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// How to print what was done
    #[arg(long, default_value = "human", value_parser = human_or_json())]
    format: Form,
}

impl Rewrite {
    /// Lets `work` write a draft, which becomes the output if it succeeds. It may read `other` too.
    pub(super) fn write<T>(
        &self,
        command: &str,
        other: Option<&Path>,
        work: impl FnOnce(Input, &mut File) -> Result<T>,
    ) -> Result<T> {
        let inputs = Vec::from_iter([&*self.file].into_iter().chain(other));
        ensure_stdin_once(&inputs)?;
        let progress = Progress::of_bytes();
        let input = Input::open_with_progress(&self.file, &progress)?;
        let input = only_eventlog(input, &format!("{command}ed"))?;
        let mut output = Output::create(&self.output, &inputs)?;
        let [file, written] = [&self.file, &self.output].map(|path| display_name(path));
        let result = work(input, output.file())
            .with_context(|| format!("cannot {command} {file} as {written}"))?;
        drop(progress);
        output.commit()?;
        Ok(result)
    }

    /// Prints the report, or why there is none.
    pub(super) fn report<T: Default>(&self, command: &str, result: Result<T>) -> Result<Outcome>
    where
        for<'a> Rewritten<'a, T>: Report,
    {
        let (file, output) = (&*self.file, &*self.output);
        let report = |result| Rewritten {
            file,
            output,
            result,
        };
        let error = match result {
            Ok(done) => return present(command, self.format, &report(done), Some(output)),
            Err(error) => error,
        };
        // Each figure is null, so that work that was not done cannot pass for a clean result.
        let mut blank = serde_json::to_value(report(T::default()).json())?;
        for value in blank.as_object_mut().into_iter().flat_map(Map::values_mut) {
            if value.is_number() || value.is_boolean() {
                value.take();
            }
        }
        let fault = match error.downcast() {
            Ok(Refusal(fault)) => fault,
            Err(error) => return fail(self.format, blank, error, Some(output)),
        };
        blank["diagnostics"] = json!([print::json(&fault)]);
        if print_failure(self.format, blank, &fault.message, Some(output)) {
            return Ok(Outcome::Fault);
        }
        Ok(refuse(&display_name(file), &fault))
    }
}
