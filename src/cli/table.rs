//! `evlog table`

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Error, Result, bail};
use clap::Args;

use super::{Format, Outcome, print_report};
use crate::table::show::{changes, json, text};
use crate::table::{Family, Table, Writer};

const EXAMPLES: &str = "\
Examples:
  evlog table PROF_SAMPLE_COST_CENTRE
  evlog table --writer ghc-9.6.6
  evlog table --writer ghc-9.10.2 --since ghc-9.6.4";

/// `--table` of every command that takes it.
#[derive(Args)]
pub(super) struct TableOption {
    /// Use the table in this folder of TOML files, or amend the built-in one with it
    #[arg(long, value_name = "DIR")]
    table: Option<PathBuf>,
}

impl TableOption {
    pub(super) fn load(&self) -> Result<Cow<'static, Table>> {
        Ok(match &self.table {
            Some(folder) => Cow::Owned(Table::load(folder)?),
            None => Cow::Borrowed(Table::builtin()),
        })
    }
}

/// Look up how an event is laid out, or list what changed between two writers
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct ShowTable {
    /// An event's name or tag. Without it, all events are shown
    event: Option<String>,

    /// Show only what this writer has, such as ghc-9.6.6, eden-7.8.2, perf or mercury
    #[arg(long, value_name = "WRITER")]
    writer: Option<Writer>,

    /// List what changed from this writer to --writer, or to the newest GHC
    #[arg(long, value_name = "WRITER")]
    since: Option<Writer>,

    #[command(flatten)]
    table: TableOption,

    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl ShowTable {
    pub(super) fn run(self) -> Result<Outcome> {
        let table = &*self.table.load()?;
        for writer in self.writer.into_iter().chain(self.since) {
            table.check_writer(writer).map_err(Error::msg)?;
        }
        print_report(match self.since {
            Some(since) => self.changes(table, since)?,
            None => self.layouts(table)?,
        })?;
        Ok(Outcome::Sound)
    }

    fn layouts(&self, table: &Table) -> Result<String> {
        let events = self.events(table, self.writer)?;
        Ok(match self.format {
            Format::Human => text::events(table, &events, self.writer),
            Format::Json => format!("{}\n", json::events(table, &events, self.writer)),
        })
    }

    fn changes(&self, table: &Table, since: Writer) -> Result<String> {
        let newest = table.writers().iter().rfind(|w| w.family() == Family::Ghc);
        let writer = self.writer.or(newest.copied()).unwrap_or(since);
        let mut changes = changes::between(table, since, writer);
        if self.event.is_some() {
            let events = self.events(table, None)?;
            changes.retain(|change| change.events.iter().any(|event| events.contains(event)));
        }
        Ok(match self.format {
            Format::Human => text::changes(&changes, since, writer),
            Format::Json => format!("{}\n", json::changes(&changes, since, writer)),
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
        let wanted = query.to_ascii_uppercase().replace('-', "_");
        let wanted = wanted.strip_prefix("EVENT_").unwrap_or(&wanted);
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
