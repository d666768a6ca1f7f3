//! Follows events by their lengths alone, to see whether they frame exactly to the end of their
//! block, or outside blocks to the next block or the end marker. If so they are events, whatever
//! their times and payloads.

use crate::codec::dialect::{IpeLength, ZERO_RUN};
use crate::codec::frame::{END, END_TAG, Frame, Framing, Head, Marker, Miss};
use crate::codec::recover::{OPENING, header_prefix};
use crate::codec::stream::buffer::{Buffer, NeedsMore};

/// How far a chain of events has been followed. It is kept, so that no byte is walked twice.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Walk {
    /// The offset in the stream that has been reached.
    pub(super) at: u64,
    in_block: bool,
    pub(super) block_end: Option<u64>,
    /// From this offset on, `ff ff` outside a block is the end marker, as the log has no blocks.
    /// Before it, they may be the capability in a damaged marker of a global block.
    pub(super) trusts_end_from: u64,
    /// How the chain ends, if it ends at `at`.
    pub(super) outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// The chain ends where it should, or goes on for longer than the parser looks ahead.
    Frames,
    Fails,
    /// The walk waits at an IPE event of this tag, the log's first that can be read in two ways.
    AmbiguousIpe(u16),
}

impl Outcome {
    fn frames_if(ends_well: bool) -> Option<Outcome> {
        Some(if ends_well { Self::Frames } else { Self::Fails })
    }
}

impl Walk {
    pub(super) fn restart(&mut self, at: u64, in_block: bool, block_end: Option<u64>) {
        (self.at, self.outcome) = (at, None);
        (self.in_block, self.block_end) = (in_block, block_end);
    }

    /// A walk outside blocks that has passed a marker followed false lengths, so it says nothing
    /// about this block.
    pub(super) fn enter_block(&mut self) {
        self.trusts_end_from = u64::MAX;
        if !self.in_block {
            self.at = 0;
        }
    }

    pub(super) fn run(
        &mut self,
        buffer: &Buffer,
        framing: &Framing,
        ipe: Option<IpeLength>,
    ) -> Result<Outcome, NeedsMore> {
        while self.outcome.is_none() && self.at - buffer.offset() < buffer.look_ahead() as u64 {
            match self.step(buffer, framing, ipe)? {
                Some(wait @ Outcome::AmbiguousIpe(_)) => return Ok(wait),
                outcome => self.outcome = outcome,
            }
        }
        Ok(self.outcome.unwrap_or(Outcome::Frames))
    }

    /// Moves past one event, or says why not.
    fn step(
        &mut self,
        buffer: &Buffer,
        framing: &Framing,
        ipe: Option<IpeLength>,
    ) -> Result<Option<Outcome>, NeedsMore> {
        let room = match self.block_end {
            Some(end) if end <= self.at => return Ok(Outcome::frames_if(end == self.at)),
            Some(end) => end - self.at,
            None => u64::MAX,
        };
        let at = (self.at - buffer.offset()) as usize;
        let bytes = &buffer.unread()[at..];
        let ahead = |len| Ok(&buffer.window(at + len)?.0[at..]);
        let is_zero_run = |frame: Frame| {
            let may_be = frame.head == Head { tag: 0, time: 0 } && room >= ZERO_RUN.len() as u64;
            Ok(may_be && ahead(ZERO_RUN.len())? == ZERO_RUN)
        };

        let ends_well = match framing.frame(bytes, ipe.unwrap_or_default()) {
            Ok(frame) if frame.overstated && ipe.is_none() => {
                return Ok(Some(Outcome::AmbiguousIpe(frame.head.tag)));
            }
            Ok(frame) if frame.is_marker() => {
                // With both its size and its times impossible, it is rather some stray bytes.
                let marker = Marker::read(&frame, bytes);
                !self.in_block && (marker.size as usize >= frame.len || marker.fits(marker.time))
            }
            Ok(frame) if frame.len as u64 > room => false,
            Ok(frame) if frame.is_overwritten_band(bytes) || is_zero_run(frame)? => false,
            Ok(frame) => {
                self.at += frame.len as u64;
                return Ok(None);
            }
            Err(Miss::Undeclared { tag: END_TAG }) if self.in_block => room == END.len() as u64,
            Err(Miss::Undeclared { tag: END_TAG }) if self.at >= self.trusts_end_from => true,
            Err(Miss::Undeclared { tag: END_TAG }) => {
                let after = &ahead(END.len() + OPENING)?[END.len()..];
                after.is_empty() || header_prefix(after).is_some()
            }
            Err(Miss::Cut { needed }) if !buffer.is_complete() => {
                return Err(NeedsMore(at + needed));
            }
            // A log that was cut short frames as far as it goes.
            Err(Miss::Cut { needed }) => needed as u64 <= room && !buffer.unread().ends_with(&END),
            Err(Miss::Undeclared { .. } | Miss::TooShort { .. }) => false,
        };
        Ok(Outcome::frames_if(ends_well))
    }
}
