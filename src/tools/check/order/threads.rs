//! The life of a thread across capabilities: created once, in one place at a time, finished last.

use std::io;
use std::ops::RangeInclusive;

use super::ids::{Full, Ids};
use super::mark::{Mark, stopped};
use super::spool::{List, Spool, Stint, Stints};
use crate::codec::event::Kind;
use crate::codec::frame::HEAD;
use crate::io::relay::on_both;
use crate::report::{Code, Findings};
use crate::tools::harmless::figure;

/// Threads share this many slots, by their ids.
const SLOTS: usize = 2048;

#[derive(Default)]
pub(super) struct Threads {
    creations: Spool,
    /// Those of even and of odd threads. No rule relates two threads, so each has a core to itself.
    runs: [Spool; 2],
}

impl Threads {
    #[inline]
    pub(super) fn created(&mut self, cap: usize, creation: Stint) {
        self.creations.push(cap, creation);
    }

    #[inline]
    pub(super) fn ran(&mut self, cap: usize, stint: Stint) {
        self.runs[half_of(stint.thread)].push(cap, stint);
    }

    /// The lists of a capability, by [`half_of`].
    pub(super) fn runs_on(&mut self, cap: usize) -> [&mut List; 2] {
        self.runs.each_mut().map(|runs| runs.list(cap))
    }

    /// Applies the rules, but not to runs that start at a `doubtful` time.
    pub(super) fn finish(self, doubtful: &RangeInclusive<u64>, findings: &mut Findings) {
        let Threads { creations, runs } = self;
        let created = check_creations(creations, findings);
        if let Err(error) = check_halves(runs, doubtful, findings).and(created) {
            let what =
                format_args!("threads across capabilities: a temporary file failed: {error}");
            stopped(0, what, findings);
        }
    }
}

#[inline]
pub(super) fn half_of(thread: u32) -> usize {
    thread as usize % 2
}

fn check_halves(
    [even, odd]: [Spool; 2],
    doubtful: &RangeInclusive<u64>,
    findings: &mut Findings,
) -> io::Result<()> {
    let mut halves = [even.finish()?, odd.finish()?];
    let capabilities = halves[0].capabilities().max(halves[1].capabilities());
    let check = |runs: &mut Stints| {
        let mut found = Findings::default();
        check_runs(runs, capabilities, doubtful, &mut found).map(|()| found)
    };
    let found = match halves.iter().all(Stints::is_stored) {
        true => on_both(&mut halves, check),
        false => halves.each_mut().map(check),
    };
    found
        .into_iter()
        .try_for_each(|half| half.map(|found| findings.absorb(found)))
}

fn check_creations(creations: Spool, findings: &mut Findings) -> io::Result<()> {
    let mut creations = creations.finish()?;
    let mut created = Ids::default();
    let mut repeats = Repeats::new(Code::THREAD_CREATED_TWICE);
    creations.merge(|_, &creation| match created.insert(creation.thread) {
        Ok(true) => {}
        Ok(false) => repeats.add(creation),
        Err(Full) => too_many(creation, findings),
    })?;
    let Some(second) = repeats.first() else {
        return Ok(());
    };
    let mut first = None;
    creations.merge(|_, &creation| {
        if creation.thread == second.thread {
            first.get_or_insert(start_of(creation, Kind::CreateThread));
        }
    })?;
    repeats.report(Kind::CreateThread, "is created again", first, findings);
    Ok(())
}

fn check_runs(
    runs: &mut Stints,
    capabilities: usize,
    doubtful: &RangeInclusive<u64>,
    findings: &mut Findings,
) -> io::Result<()> {
    if runs.capabilities() == 0 {
        return Ok(());
    }
    let mut latest = vec![None; capabilities];
    // Until when some thread of a slot runs. Only before that need the capabilities be searched.
    let mut busy_until = Box::new([0; SLOTS]);
    let mut finished = Ids::default();
    let mut last_finish = 0;
    let mut repeats = Repeats::new(Code::RUN_AFTER_FINISH);
    runs.merge(|cap, stint| {
        if doubtful.contains(&stint.start) {
            return;
        }
        let busy_until = &mut busy_until[stint.thread as usize / 2 % SLOTS];
        if stint.start < *busy_until && overlaps(cap, stint, &mut latest, findings) {
            return finished.remove(stint.thread);
        }
        *busy_until = stint.end.max(*busy_until);
        latest[cap] = Some(Running {
            thread: stint.thread,
            start: start_of(*stint, Kind::RunThread),
            end: stint.end,
        });
        // On a coarse clock, runs that take no time at the same instant have no known order.
        let is_excused = || stint.end == last_finish || (latest.len() == 1 && is_requeued(stint));
        if finished.contains(stint.thread) && !is_excused() {
            finished.remove(stint.thread);
            repeats.add(*stint);
        } else if stint.finishes {
            last_finish = stint.start;
            if finished.insert(stint.thread).is_err() {
                too_many(*stint, findings);
            }
        }
    })?;
    let Some(late) = repeats.first() else {
        return Ok(());
    };
    let mut finish = None;
    runs.merge(|_, stint| {
        if stint.thread == late.thread && stint.finishes {
            finish.get_or_insert(Mark::new(Kind::StopThread, stint.end_offset, stint.end));
        }
    })?;
    repeats.report(
        Kind::RunThread,
        "runs after it has finished",
        finish,
        findings,
    );
    Ok(())
}

