//! Places in the source, and how a report points at them.

use std::ops::Range;
use std::rc::Rc;

use crate::pin::discrepancy::{Discrepancy, Site};
use crate::pin::{PinReport, Problem};

/// A report quotes at most this many lines of a span.
const QUOTED_LINES: usize = 6;

/// What a file is read for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// Its functions write events.
    Writer,
    /// It defines constants and types.
    Header,
    /// It may pass tags or stop statuses to the writers.
    #[default]
    Caller,
    /// The Python script that lists the events, from GHC 9.4 on.
    EventList,
}

#[derive(Default, PartialEq, Eq)]
pub(super) struct SourceFile {
    /// As the user would name it.
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) text: String,
}

/// Some bytes of a file.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Span {
    pub(super) file: Rc<SourceFile>,
    pub(super) range: Range<usize>,
}

impl Span {
    pub(super) fn new(file: &Rc<SourceFile>, range: Range<usize>) -> Span {
        let file = Rc::clone(file);
        Span { file, range }
    }

    /// From `start` to the end of its line.
    pub(super) fn line_from(file: &Rc<SourceFile>, start: usize) -> Span {
        Span::new(file, start..end_of_line(&file.text, start))
    }
}

fn end_of_line(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |n| offset + n)
}

/// A piece of the source that could not be followed.
#[derive(Clone, PartialEq)]
pub(super) struct Obstacle {
    pub(super) why: String,
    /// From the statement in the writer down to the one at fault in a helper.
    pub(super) statements: Vec<Span>,
}

impl Obstacle {
    pub(super) fn at(span: &Span, why: impl Into<String>) -> Self {
        let (why, statements) = (why.into(), vec![span.clone()]);
        Obstacle { why, statements }
    }
}

impl Discrepancy {
    /// Quotes the lines of `span`. The label may be empty.
    pub(super) fn at(&mut self, span: &Span, label: impl Into<String>) -> &mut Self {
        let (text, start) = (&span.file.text, span.range.start);
        let lines = text[span.range.clone()].split_inclusive('\n');
        let marked: String = lines.take(QUOTED_LINES).collect();
        let end = start + marked.trim_end().len();
        let first = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        self.sites.push(Site {
            file: span.file.name.clone(),
            line: text[..first].matches('\n').count() + 1,
            excerpt: text[first..end_of_line(text, end)].to_owned(),
            marked: start - first..end - first,
            label: label.into(),
        });
        self
    }

    /// Adds the cause and the place of an obstacle.
    pub(super) fn because(&mut self, obstacle: &Obstacle) -> &mut Self {
        self.message += &format!(": {}", obstacle.why);
        match &obstacle.statements[..] {
            [] => self,
            [only] => self.at(only, ""),
            [outer, .., inner] => self.at(outer, "").at(inner, "by way of this"),
        }
    }
}

impl PinReport {
    pub(super) fn cannot_follow(&mut self, event: &str, obstacle: &Obstacle) {
        let found = self.about(event, Problem::NotUnderstood, "cannot be followed");
        found.because(obstacle);
    }
}
