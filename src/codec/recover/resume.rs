//! Finds the next event after damage, by the times of the events that chain from it.

use std::ops::Range;

use super::clock::{Clock, is_close};
use super::lookahead::{Link, Lookahead};
use crate::codec::event::{Kind, Wire};
use crate::codec::frame::{END, Frame, HEAD, Head, Marker};
use crate::io::limits;

/// The points that it takes to believe a position. See [`Lookahead::has_evidence`].
pub(super) const EVIDENCE: usize = 3;
/// How far after one reading a better one is sought.
const NEARBY: usize = 256;

/// Where to go on after damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resume {
    At(usize),
    /// At events that are not the open block's. Their marker is lost.
    Elsewhere(usize),
    /// Not in this many bytes, which is as far as one looks at a time.
    Beyond(usize),
}

impl Resume {
    pub(crate) fn skipped(self) -> usize {
        let (Resume::At(count) | Resume::Elsewhere(count) | Resume::Beyond(count)) = self;
        count
    }
}

impl Lookahead<'_> {
    /// The first place from `start` on at which the parser can go on.
    pub(crate) fn resume_from(&self, start: usize) -> Resume {
        let reach = self.bytes.len().min(limits::LOOK_AHEAD);
        match self.resume_within(start..reach) {
            Some(at) if self.is_elsewhere(at) => Resume::Elsewhere(at),
            Some(at) => Resume::At(at),
            None if self.is_input_end(reach) => Resume::At(reach),
            None => Resume::Beyond(reach),
        }
    }

    pub(super) fn resume_within(&self, mut positions: Range<usize>) -> Option<usize> {
        let first = positions.find(|&at| self.resumes_at(at))?;
        let frame = match self.link(first) {
            Link::Event(frame) if !is_close(self.clock.last, frame.head.time) => frame,
            _ => return Some(first),
        };
        for at in first + 1..first + NEARBY {
            match self.link(at) {
                Link::Event(other) if self.is_better(at, other.head, first, &frame) => {
                    return self.resume_within(at..at + 1);
                }
                Link::Boundary if self.is_boundary(at) => {
                    return Some(if self.leads_to(first, at) { first } else { at });
                }
                _ => {}
            }
        }
        Some(first)
    }

    /// Whether to resume at `other`, and not at the `frame` that starts at `first`. Events of one
    /// size also chain from two bytes into each, as CREATE_THREAD (tag 0) at far larger times.
    fn is_better(&self, at: usize, other: Head, first: usize, frame: &Frame) -> bool {
        let (head, end) = (frame.head, first + frame.len);
        let distance = |head: Head| head.time.abs_diff(self.clock.last);
        let expects = |head| self.clock.last > 0 && self.clock.expects(head);
        distance(other) < distance(head) / 16
            && (!expects(head) || (expects(other) && at < end))
            && (other.tag != 0 || head.tag == 0)
            && self.resumes_at(at)
            && (at == end || !self.leads_to(first, at))
    }

    /// Whether the parser could go on at `at` with no knowledge of the bytes before it.
    fn resumes_at(&self, at: usize) -> bool {
        if self.is_noise(at) {
            return false;
        }
        match self.link(at) {
            Link::Event(_) if self.has_evidence(at, self.clock, EVIDENCE) => true,
            // Times that agree only among themselves have more to prove. A pattern that repeats
            // would give one time over and over.
            Link::Event(Frame { head, len, .. }) => {
                let own = Clock::default().at(head.time);
                let mut later = self.chain(at + len).take(EVIDENCE);
                self.clock.can_reach(head.time)
                    && !self.clock.is_read_late(head)
                    && self.has_evidence(at + len, own, 2 * EVIDENCE)
                    && later.any(|(_, later)| later.head.time != head.time)
            }
            _ => self.is_boundary(at),
        }
    }

    /// A quick test that nearly all of a long run of zeros or of noise fails.
    #[inline]
    fn is_noise(&self, at: usize) -> bool {
        Some(at) != self.confirmed_end
            && self
                .head(at)
                .is_some_and(|head| match head.tag.to_be_bytes() {
                    [0, 0] => head.time == 0,
                    END | [b'h', b'd'] => false,
                    _ => self.framing.slot(head.tag).is_none(),
                })
    }

    /// Whether the events that chain from `at` earn `needed` points before one is not as `clock`
    /// expects. Each earns one, and one more if its time is close to the last, and another if its
    /// fields end by themselves just where its length says. A boundary earns two, or one if it
    /// is an end marker that other bytes follow.
    pub(super) fn has_evidence(&self, mut at: usize, mut clock: Clock, needed: usize) -> bool {
        let mut points = 0;
        while points < needed {
            match self.link(at) {
                Link::Event(frame) if clock.expects(frame.head) => {
                    let is_close = is_close(clock.last, frame.head.time);
                    points += 1 + usize::from(is_close) + usize::from(confirms_own_length(&frame));
                    (at, clock) = (at + frame.len, clock.at(frame.head.time));
                }
                Link::Cut if self.head(at).is_some_and(|head| !clock.expects(head)) => {
                    return false;
                }
                Link::Boundary if !self.is_boundary(at) => return points + 1 >= needed,
                Link::Boundary | Link::Cut => return points + 2 >= needed,
                Link::Event(_) | Link::Broken => return false,
            }
        }
        true
    }

    /// Whether the event at `at` belongs to a later block than the open one.
    fn is_elsewhere(&self, at: usize) -> bool {
        let Link::Event(frame) = self.link(at) else {
            return false;
        };
        self.in_block
            && self.confirmed_end.is_none()
            && self.trusts_clock
            && !self.clock.expects(frame.head)
    }

    /// The length of the next bytes, if their size or their times make them a block marker.
    pub(crate) fn lost_marker(&self) -> Option<usize> {
        let slot = self.framing.slot(self.framing.tag_of(Kind::BlockMarker)?)?;
        let len = HEAD + usize::from(slot.size);
        let frame = Frame::whole(self.head(0)?, slot.layout, HEAD, len);
        slot.layout.measure(self.bytes.get(HEAD..len)?).ok()?;
        let marker = Marker::read(&frame, self.bytes);
        let size = marker.size as usize;
        let events = self.chain(len).take(EVIDENCE);
        let fitting = events.filter(|(_, event)| marker.fits(event.head.time));
        // A larger end time is rather the tag and time of a second event.
        let has_times = marker.time > 0 && marker.end_time >> 48 == 0;
        let is_marker =
            (size >= len && self.can_end_block(size)) || (has_times && fitting.count() == EVIDENCE);
        (!self.in_block && is_marker).then_some(len)
    }

    /// Whether the next two bytes are the end marker, although their block's size says otherwise.
    /// They may also be an overwritten tag, or the end of a global block's marker.
    pub(crate) fn ends_block_early(&self) -> bool {
        self.is_log_end(0)
            || (self.confirmed_end.is_none()
                && self.bytes.get(END.len()) != Some(&0xff)
                && !self.resumes_at(END.len())
                && self
                    .resume_within(0..NEARBY)
                    .is_none_or(|at| self.is_elsewhere(at)))
    }
}

fn confirms_own_length(frame: &Frame) -> bool {
    let mut fields = frame.layout.fields.iter();
    !frame.has_slack() && fields.any(|field| matches!(field.wire, Wire::CStr | Wire::Stack))
}
