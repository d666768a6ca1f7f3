//! Reads and writes witness files. Each fact stands once, with the writers that showed it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use anyhow::{anyhow, bail};
use serde::{Deserialize, Serialize};
use toml::ser::ValueSerializer;

use super::seen::{Method, SeenEvent, SeenValue, Witness};
use crate::io::lines::as_utf8;
use crate::io::output::Output;
use crate::spec::table::{Writer, parse_versioned};

/// The version of the files' format.
const FORMAT: i64 = 1;

/// The text of each file in `conformance/witnesses/`.
pub(super) const FILES: [&str; 3] = [
    include_str!("../../../conformance/witnesses/source.toml"),
    include_str!("../../../conformance/witnesses/probe.toml"),
    include_str!("../../../conformance/witnesses/log.toml"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: i64,
    method: Method,
    writers: Vec<Writer>,
    events: Vec<Line<SeenEvent>>,
    values: Vec<Line<SeenValue>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Line<T> {
    #[serde(flatten)]
    fact: T,
    /// Runs of the file's writers, such as `ghc-9.2.1 to ghc-9.4.8, ghc-9.8.1`.
    seen_in: String,
}

/// The witnesses that were recorded in `conformance/witnesses/`.
pub(crate) fn builtin() -> Vec<Witness> {
    let parse = |text| parse(text).expect("the built-in witnesses parse");
    FILES.into_iter().flat_map(parse).collect()
}

/// The witnesses in a file, or none if it does not exist yet.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<Witness>> {
    match fs::File::open(path).and_then(|file| io::read_to_string(as_utf8(file))) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        text => parse(&text?).map_err(|why| anyhow!("not a witness file that can be read: {why}")),
    }
}

/// Writes `earlier` to a file, with `seen` in place of the witness of the same writer.
pub(crate) fn record(path: &Path, mut earlier: Vec<Witness>, seen: &Witness) -> anyhow::Result<()> {
    let method = seen.method;
    if earlier.iter().any(|other| other.method != method) {
        bail!("this file is not for {method} witnesses");
    }
    earlier.retain(|other| other.writer != seen.writer);
    earlier.push(seen.clone());
    Output::write_whole(path, &[], render(method, &earlier).as_bytes())
}

/// Reads a file's text into one witness for each of its writers.
pub(super) fn parse(text: &str) -> Result<Vec<Witness>, String> {
    let file = parse_versioned(text, FORMAT, |file: &File| file.format)?;
    let blank = |&writer| Witness::new(file.method, writer);
    let mut witnesses: Vec<_> = file.writers.iter().map(blank).collect();
    for line in file.events {
        for index in parse_runs(&line.seen_in, &file.writers)? {
            witnesses[index].events.push(line.fact.clone());
        }
    }
    for line in file.values {
        for index in parse_runs(&line.seen_in, &file.writers)? {
            witnesses[index].values.push(line.fact.clone());
        }
    }
    Ok(witnesses)
}

/// The indices in `writers` that `a to b, c` stands for.
fn parse_runs(text: &str, writers: &[Writer]) -> Result<Vec<usize>, String> {
    let index = |name: &str| {
        let writer: Writer = name.parse()?;
        let index = writers.iter().position(|&other| other == writer);
        index.ok_or_else(|| format!("{name} is not in `writers`"))
    };
    let mut indices = Vec::new();
    for run in text.split(", ") {
        let (first, last) = run.split_once(" to ").unwrap_or((run, run));
        indices.extend(index(first)?..=index(last)?);
    }
    Ok(indices)
}

/// Writes the witnesses of one method, at most one for each writer, as a file.
pub(crate) fn render(method: Method, witnesses: &[Witness]) -> String {
    let mut witnesses = Vec::from_iter(witnesses);
    witnesses.sort_by_key(|witness| witness.writer);
    let names = |line: &[&Witness]| {
        let names: String = line.iter().map(|w| format!(" \"{}\",", w.writer)).collect();
        format!("   {names}\n")
    };
    format!(
        "# Recorded, not written by hand: see docs/witnesses.md.\n\
         format = {FORMAT}\nmethod = \"{method}\"\n\n\
         writers = [\n{}]\n\nevents = [\n{}]\n\nvalues = [\n{}]\n",
        String::from_iter(witnesses.chunks(6).map(names)),
        lines(&witnesses, |witness| &witness.events),
        lines(&witnesses, |witness| &witness.values),
    )
}

/// One line for each different fact that `facts` picks from the sorted `witnesses`.
fn lines<T: Ord + Serialize>(witnesses: &[&Witness], facts: fn(&Witness) -> &[T]) -> String {
    let mut seen_by: BTreeMap<&T, Vec<usize>> = BTreeMap::new();
    for (index, witness) in witnesses.iter().enumerate() {
        for fact in facts(witness) {
            seen_by.entry(fact).or_default().push(index);
        }
    }
    let run = |run: &[usize]| match [run[0], run[run.len() - 1]].map(|i| witnesses[i].writer) {
        [first, last] if first == last => first.to_string(),
        [first, last] => format!("{first} to {last}"),
    };
    let line = |(fact, indices): (&T, Vec<usize>)| {
        let seen_in = Vec::from_iter(indices.chunk_by(|a, b| b - a <= 1).map(run)).join(", ");
        let mut text = "    ".to_owned();
        let written = Line { fact, seen_in }.serialize(ValueSerializer::new(&mut text));
        written.expect("a fact is a table of strings and numbers");
        text + ",\n"
    };
    seen_by.into_iter().map(line).collect()
}
