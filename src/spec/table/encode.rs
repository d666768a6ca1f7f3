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
pub(crate) enum Value {
    Number(u64),
    /// For `cstr` (without its NUL), `rest` and `rest-but-4`.
    Text(Vec<u8>),
    /// For `cstrs`.
    Texts(Vec<Vec<u8>>),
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
    let terminated = |text: &Vec<u8>| (!text.contains(&0)).then(|| [text, &[0][..]].concat());
    Some(match (wire, value) {
        (WireType::U8, &Value::Number(n)) => vec![u8::try_from(n).ok()?],
        (WireType::U16, &Value::Number(n)) => u16::try_from(n).ok()?.to_be_bytes().into(),
        (WireType::U32, &Value::Number(n)) => u32::try_from(n).ok()?.to_be_bytes().into(),
        (WireType::U64, &Value::Number(n)) => n.to_be_bytes().into(),
        (WireType::U32Le, &Value::Number(n)) => u32::try_from(n).ok()?.to_le_bytes().into(),
        (WireType::U64Le, &Value::Number(n)) => n.to_le_bytes().into(),
        (WireType::Cstr, Value::Text(text)) => terminated(text)?,
        (WireType::Rest | WireType::RestBut4, Value::Text(text)) => text.clone(),
        (WireType::Cstrs, Value::Texts(texts)) => {
            let texts: Option<Vec<_>> = texts.iter().map(terminated).collect();
            texts?.concat()
        }
        (WireType::Stack, Value::Stack(ids)) => {
            let mut bytes = vec![u8::try_from(ids.len()).ok()?];
            bytes.extend(ids.iter().flat_map(|id| id.to_be_bytes()));
            bytes
        }
        _ => return None,
    })
}

/// The fields of one event, given one value for each.
pub(crate) fn payload(layout: &Layout<'_>, values: &[Value]) -> Result<Vec<u8>, Error> {
    let (name, wanted) = (layout.name, layout.fields.len());
    if values.len() != wanted {
        return Err(format!("{name} has {wanted} fields, not {}", values.len()));
    }
    let mut out = Vec::new();
    for (listed, value) in layout.fields.iter().zip(values) {
        let (key, wire) = (listed.name, listed.wire);
        let unfit = || format!("{name}.{key} is a {wire}, and cannot hold {value:?}");
        out.extend(field(wire, value).ok_or_else(unfit)?);
    }
    Ok(out)
}

/// A whole event: tag, time, the length that the writer would post, and fields.
pub(crate) fn event(layout: &Layout<'_>, time: u64, values: &[Value]) -> Result<Vec<u8>, Error> {
    let payload = payload(layout, values)?;
    let mut out = layout.tag.to_be_bytes().to_vec();
    out.extend(time.to_be_bytes());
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
#[derive(Clone, Copy, Debug)]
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

    fn last_global_block(&self) -> Block {
        Block {
            cap: GLOBAL,
            start: self.latest,
            end: self.latest,
        }
    }
}
