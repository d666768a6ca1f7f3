//! Recognises an event that has whole other events in its middle.
//!
//! Without `-threaded`, the profiling timer posts its sample into the global buffer even while
//! another event is half written there. Every byte of both survives, in the wrong order.

use std::ops::Range;

use super::clock::{Clock, in_step};
use super::scene::{Link, Scene, TIMELY_LINKS};
use crate::event::Kind;
use crate::frame::{Frame, HEAD, Miss};

/// The most places inside one host at which guests are tried.
const TRIES: usize = 4;

/// A host event, which starts at 0, with its guests.
#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub(crate) host: Frame,
    pub(crate) first_guest: Frame,
    pub(crate) guests: Range<usize>,
    /// The length of host and guests together.
    pub(crate) len: usize,
}

impl Splice {
    /// Rearranges the bytes so that host and guests follow one another, in order of time.
    pub(crate) fn lift(&self, bytes: &mut [u8]) {
        if self.first_guest.head.time < self.host.head.time {
            bytes[..self.guests.end].rotate_left(self.guests.start);
        } else {
            bytes[self.guests.start..self.len].rotate_left(self.guests.len());
        }
    }
}

impl Scene<'_> {
    pub(super) fn splice(&self) -> Option<Splice> {
        // A guest in the tag, time or length makes the length that was read meaningless.
        let reach = match self.frame(0) {
            Ok(frame) | Err(Miss::TooShort { frame, .. }) => frame.len,
            Err(Miss::Cut { needed }) => needed.min(self.bytes.len()),
            Err(Miss::Undeclared { .. }) => 2,
        };
        let guests = (1..reach).filter_map(|at| Some((at, self.guest(at)?)));
        guests
            .take(TRIES)
            .find_map(|(at, guest)| self.splice_at(at, guest))
    }

    fn guest(&self, at: usize) -> Option<Frame> {
        self.frame(at)
            .ok()
            .filter(|frame| self.is_whole_and_timely(frame))
    }

    fn is_whole_and_timely(&self, frame: &Frame) -> bool {
        !frame.is_marker() && !frame.has_slack() && self.clock.expects(frame)
    }

    fn splice_at(&self, start: usize, first_guest: Frame) -> Option<Splice> {
        let mut end = start + first_guest.len;
        // Events that go on and on are no guests: the host has simply lost its tail.
        for _ in 0..crate::limits::SPLICED_EVENTS {
            if let Some(splice) = self.splice_around(start..end, first_guest) {
                return Some(splice);
            }
            end += self.guest(end)?.len;
        }
        None
    }

    fn splice_around(&self, guests: Range<usize>, first_guest: Frame) -> Option<Splice> {
        let host = self.rejoin(&guests)?;
        let len = host.len + guests.len();
        let has_tick = [host, first_guest]
            .iter()
            .any(|frame| frame.layout.kind == Kind::ProfSampleCostCentre);
        // Bytes that chain as they stand are left alone, unless the known cause is among them.
        let (early, late) = (
            host.head.time.min(first_guest.head.time),
            host.head.time.max(first_guest.head.time),
        );
        let are_simultaneous = in_step(early, late) || Clock::at(early).is_close(late);
        // Even then, lifting the guests must not break a chain that holds.
        let still_chains = self.chains(len) && self.chains_in_time(len, self.clock, TIMELY_LINKS);
        let explains_tick = has_tick && (still_chains || !self.chains(0));
        let is_needed =
            explains_tick || (are_simultaneous && !self.chains(0) && !self.leads_to_timely_head());
        let tail_is_own_event = self.chains_in_time(guests.end, self.clock, 2);
        let is_followed = !self.crosses_fence(len) && self.chains_in_time(len, self.clock, 1);
        (is_needed && !tail_is_own_event && is_followed).then_some(Splice {
            host,
            first_guest,
            guests,
            len,
        })
    }

    /// The event that the bytes before and after `gap` make together.
    fn rejoin(&self, gap: &Range<usize>) -> Option<Frame> {
        let mut joined = self.bytes.get(..gap.start)?.to_vec();
        loop {
            match self.framing.frame(&joined, self.ipe) {
                Ok(host) => {
                    return (host.len > gap.start && self.is_whole_and_timely(&host))
                        .then_some(host);
                }
                Err(Miss::Cut { needed }) => {
                    joined.extend(
                        self.bytes
                            .get(joined.len() + gap.len()..needed + gap.len())?,
                    );
                }
                Err(_) => return None,
            }
        }
    }

    /// Whether the block ends inside the next event, and the next block starts with its rest.
    pub(super) fn is_flush(&self) -> bool {
        let Some(fence) = self
            .fence
            .filter(|&fence| fence <= HEAD + 2 + usize::from(u16::MAX))
        else {
            return false;
        };
        let Some(marker) = self.frame(fence).ok().filter(Frame::is_marker) else {
            return false;
        };
        let next_block = Scene {
            block_end: None,
            fence: None,
            ..*self
        };
        let gap = fence..fence + marker.len;
        !next_block.chains(gap.end)
            && self.resume_within(1..fence).is_none()
            && self
                .rejoin(&gap)
                .is_some_and(|host| !matches!(next_block.link(host.len + gap.len()), Link::Broken))
    }
}