/// Whether a run does nothing but finish. The non-threaded runtime cannot return from a callback
/// while a later one is in progress, so until then it runs the finished thread again and again.
fn is_requeued(stint: &Stint) -> bool {
    let run_thread = (HEAD + size_of::<u32>()) as u64;
    stint.finishes && stint.end_offset - stint.start_offset == run_thread
}

/// The thread that last ran on a capability.
#[derive(Clone, Copy)]
struct Running {
    thread: u32,
    start: Mark,
    end: u64,
}

/// Reports `stint` if its thread is running elsewhere, going by each capability's `latest` stint.
#[cold]
fn overlaps(
    cap: usize,
    stint: &Stint,
    latest: &mut [Option<Running>],
    findings: &mut Findings,
) -> bool {
    let Some((other, rival)) = (0..).zip(latest).find_map(|(other, run)| {
        let is_rival = |run: &mut Running| run.thread == stint.thread && run.end > stint.start;
        Some((other, run.take_if(is_rival)?))
    }) else {
        return false;
    };
    let (thread, [start, end]) = (stint.thread, [stint.start, rival.end].map(figure));
    start_of(*stint, Kind::RunThread).breaks(
        Code::THREAD_ON_TWO_CAPABILITIES,
        format_args!(
            "thread {thread} runs on capability {cap} at {start} ns, \
             but on capability {other} until {end} ns"
        ),
        Some(rival.start),
        findings,
    );
    true
}

/// The breaches of a rule that keeps one bit for a thread. The event that the first of them
/// contradicts takes another merge to find, so they are reported after that.
struct Repeats {
    code: Code,
    kept: Vec<Stint>,
    more: u64,
}

impl Repeats {
    fn new(code: Code) -> Repeats {
        Repeats {
            code,
            kept: Vec::new(),
            more: 0,
        }
    }

    #[cold]
    fn add(&mut self, stint: Stint) {
        if self.kept.len() < crate::io::limits::OFFSETS_PER_CODE {
            self.kept.push(stint);
        } else {
            self.more += 1;
        }
    }

    fn first(&self) -> Option<Stint> {
        self.kept.first().copied()
    }

    fn report(&self, kind: Kind, what: &str, earlier: Option<Mark>, findings: &mut Findings) {
        // Those that were not kept are only counted, whatever their offset.
        let counted = (0..self.more).filter_map(|_| self.kept.last());
        for &stint in self.kept.iter().chain(counted) {
            let message = format_args!("thread {} {what}", stint.thread);
            start_of(stint, kind).breaks(self.code, message, earlier, findings);
        }
    }
}

fn start_of(stint: Stint, kind: Kind) -> Mark {
    Mark::new(kind, stint.start_offset, stint.start)
}

fn too_many(stint: Stint, findings: &mut Findings) {
    let what = format_args!("the lives of all threads: their ids are too many, or too scattered");
    stopped(stint.start_offset, what, findings);
}

#[cfg(test)]
mod tests {
    use super::{Code, Findings, Stint, Threads};

    #[test]
    fn findings_about_even_and_odd_threads_are_joined() {
        let mut threads = Threads::default();
        let stint = |thread, start: u64| Stint {
            thread,
            start,
            end: start + 5,
            start_offset: start,
            end_offset: start + 1,
            finishes: false,
        };
        // Enough for each half to have a core to itself.
        (0..10_000).for_each(|index| threads.ran(0, stint(index % 4, u64::from(index) * 10)));
        for (thread, start) in [(3, 31), (0, 401), (1, 90_011)] {
            threads.ran(1, stint(thread, start));
        }
        let mut findings = Findings::default();
        threads.finish(&(u64::MAX..=u64::MAX), &mut findings);
        let found = findings.get(Code::THREAD_ON_TWO_CAPABILITIES).unwrap();
        assert_eq!(
            (found.count, &found.offsets[..]),
            (3, &[31, 401, 90_011][..])
        );
        assert!(found.first.message.starts_with("thread 3 runs"));
    }
}
