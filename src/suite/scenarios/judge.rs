//! Finds the faults of one run: in how it ended, in each log, and between its files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::program::first_lines;
use super::scenario::Scenario;
use crate::codec::event::Payload;
use crate::codec::frame::Record;
use crate::codec::stream::Reader;
use crate::io::input::{Input, display_name};
use crate::io::limits::SCENARIO_SECONDS;
use crate::io::process::{Ending, Finished};
use crate::io::words::grouped;
use crate::profile::crosscheck;
use crate::report::forms::Report;
use crate::tools::check::check;
use crate::tools::fault::fault_of;

const HUNG: &str = "hung";
const CRASHED: &str = "crashed";
const NO_LOG: &str = "no-log";
const LOST_MESSAGES: &str = "lost-messages";
const ABSENT_EVENT: &str = "absent-event";
const UNWANTED_EVENT: &str = "unwanted-event";

pub(super) struct Fault {
    /// One of the codes above, or one of `check` or `crosscheck`. A run has each code only once.
    pub(super) code: String,
    /// One line, safe for a terminal.
    pub(super) message: String,
}

#[derive(Default)]
struct Faults(Vec<Fault>);

/// The faults of a run of `scenario` that wrote its files to `folder`.
pub(super) fn faults(scenario: &Scenario, folder: &Path, run: &Finished) -> Result<Vec<Fault>> {
    let mut faults = Faults::default();
    let logs = files(folder, &["eventlog"])?;
    // What a run wrote before it hung or crashed is incomplete, and would only add noise.
    if run.ending == Ending::TimedOut {
        faults.add(
            HUNG,
            format!("the program was still running after {SCENARIO_SECONDS} s"),
        );
    } else if run.ending != scenario.signal.map_or(Ending::Status(0), Ending::Signal) {
        let said = first_lines(&run.stderr, 1);
        faults.add(
            CRASHED,
            format!("the program {}: {said}", run.ending).trim_end_matches(": "),
        );
    } else if logs.is_empty() {
        faults.add(NO_LOG, "the program wrote no log");
    } else {
        let (mut held, mut is_damaged) = (0, false);
        for log in &logs {
            is_damaged |= faults.check(scenario, log)?;
            held += faults.contents(scenario, log)?;
        }
        faults.messages(&run.stdout, held);
        let profiles = files(folder, &["prof", "hp", "stats"])?;
        if let ([log], [_, ..], false) = (&logs[..], &profiles[..], is_damaged) {
            faults.crosscheck(log, &profiles)?;
        }
    }
    Ok(faults.0)
}

impl Faults {
    fn add(&mut self, code: &str, message: impl Into<String>) {
        if self.0.iter().all(|fault| fault.code != code) {
            let (code, message) = (code.into(), message.into());
            self.0.push(Fault { code, message });
        }
    }

    /// Returns whether the log is damaged.
    fn check(&mut self, scenario: &Scenario, log: &Path) -> Result<bool> {
        let checked = check(File::open(log)?)?;
        for finding in checked.findings() {
            let (code, offset, message) = (finding.code, finding.offset, &finding.message);
            let is_cut = scenario.signal.is_some() && code.is_cut_short();
            if !is_cut && !scenario.allow.iter().any(|it| it == code.as_str()) {
                self.add(
                    code.as_str(),
                    format!("{}, offset {offset}: {message}", name_of(log)),
                );
            }
        }
        Ok(checked.has_errors())
    }

    /// Compares the kinds of event in a log with the scenario's. Returns its bytes of messages.
    fn contents(&mut self, scenario: &Scenario, log: &Path) -> Result<u64> {
        let (seen, held) = read(log)?;
        let mut report = |code, verb, events: Vec<&str>| {
            if !events.is_empty() {
                self.add(
                    code,
                    format!("{} {verb} {}", name_of(log), events.join(", ")),
                );
            }
        };
        let needed = scenario.has.iter().map(String::as_str);
        report(
            ABSENT_EVENT,
            "lacks",
            needed.filter(|it| !seen.contains(it)).collect(),
        );
        if let Some(only) = &scenario.only {
            let unwanted = seen
                .into_iter()
                .filter(|name| only.iter().all(|it| it != name));
            report(
                UNWANTED_EVENT,
                "has events whose class is off:",
                unwanted.collect(),
            );
        }
        Ok(held)
    }

    fn messages(&mut self, stdout: &[u8], held: u64) {
        let stdout = String::from_utf8_lossy(stdout);
        let posted: u64 = stdout.lines().filter_map(|it| it.parse::<u64>().ok()).sum();
        if posted != held {
            let [posted, held] = [posted, held].map(grouped);
            let message = format!("{posted} bytes of messages were posted, but {held} were logged");
            self.add(LOST_MESSAGES, message);
        }
    }

    fn crosscheck(&mut self, log: &Path, profiles: &[PathBuf]) -> Result<()> {
        #[derive(Deserialize)]
        struct Comparison {
            code: String,
            verdict: String,
            notes: Vec<String>,
        }
        let open = |path: &Path| Input::new(name_of(path), Box::new(File::open(path)?));
        let paths = profiles.iter().map(PathBuf::as_path).chain([log]);
        let results = crosscheck(paths.map(open).collect::<Result<_>>()?)?;
        let comparisons = serde_json::to_value(results.json())?["comparisons"].take();
        for found in Vec::<Comparison>::deserialize(comparisons)? {
            if found.verdict == "contradiction" {
                let note = found
                    .notes
                    .first()
                    .map_or(String::new(), |it| format!(": {it}"));
                self.add(
                    &found.code,
                    format!("`crosscheck` finds a contradiction{note}"),
                );
            }
        }
        Ok(())
    }
}

/// The names of a log's events, and the bytes in the messages that the program counts.
fn read(log: &Path) -> Result<(BTreeSet<&'static str>, u64)> {
    let (mut seen, mut held) = (BTreeSet::new(), 0);
    let mut reader = Reader::new(File::open(log)?).mending();
    loop {
        match reader.next_record() {
            Ok(Some(Record::Event(event))) => {
                seen.insert(event.name());
                if let Payload::UserMsg(posted) = event.payload()
                    && let text @ [b'+', ..] = posted.message.as_bytes()
                {
                    held += text.len() as u64;
                }
            }
            Ok(Some(_)) => {}
            Ok(None) => return Ok((seen, held)),
            Err(error) => drop(fault_of(error)?),
        }
    }
}

/// The files in `folder` that have one of these extensions, sorted.
fn files(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).context("cannot list what a scenario wrote")? {
        paths.push(entry?.path());
    }
    paths.retain(|path| {
        extensions
            .iter()
            .any(|it| path.extension() == Some(it.as_ref()))
    });
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    display_name(path.file_name().unwrap_or_default().as_ref())
}
