//! What `evlog conform` checks when it is given no other implementation.

use super::codec;
use crate::diagnostic::counted;
use crate::pin::witness;
use crate::table::Table;

/// One of the checks. To add one, write a function that makes it and list that in [`run`].
pub(crate) struct Part {
    pub(crate) name: &'static str,
    /// What was checked, and how much of it.
    pub(crate) scope: String,
    pub(crate) failures: Vec<String>,
}

pub(crate) fn run(table: &Table) -> Vec<Part> {
    [layouts, witnesses, real_logs]
        .iter()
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
    let verdict = witness::hold(table, &witness::builtin());
    Part {
        name: "witnesses",
        scope: format!(
            "the table against {} observations of {} real writers",
            verdict.observations, verdict.writers
        ),
        failures: verdict.disagreements,
    }
}

macro_rules! corpus {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../corpus/", $name, ".eventlog")))),*]
    };
}

/// Small logs that real runtimes wrote, by their path in `corpus/`.
pub(super) const REAL_LOGS: &[(&str, &[u8])] = corpus!(
    "ghc-8.2.2/probe-prof",
    "ghc-8.8.4/probe-threaded",
    "ghc-8.10.7/restart-second",
    "ghc-9.0.2/probe-prof",
    "ghc-9.6.6/heap-hi",
    "ghc-9.10.3/ticky"
);

fn real_logs(_: &Table) -> Part {
    let (mut events, mut failures) = (0, Vec::new());
    for (name, log) in REAL_LOGS {
        match codec::round_trip(log) {
            Ok(count) => events += count,
            Err(error) => failures.push(format!("{name}: {error:#}")),
        }
    }
    Part {
        name: "real logs",
        scope: format!(
            "{} logs with {events} events, read and written back byte for byte",
            REAL_LOGS.len()
        ),
        failures,
    }
}
