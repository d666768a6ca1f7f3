//! Writes logs: records as they were read, or typed events in blocks of its own making.

use std::io::{Seek, Write};

use super::encode::{RawEvent, encode_values};
use super::sink::Sink;
use super::write_error::{WriteError, WriteFault, refusal};
use crate::codec::event::{CapNo, Kind, Layout, Misfit, Nanos, Payload, Value};
use crate::codec::frame::{
    DECLARATION_END, END, Framing, GLOBAL_CAP, HEAD, HEADER_END, Header, Marker, Record, Slot,
};
use crate::io::limits;

/// The size of GHC's own buffers.
const AUTOMATIC_BLOCK: usize = 2 << 20;
/// No layout has more.
const MOST_FIELDS: usize = 12;

/// Writes a stream, and works out every length and block size in it.
///
/// It does its own buffering. Call [`Writer::finish`], or the last bytes are lost. For the header of
/// a real runtime, clone the [`Record::Header`] of any log that it wrote.
///
/// ```
/// use ghc_evlog::event::{CapNo, Nanos, UserMsg};
/// use ghc_evlog::{Declaration, Header, Writer};
///
/// let mut writer = Writer::new(Vec::new());
/// writer.write_header(&Header::new(vec![
///     Declaration::new(18, Some(14), "Block marker"),
///     Declaration::new(19, None, "User message"),
/// ]))?;
/// writer.write_event(Nanos(1000), Some(CapNo(0)), UserMsg::new("hello".into()))?;
/// writer.write_end()?;
/// assert!(writer.finish()?.ends_with(b"\0\x05hello\xff\xff"));
/// # Ok::<(), ghc_evlog::WriteError>(())
/// ```
#[derive(Debug)]
pub struct Writer<W> {
    sink: Sink<W>,
    framing: Option<Framing>,
    block: Option<OpenBlock>,
    scratch: Vec<u8>,
}

#[derive(Debug)]
struct OpenBlock {
    offset: u64,
    marker: Marker,
    slot: Slot,
    surplus: Vec<u8>,
    /// Whether the writer opened the block itself, and so chooses its times and its end.
    is_automatic: bool,
}

impl<W: Write> Writer<W> {
    /// Makes a writer that holds each block back until it ends, and refuses one of over 32 MiB.
    pub fn new(output: W) -> Self {
        Writer::over(Sink::new(output))
    }

    /// Makes a writer that goes back to fill in each block's size, so that blocks have no limit.
    pub fn seekable(output: W) -> Self
    where
        W: Seek,
    {
        Writer::over(Sink::seekable(output))
    }

    fn over(sink: Sink<W>) -> Self {
        Writer {
            sink,
            framing: None,
            block: None,
            scratch: Vec::new(),
        }
    }

    #[cfg(any(feature = "oracles", all(test, feature = "cli")))]
    pub(crate) fn scaled(mut self, scale: crate::codec::scale::Scale) -> Self {
        self.sink.scale = scale;
        self
    }

    /// Writes a record as it was read. All of a stream's records give back its bytes, and with
    /// some events left out they give a log whose block sizes are still right.
    #[inline]
    pub fn write_record(&mut self, record: &Record<'_>) -> Result<(), WriteError> {
        match record {
            Record::Header(header) => self.write_header(header),
            Record::BlockStart(start) => {
                self.start_block(start.marker(), start.event.surplus(), start.before_header)
            }
            Record::Event(event) => {
                let length_error = event.frame.overstated.into();
                let raw = RawEvent {
                    head: event.frame.head,
                    payload: event.payload_bytes(),
                    length_error,
                };
                self.write_raw(event.block_cap, raw)
            }
            Record::BlockEnd(end) => self.end_block(end.size_error),
            Record::End(_) => self.write_end(),
            Record::Undecodable(undecodable) => self.write_bytes(undecodable.bytes),
        }
    }

