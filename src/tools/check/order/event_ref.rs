//! What the rules remember of an event, and the findings that point at one.

use std::fmt;

use crate::codec::event::Kind;
use crate::codec::frame::Event;
use crate::report::{Code, Finding, Findings};
use crate::tools::harmless::figure;

/// Enough of an event to point at it later.
#[derive(Clone, Copy)]
pub(super) struct EventRef {
    /// A whole word, because copying a byte with its padding stalls the processor.
    kind: usize,
    pub(super) offset: u64,
    pub(super) time: u64,
}

impl EventRef {
    #[inline]
    pub(super) fn new(kind: Kind, offset: u64, time: u64) -> EventRef {
        let kind = kind as usize;
        EventRef { kind, offset, time }
    }

    #[inline]
    pub(super) fn of(event: &Event<'_>) -> EventRef {
        EventRef::new(event.kind(), event.offset(), event.time().0)
    }

    pub(super) fn kind(self) -> Kind {
        Kind::ALL[self.kind]
    }

    /// Reports that this event breaks a rule, and the `earlier` one that it contradicts, if any.
    #[cold]
    pub(super) fn report(
        self,
        code: Code,
        message: fmt::Arguments<'_>,
        earlier: Option<EventRef>,
        findings: &mut Findings,
    ) {
        findings.add_with(code, self.offset, |new| {
            self.describe(earlier, new(message.to_string()))
        });
    }

    /// Makes a finding name this event, and the `earlier` one if there is any.
    pub(super) fn describe(self, earlier: Option<EventRef>, finding: Finding) -> Finding {
        let mut finding = finding.in_event(self.kind().name());
        let note = earlier.map(|earlier| format!("it contradicts {earlier}"));
        finding.notes.extend(note);
        finding
    }
}

impl fmt::Display for EventRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, time) = (self.kind().name(), figure(self.time));
        write!(f, "{name} at offset {}, time {time} ns", self.offset)
    }
}

/// Says, once, that the rules leave `what` out.
#[cold]
pub(super) fn report_incomplete(offset: u64, what: fmt::Arguments<'_>, findings: &mut Findings) {
    let code = Code::ORDERING_INCOMPLETE;
    if findings.get(code).is_none() {
        let message = format!("the ordering rules do not cover {what}");
        findings.add(Finding::new(code, offset, message));
    }
}
