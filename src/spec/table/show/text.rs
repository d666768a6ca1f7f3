//! The table in a terminal.

use std::fmt::Display;

use super::changes::Change;
use super::view::{Revision, describe, numbering};
use crate::io::escape::Escaped;
use crate::report::style::EMPHASIS;
use crate::spec::table::{Table, Writer};

/// A longer cell does not widen its column.
const WIDEST: usize = 400;

/// The layouts of the named events: all of them, or those of one writer.
pub(crate) fn events(table: &Table, names: &[&str], only: Option<Writer>) -> String {
    let event = |name: &&str| {
        let summary = table.summary(name).unwrap_or_default();
        let mut out = format!(
            "{EMPHASIS}{name}{EMPHASIS:#}  {}\n",
            Escaped(summary.as_bytes())
        );
        for revision in Revision::all(table, name, only) {
            out += &format!("\n  {}: {}\n", revision.title(), revision.framing());
            out += &indented(4, &details(table, &revision));
        }
        out
    };
    names.iter().map(event).collect::<Vec<_>>().join("\n")
}

fn details(table: &Table, revision: &Revision<'_>) -> Vec<String> {
    let row = revision.layout.row;
    let qualified = |(text, who): (&String, Option<String>)| match who {
        Some(who) => format!("{text}  [{who}]"),
        None => text.clone(),
    };
    let functions = revision.variants(&row.function).into_iter();
    let functions = functions
        .filter(|(function, _)| !function.is_empty())
        .map(qualified);
    let mut lines: Vec<_> = functions
        .map(|function| format!("written by {function}"))
        .collect();

    let mut cells = Vec::new();
    for field in &row.fields {
        let mut head = [&field.name[..], field.wire.name(), field.meaning.name()];
        let expressions = revision.variants(&field.c).into_iter().map(qualified);
        let mut texts: Vec<_> = expressions.filter(|text| !text.is_empty()).collect();
        texts.extend(field.note.iter().map(|note| format!("({note})")));
        texts.resize(texts.len().max(1), String::new());
        for text in texts {
            let [name, wire, meaning] = std::mem::take(&mut head).map(String::from);
            cells.push([name, wire, meaning, text]);
        }
    }
    lines.extend(columns(&cells));

    for field in &row.fields {
        let values = numbering(table, field.meaning, &revision.writers);
        if values.is_empty() {
            continue;
        }
        let value = |((number, name), writers): ((u32, &str), Vec<_>)| {
            let some = writers.len() < revision.writers.len();
            let who = some.then(|| format!("[{}]", describe(table, &writers)));
            [
                format!("{number:4}"),
                name.to_owned(),
                who.unwrap_or_default(),
            ]
        };
        lines.push(format!("{} is one of:", field.name));
        lines.extend(columns(&values.into_iter().map(value).collect::<Vec<_>>()));
    }
    lines.extend(revision.remarks());
    lines
}

pub(crate) fn changes(changes: &[Change<'_>], old: impl Display, new: impl Display) -> String {
    if changes.is_empty() {
        return format!("Nothing changed from {old} to {new}.\n");
    }
    let cells = changes.iter().map(|change| {
        [
            change.direction.name(),
            change.part,
            change.name,
            &change.detail,
        ]
        .map(String::from)
    });
    let lines = columns(&cells.collect::<Vec<_>>());
    format!("From {old} to {new}:\n{}", indented(2, &lines))
}

/// Lines whose cells are aligned.
pub(crate) fn columns<const N: usize>(rows: &[[String; N]]) -> Vec<String> {
    let width = |i: usize| {
        rows.iter()
            .map(|row| row[i].chars().count())
            .max()
            .map_or(0, |widest| widest.min(WIDEST))
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub(crate) fn indented(depth: usize, lines: &[String]) -> String {
    let line = |line: &String| format!("{:depth$}{}\n", "", Escaped(line.as_bytes()));
    lines.iter().map(line).collect()
}
