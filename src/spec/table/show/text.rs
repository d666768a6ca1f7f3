//! One revision of an event in a terminal, and text in columns.

use super::view::{Revision, describe, numbering};
use crate::io::escape::Escaped;

/// A longer cell does not widen its column.
const WIDEST: usize = 400;

/// The lines under a revision's title.
pub(super) fn details(revision: &Revision<'_>) -> Vec<String> {
    let (table, row) = (revision.table, revision.layout.row);
    let label = |(text, who): (&String, Option<String>)| match who {
        Some(who) => format!("{text}  [{who}]"),
        None => text.clone(),
    };
    let mut functions = revision.variants(&row.function);
    functions.retain(|(function, _)| !function.is_empty());
    let functions = functions.into_iter().map(label);
    let mut lines: Vec<_> = functions.map(|f| format!("written by {f}")).collect();

    let mut cells = Vec::new();
    for field in &row.fields {
        let mut head = [&field.name[..], field.wire.name(), field.meaning.name()];
        let expressions = revision.variants(&field.c).into_iter().map(label);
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
            [format!("{number:4}"), name.into(), who.unwrap_or_default()]
        };
        lines.push(format!("{} is one of:", field.name));
        lines.extend(columns(&values.into_iter().map(value).collect::<Vec<_>>()));
    }
    lines.extend(revision.remarks());
    lines
}

/// Lines whose cells are aligned.
pub(crate) fn columns<const N: usize>(rows: &[[String; N]]) -> Vec<String> {
    let widths: [usize; N] = std::array::from_fn(|i| {
        let widest = rows.iter().map(|row| row[i].chars().count()).max();
        widest.unwrap_or(0).min(WIDEST)
    });
    let line = |row: &[String; N]| {
        let pad = |(cell, width): (&String, usize)| format!("{cell:width$}  ");
        let line: String = row.iter().zip(widths).map(pad).collect();
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub(crate) fn indented(depth: usize, lines: &[String]) -> String {
    let line = |line: &String| format!("{:depth$}{}\n", "", Escaped(line.as_bytes()));
    lines.iter().map(line).collect()
}
