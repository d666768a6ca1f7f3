//! Compares a table with recorded witnesses.

use std::collections::{BTreeMap, BTreeSet};

use super::seen::{Method, SeenEvent, Witness};
use crate::spec::table::{Field, Layout, Status, Table};

/// How well a table agrees with the witnesses.
pub(crate) struct Agreement {
    /// How many different writers were witnessed.
    pub(crate) writers: usize,
    /// How many observations, each of one event or value in one writer, were compared.
    pub(crate) observations: usize,
    /// One line for each, which names the event, the field and the witnesses.
    pub(crate) disagreements: Vec<String>,
}

/// Compares all that `witnesses` saw with what `table` says of their writers.
pub(crate) fn compare(table: &Table, witnesses: &[Witness]) -> Agreement {
    let mut seen_by: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for witness in witnesses {
        for message in disagreements(table, witness) {
            let writers = seen_by.entry((message, witness.method)).or_default();
            writers.push(witness.writer);
        }
    }
    let line = |((message, method), writers): (_, Vec<_>)| {
        format!("{message} ({method} of {})", table.describe(&writers))
    };
    let facts = |witness: &Witness| witness.events.len() + witness.values.len();
    Agreement {
        writers: BTreeSet::from_iter(witnesses.iter().map(|witness| witness.writer)).len(),
        observations: witnesses.iter().map(facts).sum(),
        disagreements: seen_by.into_iter().map(line).collect(),
    }
}

fn disagreements(table: &Table, witness: &Witness) -> Vec<String> {
    let layouts = table.layouts_of(witness.writer);
    let mut found = Vec::new();
    for seen in &witness.events {
        match layouts.iter().find(|layout| layout.tag == seen.tag) {
            Some(layout) => compare_event(layout, seen, witness.method, &mut found),
            None => found.push(format!("tag {} was seen, but has no row", seen.tag)),
        }
    }
    for Layout { name, tag, .. } in &layouts {
        if witness.events.iter().all(|seen| seen.tag != *tag) {
            found.push(format!("{name} has tag {tag}, which was not declared"));
        }
    }
    for seen in &witness.values {
        let (meaning, name, number) = (seen.meaning, &seen.name, seen.number);
        let values = table.enumeration(meaning, witness.writer);
        if !values.iter().any(|v| v.name == *name && v.number == number) {
            found.push(format!("{meaning} {name} was seen to be {number}"));
        }
    }
    found
}

fn compare_event(layout: &Layout<'_>, seen: &SeenEvent, method: Method, found: &mut Vec<String>) {
    let mut say = |text: String| found.push(format!("{}{text}", layout.name));
    let (tag, size, excess) = (layout.tag, layout.declared_size, layout.length_excess);
    if let Some(other) = seen.name.as_ref().filter(|&other| other != layout.name) {
        say(format!(" has tag {tag}, which was seen to be {other}"));
    }
    if let Some(other) = seen.declared.filter(|&other| other != size) {
        say(format!(" is declared {size}, but was seen as {other}"));
    }
    if let Some(other) = seen.length_excess.filter(|&other| other != excess) {
        let listed = format!("a length {excess} too large");
        say(format!(" has {listed}, but {other} was seen"));
    }
    // The other methods also see functions that nothing calls.
    if method == Method::Log && seen.written && layout.status != Status::Emitted {
        say(" is said never to be written, but it was".to_owned());
    }
    for (Field { name, .. }, other) in layout.fields.iter().zip(seen.sentinels.iter().flatten()) {
        if name != other {
            say(format!(".{name} stands where {other} was seen"));
        }
    }
    let Some(fields) = &seen.fields else { return };
    let (listed, other) = (layout.fields.len(), fields.len());
    if listed != other {
        say(format!(" has {listed} fields, but {other} were seen"));
    }
    for (field, seen) in layout.fields.iter().zip(fields) {
        let (name, wire, meaning) = (field.name, field.wire, field.meaning);
        if wire != seen.wire {
            say(format!(".{name} is a {wire}, but a {} was seen", seen.wire));
        }
        if let Some(other) = seen.meaning.filter(|&other| !meaning.allows(other)) {
            say(format!(".{name} is a {meaning}, but a {other} was seen"));
        }
    }
}
