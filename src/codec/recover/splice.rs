//! Recognises an event that has whole other events in its middle.
//!
//! Without `-threaded`, the profiling timer posts its sample into the global buffer even while
//! another event is half written there. Every byte of both survives, in the wrong order. The event
//! that was interrupted is the *host*, and those inside it are its *guests*:
//!
//! ```text
//! start of host | guest | ... | guest | rest of host | next event
//! ```

use std::ops::Range;

use super::clock::is_close;
use super::lookahead::{Link, Lookahead};
use super::resume::EVIDENCE;
use crate::codec::event::Kind;
use crate::codec::frame::{Frame, LONGEST_EVENT, Miss};
use crate::io::limits;

/// The most places inside one host at which guests are tried.
const TRIES: usize = 4;

/// A host event, which starts at 0, with its guests.
#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub(super) host: Kind,
    pub(super) first_guest: Kind,
    guest_is_earlier: bool,
    pub(crate) guests: Range<usize>,
    /// The length of host and guests together.
    pub(crate) len: usize,
}

impl Splice {
    /// Rearranges the bytes so that host and guests follow one another, in order of time.
    pub(crate) fn undo(&self, bytes: &mut [u8]) {
        if self.guest_is_earlier {
            bytes[..self.guests.end].rotate_left(self.guests.start);
        } else {
            bytes[self.guests.start..self.len].rotate_left(self.guests.len());
        }
    }
}

impl Lookahead<'_> {
    pub(super) fn splice(&self) -> Option<Splice> {
        // A guest in the tag, time or length makes the length that was read meaningless.
        let reach = match self.frame(0) {
            Ok(frame) | Err(Miss::TooShort { frame, .. }) => frame.len,
            Err(Miss::Cut { needed }) => needed.min(self.bytes.len()),
            Err(Miss::Undeclared { .. }) => 2,
        };
        let guests = (1..reach).filter_map(|at| Some((at, self.guest(at)?)));
        (guests.take(TRIES)).find_map(|(at, guest)| self.splice_at(at, guest))
    }

    fn guest(&self, at: usize) -> Option<Frame> {
        let frame = self.frame(at).ok()?;
        self.is_whole_and_timely(&frame).then_some(frame)
    }

    fn is_whole_and_timely(&self, frame: &Frame) -> bool {
        !frame.is_marker() && !frame.has_slack() && self.clock.expects(frame.head)
    }

    fn splice_at(&self, start: usize, first_guest: Frame) -> Option<Splice> {
        let mut end = start + first_guest.len;
        // Events that go on and on are no guests: the host has simply lost its tail.
        for _ in 0..limits::SPLICED_EVENTS {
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
        let is_tick = |frame: Frame| frame.layout.kind == Kind::ProfSampleCostCentre;
        let were_written_at_once = is_tick(host)
            || is_tick(first_guest)
            || is_close(host.head.time, first_guest.head.time);
        // A host that has only lost its end is followed by whole events, and by no rest of its own.
        let has_rest = !self.has_evidence(guests.end, self.clock, EVIDENCE);
        let is_followed = !self.overruns_block(len) && self.has_evidence(len, self.clock, 1);
        (were_written_at_once && has_rest && is_followed && !self.hides_marker(len)).then_some(
            Splice {
                host: host.layout.kind,
                first_guest: first_guest.layout.kind,
                guest_is_earlier: first_guest.head.time < host.head.time,
                guests,
                len,
            },
        )
    }

    /// The event that the bytes before and after `gap` make together.
    fn rejoin(&self, gap: &Range<usize>) -> Option<Frame> {
        let mut joined = self.bytes.get(..gap.start)?.to_vec();
        loop {
            let needed = match self.framing.frame(&joined, self.ipe) {
                Err(Miss::Cut { needed }) => needed,
                Ok(host) if host.len > gap.start && self.is_whole_and_timely(&host) => {
                    return Some(host);
                }
                _ => return None,
            };
            let more = joined.len() + gap.len()..needed + gap.len();
            joined.extend(self.bytes.get(more)?);
        }
    }

    /// Whether the block ends inside the next event, and the next block starts with its rest.
    pub(super) fn is_flush(&self) -> bool {
        let Some(end) = self.confirmed_end.filter(|&end| end <= LONGEST_EVENT) else {
            return false;
        };
        let Some(marker) = self.frame(end).ok().filter(Frame::is_marker) else {
            return false;
        };
        let next_block = Lookahead {
            block_end: None,
            confirmed_end: None,
            ..*self
        };
        let gap = end..end + marker.len;
        let is_followed =
            |host: Frame| !matches!(next_block.link(host.len + gap.len()), Link::Broken);
        self.rejoin(&gap).is_some_and(is_followed)
            // Neither the next block nor the rest of this one may read as events by itself.
            && next_block.sure_chain_end(gap.end).is_none()
            && self.resume_within(1..end).is_none()
    }
}
