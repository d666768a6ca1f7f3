//! The fast path, for events that hold exactly their fields and are in step with both neighbours.
//!
//! It must take only what the machine would, which the `chunked` fuzz target checks.

use super::buffer::Buffer;
use super::machine::Machine;
use crate::frame::{Event, Frame, Framing, HEAD, Head};
use crate::recover::plainly_in_step;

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
        let Machine {
            framing,
            cap,
            clock,
            ..
        } = self.machine;
        let (block_cap, dialect) = (*cap, framing.dialect());
        // What changes with each event is kept in variables, which can stay in registers.
        let (mut now, mut offset) = (*clock, self.buffer.offset());
        let mut rest = self.buffer.plain().unwrap_or_default();
        while let Some(frame) = frame(framing, rest) {
            let (bytes, after) = rest.split_at(frame.len);
            if !take(&Event {
                bytes,
                frame,
                offset,
                block_cap,
                dialect,
            }) {
                break;
            }
            now.tick(frame.head.time);
            (rest, offset) = (after, offset + frame.len as u64);
        }
        *clock = now;
        self.buffer
            .consume((offset - self.buffer.offset()) as usize);
    }

    #[inline(always)]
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

/// Whether `bytes` start with a tag that the fast path knows, and a time in step with `time`.
#[inline(always)]
pub(super) fn follows(framing: &Framing, time: u64, bytes: &[u8]) -> bool {
    Head::read(bytes).is_some_and(|head| {
        bytes[0] == 0 && framing.common_slot(bytes[1]).is_some() && plainly_in_step(time, head.time)
    })
}

/// Frames the first event of `bytes`, which [`follows`] the last, if the next follows it in turn.
#[inline(always)]
pub(super) fn frame(framing: &Framing, bytes: &[u8]) -> Option<Frame> {
    let head = Head::read(bytes)?;
    let slot = framing.common_slot(bytes[1])?;
    let (payload_start, len) = match slot.plain_len {
        0 => (HEAD + 2, slot.exact_len(bytes)?),
        len => (HEAD, usize::from(len)),
    };
    follows(framing, head.time, bytes.get(len..)?).then_some(Frame {
        head,
        layout: slot.layout,
        payload_start,
        fields_end: len,
        len,
        overstated: false,
    })
}
