//! The life of a thread across capabilities: created once, in one place at a time, finished last.

use std::io;
use std::ops::RangeInclusive;

use super::event_ref::{EventRef, report_incomplete};
use super::ids::Ids;
use super::runs::{List, Run, RunLists, StoredRuns};
use crate::codec::event::Kind;
use crate::codec::frame::HEAD;
use crate::io::relay::on_both;
use crate::report::{Code, Findings};
use crate::tools::harmless::figure;

/// The size of a table in which threads share slots, by their ids.
const SLOTS: usize = 2048;

#[derive(Default)]
pub(super) struct Threads {
    pub(super) creations: RunLists,
    /// The runs of even and of odd threads. No rule relates two threads, so each half can be
    /// checked on a core of its own.
    halves: [RunLists; 2],
}

impl Threads {
    #[inline]
    pub(super) fn ran(&mut self, cap: usize, run: Run) {
        self.halves[half_of(run.thread)].push(cap, run);
    }

    /// The lists of a capability, by [`half_of`].
    pub(super) fn runs_on(&mut self, cap: usize) -> [&mut List; 2] {
        self.halves.each_mut().map(|half| half.list(cap))
    }

    /// Applies the rules, but not to runs that start at an `unreliable` time.
    pub(super) fn finish(self, unreliable: &RangeInclusive<u64>, findings: &mut Findings) {
        let created = check_creations(self.creations, findings);
        if let Err(error) = check_halves(self.halves, unreliable, findings).and(created) {
            let what =
                format_args!("threads across capabilities: a temporary file failed: {error}");
            report_incomplete(0, what, findings);
        }
    }
}

pub(super) fn half_of(thread: u32) -> usize {
    thread as usize % 2
}

fn check_creations(creations: RunLists, findings: &mut Findings) -> io::Result<()> {
    let (creations, mut created) = (creations.finish()?, Ids::default());
    creations.merge(|_, again| match created.insert(again.thread) {
        Some(true) => {}
        Some(false) => findings.add_with(Code::THREAD_CREATED_TWICE, again.start_offset, |new| {
            let event = |run: Run| run.start_event(Kind::CreateThread);
            let first = creations.find(|first| first.thread == again.thread);
            let message = format!("thread {} is created again", again.thread);
            event(*again).describe(first.map(event), new(message))
        }),
        None => report_too_many(again, findings),
    })
}

fn check_halves(
    [even, odd]: [RunLists; 2],
    unreliable: &RangeInclusive<u64>,
    findings: &mut Findings,
) -> io::Result<()> {
    let mut halves = [even.finish()?, odd.finish()?];
    let capabilities = halves[0].capabilities().max(halves[1].capabilities());
    let check = |runs: &mut StoredRuns| check_runs(runs, capabilities, unreliable);
    let found = match halves.iter().all(|half| half.are_many) {
        true => on_both(&mut halves, check),
        false => halves.each_mut().map(check),
    };
    for half in found {
        findings.absorb(half?);
    }
    Ok(())
}

fn check_runs(
    runs: &StoredRuns,
    capabilities: usize,
    unreliable: &RangeInclusive<u64>,
) -> io::Result<Findings> {
    let mut findings = Findings::default();
    let mut latest = vec![None; capabilities];
    // When the last run of any thread in a slot ends. A run that starts later cannot overlap one.
    let mut busy_until = Box::new([0; SLOTS]);
    let (mut finished, mut last_finish) = (Ids::default(), 0);
    runs.merge(|cap, run| {
        if unreliable.contains(&run.start) {
            return;
        }
        let busy_until = &mut busy_until[run.thread as usize / 2 % SLOTS];
        if run.start < *busy_until && overlaps(cap, run, &mut latest, &mut findings) {
            return finished.remove(run.thread);
        }
        *busy_until = run.end.max(*busy_until);
        latest[cap] = Some(Latest {
            thread: run.thread,
            start: run.start_event(Kind::RunThread),
            end: run.end,
        });
        // On a coarse clock, runs that take no time at the same instant have no known order.
        let is_excused = || run.end == last_finish || (capabilities == 1 && is_requeued(run));
        if finished.contains(run.thread) && !is_excused() {
            finished.remove(run.thread);
            report_run_after_finish(run, runs, &mut findings);
        } else if run.finishes {
            last_finish = run.start;
            if finished.insert(run.thread).is_none() {
                report_too_many(run, &mut findings);
            }
        }
    })?;
    Ok(findings)
}

