//! Sets the bytes of a profile beside what they mean, and beside the C that wrote them.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use super::check::check_within;
use super::read::{Item, Reader};
use super::record::Record;
use super::scan::{Field, Value};
use crate::io::escape::Quoted;
use crate::io::words::counted;
use crate::report::{Severity, print as finding};
use crate::spec::deep::{self as table, Table};
use crate::tools::explain::dump::{Row, Section};
use crate::tools::explain::{Explanation, Focus};

/// Explains a part of `file`, which is named `name`, with the findings about that part.
pub(crate) fn explain(file: &[u8], name: &str, focus: Focus) -> Result<Explanation> {
    let reader = Reader::new(file).with_fields();
    let (items, pointed): (Vec<_>, _) = match focus {
        Focus::Header => (reader.take(1).collect(), None),
        Focus::Records => (reader.skip(1).collect(), None),
        Focus::Around { offset, context } => {
            let size = counted(file.len(), "byte");
            ensure!(
                offset <= file.len() as u64,
                "offset {offset} is past the end: there are {size}"
            );
            (around(reader, offset as usize, context), Some(offset))
        }
    };
    let mut explanation = Explanation {
        text: String::new(),
        is_damaged: false,
    };
    let (Some(first), Some(last)) = (items.first(), items.last()) else {
        return Ok(explanation);
    };
    // What is missing from a file is reported at its end.
    let end = last.span.end + usize::from(last.span.end == file.len());
    let findings = check_within(file, first.span.start..end).findings;
    let mut findings = findings
        .iter()
        .filter(|finding| finding.first.code.severity() > Severity::Note)
        .peekable();
    let mut report = |explanation: &mut Explanation, before: usize| {
        while let Some(finding) = findings.next_if(|finding| finding.first.offset < before as u64) {
            explanation.is_damaged |= finding.first.code.severity() == Severity::Error;
            explanation.text += &finding::Human {
                file: name,
                finding,
            }
            .to_string();
        }
    };
    for item in &items {
        report(&mut explanation, item.span.end);
        explanation.text += &format!("{}\n", section(file, item).display(pointed));
    }
    report(&mut explanation, end);
    Ok(explanation)
}

/// The record that holds `offset`, or else the last, with `context` records on either side.
fn around<'a>(mut reader: Reader<'a>, offset: usize, context: usize) -> Vec<Item<'a>> {
    let mut items = VecDeque::new();
    for item in reader.by_ref() {
        let holds = item.span.contains(&offset);
        items.push_back(item);
        if items.len() > context + 1 {
            items.pop_front();
        }
        if holds {
            break;
        }
    }
    items.into_iter().chain(reader.take(context)).collect()
}

fn section(file: &[u8], item: &Item<'_>) -> Section {
    // Undecodable bytes may start with the sound fields of a record.
    let claimed = match item.fields.first().map(|field| field.value) {
        Some(Value::Name(token)) => token,
        _ => "header",
    };
    let layout = Table::builtin().layout(claimed);
    let mut rows: Vec<_> = item
        .fields
        .iter()
        .map(|field| row(file, field, layout))
        .collect();
    let decoded = item
        .fields
        .last()
        .map_or(item.span.start, |field| field.span.end);
    if decoded < item.span.end {
        rows.push(Row::raw(&file[decoded..item.span.end], "undecodable"));
    }
    let writer = layout.map_or(String::new(), |layout| {
        format!(", written by {}", layout.function)
    });
    let title = match (&item.record, item.record.node()) {
        (Record::Undecodable(bytes), _) => {
            format!("{} that cannot be trusted", counted(bytes.len(), "byte"))
        }
        (_, Some((_, id))) => format!("{claimed}{id}{writer}"),
        (_, None) => format!("{claimed}{writer}"),
    };
    Section {
        title,
        offset: item.span.start as u64,
        rows,
    }
}

fn row(file: &[u8], field: &Field<'_>, layout: Option<&table::Layout>) -> Row {
    let stated =
        layout.and_then(|layout| layout.field(field.name, matches!(field.value, Value::Count(_))));
    let (wire, source) = match stated {
        _ if field.value == Value::Name("end") => ("byte", "MR_deep_item_end"),
        Some(stated) => (stated.primitive(), stated.c.as_str()),
        None => ("byte", ""),
    };
    let value = match field.value {
        Value::Number(number) => number.to_string(),
        Value::Bits(bits) => format!("{bits:#x}"),
        Value::Count(count) => counted(count, "item"),
        Value::Name(name) => name.into(),
        Value::Text(text) => Quoted(text).to_string(),
    };
    Row {
        source: source.into(),
        ..Row::new(&file[field.span.clone()], field.name, wire, value)
    }
}
