//! What holding the table against one writer found.

use std::ops::Range;

use super::witness::Witness;
use crate::report::Severity;
use crate::spec::table::{DeviationKind, Layout, Table};

/// The kinds of finding. Their codes are stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    NewEvent,
    MissingEvent,
    ChangedTag,
    ChangedBuffer,
    AddedField,
    RemovedField,
    ReorderedFields,
    ChangedWidth,
    ChangedExpression,
    ContradictedMeaning,
    DeclaredSize,
    PostedLength,
    ChangedEnumeration,
    ChangedFraming,
    NotUnderstood,
}

impl Problem {
    pub(crate) fn code(self) -> &'static str {
        match self {
            Problem::NewEvent => "new-event",
            Problem::MissingEvent => "missing-event",
            Problem::ChangedTag => "changed-tag",
            Problem::ChangedBuffer => "changed-buffer",
            Problem::AddedField => "added-field",
            Problem::RemovedField => "removed-field",
            Problem::ReorderedFields => "reordered-fields",
            Problem::ChangedWidth => "changed-width",
            Problem::ChangedExpression => "changed-expression",
            Problem::ContradictedMeaning => "contradicted-meaning",
            Problem::DeclaredSize => "declared-size",
            Problem::PostedLength => "posted-length",
            Problem::ChangedEnumeration => "changed-enumeration",
            Problem::ChangedFraming => "changed-framing",
            Problem::NotUnderstood => "not-understood",
        }
    }
}

/// A marked piece of the writer's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub(crate) file: String,
    /// The number of the first line of `text`, from 1.
    pub(crate) line: usize,
    /// Whole lines.
    pub(crate) text: String,
    /// The bytes of `text` that matter.
    pub(crate) marked: Range<usize>,
    pub(crate) label: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub(crate) severity: Severity,
    pub(crate) problem: Problem,
    pub(crate) event: Option<String>,
    pub(crate) field: Option<String>,
    /// One line, which names the event.
    pub(crate) message: String,
    /// The most telling one first.
    pub(crate) sites: Vec<Site>,
    pub(crate) notes: Vec<String>,
    /// The listed deviation that excuses this.
    pub(crate) deviation: Option<String>,
    /// A row for the table, in TOML.
    pub(crate) draft: Option<String>,
}

impl Finding {
    /// An error that concerns no single event.
    pub(crate) fn new(problem: Problem, message: impl Into<String>) -> Self {
        Finding {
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

    /// An error whose message is the event's name followed by `predicate`.
    pub(crate) fn about(event: &str, problem: Problem, predicate: impl AsRef<str>) -> Self {
        Finding {
            event: Some(event.to_owned()),
            ..Finding::new(problem, format!("{event} {}", predicate.as_ref()))
        }
    }

    /// Judges a posted length or a declared size that is `excess` bytes more than was written.
    ///
    /// A listed deviation excuses its exact amount only, and is noted when it is absent.
    pub(crate) fn of_excess(
        table: &Table,
        layout: &Layout<'_>,
        kind: DeviationKind,
        excess: i64,
    ) -> Option<Self> {
        let (problem, states) = match kind {
            DeviationKind::PostedLength => (Problem::PostedLength, "posts a length"),
            _ => (Problem::DeclaredSize, "is declared with a size"),
        };
        let amount = |excess: i64| {
            let bytes = crate::io::words::counted(excess.unsigned_abs(), "byte");
            format!("{bytes} {}", if excess > 0 { "more" } else { "less" })
        };
        let finding = match excess {
            0 => format!("{states} that is exact"),
            _ => format!("{states} {} than it writes", amount(excess)),
        };
        let mut finding = Finding::about(layout.name, problem, finding);
        let Some(listed) = table.deviation(kind, layout.name, layout.writer) else {
            return (excess != 0).then_some(finding);
        };
        let (name, expected) = (&listed.name, i64::from(listed.excess));
        let note = if excess == expected {
            finding.severity = Severity::Warning;
            finding.deviation = Some(name.clone());
            format!("this is the known deviation `{name}`: {}", listed.summary)
        } else if excess == 0 {
            finding.severity = Severity::Note;
            format!(
                "the table lists the deviation `{name}` for {}; it is gone",
                layout.writer
            )
        } else {
            format!(
                "the known deviation `{name}` excuses exactly {}",
                amount(expected)
            )
        };
        Some(finding.note(note))
    }

    pub(crate) fn in_field(mut self, field: &str) -> Self {
        self.field = Some(field.to_owned());
        self
    }

    pub(crate) fn at(mut self, site: Site) -> Self {
        self.sites.push(site);
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Report {
    /// The source tree or the compiler, as the user named it.
    pub(crate) subject: String,
    /// What was seen, by which method, and which writer's rows were expected.
    pub(crate) witness: Witness,
    /// The events that were held against the table, whether or not they agreed.
    pub(crate) checked: Vec<String>,
    /// The events that could not be, each with the reason.
    pub(crate) unreached: Vec<(String, String)>,
    pub(crate) findings: Vec<Finding>,
    /// What a pass does not show.
    pub(crate) caveats: Vec<String>,
}

impl Report {
    pub(crate) fn new(subject: impl Into<String>, witness: Witness) -> Self {
        Report {
            subject: subject.into(),
            witness,
            checked: Vec::new(),
            unreached: Vec::new(),
            findings: Vec::new(),
            caveats: Vec::new(),
        }
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|f| f.severity == severity)
            .count()
    }

    pub(crate) fn passed(&self) -> bool {
        self.count(Severity::Error) == 0
    }
}
