//! `evlog table`

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Error, Result, bail, ensure};
use clap::Args;

use super::options::Format;
use super::print::{Outcome, json_line, print_report, print_warning};
use super::writer::AnyWriter;
use crate::mercury::{Numbered, Version};
use crate::spec::deep::show as deep;
use crate::spec::table::show::{changes, json, text};
use crate::spec::table::{Family, Table, Writer, event_name};

const EXAMPLES: &str = "\
Examples:
  evlog table PROF_SAMPLE_COST_CENTRE
  evlog table --writer ghc-9.6.6
  evlog table --writer ghc-9.10.2 --since ghc-9.6.4
  evlog table css --writer mercury-deep-9";

/// `--table` of every command that takes it.
#[derive(Args)]
pub(super) struct TableOption {
    /// Use the table in this folder of TOML files, or amend the built-in one with it
    #[arg(long, value_name = "DIR")]
    table: Option<PathBuf>,
}

impl TableOption {
    pub(super) fn folder(&self) -> Option<&std::path::Path> {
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
}

/// Look up how an event is laid out, or list what changed between two writers
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct ShowTable {
    /// An event's name or tag. Without it, all events are shown
    event: Option<String>,

    /// Show only what this writer has, such as ghc-9.6.6, eden-7.8.2, perf, mercury or mercury-deep-9
    #[arg(long, value_name = "WRITER")]
    writer: Option<AnyWriter>,

    /// List what changed from this writer to --writer, or to the newest GHC
    #[arg(long, value_name = "WRITER")]
    since: Option<AnyWriter>,

    #[command(flatten)]
    table: TableOption,

    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl ShowTable {
    pub(super) fn run(self) -> Result<Outcome> {
        let (writer, since) = (
            self.writer.and_then(AnyWriter::eventlog),
            self.since.and_then(AnyWriter::eventlog),
        );
        if let Some(version) = self
            .writer
            .into_iter()
            .chain(self.since)
            .find_map(AnyWriter::deep)
        {
            ensure!(
                writer.or(since).is_none(),
                "a deep profile and an eventlog have nothing in common"
            );
            print_report(self.deep(version)?)?;
            return Ok(Outcome::Sound);
        }
        let table = &*self.table.load()?;
        for writer in writer.into_iter().chain(since) {
            table.check_writer(writer).map_err(Error::msg)?;
        }
        print_report(match since {
            Some(since) => self.changes(table, since, writer)?,
            None => self.layouts(table, writer)?,
        })?;
        Ok(Outcome::Sound)
    }

    fn deep(&self, version: Version) -> Result<String> {
        ensure!(
            self.table.table.is_none(),
            "--table holds layouts of eventlogs only"
        );
        let layouts = deep::named(self.event.as_deref()).map_err(Error::msg)?;
        let Some(since) = self.since.and_then(AnyWriter::deep) else {
            return Ok(match self.format {
                Format::Human => deep::text(&layouts, version.number()),
                Format::Json => json_line(deep::json(&layouts, version.number())),
            });
        };
        let new = if self.writer.is_some() {
            version
        } else {
            Version::V9
        };
        let changes = deep::changes(&layouts, since.number(), new.number());
        Ok(match self.format {
            Format::Human => text::changes(&changes, since.name(), new.name()),
            Format::Json => json_line(json::changes(&changes, since.name(), new.name())),
        })
    }

    fn layouts(&self, table: &Table, writer: Option<Writer>) -> Result<String> {
        let events = self.events(table, writer)?;
        Ok(match self.format {
            Format::Human => text::events(table, &events, writer),
            Format::Json => json_line(json::events(table, &events, writer)),
        })
    }

    fn changes(&self, table: &Table, since: Writer, writer: Option<Writer>) -> Result<String> {
        let writer = writer.or(table.newest(Family::Ghc)).unwrap_or(since);
        let mut changes = changes::between(table, since, writer);
        if self.event.is_some() {
            let events = self.events(table, None)?;
            changes.retain(|change| change.events.iter().any(|event| events.contains(event)));
        }
        Ok(match self.format {
            Format::Human => text::changes(&changes, since, writer),
            Format::Json => json_line(json::changes(&changes, since, writer)),
        })
    }

    /// The names of the events that were asked for, of those that `writer` has.
    fn events<'t>(&self, table: &'t Table, writer: Option<Writer>) -> Result<Vec<&'t str>> {
        let rows = |name| {
            let rows = table.rows_named(name).into_iter();
            rows.filter(|row| writer.is_none_or(|writer| row.writers.contains(writer)))
        };
        let mut names = table.event_names();
        let Some(query) = &self.event else {
            names.retain(|name| rows(name).next().is_some());
            return Ok(names);
        };
        let wanted = &*event_name(query);
        let matches = |name: &&'t str| {
            rows(name)
                .any(|row| row.name.eq_ignore_ascii_case(wanted) || query.parse() == Ok(row.tag))
        };
        let found: Vec<_> = names.iter().copied().filter(matches).collect();
        if !found.is_empty() {
            return Ok(found);
        }
        if let (Some(writer), true) = (writer, names.contains(&wanted)) {
            let rows = table.rows_named(wanted).into_iter();
            let others: Vec<_> = rows
                .flat_map(|row| table.writers_in(&row.writers))
                .collect();
            bail!(
                "{writer} has no {wanted}; it is in {}",
                table.describe(&others)
            );
        }
        names.retain(|name| name.contains(wanted) || wanted.contains(name));
        let owner = writer.map_or("the table".to_owned(), |writer| writer.to_string());
        match &names[..] {
            [] => bail!("{owner} has no event {query:?}; `evlog table` lists them all"),
            similar => bail!(
                "{owner} has no event {query:?}; similar: {}",
                similar.join(", ")
            ),
        }
    }
}
