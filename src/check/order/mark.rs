//! What is remembered of an event, and how two of them make a finding.

use std::fmt;

use crate::diagnostic::{Code, Diagnostic, Findings, grouped};
use crate::event::Kind;
use crate::frame::Event;

/// Enough of an event to point at it later.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) kind: Kind,
    pub(super) offset: u64,
    pub(super) time: u64,
}

impl Mark {
    #[inline]
    pub(super) fn of(event: &Event<'_>) -> Mark {
        Mark {
            kind: event.kind(),
            offset: event.offset(),
            time: event.time().0,
        }
    }

    /// Reports this event for breaking a rule, against the `earlier` one if there is any.
    #[cold]
    pub(super) fn breaks(
        self,
        code: Code,
        message: fmt::Arguments<'_>,
        earlier: Option<Mark>,
        findings: &mut Findings,
    ) {
        findings.add_with(code, self.offset, |new| {
            let mut diagnostic = new(message.to_string()).in_event(self.kind.name());
            let note = earlier.map(|earlier| format!("it contradicts {earlier}"));
            diagnostic.notes.extend(note);
            diagnostic
        });
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, time) = (self.kind.name(), grouped(self.time));
        write!(f, "{name} at offset {}, time {time} ns", self.offset)
    }
}

/// Says, once, that the rules leave `what` out.
#[cold]
pub(super) fn stopped(offset: u64, what: fmt::Arguments<'_>, findings: &mut Findings) {
    let code = Code::ORDERING_INCOMPLETE;
    if findings.get(code).is_none() {
        let message = format!("the ordering rules do not cover {what}");
        findings.add(Diagnostic::new(code, offset, message));
    }
}
