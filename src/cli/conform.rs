//! `evlog conform`

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::options::{DEFAULT_TIMEOUT, parse_seconds};
use super::print::{
    Outcome, fail_as_json, json_line, print_aside, print_beside, print_json, print_report,
};
use super::table::TableOption;
use crate::io::input::{Input, display_name, ensure_stdin_once, is_standard_stream};
use crate::io::limits;
use crate::io::lines::as_utf8;
use crate::io::output::Output;
use crate::io::words::counted;
use crate::report::forms::Form;
use crate::report::junit;
use crate::spec::table::{Table, WriterSet};
use crate::spec::vector::{Role, Vector};
use crate::suite::conform::judge::Bytes;
use crate::suite::conform::known::KnownFailures;
use crate::suite::conform::report::{Run, html, human, parts};
use crate::suite::conform::run::{Implementation, Runner};
use crate::suite::conform::select::{self, Selection};
use crate::suite::conform::{builtin, export};

const EXAMPLES: &str = "\
Examples:
  evlog conform
  evlog conform --decoder 'python3 reader.py' --writers ghc-8.0..
  evlog conform --decoder ./reader --known-failures known.toml --format junit > conform.xml
  evlog conform --compare old.json new.json --html results.html";

const OTHER: &str = "Another implementation";
const CHOICE: &str = "Vectors";

/// Run the conformance suite on the built-in codec, or on another reader or writer
///
/// An implementation is a shell command that is run once for each vector, from standard input to
/// standard output. It exits 0 to accept its input and 1 to reject it.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("implementation").args(["decoder", "encoder", "rewriter"]).multiple(true)))]
pub(super) struct Conform {
    #[command(flatten)]
    table: TableOption,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    /// A command that turns a log into JSON Lines, as `evlog decode -` does
    #[arg(long, value_name = "CMD", help_heading = OTHER)]
    decoder: Option<String>,

    /// A command that turns JSON Lines into a log
    #[arg(long, value_name = "CMD", help_heading = OTHER)]
    encoder: Option<String>,

    /// A command that reads a log and writes it again
    #[arg(long, value_name = "CMD", help_heading = OTHER)]
    rewriter: Option<String>,

    /// Ask an encoder or a rewriter for the vector's very bytes, and not only for its events
    #[arg(long, requires = "implementation", help_heading = OTHER)]
    exact: bool,

    /// How long the command may take for one vector
    #[arg(long, value_name = "SECONDS", default_value = DEFAULT_TIMEOUT, value_parser = parse_seconds, help_heading = OTHER)]
    timeout: Duration,

    /// Expect the failures that this file lists, and no others
    #[arg(long, value_name = "FILE", requires = "implementation", help_heading = OTHER)]
    known_failures: Option<PathBuf>,

    /// Write that file, so that it lists the failures of this run. Its reasons are kept
    #[arg(long, requires = "known_failures", help_heading = OTHER)]
    update_known_failures: bool,

    /// What reports call the implementation, instead of its command
    #[arg(long, requires = "implementation", help_heading = OTHER)]
    name: Option<String>,

    /// Also write the results as a page
    #[arg(long, value_name = "OUT", help_heading = OTHER)]
    html: Option<PathBuf>,

    /// Set these saved JSON reports side by side on that page
    #[arg(long, value_name = "REPORT", num_args = 1.., requires = "html", help_heading = OTHER)]
    compare: Vec<PathBuf>,

    /// Choose the vectors of this name, in which * stands for any characters. Those of
    /// Mercury's deep profiles are run only if named, as by 'mercury-deep*'
    #[arg(long, value_name = "NAME", help_heading = CHOICE)]
    vector: Vec<String>,

    /// Choose the vectors about these events, by name or tag
    #[arg(long, value_name = "EVENT", value_delimiter = ',', help_heading = CHOICE)]
    event: Vec<String>,

    /// Choose the vectors that are true of one of these writers, such as ghc-8.0.. or 'ghc-9.2..9.6, mercury'
    #[arg(long, value_name = "RANGES", value_parser = |text: &str| WriterSet::try_from(text.to_owned()), help_heading = CHOICE)]
    writers: Option<WriterSet>,

