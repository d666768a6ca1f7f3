//! The text of a witness file. Each fact stands once, with the writers that showed it.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::{Method, SeenEvent, SeenField, SeenValue, Witness};
use crate::spec::table::{Meaning, Size, Writer, parse_versioned};

/// The version of the files' format.
const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: i64,
    method: Method,
    writers: Vec<Writer>,
    events: Vec<EventLine>,
    values: Vec<ValueLine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EventLine {
    tag: u16,
    name: Option<String>,
    declared: Option<Size>,
    #[serde(default)]
    written: bool,
    fields: Option<String>,
    sentinels: Option<String>,
    length_excess: Option<i16>,
    seen_in: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ValueLine {
    meaning: Meaning,
    number: u32,
    name: String,
    seen_in: String,
}

/// Reads a file into one witness for each of its writers.
pub(crate) fn parse(text: &str) -> Result<Vec<Witness>, String> {
    let file = parse_versioned(text, FORMAT, |file: &File| file.format)?;
    let mut witnesses: Vec<_> = (file.writers.iter())
        .map(|&writer| Witness::new(file.method, writer))
        .collect();
    for line in file.events {
        let fields = (line.fields).map(|text| text.split_whitespace().map(parse_field).collect());
        let event = SeenEvent {
            tag: line.tag,
            name: line.name,
            declared: line.declared,
            written: line.written,
            fields: fields.transpose()?,
            sentinels: (line.sentinels)
                .map(|text| text.split_whitespace().map(String::from).collect()),
            length_excess: line.length_excess,
        };
        for index in parse_runs(&line.seen_in, &file.writers)? {
            witnesses[index].events.push(event.clone());
        }
    }
    for line in file.values {
        for index in parse_runs(&line.seen_in, &file.writers)? {
            witnesses[index].values.push(SeenValue {
                meaning: line.meaning,
                number: line.number,
                name: line.name.clone(),
            });
        }
    }
    Ok(witnesses)
}

/// Reads `u32` or `u32:capability`.
fn parse_field(text: &str) -> Result<SeenField, String> {
    fn word<'de, T: Deserialize<'de>>(text: &str) -> Result<T, String> {
        T::deserialize(text.into_deserializer()).map_err(|e: serde::de::value::Error| e.to_string())
    }
    let (wire, meaning) = text
        .split_once(':')
        .map_or((text, None), |(w, m)| (w, Some(m)));
    Ok(SeenField {
        wire: word(wire)?,
        meaning: meaning.map(word).transpose()?,
    })
}

/// The places in `writers` that `a to b, c` stands for.
fn parse_runs(text: &str, writers: &[Writer]) -> Result<Vec<usize>, String> {
    let place = |name: &str| {
        let writer: Writer = name.parse()?;
        (writers.iter().position(|&w| w == writer)).ok_or(format!("{name} is not in `writers`"))
    };
    let mut places = Vec::new();
    for run in text.split(", ") {
        let (first, last) = run.split_once(" to ").unwrap_or((run, run));
        places.extend(place(first)?..=place(last)?);
    }
    Ok(places)
}

/// Writes the witnesses of one method, at most one for each writer, as a file.
pub(crate) fn render(method: Method, witnesses: &[Witness]) -> String {
    let mut witnesses: Vec<&Witness> = witnesses.iter().collect();
    witnesses.sort_by_key(|witness| witness.writer);
    let mut events: BTreeMap<&SeenEvent, Vec<usize>> = BTreeMap::new();
    let mut values: BTreeMap<&SeenValue, Vec<usize>> = BTreeMap::new();
    for (place, witness) in witnesses.iter().enumerate() {
        witness
            .events
            .iter()
            .for_each(|e| events.entry(e).or_default().push(place));
        witness
            .values
            .iter()
            .for_each(|v| values.entry(v).or_default().push(place));
    }
    let runs = |places: &[usize]| {
        let runs = places.chunk_by(|a, b| b - a <= 1).map(|run| {
            match (
                witnesses[run[0]].writer,
                witnesses[run[run.len() - 1]].writer,
            ) {
                (first, last) if first == last => first.to_string(),
                (first, last) => format!("{first} to {last}"),
            }
        });
        runs.collect::<Vec<_>>().join(", ")
    };

    let mut out = format!(
        "# Recorded, not written by hand: see docs/witnesses.md.\n\
         format = {FORMAT}\nmethod = \"{method}\"\n\nwriters = [\n"
    );
    for line in witnesses.chunks(6) {
        let names: Vec<_> = line.iter().map(|w| format!("\"{}\",", w.writer)).collect();
        let _ = writeln!(out, "    {}", names.join(" "));
    }
    out += "]\n\nevents = [\n";
    for (event, places) in events {
        let _ = writeln!(
            out,
            "    {{ {}, seen_in = \"{}\" }},",
            keys(event),
            runs(&places)
        );
    }
    out += "]\n\nvalues = [\n";
    for (
        SeenValue {
            meaning,
            number,
            name,
        },
        places,
    ) in values
    {
        let keys = format!("meaning = \"{meaning}\", number = {number}, name = {name:?}");
        let _ = writeln!(out, "    {{ {keys}, seen_in = \"{}\" }},", runs(&places));
    }
    out + "]\n"
}

fn keys(event: &SeenEvent) -> String {
    let field = |field: &SeenField| match field.meaning {
        Some(meaning) => format!("{}:{meaning}", field.wire),
        None => field.wire.to_string(),
    };
    let fields = |fields: &Vec<_>| fields.iter().map(field).collect::<Vec<_>>().join(" ");
    let keys = [
        Some(format!("tag = {}", event.tag)),
        event.name.as_ref().map(|name| format!("name = {name:?}")),
        event
            .declared
            .map(|size| format!("declared = {}", serde_json::json!(size))),
        event.written.then(|| "written = true".to_owned()),
        event
            .fields
            .as_ref()
            .map(|list| format!("fields = \"{}\"", fields(list))),
        (event.sentinels.as_ref()).map(|names| format!("sentinels = {:?}", names.join(" "))),
        event
            .length_excess
            .map(|excess| format!("length_excess = {excess}")),
    ];
    keys.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
