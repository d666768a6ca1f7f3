//! A valid log, with a record of all that is in it.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::format::Format;
use crate::spec::table::Layout;
use crate::spec::table::encode::Value;

/// A whole log, framed as one of the writers in the conformance table frames it.
///
/// Times rise and lie within their blocks. Events are chosen independently, so a thread may
/// stop that never ran. `Debug` lists the events with their offsets.
#[derive(Clone)]
pub struct Log {
    pub(crate) format: Arc<Format>,
    pub(crate) bytes: Vec<u8>,
    /// In file order.
    pub(crate) events: Vec<Posted>,
    /// The bytes of each block, with its marker.
    pub(crate) blocks: Vec<Range<usize>>,
    /// From the runtime's start to its exit.
    pub(crate) times: RangeInclusive<u64>,
}

/// An event in a [`Log`].
#[derive(Clone, Debug)]
pub(crate) struct Posted {
    /// Its index in [`Format::declared`].
    pub(crate) layout: usize,
    pub(crate) time: u64,
    pub(crate) values: Vec<Value>,
    pub(crate) place: Range<usize>,
    /// Its index in [`Log::blocks`].
    pub(crate) block: Option<usize>,
    /// The capability whose buffer it was posted to.
    pub(crate) cap: Option<u16>,
}

impl Log {
    /// The log as it would stand in a file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn layout(&self, event: &Posted) -> &Layout<'static> {
        &self.format.declared[event.layout]
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (writer, len, times) = (self.format.writer, self.bytes.len(), &self.times);
        write!(f, "a log of {writer}, of {len} bytes, at times {times:?}")?;
        let mut open = None;
        for event in &self.events {
            if let Some(block) = event.block.filter(|_| event.block != open) {
                write!(f, "\n{:?} block, cap {:?}", self.blocks[block], event.cap)?;
            }
            open = event.block;
            let (layout, indent) = (self.layout(event), if open.is_some() { "  " } else { "" });
            let Posted { place, time, .. } = event;
            write!(f, "\n{indent}{place:?} {} at {time}", layout.name)?;
            for (field, value) in layout.fields.iter().zip(&event.values) {
                let quoted = |text: &Vec<u8>| format!("\"{}\"", text.escape_ascii());
                let shown = match value {
                    Value::Number(number) => number.to_string(),
                    Value::Text(text) => quoted(text),
                    Value::Texts(texts) => texts.iter().map(quoted).collect(),
                    Value::Stack(ids) => format!("{ids:?}"),
                };
                let more = if shown.len() > 120 { "..." } else { "" };
                write!(f, " {}={shown:.120}{more}", field.name)?;
            }
        }
        Ok(())
    }
}
