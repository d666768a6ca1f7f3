//! What `evlog conform` checks when it is given no other implementation.

use std::io::{self, Cursor, Write};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::codec;
use super::judge::{Answer, judge};
use super::reported::{self, Case, ReportedFault};
use super::text::{ok_or_failed, safe};
use crate::io::words::counted;
use crate::mercury;
use crate::pin::witness;
use crate::report::forms::Report;
use crate::report::junit::{self, Verdict};
use crate::report::style::{EMPHASIS, ERROR};
use crate::spec::table::Table;
use crate::spec::vector::{self, Role, Vector};
use crate::suite::formats;
use crate::tools::jsonl::source::Source;

/// The report of the built-in run.
pub(crate) struct Checks(Vec<Part>);

/// One of the checks. To add one, write a function that makes it and list that in [`Checks::all`].
#[derive(Serialize)]
struct Part {
    name: &'static str,
    /// What was checked, and how much of it.
    scope: String,
    failures: Vec<String>,
}

impl Checks {
    pub(crate) fn all(table: &Table) -> Checks {
        let parts = [layouts, witnesses, vectors, deep_profiles, reported];
        Checks(parts.par_iter().map(|part| part(table)).collect())
    }

    /// Only runs the codec on these vectors.
    pub(crate) fn of_vectors(vectors: &[&Vector]) -> Checks {
        Checks(vec![chosen(vectors)])
    }
}

impl Report for Checks {
    fn passed(&self) -> bool {
        self.0.iter().all(|part| part.failures.is_empty())
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let width = self.0.iter().map(|part| part.name.len()).max().unwrap_or(0);
        for part in &self.0 {
            let word = ok_or_failed(part.failures.is_empty());
            let Part { name, scope, .. } = part;
            writeln!(out, "{word}  {EMPHASIS}{name:width$}{EMPHASIS:#}  {scope}")?;
            for failure in &part.failures {
                writeln!(out, "        - {}", safe(failure))?;
            }
        }
        match self.0.iter().flat_map(|part| &part.failures).count() {
            // Chosen vectors say nothing of the layouts or the witnesses.
            0 if self.0.len() == 1 => Ok(()),
            0 => writeln!(out, "\nThe codec, the table and the real writers agree."),
            count => writeln!(out, "\n{ERROR}{}{ERROR:#}", counted(count, "disagreement")),
        }
    }

    fn json(&self) -> impl Serialize {
        json!({"passed": self.passed(), "checks": self.0})
    }

    fn cases(&self) -> Vec<junit::Case> {
        let case = |part: &Part| {
            let (verdict, details) = match part.failures.first() {
                None => (Verdict::Passed, part.scope.clone()),
                Some(first) => (Verdict::Failed(first.clone()), part.failures.join("\n")),
            };
            junit::Case {
                name: part.name.into(),
                group: None,
                verdict,
                details,
            }
        };
        self.0.iter().map(case).collect()
    }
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
    let compared = witness::compare(table, &witness::builtin());
    Part {
        name: "witnesses",
        scope: format!(
            "the table against {} observations of {} real writers",
            compared.observations, compared.writers
        ),
        failures: compared.disagreements,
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

fn chosen(vectors: &[&Vector]) -> Part {
    let logs = counted(vectors.len(), "log");
    let real = vectors.iter().filter(|v| v.name.contains("real/")).count();
    Part {
        name: "vectors",
        scope: format!("{logs} in every role that each is for, {real} of them real"),
        failures: vectors
            .par_iter()
            .copied()
            .flat_map(test_every_role)
            .collect(),
    }
}

fn deep_profiles(_: &Table) -> Part {
    let table = crate::spec::deep::Table::builtin();
    let rows = table.dialects().filter_map(|dialect| {
        let failure = mercury::conform::compare(table, dialect).err()?;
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
    failures.extend(vectors.iter().flat_map(test_every_role));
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
    let failures = |fault: &ReportedFault| match &fault.case {
        Case::Log(vector) => test_every_role(vector),
        Case::Command => Vec::new(),
        Case::Files(files) => match files.run() {
            Ok(_) => Vec::new(),
            Err(error) => vec![format!("{}: {error:#}", fault.id)],
        },
    };
    let has_input = |fault: &&ReportedFault| !matches!(fault.case, Case::Command);
    let count = counted(reported::all().iter().filter(has_input).count(), "fault");
    Part {
        name: "reported",
        scope: format!("{count} of other programs, which `evlog repro` lists"),
        failures: reported::all().par_iter().flat_map(failures).collect(),
    }
}

fn test_every_role(vector: &Vector) -> Vec<String> {
    test_codec(vector, &Role::ALL)
}

/// Unlike other implementations, the codec may change no byte.
pub(crate) fn test_codec(vector: &Vector, roles: &[Role]) -> Vec<String> {
    let decoded = vector.bytes.as_deref().map(decode);
    let failure = |role: Role| {
        let input = vector.input(role)?;
        let answer = match role {
            Role::Decoder => decoded.clone()?,
            Role::Encoder => encode(input),
            Role::Rewriter => encode(&decoded.as_ref()?.output),
            Role::Consumer => return None,
        };
        let failure = judge(vector, role, &answer, true).into_iter().next()?;
        Some(format!("{} ({role}): {}", vector.name, failure.message))
    };
    roles.iter().copied().filter_map(failure).collect()
}

fn decode(log: &[u8]) -> Answer {
    let mut output = Vec::new();
    let errors = formats::of_file(log).decode(&mut &*log, &mut output);
    let accepted = errors.is_ok_and(|errors| !errors.has_errors());
    Answer { accepted, output }
}

fn encode(text: &[u8]) -> Answer {
    let mut output = Cursor::new(Vec::new());
    let accepted = Source::new(text)
        .and_then(|source| formats::named(source.format()).encode(source, None, &mut output))
        .is_ok();
    Answer {
        accepted,
        output: output.into_inner(),
    }
}
