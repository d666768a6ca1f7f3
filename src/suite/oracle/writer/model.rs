//! The bytes that a `Writer` must write, from its documentation and the table's encoder.

use std::sync::Arc;

use crate::codec::scale::Scale;
use crate::spec::format::Format;
use crate::spec::table::encode::{self, Block, GLOBAL, Value};
use crate::spec::table::{BLOCK_MARKER, Field, Layout, Size, Status, Table, WireType};
use crate::suite::fields::Fields;

/// Each method gives `None`, and changes nothing, if the call must be refused.
#[derive(Default)]
pub(super) struct Model {
    pub(super) scale: Scale,
    pub(super) can_seek: bool,
    pub(super) format: Option<Arc<Format>>,
    /// The bytes before the open block.
    pub(super) closed: Vec<u8>,
    open: Option<Open>,
}

struct Open {
    block: Block,
    marker: Layout<'static>,
    events: Vec<u8>,
    is_automatic: bool,
}

impl Model {
    /// The length of the open block, with its marker.
    pub(super) fn open_len(&self) -> usize {
        let len = |open: &Open| 10 + usize::from(open.marker.size.to_wire()) + open.events.len();
        self.open.as_ref().map_or(0, len)
    }

    pub(super) fn header(&mut self, format: &Arc<Format>) -> Option<()> {
        self.bytes(format.empty_log.bytes())?;
        self.format = Some(format.clone());
        Some(())
    }

    /// Adds bytes to the caller's block, or else outside any.
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Option<()> {
        self.flush();
        let fits = self.can_seek || self.open_len() + bytes.len() <= self.scale.of(32 << 20);
        match &mut self.open {
            Some(open) => fits.then(|| open.events.extend(bytes))?,
            None => self.closed.extend(bytes),
        }
        Some(())
    }

    pub(super) fn typed_event(
        &mut self,
        (name, tag): (&str, u16),
        time: u64,
        mut cap: Option<u32>,
        mut fields: Fields,
    ) -> Option<()> {
        let format = self.format.clone()?;
        let mut declared = format.declared.iter();
        let layout = declared.find(|it| it.name == name && (name != "UNKNOWN" || it.tag == tag))?;
        if format.has_leading_cap() && layout.fields.first().is_some_and(|it| it.name == "cap") {
            fields.push(("cap", Value::Number(cap.take()?.into())));
        }
        let bytes = encode_exactly(layout, time, &fields)?;
        self.event(cap, &bytes, marker_of(&format).is_some())
    }

    /// The payload is whole or empty.
    pub(super) fn untyped_event(
        &mut self,
        tag: u16,
        time: u64,
        cap: Option<u32>,
        payload: &[u8],
    ) -> Option<()> {
        let format = self.format.clone()?;
        let layout = format.layout(tag).filter(|it| it.name != BLOCK_MARKER)?;
        let may_be_empty =
            |field: &Field<'_>| matches!(field.wire, WireType::Rest | WireType::Cstrs);
        let length = match layout.size {
            Size::Fixed(size) => (usize::from(size) == payload.len()).then(Vec::new)?,
            _ if payload.is_empty() && !layout.fields.iter().all(may_be_empty) => return None,
            _ => (payload.len() as u16).to_be_bytes().into(),
        };
        let bytes = [
            &tag.to_be_bytes()[..],
            &time.to_be_bytes(),
            &length,
            payload,
        ]
        .concat();
        self.event(cap, &bytes, marker_of(&format).is_some())
    }

    /// An event without a capability starts a block only if it `wants_block`.
    pub(super) fn event(
        &mut self,
        cap: Option<u32>,
        bytes: &[u8],
        wants_block: bool,
    ) -> Option<()> {
        let number = |cap| u16::try_from(cap).ok().filter(|&cap| cap != GLOBAL);
        let time = u64::from_be_bytes(*bytes[2..].first_chunk()?);
        let (cap, start, end) = (cap.map_or(Some(GLOBAL), number)?, time, time);
        let has_room = self.open_len() < self.scale.of(2 << 20);
        match &self.open {
            Some(open) if !open.is_automatic && open.block.cap != cap => return None,
            Some(open) if !open.is_automatic => return self.bytes(bytes),
            _ if cap == GLOBAL && !wants_block => return self.bytes(bytes),
            Some(open) if open.block.cap == cap && has_room => {}
            _ => self.start_block(Block { cap, start, end })?,
        }
        let open = self.open.as_mut()?;
        open.is_automatic = true;
        (open.block.start, open.block.end) = (open.block.start.min(time), open.block.end.max(time));
        open.events.extend(bytes);
        Some(())
    }

    pub(super) fn start_block(&mut self, block: Block) -> Option<()> {
        let marker = marker_of(self.format.as_ref()?)?.clone();
        if self.in_callers_block() || (block.cap != GLOBAL && marker.fields.len() < 3) {
            return None;
        }
        self.close();
        self.open = Some(Open {
            block,
            marker,
            events: Vec::new(),
            is_automatic: false,
        });
        Some(())
    }

    pub(super) fn end_block(&mut self, size_error: i64) -> Option<()> {
        let size = u32::try_from(size_error.checked_add(self.open_len() as i64)?).ok()?;
        self.in_callers_block()
            .then(|| self.close_as(size as usize))
    }

    pub(super) fn flush(&mut self) {
        if !self.in_callers_block() {
            self.close();
        }
    }

    pub(super) fn close(&mut self) {
        self.close_as(self.open_len());
    }

    fn close_as(&mut self, size: usize) {
        if let Some(open) = self.open.take() {
            let marker = open.block.marker_of_size(&open.marker, size);
            self.closed.extend([marker.unwrap(), open.events].concat());
        }
    }

    fn in_callers_block(&self) -> bool {
        self.open.as_ref().is_some_and(|open| !open.is_automatic)
    }
}

pub(super) fn marker_of(format: &Format) -> Option<&Layout<'static>> {
    (format.declared.iter()).find(|layout| layout.name == BLOCK_MARKER)
}

/// The event with its true length, if it has just the fields of the layout and they fit. A header
/// does not tell apart the revisions of an event that has gained strings, so any of those will do.
fn encode_exactly(layout: &Layout<'static>, time: u64, fields: &Fields) -> Option<Vec<u8>> {
    let mut layout = layout.clone();
    // What the codec knows of an event from other writers.
    if layout.status == Status::Misdeclared {
        let newest = Table::builtin().layout(layout.name, "ghc-9.12.2".parse().unwrap());
        layout.fields = newest?.fields;
    }
    let table = Table::builtin();
    let mut rows = table.rows().iter().filter(|row| row.name == layout.name);
    if let Some(row) = rows.find(|row| row.fields.len() == fields.len())
        && layout.size == Size::Variable
        && row.fields.len() != layout.row.fields.len()
    {
        layout = table.resolve(row, layout.writer);
    }
    layout.length_excess = 0;
    // To the codec, a field from a later writer is surplus, which a payload does not hold.
    let value = |name| Some(fields.iter().find(|it| it.0 == name)?.1.clone());
    let values = layout.fields.iter().map(|field| value(field.name));
    let mut values: Vec<_> = values.map_while(|value| value).collect();
    if layout.size == Size::Variable && values.len() == layout.row.fields.len() {
        layout.fields.truncate(values.len());
    }
    values.truncate(layout.fields.len());
    let bytes = encode::event(&layout, time, &values).ok()?;
    let has_size =
        matches!(layout.size, Size::Fixed(size) if usize::from(size) + 10 == bytes.len());
    (values.len() == fields.len() && (has_size || layout.size == Size::Variable)).then_some(bytes)
}
