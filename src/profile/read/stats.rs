//! The report of `+RTS -s` or `+RTS -t --machine-readable`, among whatever else the program printed.

use super::{count, decimal};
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

/// Seconds as they were printed, or a sum of such.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Time {
    pub(crate) seconds: f64,
    /// The most that printing can have changed them.
    pub(crate) rounding: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Stats {
    times: [[Option<Time>; 2]; PARTS.len()],
    pub(crate) allocated: Option<u64>,
    pub(crate) copied: Option<u64>,
    pub(crate) collections: Option<u64>,
    pub(crate) is_nonmoving: bool,
}

impl Stats {
    pub(crate) fn time(&self, part: Part, clock: Clock) -> Option<Time> {
        self.times[part as usize][clock as usize]
    }

    /// The sum of those `parts` that the report has.
    pub(crate) fn sum(&self, parts: &[Part], clock: Clock) -> Time {
        let times = parts.iter().filter_map(|&part| self.time(part, clock));
        times.fold(Time::default(), |sum, time| Time {
            seconds: sum.seconds + time.seconds,
            rounding: sum.rounding + time.rounding,
        })
    }

    fn set(&mut self, part: Part, clock: Clock, text: &str) {
        let time = decimal(text).map(|(seconds, rounding)| Time { seconds, rounding });
        self.times[part as usize][clock as usize] = time;
    }
}

/// Takes a file line by line. Of several reports it keeps the last.
#[derive(Default)]
pub(super) struct StatsParser {
    stats: Option<Stats>,
    /// The collections of the generations so far. Only the next line shows that they were all.
    collections: Option<u64>,
    command: Option<Command>,
    /// Whether lines that look like a summary's can only be the program's own.
    is_over: bool,
    has_begun: bool,
}

impl StatsParser {
    pub(super) fn line(&mut self, line: &str) {
        if !std::mem::replace(&mut self.has_begun, true) {
            // The runtime repeats the command line only when a flag sends the report to a file.
            let names_file = |flag: &String| {
                flag.len() > 2
                    && ["-s", "-S", "-t"]
                        .iter()
                        .any(|start| flag.starts_with(start))
            };
            self.command =
                Command::of_report(line).filter(|line| line.flags.iter().any(names_file));
        }
        if let Some(bytes) = number_before(line, " bytes allocated in the heap") {
            self.begin(bytes);
        } else if let Some((key, value)) = pair(line) {
            self.pair(key, value);
        } else {
            self.summary_line(line);
        }
    }

    fn begin(&mut self, allocated: u64) {
        (self.is_over, self.collections) = (false, None);
        self.stats = Some(Stats {
            allocated: Some(allocated),
            ..Stats::default()
        });
    }

    fn pair(&mut self, key: &str, value: &str) -> Option<()> {
        if key == "bytes allocated" {
            self.begin(count(value)?);
            self.is_over = true;
        }
        let stats = self.stats.as_mut()?;
        match key {
            "num_GCs" => stats.collections = count(value),
            "copied_bytes" => stats.copied = count(value),
            _ => {
                let (name, clock) = match key.strip_suffix("_seconds")?.rsplit_once('_')? {
                    (name, "cpu") => (name, Clock::Cpu),
                    (name, "wall") => (name, Clock::Elapsed),
                    _ => return None,
                };
                let &(part, ..) = PARTS.iter().find(|(.., keys)| keys.contains(&name))?;
                stats.set(part, clock, value);
            }
        }
        Some(())
    }

    fn summary_line(&mut self, line: &str) -> Option<()> {
        let stats = self.stats.as_mut().filter(|_| !self.is_over)?;
        if let Some(bytes) = number_before(line, " bytes copied during GC") {
            stats.copied = Some(bytes);
        } else if let Some(collections) = number_before(line, " colls,") {
            self.collections = Some(collections.saturating_add(self.collections.unwrap_or(0)));
        } else {
            //   MUT     time    0.042s  (  1.921s elapsed)
            let (name, times) = line.split_once(" time ")?;
            let &(part, ..) = PARTS.iter().find(|(_, known, _)| *known == name.trim())?;
            let (cpu, elapsed) = times.split_once("s elapsed)")?.0.split_once('(')?;
            stats.set(part, Clock::Cpu, cpu.trim().strip_suffix('s')?);
            stats.set(part, Clock::Elapsed, elapsed.trim());
            stats.collections = self.collections;
            self.is_over = part == Part::Total;
        }
        Some(())
    }

    pub(super) fn finish(self) -> Option<(Stats, Run)> {
        let mut stats = self.stats?;
        let mut flags = self.command.iter().flat_map(|command| &command.flags);
        stats.is_nonmoving = flags.any(|flag| flag == "-xn" || flag == "--nonmoving-gc");
        let run = Run {
            command: self.command,
            date: None,
        };
        Some((stats, run))
    }
}

/// The number before `words`. The program's own output may have left its last line open.
fn number_before(line: &str, words: &str) -> Option<u64> {
    let (before, _) = line.split_once(words)?;
    count(
        before
            .rsplit(|next: char| !next.is_ascii_digit() && next != ',')
            .next()?,
    )
}

/// The strings of `("key", "value")`.
fn pair(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.rsplit_once("(\"")?.1.split_once("\", \"")?;
    Some((key, rest.split_once("\")")?.0))
}
