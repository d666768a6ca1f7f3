//! What `evlog check` prints about one file.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::Checked;
use crate::io::input::display_name;
use crate::io::words::counted;
use crate::report::forms::Report;
use crate::report::junit::{Case, Verdict};
use crate::report::print::{self, AllFindings};
use crate::report::style::{ERROR, GOOD, WARNING};
use crate::report::{Finding, Severity};
use crate::spec::table::Table;

pub(crate) struct CheckedFile<'a> {
    pub(crate) path: &'a Path,
    pub(crate) checked: &'a Checked,
    /// The least severity that fails the file.
    pub(crate) denied: Severity,
}

impl CheckedFile<'_> {
    fn failure(&self) -> Option<&Finding> {
        (self.checked.findings()).find(|finding| finding.severity() >= self.denied)
    }
}

impl Report for CheckedFile<'_> {
    fn passed(&self) -> bool {
        self.failure().is_none()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (file, checked) = (&display_name(self.path), self.checked);
        let findings = &checked.findings;
        write!(out, "{}", AllFindings { file, findings })?;
        let (colour, verdict) = match findings.count(Severity::Warning) {
            _ if !self.passed() => (ERROR, "failed"),
            0 => (GOOD, "ok"),
            _ => (WARNING, "ok"),
        };
        write!(out, "{file}: {colour}{verdict}{colour:#}")?;
        for severity in [Severity::Error, Severity::Warning] {
            if let count @ 1.. = findings.count(severity) {
                write!(out, ", {}", counted(count, severity.as_str()))?;
            }
        }
        if let Some(contents) = &checked.contents {
            write!(out, "; {contents}")?;
        } else if checked.format.is_some() {
            let writer = match (&checked.writer, &checked.writers()[..]) {
                (Some(writer), _) => writer.clone(),
                (None, []) => "an unknown writer".into(),
                (None, writers) => Table::current().describe(writers),
            };
            let events = counted(checked.events, checked.unit());
            write!(out, "; {events} from {writer}")?;
        }
        writeln!(out)
    }

    fn json(&self) -> impl Serialize {
        let checked = self.checked;
        json!({
            "file": self.path.to_string_lossy(),
            "format": checked.format,
            "passed": self.passed(),
            "writer": checked.writer,
            "writers": checked.writers().iter().map(ToString::to_string).collect::<Value>(),
            "events": checked.events,
            "diagnostics": checked.findings().map(print::json).collect::<Value>(),
        })
    }

    fn cases(&self) -> Vec<Case> {
        let reason = |finding: &Finding| format!("{}: {}", finding.code(), finding.message());
        vec![Case {
            name: display_name(self.path),
            group: None,
            verdict: (self.failure().map(reason)).map_or(Verdict::Passed, Verdict::Failed),
            details: self.text(),
        }]
    }
}

/// A file that could not be read. The caller says so on standard error.
pub(crate) struct Unreadable<'a> {
    pub(crate) path: &'a Path,
    pub(crate) cause: String,
}

impl Report for Unreadable<'_> {
    fn passed(&self) -> bool {
        false
    }

    fn write_text(&self, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        json!({
            "file": self.path.to_string_lossy(),
            "format": null,
            "passed": false,
            "writer": null,
            "writers": [],
            "events": 0,
            "diagnostics": [],
            "error": self.cause,
        })
    }

    fn cases(&self) -> Vec<Case> {
        vec![Case {
            name: display_name(self.path),
            group: None,
            verdict: Verdict::Errored(self.cause.clone()),
            details: String::new(),
        }]
    }
}
