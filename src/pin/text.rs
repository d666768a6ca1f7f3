//! Prints a discrepancy in the manner of rustc.

use annotate_snippets::AnnotationKind::{Context, Primary};
use annotate_snippets::{Group, Level, Renderer, Snippet};

use super::discrepancy::Discrepancy;
use crate::io::escape::{Escaped, is_unsafe};
use crate::report::Severity;

pub(super) fn annotated(found: &Discrepancy) -> String {
    let level = match found.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(plain(&found.message));
    let snippets = found.sites.iter().enumerate().map(|(i, site)| {
        let kind = if i == 0 { Primary } else { Context };
        let label = (!site.label.is_empty()).then(|| plain(&site.label));
        Snippet::source(harmless(&site.excerpt))
            .path(plain(&site.file))
            .line_start(site.line)
            .annotation(kind.span(site.marked.clone()).label(label))
    });
    let others = found.other_events.join(", ");
    let others = (!others.is_empty()).then(|| format!("the same goes for {others}"));
    let notes = found.notes.iter().chain(&others);
    let notes = notes.map(|note| Level::NOTE.message(plain(note)));
    let group = Group::with_title(title.id(found.problem.name()));
    let group = group.elements(snippets).elements(notes);
    let text = Renderer::styled().term_width(200).render(&[group]) + "\n";
    match &found.draft {
        Some(draft) => text + "\nA draft of its row in the table:\n\n" + &harmless(draft),
        None => text,
    }
}

/// One line, with whatever could control a terminal escaped.
pub(super) fn plain(text: &str) -> String {
    Escaped(text.as_bytes()).to_string()
}

/// Source text with the same offsets, but nothing that could control a terminal.
fn harmless(text: &str) -> String {
    let replace = |c: char| match is_unsafe(c) && !matches!(c, '\n' | '\t') {
        true => "?".repeat(c.len_utf8()),
        false => c.to_string(),
    };
    text.chars().map(replace).collect()
}
