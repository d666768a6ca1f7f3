//! A small encoder that knows the format from the table alone.
//!
//! It writes what the real writer would, deviations included.

use super::{BLOCK_MARKER, Layout, Size, Table, WireType, Writer};

/// The two bytes after the last event.
pub(crate) const END_MARKER: [u8; 2] = [0xff, 0xff];

/// The capability in the marker of a global block.
pub(crate) const GLOBAL: u16 = u16::MAX;

/// The value of one field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// An integer of any width, or the number of an enumeration as its writer counts.
    Number(u64),
    /// A string, without a terminator. It need not be UTF-8.
    Text(Vec<u8>),
    /// A list of strings.
    Texts(Vec<Vec<u8>>),
    /// Cost centres, innermost first.
    Stack(Vec<u32>),
}

/// Why values could not be encoded. The message names the event and the field.
pub(crate) type Error = String;

/// The bytes from `hdrb` to `datb` that declare these layouts.
pub(crate) fn header(layouts: &[Layout<'_>]) -> Vec<u8> {
    let mut out = b"hdrbhetb".to_vec();
    for layout in layouts {
        out.extend(b"etb\0");
        out.extend(layout.tag.to_be_bytes());
        out.extend(layout.declared_size.to_wire().to_be_bytes());
        for part in [layout.description.as_bytes(), layout.extra_info] {
            out.extend((part.len() as u32).to_be_bytes());
            out.extend(part);
        }
        out.extend(b"ete\0");
    }
    out.extend(b"hetehdredatb");
    out
}

/// The bytes of one field, or `None` if its type cannot hold the value.
pub(crate) fn field(wire: WireType, value: &Value) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    append(wire, value, &mut out).map(|()| out)
}

fn append(wire: WireType, value: &Value, out: &mut Vec<u8>) -> Option<()> {
    let mut put = |bytes: &[u8]| out.extend_from_slice(bytes);
    let mut terminated = |text: &[u8]| (!text.contains(&0)).then(|| put(&[text, &[0]].concat()));
    match (wire, value) {
        (WireType::Cstr, Value::Text(text)) => terminated(text)?,
        (WireType::Cstrs, Value::Texts(texts)) => texts.iter().try_for_each(|it| terminated(it))?,
        (WireType::Rest | WireType::RestBut4, Value::Text(text)) => put(text),
        (WireType::U8, &Value::Number(n)) => put(&[u8::try_from(n).ok()?]),
        (WireType::U16, &Value::Number(n)) => put(&u16::try_from(n).ok()?.to_be_bytes()),
        (WireType::U32, &Value::Number(n)) => put(&u32::try_from(n).ok()?.to_be_bytes()),
        (WireType::U64, &Value::Number(n)) => put(&n.to_be_bytes()),
        (WireType::U32Le, &Value::Number(n)) => put(&u32::try_from(n).ok()?.to_le_bytes()),
        (WireType::U64Le, &Value::Number(n)) => put(&n.to_le_bytes()),
        (WireType::Stack, Value::Stack(ids)) => {
            put(&[u8::try_from(ids.len()).ok()?]);
            ids.iter().for_each(|id| put(&id.to_be_bytes()));
        }
        _ => return None,
    }
    Some(())
}

/// The fields of one event, given one value for each.
pub(crate) fn payload(layout: &Layout<'_>, values: &[Value]) -> Result<Vec<u8>, Error> {
    let (name, wanted) = (layout.name, layout.fields.len());
    if values.len() != wanted {
        return Err(format!("{name} has {wanted} fields, not {}", values.len()));
    }
    let mut out = Vec::with_capacity(64);
    for (listed, value) in layout.fields.iter().zip(values) {
        let (key, wire) = (listed.name, listed.wire);
        let unfit = || format!("{name}.{key} is a {wire}, and cannot hold {value:?}");
        append(wire, value, &mut out).ok_or_else(unfit)?;
    }
    Ok(out)
}

