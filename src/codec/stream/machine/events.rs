//! Events: accepting those that frame, and skipping damage.

use super::walk::Outcome;
use super::{Machine, State, Step};
use crate::codec::dialect::IpeLength;
use crate::codec::frame::{END, END_TAG, Frame, HEAD, Head, MAGIC, Marker, Miss};
use crate::codec::recover::{Cause, Resume};
use crate::codec::stream::buffer::{Buffer, NeedsMore};
use crate::io::limits;

/// After an event with an unexpected time, times are no evidence for this many bytes.
const DISTRUST: u64 = 128;
/// After skipped bytes, events outside blocks are in doubt for this many more.
const ASTRAY: u64 = 512;

impl Machine {
    pub(super) fn read_event(&mut self, buffer: &mut Buffer) -> Result<(), NeedsMore> {
        let offset = buffer.offset();
        match self.frame(buffer) {
            Ok(frame)
                if self.seeks_block(offset) && self.look_ahead(buffer)?.hides_block(&frame) =>
            {
                self.recover(buffer)?;
            }
            Ok(frame) if self.is_confirmed(buffer, &frame)? || self.walk(buffer, &frame)? => {
                if !frame.overstated {
                    return self.accept(buffer, frame, true);
                }
                // The walk may have found that this log's IPE lengths are right after all.
                match self.frame(buffer) {
                    Ok(frame) => self.accept(buffer, frame, true)?,
                    Err(_) => self.recover(buffer)?,
                }
            }
            Err(Miss::Cut { needed }) if !buffer.is_complete() => return Err(NeedsMore(needed)),
            Err(Miss::Cut { .. }) if buffer.unread().is_empty() => {
                self.stop_without_end(offset, "the input ends", State::Done);
            }
            Err(Miss::Undeclared { tag: END_TAG }) if self.is_at_end(buffer)? => self.end(offset),
            Err(Miss::Undeclared { .. }) if self.is_at_header(buffer)? => {
                self.stop_without_end(offset, "another log starts", State::Opening);
            }
            _ => self.recover(buffer)?,
        }
        Ok(())
    }

    fn frame(&self, buffer: &Buffer) -> Result<Frame, Miss> {
        (self.framing).frame(buffer.unread(), self.ipe.unwrap_or_default())
    }

    /// Whether the next bytes, which are those of an end marker, end the log.
    fn is_at_end(&self, buffer: &Buffer) -> Result<bool, NeedsMore> {
        let offset = buffer.offset();
        let is_in_place = match &self.block {
            Some(block) if block.end != Some(offset + END.len() as u64) => false,
            // False events may have led to the last field of a block that another follows.
            Some(block) if block.is_damaged => self.look_ahead(buffer)?.confirmed_end.is_none(),
            _ => true,
        };
        Ok((is_in_place && offset >= self.astray_until) || self.look_ahead(buffer)?.ends_log())
    }

    /// Whether another log starts here. Inside a block, its first bytes alone do not show that.
    fn is_at_header(&self, buffer: &Buffer) -> Result<bool, NeedsMore> {
        Ok(buffer.window(MAGIC.len())?.0 == MAGIC
            && (self.block.is_none() || self.look_ahead(buffer)?.is_header(0)))
    }

    /// A short cut past [`Machine::walk`], which has to wait for a whole block and read it twice.
    /// If a record's length leads to a declared tag with a likely time, the length is right.
    fn is_confirmed(&self, buffer: &Buffer, frame: &Frame) -> Result<bool, NeedsMore> {
        let marker = (frame.is_marker()).then(|| Marker::read(frame, buffer.unread()));
        let room_in_block = match (marker, self.block_end()) {
            (Some(_), _) if self.block.is_some() => return Ok(false),
            (Some(marker), _) if marker.size as usize > buffer.look_ahead() => return Ok(false),
            (Some(marker), _) => marker.size.into(),
            (None, Some(end)) => end - buffer.offset(),
            (None, None) => u64::MAX,
        };
        let with_next_head = frame.len + HEAD;
        let is_ambiguous = frame.overstated && self.ipe.is_none();
        if with_next_head as u64 > room_in_block || frame.has_slack() || is_ambiguous {
            return Ok(false);
        }
        let next = Head::read(&buffer.window(with_next_head)?.0[frame.len..]);
        let next = next.filter(|next| self.framing.slot(next.tag).is_some());
        Ok(next.is_some_and(|next| match marker {
            Some(marker) => marker.fits(next.time),
            None => self.clock.confirms(frame.head, next),
        }))
    }

