//! What a log holds, in the table's terms. The generator knows it, and the table's reader finds it.

use std::fmt;
use std::ops::Range;

use super::table::encode::{Block, Value};

/// The name of an event that the header declares and no table knows.
pub(crate) const UNKNOWN: &str = "UNKNOWN";

/// The name of a field that a later writer has added to the end of an event.
pub(crate) const ADDED_FIELD: &str = "added";

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Contents {
    /// In file order.
    pub(crate) events: Vec<Event>,
    /// The bytes of each block with its marker, and what the marker says.
    pub(crate) blocks: Vec<(Range<usize>, Block)>,
}

impl Contents {
    /// The block that has the byte at `offset`.
    pub(crate) fn block_at(&self, offset: usize) -> Option<&(Range<usize>, Block)> {
        let index = (self.blocks).partition_point(|(place, _)| place.end <= offset);
        (self.blocks.get(index)).filter(|(place, _)| place.start <= offset)
    }
}

/// An event, as a reader should find it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// GHC's name without `EVENT_`, such as `RUN_THREAD`.
    pub name: &'static str,
    /// The number that it starts with.
    pub tag: u16,
    /// Its time in nanoseconds.
    pub time: u64,
    /// The capability that posted it, or `None` in a global block and outside any block. In the
    /// logs of early 2009, whose blocks name none, it is the event's first field.
    pub cap: Option<u16>,
    /// Each field's name, as `evlog table` gives it, and value, in wire order.
    pub fields: Vec<(&'static str, Value)>,
    /// Where its bytes are in the log.
    pub place: Range<usize>,
    /// The number of bytes after its fields.
    pub(crate) surplus: usize,
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} at {}", self.place, self.name, self.time)?;
        if let Some(cap) = self.cap {
            write!(f, " on cap {cap}")?;
        }
        for (name, value) in &self.fields {
            let quoted = |text: &Vec<u8>| format!("\"{}\"", text.escape_ascii());
            let shown = match value {
                Value::Number(number) => number.to_string(),
                Value::Text(text) => quoted(text),
                Value::Texts(texts) => texts.iter().map(quoted).collect(),
                Value::Stack(ids) => format!("{ids:?}"),
            };
            let more = if shown.len() > 120 { "..." } else { "" };
            write!(f, " {name}={shown:.120}{more}")?;
        }
        Ok(())
    }
}
