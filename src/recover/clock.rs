//! Which times are to be expected next.

use crate::event::Kind;
use crate::frame::{Frame, Marker};

/// How far time may step back, in ns, between events that are still in order.
const JITTER: u64 = 1 << 16;
/// About a millisecond. Few stray bytes read as a time this close to the last one.
const STEP: u64 = 1 << 20;
/// Two ticks of a time profile, or about that.
const CLOSE: u64 = 1 << 24;
/// About four seconds: the longest gap that is expected where no block marker bounds the times.
const GAP: u64 = 1 << 32;
/// About twenty minutes. Stray bytes mostly read as a time that is further ahead than this.
const HORIZON: u64 = 1 << 40;
/// Over two years. Text that is read as a block's end time gives more.
const LONGEST_BLOCK: u64 = 1 << 56;

/// Whether `next` follows so soon after `time` that nothing needs a closer look.
#[inline]
pub(crate) fn in_step(time: u64, next: u64) -> bool {
    // Zeros read as an event at time 0.
    is_one_step(time, next) && next != 0 && is_in_scale(time, next)
}

/// As [`in_step`] in fewer instructions, but never so in a run's first moments.
#[inline]
pub(crate) fn plainly_in_step(time: u64, next: u64) -> bool {
    is_past_start(time) && is_one_step(time, next)
}

/// As [`plainly_in_step`] for a `time` that is known to be past the first moments, and without
/// the allowance for a step back.
#[inline]
pub(crate) fn rises_in_step(time: u64, next: u64) -> bool {
    next.wrapping_sub(time) <= STEP
}

/// Whether a step either way from `time` stays clear of zero and of overflow.
#[inline]
fn is_past_start(time: u64) -> bool {
    time as i64 > JITTER as i64
}

#[inline]
fn is_one_step(time: u64, next: u64) -> bool {
    next.wrapping_sub(time).wrapping_add(JITTER) <= JITTER + STEP
}

/// A time that is read a byte or more too late is at least 256 times too large.
#[inline]
fn is_in_scale(time: u64, next: u64) -> bool {
    next >> 7 <= time
}

/// The recent past of one buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// The times that the open block's marker allows.
    block: Option<(u64, u64)>,
    last: u64,
    /// Kept because the last time may itself be damaged, or be a GC's backdated one.
    before_last: u64,
}

impl Clock {
    pub(crate) fn of_block(marker: &Marker) -> Clock {
        Clock {
            block: Some((marker.time, marker.end_time)),
            ..Clock::at(marker.time)
        }
    }

    pub(crate) fn at(time: u64) -> Clock {
        Clock {
            block: None,
            last: time,
            before_last: time,
        }
    }

    #[inline]
    pub(crate) fn last(&self) -> u64 {
        self.last
    }

    /// The times of the last event but one, and of the last.
    #[inline]
    pub(crate) fn recent(&self) -> (u64, u64) {
        (self.before_last, self.last)
    }

    #[inline]
    pub(crate) fn tick(&mut self, time: u64) {
        self.before_last = self.last;
        self.last = time;
    }

    pub(crate) fn leave_block(&mut self) {
        self.block = None;
    }

    /// Whether the event's time is within the block and does not go back.
    pub(crate) fn expects(&self, frame: &Frame) -> bool {
        let time = frame.head.time;
        let in_order = time.saturating_add(JITTER) >= self.floor() || is_backdated(frame);
        in_step(self.last, time) || (time != 0 && in_order && self.reaches(time))
    }

    /// Whether this clock, had it reached `time`, would expect any event at `next`. It is never
    /// so in a run's first moments.
    #[inline]
    pub(crate) fn plainly_expects(&self, time: u64, next: u64) -> bool {
        plainly_in_step(time, next) || (is_past_start(time) && time <= next && self.spans(next))
    }

    /// Whether `time` is a little after the last event's.
    pub(crate) fn is_close(&self, time: u64) -> bool {
        // Small numbers are everywhere, so the leading digits have to agree as well.
        time >= self.floor() && time.abs_diff(self.last) < CLOSE.min(self.last / 4)
    }

    /// Whether `time` is within the block, or not far from the last event if that was outside it.
    pub(crate) fn reaches(&self, time: u64) -> bool {
        // So early, a time that is read two bytes late would still be within the gap.
        let is_early = (1..GAP >> 16).contains(&self.last);
        let is_near =
            time.abs_diff(self.last) <= GAP && (!is_early || is_in_scale(self.last, time));
        self.spans(time) || (is_near && !self.spans(self.last))
    }

    /// Whether the open block's marker allows `time`.
    pub(super) fn spans(&self, time: u64) -> bool {
        self.block
            .is_some_and(|(start, end)| (start..=end).contains(&time))
    }

    /// Whether anything has told the time yet.
    pub(crate) fn is_running(&self) -> bool {
        self.last != 0 || self.block.is_some()
    }

    /// Whether `time` is not absurdly far ahead, as far as the time is known at all.
    pub(crate) fn is_within_horizon(&self, time: u64) -> bool {
        self.last == 0 || time.saturating_sub(self.last) < HORIZON || is_in_scale(self.last, time)
    }

    /// Whether a block with this marker's times could come next.
    pub(crate) fn admits(&self, marker: &Marker) -> bool {
        marker.end_time.saturating_sub(marker.time) < LONGEST_BLOCK
            && self.is_within_horizon(marker.end_time)
    }

    pub(super) fn floor(&self) -> u64 {
        match self.before_last {
            0 => self.last,
            before_last => self.last.min(before_last),
        }
    }
}

/// The runtime posts these with a time that it took earlier.
fn is_backdated(frame: &Frame) -> bool {
    matches!(frame.layout.kind, Kind::GcStart | Kind::GcEnd)
}

/// Whether `later`, the next event of a buffer, is too early to follow an event at `time`.
pub(super) fn goes_back(time: u64, later: &Frame) -> bool {
    later.head.time.saturating_add(JITTER) < time && !is_backdated(later)
}
