//! Places in the source, and how a report points at them.

use std::fmt::Display;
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
    /// It declares what a program may call to start, flush or stop the log.
    Interface,
    /// `Trace.c` or `Trace.h`, through which the rest of the runtime calls the writers.
    Trace,
    /// Any other file of the runtime.
    #[default]
    Caller,
    /// The Python script that lists the events, from GHC 9.4 on.
    EventList,
    /// The chapter of the user's guide that describes the events.
    Guide,
}

#[derive(Default, PartialEq, Eq)]
pub(super) struct SourceFile {
    /// As the user would name it.
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) text: String,
}

impl SourceFile {
    /// Whether the code uses `name`, and does not just declare it. This goes by the text alone.
    pub(super) fn uses(&self, name: &str) -> bool {
        self.text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&self.text[..at], &self.text[at + name.len()..]);
            let line = before.rsplit('\n').next().unwrap_or_default();
            let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            !(before.ends_with(is_word) || after.starts_with(is_word))
                && (line.starts_with([' ', '\t', '#']) && line != "#define "
                    || line.contains(['{', '=']))
                && !(line.contains("//") || before.rfind("/*") > before.rfind("*/"))
        })
    }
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

    pub(super) fn last_line(&self) -> Span {
        let before = self.text().trim_end().rfind('\n').map_or(0, |n| n + 1);
        Span::line_from(&self.file, self.range.start + before)
    }

    pub(super) fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// Whether this is compiled only into the threaded runtime.
    pub(super) fn is_threaded_only(&self) -> bool {
        let mut open = Vec::new();
        for line in self.file.text[..self.range.start].lines() {
            let Some(directive) = line.trim_start().strip_prefix('#').map(str::trim_start) else {
                continue;
            };
            if directive.starts_with("el") || directive.starts_with("endif") {
                open.pop();
            }
            if directive.starts_with("el") || directive.starts_with("if") {
                let is_needed = !directive.contains(['!', '|']) && !directive.starts_with("ifn");
                open.push(is_needed && directive.contains("THREADED_RTS"));
            }
        }
        open.contains(&true)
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
        let lines = span.text().split_inclusive('\n');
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
    /// Reports an obstacle once, however many events it hides.
    pub(super) fn cannot_follow(&mut self, event: Option<&str>, obstacle: &Obstacle) {
        let statement = obstacle.statements.last().map_or("", Span::text);
        let cause = Some(format!("{}: {statement}", obstacle.why));
        if let Some(earlier) = self.discrepancies.iter_mut().find(|d| d.cause == cause) {
            let event = event.filter(|event| !earlier.concerns(event));
            return earlier.other_events.extend(event.map(str::to_owned));
        }
        let message = format!("{} cannot be followed", event.unwrap_or("the writer"));
        let found = self.add(Problem::NotUnderstood, message).because(obstacle);
        (found.event, found.cause) = (event.map(str::to_owned), cause);
    }

    /// Puts the discrepancies from the `first` on down to a function.
    pub(super) fn name_function(&mut self, first: usize, function: Option<&str>) {
        for found in &mut self.discrepancies[first..] {
            found.function = function.map(str::to_owned);
        }
    }

    /// Adds an error whose message is the function's name and `text`, unless it is a repetition.
    pub(super) fn blame(
        &mut self,
        function: &str,
        event: Option<&str>,
        problem: Problem,
        text: impl Display,
    ) -> Option<&mut Discrepancy> {
        let message = format!("`{function}` {text}");
        let is_same = |d: &Discrepancy| {
            (d.problem, d.function.as_deref(), d.event.as_deref())
                == (problem, Some(function), event)
                && (event.is_some() || d.message == message)
        };
        if self.discrepancies.iter().any(is_same) {
            return None;
        }
        let found = self.add(problem, message);
        found.function = Some(function.to_owned());
        found.event = event.map(str::to_owned);
        Some(found)
    }
}
