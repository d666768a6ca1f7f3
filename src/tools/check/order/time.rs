//! Times lie within their block, and do not fall.

use std::ops::RangeInclusive;

use super::capability::Capability;
use super::mark::Mark;
use crate::codec::event::Kind;
use crate::codec::frame::{BlockStart, Event};
use crate::report::{Code, Findings};
use crate::tools::harmless::figure;

pub(super) struct Times {
    /// The marker of the open block.
    marker: Option<Mark>,
    /// The times that it allows, or all times outside a block.
    start: u64,
    end: u64,
    /// A wrong marker puts many events outside its block, and is one fault.
    is_reported: bool,
    last_global: Option<Mark>,
    /// The first and last time at which a capability's clock was found wrong.
    doubtful: (u64, u64),
}

impl Default for Times {
    fn default() -> Times {
        Times {
            marker: None,
            start: 0,
            end: u64::MAX,
            is_reported: false,
            last_global: None,
            doubtful: (u64::MAX, 0),
        }
    }
}

impl Times {
    pub(super) fn enter_block(&mut self, block: &BlockStart<'_>) {
        *self = Times {
            marker: Some(Mark::of(&block.event)),
            start: block.time().0,
            end: block.end_time().0,
            doubtful: self.doubtful,
            ..Times::default()
        };
    }

    pub(super) fn leave_block(&mut self) {
        *self = Times {
            doubtful: self.doubtful,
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

    /// Takes note of an event that has no capability, and a time that is allowed.
    pub(super) fn pass_global(&mut self, mark: Mark) {
        self.last_global = Some(mark);
    }

    /// The stretch in which times cannot say which of two capabilities came first.
    pub(super) fn doubtful(&self) -> RangeInclusive<u64> {
        self.doubtful.0..=self.doubtful.1
    }

    /// Checks an event that has no capability.
    pub(super) fn global(&mut self, event: &Event<'_>, findings: &mut Findings) {
        let mark = Mark::of(event);
        if self.marker.is_none() || is_backdated(mark.kind()) {
            return;
        }
        if mark.time < self.start || mark.time > self.end {
            self.report_outside(mark, findings);
        } else if let Some(last) = self.last_global.replace(mark)
            && mark.time < last.time
        {
            report_fall(mark, last, findings);
        }
    }

    /// Checks an event of `capability`, and returns the time that the other rules should go by.
    #[inline(always)]
    pub(super) fn on(
        &mut self,
        capability: &mut Capability,
        event: &Event<'_>,
        findings: &mut Findings,
    ) -> u64 {
        let time = event.time().0;
        let floor = self.start.max(capability.last.time);
        if time < floor || time > self.end || is_backdated(event.kind()) {
            return self.unusual(capability, Mark::of(event), findings);
        }
        capability.last = Mark::of(event);
        time
    }

    #[cold]
    fn unusual(&mut self, capability: &mut Capability, mark: Mark, findings: &mut Findings) -> u64 {
        let (last, gc_start) = (capability.last, capability.gc_start.take());
        // The buffer may be flushed between taking such a time and posting it.
        let start = match is_backdated(mark.kind()) {
            true => self.start.min(capability.since()),
            false => self.start,
        };
        if mark.time < start || mark.time > self.end {
            self.report_outside(mark, findings);
            self.doubt(last.time, last.time);
            return last.time;
        }
        let contradicted = match mark.kind() {
            Kind::CreateMachine => return mark.time,
            Kind::GcStart => {
                capability.gc_start = Some(mark);
                None
            }
            Kind::GcEnd => gc_start.filter(|start| mark.time < start.time),
            _ => Some(last),
        };
        if let Some(earlier) = contradicted {
            report_fall(mark, earlier, findings);
            // Either of the two may be the wrong one.
            self.doubt(mark.time.min(capability.run_start), last.time);
        }
        // Backdating explains only an earlier time: what is posted later cannot precede it.
        if contradicted.is_some() || mark.time > last.time {
            capability.last = mark;
        }
        mark.time
    }

    fn doubt(&mut self, from: u64, to: u64) {
        self.doubtful = (self.doubtful.0.min(from), self.doubtful.1.max(to));
    }

    fn report_outside(&mut self, mark: Mark, findings: &mut Findings) {
        if std::mem::replace(&mut self.is_reported, true) {
            return;
        }
        let [time, start, end] = [mark.time, self.start, self.end].map(figure);
        let message = format_args!("time {time} ns lies outside its block, {start} to {end} ns");
        mark.breaks(Code::TIME_OUTSIDE_BLOCK, message, self.marker, findings);
    }
}

/// Whether the runtime posts the event with a time that it took earlier.
#[inline]
fn is_backdated(kind: Kind) -> bool {
    matches!(kind, Kind::GcStart | Kind::GcEnd | Kind::CreateMachine)
}

fn report_fall(mark: Mark, last: Mark, findings: &mut Findings) {
    let [from, to] = [last.time, mark.time].map(figure);
    let message = format_args!("time goes back from {from} to {to} ns");
    mark.breaks(Code::TIME_GOES_BACK, message, Some(last), findings);
}
