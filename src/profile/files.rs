//! Sorts the given files by kind, and decides which are compared with which.

use anyhow::{Context, Error, Result, bail, ensure};

use super::censuses::Censuses;
use super::compare::{heap, profiles, ticks, time};
use super::comparison::{Cases, Comparison};
use super::log::Log;
use super::prof::Profile;
use super::read::stats::Reports;
use super::read::{self, Contents, read};
use super::results::{Heading, Results};
use super::run::Run;
use super::stacks::Stacks;
use crate::io::input::Input;

const FILES: Heading = Heading("files", ["", ""]);
const REPORT: Heading = Heading("time", ["parts", "total"]);
const LOG_AND_REPORT: Heading = Heading("time", ["log", "report"]);
const PROFILE: Heading = Heading("cost centres", ["stacks", "total"]);
const LOG_AND_PROFILE: Heading = Heading("cost centres", ["log", "profile"]);
const TWO_PROFILES: Heading = Heading("two profiles", ["first", "second"]);
const HEAP: Heading = Heading("heap", ["found", ""]);
const LOG_AND_HEAP: Heading = Heading("heap", ["log", ".hp"]);

/// A file's name, and what it says about the run that wrote it.
#[derive(Clone)]
struct Origin {
    name: String,
    run: Run,
}

#[derive(Default)]
struct Files {
    /// It is read last, in step with the heap profile.
    log: Option<Input>,
    heap: Option<(Origin, Censuses)>,
    reports: Vec<(Origin, Reports)>,
    profiles: Vec<(Origin, Profile)>,
    results: Results,
}

/// Makes every comparison that the files allow. It fails only if one cannot be read, or if
/// there are too many of a kind.
pub(crate) fn crosscheck(inputs: Vec<Input>) -> Result<Results> {
    let mut files = Files::default();
    for input in inputs {
        let name = input.name().to_owned();
        let format = files.add(name.clone(), input)?;
        files.results.files.push((name, format));
    }
    let log = files.log.take().map(|input| files.read_log(input));
    files.compare(log.transpose()?)
}

