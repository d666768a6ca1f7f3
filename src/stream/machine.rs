//! The grammar of a stream, as a state machine that decides what the next bytes are.

use std::cell::OnceCell;
use std::collections::VecDeque;

use super::buffer::{Buffer, Starved};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::dialect::IpeLength;
use crate::event::CapNo;
use crate::frame::{
    END, END_TAG, Frame, Framing, HEAD, Head, Header, HeaderFault, HeaderParser, MAGIC, Marker,
    Miss,
};
use crate::limits;
use crate::recover::{self, Cause, Clock, Damage, Resume, Scene, Verdict, in_step};

/// The look-ahead, and room for the events that confirm one found at its very end.
const FAR: usize = limits::LOOK_AHEAD + (1 << 18);
/// Enough to see a header behind a stray block marker.
const OPENING: usize = Marker::STANDARD_LEN + MAGIC.len();
/// After an event that was not on time, times are no evidence for this many bytes.
const TRUST: u64 = 128;

/// One decision, to be handed out as a record or an error.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Error(Diagnostic),
    Header {
        len: usize,
    },
    BlockStart {
        frame: Frame,
        before_header: bool,
    },
    Event(Frame),
    BlockEnd {
        size_error: i64,
    },
    End,
    Skip(usize),
    /// A splice that is skipped whole, with the place of its guests.
    SkipSplice {
        len: usize,
        guests: (usize, usize),
    },
}

#[derive(Clone, Debug)]
enum State {
    /// At the start of the input, or at what looks like a header.
    Opening,
    Header(HeaderParser),
    Events,
    /// After an end marker.
    Ended,
    /// In undecodable bytes that are longer than the look-ahead, with a header that is sound.
    SeekingEvent,
    /// In undecodable bytes, with no header to decode by.
    SeekingHeader,
    Done,
}

#[derive(Clone, Debug)]
struct Block {
    offset: u64,
    frame: Frame,
    /// The marker's first bytes, for a diagnostic about its size.
    marker: Vec<u8>,
    size: u32,
    /// Where the marker says that the block ends, unless that has proved wrong.
    end: Option<u64>,
    /// Whether an error already accounts for a size that turns out wrong.
    is_damaged: bool,
    wholeness: OnceCell<bool>,
}

/// Decides only when every earlier step has been taken, so the buffer is always at its position.
#[derive(Clone, Debug)]
pub(super) struct Machine {
    state: State,
    pub(super) steps: VecDeque<Step>,
    pub(super) header: Header,
    pub(super) framing: Framing,
    pub(super) clock: Clock,
    pub(super) cap: Option<CapNo>,
    pub(super) lifts_splices: bool,
    /// To read by, where a log has no header of its own that can be read.
    pub(super) spare_header: Option<Header>,
    block: Option<Block>,
    ipe: Option<IpeLength>,
    /// Where the header ends.
    data_start: u64,
    /// From where on an event that is not on time is suspect.
    trusted_from: u64,
    /// Whether the log owes an end marker that no error has yet said it lacks.
    owes_end: bool,
    /// Where the rest of an event that a flush cut in two is expected.
    flushed_rest: Option<u64>,
    /// No bytes are rearranged twice, which might go on for ever.
    lifted_until: u64,
}

impl Machine {
    pub(super) fn new() -> Machine {
        let header = Header::default();
        Machine {
            state: State::Opening,
            steps: VecDeque::new(),
            framing: Framing::new(&header),
            header,
            clock: Clock::default(),
            cap: None,
            lifts_splices: false,
            spare_header: None,
            block: None,
            ipe: None,
            data_start: 0,
            trusted_from: 0,
            owes_end: false,
            flushed_rest: None,
            lifted_until: 0,
        }
    }

    pub(super) fn is_done(&self) -> bool {
        matches!(self.state, State::Done) && self.steps.is_empty()
    }

    /// The offset up to which plain events may be taken without asking the machine.
    pub(super) fn open_until(&self) -> u64 {
        match self.state {
            State::Events if self.steps.is_empty() => self.block_end().unwrap_or(u64::MAX),
            _ => 0,
        }
    }

    /// Queues steps, or changes state, or says how much more input that takes.
    pub(super) fn decide(&mut self, buffer: &mut Buffer) -> Result<(), Starved> {
        match self.state {
            State::Opening => self.open(buffer),
            State::Header(_) => self.read_header(buffer),
            State::Events | State::Ended if self.block_end() == Some(buffer.offset()) => {
                self.reach_block_end(buffer)
            }
            State::Events => self.read_event(buffer),
            State::Ended => self.read_past_end(buffer),
            State::SeekingEvent => {
                let resume = self.far_scene(buffer)?.resume_from(0);
                self.skip(buffer, resume);
                Ok(())
            }
            State::SeekingHeader => self.seek_header(buffer, 0),
            State::Done => Ok(()),
        }
    }

