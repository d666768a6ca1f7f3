//! What came of each scenario, printed after the report of `pin --ghc`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::judge::Fault;
use super::known::KnownFault;
use super::program::Skipped;
use super::scenario::Scenario;
use crate::io::escape::Escaped;
use crate::io::words::counted;
use crate::report::Severity;
use crate::report::forms::Report;
use crate::report::junit::{Case, Verdict};
use crate::report::style::{EMPHASIS, ERROR, GOOD, WARNING};
use crate::report::waiver::{Identity, Waivable};

pub(crate) struct Scenarios {
    pub(super) outcomes: Vec<Outcome>,
}

pub(super) struct Outcome {
    scenario: &'static Scenario,
    /// Why it was not run.
    pub(super) skipped: Option<String>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The folder of the run that has the diagnostics.
    pub(super) kept: Option<String>,
}

pub(super) struct Diagnostic {
    pub(super) fault: Fault,
    /// The release's fault that makes it a warning.
    pub(super) known: Option<&'static KnownFault>,
    /// The reason with which the user's list of known failures makes it one.
    pub(super) listed: Option<String>,
}

impl Scenarios {
    /// One report that has `first`, and then the scenarios.
    pub(crate) fn after(self, first: impl Report) -> impl Report {
        Both(first, self)
    }

    fn count(&self, verdict: &str) -> usize {
        self.outcomes
            .iter()
            .filter(|it| it.verdict() == verdict)
            .count()
    }
}

impl Waivable for Scenarios {
    fn waive(&mut self, mut reason_for: impl FnMut(Identity<'_>) -> Option<String>) {
        for outcome in &mut self.outcomes {
            for found in outcome.diagnostics.iter_mut().filter(|it| it.is_error()) {
                found.listed = reason_for(Identity {
                    code: &found.fault.code,
                    scenario: Some(&outcome.scenario.name),
                    message: &found.fault.message,
                    ..Identity::default()
                });
            }
        }
    }
}

impl Diagnostic {
    fn is_error(&self) -> bool {
        self.known.is_none() && self.listed.is_none()
    }

    fn severity(&self) -> Severity {
        match self.is_error() {
            true => Severity::Error,
            false => Severity::Warning,
        }
    }

    /// Why it is only a warning.
    fn excuse(&self) -> Option<String> {
        let Some(known) = self.known else {
            let reason = Escaped(self.listed.as_ref()?.as_bytes());
            return Some(format!("this is a known failure: {reason}"));
        };
        let (name, writers, summary) = (&known.name, &known.writers, &known.summary);
        Some(format!(
            "this is the known fault `{name}` of {writers}: {summary}"
        ))
    }
}

impl Outcome {
    pub(super) fn passed(scenario: &'static Scenario) -> Outcome {
        Outcome {
            scenario,
            skipped: None,
            diagnostics: Vec::new(),
            kept: None,
        }
    }

    pub(super) fn skipped(scenario: &'static Scenario, Skipped(why): Skipped) -> Outcome {
        Outcome {
            skipped: Some(why),
            ..Outcome::passed(scenario)
        }
    }

    fn first_error(&self) -> Option<&Fault> {
        let error = self.diagnostics.iter().find(|it| it.is_error());
        error.map(|it| &it.fault)
    }

    fn verdict(&self) -> &'static str {
        match self.first_error() {
            Some(_) => "failed",
            None if self.skipped.is_some() => "skipped",
            None if self.diagnostics.is_empty() => "passed",
            None => "known-fault",
        }
    }

    /// The diagnostics for a person, or nothing if there are none.
    fn details(&self) -> String {
        let Some(kept) = &self.kept else {
            return String::new();
        };
        let Scenario {
            name,
            way,
            arguments,
            ..
        } = self.scenario;
        let (mut lines, mut notes) = (Vec::new(), Vec::new());
        for found in &self.diagnostics {
            let style = if found.is_error() { ERROR } else { WARNING };
            let (severity, Fault { code, message }) = (found.severity().as_str(), &found.fault);
            let title = format!("{EMPHASIS}scenario {name}: {message}{EMPHASIS:#}");
            lines.push(format!("{style}{severity}[{code}]{style:#}: {title}\n"));
            notes.extend(found.excuse());
        }
        notes.dedup();
        notes.push(format!("it ran `strain {arguments}` on the {way} runtime"));
        notes.push(format!(
            "the program, its commands and its log are in {kept}"
        ));
        lines.extend(notes.iter().map(|note| format!("  = note: {note}\n")));
        lines.concat() + "\n"
    }

    fn json(&self) -> Value {
        let diagnostic = |found: &Diagnostic| {
            json!({
                "code": found.fault.code,
                "severity": found.severity().as_str(),
                "scenario": self.scenario.name,
                "message": found.fault.message,
                "deviation": found.known.map(|known| &known.name),
            })
        };
        json!({
            "name": self.scenario.name,
            "way": self.scenario.way,
            "arguments": self.scenario.arguments,
            "verdict": self.verdict(),
            "reason": self.skipped,
            "kept": self.kept,
            "diagnostics": Value::from_iter(self.diagnostics.iter().map(diagnostic)),
        })
    }

    fn case(&self) -> Case {
        Case {
            name: self.scenario.name.clone(),
            group: Some("scenarios".into()),
            verdict: match (self.first_error(), &self.skipped) {
                (Some(error), _) => Verdict::Failed(error.message.clone()),
                (None, Some(why)) => Verdict::Skipped(why.clone()),
                (None, None) => Verdict::Passed,
            },
            details: self.details(),
        }
    }
}

struct Both<R>(R, Scenarios);

impl<R: Report> Report for Both<R> {
    fn passed(&self) -> bool {
        self.0.passed() && self.1.count("failed") == 0
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Both(first, scenarios @ Scenarios { outcomes }) = self;
        writeln!(out, "{}", first.text())?;
        write!(
            out,
            "{}",
            String::from_iter(outcomes.iter().map(Outcome::details))
        )?;
        let [passed, known, skipped, failed] =
            ["passed", "known-fault", "skipped", "failed"].map(|it| scenarios.count(it));
        let (all, style) = (
            counted(outcomes.len(), "scenario"),
            if failed == 0 { GOOD } else { ERROR },
        );
        writeln!(
            out,
            "{EMPHASIS}{all}{EMPHASIS:#}: {passed} passed, {known} with known faults, \
             {skipped} skipped, {style}{failed} failed{style:#}"
        )?;
        for outcome in outcomes {
            if let Some(why) = &outcome.skipped {
                writeln!(out, "  skipped: {}: {why}", outcome.scenario.name)?;
            }
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        let mut object = json!(self.0.json());
        object["passed"] = self.passed().into();
        object["scenarios"] = self.1.outcomes.iter().map(Outcome::json).collect();
        object
    }

    fn cases(&self) -> Vec<Case> {
        let own = self.1.outcomes.iter().map(Outcome::case);
        self.0.cases().into_iter().chain(own).collect()
    }
}