/// A whole event: tag, time, the length that the writer would post, and fields.
pub(crate) fn event(layout: &Layout<'_>, time: u64, values: &[Value]) -> Result<Vec<u8>, Error> {
    let payload = payload(layout, values)?;
    let mut out = Vec::with_capacity(12 + payload.len());
    out.extend(&layout.tag.to_be_bytes());
    out.extend(&time.to_be_bytes());
    if layout.size == Size::Variable {
        let length = u16::try_from(payload.len())
            .ok()
            .and_then(|length| length.checked_add_signed(layout.length_excess))
            .ok_or_else(|| format!("{} bytes are too many for {}", payload.len(), layout.name))?;
        out.extend(length.to_be_bytes());
    }
    out.extend(payload);
    Ok(out)
}

/// Whose buffer a block is, and when it was opened and closed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Block {
    /// A capability, or [`GLOBAL`].
    pub(crate) cap: u16,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

impl Block {
    /// The marker, in the layout `marker`, that goes before `length` bytes of events.
    pub(crate) fn marker(self, marker: &Layout<'_>, length: usize) -> Result<Vec<u8>, Error> {
        // The size counts the marker itself.
        self.marker_of_size(marker, self.marker_of_size(marker, 0)?.len() + length)
    }

    /// The marker that gives its block this size, right or wrong.
    pub(crate) fn marker_of_size(self, marker: &Layout<'_>, size: usize) -> Result<Vec<u8>, Error> {
        let values = marker.fields.iter().map(|field| match field.name {
            "size" => Value::Number(size as u64),
            "end_time" => Value::Number(self.end),
            _ => Value::Number(self.cap.into()),
        });
        event(marker, self.start, &values.collect::<Vec<_>>())
    }
}

/// Builds a whole log as one writer would frame it.
#[derive(Clone, Debug)]
pub(crate) struct Log<'t> {
    bytes: Vec<u8>,
    marker: Option<Layout<'t>>,
    end_marker_in_block: bool,
    /// When the last block was closed.
    latest: u64,
}

impl<'t> Log<'t> {
    /// Starts with the writer's whole header.
    #[cfg(feature = "cli")]
    pub(crate) fn new(table: &'t Table, writer: Writer) -> Self {
        Log::declaring(table, writer, &table.layouts_of(writer))
    }

    /// Starts with a header of these layouts.
    pub(crate) fn declaring(table: &'t Table, writer: Writer, layouts: &[Layout<'_>]) -> Self {
        let framing = table.framing(writer);
        let marker = table.layout(BLOCK_MARKER, writer);
        Log {
            bytes: header(layouts),
            marker: marker.filter(|_| framing.blocks),
            end_marker_in_block: framing.end_marker_in_block,
            latest: 0,
        }
    }

    /// Starts as a log does after logging was stopped and started again.
    #[cfg(all(test, feature = "cli"))]
    pub(crate) fn restarted(table: &'t Table, writer: Writer) -> Result<Self, Error> {
        let mut log = Log::new(table, writer);
        if table.framing(writer).marker_before_header {
            let header = std::mem::take(&mut log.bytes);
            log.block(log.last_global_block(), &header)?;
        }
        Ok(log)
    }

    /// The bytes so far, without an end marker.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Adds encoded events outside any block.
    pub(crate) fn outside(&mut self, events: &[u8]) {
        self.bytes.extend(events);
    }

    /// Adds encoded events as a block, or as they are if the writer has no blocks.
    pub(crate) fn block(&mut self, block: Block, events: &[u8]) -> Result<(), Error> {
        if let Some(marker) = &self.marker {
            self.bytes.extend(block.marker(marker, events.len())?);
        }
        self.latest = self.latest.max(block.end);
        self.bytes.extend(events);
        Ok(())
    }

    /// Adds the end marker, in a global block of its own if the writer does so.
    pub(crate) fn finish(mut self) -> Result<Vec<u8>, Error> {
        if self.end_marker_in_block {
            self.block(self.last_global_block(), &END_MARKER)?;
        } else {
            self.outside(&END_MARKER);
        }
        Ok(self.bytes)
    }

    pub(crate) fn last_global_block(&self) -> Block {
        Block {
            cap: GLOBAL,
            start: self.latest,
            end: self.latest,
        }
    }
}
