//! A capability does one thing at a time: it runs one thread, collects garbage, or idles.

use std::fmt;

use super::mark::Mark;
use super::spool::Stint;
use super::threads::Threads;
use crate::codec::event::{Kind, Payload, StopStatus};
use crate::codec::frame::Event;
use crate::io::cursor::Cursor;
use crate::report::{Code, Findings};
use crate::tools::harmless::figure;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Unknown,
    Idle,
    Running(u32),
    Collecting,
}

pub(super) struct Capability {
    number: usize,
    pub(super) activity: Activity,
    /// The event that began the activity.
    pub(super) began: Mark,
    /// The event that the next may not precede, unless that one is backdated.
    pub(super) last: Mark,
    /// The start of the open collection, while its time is not in doubt.
    pub(super) gc_start: Option<Mark>,
    /// When a thread last began to run.
    pub(super) run_start: u64,
    allocated: Option<(u64, Mark)>,
}

impl Capability {
    pub(super) fn new(number: usize) -> Capability {
        let nothing = Mark::new(Kind::Unknown, 0, 0);
        Capability {
            number,
            activity: Activity::Unknown,
            began: nothing,
            last: nothing,
            gc_start: None,
            run_start: u64::MAX,
            allocated: None,
        }
    }

    /// Events may be missing from here on, and the last one may have been wrong.
    pub(super) fn start_afresh(&mut self) {
        *self = Capability::new(self.number);
    }

    /// The earliest time at which the next activity can begin.
    pub(super) fn since(&self) -> u64 {
        match self.activity {
            Activity::Unknown => 0,
            _ => self.began.time,
        }
    }

    #[inline(always)]
    pub(super) fn event(
        &mut self,
        event: &Event<'_>,
        time: u64,
        threads: &mut Threads,
        findings: &mut Findings,
    ) {
        use Activity::{Collecting, Idle, Running, Unknown};
        // Made where it is needed: one that a cold call takes would be copied through memory.
        let mark = || Mark::new(event.kind(), event.offset(), time);
        let (needed, next) = match event.kind() {
            Kind::RunThread => {
                self.run_start = time;
                (Idle, Running(thread_of(event).0))
            }
            Kind::StopThread => {
                let (thread, finishes) = thread_of(event);
                if self.activity == Running(thread) {
                    threads.ran(
                        self.number,
                        Stint::new(thread, self.began, mark(), finishes),
                    );
                } else if self.activity == Unknown && finishes {
                    threads.ran(self.number, Stint::new(thread, mark(), mark(), finishes));
                }
                (Running(thread), Idle)
            }
            Kind::GcStart => (Idle, Collecting),
            Kind::GcEnd => (Collecting, Idle),
            Kind::GcWork | Kind::GcIdle | Kind::GcDone | Kind::GcStatsGhc => {
                if !matches!(self.activity, Collecting | Unknown) {
                    self.contradict(mark(), Collecting, Collecting, findings);
                }
                return;
            }
            Kind::CreateThread => {
                let creation = Stint::new(thread_of(event).0, mark(), mark(), false);
                return threads.created(self.number, creation);
            }
            Kind::HeapAllocated => return self.allocate(event, findings),
            _ => return,
        };
        if self.activity == needed || self.activity == Unknown {
            (self.activity, self.began) = (next, mark());
        } else {
            self.contradict(mark(), needed, next, findings);
        }
    }

    /// Reports an event that leads from the `needed` activity to the `next`.
    #[cold]
    fn contradict(
        &mut self,
        mark: Mark,
        needed: Activity,
        next: Activity,
        findings: &mut Findings,
    ) {
        use Activity::{Collecting, Running};
        let (code, what) = match (needed, next, self.activity) {
            (Running(thread), ..) => (Code::STOP_WITHOUT_RUN, format!("thread {thread} stops")),
            (_, Running(thread), Collecting) => {
                (Code::RUN_DURING_GC, format!("thread {thread} runs"))
            }
            (_, Running(thread), _) => (Code::CAPABILITY_BUSY, format!("thread {thread} runs")),
            (Collecting, Collecting, _) => {
                (Code::OUTSIDE_GC, format!("{} comes", mark.kind().name()))
            }
            (_, Collecting, Running(_)) => (Code::RUN_DURING_GC, "a collection starts".into()),
            (_, Collecting, _) => (Code::UNPAIRED_GC, "a collection starts".into()),
            _ => (Code::UNPAIRED_GC, "a collection ends".into()),
        };
        let message = format_args!(
            "{what} on capability {}, which {}",
            self.number, self.activity
        );
        mark.breaks(code, message, Some(self.began), findings);
        self.activity = Activity::Unknown;
    }

    fn allocate(&mut self, event: &Event<'_>, findings: &mut Findings) {
        let Payload::HeapAllocated(allocated) = event.payload() else {
            return;
        };
        let (bytes, mark) = (allocated.bytes.0, Mark::of(event));
        if let Some((before, earlier)) = self.allocated.replace((bytes, mark))
            && bytes < before
        {
            let (number, [before, bytes]) = (self.number, [before, bytes].map(figure));
            let message = format_args!(
                "capability {number}'s allocation falls from {before} to {bytes} bytes"
            );
            mark.breaks(Code::ALLOCATION_FALLS, message, Some(earlier), findings);
        }
    }

    /// The log ends. Of a thread that is still running, only the start is certain.
    pub(super) fn finish(&self, threads: &mut Threads) {
        if let Activity::Running(thread) = self.activity {
            threads.ran(
                self.number,
                Stint::new(thread, self.began, self.began, false),
            );
        }
    }
}

/// The thread that an event is about, and whether it finishes.
#[inline]
fn thread_of(event: &Event<'_>) -> (u32, bool) {
    // Most events of a large log come here. Only the layouts of 2009 start with anything else.
    if !event.layout().leading_cap {
        let mut fields = Cursor::new(event.payload_bytes());
        let thread = fields.u32().unwrap_or_default();
        let is_stop = event.kind() == Kind::StopThread;
        return (
            thread,
            is_stop && fields.u16() == Some(StopStatus::THREAD_FINISHED.0),
        );
    }
    let (thread, finishes) = match event.payload() {
        Payload::CreateThread(create) => (create.thread, false),
        Payload::RunThread(run) => (run.thread, false),
        Payload::StopThread(stop) => (stop.thread, stop.status == StopStatus::THREAD_FINISHED),
        _ => Default::default(),
    };
    // Ids had 32 bits even in the weeks of 2009 when they were written in 64.
    (thread.0 as u32, finishes)
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Activity::Running(thread) => write!(f, "is running thread {thread}"),
            Activity::Collecting => f.write_str("is in a collection"),
            Activity::Idle | Activity::Unknown => f.write_str("is idle"),
        }
    }
}
