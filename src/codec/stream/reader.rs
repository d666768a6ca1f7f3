//! Reads records from anything that implements `Read`.

use std::io::{self, Read};

use super::parser::Parser;
use super::plain::PlainEvents;
use crate::codec::error::Error;
use crate::codec::frame::{Event, Record};
#[cfg(feature = "cli")]
use crate::codec::frame::{Framing, Header};
use crate::report::Code;

/// Reads a stream record by record, in memory that does not grow with it.
///
/// It does its own buffering. Records borrow from that buffer, so this is no `Iterator`.
///
/// ```
/// use ghc_evlog::{Reader, Record, event::Payload};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog");
/// let mut reader = Reader::new(std::fs::File::open(path)?);
/// while let Some(record) = reader.next_record()? {
///     if let Record::Event(event) = record
///         && let Payload::StopThread(stop) = event.payload()
///     {
///         println!("{} ns: thread {} stops: {}", event.time(), stop.thread, stop.status);
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Reader<R> {
    source: R,
    parser: Parser,
    /// A failed read, kept until the events before it have been handed out.
    failure: Option<Error>,
    is_strict: bool,
}

impl<R: Read> Reader<R> {
    /// Makes a reader for the start of a stream.
    pub fn new(source: R) -> Self {
        Reader {
            source,
            parser: Parser::new(),
            failure: None,
            is_strict: false,
        }
    }

    /// Makes the first damage end the stream, so that nothing from beyond it is handed out.
    ///
    /// ```
    /// # let log = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog"));
    /// let joined = [&log[..], b"noise", &log[..]].concat();
    /// let mut reader = ghc_evlog::Reader::new(&joined[..]).strict();
    /// assert!(reader.for_each_event(|_| {}).is_err());
    /// assert!(reader.next_record()?.is_none());
    /// # Ok::<(), ghc_evlog::Error>(())
    /// ```
    pub fn strict(mut self) -> Self {
        self.is_strict = true;
        self
    }

    /// The next record, or `None` at the end of the stream.
    ///
    /// # Errors
    ///
    /// At damage, of which a missing end marker is one kind, so a cut log never looks whole. The
    /// next call goes on with the bytes that were skipped, as [`Record::Undecodable`], and then
    /// with the next event that can be trusted. A failure to read ends the stream, unless it is
    /// `WouldBlock` or `TimedOut`, after which the next call reads again, however often it fails.
    #[inline(always)]
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, Error> {
        match self.parser.next_plain() {
            Some(frame) => Ok(Some(Record::Event(self.parser.take_event(frame)))),
            None => self.next_step(&mut || {}),
        }
    }

    /// Hands each event to `visit`, up to the end of the stream or the first error. That is faster
    /// than a loop over [`Reader::next_record`]. After an error, another call goes on as that does.
    ///
    /// ```
    /// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog");
    /// let mut latest = 0;
    /// ghc_evlog::Reader::new(std::fs::File::open(path)?).for_each_event(|event| {
    ///     latest = latest.max(event.time().0);
    /// })?;
    /// assert!(latest > 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn for_each_event(&mut self, mut visit: impl FnMut(Event<'_>)) -> Result<(), Error> {
        loop {
            self.plain_events().take_while(|event| {
                visit(*event);
                true
            });
            match self.next_step(&mut || {})? {
                Some(Record::Event(event)) => visit(event),
                Some(_) => {}
                None => return Ok(()),
            }
        }
    }

    /// The offset in the stream just past the last record.
    pub fn offset(&self) -> u64 {
        self.parser.offset()
    }

    #[inline(always)]
    pub(crate) fn plain_events(&mut self) -> PlainEvents<'_> {
        self.parser.plain_events()
    }

    #[cold]
    #[inline(never)]
    fn next_step(&mut self, before_read: &mut dyn FnMut()) -> Result<Option<Record<'_>>, Error> {
        while !self.parser.prepare() {
            if self.parser.is_done() {
                return self.failure.take().map_or(Ok(None), Err);
            }
            before_read();
            self.read()?;
        }
        let fault = self.parser.machine.next_fault();
        if fault.is_some() && self.is_strict {
            self.parser.machine.stop_after_next_step();
        }
        if fault.is_some_and(Code::is_cut_short)
            && let Some(failure) = self.failure.take()
        {
            // The failure is why the input ended, so it takes that error's place.
            drop(self.parser.take_step());
            return Err(failure);
        }
        self.parser.take_step()
    }

    /// Fails only if it is worth trying again.
    fn read(&mut self) -> Result<(), Error> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
        let buffer = &mut self.parser.buffer;
        match buffer.read_from(&mut self.source) {
            Ok(0) => buffer.complete(),
            Ok(_) => {}
            Err(error) if error.kind() == Interrupted => {}
            Err(error) if matches!(error.kind(), WouldBlock | TimedOut) => {
                return Err(Error::io(buffer.end_offset(), error));
            }
            Err(error) => {
                self.failure = Some(Error::io(buffer.end_offset(), error));
                buffer.complete();
            }
        }
        Ok(())
    }
}

/// What only the commands need.
#[cfg(feature = "cli")]
impl<R: Read> Reader<R> {
    /// As [`Reader::next_record`], calling `before_read` whenever it may have to wait for input.
    #[inline]
    pub(crate) fn next_record_live(
        &mut self,
        mut before_read: impl FnMut(),
    ) -> Result<Option<Record<'_>>, Error> {
        match self.parser.next_plain() {
            Some(frame) => Ok(Some(Record::Event(self.parser.take_event(frame)))),
            None => self.next_step(&mut before_read),
        }
    }

    /// The sizes and layouts that the last header gave.
    pub(crate) fn framing(&self) -> &Framing {
        &self.parser.machine.framing
    }

    /// After the error, the reader puts the events of a splice in order, and skips the events of
    /// a repeated block. The records then no longer give back the input's bytes.
    pub(crate) fn mending(mut self) -> Self {
        self.parser.machine.mends = true;
        self
    }

    /// Gives the reader a header to read by, if the stream starts with none that can be read. It
    /// comes out as a record that takes no bytes.
    pub(crate) fn with_spare_header(mut self, header: Option<Header>) -> Self {
        self.parser.machine.spare_header = header;
        self
    }
}

#[cfg(any(feature = "oracles", all(test, feature = "cli")))]
impl<R> Reader<R> {
    /// Reads with a parser whose settings a test has changed.
    pub(crate) fn with_parser(self, parser: Parser) -> Self {
        Reader { parser, ..self }
    }
}
