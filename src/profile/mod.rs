//! Holds a run's log, `.prof`, `.hp` and statistics against themselves and each other.
//!
//! People paste comparisons into tickets, so none has a command line, or text that only the log has.

mod compare;
mod comparison;
mod log;
mod prof;
mod read;
pub(crate) mod render;
mod run;
mod stacks;
mod tree;

use std::io;

use anyhow::{Context, Result, bail};

use self::compare::heap::Heap;
use self::compare::{profiles, ticks, time};
use self::comparison::{Cases, Comparison, Section};
use self::log::Log;
use self::prof::Profile;
use self::read::Text;
use self::read::stats::Reports;
use self::run::Run;
use self::stacks::Stacks;
use crate::io::input::Input;

/// What the comparisons found.
#[derive(Default)]
pub(crate) struct Report {
    /// The name and kind of each file.
    files: Vec<(String, Option<&'static str>)>,
    sections: Vec<Section>,
    /// The log's ticks, if it has any.
    stacks: Option<Stacks>,
    /// The profile, if there is just one.
    profile: Option<Profile>,
}

struct File<T> {
    name: String,
    run: Run,
    content: T,
}

/// The files by kind. The log is read last, beside the heap profile.
#[derive(Default)]
struct Files {
    log: Option<Input>,
    heap: Option<File<Heap<'static>>>,
    reports: Vec<File<Box<Reports>>>,
    profiles: Vec<File<Profile>>,
}

/// Makes every comparison that the files allow. It fails only if one cannot be read, or if
/// there are too many of a kind.
pub(crate) fn crosscheck(inputs: Vec<Input>) -> Result<Report> {
    let mut report = Report::default();
    let mut files = Files::default();
    for input in inputs {
        let name = input.name().to_owned();
        let kind = report.take_in(input, &mut files)?;
        report.files.push((name, kind));
    }
    let log = files.log.take().map(|input| {
        let name = input.name().to_owned();
        let heap = files.heap.as_mut().map(|heap| &mut heap.content);
        let content = Log::read(input, heap).with_context(|| format!("cannot read {name}"))?;
        let run = content.run.clone();
        anyhow::Ok(File { name, run, content })
    });
    let mut log = log.transpose()?;
    // To give a log alone is to ask for its call tree, names and all.
    if let Some(log) = log.as_mut().filter(|_| report.files.len() > 1) {
        let profiles = files.profiles.iter();
        let known = profiles.flat_map(|file| &file.content.tree.centres);
        log.content.stacks.withhold_all_but(&known.collect());
    }
    report.compare(log, files)?;
    Ok(report)
}

impl Report {
    pub(crate) fn contradictions(&self) -> usize {
        self.comparisons()
            .filter(|comparison| comparison.fails())
            .count()
    }

    fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        self.sections
            .iter()
            .flat_map(|section| &section.comparisons)
    }

    fn add(
        &mut self,
        topic: &'static str,
        files: &[&str],
        columns: [&'static str; 2],
        comparisons: Vec<Comparison>,
    ) {
        self.sections.push(Section {
            topic,
            files: files.iter().map(|&file| file.to_owned()).collect(),
            columns,
            comparisons,
        });
    }

    /// Puts a file with its kind, and names that, if it is of any.
    fn take_in(&mut self, input: Input, files: &mut Files) -> Result<Option<&'static str>> {
        let name = input.name().to_owned();
        // Up to GHC 9.0, a restarted log has a block marker before this.
        if memchr::memmem::find(input.head(), b"hdrbhetb").is_some() {
            if let Some(other) = files.log.replace(input) {
                bail!(
                    "{} and {name} are both eventlogs; give the files of one run",
                    other.name()
                );
            }
            return Ok(Some(crate::tools::jsonl::EVENTLOG));
        }
        match read::read(input) {
            Ok((Text::Stats(content), run)) => {
                files.reports.push(File { name, run, content });
                Ok(Some("stats"))
            }
            Ok((Text::Profile(_), _)) if files.profiles.len() == 2 => {
                bail!("{name} is a third profile; give at most two")
            }
            Ok((Text::Profile(content), run)) => {
                files.profiles.push(File { name, run, content });
                Ok(Some("prof"))
            }
            Ok((Text::Heap(file), run)) => {
                if let Some(other) = &files.heap {
                    bail!(
                        "{} and {name} are both heap profiles; give the files of one run",
                        other.name
                    );
                }
                let content = Heap::new(file);
                files.heap = Some(File { name, run, content });
                Ok(Some("hp"))
            }
            Ok((Text::Retainers, _)) => {
                let ticks = Comparison::of("ticks", "ticks")
                    .note("the file lists retainer sets, and has no time profile");
                self.add("cost centres", &[&name], ["", ""], vec![ticks]);
                Ok(Some("retainers"))
            }
            Err(error) => self.refuse(&name, error).map(|()| None),
        }
    }

