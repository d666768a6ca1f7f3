//! The report of the built-in run.

use std::fmt;

use serde_json::{Value, json};

use crate::io::escape::Escaped;
use crate::io::words::counted;
use crate::report::junit::{Case, Verdict};
use crate::report::style::{EMPHASIS, ERROR, GOOD};
use crate::suite::conform::builtin::Part;

pub(crate) fn failures(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.failures.len()).sum()
}

pub(crate) struct Human<'a>(pub(crate) &'a [Part]);

impl fmt::Display for Human<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|part| part.name.len()).max().unwrap_or(0);
        for Part {
            name,
            scope,
            failures,
        } in self.0
        {
            let (style, word) = if failures.is_empty() {
                (GOOD, "ok")
            } else {
                (ERROR, "FAILED")
            };
            writeln!(
                f,
                "{style}{word:>6}{style:#}  {EMPHASIS}{name:width$}{EMPHASIS:#}  {scope}"
            )?;
            for failure in failures {
                writeln!(f, "        - {}", Escaped(failure.as_bytes()))?;
            }
        }
        match failures(self.0) {
            // Chosen vectors say nothing of the layouts or the witnesses.
            0 if self.0.len() == 1 => Ok(()),
            0 => writeln!(f, "\nThe codec, the table and the real writers agree."),
            count => writeln!(f, "\n{ERROR}{}{ERROR:#}", counted(count, "disagreement")),
        }
    }
}

pub(crate) fn json(parts: &[Part]) -> Value {
    let part =
        |part: &Part| json!({"name": part.name, "scope": part.scope, "failures": part.failures});
    json!({"passed": failures(parts) == 0, "checks": parts.iter().map(part).collect::<Vec<_>>()})
}

pub(crate) fn cases(parts: &[Part]) -> impl Iterator<Item = Case> {
    parts.iter().map(|part| match part.failures.first() {
        None => Case {
            name: part.name.into(),
            verdict: Verdict::Passed,
            details: part.scope.clone(),
        },
        Some(first) => Case {
            name: part.name.into(),
            verdict: Verdict::Failed(first.clone()),
            details: part.failures.join("\n"),
        },
    })
}
