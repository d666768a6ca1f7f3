//! An implementation's results, for a terminal.

use std::collections::BTreeMap;
use std::fmt;

use super::{Run, Trial, Verdict};
use crate::io::escape::Escaped;
use crate::io::words::{counted, grouped};
use crate::report::style::{EMPHASIS, ERROR, GOOD, MARGIN, WARNING};
use crate::suite::conform::judge::Failure;

/// How many surprises are shown in full, and how many more in a line each.
const IN_FULL: usize = 5;
const IN_BRIEF: usize = 20;

fn safe(text: &str) -> Escaped<'_> {
    Escaped(text.as_bytes())
}

pub(crate) struct Human<'a>(pub(crate) &'a Run);

impl fmt::Display for Human<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = self.0;
        // One of each kind says more than the first few, which tend to be alike.
        let mut kinds: Vec<(&Trial, usize)> = Vec::new();
        let mut places = BTreeMap::new();
        for trial in run
            .results
            .iter()
            .filter(|trial| matches!(trial.verdict, Verdict::Failed | Verdict::NowPasses))
        {
            let subject = trial
                .failure
                .as_ref()
                .and_then(|failure| Some((failure.event.as_deref()?, failure.field.as_deref())));
            let group = trial.vector.split('/').next().filter(|_| subject.is_none());
            let key = (trial.role, subject.unwrap_or((trial.message(), group)));
            let place = *places.entry(key).or_insert(kinds.len());
            match kinds.get_mut(place) {
                Some((_, others)) => *others += 1,
                None => kinds.push((trial, 0)),
            }
        }
        for &(trial, others) in kinds.iter().take(IN_FULL) {
            write!(f, "{}", Details(run, trial))?;
            if others > 0 {
                note(
                    f,
                    "also",
                    format_args!("{} like this one", counted(others, "vector")),
                )?;
            }
            writeln!(f)?;
        }
        for &(trial, others) in kinds.iter().skip(IN_FULL).take(IN_BRIEF) {
            let more = if others > 0 {
                format!(" (and {others} more)")
            } else {
                String::new()
            };
            writeln!(
                f,
                "{EMPHASIS}{} {}{EMPHASIS:#}{more}: {}",
                trial.role,
                trial.vector,
                trial.message()
            )?;
        }
        match kinds.len().checked_sub(IN_FULL + IN_BRIEF) {
            Some(more @ 1..) => writeln!(
                f,
                "… and {} of failure; --html and --format json show them all\n",
                counted(more, "other kind")
            )?,
            _ if kinds.len() > IN_FULL => writeln!(f)?,
            _ => {}
        }
        for &role in run.commands.keys() {
            let trials: Vec<_> = run
                .results
                .iter()
                .filter(|trial| trial.role == role)
                .collect();
            write_totals(f, &role.to_string(), &trials)?;
        }
        Ok(())
    }
}

fn write_totals(f: &mut fmt::Formatter<'_>, role: &str, trials: &[&Trial]) -> fmt::Result {
    let count = |verdict| {
        trials
            .iter()
            .filter(|trial| trial.verdict == verdict)
            .count() as u64
    };
    let is_good = trials.iter().all(|trial| trial.is_as_expected());
    let (style, word) = if is_good {
        (GOOD, "ok")
    } else {
        (ERROR, "FAILED")
    };
    let (vectors, passed) = (
        counted(trials.len(), "vector"),
        grouped(count(Verdict::Passed)),
    );
    write!(
        f,
        "{style}{word:>6}{style:#}  {EMPHASIS}{role:8}{EMPHASIS:#}  {vectors}: {passed} passed"
    )?;
    let others = [
        (Verdict::Failed, "failed"),
        (Verdict::Known, "failed as known"),
        (Verdict::NowPasses, "listed as failing but passed"),
        (Verdict::NotRun, "not run after too many time-outs"),
    ];
    for (verdict, words) in others
        .into_iter()
        .filter(|&(verdict, _)| count(verdict) > 0)
    {
        write!(f, ", {} {words}", grouped(count(verdict)))?;
    }
    writeln!(f)
}

/// All that is known about one trial.
pub(super) struct Details<'a>(pub(super) &'a Run, pub(super) &'a Trial);

impl fmt::Display for Details<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details(run, trial) = self;
        let style = if trial.verdict == Verdict::Known {
            WARNING
        } else {
            ERROR
        };
        writeln!(
            f,
            "{style}{} {}{style:#}: {EMPHASIS}{}{EMPHASIS:#}",
            trial.role,
            trial.vector,
            trial.message()
        )?;
        if let Some(failure) = &trial.failure {
            write!(f, "{}", Evidence(failure))?;
            note(f, "catches", safe(&trial.catches))?;
        }
        if let Some(reason) = &trial.reason {
            note(f, "listed", safe(reason))?;
        }
        note(f, "rerun", safe(&run.rerun(trial)))
    }
}

/// The bytes behind a failure, the writer's expression, and what the implementation said.
pub(crate) struct Evidence<'a>(pub(crate) &'a Failure);

impl fmt::Display for Evidence<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failure = self.0;
        if let Some(offset) = failure.offset.filter(|_| !failure.bytes.is_empty()) {
            note(
                f,
                "bytes",
                format_args!("from offset {offset} of the vector"),
            )?;
        }
        let width = failure
            .bytes
            .iter()
            .map(|piece| piece.name.len())
            .max()
            .unwrap_or(0);
        for piece in &failure.bytes {
            let (name, hex) = (&piece.name, &piece.hex);
            if failure.field.as_ref() == Some(name) {
                writeln!(f, "{ERROR}{:>9} {name:width$}  {hex}{ERROR:#}", ">")?;
            } else {
                writeln!(f, "{MARGIN}{:>9}{MARGIN:#} {name:width$}  {hex}", "|")?;
            }
        }
        if let Some(origin) = failure.origin() {
            note(f, "writer", safe(&origin))?;
        }
        failure
            .stderr
            .lines()
            .try_for_each(|line| note(f, "stderr", line))
    }
}

fn note(f: &mut fmt::Formatter<'_>, label: &str, text: impl fmt::Display) -> fmt::Result {
    writeln!(f, "{MARGIN}{label:>8}:{MARGIN:#} {text}")
}
