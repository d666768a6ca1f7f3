//! A capability does one thing at a time: it runs one thread, collects garbage, or idles.

use super::event_ref::EventRef;
use super::runs::Run;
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
    pub(super) began: EventRef,
    /// The latest event. The next may have an earlier time only if it is backdated.
    pub(super) last: EventRef,
    /// The start of the open collection, until some time is found to be wrong.
    pub(super) gc_start: Option<EventRef>,
    /// When a thread last began to run.
    pub(super) run_start: u64,
    allocated: Option<(u64, EventRef)>,
}

impl Capability {
    pub(super) fn new(number: usize) -> Capability {
        let nothing = EventRef::new(Kind::Unknown, 0, 0);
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
    pub(super) fn forget(&mut self) {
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
        // A closure, because a variable would be stored in memory for the sake of the cold calls.
        let here = || EventRef::new(event.kind(), event.offset(), time);
        let (needed, next) = match event.kind() {
            Kind::RunThread => {
                self.run_start = time;
                (Idle, Running(thread_of(event).0))
            }
            Kind::StopThread => {
                let (thread, finishes) = thread_of(event);
                let run_from = |start| Run::new(thread, start, here(), finishes);
                if self.activity == Running(thread) {
                    threads.ran(self.number, run_from(self.began));
                } else if self.activity == Unknown && finishes {
                    threads.ran(self.number, run_from(here()));
                }
                (Running(thread), Idle)
            }
            Kind::GcStart => (Idle, Collecting),
            Kind::GcEnd => (Collecting, Idle),
            Kind::GcWork | Kind::GcIdle | Kind::GcDone | Kind::GcStatsGhc => {
                if !matches!(self.activity, Collecting | Unknown) {
                    self.report(here(), Collecting, Collecting, findings);
                }
                return;
            }
            Kind::CreateThread => {
                let creation = Run::new(thread_of(event).0, here(), here(), false);
                return threads.creations.push(self.number, creation);
            }
            Kind::HeapAllocated => return self.allocate(event, findings),
            _ => return,
        };
        if self.activity == needed || self.activity == Unknown {
            (self.activity, self.began) = (next, here());
        } else {
            self.report(here(), needed, next, findings);
        }
    }

    /// Reports an event that should end the `needed` activity and begin the `next`, although the
    /// capability is doing something else.
    #[cold]
    fn report(
        &mut self,
        here: EventRef,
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
                (Code::OUTSIDE_GC, format!("{} comes", here.kind().name()))
            }
            (_, Collecting, Running(_)) => (Code::RUN_DURING_GC, "a collection starts".into()),
            (_, Collecting, _) => (Code::UNPAIRED_GC, "a collection starts".into()),
            _ => (Code::UNPAIRED_GC, "a collection ends".into()),
        };
        let activity = match self.activity {
            Running(thread) => &format!("running thread {thread}"),
            Collecting => "in a collection",
            Activity::Idle | Activity::Unknown => "idle",
        };
        let message = format_args!("{what} on capability {}, which is {activity}", self.number);
        here.report(code, message, Some(self.began), findings);
        self.activity = Activity::Unknown;
    }

    fn allocate(&mut self, event: &Event<'_>, findings: &mut Findings) {
        let Payload::HeapAllocated(allocated) = event.payload() else {
            return;
        };
        let (bytes, here) = (allocated.bytes.0, EventRef::of(event));
        if let Some((before, earlier)) = self.allocated.replace((bytes, here))
            && bytes < before
        {
            let (number, [before, bytes]) = (self.number, [before, bytes].map(figure));
            let message = format_args!(
                "capability {number}'s allocation falls from {before} to {bytes} bytes"
            );
            here.report(Code::ALLOCATION_FALLS, message, Some(earlier), findings);
        }
    }

    /// The log ends. Of a thread that is still running, only the start is certain.
    pub(super) fn finish(&self, threads: &mut Threads) {
        if let Activity::Running(thread) = self.activity {
            let run = Run::new(thread, self.began, self.began, false);
            threads.ran(self.number, run);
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
        let finishes = is_stop && fields.u16() == Some(StopStatus::THREAD_FINISHED.0);
        return (thread, finishes);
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
