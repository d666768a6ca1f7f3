//! The last records before the focus. Sections are slow to make, and few of these are shown.

use std::collections::VecDeque;

use super::Focus;
use crate::diagnostic::Diagnostic;
use crate::frame::{BlockStart, Event, Record};

pub(super) struct Passed {
    focus: Focus,
    held: VecDeque<Held>,
}

/// An event or a block marker, with a copy of its bytes.
struct Held {
    event: Event<'static>,
    bytes: Vec<u8>,
    faults: Vec<Diagnostic>,
}

impl Passed {
    pub(super) fn new(focus: Focus) -> Passed {
        Passed {
            focus,
            held: VecDeque::new(),
        }
    }

    /// A marker waits wherever it is, since only its first event shows that a block is a copy.
    pub(super) fn can_hold(&self, record: &Record<'_>) -> bool {
        match (self.focus, record) {
            (Focus::Around { offset, .. }, Record::Event(event)) => end_of(event) <= offset,
            (Focus::Around { .. }, Record::BlockStart(start)) => !start.before_header,
            _ => false,
        }
    }

    pub(super) fn hold(&mut self, record: &Record<'_>) {
        let (
            Focus::Around { context, .. },
            Record::Event(event) | Record::BlockStart(BlockStart { event, .. }),
        ) = (self.focus, *record)
        else {
            return;
        };
        let oldest = (self.held.len() > context).then(|| self.held.pop_front());
        let mut bytes = oldest.flatten().map(|held| held.bytes).unwrap_or_default();
        event.bytes.clone_into(&mut bytes);
        let Event {
            frame,
            offset,
            block_cap,
            dialect,
            ..
        } = event;
        self.held.push_back(Held {
            event: Event {
                bytes: &[],
                frame,
                offset,
                block_cap,
                dialect,
            },
            bytes,
            faults: Vec::new(),
        });
    }

    pub(super) fn reaches_focus(&self) -> bool {
        matches!((self.focus, self.held.back()),
            (Focus::Around { offset, .. }, Some(last)) if end_of(&last.event) > offset)
    }

    /// The errors to show with the last record, if that is a block marker.
    pub(super) fn last_marker_faults(&mut self) -> Option<&mut Vec<Diagnostic>> {
        let last = self.held.back_mut()?;
        last.event.frame.is_marker().then_some(&mut last.faults)
    }

    /// Hands out each record with its offset and its errors.
    pub(super) fn drain(&mut self, mut show: impl FnMut(&Record<'_>, u64, &mut Vec<Diagnostic>)) {
        for mut held in self.held.drain(..) {
            let event = Event {
                bytes: &held.bytes,
                ..held.event
            };
            let record = match event.frame.is_marker() {
                true => Record::BlockStart(BlockStart {
                    event,
                    before_header: false,
                }),
                false => Record::Event(event),
            };
            show(&record, event.offset, &mut held.faults);
        }
    }
}

fn end_of(event: &Event<'_>) -> u64 {
    event.offset + event.frame.len as u64
}
