//! The fast path. An event is plain if it has exactly its fields, and its time is within a 64th of
//! those before and after it. That shows that its length is right, so it needs no closer look.
//! Nearly all events are plain.
//!
//! It must take only what the machine would, which the `chunked` fuzz target checks.

use super::buffer::Buffer;
use super::machine::Machine;
use crate::codec::dialect::Dialect;
use crate::codec::event::CapNo;
use crate::codec::frame::{Event, Frame, Framing, HEAD, Head};
use crate::codec::recover::is_close;

/// The events that come next and need no closer look, if any. They are handed out in a loop that
/// the caller's code is compiled into, which is much faster than taking them as records.
pub(crate) struct PlainEvents<'a> {
    pub(super) buffer: &'a mut Buffer,
    pub(super) machine: &'a mut Machine,
}

impl PlainEvents<'_> {
    /// Stops at the first event that `take` declines, and leaves that one unread.
    #[inline(always)]
    pub(crate) fn take_while(self, mut take: impl FnMut(&Event<'_>) -> bool) {
        self.take_up_to(
            #[inline(always)]
            |mut place| {
                while let Some(frame) = frame(place.framing, place.rest) {
                    if !take(&place.event(frame)) {
                        break;
                    }
                    place.pass(&frame);
                }
                place
            },
        );
    }

    /// Takes the events up to the place that `advance` comes to.
    #[inline(always)]
    pub(crate) fn take_up_to(self, advance: impl FnOnce(Place<'_>) -> Place<'_>) {
        let rest = self.buffer.plain().unwrap_or_default();
        let reached = advance(Place {
            framing: &self.machine.framing,
            block_cap: self.machine.cap,
            dialect: self.machine.framing.dialect(),
            rest,
            end_offset: self.buffer.offset() + rest.len() as u64,
            time: self.machine.clock.last,
        });
        let len = rest.len() - reached.rest.len();
        self.machine.clock.last = reached.time;
        self.buffer.consume(len);
    }

    #[inline(always)]
    #[cfg(feature = "cli")]
    pub(crate) fn try_for_each<E>(
        self,
        mut visit: impl FnMut(&Event<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut result = Ok(());
        self.take_while(
            #[inline(always)]
            |event| visit(event).map_err(|error| result = Err(error)).is_ok(),
        );
        result
    }
}

/// A place among the plain events. It is small enough to stay in registers.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(super) framing: &'a Framing,
    block_cap: Option<CapNo>,
    dialect: Dialect,
    pub(super) rest: &'a [u8],
    /// The offset in the stream just past `rest`.
    end_offset: u64,
    /// The time of the event before this place.
    pub(crate) time: u64,
}

impl<'a> Place<'a> {
    #[inline(always)]
    pub(super) fn event(&self, frame: Frame) -> Event<'a> {
        Event {
            bytes: &self.rest[..frame.len],
            frame,
            offset: self.end_offset - self.rest.len() as u64,
            block_cap: self.block_cap,
            dialect: self.dialect,
        }
    }

    #[inline(always)]
    pub(super) fn pass(&mut self, frame: &Frame) {
        self.rest = &self.rest[frame.len..];
        self.time = frame.head.time;
    }
}

/// Whether `bytes` start with a tag that the fast path knows, and a time close to `time`.
#[inline(always)]
pub(super) fn follows(framing: &Framing, time: u64, bytes: &[u8]) -> bool {
    Head::read(bytes).is_some_and(|head| {
        bytes[0] == 0 && framing.common_slot(bytes[1]).is_some() && is_close(time, head.time)
    })
}

/// Frames the first event of `bytes`, whose time is confirmed, if the next one [`follows`] it.
#[inline(always)]
pub(super) fn frame(framing: &Framing, bytes: &[u8]) -> Option<Frame> {
    let frame = exact_frame(framing, bytes)?;
    follows(framing, frame.head.time, bytes.get(frame.len..)?).then_some(frame)
}

/// Frames an event that holds exactly its fields. Only the low byte of its tag is looked at, and
/// `bytes` may end before it does.
#[inline(always)]
fn exact_frame(framing: &Framing, bytes: &[u8]) -> Option<Frame> {
    let head = Head::read(bytes)?;
    let slot = framing.common_slot(bytes[1])?;
    let (payload_start, len) = match slot.plain_len {
        0 => (HEAD + 2, slot.exact_len(bytes)?),
        len => (HEAD, usize::from(len)),
    };
    Some(Frame {
        overstated: slot.plain_len == 0 && slot.overstated,
        ..Frame::whole(head, slot.layout, payload_start, len)
    })
}
