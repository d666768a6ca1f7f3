//! Short cuts through the rules for the routine events that make up most of a large log: threads
//! that run, wake others and stop, and the bands of a heap profile. With them, `check` is 2.5 times
//! as fast on a scheduler log. Anything unusual is left to the rules.
//!
//! They must leave the same state as the rules would, which `oracle::short_cuts` and the
//! `chunked` fuzz target check.

use std::ops::RangeInclusive;

use super::capability::{Activity, Capability};
use super::event_ref::EventRef;
use super::runs::{List, Run};
use super::samples::Samples;
use super::threads::half_of;
use super::time::Times;
use crate::codec::event::{Kind, Meaning, Payload, StopStatus};
use crate::codec::frame::{Event, Framing};
use crate::codec::stream::{Expected, Peek, PlainEvents};
use crate::io::cursor::Cursor;

/// Whether a short cut can start at an event of this kind.
#[inline]
pub(crate) fn starts_routine(kind: Kind) -> bool {
    matches!(kind, Kind::RunThread | Kind::HeapProfSampleCostCentre)
}

/// The events that a routine run of a thread consists of, with the tags and sizes that this log gives them.
#[derive(Clone, Copy)]
pub(super) struct RunEvents {
    run: Expected,
    stop: Expected,
    wakeup: Expected,
    migrate: Expected,
}

/// How many events in a row a short cut took, and the last of them.
type Taken = (u64, EventRef);

impl RunEvents {
    pub(super) fn of(framing: &Framing) -> Option<RunEvents> {
        Some(RunEvents {
            run: Expected::of(framing, Kind::RunThread)?,
            stop: Expected::of(framing, Kind::StopThread)?,
            wakeup: Expected::of(framing, Kind::ThreadWakeup)?,
            migrate: Expected::of(framing, Kind::MigrateThread)?,
        })
    }

    /// Takes whole runs of threads for as long as they are routine, within a block's `times`.
    #[inline(never)]
    pub(super) fn take(
        self,
        plain: PlainEvents<'_>,
        times: RangeInclusive<u64>,
        capability: &mut Capability,
        runs: [&mut List; 2],
    ) -> Option<Taken> {
        if capability.activity != Activity::Idle {
            return None;
        }
        let floor = capability.last.time.max(*times.start());
        let (mut events, mut last) = (0, Run::default());
        plain.take_up_to(|mut place| {
            if place.time < floor {
                return place;
            }
            loop {
                let (mut peek, mut count) = (place.peek(), events);
                if let Some(run) = self.next_run(&mut peek, &mut count)
                    && let Some(next) = peek.confirm()
                    && run.end <= *times.end()
                    && runs[half_of(run.thread)].try_push(run)
                {
                    (place, events, last) = (next, count, run);
                } else {
                    return place;
                }
            }
        });
        let stop = (events > 0).then(|| last.stop_event())?;
        (capability.run_start, capability.began, capability.last) = (last.start, stop, stop);
        Some((events, stop))
    }

    /// The run that comes next, if it is routine. Its events are added to `count`.
    #[inline(always)]
    fn next_run(&self, peek: &mut Peek<'_>, count: &mut u64) -> Option<Run> {
        let start = self.skip_to(self.run, peek, count)?;
        let thread = Cursor::new(start.payload_bytes()).u32()?;
        let stop = self.skip_to(self.stop, peek, count)?;
        // Where events start with their capability, no marker names one, so they never come here.
        debug_assert!(!start.layout().leading_cap && !stop.layout().leading_cap);
        let mut fields = Cursor::new(stop.payload_bytes());
        let (stopped, status) = (fields.u32()?, fields.u16()?);
        Meaning::StopStatus.name_of(status.into(), stop.dialect)?;
        let finishes = status == StopStatus::THREAD_FINISHED.0;
        let run = Run::new(thread, EventRef::of(&start), EventRef::of(&stop), finishes);
        (stopped == thread).then_some(run)
    }

    /// The `expected` event, if only wake-ups and migrations come first. No rule is about those.
    #[inline(always)]
    fn skip_to<'a>(
        &self,
        expected: Expected,
        peek: &mut Peek<'a>,
        count: &mut u64,
    ) -> Option<Event<'a>> {
        loop {
            *count += 1;
            if let Some(event) = peek.next_if(expected) {
                return Some(event);
            }
            if peek.next_if(self.wakeup).is_none() {
                peek.next_if(self.migrate)?;
            }
        }
    }
}

/// Takes the bands of a census for as long as they are routine.
#[inline(never)]
pub(super) fn take_bands(
    plain: PlainEvents<'_>,
    times: &mut Times,
    samples: &Samples,
) -> Option<Taken> {
    let (allowed, defined) = (times.allowed_globally()?, samples.defined_in_open_census()?);
    let (mut events, mut floor, mut offset) = (0, *allowed.start(), 0);
    plain.take_while(|event| {
        let Payload::HeapProfSampleCostCentre(band) = event.payload() else {
            return false;
        };
        let is_routine = (floor..=*allowed.end()).contains(&event.time().0)
            && band.stack.iter().all(|id| defined.contains(id.0));
        if is_routine {
            (events, floor, offset) = (events + 1, event.time().0, event.offset());
        }
        is_routine
    });
    let last =
        (events > 0).then(|| EventRef::new(Kind::HeapProfSampleCostCentre, offset, floor))?;
    times.last_global = Some(last);
    Some((events, last))
}