    fn open(&mut self, buffer: &Buffer) -> Result<(), Starved> {
        let (bytes, _) = buffer.window(OPENING)?;
        match (recover::header_prefix(bytes), Frame::standard_marker(bytes)) {
            (Some(_), marker) => {
                if let Some(frame) = marker {
                    self.start_block(buffer, frame, true);
                }
                self.state = State::Header(HeaderParser::default());
            }
            (None, _) if bytes.is_empty() => {
                self.report(Diagnostic::new(Code::EMPTY_FILE, 0, "the input is empty"));
                self.state = State::Done;
            }
            (None, _) => {
                let (bytes, is_last) = buffer.window(FAR)?;
                self.do_without_header(buffer, recover::describe_opening(bytes, is_last))?;
            }
        }
        Ok(())
    }

    fn read_header(&mut self, buffer: &Buffer) -> Result<(), Starved> {
        let State::Header(parser) = &mut self.state else {
            return Ok(());
        };
        match parser.parse(buffer.unread()) {
            Ok(header) => {
                let len = header.len();
                self.start_log(header, buffer.offset(), len);
                if self.block_end().is_some_and(|end| end < self.data_start) {
                    self.distrust_block_size("the header that it holds is longer");
                }
                Ok(())
            }
            Err(HeaderFault::Cut { needed }) if !buffer.is_complete() => Err(Starved(needed)),
            Err(fault) => {
                let (bytes, _) = buffer.window(FAR)?;
                let diagnostic =
                    recover::describe_header_fault(buffer.offset(), bytes, parser, &fault);
                self.do_without_header(buffer, diagnostic)
            }
        }
    }

    /// Takes `header`, whose `len` bytes start at `offset`.
    fn start_log(&mut self, header: Header, offset: u64, len: usize) {
        self.framing = Framing::new(&header);
        self.header = header;
        self.data_start = offset + len as u64;
        self.trusted_from = self.data_start + Marker::STANDARD_LEN as u64 + 1;
        (self.clock, self.ipe, self.owes_end) = (Clock::default(), None, true);
        self.steps.push_back(Step::Header { len });
        self.state = State::Events;
    }

    /// Goes on with the spare header if that finds events, and else looks for the next header.
    fn do_without_header(&mut self, buffer: &Buffer, fault: Diagnostic) -> Result<(), Starved> {
        if let Some(spare) = self.spare_header.clone() {
            self.close_block(buffer.offset());
            let framing = Framing::new(&spare);
            let scene = Scene {
                framing: &framing,
                ..self.far_scene(buffer)?
            };
            let resume = scene.resume_from(recover::skip_header(scene.bytes));
            if scene.frame(resume.skipped()).is_ok() {
                if resume.skipped() > 0 {
                    self.report(scene.describe_lost_start(fault));
                }
                self.start_log(spare, buffer.offset(), 0);
                self.skip(buffer, resume);
                return Ok(());
            }
        }
        self.report(fault);
        self.close_block(buffer.offset());
        self.seek_header(buffer, 1)
    }

    fn seek_header(&mut self, buffer: &Buffer, from: usize) -> Result<(), Starved> {
        let (bytes, is_last) = buffer.window(FAR)?;
        let (skipped, state) = match recover::find_header(bytes, from) {
            Some(at) => (at, State::Header(HeaderParser::default())),
            None if is_last && bytes.len() <= limits::LOOK_AHEAD => (bytes.len(), State::Done),
            None => (limits::LOOK_AHEAD, State::SeekingHeader),
        };
        self.push_skip(skipped);
        self.state = state;
        Ok(())
    }

