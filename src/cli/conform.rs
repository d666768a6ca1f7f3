//! `evlog conform`

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::options::{OTHER, Testing, only_eventlog, parse_writers};
use super::print::{Outcome, fail, present, print_aside, print_json_lines, print_text};
use super::table::TableOption;
use crate::io::input::{Input, display_name, ensure_stdin_once};
use crate::io::output::Output;
use crate::io::words::counted;
use crate::report::forms::Form;
use crate::spec::table::{Table, WriterSet};
use crate::suite::conform::builtin::Checks;
use crate::suite::conform::results::Run;
use crate::suite::conform::run::Implementation;
use crate::suite::conform::select::{self, Selection};
use crate::suite::conform::trials::Trials;
use crate::suite::conform::{export, html, own};
use crate::tools::adopt::adopt;

const EXAMPLES: &str = "\
Examples:
  evlog conform
  evlog conform --decoder 'python3 reader.py' --writers ghc-8.0..
  evlog conform --decoder ./reader --known-failures known.toml --format junit > conform.xml
  evlog conform --decoder ./reader --partial mine.eventlog
  evlog conform --consumer 'eventlog2html {}'
  evlog conform --compare old.json new.json --html results.html";

const CHOICE: &str = "Vectors";

/// Run the conformance suite on the built-in codec, or on another reader or writer
///
/// An implementation is a shell command that is run once for each vector, from standard input to
/// standard output. It exits 0 to accept its input and 1 to reject it.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("implementation").args(["decoder", "encoder", "rewriter", "consumer"]).multiple(true)))]
#[command(mut_arg("known_failures", |arg| arg.requires("implementation")))]
pub(super) struct Conform {
    /// Your own logs, in place of the vectors. The built-in codec says what is in them
    #[arg(value_name = "LOG", requires = "implementation", conflicts_with_all = ["encoder", "vector", "event", "writers"])]
    logs: Vec<PathBuf>,

    #[command(flatten)]
    table: TableOption,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    #[command(flatten)]
    testing: Testing,

    /// A command that turns JSON Lines into a log
    #[arg(long, value_name = "CMD", help_heading = OTHER)]
    encoder: Option<String>,

    /// Ask an encoder or a rewriter for the vector's very bytes, and not only for its events
    #[arg(long, requires = "implementation", help_heading = OTHER)]
    exact: bool,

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

    /// Choose the vectors about these events, by name or tag, and those about framing
    #[arg(long, value_name = "EVENT", value_delimiter = ',', help_heading = CHOICE)]
    event: Vec<String>,

    /// Choose the vectors that apply to one of these writers, such as ghc-8.0.. or 'ghc-9.2..9.6, mercury'
    #[arg(long, value_name = "RANGES", value_parser = parse_writers, help_heading = CHOICE)]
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
        let (blank, page) = (json!({"passed": false}), self.html.as_deref());
        let failed = |error| fail(self.format, blank, error, page);
        self.conform().or_else(failed)
    }

    fn conform(&self) -> Result<Outcome> {
        let files = self
            .compare
            .iter()
            .chain(&self.logs)
            .chain(&self.testing.list.known_failures);
        let inputs: Vec<&Path> = files.map(|it| &**it).collect();
        ensure_stdin_once(&inputs)?;
        self.testing.start()?;
        let table = self.table.load()?;
        if self.list || self.export.is_some() {
            return self.list_or_export(&table);
        }
        let tested = self.testing.implementation(&self.encoder, self.exact);
        if tested.is_absent() && self.compare.is_empty() {
            ensure!(
                self.html.is_none(),
                "--html needs an implementation to run, or reports to --compare"
            );
            return present("conform", self.format, &self.builtin(&table)?, None);
        }
        let saved = self.compare.iter().map(|path| Run::read(path));
        let mut runs = saved.collect::<Result<Vec<_>>>()?;
        if let Some(page) = &self.html {
            // A page that cannot be written is better found out before the run.
            drop(Output::create(page, &inputs)?);
        }
        let mut outcome = Outcome::Sound;
        if !tested.is_absent() {
            if let Cow::Owned(table) = &table {
                adopt(table.clone());
            }
            let run = self.test(tested, &table)?;
            outcome = present("conform", self.format, &run, self.html.as_deref())?;
            runs.push(run);
        }
        if let Some(page) = &self.html {
            Output::write_whole(page, &inputs, html::page(&runs).as_bytes())?;
        }
        Ok(outcome)
    }

    fn selection(&self) -> Selection<'_> {
        Selection {
            names: &self.vector,
            events: &self.event,
            writers: self.writers.as_ref(),
        }
    }

    fn builtin(&self, table: &Table) -> Result<Checks> {
        if self.selection().is_all() {
            return Ok(Checks::all(table));
        }
        let all = select::all(table)?;
        Ok(Checks::of_vectors(&self.selection().of(&all)?))
    }

    fn list_or_export(&self, table: &Table) -> Result<Outcome> {
        let all = select::all(table)?;
        let vectors = self.selection().of(&all)?;
        if let Some(folder) = &self.export {
            export::export(&vectors, folder)?;
            let count = counted(vectors.len(), "vector");
            print_aside(format_args!("wrote {count} to {}\n", display_name(folder)));
            return Ok(Outcome::Sound);
        }
        let vectors = vectors.into_iter();
        match self.format {
            Form::Human => print_text(String::from_iter(vectors.map(|v| export::line(table, v)))),
            Form::Json => print_json_lines(vectors.map(export::entry)),
            Form::Junit => bail!("a list of vectors has no JUnit form"),
        }
    }

    fn test(&self, tested: Implementation, table: &Table) -> Result<Run> {
        let logs = self
            .logs
            .iter()
            .map(|it| only_eventlog(Input::open(it)?, "given as a LOG"));
        let mut all = own::vectors(logs)?;
        // With LOG too, a list of known failures may name any vector.
        if self.logs.is_empty() || self.testing.list.known_failures.is_some() {
            all.extend(select::all(table)?);
        }
        let vectors = match self.logs.len() {
            0 => self.selection().of(&all)?,
            count => all[..count].iter().collect(),
        };
        let (list, partial) = (&self.testing.list, self.testing.partial);
        let (mut known, updating) = (list.read(Some(&all))?, list.to_update().is_some());
        let mut trials = Trials::run(&tested, &vectors, &known, partial, updating)?;
        if updating {
            known.update(&mut trials.results, &all);
        }
        list.save(&mut known)?;
        Ok(trials.report(tested, self.name.clone(), self.options_to_repeat()))
    }

    fn options_to_repeat(&self) -> Vec<String> {
        let mut words = self.table.words();
        words.extend(self.testing.words());
        words.extend(self.exact.then(|| "--exact".into()));
        words
    }
}