/// Whether a run does nothing but finish. The non-threaded runtime cannot return from a callback
/// while a later one is in progress, so until then it runs the finished thread again and again.
fn is_requeued(run: &Run) -> bool {
    let run_thread = (HEAD + size_of::<u32>()) as u64;
    run.finishes && run.end_offset - run.start_offset == run_thread
}

/// The latest run on a capability. Copying the whole [`Run`] instead, just after it was decoded
/// field by field, stalls the processor and makes `check` 10% slower.
#[derive(Clone, Copy)]
struct Latest {
    thread: u32,
    start: EventRef,
    end: u64,
}

/// Reports `run` if the `latest` run of some capability has its thread, and has not ended.
#[cold]
fn overlaps(cap: usize, run: &Run, latest: &mut [Option<Latest>], findings: &mut Findings) -> bool {
    let is_open = |other: &mut Latest| other.thread == run.thread && other.end > run.start;
    let mut others = latest.iter_mut().enumerate();
    let Some((other_cap, other)) =
        others.find_map(|(cap, last)| Some((cap, last.take_if(is_open)?)))
    else {
        return false;
    };
    let (thread, [start, end]) = (run.thread, [run.start, other.end].map(figure));
    let message = format_args!(
        "thread {thread} runs on capability {cap} at {start} ns, \
         but on capability {other_cap} until {end} ns"
    );
    let (here, earlier) = (run.start_event(Kind::RunThread), Some(other.start));
    here.report(Code::THREAD_ON_TWO_CAPABILITIES, message, earlier, findings);
    true
}

/// The rule keeps one bit for each thread, so the event that it cites takes another merge to find.
/// That happens only for the first finding, since the others are just counted.
#[cold]
fn report_run_after_finish(run: &Run, runs: &StoredRuns, findings: &mut Findings) {
    findings.add_with(Code::RUN_AFTER_FINISH, run.start_offset, |new| {
        let last = runs.find(|last| last.thread == run.thread && last.finishes);
        let message = format!("thread {} runs after it has finished", run.thread);
        let here = run.start_event(Kind::RunThread);
        here.describe(last.as_ref().map(Run::stop_event), new(message))
    });
}

fn report_too_many(run: &Run, findings: &mut Findings) {
    let what = format_args!("the lives of all threads: their ids are too many, or too scattered");
    report_incomplete(run.start_offset, what, findings);
}

#[cfg(test)]
mod tests {
    use super::{Code, Findings, Run, Threads};

    #[test]
    fn findings_about_even_and_odd_threads_are_joined() {
        let mut threads = Threads::default();
        let run = |thread, start: u64| Run {
            thread,
            start,
            end: start + 5,
            start_offset: start,
            end_offset: start + 1,
            finishes: false,
        };
        // Enough for each half to have a core to itself.
        (0..10_000).for_each(|index| threads.ran(0, run(index % 4, u64::from(index) * 10)));
        for (thread, start) in [(3, 31), (0, 401), (1, 90_011)] {
            threads.ran(1, run(thread, start));
        }
        let mut findings = Findings::default();
        threads.finish(&(u64::MAX..=u64::MAX), &mut findings);
        let found = findings.get(Code::THREAD_ON_TWO_CAPABILITIES).unwrap();
        assert_eq!(
            (found.count, found.offset, &found.later_offsets[..]),
            (3, 31, &[401, 90_011][..])
        );
        assert!(found.message.starts_with("thread 3 runs"));
    }
}
