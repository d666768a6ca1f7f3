//! Notices a block that was written twice.
//!
//! Without `-threaded`, the timer and the program can both flush a full buffer. A buffer's next
//! block starts when its last one ended, so two that start together are one and the same.

use std::collections::BTreeMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::event::{CapNo, Kind};
use crate::frame::{BlockStart, Event, Head, Marker, Record};

#[derive(Debug, Default)]
pub(crate) struct Repeats {
    /// The last block of each buffer that had events.
    earlier: BTreeMap<Option<CapNo>, Block>,
    open: Option<Block>,
    /// The events of the open block so far, and how many of its first events are copies.
    events: u64,
    copies: u64,
}

#[derive(Debug)]
struct Block {
    offset: u64,
    marker: Marker,
    first: Option<Head>,
    events: u64,
}

/// What an event is to the block that was written before.
pub(crate) enum Repeat {
    No,
    /// The first event of a copy.
    Starts(Box<Diagnostic>),
    GoesOn,
}

impl Repeats {
    /// Takes note of where blocks start and end.
    pub(crate) fn structure(&mut self, record: &Record<'_>) {
        match record {
            Record::BlockStart(start) => self.start_block(start),
            Record::BlockEnd(_) => self.end_block(),
            _ => {}
        }
    }

    fn start_block(&mut self, start: &BlockStart<'_>) {
        self.open = Some(Block {
            offset: start.offset(),
            marker: start.marker(),
            first: None,
            events: 0,
        });
        (self.events, self.copies) = (0, 0);
    }

    fn end_block(&mut self) {
        if let Some(block) = self.open.take().filter(|block| block.first.is_some()) {
            self.earlier.insert(
                block.marker.cap,
                Block {
                    events: self.events.max(self.copies),
                    ..block
                },
            );
        }
        (self.events, self.copies) = (0, 0);
    }

    #[inline(always)]
    pub(crate) fn event(&mut self, event: &Event<'_>) -> Repeat {
        self.events += 1;
        match self.events {
            1 => self.first_event(event.frame.head),
            events if events <= self.copies => Repeat::GoesOn,
            _ => Repeat::No,
        }
    }

    #[cold]
    fn first_event(&mut self, head: Head) -> Repeat {
        let Some(block) = &mut self.open else {
            return Repeat::No;
        };
        block.first = Some(head);
        let original = self.earlier.get(&block.marker.cap).filter(|earlier| {
            let Marker { time, end_time, .. } = earlier.marker;
            time == block.marker.time && time < end_time && earlier.first == block.first
        });
        let Some(original) = original else {
            return Repeat::No;
        };
        self.copies = original.events;
        let message = format!("this block repeats the one at offset {}", original.offset);
        let diagnostic = Diagnostic::new(Code::REPEATED_BLOCK, block.offset, message)
            .in_event(Kind::BlockMarker.name())
            .note(format!(
                "both start at time {}, and with the same event",
                block.marker.time
            ));
        Repeat::Starts(Box::new(diagnostic))
    }
}