    /// Reports a malformed file as a fault. A failure of the system is passed on.
    fn refuse(&mut self, name: &str, error: anyhow::Error) -> Result<()> {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.raw_os_error().is_some())
        {
            return Err(error.context(format!("cannot read {name}")));
        }
        let readable = Comparison::of("readable", "readable").holds(false);
        self.add(
            "files",
            &[name],
            ["", ""],
            vec![readable.note(format!("{error:#}"))],
        );
        Ok(())
    }

    /// Says whether two files can be of one run, and reports them if not.
    fn is_one_run(&mut self, one: (&str, &Run), two: (&str, &Run)) -> bool {
        let Some(reason) = one.1.differs_from(two.1) else {
            return true;
        };
        let same = Comparison::of("same-run", "same run").holds(false);
        let same = same.note(format!("these files are of different runs: {reason}"));
        self.add("files", &[one.0, two.0], ["", ""], vec![same]);
        false
    }

    fn compare(&mut self, log: Option<File<Log>>, files: Files) -> Result<()> {
        let Files {
            heap,
            reports,
            mut profiles,
            ..
        } = files;
        if let Some(log) = &log {
            self.damage(log);
        }
        // Of two profiles, at most one is of the run that the other files are of.
        let others = log
            .iter()
            .map(File::label)
            .chain(reports.iter().map(File::label));
        let anchor = others.chain(heap.iter().map(File::label)).next();
        let anchor = anchor.map(|(name, run)| (name.to_owned(), run.clone()));
        let fits = |run: &Run| {
            anchor
                .as_ref()
                .is_none_or(|(_, anchor)| anchor.differs_from(run).is_none())
        };
        let own = profiles
            .iter()
            .position(|profile| fits(&profile.run))
            .unwrap_or(0);
        let partner = |report: &mut Report, file: (&str, &Run)| {
            let (name, run) = anchor.as_ref()?;
            report
                .is_one_run((name, run), file)
                .then_some(log.as_ref()?)
        };

        for stats in &reports {
            self.add(
                "time",
                &[&stats.name],
                ["parts", "total"],
                time::within_reports(&stats.content),
            );
            if let Some(log) = partner(self, stats.label()) {
                let comparisons = time::against_log(&log.content, &stats.content.last);
                self.add(
                    "time",
                    &[&log.name, &stats.name],
                    ["log", "report"],
                    comparisons,
                );
            }
        }
        for (index, profile) in profiles.iter().enumerate() {
            let comparisons = ticks::within_profile(&profile.content);
            self.add(
                "cost centres",
                &[&profile.name],
                ["stacks", "total"],
                comparisons,
            );
            if index == own
                && let Some(log) = partner(self, profile.label())
            {
                let comparisons = ticks::against_log(&log.content, &profile.content);
                self.add(
                    "cost centres",
                    &[&log.name, &profile.name],
                    ["log", "profile"],
                    comparisons,
                );
            }
        }
        if let [one, two] = &profiles[..] {
            let comparisons =
                profiles::between([one, two].map(|file| (&file.name[..], &file.content)));
            self.add(
                "two profiles",
                &[&one.name, &two.name],
                ["first", "second"],
                comparisons,
            );
        }
        if let Some(heap) = heap {
            let (names, comparisons) = match partner(self, heap.label()) {
                Some(log) => (
                    vec![&log.name[..], &heap.name],
                    heap.content.finish(&log.content),
                ),
                None => (vec![&heap.name[..]], heap.content.alone()),
            };
            match comparisons {
                Ok(comparisons) => self.add("heap", &names, ["log", ".hp"], comparisons),
                Err(error) => self.refuse(&heap.name, error)?,
            }
        }
        self.stacks = log.map(|log| log.content.stacks).filter(Stacks::has_ticks);
        self.profile = profiles
            .pop()
            .filter(|_| profiles.is_empty())
            .map(|file| file.content);
        Ok(())
    }

    fn damage(&mut self, log: &File<Log>) {
        let mut errors = Cases::default();
        for finding in log.content.damage.iter().map(|finding| &finding.first) {
            errors.add(|| {
                format!(
                    "at offset {}: {} [{}]",
                    finding.offset, finding.message, finding.code
                )
            });
        }
        if errors.count > 0 {
            let whole = Comparison::of("undamaged", "undamaged")
                .holds(false)
                .listing(errors);
            let whole = whole.note("`evlog check` says more, and `evlog repair` mends what it can");
            self.add("files", &[&log.name], ["", ""], vec![whole]);
        }
    }
}

impl<T> File<T> {
    fn label(&self) -> (&str, &Run) {
        (&self.name, &self.run)
    }
}
