//! The open block, and what to do when its size proves wrong.

use super::{Block, Machine, State, Step};
use crate::codec::event::Kind;
use crate::codec::frame::{Frame, Marker};
use crate::codec::recover::Clock;
use crate::codec::stream::buffer::{Buffer, NeedsMore};
use crate::io::words::counted;
use crate::report::{Code, Finding};

impl Machine {
    /// Opens a block, and reports it if its bytes are those of the block just before it.
    pub(super) fn read_marker(
        &mut self,
        buffer: &mut Buffer,
        frame: Frame,
    ) -> Result<(), NeedsMore> {
        let (offset, before) = (buffer.offset(), buffer.kept());
        let marker = Marker::read(&frame, buffer.unread());
        let size = marker.size as usize;
        let is_repeat =
            before.starts_with(&buffer.unread()[..frame.len]) && buffer.window(size)?.0 == before;

        self.close_block_early(offset, "the next block starts");
        if is_repeat {
            let original = offset - size as u64;
            let message = format!("this block repeats the one at offset {original}");
            let finding = Finding::new(Code::REPEATED_BLOCK, offset, message);
            self.report(finding.in_event(frame.layout.name));
        }
        self.start_block(buffer, frame, false);
        if is_repeat && self.mends {
            self.push_skip(buffer, size - frame.len);
        }
        // A block that is empty, or takes no time, can rightly be the same as the one before.
        let must_be_unique = size > frame.len && marker.time < marker.end_time;
        if must_be_unique && size <= buffer.look_ahead() {
            buffer.keep(size);
        }
        Ok(())
    }

    pub(super) fn start_block(&mut self, buffer: &Buffer, frame: Frame, before_header: bool) {
        let (offset, bytes) = (buffer.offset(), buffer.unread());
        let marker = Marker::read(&frame, bytes);
        self.block = Some(Block {
            offset,
            marker: bytes[..frame.fields_end].to_vec(),
            size_at: frame.payload_start,
            size: marker.size,
            end: Some(offset + u64::from(marker.size)),
            is_damaged: false,
        });
        self.clock = Clock::of_block(&marker);
        (self.cap, self.astray_until) = (marker.cap, 0);
        self.walk.enter_block();
        self.steps.push_back(Step::BlockStart {
            frame,
            before_header,
        });
        if (marker.size as usize) < frame.len {
            self.distrust_block_size("the marker alone takes more");
        }
    }

    pub(super) fn block_end(&self) -> Option<u64> {
        self.block.as_ref()?.end
    }

    pub(super) fn reach_block_end(&mut self, buffer: &Buffer) -> Result<(), NeedsMore> {
        // Bytes that were added to a block move its real end, and may leave this one between events.
        let is_damaged = self.block.as_ref().is_some_and(|block| block.is_damaged);
        if is_damaged && matches!(self.state, State::Events) {
            let next = self.look_ahead(buffer)?.frame(0);
            if next.is_ok_and(|next| !next.is_marker() && self.clock.expects(next.head)) {
                self.distrust_block_size("its events go on");
                return Ok(());
            }
        }
        self.close_block(buffer.offset());
        Ok(())
    }

    /// Reports the open block's size as wrong, once, and lets it run to the next marker.
    pub(super) fn distrust_block_size(&mut self, truth: &str) {
        let Some(block) = &mut self.block else { return };
        block.end = None;
        if block.is_damaged {
            return;
        }
        let size = counted(block.size, "byte");
        let message = format!("a block's marker gives it {size}, but {truth}");
        let label = format!("size {}, which must count this marker", block.size);
        let finding = Finding::new(Code::WRONG_BLOCK_SIZE, block.offset, message)
            .in_event(Kind::BlockMarker.name())
            .in_field("size")
            .marking(&block.marker, block.size_at..block.size_at + 4, label);
        self.report(finding);
    }

    pub(super) fn close_block_early(&mut self, offset: u64, because: &str) {
        if let Some(block) = &self.block {
            self.distrust_block_size(&format!("{because} after {}", offset - block.offset));
            self.close_block(offset);
        }
    }

    pub(super) fn close_block(&mut self, offset: u64) {
        if let Some(block) = self.block.take() {
            let size_error = i64::from(block.size).wrapping_sub_unsigned(offset - block.offset);
            self.steps.push_back(Step::BlockEnd(size_error));
            self.clock.end = None;
            self.cap = None;
        }
    }
}