    /// List the vectors instead of running them
    #[arg(long, conflicts_with_all = ["implementation", "html", "export"], help_heading = CHOICE)]
    list: bool,

    /// Write the vectors to this new folder instead of running them
    #[arg(long, value_name = "DIR", conflicts_with_all = ["implementation", "html"], help_heading = CHOICE)]
    export: Option<PathBuf>,
}

impl Conform {
    pub(super) fn run(self) -> Result<Outcome> {
        match (self.conform(), self.format) {
            (Err(error), Form::Json) => {
                fail_as_json(json!({"passed": false}), error, self.html.as_deref())
            }
            (outcome, _) => outcome,
        }
    }

    fn conform(&self) -> Result<Outcome> {
        ensure_stdin_once(self.compare.iter().chain(&self.known_failures))?;
        ensure!(
            !(self.update_known_failures
                && self
                    .known_failures
                    .as_deref()
                    .is_some_and(is_standard_stream)),
            "a list of known failures is updated in place; name a file for it"
        );
        let table = self.table.load()?;
        if self.list || self.export.is_some() {
            return self.hand_out(&table).map(|()| Outcome::Sound);
        }
        let has_implementation = !self.implementations().is_empty();
        let Some(page) = &self.html else {
            return if has_implementation {
                self.report(&self.try_out(&table)?)
            } else {
                self.run_builtin(&table)
            };
        };
        ensure!(
            has_implementation || !self.compare.is_empty(),
            "--html needs an implementation to run, or reports to --compare"
        );
        let saved =
            |path: &PathBuf| Run::parse(&read_text(path)?).with_context(|| display_name(path));
        let mut runs = self.compare.iter().map(saved).collect::<Result<Vec<_>>>()?;
        let inputs: Vec<_> = self
            .compare
            .iter()
            .chain(&self.known_failures)
            .map(PathBuf::as_path)
            .collect();
        // A page that cannot be written is better found out before the run.
        drop(Output::create(page, &inputs)?);
        let mut outcome = Outcome::Sound;
        if has_implementation {
            runs.push(self.try_out(&table)?);
            outcome = self.report(&runs[runs.len() - 1])?;
        }
        Output::write_whole(page, &inputs, html::Page(&runs).to_string().as_bytes())?;
        Ok(outcome)
    }

