//! The catalogue of reported faults, and one of them in full.

use std::fmt::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};

use super::human::Evidence;
use super::shell_word;
use crate::report::style::{EMPHASIS, ERROR, GOOD, MARGIN, WARNING};
use crate::spec::vector::Role;
use crate::suite::conform::catalogue::{Case, Finding, Report};
use crate::suite::conform::judge::Failure;
use crate::tools::explain::{self, Focus};

/// The width of prose, beside its label.
const WIDTH: usize = 88;

pub(crate) fn list(reports: &[Report]) -> String {
    let width = reports
        .iter()
        .map(|report| report.id.len())
        .max()
        .unwrap_or(0);
    let line = |report: &Report| {
        format!(
            "{EMPHASIS}{:width$}{EMPHASIS:#}  {}\n",
            report.id, report.about.title
        )
    };
    reports.iter().map(line).collect::<String>() + "\n`evlog repro ID` shows one.\n"
}

pub(crate) fn json(report: &Report) -> Result<Value> {
    let mut json = json!({"id": report.id});
    if let (Some(own), Value::Object(about)) =
        (json.as_object_mut(), serde_json::to_value(&report.about)?)
    {
        own.extend(about);
    }
    let vector = match &report.case {
        Case::Log(vector) => Some(vector),
        Case::Files(_) => None,
    };
    json["vector"] = json!(vector.map(|vector| &vector.name));
    json["validity"] = json!(vector.map(|vector| vector.validity));
    json["event"] = json!(vector.map(|vector| &vector.event));
    Ok(json)
}

/// The report, its bytes beside their fields, and both readings.
pub(crate) fn in_full(report: &Report) -> Result<String> {
    let about = &report.about;
    let mut text = format!(
        "{EMPHASIS}{}: {}{EMPHASIS:#}\n\n",
        about.source, about.title
    );
    for (label, prose) in [
        ("source", &about.url),
        ("versions", &about.versions),
        ("cause", &about.cause),
    ] {
        paragraph(&mut text, label, prose)?;
    }
    match &report.case {
        Case::Log(vector) => {
            let log = vector.bytes.as_deref().unwrap_or_default();
            paragraph(
                &mut text,
                "log",
                &format!(
                    "{} bytes, with the header of {}",
                    log.len(),
                    vector
                        .writer
                        .map(|writer| writer.title())
                        .unwrap_or_default()
                ),
            )?;
            let explanation = explain::explain(log, report.id, Focus::Records, vector.writer)?;
            write!(text, "\n{}", explanation.text)?;
        }
        Case::Files(files) => {
            let arguments: Vec<_> = files
                .arguments
                .iter()
                .map(|word| shell_word(word))
                .collect();
            write!(
                text,
                "\n$ evlog {}\n{}\n",
                arguments.join(" "),
                files.hold()?
            )?;
        }
    }
    paragraph(&mut text, "right", &about.right)?;
    paragraph(&mut text, "wrong", &about.wrong)?;
    Ok(text)
}

fn paragraph(text: &mut String, label: &str, prose: &str) -> fmt::Result {
    write!(text, "{MARGIN}{label:>8}:{MARGIN:#}")?;
    let mut used = 0;
    for word in prose.split_whitespace() {
        if used > 0 && used + word.len() >= WIDTH {
            write!(text, "\n{:9}", "")?;
            used = 0;
        }
        write!(text, " {word}")?;
        used += word.len() + 1;
    }
    writeln!(text)
}

/// How one implementation fared with a report's log.
#[derive(serde::Serialize)]
pub(crate) struct Attempt {
    pub(crate) role: Role,
    pub(crate) verdict: Finding,
    pub(crate) failure: Option<Failure>,
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (style, verdict) = match self.verdict {
            Finding::Absent => (GOOD, "does not have this fault"),
            Finding::Present => (ERROR, "has this fault"),
            Finding::OtherFault => (WARNING, "fails on this log in another way"),
        };
        write!(f, "{style}The {} {verdict}{style:#}", self.role)?;
        match &self.failure {
            Some(failure) => write!(f, ": {}\n{}", failure.message, Evidence(failure)),
            None => writeln!(f, "."),
        }
    }
}
