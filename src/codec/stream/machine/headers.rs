//! Where logs start and end.

use super::walk::Walk;
use super::{Machine, State, Step};
use crate::codec::frame::{
    END, Frame, Framing, Header, HeaderFault, HeaderParser, has_first_grammar,
};
use crate::codec::recover::{self, Clock, Lookahead, OPENING, Resume};
use crate::codec::stream::buffer::{Buffer, NeedsMore};
use crate::io::limits;
use crate::io::words::counted;
use crate::report::{Code, Finding};

impl Machine {
    pub(super) fn open(&mut self, buffer: &Buffer) -> Result<(), NeedsMore> {
        let (bytes, _) = buffer.window(OPENING)?;
        if bytes.is_empty() {
            self.report(Finding::new(Code::EMPTY_FILE, 0, "the input is empty"));
            self.state = State::Done;
        } else if recover::header_prefix(bytes).is_some() {
            if let Some(frame) = Frame::standard_marker(bytes) {
                self.start_block(buffer, frame, true);
            }
            self.state = State::Header(HeaderParser::default());
        } else {
            let (bytes, is_last) = buffer.window(buffer.far())?;
            self.do_without_header(buffer, recover::describe_opening(bytes, is_last))?;
        }
        Ok(())
    }

    pub(super) fn read_header(&mut self, buffer: &Buffer) -> Result<(), NeedsMore> {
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
            Err(HeaderFault::Cut { needed }) if !buffer.is_complete() => Err(NeedsMore(needed)),
            Err(fault) => {
                let (bytes, _) = buffer.window(buffer.far().max(limits::HEADER_SIZE))?;
                let finding = if has_first_grammar(bytes) {
                    let message = "this eventlog has the first header grammar, of early 2009, which is not read";
                    Finding::new(Code::FIRST_GRAMMAR, buffer.offset(), message)
                } else {
                    recover::describe_header_fault(buffer.offset(), bytes, parser, &fault)
                };
                self.do_without_header(buffer, finding)
            }
        }
    }

    /// Takes `header`, whose `len` bytes start at `offset`.
    fn start_log(&mut self, header: Header, offset: u64, len: usize) {
        self.framing = Framing::new(&header);
        self.header = header.into();
        self.data_start = offset + len as u64;
        self.walk = Walk::default();
        // A log that has blocks starts one at once, which moves this to the end.
        self.walk.trusts_end_from = self.data_start + OPENING as u64;
        (self.clock, self.ipe, self.owes_end) = (Clock::default(), None, true);
        self.astray_until = 0;
        self.steps.push_back(Step::Header(len));
        self.state = State::Events;
    }

    /// Goes on with the spare header if that finds events, and else looks for the next header.
    fn do_without_header(&mut self, buffer: &Buffer, fault: Finding) -> Result<(), NeedsMore> {
        if let Some(spare) = self.spare_header.clone() {
            self.close_block(buffer.offset());
            let framing = Framing::new(&spare);
            let ahead = Lookahead {
                framing: &framing,
                ..self.look_ahead(buffer)?
            };
            let start = recover::skip_header(ahead.bytes);
            let is_at_marker = start == 0 && ahead.lost_marker().is_some();
            let resume = match is_at_marker {
                true => Resume::At(0),
                false => ahead.resume_from(start),
            };
            if is_at_marker || ahead.frame(resume.skipped()).is_ok() {
                if resume.skipped() > 0 {
                    self.report(ahead.describe_lost_start(fault));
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

    pub(super) fn seek_header(&mut self, buffer: &Buffer, from: usize) -> Result<(), NeedsMore> {
        let (bytes, is_last) = buffer.window(buffer.far())?;
        let (skipped, state) = match recover::find_sound_header(bytes, from, is_last) {
            Some(at) => (at, State::Header(HeaderParser::default())),
            None if is_last && bytes.len() <= buffer.look_ahead() => (bytes.len(), State::Done),
            None => (buffer.look_ahead(), State::SeekingHeader),
        };
        self.push_skip(buffer, skipped);
        self.state = state;
        Ok(())
    }

    pub(super) fn end(&mut self, offset: u64) {
        if self.block_end() != Some(offset + END.len() as u64) {
            self.close_block_early(offset, "the log ends");
        }
        self.steps.push_back(Step::End);
        self.owes_end = false;
        self.state = State::Ended;
    }

    /// Leaves a log at `offset`, where `what` happens in place of its end marker.
    pub(super) fn stop_without_end(&mut self, offset: u64, what: &str, next: State) {
        if std::mem::take(&mut self.owes_end) {
            let (code, place) = match self.block_end() {
                _ if offset == self.data_start => {
                    let place = "right after the header, before any event";
                    (Code::HEADER_ONLY, place.into())
                }
                Some(end) if end > offset => {
                    let place = counted(end - offset, "byte") + " before the end of a block";
                    (Code::MISSING_END, place)
                }
                _ => (Code::MISSING_END, "before the log's end marker".into()),
            };
            self.report(Finding::new(code, offset, format!("{what} {place}")));
        }
        self.close_block(offset);
        self.state = next;
    }

    pub(super) fn read_past_end(&mut self, buffer: &Buffer) -> Result<(), NeedsMore> {
        let (bytes, _) = buffer.window(OPENING)?;
        if bytes.is_empty() {
            self.state = State::Done;
        } else if recover::header_prefix(bytes).is_some() {
            self.state = State::Opening;
        } else {
            self.report(self.look_ahead(buffer)?.describe_trailing());
            self.close_block(buffer.offset());
            self.seek_header(buffer, 0)?;
        }
        Ok(())
    }
}
