//! A short cut through the rules for what most of a large log holds: threads that run, wake others
//! and stop, with nothing amiss.
//!
//! It must leave the same state as the rules would, which the `chunked` fuzz target checks.

use std::ops::RangeInclusive;

use super::capability::{Activity, Capability};
use super::mark::Mark;
use super::spool::{List, Stint};
use super::threads::half_of;
use crate::event::{Kind, Meaning, StopStatus};
use crate::frame::Event;
use crate::stream::PlainEvents;
use crate::wire::Cursor;

/// Events in a row that were taken by the short cut.
pub(in crate::check) struct Routine {
    pub(in crate::check) events: u64,
    /// The last, which is also the latest.
    pub(in crate::check) last: Mark,
}

/// Whether an event of this kind can be routine.
#[inline]
pub(in crate::check) fn may_be_routine(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::RunThread | Kind::StopThread | Kind::ThreadWakeup | Kind::MigrateThread
    )
}

/// Takes events of `capability` for as long as they are routine, within a block's `times`.
#[inline(never)]
pub(super) fn take(
    plain: PlainEvents<'_>,
    times: RangeInclusive<u64>,
    capability: &mut Capability,
    mut runs: [&mut List; 2],
) -> Option<Routine> {
    let (mut events, mut floor) = (0, capability.last.time.max(*times.start()));
    let end = *times.end();
    plain.take_while(|event| {
        let mark = Mark::of(event);
        let is_routine = (floor..=end).contains(&mark.time) && step(event, capability, &mut runs);
        if is_routine {
            (events, floor, capability.last) = (events + 1, mark.time, mark);
        }
        is_routine
    });
    (events > 0).then_some(Routine {
        events,
        last: capability.last,
    })
}

#[inline(always)]
fn step(event: &Event<'_>, capability: &mut Capability, runs: &mut [&mut List; 2]) -> bool {
    // Where events start with their capability, no marker names one, so they never come here.
    debug_assert!(!event.layout().leading_cap);
    let (mark, mut fields) = (Mark::of(event), Cursor::new(event.payload_bytes()));
    let Some(thread) = fields.u32() else {
        return false;
    };
    let next = match event.kind() {
        Kind::RunThread if capability.activity == Activity::Idle => {
            capability.run_start = mark.time;
            Activity::Running(thread)
        }
        Kind::StopThread if capability.activity == Activity::Running(thread) => {
            let is_known = |&status: &u16| {
                Meaning::StopStatus
                    .name_of(status.into(), event.dialect)
                    .is_some()
            };
            let Some(status) = fields.u16().filter(is_known) else {
                return false;
            };
            let finishes = status == StopStatus::THREAD_FINISHED.0;
            if !runs[half_of(thread)].try_push(Stint::new(thread, capability.began, mark, finishes))
            {
                return false;
            }
            Activity::Idle
        }
        kind => return matches!(kind, Kind::ThreadWakeup | Kind::MigrateThread),
    };
    (capability.activity, capability.began) = (next, mark);
    true
}