impl Files {
    /// Puts a file with those of its format, and names that format, if it has one.
    fn add(&mut self, name: String, input: Input) -> Result<Option<&'static str>> {
        // Up to GHC 9.0, a restarted log has a block marker before this.
        if memchr::memmem::find(input.head(), b"hdrbhetb").is_some() {
            if let Some(other) = self.log.replace(input) {
                let other = other.name();
                bail!("{other} and {name} are both eventlogs; give the files of one run");
            }
            return Ok(Some("eventlog"));
        }
        let (contents, run) = match read(input) {
            Ok(read) => read,
            Err(error) => return unreadable(&name, error, &mut self.results).map(|()| None),
        };
        let format = contents.format();
        match contents {
            Contents::Stats(reports) => self.reports.push((Origin { name, run }, reports)),
            Contents::Profile(profile) => {
                let has_room = self.profiles.len() < 2;
                ensure!(has_room, "{name} is a third profile; give at most two");
                self.profiles.push((Origin { name, run }, profile));
            }
            Contents::Heap(file) => {
                if let Some((Origin { name: other, .. }, _)) = &self.heap {
                    bail!("{other} and {name} are both heap profiles; give the files of one run");
                }
                self.heap = Some((Origin { name, run }, Censuses::new(file)));
            }
            Contents::Retainers => {
                let ticks = Comparison::of("ticks", "ticks")
                    .note("the file lists retainer sets, and has no time profile");
                self.results.add(PROFILE, &[&name], vec![ticks]);
            }
        }
        Ok(Some(format))
    }

    fn read_log(&mut self, input: Input) -> Result<(Origin, Log)> {
        let name = input.name().to_owned();
        let heap = self.heap.as_mut().map(|(_, censuses)| censuses);
        let mut log = Log::read(input, heap).with_context(|| format!("cannot read {name}"))?;
        // A log's names are private, unless it is the only file: then its call tree is the point.
        if self.results.files.len() > 1 {
            let trees = self.profiles.iter().map(|(_, profile)| &profile.tree);
            let known = trees.flat_map(|tree| &tree.centres).collect();
            log.stacks.withhold_all_but(&known);
        }
        if let Some(damage) = damage(&log) {
            self.results.add(FILES, &[&name], vec![damage]);
        }
        let run = log.run.clone();
        Ok((Origin { name, run }, log))
    }

    fn compare(mut self, log: Option<(Origin, Log)>) -> Result<Results> {
        let mut results = self.results;
        // Every file has to be of the same run as this one.
        let first = (log.as_ref().map(|(origin, _)| origin))
            .or(self.reports.first().map(|(origin, _)| origin))
            .or(self.heap.as_ref().map(|(origin, _)| origin))
            .cloned();
        let difference = |file: &Origin| first.as_ref()?.run.differs_from(&file.run);
        // The log to compare a file with. A file of another run has none, and is reported.
        let log_for = |file: &Origin, results: &mut Results| {
            let Some(reason) = difference(file) else {
                let (origin, log) = log.as_ref()?;
                return Some((origin.name.as_str(), log));
            };
            let same = Comparison::of("same-run", "same run")
                .contradicts(format!("these files are of different runs: {reason}"));
            results.add(FILES, &[&first.as_ref()?.name, &file.name], vec![same]);
            None
        };

        for (file, reports) in &self.reports {
            results.add(REPORT, &[&file.name], time::within_reports(reports));
            if let Some(((name, log), last)) = log_for(file, &mut results).zip(reports.kept.last())
            {
                let comparisons = time::against_log(log, last);
                results.add(LOG_AND_REPORT, &[name, &file.name], comparisons);
            }
        }
        // Of two profiles, only one can be of the same run as the other files.
        let mut origins = self.profiles.iter().map(|(origin, _)| origin);
        let own = origins.position(|file| difference(file).is_none());
        if let (Some(own), Some((_, log))) = (own, &log)
            && let Some(timing) = &mut self.profiles[own].1.timing
            && !timing.are_final
            && log.covers_whole_run()
            && log.capabilities > 0
        {
            (timing.capabilities, timing.are_final) = (log.capabilities.into(), true);
        }
        for (index, (file, profile)) in self.profiles.iter().enumerate() {
            results.add(PROFILE, &[&file.name], ticks::within_profile(profile));
            if index == own.unwrap_or(0)
                && let Some((name, log)) = log_for(file, &mut results)
            {
                let comparisons = ticks::against_log(log, profile);
                results.add(LOG_AND_PROFILE, &[name, &file.name], comparisons);
            }
        }
        if let [(one, first), (two, second)] = &self.profiles[..] {
            let comparisons = profiles::between([(&one.name, first), (&two.name, second)]);
            results.add(TWO_PROFILES, &[&one.name, &two.name], comparisons);
        } else {
            results.profile = self.profiles.pop().map(|(_, profile)| profile);
        }
        if let Some((file, mut censuses)) = self.heap {
            let log = log_for(&file, &mut results);
            let against_log = log.map(|(name, log)| (name, heap::against_log(log, &mut censuses)));
            match (heap::within_profile(&mut censuses), against_log) {
                (Err(error), _) => unreadable(&file.name, error, &mut results)?,
                (Ok(own), Some((name, comparisons))) => {
                    results.add(HEAP, &[&file.name], own);
                    results.add(LOG_AND_HEAP, &[name, &file.name], comparisons);
                }
                (Ok(mut own), None) => {
                    let totals = censuses.hp_totals;
                    let note = format!("there is no log of this run; the file has {totals}");
                    own.push(Comparison::of("censuses", "censuses").note(note));
                    results.add(HEAP, &[&file.name], own);
                }
            }
        }
        results.stacks = log.map(|(_, log)| log.stacks).filter(Stacks::has_ticks);
        Ok(results)
    }
}

fn unreadable(name: &str, error: Error, results: &mut Results) -> Result<()> {
    let readable = read::unreadable(error).with_context(|| format!("cannot read {name}"))?;
    results.add(FILES, &[name], vec![readable]);
    Ok(())
}

/// A contradiction that lists the log's errors, if it has any.
fn damage(log: &Log) -> Option<Comparison> {
    let mut errors = Cases::default();
    for first in log.damage.iter() {
        let (offset, message, code) = (first.offset, &first.message, first.code);
        errors.add(|| format!("at offset {offset}: {message} [{code}]"));
    }
    (errors.count > 0).then(|| {
        let undamaged = Comparison::of("undamaged", "undamaged").listing(errors);
        undamaged.contradicts("`evlog check` says more, and `evlog repair` mends what it can")
    })
}
