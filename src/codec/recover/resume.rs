//! Finds the next event after damage, by the times of the events that chain from it.

use std::ops::Range;

use super::clock::{Clock, is_close};
use super::lookahead::{Link, Lookahead};
use crate::codec::event::{Kind, Wire};
use crate::codec::frame::{END, Frame, HEAD, Head, LONGEST_EVENT, Marker};

/// The points that it takes to believe a position. See [`Lookahead::has_evidence`].
pub(super) const EVIDENCE: usize = 3;
/// How many bytes after the first place to go on a better one is sought.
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
        let reach = self.reach;
        match self.resume_within(start..reach) {
            Some(at) if self.is_elsewhere(at) => Resume::Elsewhere(at),
            Some(at) => Resume::At(at),
            None if self.is_input_end(reach) => Resume::At(reach),
            None => Resume::Beyond(reach),
        }
    }

    /// The first of `positions` at which the parser can go on, or a better place just after it.
    pub(super) fn resume_within(&self, mut positions: Range<usize>) -> Option<usize> {
        let first = positions.find(|&at| self.resumes_at(at))?;
        // Nothing is better than a boundary, or a time that is close to the last.
        let frame = match self.link(first) {
            Link::Event(frame) if !is_close(self.clock.last, frame.head.time) => frame,
            _ => return Some(first),
        };
        for at in first + 1..first + NEARBY {
            match self.link(at) {
                Link::Event(other) if self.is_better(at, other.head, first, &frame) => {
                    return self.resume_within(at..at + 1);
                }
                Link::Boundary if self.leads_to(first, at) => break,
                Link::Boundary => return Some(at),
                _ => {}
            }
        }
        Some(first)
    }

    /// Whether to resume at the `other` event, and not at the `frame` that starts at `first`.
    ///
    /// For example, events of one size also chain from two bytes into each, as CREATE_THREAD
    /// (tag 0) at far larger times. That false chain may come first.
    fn is_better(&self, at: usize, other: Head, first: usize, frame: &Frame) -> bool {
        let (head, end) = (frame.head, first + frame.len);
        let distance = |head: Head| head.time.abs_diff(self.clock.last);
        let expects = |head| self.clock.last > 0 && self.clock.expects(head);

        let is_much_nearer_in_time = distance(other) < distance(head) / 16;
        let first_is_in_doubt = !expects(head) || (expects(other) && at < end);
        // A time that is read late is far too large to lie within its block.
        let fits_block = self.clock.end.is_some() && expects(other);
        let may_be_read_late = other.tag == 0 && head.tag != 0 && !fits_block;
        let continues_first_chain = || at != end && self.leads_to(first, at);
        is_much_nearer_in_time
            && first_is_in_doubt
            && !may_be_read_late
            && self.resumes_at(at)
            && !continues_first_chain()
    }

    /// Whether the parser could go on at `at` with no knowledge of the bytes before it.
    fn resumes_at(&self, at: usize) -> bool {
        if self.is_noise(at) {
            return false;
        }
        match self.link(at) {
            Link::Event(frame) => {
                self.has_evidence(at, self.clock, EVIDENCE) || self.keeps_own_time(at, &frame)
            }
            link => matches!(link, Link::Boundary),
        }
    }

    /// Whether the times from this event on agree among themselves, as those of another block do.
    /// That takes twice the evidence.
    fn keeps_own_time(&self, at: usize, &Frame { head, len, .. }: &Frame) -> bool {
        let mut later = self.chain(at + len).take(EVIDENCE);
        self.clock.can_reach(head.time)
            && !self.clock.is_read_late(head)
            && self.has_evidence(at + len, Clock::starting_at(head.time), 2 * EVIDENCE)
            // A pattern that repeats would give one time over and over.
            && later.any(|(_, later)| later.head.time != head.time)
    }

    /// A quick test that rules out nearly every position in a long run of zeros or of noise.
    #[inline]
    fn is_noise(&self, at: usize) -> bool {
        let starts_nothing = |head: Head| match self.framing.slot(head.tag) {
            Some(slot) if slot.layout.kind == Kind::BlockMarker => false,
            Some(_) => !self.clock.can_reach(head.time) && !self.clock.expects(head),
            None => !matches!(&head.tag.to_be_bytes(), &END | b"hd"),
        };
        Some(at) != self.confirmed_end && self.head(at).is_some_and(starts_nothing)
    }

    /// Whether the chain from `at` earns `needed` points before a time is not as `clock` expects.
    ///
    /// An event earns one, a second if its time is close to the last, and a third if it
    /// [confirms its own length](confirms_own_length). The end of the chain may earn one or two.
    pub(super) fn has_evidence(&self, mut at: usize, mut clock: Clock, needed: usize) -> bool {
        let mut points = 0;
        while points < needed {
            match self.link(at) {
                Link::Event(frame) if clock.expects(frame.head) => {
                    let is_close = is_close(clock.last, frame.head.time);
                    points += 1 + usize::from(is_close) + usize::from(confirms_own_length(&frame));
                    (at, clock) = (at + frame.len, clock.at(frame.head.time));
                }
                Link::Cut if self.head(at).is_none_or(|head| clock.expects(head)) => {
                    return points + 2 >= needed;
                }
                Link::Boundary => return points + 2 >= needed,
                Link::DoubtfulEnd => return points + 1 >= needed,
                Link::Event(_) | Link::Cut | Link::Broken => return false,
            }
        }
        true
    }

    /// Whether the event at `at` belongs to a later block than the open one.
    fn is_elsewhere(&self, at: usize) -> bool {
        let block_may_have_ended = self.in_block && self.confirmed_end.is_none();
        block_may_have_ended
            && self.trusts_clock
            && matches!(self.link(at), Link::Event(frame) if !self.clock.expects(frame.head))
    }

    /// The length of the next bytes, if they are a block marker whose tag may be damaged: no block
    /// is open, and their size leads to the end of one or their times fit the events after them.
    pub(crate) fn lost_marker(&self) -> Option<usize> {
        let slot = self.framing.slot(self.framing.tag_of(Kind::BlockMarker)?)?;
        let len = HEAD + usize::from(slot.size);
        let frame = Frame::whole(self.head(0)?, slot.layout, HEAD, len);
        slot.layout.measure(self.bytes.get(HEAD..len)?).ok()?;
        let marker = Marker::read(&frame, self.bytes);

        let size_fits = marker.size as usize >= len && self.can_end_block(marker.size as usize);
        // A larger end time is rather the tag and time of a second event.
        let has_times = marker.time > 0 && marker.end_time >> 48 == 0;
        let events = self.chain(len).take(EVIDENCE);
        let fitting = events.filter(|(_, event)| marker.fits(event.head.time));
        let is_marker = size_fits || (has_times && fitting.count() == EVIDENCE);
        (!self.in_block && is_marker && !self.hides_marker(len)).then_some(len)
    }

    /// Whether the next two bytes, `ff ff`, end the log although no sound lengths lead to them.
    /// They may also be a field, an overwritten tag, or the capability in a global block's marker.
    pub(crate) fn ends_log(&self) -> bool {
        let block_goes_on = || {
            let next = || self.resume_within(0..self.reach.min(LONGEST_EVENT));
            self.confirmed_end.is_some()
                || self.bytes.get(END.len()) == Some(&0xff)
                || self.resumes_at(END.len())
                || next().is_some_and(|at| !self.is_elsewhere(at))
        };
        self.is_log_end(0) || !block_goes_on()
    }
}

/// Whether a NUL or a stack's depth makes the fields end just where the event's length says.
fn confirms_own_length(frame: &Frame) -> bool {
    let mut fields = frame.layout.fields.iter();
    !frame.has_slack() && fields.any(|field| matches!(field.wire, Wire::CStr | Wire::Stack))
}
