//! Events: taking those that are plainly sound, judging the rest, and skipping damage.

use super::{GLANCE, Machine, State, Step, TRUST};
use crate::diagnostic::Diagnostic;
use crate::dialect::IpeLength;
use crate::frame::{END, END_TAG, Frame, HEAD, Head, MAGIC, Marker, Miss};
use crate::limits;
use crate::recover::{Cause, Damage, Resume, Scene, Verdict, in_step};
use crate::stream::buffer::{Buffer, Starved};

impl Machine {
    pub(super) fn read_event(&mut self, buffer: &mut Buffer) -> Result<(), Starved> {
        let attempt = self.frame(buffer)?;
        let offset = buffer.offset();
        match attempt {
            Err(Miss::Cut { .. }) if buffer.unread().is_empty() => {
                self.stop_without_end(offset, "the input ends");
                self.state = State::Done;
                return Ok(());
            }
            Err(Miss::Undeclared { tag: END_TAG })
                if self.block.is_none() || self.block_end() == Some(offset + END.len() as u64) =>
            {
                self.end(offset);
                return Ok(());
            }
            Err(Miss::Undeclared { .. })
                if buffer.window(MAGIC.len())?.0 == MAGIC
                    && (self.block.is_none() || self.far_scene(buffer)?.is_header(0)) =>
            {
                self.stop_without_end(offset, "another log starts");
                self.state = State::Opening;
                return Ok(());
            }
            Ok(frame) if self.is_plainly_sound(buffer, &frame)? => {
                self.accept(buffer, frame);
                return Ok(());
            }
            _ => {}
        }

        if let Ok(frame) = attempt
            && let Some(scene) = self.near_scene(buffer, GLANCE)?
            && scene.settles(&frame)
        {
            self.accept_judged(buffer, frame);
            return Ok(());
        }
        // Blocks arrive whole, so a live stream need not stall for what its block can settle.
        if let Some(scene) = self.near_scene(buffer, usize::MAX)?
            && attempt.is_ok_and(|frame| !frame.is_marker() && frame.len <= scene.bytes.len())
            && let Verdict::Sound(frame) = scene.judge()
            && scene.chains(frame.len)
        {
            self.accept_judged(buffer, frame);
            return Ok(());
        }
        let scene = self.far_scene(buffer)?;
        match scene.judge() {
            Verdict::Sound(frame) => self.accept_judged(buffer, frame),
            Verdict::End => self.end(offset),
            Verdict::Damaged(damage) => {
                let diagnostic = scene.describe(&damage);
                self.pass_damage(buffer, &damage, diagnostic);
            }
        }
        Ok(())
    }

    /// Frames the next event with all the bytes that it needs, unless the input ends first.
    fn frame(&mut self, buffer: &Buffer) -> Result<Result<Frame, Miss>, Starved> {
        let attempt = self.framing.frame(buffer.unread(), self.ipe_length());
        match attempt {
            Err(Miss::Cut { needed }) if !buffer.is_complete() => Err(Starved(needed)),
            Ok(frame) if frame.overstated && self.ipe.is_none() => {
                self.ipe = Some(self.choose_ipe_length(buffer)?);
                self.frame(buffer)
            }
            _ => Ok(attempt),
        }
    }

    /// Takes the reading of the first ambiguous IPE event from which more events follow.
    fn choose_ipe_length(&self, buffer: &Buffer) -> Result<IpeLength, Starved> {
        let scene = match self.near_scene(buffer, usize::MAX)? {
            Some(scene) => scene,
            None => self.far_scene(buffer)?,
        };
        let links = |ipe| Scene { ipe, ..scene }.chain_length(0);
        let exact_is_better = links(IpeLength::Exact) > links(IpeLength::OneTooLarge);
        Ok(if exact_is_better {
            IpeLength::Exact
        } else {
            IpeLength::OneTooLarge
        })
    }

    /// Whether the event's neighbours vouch for it. Away from pauses, the fast path takes a subset.
    fn is_plainly_sound(&self, buffer: &Buffer, frame: &Frame) -> Result<bool, Starved> {
        let end = buffer.offset() + frame.len as u64;
        let next =
            || {
                let (bytes, _) = buffer.window(frame.len + HEAD)?;
                Ok(Head::read(&bytes[frame.len..])
                    .filter(|next| self.framing.slot(next.tag).is_some()))
            };
        if frame.is_marker() {
            let marker = Marker::read(frame, buffer.unread());
            let is_empty = marker.size as usize == frame.len;
            return Ok(self.block.is_none()
                && self.clock.admits(&marker)
                && (is_empty || next()?.is_some_and(|next| marker.spans(next.time))));
        }
        if frame.has_slack() || !in_step(self.clock.last(), frame.head.time) {
            return Ok(false);
        }
        Ok(match self.block_end() {
            Some(block_end) if end + HEAD as u64 > block_end => end == block_end,
            _ => next()?.is_some_and(|next| in_step(frame.head.time, next.time)),
        })
    }

    fn accept_judged(&mut self, buffer: &Buffer, frame: Frame) {
        let end = buffer.offset() + frame.len as u64;
        if !frame.is_marker() {
            if !self.clock.expects(&frame) {
                self.trusted_from = end + TRUST;
            }
            if self.block_end().is_some_and(|block_end| block_end < end) {
                self.distrust_block_size("that is in the middle of an event");
            }
        }
        self.accept(buffer, frame);
    }

    fn accept(&mut self, buffer: &Buffer, frame: Frame) {
        self.owes_end = true;
        if frame.is_marker() {
            self.close_block_early(buffer.offset(), "the next block starts");
            self.start_block(buffer, frame, false);
        } else {
            self.clock.tick(frame.head.time);
            self.steps.push_back(Step::Event(frame));
        }
    }

    fn pass_damage(&mut self, buffer: &mut Buffer, damage: &Damage, diagnostic: Diagnostic) {
        if self.flushed_rest.take() != Some(buffer.offset()) {
            self.report(diagnostic);
        }
        match &damage.cause {
            Cause::Spliced(splice)
                if self.lifts_splices && buffer.offset() >= self.lifted_until =>
            {
                self.lifted_until = buffer.offset() + splice.len as u64;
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
