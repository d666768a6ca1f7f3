//! Events: accepting those that frame, and skipping damage.

use super::walk::{Pause, Walk};
use super::{FAR, Machine, State, Step, TRUST};
use crate::codec::dialect::IpeLength;
use crate::codec::frame::{END, END_TAG, Frame, HEAD, Head, MAGIC, Marker, Miss};
use crate::codec::recover::{Cause, Damage, Resume};
use crate::codec::stream::buffer::{Buffer, NeedsMore};
use crate::io::limits;
use crate::report::Finding;

impl Machine {
    pub(super) fn read_event(&mut self, buffer: &mut Buffer) -> Result<(), NeedsMore> {
        let offset = buffer.offset();
        let mut attempt = self.frame(buffer);
        let frames = match attempt {
            Ok(frame) => self.is_confirmed(buffer, &frame)? || self.walk(buffer, &frame)?,
            Err(Miss::Cut { needed }) if !buffer.is_complete() => return Err(NeedsMore(needed)),
            Err(Miss::Cut { .. }) if buffer.unread().is_empty() => {
                self.stop_without_end(offset, "the input ends");
                self.state = State::Done;
                return Ok(());
            }
            Err(Miss::Undeclared { tag: END_TAG })
                if self.block.is_none()
                    || self.block_end() == Some(offset + END.len() as u64)
                    || self.look_ahead(buffer)?.ends_block_early() =>
            {
                self.end(offset);
                return Ok(());
            }
            Err(Miss::Undeclared { .. })
                if buffer.window(MAGIC.len())?.0 == MAGIC
                    && (self.block.is_none() || self.look_ahead(buffer)?.is_header(0)) =>
            {
                self.stop_without_end(offset, "another log starts");
                self.state = State::Opening;
                return Ok(());
            }
            Err(_) => false,
        };
        // The walk may have found how to read this event's length.
        if attempt.is_ok_and(|frame| frame.overstated) {
            attempt = self.frame(buffer);
        }
        if let (true, Ok(frame)) = (frames, attempt) {
            return self.accept(buffer, frame, true);
        }
        let ahead = self.look_ahead(buffer)?;
        match ahead.diagnose() {
            Ok(frame) => return self.accept(buffer, frame, ahead.believes_time(&frame)),
            Err(damage) => self.pass_damage(buffer, &damage, ahead.describe(&damage)),
        }
        Ok(())
    }

    fn frame(&self, buffer: &Buffer) -> Result<Frame, Miss> {
        (self.framing).frame(buffer.unread(), self.ipe.unwrap_or_default())
    }

    /// A short cut past [`Machine::walk`], which has to wait for a whole block and read it twice.
    /// If a record's length leads to a declared tag with a likely time, the length is right.
    fn is_confirmed(&self, buffer: &Buffer, frame: &Frame) -> Result<bool, NeedsMore> {
        let marker = frame
            .is_marker()
            .then(|| Marker::read(frame, buffer.unread()));
        let room = match marker {
            Some(marker) if marker.size as usize > limits::LOOK_AHEAD => 0,
            Some(marker) => marker.size.into(),
            None => self
                .block_end()
                .map_or(u64::MAX, |end| end - buffer.offset()),
        };
        let len = frame.len + HEAD;
        if len as u64 > room || frame.has_slack() || (frame.overstated && self.ipe.is_none()) {
            return Ok(false);
        }
        let next = Head::read(&buffer.window(len)?.0[frame.len..]);
        let next = next.filter(|next| self.framing.slot(next.tag).is_some());
        Ok(next.is_some_and(|next| match marker {
            Some(marker) => marker.fits(next.time),
            None => self.clock.confirms(frame.head, next),
        }))
    }

    /// Whether the record that `frame` starts, and those after it, frame to where they should.
    fn walk(&mut self, buffer: &Buffer, frame: &Frame) -> Result<bool, NeedsMore> {
        let offset = buffer.offset();
        if self.walk.at <= offset {
            let size = || Marker::read(frame, buffer.unread()).size;
            let (at, in_block, block_end) = if frame.is_marker() && self.block.is_none() {
                let end = offset + u64::from(size());
                (offset + frame.len as u64, true, Some(end))
            } else {
                (offset, self.block.is_some(), self.block_end())
            };
            self.walk = Walk {
                at,
                in_block,
                block_end,
                frames: None,
                ..self.walk
            };
        }
        loop {
            match self.walk.run(buffer, &self.framing, self.ipe) {
                Ok(frames) => return Ok(frames),
                Err(Pause::NeedsMore(needs)) => return Err(needs),
                Err(Pause::Ipe(tag)) => self.choose_ipe_length(buffer, tag)?,
            }
        }
    }

    /// Takes, for the whole log, the reading of IPE lengths with which the walk gets further.
    fn choose_ipe_length(&mut self, buffer: &Buffer, tag: u16) -> Result<(), NeedsMore> {
        let left = self.walk.block_end.map(|end| end - buffer.offset());
        buffer.window(left.map_or(FAR, |left| left.min(FAR as u64) as usize))?;
        let reach = |ipe| {
            let mut walk = self.walk;
            match walk.run(buffer, &self.framing, Some(ipe)) {
                Err(Pause::NeedsMore(needs)) => Err(needs),
                Ok(true) => Ok(u64::MAX),
                _ => Ok(walk.at),
            }
        };
        // The byte in question does not count.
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
        let end = buffer.offset() + frame.len as u64;
        if !self.clock.expects(frame.head) {
            self.trusted_from = end + TRUST;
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

    fn pass_damage(&mut self, buffer: &mut Buffer, damage: &Damage, finding: Finding) {
        if self.flushed_rest.take() != Some(buffer.offset()) {
            self.report(finding);
        }
        match &damage.cause {
            Cause::Spliced(splice) if self.mends => {
                self.walk.at = buffer.offset() + splice.len as u64;
                self.walk.frames = Some(true);
                return splice.lift(buffer.unread_mut());
            }
            Cause::Spliced(splice) => {
                let guests = (splice.guests.start, splice.guests.end);
                self.steps.push_back(Step::SkipSplice {
                    len: splice.len,
                    guests,
                });
                return self.resume(buffer, damage.resume);
            }
            Cause::Flushed => {
                let marker = buffer.offset() + damage.resume.skipped() as u64;
                self.flushed_rest = self
                    .block
                    .as_ref()
                    .map(|block| marker + block.frame.len as u64);
            }
            _ => {}
        }
        self.skip(buffer, damage.resume);
    }

    pub(super) fn skip(&mut self, buffer: &Buffer, resume: Resume) {
        self.push_skip(resume.skipped());
        self.resume(buffer, resume);
    }

    fn resume(&mut self, buffer: &Buffer, resume: Resume) {
        let next = buffer.offset() + resume.skipped() as u64;
        if let Some(block) = &mut self.block {
            block.is_damaged = true;
            block.end = block.end.filter(|&end| end >= next);
        }
        if matches!(resume, Resume::Elsewhere(_)) {
            self.close_block(next);
        }
        // The error that led here says enough about a log that ends in these bytes.
        self.owes_end = false;
        self.state = if matches!(resume, Resume::Beyond(_)) {
            State::SeekingEvent
        } else {
            State::Events
        };
    }

    pub(super) fn push_skip(&mut self, len: usize) {
        let starts = (0..len).step_by(limits::UNDECODABLE_PIECE);
        self.steps
            .extend(starts.map(|start| Step::Skip((len - start).min(limits::UNDECODABLE_PIECE))));
    }
}
