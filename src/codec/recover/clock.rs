//! Which times are to be expected next.
//!
//! Every bound is relative to the time so far, so it suits a log of any pace. A time that is
//! read a byte too early or too late is wrong by a factor of 256.

use crate::codec::frame::{Head, Marker};

/// The tags of GC_START and GC_END, which the runtime posts with a time that it took earlier.
const BACKDATED: [u16; 2] = [9, 10];
/// 52 days. With nothing else to go by, a larger number is more likely text than a time.
const LONGEST_RUN: u64 = 1 << 52;

/// Whether two times differ by less than a 64th, as 6.40 s and 6.45 s do. Stray bytes seldom pass.
#[inline]
pub(crate) fn is_close(time: u64, next: u64) -> bool {
    time.abs_diff(next) < time / 64
}

/// The recent past of one buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// The time of the last event, or 0 if there has been none.
    pub(crate) last: u64,
    /// The end time in the open block's marker.
    pub(crate) end: Option<u64>,
}

impl Clock {
    pub(crate) fn of_block(marker: &Marker) -> Clock {
        Clock {
            last: marker.time,
            end: Some(marker.end_time),
        }
    }

    /// A clock that knows of one event and of no block.
    pub(super) fn starting_at(last: u64) -> Clock {
        Clock { last, end: None }
    }

    /// The clock after an event at `time`.
    pub(crate) fn at(self, time: u64) -> Clock {
        Clock { last: time, ..self }
    }

    /// Whether the event's time is close to the last one, or else later and within its block.
    /// Where the block gives no end, time may grow 128-fold, which still excludes a misread one.
    pub(crate) fn expects(&self, Head { tag, time }: Head) -> bool {
        let earliest = if BACKDATED.contains(&tag) {
            self.last / 2
        } else {
            self.last
        };
        let latest = match self.end {
            Some(end) if end > 0 && end >= self.last => end,
            _ if self.last == 0 => LONGEST_RUN,
            _ => self.last.saturating_mul(128),
        };
        // Zeros read as an event at time 0.
        is_close(self.last, time) || (earliest.max(1)..=latest).contains(&time)
    }

    /// Whether another buffer of the same run, or this one after a long pause, could have this time.
    pub(crate) fn can_reach(&self, time: u64) -> bool {
        (1..LONGEST_RUN.max(self.last.saturating_mul(128))).contains(&time)
    }

    /// Whether this is how an event reads from two bytes into it: the top of its time as tag 0, and
    /// a time 65,536 times as large. `0001 0000000000001234 0000` then has the time `12340000`.
    pub(crate) fn is_read_late(&self, head: Head) -> bool {
        head.tag == 0 && (1..head.time >> 15).contains(&self.last)
    }

    /// Whether an event and the one that its length leads to are both as expected. That confirms
    /// the length.
    pub(crate) fn confirms(&self, event: Head, next: Head) -> bool {
        let at_most_doubles = next.time / 2 <= event.time;
        self.expects(event) && self.at(event.time).expects(next) && at_most_doubles
    }
}

impl Marker {
    /// Whether the marker's times are those of a run, and include this `time` of an event.
    pub(crate) fn fits(&self, time: u64) -> bool {
        self.end_time < LONGEST_RUN && (self.time..=self.end_time).contains(&time)
    }
}
