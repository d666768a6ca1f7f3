//! What differs between two writers.

use crate::spec::table::{Field, Layout, Meaning, Table, Writer};

/// One difference.
#[derive(Debug)]
pub(crate) struct Change<'t> {
    pub(crate) direction: Direction,
    /// `event`, `enumeration` or `deviation`.
    pub(crate) part: &'static str,
    pub(crate) name: &'t str,
    pub(crate) detail: String,
    /// The events whose readers it concerns.
    pub(crate) events: Vec<&'t str>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Direction {
    Added,
    Removed,
    Changed,
}

impl Direction {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Direction::Added => "added",
            Direction::Removed => "removed",
            Direction::Changed => "changed",
        }
    }
}

/// All that a reader of `old` must learn in order to read `new`.
pub(crate) fn between(table: &Table, old: Writer, new: Writer) -> Vec<Change<'_>> {
    let mut changes = Vec::new();
    for name in table.event_names() {
        let (direction, details) = match (table.layout(name, old), table.layout(name, new)) {
            (None, None) => continue,
            (None, Some(layout)) => (Direction::Added, vec![outline(&layout)]),
            (Some(layout), None) => (Direction::Removed, vec![outline(&layout)]),
            (Some(old), Some(new)) => (Direction::Changed, differences(&old, &new)),
        };
        if !details.is_empty() {
            let (part, detail, events) = ("event", details.join("; "), vec![name]);
            changes.push(Change {
                direction,
                part,
                name,
                detail,
                events,
            });
        }
    }

    let mut meanings: Vec<Meaning> = table.enumerations().iter().map(|e| e.meaning).collect();
    meanings.sort();
    meanings.dedup();
    for meaning in meanings {
        changes.extend(renumberings(table, meaning, old, new));
    }

    for deviation in table.deviations() {
        let direction = match (
            deviation.writers.contains(old),
            deviation.writers.contains(new),
        ) {
            (false, true) => Direction::Added,
            (true, false) => Direction::Removed,
            _ => continue,
        };
        changes.push(Change {
            direction,
            part: "deviation",
            name: &deviation.name,
            detail: deviation.summary.clone(),
            events: deviation.events.iter().map(String::as_str).collect(),
        });
    }
    changes
}

fn outline(layout: &Layout<'_>) -> String {
    let fields: Vec<_> = layout
        .fields
        .iter()
        .map(|f| format!("{} {}", f.name, f.wire))
        .collect();
    format!("tag {} ({})", layout.tag, fields.join(", "))
}

fn differences(old: &Layout<'_>, new: &Layout<'_>) -> Vec<String> {
    fn change<T: PartialEq + std::fmt::Display>(what: &str, old: T, new: T) -> Option<String> {
        (old != new).then(|| format!("{what} {old} -> {new}"))
    }
    let mut details = Vec::new();
    details.extend(change("tag", old.tag, new.tag));
    details.extend(change("size", old.size, new.size));
    details.extend(change("buffer", old.buffer, new.buffer));
    details.extend(change("status", old.status, new.status));

    let has = |layout: &Layout<'_>, name| layout.fields.iter().any(|f| f.name == name);
    for Field { name, wire, .. } in old.fields.iter().filter(|f| !has(new, f.name)) {
        details.push(format!("loses {name} {wire}"));
    }
    for Field {
        name,
        wire,
        meaning,
        ..
    } in &new.fields
    {
        match old.fields.iter().find(|field| field.name == *name) {
            None => details.push(format!("gains {name} {wire}")),
            Some(before) => {
                details.extend(change(name, before.wire, *wire));
                details.extend(change(name, before.meaning, *meaning));
            }
        }
    }
    let [before, after] = [old, new].map(|layout| {
        let names = layout.fields.iter().map(|field| field.name);
        names
            .filter(|name| has(old, name) && has(new, name))
            .collect::<Vec<_>>()
            .join(", ")
    });
    details.extend(change("order", before, after));
    details
}

fn renumberings(table: &Table, meaning: Meaning, old: Writer, new: Writer) -> Vec<Change<'_>> {
    let (old, new) = (
        table.enumeration(meaning, old),
        table.enumeration(meaning, new),
    );
    let mut details = Vec::new();
    for value in old
        .iter()
        .filter(|value| new.iter().all(|v| v.name != value.name))
    {
        details.push((
            Direction::Removed,
            format!("{} {}", value.name, value.number),
        ));
    }
    for value in &new {
        let (name, number) = (&value.name, value.number);
        match old.iter().find(|v| v.name == *name).map(|v| v.number) {
            None => details.push((Direction::Added, format!("{name} {number}"))),
            Some(before) if before == number => {}
            Some(before) => {
                details.push((Direction::Changed, format!("{name} {before} -> {number}")))
            }
        }
    }
    let users = table
        .rows()
        .iter()
        .filter(|row| row.fields.iter().any(|f| f.meaning == meaning));
    let change = |(direction, detail)| Change {
        direction,
        part: "enumeration",
        name: meaning.name(),
        detail,
        events: users.clone().map(|row| row.name.as_str()).collect(),
    };
    details.into_iter().map(change).collect()
}
