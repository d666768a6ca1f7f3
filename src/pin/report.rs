//! What comparing the table with one writer found.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::discrepancy::{Discrepancy, Problem};
use super::text::{annotated, plain};
use super::witness::Witness;
use crate::io::words::counted;
use crate::report::Severity;
use crate::report::forms::Report;
use crate::report::junit::{Case, Verdict};
use crate::report::style::{EMPHASIS, ERROR, GOOD};
use crate::report::waiver::{Identity, Waivable};

pub(crate) struct PinReport {
    /// The source tree or the compiler, as the user named it.
    subject: String,
    /// What was seen, by which method, and which writer's rows were expected.
    pub(crate) witness: Witness,
    /// The events that were compared with the table, whether or not they agreed.
    pub(super) checked: Vec<String>,
    /// The events that could not be, each with the reason.
    pub(super) unreached: Vec<(String, String)>,
    pub(super) discrepancies: Vec<Discrepancy>,
    /// What a pass does not show.
    pub(super) caveats: Vec<String>,
}

impl PinReport {
    pub(super) fn new(subject: String, witness: Witness) -> Self {
        PinReport {
            subject,
            witness,
            checked: Vec::new(),
            unreached: Vec::new(),
            discrepancies: Vec::new(),
            caveats: Vec::new(),
        }
    }

    /// Adds an error that concerns no single event, and returns it for more details.
    pub(super) fn add(&mut self, problem: Problem, message: impl Into<String>) -> &mut Discrepancy {
        self.discrepancies.push(Discrepancy {
            severity: Severity::Error,
            problem,
            event: None,
            field: None,
            function: None,
            #[cfg(feature = "pin-source")]
            cause: None,
            other_events: Vec::new(),
            message: message.into(),
            sites: Vec::new(),
            notes: Vec::new(),
            deviation: None,
            draft: None,
        });
        self.discrepancies.last_mut().expect("one was pushed")
    }

    /// Adds an error whose message is the event's name followed by `text`, and returns it.
    pub(super) fn about(
        &mut self,
        event: &str,
        problem: Problem,
        text: impl Display,
    ) -> &mut Discrepancy {
        let found = self.add(problem, format!("{event} {text}"));
        found.event = Some(event.to_owned());
        found
    }

    /// Adds that an error which is listed with this `reason` is gone.
    pub(crate) fn now_passes(&mut self, reason: &str) {
        let message = format!("a known failure no longer happens: {reason}");
        self.add(Problem::NowPasses, message)
            .note("remove it from the list, as `--update-known-failures` does");
    }

    fn count(&self, severity: Severity) -> usize {
        let all = self.discrepancies.iter();
        all.filter(|found| found.severity == severity).count()
    }

    /// The JUnit case of one event, or that of the discrepancies that concern none.
    fn case(&self, event: Option<&String>) -> Case {
        let all = self.discrepancies.iter();
        let found = all.filter(|found| event.map_or(found.event.is_none(), |e| found.concerns(e)));
        let error = found.clone().find(|f| f.severity == Severity::Error);
        let unreached = self.unreached.iter().find(|(name, _)| Some(name) == event);
        Case {
            name: event.map_or("the writer as a whole".into(), String::clone),
            group: None,
            verdict: match (error, unreached) {
                (Some(error), _) => Verdict::Failed(error.message.clone()),
                (None, Some((_, why))) => Verdict::Skipped(why.clone()),
                (None, None) => Verdict::Passed,
            },
            details: found.map(annotated).collect(),
        }
    }
}

impl Waivable for PinReport {
    fn waive(&mut self, mut reason_for: impl FnMut(Identity<'_>) -> Option<String>) {
        for found in self
            .discrepancies
            .iter_mut()
            .filter(|it| it.severity == Severity::Error)
        {
            let identity = Identity {
                code: found.problem.name(),
                event: found.event.as_deref(),
                field: found.field.as_deref(),
                function: found.function.as_deref(),
                message: &found.message,
                ..Identity::default()
            };
            if let Some(reason) = reason_for(identity) {
                found
                    .note(format!("this is a known failure: {reason}"))
                    .severity = Severity::Warning;
            }
        }
    }
}

impl Report for PinReport {
    fn passed(&self) -> bool {
        self.count(Severity::Error) == 0
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for found in &self.discrepancies {
            writeln!(out, "{}", annotated(found))?;
        }
        let (colour, agrees) = match self.passed() {
            true => (GOOD, "agrees with"),
            false => (ERROR, "disagrees with"),
        };
        writeln!(
            out,
            "{EMPHASIS}{}{EMPHASIS:#} {colour}{agrees}{colour:#} the table for {}: {} checked, {}, {}",
            plain(&self.subject),
            self.witness.writer,
            counted(self.checked.len(), "event"),
            counted(self.count(Severity::Error), "error"),
            counted(self.count(Severity::Warning), "warning"),
        )?;
        for (event, why) in &self.unreached {
            writeln!(out, "  not reached: {}: {}", plain(event), plain(why))?;
        }
        for caveat in &self.caveats {
            writeln!(out, "  note: {}", plain(caveat))?;
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        let unreached = |(event, why): &(String, String)| json!({"event": event, "reason": why});
        json!({
            "subject": self.subject,
            "method": self.witness.method,
            "writer": self.witness.writer.to_string(),
            "passed": self.passed(),
            "checked": self.checked,
            "unreached": Value::from_iter(self.unreached.iter().map(unreached)),
            "diagnostics": Value::from_iter(self.discrepancies.iter().map(diagnostic)),
            "caveats": self.caveats,
        })
    }

    fn cases(&self) -> Vec<Case> {
        let unreached = self.unreached.iter().map(|(event, _)| event);
        let mut events: Vec<_> = self.checked.iter().chain(unreached).map(Some).collect();
        for event in self.discrepancies.iter().map(|found| found.event.as_ref()) {
            if event.is_some() && !events.contains(&event) {
                events.push(event);
            }
        }
        events.push(None);
        events.into_iter().map(|event| self.case(event)).collect()
    }
}

fn diagnostic(found: &Discrepancy) -> Value {
    json!({
        "code": found.problem,
        "severity": found.severity.as_str(),
        "event": found.event,
        "field": found.field,
        "function": found.function,
        "other_events": found.other_events,
        "message": found.message,
        "file": found.sites.first().map(|site| &site.file),
        "line": found.sites.first().map(|site| site.line),
        "sites": found.sites,
        "notes": found.notes,
        "deviation": found.deviation,
        "draft": found.draft,
    })
}
