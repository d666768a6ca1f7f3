//! Holds a table against recorded witnesses.

use std::collections::BTreeMap;

use super::{Method, SeenEvent, Witness};
use crate::spec::table::{Layout, Status, Table, Writer};

/// How a table fared against the witnesses.
#[derive(Debug)]
pub(crate) struct Verdict {
    /// How many different writers were witnessed.
    pub(crate) writers: usize,
    /// How many observations, each of one event or value in one writer, were compared.
    pub(crate) observations: usize,
    /// One line for each, which names the event, the field and the witnesses.
    pub(crate) disagreements: Vec<String>,
}

/// Compares all that `witnesses` saw with what `table` says of their writers.
pub(crate) fn hold(table: &Table, witnesses: &[Witness]) -> Verdict {
    let mut disagreements: BTreeMap<(String, Method), Vec<Writer>> = BTreeMap::new();
    for witness in witnesses {
        for message in contradictions(table, witness) {
            disagreements
                .entry((message, witness.method))
                .or_default()
                .push(witness.writer);
        }
    }
    let line = |((message, method), writers): (_, Vec<_>)| {
        format!("{message} ({method} of {})", table.describe(&writers))
    };
    let mut writers: Vec<_> = witnesses.iter().map(|witness| witness.writer).collect();
    writers.sort();
    writers.dedup();
    Verdict {
        writers: writers.len(),
        observations: witnesses
            .iter()
            .map(|w| w.events.len() + w.values.len())
            .sum(),
        disagreements: disagreements.into_iter().map(line).collect(),
    }
}

fn contradictions(table: &Table, witness: &Witness) -> Vec<String> {
    let layouts = table.layouts_of(witness.writer);
    let mut found = Vec::new();
    for seen in &witness.events {
        match layouts.iter().find(|layout| layout.tag == seen.tag) {
            Some(layout) => {
                found.extend(compare(layout, seen));
                // The other methods also see functions that nothing calls.
                if witness.method == Method::Log && seen.written && layout.status != Status::Emitted
                {
                    found.push(format!(
                        "{} is said never to be written, but it was",
                        layout.name
                    ));
                }
            }
            None => found.push(format!("tag {} was seen, but has no row", seen.tag)),
        }
    }
    for Layout { name, tag, .. } in &layouts {
        if witness.events.iter().all(|seen| seen.tag != *tag) {
            found.push(format!("{name} has tag {tag}, which was not declared"));
        }
    }
    for seen in &witness.values {
        let values = table.enumeration(seen.meaning, witness.writer);
        if !values
            .iter()
            .any(|v| v.name == seen.name && v.number == seen.number)
        {
            found.push(format!(
                "{} {} was seen to be {}",
                seen.meaning, seen.name, seen.number
            ));
        }
    }
    found
}

fn compare(layout: &Layout<'_>, seen: &SeenEvent) -> Vec<String> {
    let Layout {
        name,
        tag,
        declared_size,
        length_excess,
        ..
    } = layout;
    let mut found = Vec::new();
    if let Some(other) = seen.name.as_ref().filter(|other| other != name) {
        found.push(format!(
            "{name} has tag {tag}, which was seen to be {other}"
        ));
    }
    if let Some(size) = seen.declared.filter(|size| size != declared_size) {
        found.push(format!(
            "{name} is declared {declared_size}, but was seen as {size}"
        ));
    }
    if let Some(excess) = seen.length_excess.filter(|excess| excess != length_excess) {
        found.push(format!(
            "{name} has a length {length_excess} too large, but {excess} was seen"
        ));
    }
    for (field, sentinel) in layout.fields.iter().zip(seen.sentinels.iter().flatten()) {
        if field.name != sentinel {
            found.push(format!(
                "{name}.{} stands where {sentinel} was seen",
                field.name
            ));
        }
    }
    let Some(fields) = &seen.fields else {
        return found;
    };
    if fields.len() != layout.fields.len() {
        let (listed, seen) = (layout.fields.len(), fields.len());
        found.push(format!("{name} has {listed} fields, but {seen} were seen"));
    }
    for (field, seen) in layout.fields.iter().zip(fields) {
        let mut differs = |listed: &str, seen: &str| {
            found.push(format!(
                "{name}.{} is a {listed}, but a {seen} was seen",
                field.name
            ));
        };
        if field.wire != seen.wire {
            differs(field.wire.name(), seen.wire.name());
        }
        if let Some(meaning) = seen.meaning.filter(|_| !seen.allows(field.meaning)) {
            differs(field.meaning.name(), meaning.name());
        }
    }
    found
}
