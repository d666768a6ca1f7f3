//! Follows events by their lengths alone, to see whether they frame exactly to the end of their
//! block, or outside blocks to the next block or the end marker. If so they are events, whatever
//! their times and payloads.

use crate::codec::dialect::{IpeLength, ZERO_RUN};
use crate::codec::frame::{END, END_TAG, Framing, Head, Miss};
use crate::codec::recover::{OPENING, header_prefix};
use crate::codec::stream::buffer::{Buffer, NeedsMore};
use crate::io::limits;

/// How far a chain of events has been followed. It is kept, so that no byte is walked twice.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Walk {
    /// The offset in the stream that has been reached.
    pub(super) at: u64,
    pub(super) in_block: bool,
    pub(super) block_end: Option<u64>,
    /// From where on no marker is expected. Before that, the two bytes of an end marker may be
    /// the capability in a damaged marker of a global block, so what follows them must agree.
    pub(super) past_markers: u64,
    /// Whether the chain stops there as it should, if it stops there.
    pub(super) frames: Option<bool>,
}

/// Why a walk stops before it has an answer.
pub(super) enum Pause {
    NeedsMore(NeedsMore),
    /// At the log's first IPE event that can be read in two ways.
    Ipe(u16),
}

impl From<NeedsMore> for Pause {
    fn from(needs: NeedsMore) -> Pause {
        Pause::NeedsMore(needs)
    }
}

impl Walk {
    /// Whether the chain frames, or goes on for longer than the parser looks ahead.
    pub(super) fn run(
        &mut self,
        buffer: &Buffer,
        framing: &Framing,
        ipe: Option<IpeLength>,
    ) -> Result<bool, Pause> {
        while self.frames.is_none() && self.at - buffer.offset() < limits::LOOK_AHEAD as u64 {
            self.frames = self.step(buffer, framing, ipe)?;
        }
        Ok(self.frames != Some(false))
    }

    /// Moves past one event, or says how the chain ends.
    fn step(
        &mut self,
        buffer: &Buffer,
        framing: &Framing,
        ipe: Option<IpeLength>,
    ) -> Result<Option<bool>, Pause> {
        let room = self
            .block_end
            .map_or(u64::MAX, |end| end.saturating_sub(self.at));
        if room == 0 {
            return Ok(Some(self.block_end == Some(self.at)));
        }
        let at = (self.at - buffer.offset()) as usize;
        let ahead = |len| Ok::<_, NeedsMore>(&buffer.window(at + len)?.0[at..]);
        let bytes = &buffer.unread()[at..];
        Ok(Some(match framing.frame(bytes, ipe.unwrap_or_default()) {
            Ok(frame) if frame.overstated && ipe.is_none() => {
                return Err(Pause::Ipe(frame.head.tag));
            }
            Ok(frame) if frame.is_marker() => !self.in_block,
            Ok(frame) => {
                let may_be_zeros = frame.head == Head { tag: 0, time: 0 };
                if frame.len as u64 > room
                    || frame.is_overwritten_band(bytes)
                    || may_be_zeros
                        && room >= ZERO_RUN.len() as u64
                        && ahead(ZERO_RUN.len())? == ZERO_RUN
                {
                    return Ok(Some(false));
                }
                self.at += frame.len as u64;
                return Ok(None);
            }
            Err(Miss::Undeclared { tag: END_TAG }) if self.in_block => room == END.len() as u64,
            Err(Miss::Undeclared { tag: END_TAG }) if self.at >= self.past_markers => true,
            Err(Miss::Undeclared { tag: END_TAG }) => {
                let after = &ahead(END.len() + OPENING)?[END.len()..];
                after.is_empty() || header_prefix(after).is_some()
            }
            Err(Miss::Cut { needed }) if !buffer.is_complete() => {
                return Err(NeedsMore(at + needed).into());
            }
            // A log that was cut short frames as far as it goes.
            Err(Miss::Cut { needed }) => needed as u64 <= room && !buffer.unread().ends_with(&END),
            Err(Miss::Undeclared { .. } | Miss::TooShort { .. }) => false,
        }))
    }
}
