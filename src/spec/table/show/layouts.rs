//! The report of `evlog table`, when it looks events up.

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::{Value, json};

use super::view::Revision;
use super::{json, text};
use crate::io::escape::Escaped;
use crate::report::forms::Report;
use crate::report::style::EMPHASIS;
use crate::spec::table::{Row, Table, Writer, event_name};

/// The layouts of some events: all of them, or those of one writer.
pub(crate) struct Layouts<'t> {
    table: &'t Table,
    pub(super) events: Vec<&'t str>,
    writer: Option<Writer>,
}

impl<'t> Layouts<'t> {
    /// The events whose name or tag is `query`, or without one, all events.
    pub(crate) fn of(
        table: &'t Table,
        query: Option<&str>,
        writer: Option<Writer>,
    ) -> Result<Self> {
        let wanted = query.map(event_name).unwrap_or_default();
        let is_named = |row: &Row, query: &str| {
            row.name.eq_ignore_ascii_case(&wanted) || query.parse() == Ok(row.tag)
        };
        let fits = |row: &Row| {
            writer.is_none_or(|writer| row.writers.contains(writer))
                && query.is_none_or(|query| is_named(row, query))
        };
        let mut events = table.event_names();
        events.retain(|name| table.rows_named(name).into_iter().any(fits));
        match query {
            Some(query) if events.is_empty() => bail!(not_found(table, query, writer)),
            _ => Ok(Layouts {
                table,
                events,
                writer,
            }),
        }
    }
}

/// Says which writers do have the event, or else which names are similar.
fn not_found(table: &Table, query: &str, writer: Option<Writer>) -> String {
    let wanted = event_name(query);
    let owner = writer.map_or("the table".to_owned(), |writer| writer.to_string());
    let rows = table.rows_named(&wanted);
    if !rows.is_empty() {
        let others = rows.iter().flat_map(|row| table.writers_in(&row.writers));
        let others = table.describe(&others.collect::<Vec<_>>());
        return format!("{owner} has no {wanted}; it is in {others}");
    }
    let mut similar = table.event_names();
    similar.retain(|name| name.contains(&wanted) || wanted.contains(name));
    match &similar.join(", ")[..] {
        "" => format!("{owner} has no event {query:?}; `evlog table` lists them all"),
        similar => format!("{owner} has no event {query:?}; similar: {similar}"),
    }
}

impl Report for Layouts<'_> {
    fn passed(&self) -> bool {
        true
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for (i, name) in self.events.iter().enumerate() {
            let gap = if i > 0 { "\n" } else { "" };
            let summary = Escaped(self.table.summary(name).unwrap_or_default().as_bytes());
            writeln!(out, "{gap}{EMPHASIS}{name}{EMPHASIS:#}  {summary}")?;
            for revision in Revision::all(self.table, name, self.writer) {
                writeln!(out, "\n  {}: {}", revision.title(), revision.framing())?;
                write!(out, "{}", text::indented(4, &text::details(&revision)))?;
            }
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        let event = |name: &&str| {
            let revisions = Revision::all(self.table, name, self.writer);
            let layouts: Value = revisions.iter().map(json::revision).collect();
            json!({"event": name, "summary": self.table.summary(name), "layouts": layouts})
        };
        json!({"events": Value::from_iter(self.events.iter().map(event))})
    }
}
