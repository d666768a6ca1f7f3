//! One difference between a writer and the table.
//!
//! This is no `report::Finding`, which is about an offset in a file and has its code's severity.
//! A discrepancy quotes lines of C, and the table decides whether it is an error.

use std::ops::Range;

use serde::Serialize;

use crate::report::Severity;
use crate::spec::table::{Deviation, words};

words! {
    /// The kinds of discrepancy. Their codes are stable.
    Problem {
        NewEvent = "new-event",
        MissingEvent = "missing-event",
        ChangedTag = "changed-tag",
        ChangedBuffer = "changed-buffer",
        AddedField = "added-field",
        RemovedField = "removed-field",
        ReorderedFields = "reordered-fields",
        ChangedWidth = "changed-width",
        ChangedExpression = "changed-expression",
        ContradictedMeaning = "contradicted-meaning",
        DeclaredSize = "declared-size",
        PostedLength = "posted-length",
        ChangedEnumeration = "changed-enumeration",
        ChangedFraming = "changed-framing",
        NotUnderstood = "not-understood",
        NoRoom = "no-room",
        WrongRoom = "wrong-room",
        UnboundedPayload = "unbounded-payload",
        Unlocked = "unlocked",
        NoBlockMarker = "no-block-marker",
        MarkerBeforeHeader = "marker-before-header",
        Unflushed = "unflushed",
        WrongArgument = "wrong-argument",
        Uncalled = "uncalled",
        GuideDisagrees = "guide-disagrees",
        NowPasses = "now-passes",
    }
}

/// Some lines of the writer's source.
#[derive(Debug, Serialize)]
pub(super) struct Site {
    pub(super) file: String,
    /// The number of the first line, from 1.
    pub(super) line: usize,
    pub(super) excerpt: String,
    /// The bytes of `excerpt` to underline.
    #[serde(skip)]
    pub(super) marked: Range<usize>,
    pub(super) label: String,
}

#[derive(Debug)]
pub(super) struct Discrepancy {
    pub(super) severity: Severity,
    pub(super) problem: Problem,
    pub(super) event: Option<String>,
    pub(super) field: Option<String>,
    /// The C function or macro that is at fault.
    pub(super) function: Option<String>,
    /// What could not be followed, to tell whether it hides `other_events` too.
    #[cfg(feature = "pin-source")]
    pub(super) cause: Option<String>,
    pub(super) other_events: Vec<String>,
    /// One line, which names the event or the function.
    pub(super) message: String,
    /// The most useful one first.
    pub(super) sites: Vec<Site>,
    pub(super) notes: Vec<String>,
    /// The deviation in the table that makes this a warning.
    pub(super) deviation: Option<String>,
    /// A row for the table, in TOML.
    pub(super) draft: Option<String>,
}

impl Discrepancy {
    pub(super) fn concerns(&self, event: &str) -> bool {
        let mut events = self.event.iter().chain(&self.other_events);
        events.any(|own| own == event)
    }

    /// Makes this a warning, because the table lists it.
    pub(super) fn excuse(&mut self, Deviation { name, summary, .. }: &Deviation) -> &mut Self {
        self.severity = Severity::Warning;
        self.deviation = Some(name.clone());
        self.note(format!("this is the known deviation `{name}`: {summary}"))
    }

    pub(super) fn field(&mut self, field: &str) -> &mut Self {
        self.field = Some(field.to_owned());
        self
    }

    pub(super) fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }
}
