//! The report of `+RTS -s` or `+RTS -t --machine-readable`, among the program's own output.

use super::text::count;
use crate::io::limits;
use crate::profile::rounded::Rounded;
use crate::profile::run::{Command, Run};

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
    /// In seconds, by part and clock.
    times: [[Option<Rounded>; 2]; PARTS.len()],
    pub(crate) allocated: Option<u64>,
    pub(crate) copied: Option<u64>,
    pub(crate) collections: Option<u64>,
    pub(crate) is_nonmoving: bool,
}

impl Stats {
    pub(crate) fn time(&self, part: Part, clock: Clock) -> Option<Rounded> {
        self.times[part as usize][clock as usize]
    }

    /// The sum of those `parts` that the report has.
    pub(crate) fn sum(&self, parts: &[Part], clock: Clock) -> Rounded {
        let times = parts.iter().filter_map(|&part| self.time(part, clock));
        times.fold(Rounded::default(), |sum, time| sum + time)
    }

    fn set(&mut self, part: Part, clock: Clock, text: &str) -> Option<()> {
        self.times[part as usize][clock as usize] = Some(Rounded::parse(text)?);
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
    /// The command line of the report to come.
    next_command: Option<Command>,
    /// Whether the summary has ended. Lines that look like one's are then the program's own output.
    is_over: bool,
    has_begun: bool,
}

impl StatsParser {
    /// Gives `None` if the line is a report's, and has a malformed number.
    pub(super) fn line(&mut self, line: &str) -> Option<()> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if is_first || (self.is_over && line.starts_with('\'')) {
            // The runtime repeats the command line only when a flag sends the report to a file.
            let names_file =
                |flag: &String| matches!(flag.as_bytes(), [b'-', b's' | b'S' | b't', _, ..]);
            self.next_command =
                Command::of_report(line).filter(|line| line.flags.iter().any(names_file));
        }
        if let Some(bytes) = number_before(line, " bytes allocated in the heap") {
            self.begin(bytes);
            Some(())
        } else if let Some((key, value)) = pair(line) {
            self.pair(key, value)
        } else {
            self.summary_line(line)
        }
    }

    fn begin(&mut self, allocated: u64) {
        (self.is_over, self.collections) = (false, None);
        self.run.command = self.next_command.take();
        let mut flags = self.run.command.iter().flat_map(|command| &command.flags);
        self.reports.count += 1;
        self.reports.kept.truncate(limits::CASES_LISTED);
        self.reports.kept.push(Stats {
            allocated: Some(allocated),
            is_nonmoving: flags.any(|flag| flag == "-xn" || flag == "--nonmoving-gc"),
            ..Stats::default()
        });
    }

    fn pair(&mut self, key: &str, value: &str) -> Option<()> {
        if key == "bytes allocated" {
            self.begin(count(value)?);
            self.is_over = true;
        }
        match (self.reports.kept.last_mut(), key, time_key(key)) {
            (Some(stats), "num_GCs", _) => stats.collections = Some(count(value)?),
            (Some(stats), "copied_bytes", _) => stats.copied = Some(count(value)?),
            (Some(stats), _, Some((part, clock))) => stats.set(part, clock, value)?,
            _ => {}
        }
        Some(())
    }

    fn summary_line(&mut self, line: &str) -> Option<()> {
        let Some(stats) = self.reports.kept.last_mut().filter(|_| !self.is_over) else {
            return Some(());
        };
        let last_number = |text: &str| count(text.split_whitespace().next_back()?);
        if let Some((before, _)) = line.split_once(" bytes copied during GC") {
            stats.copied = Some(last_number(before)?);
        } else if let Some((before, _)) = line.split_once(" colls,") {
            let so_far = self.collections.unwrap_or(0);
            self.collections = Some(last_number(before)?.saturating_add(so_far));
        } else if let Some((name, times)) = line.split_once(" time ")
            && let Some(&(part, ..)) = PARTS.iter().find(|(_, known, _)| *known == name.trim())
            && let Some((times, _)) = times.split_once(" elapsed)")
        {
            //   MUT     time    0.042s  (  1.921s elapsed)
            let (cpu, elapsed) = times.split_once('(')?;
            stats.set(part, Clock::Cpu, cpu.trim().strip_suffix('s')?)?;
            stats.set(part, Clock::Elapsed, elapsed.trim().strip_suffix('s')?)?;
            stats.collections = self.collections;
            self.is_over = part == Part::Total;
        }
        Some(())
    }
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