    /// Starts a log. Its declarations choose the layout of each event that follows.
    pub fn write_header(&mut self, header: &Header) -> Result<(), WriteError> {
        let longest = limits::HEADER_SIZE + DECLARATION_END.len() + HEADER_END.len();
        let Some(bytes) = header.to_bytes().filter(|bytes| bytes.len() <= longest) else {
            let limit = limits::HEADER_SIZE >> 20;
            return Err(refusal(format!("the header is longer than {limit} MiB")));
        };
        self.end_automatic_block()?;
        self.write_bytes(&bytes)?;
        self.framing = Some(Framing::new(header));
        Ok(())
    }

    /// Writes an event that `cap` posted, or with `None` the runtime as a whole.
    ///
    /// Unless a [`Record::BlockStart`] has opened one, the writer starts a block whenever the
    /// capability changes. A value that does not fit the header's layout is refused, never cut.
    ///
    /// A payload does not hold its event's [surplus](crate::Event::surplus), which only
    /// [`Writer::write_record`] keeps.
    pub fn write_event<'a>(
        &mut self,
        time: Nanos,
        cap: Option<CapNo>,
        payload: impl Into<Payload<'a>>,
    ) -> Result<(), WriteError> {
        let payload = payload.into();
        let tag = match payload {
            Payload::Unknown(unknown) => unknown.tag,
            known => self.tag_of(known.kind())?,
        };
        // What is unknown to the caller may have become known to this crate.
        let layout = match (payload, self.slot(tag)?.layout) {
            (Payload::Unknown(unknown), layout) if layout.kind != Kind::BlockMarker => {
                if let Err(missing) = layout.measure(unknown.payload) {
                    return WriteFault::MissingField(missing.field.name).error();
                }
                Layout::UNKNOWN
            }
            (_, layout) => layout,
        };
        let (mut values, mut extra) = ([None; MOST_FIELDS], None);
        payload.visit(self.framing()?.dialect(), |name, value| {
            match layout.fields.iter().position(|field| field.name == name) {
                Some(index) => values[index] = Some(value),
                None => extra = extra.or(Some(name)),
            }
        });
        if let Some(name) = extra {
            return WriteFault::ExtraField(name).error();
        }
        if layout.leading_cap {
            values[0] = cap.map(|cap| Value::Integer(cap.0.into()));
        }

        let mut bytes = std::mem::take(&mut self.scratch);
        bytes.clear();
        let mut values = values.into_iter();
        encode_values(layout, &mut bytes, |_| values.next()?)?;
        let block_cap = cap.filter(|_| !layout.leading_cap);
        let result = self.write_in_block(block_cap, RawEvent::new(tag, time.0, &bytes));
        self.scratch = bytes;
        result
    }

    /// Ends a log. Without this, readers take it for one that was cut short.
    pub fn write_end(&mut self) -> Result<(), WriteError> {
        self.end_automatic_block()?;
        self.write_bytes(&END)
    }

    /// Writes out what is buffered, as a live filter needs. It ends a block of the writer's own
    /// making. One that a [`Record::BlockStart`] opened is held back until it ends.
    pub fn flush(&mut self) -> Result<(), WriteError> {
        self.end_automatic_block()?;
        let ready = (self.block.as_ref()).map_or(self.offset(), |block| block.offset);
        Ok(self.sink.flush_to(ready)?)
    }

    /// Ends any open block, writes out what is buffered, and returns the output.
    pub fn finish(mut self) -> Result<W, WriteError> {
        self.close_block(0)?;
        Ok(self.sink.finish()?)
    }

    pub(crate) fn framing(&self) -> Result<&Framing, WriteError> {
        (self.framing.as_ref()).map_or_else(|| WriteFault::NoHeader.error(), Ok)
    }

    pub(crate) fn tag_of(&self, kind: Kind) -> Result<u16, WriteError> {
        let tag = self.framing()?.tag_of(kind);
        tag.ok_or_else(|| undeclared(kind.name()))
    }

    #[inline]
    pub(crate) fn slot(&self, tag: u16) -> Result<Slot, WriteError> {
        let slot = self.framing()?.slot(tag).copied();
        slot.ok_or_else(|| undeclared(&format!("tag {tag}")))
    }

    /// The number of bytes written so far.
    pub(crate) fn offset(&self) -> u64 {
        self.sink.offset()
    }

    /// Whether a block is open that the caller has to end.
    pub(crate) fn in_block(&self) -> bool {
        self.block.as_ref().is_some_and(|block| !block.is_automatic)
    }

    /// Writes an event. One with no capability stays outside any block unless one is open.
    #[inline]
    pub(crate) fn write_raw(
        &mut self,
        cap: Option<CapNo>,
        event: RawEvent<'_>,
    ) -> Result<(), WriteError> {
        self.write_placed(cap, event, cap.is_some())
    }

    /// As [`Writer::write_raw`], but gives an event with no capability a global block.
    pub(crate) fn write_in_block(
        &mut self,
        cap: Option<CapNo>,
        event: RawEvent<'_>,
    ) -> Result<(), WriteError> {
        let has_blocks = self.framing()?.tag_of(Kind::BlockMarker).is_some();
        self.write_placed(cap, event, cap.is_some() || has_blocks)
    }

    #[inline]
    fn write_placed(
        &mut self,
        cap: Option<CapNo>,
        event: RawEvent<'_>,
        needs_block: bool,
    ) -> Result<(), WriteError> {
        let length = event.length(self.slot(event.head.tag)?.size)?;
        match &self.block {
            Some(block) if !block.is_automatic => {
                if block.marker.cap != cap {
                    return Err(wrong_cap(cap, block.marker.cap));
                }
                let length_len = length.map_or(0, |length| length.len());
                self.ensure_room(HEAD + length_len + event.payload.len())?;
            }
            _ => self.choose_block(cap, event.head.time, needs_block)?,
        }
        event.append(length, &mut self.sink.pending);
        self.drain_if_full()
    }

    /// Makes the open block of the writer's own making, if any, the right one for an event.
    fn choose_block(
        &mut self,
        cap: Option<CapNo>,
        time: u64,
        needs_block: bool,
    ) -> Result<(), WriteError> {
        if !needs_block {
            return self.end_automatic_block();
        }
        let full = self.sink.scale.of(AUTOMATIC_BLOCK) as u64;
        let has_room = |block: &OpenBlock| self.offset() - block.offset < full;
        if !(self.block.as_ref()).is_some_and(|block| block.marker.cap == cap && has_room(block)) {
            let marker = Marker {
                time,
                size: 0,
                end_time: time,
                cap,
            };
            self.start_block(marker, &[], false)?;
        }
        if let Some(block) = &mut self.block {
            block.is_automatic = true;
            block.marker.time = block.marker.time.min(time);
            block.marker.end_time = block.marker.end_time.max(time);
        }
        Ok(())
    }

    /// Opens a block. The marker's size is not used.
    pub(crate) fn start_block(
        &mut self,
        marker: Marker,
        surplus: &[u8],
        before_header: bool,
    ) -> Result<(), WriteError> {
        if self.in_block() {
            return Err(refusal("a block starts before the last one has ended"));
        }
        let slot = if before_header {
            Slot::STANDARD_MARKER
        } else {
            self.slot(self.tag_of(Kind::BlockMarker)?)?
        };
        let mut block = OpenBlock {
            offset: 0,
            marker,
            slot,
            surplus: surplus.to_vec(),
            is_automatic: false,
        };
        let bytes = block.marker_bytes()?;
        self.end_automatic_block()?;
        block.offset = self.sink.offset();
        self.block = Some(block);
        self.write_bytes(&bytes)
    }

    /// Ends the open block, with a size in its marker that is wrong by `size_error`.
    pub(crate) fn end_block(&mut self, size_error: i64) -> Result<(), WriteError> {
        if !self.in_block() {
            return Err(refusal("a block ends that has not started"));
        }
        self.end_any_block(size_error)
    }

    /// As [`Writer::end_block`], if such a block is open.
    pub(crate) fn end_any_block(&mut self, size_error: i64) -> Result<(), WriteError> {
        if self.in_block() {
            self.close_block(size_error)?;
        }
        Ok(())
    }

    fn end_automatic_block(&mut self) -> Result<(), WriteError> {
        if !self.in_block() {
            self.close_block(0)?;
        }
        Ok(())
    }

    fn close_block(&mut self, size_error: i64) -> Result<(), WriteError> {
        let Some(block) = &mut self.block else {
            return Ok(());
        };
        let size = i128::from(self.sink.offset() - block.offset) + i128::from(size_error);
        block.marker.size = u32::try_from(size)
            .map_err(|_| refusal(format!("a block's size of {size} does not fit in 32 bits")))?;
        self.sink.overwrite(block.offset, &block.marker_bytes()?)?;
        self.block = None;
        self.drain_if_full()
    }

    /// Writes bytes as they are.
    pub(crate) fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), WriteError> {
        self.ensure_room(bytes.len())?;
        self.sink.pending.extend(bytes);
        self.drain_if_full()
    }

    /// The open block, if it has to be held back until its size is known.
    #[inline]
    fn held_block(&self) -> Option<&OpenBlock> {
        self.block.as_ref().filter(|_| !self.sink.can_seek())
    }

    #[inline]
    fn ensure_room(&self, len: usize) -> Result<(), WriteError> {
        let most = self.sink.scale.of(limits::BUFFERED_BLOCK) as u64;
        match self.held_block().map(|block| self.offset() - block.offset) {
            Some(held) if held + len as u64 > most => Err(cannot_seek()),
            _ => Ok(()),
        }
    }

    #[inline]
    fn drain_if_full(&mut self) -> Result<(), WriteError> {
        if self.sink.is_full() && self.held_block().is_none() {
            self.sink.drain_to(self.offset())?;
        }
        Ok(())
    }
}

