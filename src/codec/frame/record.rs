//! The pieces that a log is read in. Written back in order, they give the same bytes.

use std::fmt;

use super::framing::{Frame, Marker};
use super::header::Header;
use crate::codec::dialect::Dialect;
use crate::codec::event::{CapNo, Kind, Layout, Nanos, Payload, Span, Value};
use crate::io::cursor::Cursor;

/// One piece of a log, borrowed from the parser's buffer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Record<'a> {
    /// A log starts. A stream may hold several logs, one after another.
    Header(&'a Header),
    /// A block marker: the events up to the [`Record::BlockEnd`] come from one buffer.
    BlockStart(BlockStart<'a>),
    /// An event.
    Event(Event<'a>),
    /// A block ends. This takes no bytes.
    BlockEnd(BlockEnd),
    /// The end marker. From GHC 9.2 it comes before the end of the last block.
    End(End),
    /// Bytes that were skipped because of the error before them. A long stretch comes in pieces.
    Undecodable(Undecodable<'a>),
}

/// An event whose payload is known to hold its fields.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) frame: Frame,
    pub(crate) offset: u64,
    pub(crate) block_cap: Option<CapNo>,
    pub(crate) dialect: Dialect,
}

impl<'a> Event<'a> {
    /// GHC's name for the event without `EVENT_`, such as `RUN_THREAD`, or `UNKNOWN`.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.layout().name
    }

    /// The number that the event starts with.
    #[inline]
    pub fn tag(&self) -> u16 {
        self.frame.head.tag
    }

    /// When it happened. File order is not time order, even within a block.
    #[inline]
    pub fn time(&self) -> Nanos {
        Nanos(self.frame.head.time)
    }

    /// The capability that posted the event, or `None` in a global block and outside any block.
    #[inline]
    pub fn cap(&self) -> Option<CapNo> {
        #[cold]
        fn leading(payload: &[u8]) -> Option<CapNo> {
            Cursor::new(payload).u16().map(|cap| CapNo(cap.into()))
        }
        if self.layout().leading_cap {
            leading(self.payload_bytes())
        } else {
            self.block_cap
        }
    }

    /// Where the event starts in the stream.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Decodes the fields into their types.
    #[inline]
    pub fn payload(&self) -> Payload<'a> {
        (self.layout().decode)(self.tag(), self.payload_bytes(), self.dialect)
    }

    /// The name and value of each field, in wire order.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Value<'a>)> + use<'a> {
        self.spans().map(|span| (span.field.name, span.value))
    }

    /// The bytes after the last known field, which a newer writer may have added.
    #[inline]
    pub fn surplus(&self) -> &'a [u8] {
        &self.bytes[self.frame.fields_end..]
    }

    /// The whole event as it stands in the log.
    #[inline]
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Which event this is. That is known without decoding its [payload](Event::payload).
    #[inline]
    pub fn kind(&self) -> Kind {
        self.layout().kind
    }

    #[inline]
    pub(crate) fn layout(&self) -> &'static Layout {
        self.frame.layout
    }

    /// The fields, with their places in the payload.
    #[inline]
    pub(crate) fn spans(&self) -> impl Iterator<Item = Span<'a>> + use<'a> {
        self.layout().read(self.payload_bytes())
    }

    /// Where a field's bytes are in [`Event::as_bytes`].
    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn place_of(&self, span: &Span<'_>) -> std::ops::Range<usize> {
        self.frame.payload_start + span.bytes.start..self.frame.payload_start + span.bytes.end
    }

    /// The bytes after the tag, the time and any length: the fields, and then the surplus.
    ///
    /// ```
    /// # let log = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog"));
    /// ghc_evlog::Reader::new(&log[..]).for_each_event(|event| {
    ///     if event.kind() == ghc_evlog::event::Kind::RunThread {
    ///         assert_eq!(event.payload_bytes().len(), 4);
    ///     }
    /// })?;
    /// # Ok::<(), ghc_evlog::Error>(())
    /// ```
    #[inline]
    pub fn payload_bytes(&self) -> &'a [u8] {
        &self.bytes[self.frame.payload_start..]
    }

    /// All but the bytes, for a caller that keeps its own copy of them.
    pub(crate) fn without_bytes(&self) -> Event<'static> {
        Event {
            bytes: &[],
            frame: self.frame,
            offset: self.offset,
            block_cap: self.block_cap,
            dialect: self.dialect,
        }
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event")
            .field("offset", &self.offset)
            .field("tag", &self.tag())
            .field("time", &self.time().0)
            .field("cap", &self.cap())
            .field("payload", &self.payload())
            .field("surplus", &self.surplus())
            .finish()
    }
}

/// An event with its own copy of its bytes, which can be kept or sent to another thread.
///
/// ```
/// use ghc_evlog::{OwnedEvent, Reader};
///
/// # let log = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog"));
/// let mut events = Vec::new();
/// Reader::new(&log[..]).for_each_event(|event| events.push(OwnedEvent::from(event)))?;
/// let first = std::thread::spawn(move || events[0].as_event().name());
/// assert_eq!(first.join().unwrap(), "CAPSET_CREATE");
/// # Ok::<(), ghc_evlog::Error>(())
/// ```
#[derive(Clone)]
pub struct OwnedEvent {
    bytes: Box<[u8]>,
    /// All but the bytes.
    rest: Event<'static>,
}

impl OwnedEvent {
    /// Borrows the event, to get at its time and fields.
    pub fn as_event(&self) -> Event<'_> {
        Event {
            bytes: &self.bytes,
            ..self.rest
        }
    }
}

impl From<Event<'_>> for OwnedEvent {
    fn from(event: Event<'_>) -> OwnedEvent {
        let rest = event.without_bytes();
        let bytes = event.bytes.into();
        OwnedEvent { bytes, rest }
    }
}

impl fmt::Debug for OwnedEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_event().fmt(f)
    }
}

/// A block marker.
#[derive(Clone, Copy, Debug)]
pub struct BlockStart<'a> {
    /// The marker, which is framed like an event.
    pub(crate) event: Event<'a>,
    /// GHC 8.10 and 9.0 start a restarted log with a marker whose block holds the header.
    pub(crate) before_header: bool,
}

impl BlockStart<'_> {
    /// The capability whose buffer this is, or `None` for the global buffer.
    pub fn cap(&self) -> Option<CapNo> {
        self.marker().cap
    }

    /// When the buffer was opened.
    pub fn time(&self) -> Nanos {
        self.event.time()
    }

    /// When the buffer was flushed.
    pub fn end_time(&self) -> Nanos {
        Nanos(self.marker().end_time)
    }

    /// The size that the marker gives its block, counting the marker itself.
    pub fn size(&self) -> u32 {
        self.marker().size
    }

    /// Where the marker starts in the stream.
    pub fn offset(&self) -> u64 {
        self.event.offset
    }

    pub(crate) fn marker(&self) -> Marker {
        Marker::read(&self.event.frame, self.event.bytes)
    }
}

/// The end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockEnd {
    /// The offset just past the block.
    pub offset: u64,
    /// The size in the block's marker, less its true size.
    pub size_error: i64,
}

/// The end marker of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct End {
    /// Where the marker starts in the stream.
    pub offset: u64,
}

/// Bytes that could not be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Undecodable<'a> {
    /// Where they start in the stream.
    pub offset: u64,
    /// The bytes as they stand.
    pub bytes: &'a [u8],
    /// If the bytes are one event with others in its middle, where those start and end.
    pub(crate) guests: Option<(usize, usize)>,
}
