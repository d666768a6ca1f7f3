//! `evlog table`

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, ensure};
use clap::Args;
use serde::Serialize;

use super::options::human_or_json;
use super::print::{Outcome, present, print_warning};
use super::writer::any_writer;
use crate::mercury::{Numbered, Version};
use crate::report::forms::{Form, Report};
use crate::spec::deep::{self, show};
use crate::spec::table::Table;
use crate::spec::table::show::changes::Changes;
use crate::spec::table::show::layouts::Layouts;
use crate::tools::adopt::adopt;

const EXAMPLES: &str = "\
Examples:
  evlog table PROF_SAMPLE_COST_CENTRE
  evlog table --writer ghc-9.6.6
  evlog table --writer ghc-9.10.2 --since ghc-9.6.4
  evlog table css --writer mercury-deep-9";

// `--table` of every command that takes it.
#[derive(Args)]
pub(super) struct TableOption {
    /// Use the table in this folder of TOML files, or amend the built-in one with it
    #[arg(long, value_name = "DIR")]
    table: Option<PathBuf>,
}

impl TableOption {
    pub(super) fn folder(&self) -> Option<&Path> {
        self.table.as_deref()
    }

    pub(super) fn load(&self) -> Result<Cow<'static, Table>> {
        let Some(folder) = &self.table else {
            return Ok(Cow::Borrowed(Table::builtin()));
        };
        let table = Table::load(folder)?;
        table.warnings.iter().for_each(print_warning);
        Ok(Cow::Owned(table))
    }

    /// Makes the codec and the generator go by the table too.
    pub(super) fn adopt(&self) -> Result<()> {
        if let Cow::Owned(table) = self.load()? {
            adopt(table);
        }
        Ok(())
    }

    /// The words that a rerun needs to have the same table.
    pub(super) fn words(&self) -> Vec<String> {
        let words = |folder: &Path| ["--table".into(), folder.to_string_lossy().into()];
        self.folder().into_iter().flat_map(words).collect()
    }
}

// A command that reads or writes events. A doc comment here would replace the command's own.
#[derive(Args)]
pub(super) struct WithTable<C: Args> {
    #[command(flatten)]
    command: C,

    #[command(flatten, next_help_heading = None)]
    table: TableOption,
}

impl<C: Args> WithTable<C> {
    pub(super) fn ready(self) -> Result<C> {
        self.table.adopt().map(|()| self.command)
    }
}

/// Look up how an event is laid out, or list what changed between two writers
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct ShowTable {
    /// An event's name or tag. Without it, all events are shown
    event: Option<String>,

    /// Show only what this writer has, such as ghc-9.6.6, eden-7.8.2, perf, mercury or mercury-deep-9
    #[arg(long, value_name = "WRITER", value_parser = any_writer)]
    writer: Option<String>,

    /// List what changed from this writer to --writer, or to the newest GHC
    #[arg(long, value_name = "WRITER", value_parser = any_writer)]
    since: Option<String>,

    #[command(flatten)]
    table: TableOption,

    /// How to print the table
    #[arg(long, default_value = "human", value_parser = human_or_json())]
    format: Form,
}

impl ShowTable {
    pub(super) fn run(self) -> Result<Outcome> {
        let named = [self.writer.as_deref(), self.since.as_deref()];
        let [writer, since] = named.map(|name| name?.parse().ok());
        if let [new, old] = named.map(|name| Version::named(name?))
            && new.or(old).is_some()
        {
            let mixed = "a deep profile and an eventlog have nothing in common";
            ensure!(writer.or(since).is_none(), mixed);
            return self.deep(new.unwrap_or(Version::V9), old);
        }
        let (table, query) = (&*self.table.load()?, self.event.as_deref());
        for writer in writer.into_iter().chain(since) {
            table.check_writer(writer).map_err(Error::msg)?;
        }
        match since {
            None => self.print(Layouts::of(table, query, writer)?),
            Some(since) => self.print(Changes::of(table, query, since, writer)?),
        }
    }

    fn deep(&self, version: Version, since: Option<Version>) -> Result<Outcome> {
        let misplaced = "--table is for the layouts of eventlogs only";
        ensure!(self.table.folder().is_none(), misplaced);
        let layouts = show::named(self.event.as_deref()).map_err(Error::msg)?;
        match since {
            None => self.print(DeepLayouts(layouts, version.number())),
            Some(since) => self.print(Changes {
                since: since.name().to_string(),
                writer: version.name().to_string(),
                changes: show::changes(&layouts, since.number(), version.number()),
            }),
        }
    }

    fn print(&self, report: impl Report) -> Result<Outcome> {
        present("table", self.format, &report, None)
    }
}

/// Some layouts of a deep profile, and the version of its format.
struct DeepLayouts(Vec<&'static deep::Layout>, u8);

impl Report for DeepLayouts {
    fn passed(&self) -> bool {
        true
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(show::text(&self.0, self.1).as_bytes())
    }

    fn json(&self) -> impl Serialize {
        show::json(&self.0, self.1)
    }
}
