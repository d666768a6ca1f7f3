//! A block that the runtime wrote is one of its buffers, and so no larger than that.
//!
//! Other tools write blocks of any size. Those that merge logs give each capability a single
//! block, and end it at the time of its last event. The runtime fills a buffer again and again,
//! and reads the clock anew to close it.

use super::event_ref::EventRef;
use super::ids::Ids;
use crate::codec::frame::{BlockStart, GLOBAL_CAP};
use crate::io::words::{counted, grouped};
use crate::report::{Code, Findings};

/// GHC's `EVENT_LOG_SIZE`, which no release has changed.
const BUFFER: u32 = 2 * 1024 * 1024;

#[derive(Default)]
pub(super) struct Buffers {
    /// The capabilities that have had a block.
    seen: Ids,
    is_any_refilled: bool,
    /// The open block, if it is too large.
    open: Option<Block>,
    overflows: Findings,
}

struct Block {
    offset: u64,
    size: u32,
    end_time: u64,
}

impl Buffers {
    pub(super) fn enter_block(&mut self, start: &BlockStart<'_>) {
        let cap = start.cap().map_or(GLOBAL_CAP.into(), |cap| cap.0);
        self.is_any_refilled |= self.seen.insert(cap) == Some(false);
        self.open = (start.size() > BUFFER).then(|| Block {
            offset: start.offset(),
            size: start.size(),
            end_time: start.end_time().0,
        });
    }

    /// `last` is the block's latest event, unless damage has made that uncertain.
    pub(super) fn leave_block(&mut self, last: Option<EventRef>) {
        if let Some((block, last)) = self.open.take().zip(last)
            && last.time < block.end_time
        {
            self.overflows
                .add_with(Code::OVERSIZED_BLOCK, block.offset, |new| {
                    let (size, excess) = (grouped(block.size.into()), block.size - BUFFER);
                    let excess = counted(excess, "byte");
                    new(format!(
                        "a block of {size} bytes overflows GHC's buffer by {excess}"
                    ))
                    .note(format!("its last event is {last}"))
                });
        }
    }

    pub(super) fn finish(self, findings: &mut Findings) {
        if self.is_any_refilled {
            findings.absorb(self.overflows);
        }
    }
}
