//! Builds a log's bytes, its text form and its right reading side by side.

use anyhow::{Context, Error, Result};
use serde_json::json;

use super::sample::{self, Fill};
use super::{Expected, ExpectedField, UNKNOWN, Validity, Vector, json_number};
use crate::spec::table::encode::{self, Block, END_MARKER, GLOBAL, Value};
use crate::spec::table::{
    BLOCK_MARKER, Buffer, Field, Layout, Meaning, Size, Status, Table, WireType, Writer,
};

/// The capability of a block, where any will do. It is not 0, which a reader might assume.
pub(super) const CAP: u16 = 2;

/// The nanoseconds between two events.
const STEP: u64 = 1000;

/// How an event differs from the plain one.
#[derive(Clone, Debug, Default)]
pub(super) struct Twist {
    pub(super) time: Option<u64>,
    pub(super) surplus: Vec<u8>,
    /// Added to the true length, in place of the writer's own error.
    pub(super) length_error: Option<i64>,
    /// How many bytes to take off the payload, and off its length.
    pub(super) short: usize,
}

/// How a block differs from the plain one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BlockTwist {
    /// When it was opened and closed, if not around its events.
    pub(super) times: Option<(u64, u64)>,
    pub(super) size_error: i64,
}

struct OpenBlock {
    cap: u16,
    twist: BlockTwist,
    offset: usize,
    line: usize,
    first_event: usize,
    before_header: bool,
}

