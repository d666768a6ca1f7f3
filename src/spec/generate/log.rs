//! A valid log, with a record of all that is in it.

use std::fmt;
use std::sync::Arc;

use crate::spec::contents::{Contents, Event};
use crate::spec::format::Format;
use crate::spec::table::Layout;

/// A whole log, framed as one of the writers in the conformance table frames it.
///
/// Unless a realistic [`Generator`](super::Generator) made it, events are chosen independently, so
/// a thread may stop that never ran. `Debug` lists them with their offsets.
#[derive(Clone)]
pub struct Log {
    pub(crate) format: Arc<Format>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) contents: Arc<Contents>,
}

impl Log {
    /// The log as it would stand in a file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The events that a reader must find, in file order. Block markers are not among them.
    pub fn events(&self) -> &[Event] {
        &self.contents.events
    }

    pub(crate) fn layout(&self, event: &Event) -> &Layout<'static> {
        self.format.layout(event.tag).expect("it is declared")
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (writer, len) = (self.format.writer, self.bytes.len());
        write!(f, "a log of {writer}, of {len} bytes")?;
        let mut open = None;
        for event in self.events() {
            let block = self.contents.block_at(event.place.start);
            if let Some((place, times)) = block.filter(|_| block != open) {
                write!(f, "\n{place:?} block from {} to {}", times.start, times.end)?;
            }
            open = block;
            write!(f, "\n{}{event:?}", if open.is_some() { "  " } else { "" })?;
        }
        Ok(())
    }
}
