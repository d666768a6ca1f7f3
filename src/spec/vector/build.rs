//! Builds a log's bytes, its JSON Lines and its expected events side by side.

use anyhow::{Context, Error, Result, bail};
use serde_json::json;

use super::sample::{self, Fill};
use super::types::{Expected, ExpectedField, Vector, json_number};
use crate::spec::contents::UNKNOWN;
use crate::spec::later::unknown_event;
use crate::spec::table::encode::{self, Block, END_MARKER, GLOBAL, Value};
use crate::spec::table::{BLOCK_MARKER, Buffer, Field, Layout, Size, Status, Table, Writer};

/// The capability of a block, where any will do. It is not 0, which a reader might assume.
const CAP: u16 = 2;

/// The nanoseconds between two events.
pub(super) const STEP: u64 = 1000;

/// An event to add to a log.
pub(super) struct Draft<'t> {
    pub(super) layout: Layout<'t>,
    pub(super) values: Vec<Value>,
    /// By default, one [`STEP`] after the last event.
    pub(super) time: Option<u64>,
    pub(super) surplus: Vec<u8>,
    /// Added to the true length. By default, the error that the writer makes.
    pub(super) length_error: i64,
    /// How many bytes to take off the payload, and off its length.
    pub(super) short: usize,
}

impl<'t> Draft<'t> {
    pub(super) fn new(table: &Table, layout: Layout<'t>, fill: Fill) -> Self {
        Draft {
            values: sample::values(table, &layout, fill),
            time: None,
            surplus: Vec::new(),
            length_error: layout.length_excess.into(),
            short: 0,
            layout,
        }
    }
}

struct OpenBlock {
    cap: u16,
    /// When it was opened and closed. By default, just before and after its events.
    times: Option<(u64, u64)>,
    size_error: i64,
    /// Where it starts in the builder's `bytes`, `lines` and `events`.
    offset: usize,
    line: usize,
    first_event: usize,
    before_header: bool,
}

pub(super) struct Builder<'t> {
    pub(super) table: &'t Table,
    writer: Writer,
    /// What the next header declares.
    pub(super) layouts: Vec<Layout<'t>>,
    pub(super) bytes: Vec<u8>,
    clock: u64,
    lines: Vec<String>,
    events: Vec<Expected>,
    block: Option<OpenBlock>,
    /// Whether a value did not fit its field.
    is_unwritable: bool,
}

impl<'t> Builder<'t> {
    pub(super) fn new(table: &'t Table, writer: Writer) -> Self {
        Builder {
            table,
            writer,
            layouts: table.layouts_of(writer),
            bytes: Vec::new(),
            clock: 0,
            lines: vec![json!({"version": 1, "format": "eventlog"}).to_string()],
            events: Vec::new(),
            block: None,
            is_unwritable: false,
        }
    }

