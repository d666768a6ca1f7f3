//! The report of `+RTS -s`, `-t` or `-t --machine-readable`, among the program's own output.

use anyhow::{Context, Result};

use super::text::{continue_command, count};
use crate::io::limits;
use crate::profile::rounded::Rounded;
use crate::profile::run::{Command, Run};
use crate::tools::command_line::is_nonmoving;

const SUMMARY: &str = " bytes allocated in the heap";
const ONE_LINE: &str = "<<ghc: ";
/// Words in the first line of each form of report, and of the table that `-S` puts before one.
pub(super) const STARTS: [&str; 4] = [
    SUMMARY,
    ONE_LINE,
    "(\"bytes allocated\", ",
    "Alloc    Copied     Live",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Init,
    Mutator,
    Gc,
    ConcurrentGc,
    Retainers,
    Census,
    Exit,
    Total,
}

/// Each part with its name in a summary, and its keys in a machine-readable report.
const PARTS: [(Part, &str, &[&str]); 8] = [
    (Part::Init, "INIT", &["init"]),
    (Part::Mutator, "MUT", &["mut", "mutator"]),
    (Part::Gc, "GC", &["GC"]),
    (Part::ConcurrentGc, "CONC GC", &["nonmoving_concurrent"]),
    (Part::Retainers, "RP", &["rp"]),
    (Part::Census, "PROF", &["hc"]),
    (Part::Exit, "EXIT", &["exit"]),
    (Part::Total, "Total", &["total"]),
];

impl Part {
    pub(crate) fn all() -> impl Iterator<Item = Part> {
        PARTS.iter().map(|&(part, ..)| part)
    }

    pub(crate) fn name(self) -> &'static str {
        PARTS[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    Cpu,
    Elapsed,
}

#[derive(Debug, Default)]
pub(crate) struct Stats {
    /// In seconds, by part and clock, each with its line.
    times: [[Option<(Rounded, u64)>; 2]; PARTS.len()],
    pub(crate) allocated: Option<u64>,
    pub(crate) copied: Option<u64>,
    pub(crate) collections: Option<u64>,
    pub(crate) is_nonmoving: bool,
    /// The last of its lines that was read.
    pub(crate) last_line: u64,
    /// Its form, until the line that ends it. What looks like one after that is other output.
    unfinished: Option<Form>,
}

/// The forms that take several lines.
#[derive(Clone, Copy, Debug)]
enum Form {
    Summary,
    Pairs,
}

impl Stats {
    pub(crate) fn time(&self, part: Part, clock: Clock) -> Option<Rounded> {
        self.times[part as usize][clock as usize].map(|(time, _)| time)
    }

    pub(crate) fn line(&self, part: Part, clock: Clock) -> u64 {
        self.times[part as usize][clock as usize].map_or(self.last_line, |(_, line)| line)
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.unfinished.is_none()
    }

    /// The sum of those `parts` that the report has.
    pub(crate) fn sum(&self, parts: &[Part], clock: Clock) -> Rounded {
        let times = parts.iter().filter_map(|&part| self.time(part, clock));
        times.fold(Rounded::default(), |sum, time| sum + time)
    }

    fn set(&mut self, part: Part, clock: Clock, text: &str) -> Option<()> {
        self.times[part as usize][clock as usize] = Some((Rounded::parse(text)?, self.last_line));
        Some(())
    }
}

/// The reports of one file. It has several if a program forked, or runs were appended.
#[derive(Default)]
pub(crate) struct Reports {
    /// The first few, and the last.
    pub(crate) kept: Vec<Stats>,
    pub(crate) count: u64,
}

/// Takes a file line by line.
#[derive(Default)]
pub(super) struct StatsParser {
    pub(super) reports: Reports,
    /// The collections of the generations so far. Only the next line shows that they were all.
    collections: Option<u64>,
    /// The run of the last report.
    pub(super) run: Run,
    /// What may be the command line of the report to come.
    command: String,
    /// Whether that ends inside an argument, which then has a line break.
    is_in_quotes: bool,
}

impl StatsParser {
    pub(super) fn line(&mut self, line: &str, number: u64) -> Result<()> {
        let is_open = self.is_in_quotes && self.command.len() < limits::REPORT_LINE;
        if is_open || number == 1 || line.starts_with('\'') {
            if !is_open {
                self.command.clear();
            }
            // From GHC 8.10, the runtime quotes each argument as for a shell.
            let line = line.replace(r"'\''", "\"");
            continue_command(&mut self.command, &line)?;
            let is_odd = line.matches('\'').count() % 2 == 1;
            self.is_in_quotes = self.command.starts_with(" '") && is_open != is_odd;
        }
        self.figures(line, number)
            .context("the report has a malformed number, or a line of it is broken")
    }

