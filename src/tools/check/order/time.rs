//! Times lie within their block, and do not fall.

use std::ops::RangeInclusive;

use super::capability::Capability;
use super::event_ref::EventRef;
use crate::codec::event::Kind;
use crate::codec::frame::{BlockStart, Event};
use crate::report::{Code, Findings};
use crate::tools::harmless::figure;

pub(super) struct Times {
    /// The marker of the open block.
    marker: Option<EventRef>,
    /// The times that it allows, or all times outside a block.
    start: u64,
    end: u64,
    /// A wrong marker puts many events outside its block, and is one fault.
    is_reported: bool,
    /// The last event of the open block, if the block has no capability.
    pub(super) last_global: Option<EventRef>,
    /// The first and last time at which a capability's clock was found wrong.
    unreliable: (u64, u64),
}

impl Default for Times {
    fn default() -> Times {
        Times {
            marker: None,
            start: 0,
            end: u64::MAX,
            is_reported: false,
            last_global: None,
            unreliable: (u64::MAX, 0),
        }
    }
}

impl Times {
    pub(super) fn enter_block(&mut self, block: &BlockStart<'_>) {
        self.leave_block();
        self.marker = Some(EventRef::of(&block.event));
        (self.start, self.end) = (block.time().0, block.end_time().0);
    }

    pub(super) fn leave_block(&mut self) {
        *self = Times {
            unreliable: self.unreliable,
            ..Times::default()
        };
    }

    /// The times that the open block's marker allows.
    pub(super) fn allowed(&self) -> RangeInclusive<u64> {
        self.start..=self.end
    }

    /// The times that the next event of the open block may have, if it has no capability.
    pub(super) fn allowed_globally(&self) -> Option<RangeInclusive<u64>> {
        let start = self.last_global.map_or(self.start, |last| last.time);
        self.marker.map(|_| start..=self.end)
    }

    /// The times at which it cannot be known which of two capabilities' events came first.
    pub(super) fn unreliable(&self) -> RangeInclusive<u64> {
        self.unreliable.0..=self.unreliable.1
    }

    /// Checks an event that has no capability.
    pub(super) fn global(&mut self, event: &Event<'_>, findings: &mut Findings) {
        let here = EventRef::of(event);
        if self.marker.is_none() || is_backdated(here.kind()) {
            return;
        }
        if here.time < self.start || here.time > self.end {
            self.report_outside(here, findings);
        } else if let Some(last) = self.last_global.replace(here)
            && here.time < last.time
        {
            report_fall(here, last, findings);
        }
    }

    /// Checks an event of `capability`, and returns the time that the other rules should go by.
    #[inline(always)]
    pub(super) fn on_capability(
        &mut self,
        capability: &mut Capability,
        event: &Event<'_>,
        findings: &mut Findings,
    ) -> u64 {
        let time = event.time().0;
        let floor = self.start.max(capability.last.time);
        if time < floor || time > self.end || is_backdated(event.kind()) {
            return self.unusual(capability, EventRef::of(event), findings);
        }
        capability.last = EventRef::of(event);
        time
    }

    /// As [`Times::on_capability`], for a time that is out of order or backdated.
    #[cold]
    fn unusual(
        &mut self,
        capability: &mut Capability,
        here: EventRef,
        findings: &mut Findings,
    ) -> u64 {
        let (last, gc_start) = (capability.last, capability.gc_start.take());
        // The buffer may be flushed between taking such a time and posting it.
        let start = match is_backdated(here.kind()) {
            true => self.start.min(capability.since()),
            false => self.start,
        };
        if here.time < start || here.time > self.end {
            self.report_outside(here, findings);
            self.distrust(last.time, last.time);
            return last.time;
        }
        let contradicted = match here.kind() {
            Kind::CreateMachine => return here.time,
            Kind::GcStart => {
                capability.gc_start = Some(here);
                None
            }
            Kind::GcEnd => gc_start.filter(|start| here.time < start.time),
            _ => Some(last),
        };
        if let Some(earlier) = contradicted {
            report_fall(here, earlier, findings);
            // Either of the two may be the wrong one.
            self.distrust(here.time.min(capability.run_start), last.time);
        }
        // Backdating explains only an earlier time: what is posted later cannot precede it.
        if contradicted.is_some() || here.time > last.time {
            capability.last = here;
        }
        here.time
    }

    fn distrust(&mut self, from: u64, to: u64) {
        self.unreliable = (self.unreliable.0.min(from), self.unreliable.1.max(to));
    }

    fn report_outside(&mut self, here: EventRef, findings: &mut Findings) {
        if std::mem::replace(&mut self.is_reported, true) {
            return;
        }
        let [time, start, end] = [here.time, self.start, self.end].map(figure);
        let message = format_args!("time {time} ns lies outside its block, {start} to {end} ns");
        here.report(Code::TIME_OUTSIDE_BLOCK, message, self.marker, findings);
    }
}

/// Whether the runtime posts the event with a time that it took earlier.
#[inline]
fn is_backdated(kind: Kind) -> bool {
    matches!(kind, Kind::GcStart | Kind::GcEnd | Kind::CreateMachine)
}

fn report_fall(here: EventRef, last: EventRef, findings: &mut Findings) {
    let [from, to] = [last.time, here.time].map(figure);
    let message = format_args!("time goes back from {from} to {to} ns");
    here.report(Code::TIME_GOES_BACK, message, Some(last), findings);
}
