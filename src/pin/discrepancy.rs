//! One difference between a writer and the table.

use std::ops::Range;

use serde::Serialize;

use crate::io::words::counted;
use crate::report::Severity;
use crate::spec::table::{DeviationKind, Layout, Table, words};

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
    /// One line, which names the event.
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
    /// An error that concerns no single event.
    pub(super) fn new(problem: Problem, message: impl Into<String>) -> Self {
        Discrepancy {
            severity: Severity::Error,
            problem,
            event: None,
            field: None,
            message: message.into(),
            sites: Vec::new(),
            notes: Vec::new(),
            deviation: None,
            draft: None,
        }
    }

    /// An error whose message is the event's name followed by `text`.
    pub(super) fn about(event: &str, problem: Problem, text: impl AsRef<str>) -> Self {
        Discrepancy {
            event: Some(event.to_owned()),
            ..Discrepancy::new(problem, format!("{event} {}", text.as_ref()))
        }
    }

    /// Checks a posted length or a declared size that is `excess` bytes more than was written.
    ///
    /// A deviation in the table makes exactly its own amount a warning, and no excess a note.
    pub(super) fn of_excess(
        table: &Table,
        layout: &Layout<'_>,
        problem: Problem,
        excess: i64,
    ) -> Option<Self> {
        let (kind, states) = match problem {
            Problem::PostedLength => (DeviationKind::PostedLength, "posts a length"),
            _ => (DeviationKind::DeclaredSize, "is declared with a size"),
        };
        let amount = |excess: i64| {
            let bytes = counted(excess.unsigned_abs(), "byte");
            format!("{bytes} {}", if excess > 0 { "more" } else { "less" })
        };
        let text = match excess {
            0 => format!("{states} that is exact"),
            _ => format!("{states} {} than it writes", amount(excess)),
        };
        let (mut found, writer) = (Self::about(layout.name, problem, text), layout.writer);
        let Some(listed) = table.deviation(kind, layout.name, writer) else {
            return (excess != 0).then_some(found);
        };
        let (name, expected) = (&listed.name, i64::from(listed.excess));
        let note = if excess == expected {
            found.severity = Severity::Warning;
            found.deviation = Some(name.clone());
            format!("this is the known deviation `{name}`: {}", listed.summary)
        } else if excess == 0 {
            found.severity = Severity::Note;
            format!("the table lists the deviation `{name}` for {writer}; it is gone")
        } else {
            let expected = amount(expected);
            format!("the known deviation `{name}` excuses exactly {expected}")
        };
        found.note(note);
        Some(found)
    }

    pub(super) fn field(&mut self, field: &str) -> &mut Self {
        self.field = Some(field.to_owned());
        self
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }
}
