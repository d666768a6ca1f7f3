//! What `evlog conform` checks when it is given no other implementation.

use std::io::Cursor;

use rayon::prelude::*;

use super::catalogue::{self, Case, Report};
use super::codec;
use super::judge::{self, Answer, Bytes};
use crate::io::words::counted;
use crate::mercury;
use crate::pin::witness;
use crate::spec::table::Table;
use crate::spec::vector::{self, Role, Vector};
use crate::tools::jsonl::source::Source;
use crate::tools::jsonl::{self};

/// One of the checks. To add one, write a function that makes it and list that in [`run`].
pub(crate) struct Part {
    pub(crate) name: &'static str,
    /// What was checked, and how much of it.
    pub(crate) scope: String,
    pub(crate) failures: Vec<String>,
}

pub(crate) fn run(table: &Table) -> Vec<Part> {
    [layouts, witnesses, vectors, deep_profiles, reported]
        .par_iter()
        .map(|part| part(table))
        .collect()
}

fn layouts(table: &Table) -> Part {
    let fields: usize = table.rows().iter().map(|row| row.fields.len()).sum();
    Part {
        name: "layouts",
        scope: format!(
            "the codec against the table: {} of {}, with {}",
            counted(table.rows().len(), "layout"),
            counted(table.event_names().len(), "event"),
            counted(fields, "field"),
        ),
        failures: codec::disagreements(table),
    }
}

fn witnesses(table: &Table) -> Part {
    let verdict = witness::compare(table, &witness::builtin());
    Part {
        name: "witnesses",
        scope: format!(
            "the table against {} observations of {} real writers",
            verdict.observations, verdict.writers
        ),
        failures: verdict.disagreements,
    }
}

fn vectors(table: &Table) -> Part {
    match vector::suite(table) {
        Ok(vectors) => chosen(&vectors.iter().collect::<Vec<_>>()),
        Err(error) => Part {
            failures: vec![format!("{error:#}")],
            ..chosen(&[])
        },
    }
}

/// Holds the codec against some vectors.
pub(crate) fn chosen(vectors: &[&Vector]) -> Part {
    let real = vectors
        .iter()
        .filter(|vector| vector.name.contains("real/"))
        .count();
    Part {
        name: "vectors",
        scope: format!(
            "{} in every role that each is for, {real} of them real",
            counted(vectors.len(), "log")
        ),
        failures: vectors
            .par_iter()
            .flat_map(|vector| hold_codec(vector))
            .collect(),
    }
}

fn deep_profiles(_: &Table) -> Part {
    let table = crate::spec::deep::Table::builtin();
    let rows = table.dialects().filter_map(|dialect| {
        let failure = mercury::conform::hold(table, dialect).err()?;
        Some(format!(
            "version {}, coverage {}: {failure}",
            dialect.version, dialect.coverage
        ))
    });
    let mut failures: Vec<_> = rows.collect();
    let vectors = vector::deep::all().unwrap_or_else(|error| {
        failures.push(format!("{error:#}"));
        Vec::new()
    });
    failures.extend(vectors.iter().flat_map(hold_codec));
    Part {
        name: "mercury",
        scope: format!(
            "Deep.data 8 and 9: {} and {}",
            counted(table.layouts.len(), "layout"),
            counted(vectors.len(), "vector")
        ),
        failures,
    }
}

fn reported(_: &Table) -> Part {
    let reports = catalogue::all();
    let failures = |report: &Report| match &report.case {
        Case::Log(vector) => hold_codec(vector),
        Case::Files(files) => Vec::from_iter(
            files
                .hold()
                .err()
                .map(|error| format!("{}: {error:#}", report.id)),
        ),
    };
    Part {
        name: "reported",
        scope: format!(
            "{} from public trackers, which `evlog repro` lists",
            counted(reports.len(), "fault")
        ),
        failures: reports.par_iter().flat_map(failures).collect(),
    }
}

/// Runs the codec in every role. Unlike other implementations, it may change no byte.
fn hold_codec(vector: &Vector) -> Vec<String> {
    let decoded = vector.bytes.as_deref().map(decode);
    let failure = |role: Role| {
        let input = vector.input(role)?;
        let answer = match role {
            Role::Decoder => decoded.clone()?,
            Role::Encoder => encode(input),
            Role::Rewriter => encode(&decoded.as_ref()?.output),
        };
        let failure = judge::judge(vector, role, &answer, Bytes::Identical).err()?;
        Some(format!("{} ({role}): {}", vector.name, failure.message))
    };
    Role::ALL.into_iter().filter_map(failure).collect()
}

fn decode(log: &[u8]) -> Answer {
    let mut output = Vec::new();
    let accepted = if mercury::is_profile(log) {
        mercury::decode(log, &mut output).is_ok() && !mercury::check(log).findings.has_errors()
    } else {
        jsonl::decode(log, &mut output).is_ok_and(|findings| !findings.has_errors())
    };
    Answer { accepted, output }
}

fn encode(text: &[u8]) -> Answer {
    let mut output = Cursor::new(Vec::new());
    let accepted = Source::new(text)
        .and_then(|source| match source.format() {
            Some(mercury::FORMAT) => {
                mercury::encode(source, None).map(|encoded| *output.get_mut() = encoded.bytes)
            }
            _ => jsonl::encode(source, None, &mut output).map(drop),
        })
        .is_ok();
    Answer {
        accepted,
        output: output.into_inner(),
    }
}