    /// The event of this name, or with this tag.
    pub(super) fn layout(&self, event: &str) -> Result<Layout<'t>> {
        let is_meant =
            |layout: &&Layout<'_>| layout.name == event || event.parse() == Ok(layout.tag);
        let layout = self.layouts.iter().find(is_meant).cloned();
        layout.with_context(|| format!("{} has no event {event}", self.writer))
    }

    /// Gives a tag another size in the header, or declares an unknown event.
    pub(super) fn declare(&mut self, tag: u16, size: Size) {
        if let Some(known) = self.layouts.iter_mut().find(|layout| layout.tag == tag) {
            (known.size, known.declared_size) = (size, size);
            return;
        }
        self.layouts.push(Layout {
            description: "An event of a later runtime",
            ..unknown_event(&self.layouts[0], tag, size)
        });
    }

    pub(super) fn header(&mut self) {
        let declaration = |layout: &Layout<'_>| {
            let size = match layout.declared_size {
                Size::Fixed(bytes) => bytes.to_string(),
                Size::Variable => "null".into(),
            };
            let extension = match layout.extra_info {
                [] => String::new(),
                bytes => format!(r#","extension":"{}""#, hex::encode(bytes)),
            };
            let (tag, description) = (layout.tag, json!(layout.description));
            format!(r#"{{"tag":{tag},"size":{size},"description":{description}{extension}}}"#)
        };
        let all = Vec::from_iter(self.layouts.iter().map(declaration)).join(",");
        let line = format!(r#"{{"record":"header","declarations":[{all}]}}"#);
        self.lines.push(line);
        self.bytes.extend(encode::header(&self.layouts));
        if let Some(block) = &mut self.block {
            block.before_header = true;
        }
    }

    /// Opens a block of a capability or of [`GLOBAL`], if the writer has blocks.
    pub(super) fn open(
        &mut self,
        cap: u16,
        times: Option<(u64, u64)>,
        size_error: i64,
    ) -> Result<()> {
        self.close()?;
        if self.table.framing(self.writer).blocks {
            let marker = self.layout(BLOCK_MARKER)?;
            let has_cap = marker.fields.iter().any(|field| field.name == "cap");
            self.block = Some(OpenBlock {
                cap: if has_cap { cap } else { GLOBAL },
                times,
                size_error,
                offset: self.bytes.len(),
                line: self.lines.len(),
                first_event: self.events.len(),
                before_header: false,
            });
            let (start, end) = times.unwrap_or_default();
            let blank = Block { cap, start, end }.marker(&marker, 0);
            self.bytes.extend(blank.map_err(Error::msg)?);
        }
        Ok(())
    }

    /// The capability of the open block, if there is one.
    pub(super) fn cap(&self) -> Option<u16> {
        self.block.as_ref().map(|block| block.cap)
    }

    /// Ends the open block, if there is one, and fills in its marker.
    pub(super) fn close(&mut self) -> Result<()> {
        let Some(block) = self.block.take() else {
            return Ok(());
        };
        let times = self.events[block.first_event..].iter().map(|e| e.time);
        let (start, end) = match (block.times, times.clone().min().zip(times.max())) {
            (Some(times), _) => times,
            (_, Some((min, max))) => (min.saturating_sub(STEP / 2), max.saturating_add(STEP / 2)),
            (_, None) => (self.clock, self.clock),
        };
        let (cap, offset) = (block.cap, block.offset);
        let size = (self.bytes.len() - offset).saturating_add_signed(block.size_error as isize);
        let marker = Block { cap, start, end }.marker_of_size(&self.layout(BLOCK_MARKER)?, size);
        let marker = marker.map_err(Error::msg)?;
        self.bytes[offset..offset + marker.len()].copy_from_slice(&marker);

        let cap = (cap != GLOBAL).then_some(cap);
        let mut opening = json!({
            "record": "block_start",
            "time": json_number(start),
            "end_time": json_number(end),
            "cap": cap,
        });
        if block.before_header {
            opening["before_header"] = true.into();
        }
        self.lines.insert(block.line, opening.to_string());
        let closing = json!({"record": "block_end", "cap": cap});
        self.lines.push(closing.to_string());
        Ok(())
    }

    /// Opens a block of the kind in which the writer has this event, unless one is open.
    pub(super) fn open_for(&mut self, layout: &Layout<'_>) -> Result<()> {
        let cap = match layout.buffer {
            Buffer::Outside => return self.close(),
            Buffer::Global => GLOBAL,
            Buffer::Capability | Buffer::Either => CAP,
        };
        if self.cap() == Some(cap) {
            return Ok(());
        }
        self.open(cap, None, 0)
    }

    pub(super) fn event(&mut self, draft: Draft<'_>) {
        let layout = &draft.layout;
        self.clock = draft.time.unwrap_or(self.clock + STEP);
        let field = |(field, value): (&Field<'_>, Value)| {
            self.is_unwritable |= encode::field(field.wire, &value).is_none();
            ExpectedField::new(self.table, self.writer, field, value)
        };
        let fields: Vec<_> = layout.fields.iter().zip(draft.values).map(field).collect();
        let size: usize = fields.iter().map(|field| field.bytes.len()).sum();
        let size = size + draft.surplus.len() - draft.short;
        let length = u16::try_from(size as i64 + draft.length_error);
        self.is_unwritable |= length.is_err();
        let event = Expected {
            name: layout.name.into(),
            offset: self.bytes.len(),
            tag: layout.tag,
            time: self.clock,
            cap: self.cap().filter(|&cap| cap != GLOBAL),
            length: length.ok().filter(|_| layout.size == Size::Variable),
            fields,
            surplus: draft.surplus,
            function: layout.functions.first().map(|usual| usual.name.into()),
        };
        for (_, bytes) in event.pieces() {
            self.bytes.extend(bytes);
        }
        self.bytes.truncate(self.bytes.len() - draft.short);
        self.lines.push(line(&event, draft.length_error));
        self.events.push(event);
    }

    /// Adds an event that every reader knows. It shows whether a reader has lost its place.
    pub(super) fn ordinary(&mut self) -> Result<()> {
        let is_plain = |layout: &&Layout<'_>| {
            matches!(layout.size, Size::Fixed(_) if layout.size == layout.row.size)
                && layout.status != Status::Misdeclared
                && ![BLOCK_MARKER, UNKNOWN].contains(&layout.name)
        };
        let usual = match self.cap() {
            Some(GLOBAL) => "CAPSET_DELETE",
            _ => "RUN_THREAD",
        };
        let plain = self.layouts.iter().filter(is_plain);
        let best = plain.min_by_key(|layout| (layout.name != usual, layout.status));
        let Some(layout) = best.cloned() else {
            bail!("{} has no event of a fixed size", self.writer);
        };
        if self.block.is_none() {
            self.open_for(&layout)?;
        }
        self.event(Draft::new(self.table, layout, Fill::Small));
        Ok(())
    }

    /// Ends the log as its writer does.
    pub(super) fn end(&mut self) -> Result<()> {
        self.close()?;
        if self.table.framing(self.writer).end_marker_in_block {
            self.clock += STEP;
            self.open(GLOBAL, None, 0)?;
        }
        self.end_marker();
        self.close()
    }

    pub(super) fn end_marker(&mut self) {
        self.bytes.extend(END_MARKER);
        self.lines.push(json!({"record": "end"}).to_string());
    }

    /// A valid vector of this writer, for the caller to describe further.
    pub(super) fn finish(self, name: String, catches: &str) -> Vector {
        Vector {
            name,
            writers: vec![self.writer],
            writer: Some(self.writer),
            catches: catches.into(),
            bytes: (!self.is_unwritable).then_some(self.bytes),
            text: self.lines.join("\n") + "\n",
            events: self.events,
            ..Vector::default()
        }
    }
}

fn line(event: &Expected, length_error: i64) -> String {
    let mut line = json!({
        "event": event.name,
        "tag": event.tag,
        "time": json_number(event.time),
        "cap": event.cap,
        "fields": {},
    });
    for field in &event.fields {
        line["fields"][&field.name] = match event.name.as_str() {
            UNKNOWN => json!({"hex": hex::encode(&field.bytes)}),
            _ => field.json(),
        };
    }
    if !event.surplus.is_empty() {
        line["surplus"] = hex::encode(&event.surplus).into();
    }
    if length_error != 0 {
        line["length_error"] = length_error.into();
    }
    line.to_string()
}
