//! The report of `evlog table --since`: what differs between two writers.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use self::Direction::{Added, Changed, Removed};
use super::layouts::Layouts;
use super::text::{columns, indented};
use crate::report::forms::Report;
use crate::spec::table::{Family, Field, Layout, Meaning, Row, Table, Writer, words};

#[derive(Serialize)]
pub(crate) struct Changes<'t> {
    pub(crate) since: String,
    pub(crate) writer: String,
    pub(crate) changes: Vec<Change<'t>>,
}

/// One difference.
#[derive(Serialize)]
pub(crate) struct Change<'t> {
    #[serde(rename = "change")]
    pub(crate) direction: Direction,
    /// `event`, `enumeration` or `deviation`.
    pub(crate) part: &'static str,
    pub(crate) name: &'t str,
    pub(crate) detail: String,
    /// The events whose readers it concerns.
    #[serde(skip)]
    pub(crate) events: Vec<&'t str>,
}

words! {
    Direction {
        Added = "added",
        Removed = "removed",
        Changed = "changed",
    }
}

impl<'t> Changes<'t> {
    /// What changed up to `writer` or the newest GHC, in the events that `query` names or in all.
    pub(crate) fn of(
        table: &'t Table,
        query: Option<&str>,
        since: Writer,
        writer: Option<Writer>,
    ) -> Result<Self> {
        let writer = writer.or(table.newest(Family::Ghc)).unwrap_or(since);
        let mut changes = between(table, since, writer);
        if query.is_some() {
            let wanted = Layouts::of(table, query, None)?.events;
            changes.retain(|change| change.events.iter().any(|event| wanted.contains(event)));
        }
        Ok(Changes {
            since: since.to_string(),
            writer: writer.to_string(),
            changes,
        })
    }
}

impl Report for Changes<'_> {
    fn passed(&self) -> bool {
        true
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (old, new) = (&self.since, &self.writer);
        let cells = |c: &Change| [c.direction.name(), c.part, c.name, &c.detail].map(String::from);
        match &columns(&Vec::from_iter(self.changes.iter().map(cells)))[..] {
            [] => writeln!(out, "Nothing changed from {old} to {new}."),
            lines => write!(out, "From {old} to {new}:\n{}", indented(2, lines)),
        }
    }

    fn json(&self) -> impl Serialize {
        self
    }
}

/// All that a reader of `old` must learn in order to read `new`.
fn between<'t>(table: &'t Table, old: Writer, new: Writer) -> Vec<Change<'t>> {
    let mut changes = Vec::new();
    let mut add = |part, name, events, (direction, detail): (Direction, String)| {
        changes.push(Change {
            direction,
            part,
            name,
            detail,
            events,
        });
    };
    for name in table.event_names() {
        if let Some(change) = event(table.layout(name, old), table.layout(name, new)) {
            add("event", name, vec![name], change);
        }
    }
    for meaning in BTreeSet::from_iter(table.enumerations.iter().map(|each| each.meaning)) {
        let uses_it = |row: &&Row| row.fields.iter().any(|field| field.meaning == meaning);
        let users = table.rows.iter().filter(uses_it).map(|row| &row.name[..]);
        let users: Vec<_> = users.collect();
        for change in numbers(table, meaning, old, new) {
            add("enumeration", meaning.name(), users.clone(), change);
        }
    }
    for deviation in table.deviations.iter().filter(|d| !d.kind.is_of_source()) {
        let change = match [old, new].map(|writer| deviation.writers.contains(writer)) {
            [false, true] => (Added, deviation.summary.clone()),
            [true, false] => (Removed, deviation.summary.clone()),
            _ => continue,
        };
        let events = deviation.events.iter().map(String::as_str).collect();
        add("deviation", &deviation.name, events, change);
    }
    changes
}

fn event(old: Option<Layout<'_>>, new: Option<Layout<'_>>) -> Option<(Direction, String)> {
    let outline = |layout: Layout<'_>| format!("tag {} ({})", layout.tag, layout.row.outline());
    let (direction, detail) = match (old, new) {
        (Some(old), Some(new)) => (Changed, differences(&old, &new).join("; ")),
        (Some(old), None) => (Removed, outline(old)),
        (None, new) => (Added, outline(new?)),
    };
    (!detail.is_empty()).then_some((direction, detail))
}

fn arrow<T: PartialEq + Display>(what: &str, old: T, new: T) -> Option<String> {
    (old != new).then(|| format!("{what} {old} -> {new}"))
}

fn differences(old: &Layout<'_>, new: &Layout<'_>) -> Vec<String> {
    let mut details = Vec::new();
    details.extend(arrow("tag", old.tag, new.tag));
    details.extend(arrow("size", old.size, new.size));
    details.extend(arrow("buffer", old.buffer, new.buffer));
    details.extend(arrow("status", old.status, new.status));

    // The fields that both have, in the order of each.
    let (mut old_order, mut new_order) = (Vec::new(), Vec::new());
    for &Field { name, wire, .. } in &old.fields {
        match new.fields.iter().any(|field| field.name == name) {
            true => old_order.push(name),
            false => details.push(format!("loses {name} {wire}")),
        }
    }
    for after @ &Field { name, wire, .. } in &new.fields {
        let Some(before) = old.fields.iter().find(|field| field.name == name) else {
            details.push(format!("gains {name} {wire}"));
            continue;
        };
        new_order.push(name);
        details.extend(arrow(name, before.wire, wire));
        details.extend(arrow(name, before.meaning, after.meaning));
    }
    details.extend(arrow("order", old_order.join(", "), new_order.join(", ")));
    details
}

/// The values of an enumeration that went, came or got another number.
fn numbers(table: &Table, meaning: Meaning, old: Writer, new: Writer) -> Vec<(Direction, String)> {
    let [old, new] = [old, new].map(|writer| table.enumeration(meaning, writer));
    let mut changes = Vec::new();
    for gone in old.iter().filter(|v| new.iter().all(|n| n.name != v.name)) {
        changes.push((Removed, format!("{} {}", gone.name, gone.number)));
    }
    for value in &new {
        let (name, number) = (&value.name, value.number);
        changes.extend(match old.iter().find(|before| before.name == *name) {
            Some(before) => arrow(name, before.number, number).map(|text| (Changed, text)),
            None => Some((Added, format!("{name} {number}"))),
        });
    }
    changes
}