    fn read_event(&mut self, buffer: &mut Buffer) -> Result<(), Starved> {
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

        // Blocks arrive whole, so a live stream need not stall for what its block can settle.
        if let Some(scene) = self.near_scene(buffer)?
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
        let scene = match self.near_scene(buffer)? {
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

    fn ipe_length(&self) -> IpeLength {
        self.ipe.unwrap_or(IpeLength::OneTooLarge)
    }

    /// Whether the event's neighbours vouch for it. `Parser::take_plain` accepts a subset.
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
                && self.clock.is_within_horizon(marker.end_time)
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

    fn start_block(&mut self, buffer: &Buffer, frame: Frame, before_header: bool) {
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
            wholeness: OnceCell::new(),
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

    fn block_end(&self) -> Option<u64> {
        self.block.as_ref()?.end
    }

    fn reach_block_end(&mut self, buffer: &Buffer) -> Result<(), Starved> {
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
    fn distrust_block_size(&mut self, truth: &str) {
        let Some(block) = &mut self.block else { return };
        block.end = None;
        if !block.is_damaged {
            let diagnostic =
                recover::wrong_block_size(block.offset, &block.frame, &block.marker, truth);
            self.report(diagnostic);
        }
    }

    fn close_block_early(&mut self, offset: u64, because: &str) {
        if let Some(block) = &self.block {
            self.distrust_block_size(&format!("{because} after {}", offset - block.offset));
            self.close_block(offset);
        }
    }

    fn close_block(&mut self, offset: u64) {
        if let Some(block) = self.block.take() {
            let size_error = i64::from(block.size).wrapping_sub_unsigned(offset - block.offset);
            self.steps.push_back(Step::BlockEnd { size_error });
            self.clock.leave_block();
            self.cap = None;
        }
    }

    fn end(&mut self, offset: u64) {
        if self.block_end() != Some(offset + END.len() as u64) {
            self.close_block_early(offset, "the log ends");
        }
        self.steps.push_back(Step::End);
        self.owes_end = false;
        self.state = State::Ended;
    }

    fn stop_without_end(&mut self, offset: u64, what: &str) {
        if std::mem::take(&mut self.owes_end) {
            let missing = self.block_end().map_or(0, |end| end.saturating_sub(offset));
            self.report(if offset == self.data_start {
                Diagnostic::new(
                    Code::HEADER_ONLY,
                    offset,
                    format!("{what} right after the header, before any event"),
                )
            } else if missing > 0 {
                let message = format!(
                    "{what} {} before the end of a block",
                    counted(missing, "byte")
                );
                Diagnostic::new(Code::MISSING_END, offset, message)
            } else {
                Diagnostic::new(
                    Code::MISSING_END,
                    offset,
                    format!("{what} before the log's end marker"),
                )
            });
        }
        self.close_block(offset);
    }

    fn read_past_end(&mut self, buffer: &Buffer) -> Result<(), Starved> {
        let (bytes, _) = buffer.window(OPENING)?;
        if bytes.is_empty() {
            self.state = State::Done;
        } else if recover::header_prefix(bytes).is_some() {
            self.state = State::Opening;
        } else {
            let scene = self.far_scene(buffer)?;
            let resume = scene.resume_from(0);
            self.report(scene.describe_trailing(resume));
            self.skip(buffer, resume);
        }
        Ok(())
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

    fn skip(&mut self, buffer: &Buffer, resume: Resume) {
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

    fn push_skip(&mut self, len: usize) {
        let starts = (0..len).step_by(limits::UNDECODABLE_PIECE);
        self.steps
            .extend(starts.map(|start| Step::Skip((len - start).min(limits::UNDECODABLE_PIECE))));
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if let Some(block) = &mut self.block {
            block.is_damaged = true;
        }
        self.steps.push_back(Step::Error(diagnostic));
    }

    /// The rest of the open block, taking its marker's word for where it ends.
    fn near_scene<'a>(&'a self, buffer: &'a Buffer) -> Result<Option<Scene<'a>>, Starved> {
        let left = self.block_end().map(|end| end - buffer.offset());
        let Some(left) = left.filter(|&left| left <= limits::LOOK_AHEAD as u64) else {
            return Ok(None);
        };
        let scene = self.scene(buffer, left as usize)?;
        Ok(Some(Scene {
            fence: scene.block_end,
            ..scene
        }))
    }

    fn far_scene<'a>(&'a self, buffer: &'a Buffer) -> Result<Scene<'a>, Starved> {
        Ok(self.scene(buffer, FAR)?.confirm_block_end())
    }

    fn scene<'a>(&'a self, buffer: &'a Buffer, len: usize) -> Result<Scene<'a>, Starved> {
        let (bytes, is_last) = buffer.window(len)?;
        let offset = buffer.offset();
        Ok(Scene {
            bytes,
            is_last,
            offset,
            framing: &self.framing,
            ipe: self.ipe_length(),
            clock: self.clock,
            trusts_clock: offset >= self.trusted_from,
            in_block: self.block.is_some(),
            block_end: self
                .block_end()
                .and_then(|end| usize::try_from(end - offset).ok()),
            fence: None,
            wholeness: self.block.as_ref().map(|block| &block.wholeness),
        })
    }
}