    fn selection(&self) -> Selection<'_> {
        Selection {
            names: &self.vector,
            events: &self.event,
            writers: self.writers.as_ref(),
        }
    }

    fn implementations(&self) -> Vec<Implementation<'_>> {
        let commands = Role::ALL
            .into_iter()
            .zip([&self.decoder, &self.encoder, &self.rewriter]);
        commands
            .filter_map(|(role, command)| {
                Some(Implementation {
                    role,
                    command: command.as_ref()?,
                })
            })
            .collect()
    }

    fn run_builtin(&self, table: &Table) -> Result<Outcome> {
        let parts = if self.selection().is_all() {
            builtin::run(table)
        } else {
            vec![builtin::chosen(&self.selection().of(&select::all(table)?)?)]
        };
        match self.format {
            Form::Human => print_report(parts::Human(&parts).to_string())?,
            Form::Json => print_json(parts::json(&parts))?,
            Form::Junit => print_report(junit::suite("conform", parts::cases(&parts))?)?,
        }
        Ok(Outcome::fault_if(parts::failures(&parts) > 0))
    }

    fn hand_out(&self, table: &Table) -> Result<()> {
        let all = select::all(table)?;
        let vectors = self.selection().of(&all)?;
        if let Some(folder) = &self.export {
            ensure!(
                !is_standard_stream(folder),
                "the vectors are many files; name a folder for them"
            );
            export::export(&vectors, folder)?;
            print_aside(format_args!(
                "wrote {} to {}\n",
                counted(vectors.len(), "vector"),
                display_name(folder)
            ));
            return Ok(());
        }
        ensure!(
            self.format != Form::Junit,
            "a list of vectors has no JUnit form"
        );
        let line = |vector: &&Vector| match self.format {
            Form::Json => json_line(export::entry(vector)),
            _ => format!(
                "{}\t{}\t{}\t{}\n",
                vector.name,
                vector.validity,
                if vector.is_deep() {
                    vector.writer_names().concat()
                } else {
                    table.describe(&vector.writers)
                },
                vector.catches
            ),
        };
        print_report(vectors.iter().map(line).collect::<String>())
    }

    fn try_out(&self, table: &Table) -> Result<Run> {
        let all = select::all(table)?;
        let vectors = self.selection().of(&all)?;
        let known = self.load_known(&all)?;
        let runner = Runner {
            timeout: self.timeout,
            bytes: if self.exact {
                Bytes::Identical
            } else {
                Bytes::Equivalent
            },
            known: &known,
            is_patient: self.update_known_failures,
        };
        let implementations = self.implementations();
        for &Implementation { role, .. } in &implementations {
            ensure!(
                vectors.iter().any(|vector| vector.input(role).is_some()),
                "none of the chosen vectors is for the {role}; choose more, or leave out --{role}"
            );
        }
        let mut trials = Vec::new();
        for implementation in &implementations {
            trials.extend(runner.run(implementation, &vectors)?);
        }
        if let Some(path) = self
            .known_failures
            .as_ref()
            .filter(|_| self.update_known_failures)
        {
            let updated = known.updated(&trials, &all);
            Output::write_whole(path, &[], updated.to_toml()?.as_bytes())?;
            print_aside(format_args!("wrote {}\n", display_name(path)));
            trials = trials
                .into_iter()
                .map(|trial| updated.excuse(trial))
                .collect();
        }
        let name = self
            .name
            .clone()
            .unwrap_or_else(|| implementations[0].command.into());
        let commands = implementations
            .iter()
            .map(|one| (one.role, one.command.into()));
        Ok(Run::new(
            name,
            commands.collect(),
            self.options_to_repeat(),
            trials,
        ))
    }

    fn load_known(&self, vectors: &[Vector]) -> Result<KnownFailures> {
        let path = self.known_failures.as_ref();
        let Some(path) = path.filter(|path| !self.update_known_failures || path.exists()) else {
            return Ok(KnownFailures::default());
        };
        let known = KnownFailures::parse(&read_text(path)?).with_context(|| display_name(path))?;
        if !self.update_known_failures {
            known
                .check_names(vectors)
                .with_context(|| display_name(path))?;
        }
        Ok(known)
    }

    fn options_to_repeat(&self) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(folder) = self.table.folder() {
            words.extend(["--table".into(), folder.to_string_lossy().into()]);
        }
        if parse_seconds(DEFAULT_TIMEOUT) != Ok(self.timeout) {
            words.extend(["--timeout".into(), self.timeout.as_secs_f64().to_string()]);
        }
        words.extend(self.exact.then(|| "--exact".into()));
        words
    }

    fn report(&self, run: &Run) -> Result<Outcome> {
        let report = match self.format {
            Form::Human => human::Human(run).to_string(),
            Form::Json => json_line(serde_json::to_value(run)?),
            Form::Junit => junit::suite("conform", run.cases())?,
        };
        match &self.html {
            Some(page) => print_beside(page, &report)?,
            None => print_report(report)?,
        }
        Ok(Outcome::fault_if(!run.passed))
    }
}

/// A text file as people save it: perhaps compressed, in UTF-16, or with a byte-order mark.
fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    let mut source = as_utf8(Input::open(path)?).take(limits::CONFORM_FILE as u64 + 1);
    let read = source.read_to_string(&mut text);
    let name = display_name(path);
    read.with_context(|| format!("cannot read {name}"))?;
    ensure!(
        text.len() <= limits::CONFORM_FILE,
        "{name} is larger than the limit of {} MiB",
        limits::CONFORM_FILE >> 20
    );
    Ok(text)
}
