//! A report for a person, as JSON and as JUnit cases.

use std::fmt::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value, json};

use super::{Finding, Report, Site};
use crate::io::escape::{Escaped, is_unsafe};
use crate::io::words::counted;
use crate::report::Severity;
use crate::report::junit::{Case, Verdict};
use crate::report::style::{EMPHASIS, ERROR, GOOD};

/// Displays a whole report, in colour.
pub(crate) struct Human<'a>(pub(crate) &'a Report);

impl fmt::Display for Human<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.0;
        for finding in &report.findings {
            writeln!(f, "{}", annotated(finding))?;
        }
        let (colour, verdict) = match report.passed() {
            true => (GOOD, "agrees with"),
            false => (ERROR, "disagrees with"),
        };
        writeln!(
            f,
            "{EMPHASIS}{}{EMPHASIS:#} {colour}{verdict}{colour:#} the table for {}: {} checked, {}, {}",
            plain(&report.subject),
            report.witness.writer,
            counted(report.checked.len(), "event"),
            counted(report.count(Severity::Error), "error"),
            counted(report.count(Severity::Warning), "warning"),
        )?;
        for (event, why) in &report.unreached {
            writeln!(f, "  not reached: {}: {}", plain(event), plain(why))?;
        }
        (report.caveats.iter()).try_for_each(|caveat| writeln!(f, "  note: {}", plain(caveat)))
    }
}

fn plain(text: &str) -> String {
    Escaped(text.as_bytes()).to_string()
}

/// Source text with the same offsets, but nothing that could control a terminal.
fn harmless(text: &str) -> String {
    let mut out = String::new();
    for character in text.chars() {
        match character {
            '\r' => out.push(' '),
            '\n' | '\t' => out.push(character),
            _ if is_unsafe(character) => out.push_str(&"?".repeat(character.len_utf8())),
            _ => out.push(character),
        }
    }
    out
}

/// A finding in the manner of rustc.
fn annotated(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level
        .primary_title(plain(&finding.message))
        .id(finding.problem.code());
    let snippets = finding.sites.iter().enumerate().map(|(i, site)| {
        let kind = if i == 0 {
            AnnotationKind::Primary
        } else {
            AnnotationKind::Context
        };
        let label = (!site.label.is_empty()).then(|| plain(&site.label));
        Snippet::source(harmless(&site.text))
            .path(plain(&site.file))
            .line_start(site.line)
            .annotation(kind.span(site.marked.clone()).label(label))
    });
    let notes = finding
        .notes
        .iter()
        .map(|note| Level::NOTE.message(plain(note)));
    let group = Group::with_title(title).elements(snippets).elements(notes);
    let mut text = Renderer::styled().term_width(200).render(&[group]) + "\n";
    if let Some(draft) = &finding.draft {
        let _ = write!(
            text,
            "\nA draft of its row in the table:\n\n{}",
            harmless(draft)
        );
    }
    text
}

pub(crate) fn json(report: &Report) -> Value {
    let site = |site: &Site| json!({"file": site.file, "line": site.line, "excerpt": site.text, "label": site.label});
    let diagnostic = |finding: &Finding| {
        let first = finding.sites.first();
        json!({
            "code": finding.problem.code(),
            "severity": finding.severity.as_str(),
            "event": finding.event,
            "field": finding.field,
            "message": finding.message,
            "file": first.map(|site| &site.file),
            "line": first.map(|site| site.line),
            "sites": Value::from_iter(finding.sites.iter().map(site)),
            "notes": finding.notes,
            "deviation": finding.deviation,
            "draft": finding.draft,
        })
    };
    let unreached = report.unreached.iter();
    let unreached = unreached.map(|(event, why)| json!({"event": event, "reason": why}));
    json!({
        "subject": report.subject,
        "method": report.witness.method,
        "writer": report.witness.writer.to_string(),
        "passed": report.passed(),
        "checked": report.checked,
        "unreached": Value::from_iter(unreached),
        "diagnostics": Value::from_iter(report.findings.iter().map(diagnostic)),
        "caveats": report.caveats,
    })
}

/// A case for each event, and one for the findings that concern none.
pub(crate) fn cases(report: &Report) -> Vec<Case> {
    let unreached = report.unreached.iter().map(|(event, _)| event);
    let named = report.findings.iter().filter_map(|f| f.event.as_ref());
    let mut events = Vec::new();
    for event in report.checked.iter().chain(unreached).chain(named) {
        if !events.contains(&Some(event)) {
            events.push(Some(event));
        }
    }
    let case = |event: Option<&String>| {
        let findings = report.findings.iter().filter(|f| f.event.as_ref() == event);
        let error = findings.clone().find(|f| f.severity == Severity::Error);
        let skipped = report
            .unreached
            .iter()
            .find(|(name, _)| Some(name) == event);
        Case {
            name: event
                .map_or("the writer as a whole", |name| name)
                .to_owned(),
            verdict: match (error, skipped) {
                (Some(error), _) => Verdict::Failed(error.message.clone()),
                (None, Some((_, why))) => Verdict::Skipped(why.clone()),
                (None, None) => Verdict::Passed,
            },
            details: findings.map(annotated).collect(),
        }
    };
    events.into_iter().chain([None]).map(case).collect()
}
