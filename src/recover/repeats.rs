//! Notices a block that was written twice.
//!
//! Without `-threaded`, the timer and the program can both flush a full buffer. A buffer's next
//! block starts when its last one ended, so two that start together are one and the same.

use std::collections::BTreeMap;

use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::event::{CapNo, Kind};
use crate::frame::{Event, Head, Marker, Record};

#[derive(Debug, Default)]
pub(crate) struct Repeats {
    /// The last block of each buffer that had events.
    earlier: BTreeMap<Option<CapNo>, Block>,
    open: Option<Block>,
    phase: Phase,
    /// The latest time in the open block.
    latest: u64,
}

#[derive(Debug)]
struct Block {
    offset: u64,
    marker: Marker,
    first: Option<Head>,
    latest: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Original,
    BeforeFirstEvent,
    /// The events up to the latest time are copies. The buffer may have gained more after them.
    Copy,
}

/// What an event is to the block that was written before.
pub(crate) enum Repeat {
    No,
    /// The first event of a copy.
    Starts(Box<Diagnostic>),
    GoesOn,
}

impl Repeats {
    /// Takes note of where logs and blocks start and end.
    pub(crate) fn structure(&mut self, record: &Record<'_>) {
        match record {
            Record::Header(_) => *self = Repeats::default(),
            Record::BlockStart(start) => {
                self.open = Some(Block {
                    offset: start.offset(),
                    marker: start.marker(),
                    first: None,
                    latest: 0,
                });
                (self.phase, self.latest) = (Phase::BeforeFirstEvent, 0);
            }
            Record::BlockEnd(_) => {
                if let Some(block) = self.open.take().filter(|block| block.first.is_some()) {
                    self.earlier.insert(
                        block.marker.cap,
                        Block {
                            latest: self.latest,
                            ..block
                        },
                    );
                }
                self.phase = Phase::Original;
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub(crate) fn event(&mut self, event: &Event<'_>) -> Repeat {
        let head = event.frame.head;
        let repeat = if self.is_original() {
            Repeat::No
        } else {
            self.look_closer(head)
        };
        self.reach(head.time);
        repeat
    }

    /// Whether the rest of the block is known to be no copy.
    #[inline(always)]
    pub(crate) fn is_original(&self) -> bool {
        self.phase == Phase::Original
    }

    /// Takes note of a time in the open block.
    #[inline(always)]
    pub(crate) fn reach(&mut self, time: u64) {
        self.latest = self.latest.max(time);
    }

    #[cold]
    fn look_closer(&mut self, head: Head) -> Repeat {
        if self.phase == Phase::Copy && head.time <= self.latest {
            return Repeat::GoesOn;
        }
        let is_first = std::mem::take(&mut self.phase) == Phase::BeforeFirstEvent;
        let Some(block) = self.open.as_mut().filter(|_| is_first) else {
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
        (self.phase, self.latest) = (Phase::Copy, original.latest);
        let message = format!("this block repeats the one at offset {}", original.offset);
        let diagnostic = Diagnostic::new(Code::REPEATED_BLOCK, block.offset, message)
            .in_event(Kind::BlockMarker.name())
            .note(format!(
                "both start at time {}, and with the same event",
                block.marker.time
            ));
        Repeat::Starts(Box::new(diagnostic))
    }

    /// Takes note of any record, and reports a copy as [`Repeats::report`] does.
    pub(crate) fn observe(&mut self, record: &Record<'_>, findings: &mut Findings) {
        match record {
            Record::Event(event) => self.report(event, findings),
            other => self.structure(other),
        }
    }

    /// Reports a copy, for a command that hands its events on all the same.
    #[inline(always)]
    pub(crate) fn report(&mut self, event: &Event<'_>, findings: &mut Findings) {
        if let Repeat::Starts(fault) = self.event(event) {
            findings.add(*fault);
        }
    }
}
