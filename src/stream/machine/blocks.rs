//! The open block, and what to do when its size proves wrong.

use std::sync::OnceLock;

use super::{Block, Machine, State, Step};
use crate::frame::{Frame, Marker};
use crate::recover::{self, Clock};
use crate::stream::buffer::{Buffer, Starved};

impl Machine {
    pub(super) fn start_block(&mut self, buffer: &Buffer, frame: Frame, before_header: bool) {
        let (offset, bytes) = (buffer.offset(), buffer.unread());
        let marker = Marker::read(&frame, bytes);
        self.block = Some(Block {
            offset,
            frame: Frame {
                len: frame.fields_end,
                ..frame
            },
            marker: bytes[..frame.fields_end].to_vec(),
            size: marker.size,
            end: Some(offset + u64::from(marker.size)),
            is_damaged: false,
            wholeness: OnceLock::new(),
        });
        self.clock = Clock::of_block(&marker);
        self.cap = marker.cap;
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

    pub(super) fn reach_block_end(&mut self, buffer: &Buffer) -> Result<(), Starved> {
        // Bytes that were added to a block move its real end, and may leave this one between events.
        if self.block.as_ref().is_some_and(|block| block.is_damaged)
            && matches!(self.state, State::Events)
        {
            let scene = self.far_scene(buffer)?;
            let goes_on = scene
                .frame(0)
                .is_ok_and(|next| !next.is_marker() && self.clock.expects(&next));
            if goes_on {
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
        if !block.is_damaged {
            let diagnostic =
                recover::wrong_block_size(block.offset, &block.frame, &block.marker, truth);
            self.report(diagnostic);
        }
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
            self.steps.push_back(Step::BlockEnd { size_error });
            self.clock.leave_block();
            self.cap = None;
        }
    }
}
