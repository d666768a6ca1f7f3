//! What is remembered of an event, and how two of them make a finding.

use std::fmt;

use crate::codec::event::Kind;
use crate::codec::frame::Event;
use crate::report::{Code, Diagnostic, Findings};
use crate::tools::harmless::figure;

/// Enough of an event to point at it later.
#[derive(Clone, Copy)]
pub(in crate::tools::check) struct Mark {
    /// A whole word, because copying a byte with its padding stalls the processor.
    kind: usize,
    pub(in crate::tools::check) offset: u64,
    pub(in crate::tools::check) time: u64,
}

impl Mark {
    #[inline]
    pub(super) fn new(kind: Kind, offset: u64, time: u64) -> Mark {
        let kind = kind as usize;
        Mark { kind, offset, time }
    }

    #[inline]
    pub(super) fn of(event: &Event<'_>) -> Mark {
        Mark::new(event.kind(), event.offset(), event.time().0)
    }

    pub(in crate::tools::check) fn kind(self) -> Kind {
        Kind::ALL[self.kind]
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
            self.against(earlier, new(message.to_string()))
        });
    }

    /// Makes a diagnostic name this event, and the `earlier` one if there is any.
    pub(super) fn against(self, earlier: Option<Mark>, diagnostic: Diagnostic) -> Diagnostic {
        let mut diagnostic = diagnostic.in_event(self.kind().name());
        let note = earlier.map(|earlier| format!("it contradicts {earlier}"));
        diagnostic.notes.extend(note);
        diagnostic
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, time) = (self.kind().name(), figure(self.time));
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