    /// Gives `None` if the line is a report's, and has a malformed number.
    fn figures(&mut self, line: &str, number: u64) -> Option<()> {
        if let Some(bytes) = number_before(line, SUMMARY) {
            self.begin(bytes, Some(Form::Summary), number);
        } else if let Some(("bytes allocated", bytes)) = pair(line) {
            self.begin(count(bytes)?, Some(Form::Pairs), number);
        } else if let Some((_, report)) = line.split_once(ONE_LINE) {
            self.one_line(report, number)?;
        } else if let Some(stats) = self.reports.kept.last_mut()
            && let Some(form) = stats.unfinished
        {
            stats.last_line = number;
            match form {
                Form::Summary => summary_line(stats, &mut self.collections, line)?,
                Form::Pairs => pair_line(stats, line)?,
            }
        }
        Some(())
    }

    fn begin(&mut self, allocated: u64, unfinished: Option<Form>, last_line: u64) {
        // The runtime repeats the command line only when a flag sends the report to a file.
        let names_file =
            |flag: &String| matches!(flag.as_bytes(), [b'-', b's' | b'S' | b't', _, ..]);
        let command = Command::of_report(&std::mem::take(&mut self.command));
        self.run.command = command.filter(|command| command.flags.iter().any(names_file));
        (self.is_in_quotes, self.collections) = (false, None);
        self.reports.count += 1;
        self.reports.kept.truncate(limits::CASES_LISTED);
        self.reports.kept.push(Stats {
            allocated: Some(allocated),
            is_nonmoving: (self.run.command.iter()).any(|command| is_nonmoving(&command.flags)),
            last_line,
            unfinished,
            ..Stats::default()
        });
    }

    /// Reads `2530232 bytes, 3 GCs, ..., 0.003 MUT (0.008 elapsed), ... :ghc>>`.
    fn one_line(&mut self, report: &str, number: u64) -> Option<()> {
        let (report, _) = report.split_once(":ghc>>")?;
        let around = |name: &str| {
            let (before, after) = report.split_once(&format!(" {name}"))?;
            Some((before.rsplit(' ').next()?, after))
        };
        self.begin(count(around("bytes,")?.0)?, None, number);
        let stats = self.reports.kept.last_mut()?;
        stats.collections = Some(count(around("GCs,")?.0)?);
        for part in [Part::Init, Part::Mutator, Part::Gc] {
            let (cpu, rest) = around(&format!("{} (", part.name()))?;
            stats.set(part, Clock::Cpu, cpu)?;
            stats.set(part, Clock::Elapsed, rest.split_once(" elapsed)")?.0)?;
        }
        Some(())
    }
}

fn pair_line(stats: &mut Stats, line: &str) -> Option<()> {
    match pair(line) {
        Some(("num_GCs", value)) => stats.collections = Some(count(value)?),
        Some(("copied_bytes", value)) => stats.copied = Some(count(value)?),
        Some((key, value)) => {
            if let Some((part, clock)) = time_key(key) {
                stats.set(part, clock, value)?;
            }
        }
        None if line.trim_start().starts_with(']') => stats.unfinished = None,
        None => {}
    }
    Some(())
}

fn summary_line(stats: &mut Stats, collections: &mut Option<u64>, line: &str) -> Option<()> {
    let last_number = |text: &str| count(text.split_whitespace().next_back()?);
    if let Some((before, _)) = line.split_once(" bytes copied during GC") {
        stats.copied = Some(last_number(before)?);
    } else if let Some((before, _)) = line.split_once(" colls,") {
        *collections = Some(last_number(before)?.saturating_add(collections.unwrap_or(0)));
    } else if let Some((name, times)) = line.split_once(" time ")
        && let Some(&(part, ..)) = PARTS.iter().find(|(_, known, _)| *known == name.trim())
        && let Some((times, _)) = times.split_once(" elapsed)")
    {
        //   MUT     time    0.042s  (  1.921s elapsed)
        let (cpu, elapsed) = times.split_once('(')?;
        stats.set(part, Clock::Cpu, cpu.trim().strip_suffix('s')?)?;
        stats.set(part, Clock::Elapsed, elapsed.trim().strip_suffix('s')?)?;
        stats.collections = *collections;
        stats.unfinished.take_if(|_| part == Part::Total);
    }
    Some(())
}

/// What a key such as `mut_cpu_seconds` stands for.
fn time_key(key: &str) -> Option<(Part, Clock)> {
    let (name, clock) = match key.strip_suffix("_seconds")?.rsplit_once('_')? {
        (name, "cpu") => (name, Clock::Cpu),
        (name, "wall") => (name, Clock::Elapsed),
        _ => return None,
    };
    let &(part, ..) = PARTS.iter().find(|(.., keys)| keys.contains(&name))?;
    Some((part, clock))
}

/// The number before `words`. The program's own output may have left its last line open.
fn number_before(line: &str, words: &str) -> Option<u64> {
    let (before, _) = line.split_once(words)?;
    let mut pieces = before.rsplit(|next: char| !next.is_ascii_digit() && next != ',');
    count(pieces.next()?)
}

/// The strings of `("key", "value")`.
fn pair(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.rsplit_once("(\"")?.1.split_once("\", \"")?;
    Some((key, rest.split_once("\")")?.0))
}
