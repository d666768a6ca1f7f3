//! What `evlog check` found in one file, for a person and as JSON.

use std::fmt;

use serde_json::{Value, json};

use crate::io::words::counted;
use crate::report::style::{ERROR, GOOD, WARNING};
use crate::report::{Findings, Severity, print as finding};
use crate::spec::table::Table;
use crate::tools::check::Report;

/// Displays each finding in full.
pub(crate) struct AllFindings<'a> {
    pub(crate) file: &'a str,
    pub(crate) findings: &'a Findings,
}

impl fmt::Display for AllFindings<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| {
            finding::Human {
                file: self.file,
                finding,
            }
            .fmt(f)
        })
    }
}

/// Displays the findings, and a line that sums the file up.
pub(crate) struct Human<'a> {
    pub(crate) file: &'a str,
    pub(crate) report: &'a Report,
    pub(crate) fails: bool,
}

impl fmt::Display for Human<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Human {
            file,
            report,
            fails,
        } = *self;
        AllFindings {
            file,
            findings: &report.findings,
        }
        .fmt(f)?;
        let tally = [Severity::Error, Severity::Warning]
            .map(|severity| (report.findings.count(severity), severity));
        let (colour, verdict) = match tally {
            _ if fails => (ERROR, "failed"),
            [_, (0, _)] => (GOOD, "ok"),
            _ => (WARNING, "ok"),
        };
        write!(f, "{file}: {colour}{verdict}{colour:#}")?;
        for (count, severity) in tally.into_iter().filter(|&(count, _)| count > 0) {
            write!(f, ", {}", counted(count, severity.as_str()))?;
        }
        if report.format.is_some() {
            let writer = report
                .writer
                .clone()
                .unwrap_or_else(|| match &report.writers()[..] {
                    [] => "an unknown writer".into(),
                    writers => Table::builtin().describe(writers),
                });
            write!(
                f,
                "; {} from {writer}",
                counted(report.events, report.unit())
            )?;
        }
        writeln!(f)
    }
}

pub(crate) fn json(file: &str, report: &Report, passed: bool) -> Value {
    json!({
        "file": file,
        "format": report.format,
        "passed": passed,
        "writer": report.writer,
        "writers": report.writers().iter().map(ToString::to_string).collect::<Value>(),
        "events": report.events,
        "diagnostics": report.findings.iter().map(finding::json).collect::<Value>(),
    })
}

/// The usual keys, for a file that could not be checked.
pub(crate) fn unchecked_json(file: &str) -> Value {
    json!({
        "file": file,
        "format": null,
        "passed": false,
        "writer": null,
        "writers": [],
        "events": 0,
        "diagnostics": [],
    })
}
