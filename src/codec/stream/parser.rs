//! The incremental parser: bytes in, in any chunks, and records out. It does no I/O.

use super::buffer::{Buffer, NeedsMore};
use super::machine::{Machine, Step};
use super::plain::{self, PlainEvents};
use crate::codec::error::Error;
use crate::codec::frame::{BlockEnd, BlockStart, END, End, Event, Frame, Record, Undecodable};

/// Parses a stream that arrives in chunks. Any chunking gives the same records and errors.
///
/// A record can be held back until the bytes after it confirm it: usually the start of the next
/// event, at most the rest of its block, and around damage up to 4 MiB. [`Parser::finish`] releases
/// everything.
///
/// ```
/// use ghc_evlog::{Parser, Record};
///
/// # let log = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog"));
/// let mut parser = Parser::new();
/// let mut chunks = log.chunks(100);
/// let mut events = 0;
/// while !parser.is_done() {
///     match chunks.next() {
///         Some(chunk) => parser.feed(chunk),
///         None => parser.finish(),
///     }
///     while let Some(record) = parser.next_record()? {
///         events += u32::from(matches!(record, Record::Event(_)));
///     }
/// }
/// assert!(events > 0);
/// # Ok::<(), ghc_evlog::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Parser {
    pub(super) buffer: Buffer,
    pub(super) machine: Machine,
    /// The offset that the input has to reach before the machine can go on.
    needed: u64,
    pub(super) avoids_fast_path: bool,
}

impl Parser {
    /// Makes a parser for the start of a stream.
    pub fn new() -> Self {
        Parser::default()
    }

    /// Takes a copy of the next bytes of the stream.
    ///
    /// # Panics
    ///
    /// If [`Parser::finish`] has been called.
    pub fn feed(&mut self, chunk: &[u8]) {
        assert!(
            !self.buffer.is_complete(),
            "input was fed to a finished parser"
        );
        self.buffer.append(chunk);
    }

    /// Says that the stream has ended. Only then can a cut log be reported.
    pub fn finish(&mut self) {
        self.buffer.complete();
    }

    /// Whether the stream has ended and everything in it has been handed out.
    pub fn is_done(&self) -> bool {
        self.machine.is_done()
    }

    /// The offset in the stream just past the last record.
    pub fn offset(&self) -> u64 {
        self.buffer.offset()
    }

    /// The next record, or `None` if that takes more input or the stream [is done](Parser::is_done).
    ///
    /// # Errors
    ///
    /// At damage. The next call goes on with the bytes that were skipped, as
    /// [`Record::Undecodable`], and then with the next event that can be trusted.
    #[inline(always)]
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, Error> {
        match self.next_plain() {
            Some(frame) => Ok(Some(Record::Event(self.take_event(frame)))),
            None if self.prepare() => self.take_step(),
            None => Ok(None),
        }
    }

    /// Frames the next event if the fast path is open to it. It must then be taken.
    #[inline(always)]
    pub(super) fn next_plain(&mut self) -> Option<Frame> {
        let frame = plain::frame(&self.machine.framing, self.buffer.plain()?)?;
        self.machine.clock.last = frame.head.time;
        Some(frame)
    }

    #[inline(always)]
    pub(super) fn plain_events(&mut self) -> PlainEvents<'_> {
        PlainEvents {
            buffer: &mut self.buffer,
            machine: &mut self.machine,
        }
    }

    /// Opens the fast path, if the machine has nothing to say before the next event.
    fn open_fast_path(&mut self) -> Option<Frame> {
        let until = self
            .machine
            .open_until(self.buffer.offset())
            .filter(|_| !self.avoids_fast_path)?;
        self.buffer.mark_plain(until);
        let Machine { framing, clock, .. } = &self.machine;
        plain::follows(framing, clock.last, self.buffer.plain()?).then(|| self.next_plain())?
    }

    #[inline(always)]
    pub(super) fn take_event(&mut self, frame: Frame) -> Event<'_> {
        Event {
            offset: self.buffer.offset(),
            bytes: self.buffer.consume(frame.len),
            frame,
            block_cap: self.machine.cap,
            dialect: self.machine.framing.dialect(),
        }
    }

    /// Runs the machine until it has a step ready, and says whether it has. That step must be taken
    /// before the fast path is tried again.
    pub(super) fn prepare(&mut self) -> bool {
        if let Some(frame) = self.open_fast_path() {
            self.machine.steps.push_back(Step::Event(frame));
            return true;
        }
        self.buffer.unmark_plain();
        while self.machine.steps.is_empty() && !self.machine.is_done() {
            if self.buffer.end_offset() < self.needed && !self.buffer.is_complete() {
                break;
            }
            self.needed = match self.machine.decide(&mut self.buffer) {
                Ok(()) => 0,
                Err(NeedsMore(needed)) => self.buffer.offset() + needed as u64,
            };
        }
        !self.machine.steps.is_empty()
    }

    pub(super) fn take_step(&mut self) -> Result<Option<Record<'_>>, Error> {
        let Some(step) = self.machine.steps.pop_front() else {
            return Ok(None);
        };
        let offset = self.buffer.offset();
        Ok(Some(match step {
            Step::Error(finding) => return Err(Error::damage(finding)),
            Step::Header(len) => {
                self.buffer.consume(len);
                Record::Header(&self.machine.header)
            }
            Step::BlockStart {
                frame,
                before_header,
            } => Record::BlockStart(BlockStart {
                event: self.take_event(frame),
                before_header,
            }),
            Step::Event(frame) => Record::Event(self.take_event(frame)),
            Step::BlockEnd(size_error) => Record::BlockEnd(BlockEnd { offset, size_error }),
            Step::End => {
                self.buffer.consume(END.len());
                Record::End(End { offset })
            }
            Step::Skip(len, guests) => Record::Undecodable(Undecodable {
                offset,
                bytes: self.buffer.consume(len),
                guests,
            }),
        }))
    }
}

#[cfg(any(feature = "oracles", all(test, feature = "cli")))]
impl Parser {
    /// Leaves every event to the machine, to test that the fast path makes no difference.
    pub(crate) fn without_fast_path(mut self) -> Self {
        self.avoids_fast_path = true;
        self
    }

    pub(crate) fn scaled(mut self, scale: crate::codec::scale::Scale) -> Self {
        self.buffer.scale = scale;
        self
    }
}