    /// Whether the record that `frame` starts, and those after it, frame to where they should.
    fn walk(&mut self, buffer: &Buffer, frame: &Frame) -> Result<bool, NeedsMore> {
        let offset = buffer.offset();
        // An earlier walk that has passed this record has the answer, or goes on to find it.
        if self.walk.at <= offset {
            if frame.is_marker() && self.block.is_none() {
                let end = offset + u64::from(Marker::read(frame, buffer.unread()).size);
                self.walk
                    .restart(offset + frame.len as u64, true, Some(end));
            } else {
                (self.walk).restart(offset, self.block.is_some(), self.block_end());
            }
        }
        loop {
            match self.walk.run(buffer, &self.framing, self.ipe)? {
                Outcome::AmbiguousIpe(tag) => self.choose_ipe_length(buffer, tag)?,
                outcome => return Ok(outcome == Outcome::Frames),
            }
        }
    }

    /// Takes, for the whole log, the reading of IPE lengths with which the walk gets further.
    fn choose_ipe_length(&mut self, buffer: &Buffer, tag: u16) -> Result<(), NeedsMore> {
        let left = self.walk.block_end.unwrap_or(u64::MAX) - buffer.offset();
        buffer.window(left.min(buffer.far() as u64) as usize)?;
        let reach = |ipe| {
            let mut walk = self.walk;
            let frames = walk.run(buffer, &self.framing, Some(ipe))? == Outcome::Frames;
            Ok(if frames { u64::MAX } else { walk.at })
        };
        // The exact reading gains the byte in question whether it is right or not.
        if reach(IpeLength::Exact)? > reach(IpeLength::OneTooLarge)?.saturating_add(1) {
            self.ipe = Some(IpeLength::Exact);
        } else {
            self.ipe = Some(IpeLength::OneTooLarge);
            self.framing.overstate(tag);
        }
        Ok(())
    }

    fn accept(
        &mut self,
        buffer: &mut Buffer,
        frame: Frame,
        sets_clock: bool,
    ) -> Result<(), NeedsMore> {
        self.owes_end = true;
        if frame.is_marker() {
            return self.read_marker(buffer, frame);
        }
        if self.block.is_some() {
            self.astray_until = 0;
        }
        let end = buffer.offset() + frame.len as u64;
        if !self.clock.expects(frame.head) {
            self.trusted_from = end + DISTRUST;
        }
        if self.block_end().is_some_and(|block_end| block_end < end) {
            self.distrust_block_size("that is in the middle of an event");
        }
        if sets_clock && self.clock.can_reach(frame.head.time) {
            self.clock.last = frame.head.time;
        }
        self.steps.push_back(Step::Event(frame));
        Ok(())
    }

    /// The lengths fail here or later in the block. Accepts the next record, or reports and skips it.
    fn recover(&mut self, buffer: &mut Buffer) -> Result<(), NeedsMore> {
        let (offset, ahead) = (buffer.offset(), self.look_ahead(buffer)?);
        let cause = match ahead.diagnose() {
            Ok(frame) => return self.accept(buffer, frame, ahead.believes_time(&frame)),
            Err(cause) => cause,
        };
        let resume = ahead.resume_after(&cause);
        let finding = ahead.describe(&cause, resume);
        // An event that a flush cut in two is reported at its first half only.
        if self.flushed_rest.take() != Some(offset) {
            self.report(finding);
        }
        let next = offset + resume.skipped() as u64;
        match cause {
            Cause::Spliced(splice) if self.mends => {
                splice.undo(buffer.unread_mut());
                (self.walk.at, self.walk.outcome) = (next, Some(Outcome::Frames));
            }
            Cause::Spliced(splice) => {
                let guests = (splice.guests.start, splice.guests.end);
                self.steps.push_back(Step::Skip(splice.len, Some(guests)));
                self.resume(offset, resume);
            }
            Cause::Flushed => {
                let marker_len = self.block.as_ref().map(|block| block.marker.len());
                self.flushed_rest = marker_len.map(|len| next + len as u64);
                self.skip(buffer, resume);
            }
            _ => self.skip(buffer, resume),
        }
        Ok(())
    }

    /// Hands out the bytes up to `resume` as undecodable, and goes on after them.
    pub(super) fn skip(&mut self, buffer: &Buffer, resume: Resume) {
        self.push_skip(buffer, resume.skipped());
        self.resume(buffer.offset(), resume);
    }

    fn resume(&mut self, offset: u64, resume: Resume) {
        let next = offset + resume.skipped() as u64;
        if let Some(block) = &mut self.block {
            block.is_damaged = true;
            block.end = block.end.filter(|&end| end >= next);
        }
        // The error that led here says enough about a log that ends in these bytes.
        self.owes_end = false;
        self.astray_until = next + ASTRAY;
        self.state = State::Events;
        match resume {
            Resume::At(_) => {}
            Resume::Elsewhere(_) => self.close_block(next),
            Resume::Beyond(_) => self.state = State::SeekingEvent,
        }
    }

    pub(super) fn push_skip(&mut self, buffer: &Buffer, len: usize) {
        let most = buffer.scale.of(limits::UNDECODABLE_PIECE);
        for start in (0..len).step_by(most) {
            let piece = (len - start).min(most);
            self.steps.push_back(Step::Skip(piece, None));
        }
    }
}
