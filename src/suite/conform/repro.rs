//! What `evlog repro` prints about the reported faults.

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde::Serialize;

use super::failure::{Failure, Symptom};
use super::reported::{self, Case, ReportedFault};
use super::run::Implementation;
use super::text::{command_line, note, paragraph};
use crate::report::forms::Report;
use crate::report::style::{EMPHASIS, ERROR, GOOD, WARNING};
use crate::spec::vector::{Role, Vector};
use crate::tools::explain::{self, Focus};

pub(crate) fn list() -> String {
    let width = reported::all().iter().map(|fault| fault.id.len()).max();
    let (mut text, width) = (String::new(), width.unwrap_or(0));
    for ReportedFault { id, about, .. } in reported::all() {
        text += &format!("{EMPHASIS}{id:width$}{EMPHASIS:#}  {}\n", about.title);
    }
    text + "\n`evlog repro ID` shows one.\n"
}

/// The fault's cause, its bytes beside their fields, and the right and the wrong reading.
pub(crate) fn in_full(fault: &ReportedFault) -> Result<String> {
    let about = &fault.about;
    let mut text = format!("{EMPHASIS}{}{EMPHASIS:#}\n\n", about.headline());
    text.extend(about.url.iter().map(|url| paragraph("source", url)));
    text += &paragraph("versions", &about.versions);
    text += &paragraph("cause", &about.cause);
    text.extend(about.command.iter().map(|command| note("command", command)));
    match &fault.case {
        Case::Command => {}
        Case::Log(vector) => {
            let log = vector.bytes.as_deref().unwrap_or_default();
            let writer = vector.writer.map(|it| it.title()).unwrap_or_default();
            let summary = format!("{} bytes, with the header of {writer}", log.len());
            let explanation = explain::explain(log, fault.id, Focus::Records, vector.writer)?;
            text += &format!("{}\n{}", note("log", summary), explanation.text);
        }
        Case::Files(files) => {
            text += &format!("\n$ {}\n{}\n", command_line(&files.arguments), files.run()?);
        }
    }
    Ok(text + &paragraph("right", &about.right) + &paragraph("wrong", &about.wrong))
}

/// Whether an implementation has a reported fault.
#[derive(Serialize)]
pub(crate) struct Reproduction {
    #[serde(flatten)]
    fault: &'static ReportedFault,
    results: Vec<Attempt>,
}

#[derive(Serialize)]
struct Attempt {
    role: Role,
    verdict: Presence,
    failure: Option<Failure>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum Presence {
    Absent,
    Present,
    /// It fails, but not as the report says.
    OtherFault,
}

impl Reproduction {
    /// Gives the fault's log to each command of the implementation.
    pub(crate) fn new(fault: &'static ReportedFault, tested: &Implementation) -> Result<Self> {
        let (id, mut results) = (fault.id, Vec::new());
        for &role in tested.commands.keys() {
            let Case::Log(vector) = &fault.case else {
                bail!("{id} is not about an eventlog, so no {role} can be tried on it");
            };
            let failure = Failure::sum(&tested.try_one(role, vector, tested.timeout)?.failures);
            let verdict = match &failure {
                None => Presence::Absent,
                Some(failure) if is_same_fault(fault, vector, role, failure) => Presence::Present,
                Some(_) => Presence::OtherFault,
            };
            results.push(Attempt {
                role,
                verdict,
                failure,
            });
        }
        Ok(Reproduction { fault, results })
    }
}

fn is_same_fault(fault: &ReportedFault, vector: &Vector, role: Role, failure: &Failure) -> bool {
    let about = &fault.about;
    let is_other_field = vector.event == failure.event
        && matches!((&about.field, &failure.field), (Some(a), Some(b)) if a != b);
    // A fault in the framing shows only in what is written, and only an exact vector is about one.
    let is_other_part = if vector.exact {
        role == Role::Decoder
    } else {
        failure.is_of_framing
    };
    let is_other_ending = match failure.code {
        // A crash says nothing about a field.
        Symptom::AbnormalEnd | Symptom::TimedOut => about.silent || about.field.is_some(),
        Symptom::RejectsValid | Symptom::NotJson => about.silent,
        _ => false,
    };
    !(is_other_field || is_other_part || is_other_ending)
}

impl Report for Reproduction {
    fn passed(&self) -> bool {
        self.results.iter().all(|it| it.failure.is_none())
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.fault.about.headline())?;
        for attempt in &self.results {
            let (style, verdict) = match attempt.verdict {
                Presence::Absent => (GOOD, "does not have this fault"),
                Presence::Present => (ERROR, "has this fault"),
                Presence::OtherFault => (WARNING, "fails on this log in another way"),
            };
            write!(out, "{style}The {} {verdict}{style:#}", attempt.role)?;
            match &attempt.failure {
                Some(failure) => write!(out, ": {}\n{failure}", failure.message)?,
                None => writeln!(out, ".")?,
            }
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        self
    }
}

/// docs/upstream.md, which lists the faults that the suite finds in GHC and in ghc-events.
#[test]
fn the_page_of_upstream_faults_is_current() {
    let mut page = String::from(include_str!("upstream.md"));
    for project in ["GHC", "ghc-events"] {
        page += &format!("\n## {project}\n");
        let is_of_project = |it: &&ReportedFault| it.about.upstream.as_deref() == Some(project);
        for ReportedFault { id, about, .. } in reported::all().iter().filter(is_of_project) {
            let report = about
                .url
                .as_ref()
                .map(|url| format!(" See [{}]({url}).", about.source));
            page += &format!(
                "\n### {}\n\n{}{}\n\n- Releases: {}.\n- Expected: {}\n- Found: {}\n- Details: `evlog repro {id}`\n\n```sh\n{}\n```\n",
                about.title,
                about.cause,
                report.unwrap_or_default(),
                about.versions,
                about.right,
                about.wrong,
                about
                    .command
                    .as_ref()
                    .expect("a listed fault has a command"),
            );
        }
    }
    crate::io::generated::assert_current("docs/upstream.md", &page);
}