impl OpenBlock {
    fn marker_bytes(&self) -> Result<Vec<u8>, WriteError> {
        let (marker, layout) = (self.marker, self.slot.layout);
        let cap = match marker.cap {
            None => GLOBAL_CAP.into(),
            Some(_) if layout.fields.iter().all(|field| field.name != "cap") => {
                return WriteFault::ExtraField("cap").error();
            }
            Some(CapNo(cap)) if cap == u32::from(GLOBAL_CAP) => {
                return WriteFault::Misfit("cap", Misfit::MeansGlobal).error();
            }
            Some(CapNo(cap)) => u64::from(cap),
        };
        let mut values = [marker.size.into(), marker.end_time, cap].into_iter();
        let (mut payload, mut bytes) = (Vec::new(), Vec::new());
        encode_values(layout, &mut payload, |_| values.next().map(Value::Integer))?;
        payload.extend(&self.surplus);

        let event = RawEvent::new(layout.tag, marker.time, &payload);
        event.append(event.length(self.slot.size)?, &mut bytes);
        Ok(bytes)
    }
}

fn undeclared(what: &str) -> WriteError {
    refusal(format!("the header does not declare {what}"))
}

#[cold]
fn cannot_seek() -> WriteError {
    let limit = limits::BUFFERED_BLOCK >> 20;
    refusal(format!(
        "a block of over {limit} MiB needs an output that can seek"
    ))
}

#[cold]
fn wrong_cap(event: Option<CapNo>, block: Option<CapNo>) -> WriteError {
    let [event, block] = [event, block]
        .map(|cap| cap.map_or("no capability".into(), |cap| format!("capability {cap}")));
    refusal(format!(
        "the event has {event}, but the open block has {block}"
    ))
}