pub(super) struct Builder<'t> {
    table: &'t Table,
    writer: Writer,
    /// What the next header declares.
    pub(super) layouts: Vec<Layout<'t>>,
    pub(super) bytes: Vec<u8>,
    pub(super) clock: u64,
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

    pub(super) fn values(&self, layout: &Layout<'_>, fill: Fill) -> Vec<Value> {
        sample::values(self.table, layout, fill)
    }

    /// Gives a tag another size in the header, or declares an unknown event.
    pub(super) fn declare(&mut self, tag: u16, size: Size) {
        let place = self.layouts.iter().position(|layout| layout.tag == tag);
        let place = place.unwrap_or_else(|| {
            let payload = Field {
                name: "payload",
                wire: WireType::Rest,
                meaning: Meaning::Text,
                c: "",
            };
            self.layouts.push(Layout {
                name: UNKNOWN,
                tag,
                description: "An event of a later runtime",
                length_excess: 0,
                functions: Vec::new(),
                fields: vec![payload],
                ..self.layouts[0].clone()
            });
            self.layouts.len() - 1
        });
        (self.layouts[place].size, self.layouts[place].declared_size) = (size, size);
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
        let declarations: Vec<_> = self.layouts.iter().map(declaration).collect();
        self.lines.push(format!(
            r#"{{"record":"header","declarations":[{}]}}"#,
            declarations.join(",")
        ));
        self.bytes.extend(encode::header(&self.layouts));
        if let Some(block) = &mut self.block {
            block.before_header = true;
        }
    }

    /// Opens a block of a capability or of [`GLOBAL`], if the writer has blocks.
    pub(super) fn open(&mut self, cap: u16, twist: BlockTwist) -> Result<()> {
        self.close()?;
        if self.table.framing(self.writer).blocks {
            let marker = self.layout(BLOCK_MARKER)?;
            let has_cap = marker.fields.iter().any(|field| field.name == "cap");
            self.block = Some(OpenBlock {
                cap: if has_cap { cap } else { GLOBAL },
                twist,
                offset: self.bytes.len(),
                line: self.lines.len(),
                first_event: self.events.len(),
                before_header: false,
            });
            let blank = Block {
                cap,
                start: 0,
                end: 0,
            };
            self.bytes
                .extend(blank.marker(&marker, 0).map_err(Error::msg)?);
        }
        Ok(())
    }

    pub(super) fn in_block(&self) -> bool {
        self.block.is_some()
    }

    /// Ends the open block, if there is one, and fills in its marker.
    pub(super) fn close(&mut self) -> Result<()> {
        let Some(OpenBlock {
            cap,
            twist,
            offset,
            line,
            first_event,
            before_header,
        }) = self.block.take()
        else {
            return Ok(());
        };
        let times = self.events[first_event..].iter().map(|event| event.time);
        let (start, end) = twist
            .times
            .unwrap_or(match times.clone().min().zip(times.max()) {
                Some((first, last)) => (
                    first.saturating_sub(STEP / 2),
                    last.saturating_add(STEP / 2),
                ),
                None => (self.clock, self.clock),
            });
        let layout = self.layout(BLOCK_MARKER)?;
        let size = (self.bytes.len() - offset).saturating_add_signed(twist.size_error as isize);
        let block = encode::Block { cap, start, end };
        let marker = block.marker_of_size(&layout, size).map_err(Error::msg)?;
        self.bytes[offset..offset + marker.len()].copy_from_slice(&marker);

        let cap = (cap != GLOBAL).then_some(cap);
        let mut opening = json!({"record": "block_start", "time": json_number(start), "end_time": json_number(end), "cap": cap});
        if before_header {
            opening["before_header"] = true.into();
        }
        self.lines.insert(line, opening.to_string());
        self.lines
            .push(json!({"record": "block_end", "cap": cap}).to_string());
        Ok(())
    }

    /// Opens a block of the kind in which the writer has this event, unless one is open.
    pub(super) fn place(&mut self, layout: &Layout<'_>) -> Result<()> {
        let cap = match layout.buffer {
            Buffer::Outside => return self.close(),
            Buffer::Global => GLOBAL,
            Buffer::Capability | Buffer::Either => CAP,
        };
        match &self.block {
            Some(block) if block.cap == cap => Ok(()),
            _ => self.open(cap, BlockTwist::default()),
        }
    }

    pub(super) fn event(&mut self, layout: &Layout<'_>, values: Vec<Value>, twist: Twist) {
        self.clock = twist.time.unwrap_or(self.clock + STEP);
        let field = |(field, value): (&Field<'_>, Value)| {
            let named = self.table.enumeration(field.meaning, self.writer);
            let variant = named
                .iter()
                .find(|variant| value == Value::Number(variant.number.into()));
            let bytes = encode::field(field.wire, &value);
            self.is_unwritable |= bytes.is_none();
            ExpectedField {
                name: field.name.into(),
                variant: variant.map(|variant| variant.name.clone()),
                bytes: bytes.unwrap_or_default(),
                value,
                c: field.c.into(),
            }
        };
        let fields: Vec<_> = layout.fields.iter().zip(values).map(field).collect();
        let size =
            fields.iter().map(|field| field.bytes.len()).sum::<usize>() + twist.surplus.len();
        let length_error = twist.length_error.unwrap_or(layout.length_excess.into());
        let length = u16::try_from((size - twist.short) as i64 + length_error);
        self.is_unwritable |= length.is_err();
        let event = Expected {
            name: layout.name.into(),
            offset: self.bytes.len(),
            tag: layout.tag,
            time: self.clock,
            cap: self
                .block
                .as_ref()
                .map(|block| block.cap)
                .filter(|&cap| cap != GLOBAL),
            length: length.ok().filter(|_| layout.size == Size::Variable),
            fields,
            surplus: twist.surplus,
            function: layout
                .functions
                .first()
                .map(|function| function.name.into()),
        };
        self.bytes
            .extend(event.pieces().into_iter().flat_map(|(_, bytes)| bytes));
        self.bytes.truncate(self.bytes.len() - twist.short);
        self.lines.push(line(&event, length_error));
        self.events.push(event);
    }

    /// Adds an event that every reader knows, which a reader that has lost its place misreads.
    pub(super) fn ordinary(&mut self) -> Result<()> {
        let is_global = self.block.as_ref().is_some_and(|block| block.cap == GLOBAL);
        let is_plain = |layout: &&Layout<'_>| {
            let is_fixed = layout.size == layout.row.size && layout.size != Size::Variable;
            is_fixed
                && layout.status != Status::Misdeclared
                && ![BLOCK_MARKER, UNKNOWN].contains(&layout.name)
        };
        let usual = if is_global {
            "CAPSET_DELETE"
        } else {
            "RUN_THREAD"
        };
        let plain = self.layouts.iter().filter(is_plain);
        let layout = plain
            .min_by_key(|layout| (layout.name != usual, layout.status))
            .cloned();
        let layout =
            layout.with_context(|| format!("{} has no event of a fixed size", self.writer))?;
        if self.block.is_none() {
            self.place(&layout)?;
        }
        self.event(&layout, self.values(&layout, Fill::Small), Twist::default());
        Ok(())
    }

    /// Ends the log as its writer does.
    pub(super) fn end(&mut self) -> Result<()> {
        self.close()?;
        if self.table.framing(self.writer).end_marker_in_block {
            self.clock += STEP;
            self.open(GLOBAL, BlockTwist::default())?;
        }
        self.end_marker();
        self.close()
    }

    pub(super) fn end_marker(&mut self) {
        self.bytes.extend(END_MARKER);
        self.lines.push(json!({"record": "end"}).to_string());
    }

    /// A valid vector of this writer, for the caller to describe further.
    pub(super) fn finish(self, name: String, catches: impl Into<String>) -> Vector {
        Vector {
            name,
            validity: Validity::Valid,
            writers: vec![self.writer],
            writer: Some(self.writer),
            event: None,
            catches: catches.into(),
            exact: false,
            bytes: (!self.is_unwritable).then_some(self.bytes),
            text: self.lines.join("\n") + "\n",
            events: self.events,
        }
    }
}

fn line(event: &Expected, length_error: i64) -> String {
    let value = |field: &ExpectedField| match event.name.as_str() {
        UNKNOWN => json!({"hex": hex::encode(&field.bytes)}),
        _ => field.json(),
    };
    let fields: serde_json::Map<_, _> = event
        .fields
        .iter()
        .map(|field| (field.name.clone(), value(field)))
        .collect();
    let mut line = json!({"event": event.name, "tag": event.tag, "time": json_number(event.time), "cap": event.cap, "fields": fields});
    if !event.surplus.is_empty() {
        line["surplus"] = hex::encode(&event.surplus).into();
    }
    if length_error != 0 {
        line["length_error"] = length_error.into();
    }
    line.to_string()
}
