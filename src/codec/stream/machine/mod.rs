//! The grammar of a stream, as a state machine that decides what the next bytes are.
//!
//! It accepts an event in one of three ways, of which it tries the cheapest first: the next event's
//! time confirms its length; the lengths lead to the end of the block (`walk`); or `recover` finds
//! that the block's fault lies after it.

mod blocks;
mod events;
mod headers;
mod walk;

use std::collections::VecDeque;
use std::sync::Arc;

use self::walk::Walk;
use crate::codec::dialect::IpeLength;
use crate::codec::event::{CapNo, Kind};
use crate::codec::frame::{Frame, Framing, Header, HeaderParser};
use crate::codec::recover::{Clock, Lookahead};
use crate::codec::stream::buffer::{Buffer, NeedsMore};
use crate::report::{Code, Finding};

/// One decision, to be handed out as a record or an error.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Error(Finding),
    /// The machine's header, which takes this many bytes.
    Header(usize),
    BlockStart {
        frame: Frame,
        before_header: bool,
    },
    Event(Frame),
    /// A block ends, whose marker gave a size that is too large by this much.
    BlockEnd(i64),
    End,
    /// This many undecodable bytes, with the place of their guests if they are a splice.
    Skip(usize, Option<(usize, usize)>),
}

#[derive(Clone, Debug, Default)]
enum State {
    /// At the start of the input, or at what looks like a header.
    #[default]
    Opening,
    Header(HeaderParser),
    Events,
    /// After an end marker.
    Ended,
    /// In undecodable bytes that are longer than the look-ahead, with a header that is sound.
    SeekingEvent,
    /// In bytes that belong to no log.
    SeekingHeader,
    Done,
}

#[derive(Clone, Debug)]
struct Block {
    offset: u64,
    /// The marker's bytes, and where its size is in them, for a finding about that size.
    marker: Vec<u8>,
    size_at: usize,
    size: u32,
    /// Where the marker says that the block ends, unless that has proved wrong.
    end: Option<u64>,
    /// Whether an error already accounts for a size that turns out wrong.
    is_damaged: bool,
}

/// Decides only when every earlier step has been taken, so the buffer is always at its position.
#[derive(Clone, Debug, Default)]
pub(super) struct Machine {
    state: State,
    pub(super) steps: VecDeque<Step>,
    pub(super) header: Arc<Header>,
    pub(super) framing: Framing,
    pub(super) clock: Clock,
    pub(super) cap: Option<CapNo>,
    /// Whether to undo splices and to skip repeated blocks.
    pub(super) mends: bool,
    /// To read by, where a log has no header of its own that can be read.
    pub(super) spare_header: Option<Header>,
    block: Option<Block>,
    walk: Walk,
    /// How this log's IPE events are read, once the first has shown that.
    ipe: Option<IpeLength>,
    /// Where the header ends.
    data_start: u64,
    /// From this offset on, an unexpected time is a sign of damage again.
    trusted_from: u64,
    /// Whether the log owes an end marker that no error has yet said it lacks.
    owes_end: bool,
    /// Up to this offset, skipped bytes put what follows in doubt. An event in a block ends that.
    astray_until: u64,
    /// Where the rest of an event that a flush cut in two is expected.
    flushed_rest: Option<u64>,
}

impl Machine {
    pub(super) fn is_done(&self) -> bool {
        matches!(self.state, State::Done) && self.steps.is_empty()
    }

    /// The code of the next step, if that is an error.
    pub(super) fn next_fault(&self) -> Option<Code> {
        match self.steps.front()? {
            Step::Error(finding) => Some(finding.code),
            _ => None,
        }
    }

    pub(super) fn stop_after_next_step(&mut self) {
        self.steps.truncate(1);
        self.state = State::Done;
    }

    /// The offset up to which plain events may be taken without asking the machine.
    pub(super) fn open_until(&self, offset: u64) -> Option<u64> {
        (matches!(self.state, State::Events) && self.steps.is_empty() && !self.seeks_block(offset))
            .then(|| self.block_end().unwrap_or(u64::MAX))
    }

    /// Whether damage has left the parser outside any block, so that a false event could take in
    /// the next marker.
    fn seeks_block(&self, offset: u64) -> bool {
        offset < self.astray_until
            && self.block.is_none()
            && self.framing.tag_of(Kind::BlockMarker).is_some()
    }

    /// Queues steps, or changes state, or says how much more input that takes.
    pub(super) fn decide(&mut self, buffer: &mut Buffer) -> Result<(), NeedsMore> {
        match self.state {
            State::Opening => self.open(buffer),
            State::Header(_) => self.read_header(buffer),
            State::Events | State::Ended if self.block_end() == Some(buffer.offset()) => {
                self.reach_block_end(buffer)
            }
            State::Events => self.read_event(buffer),
            State::Ended => self.read_past_end(buffer),
            State::SeekingEvent => {
                let resume = self.look_ahead(buffer)?.resume_from(0);
                self.skip(buffer, resume);
                Ok(())
            }
            State::SeekingHeader => self.seek_header(buffer, 0),
            State::Done => Ok(()),
        }
    }

    fn report(&mut self, finding: Finding) {
        if let Some(block) = &mut self.block {
            block.is_damaged = true;
        }
        self.steps.push_back(Step::Error(finding));
    }

    fn look_ahead<'a>(&'a self, buffer: &'a Buffer) -> Result<Lookahead<'a>, NeedsMore> {
        let (bytes, is_last) = buffer.window(buffer.far())?;
        let offset = buffer.offset();
        let ahead = Lookahead {
            bytes,
            is_last,
            reach: bytes.len().min(buffer.look_ahead()),
            offset,
            framing: &self.framing,
            ipe: self.ipe.unwrap_or_default(),
            clock: self.clock,
            trusts_clock: offset >= self.trusted_from,
            in_block: self.block.is_some(),
            block_end: (self.block_end()).and_then(|end| usize::try_from(end - offset).ok()),
            confirmed_end: None,
        };
        Ok(ahead.confirm_block_end())
    }
}
