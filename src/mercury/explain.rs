//! Sets the bytes of a profile beside what they mean, and beside the C that wrote them.

use anyhow::Result;

use super::check::check_within;
use super::read::{Item, Reader};
use super::record::Record;
use super::scan::{Field, Value};
use crate::io::escape::Quoted;
use crate::io::words::counted;
use crate::report::Severity;
use crate::spec::deep::{Layout, Table};
use crate::tools::explain::{Explanation, Focus, Row, Section, Window};

/// Explains a part of `file`, which is named `name`, with the findings about that part.
pub(crate) fn explain(file: &[u8], name: &str, focus: Focus) -> Result<Explanation> {
    // What is missing from a file is reported at its end, which counts as part of the last record.
    let end_of = |item: &Item<'_>| item.span.end + usize::from(item.span.end == file.len());
    let mut window = Window::new(focus);
    let reader = Reader::new(file).with_fields();
    for item in reader.skip(usize::from(focus == Focus::Records)) {
        window.push(Some(end_of(&item) as u64), item);
        if focus == Focus::Header || window.is_full() {
            break;
        }
    }
    let items = window.finish(file.len() as u64)?;

    let mut explanation = Explanation::default();
    let (Some(first), Some(last)) = (items.front(), items.back()) else {
        return Ok(explanation);
    };
    let mut findings = check_within(file, first.span.start..end_of(last)).findings;
    findings.retain(|finding| finding.code.severity() > Severity::Note);
    let mut findings = findings.iter().peekable();
    for item in &items {
        while let Some(finding) = findings.next_if(|it| it.offset < item.span.end as u64) {
            explanation.add_finding(name, finding);
        }
        explanation.add_section(&section(file, item), focus.offset());
    }
    findings.for_each(|finding| explanation.add_finding(name, finding));
    Ok(explanation)
}

fn section(file: &[u8], item: &Item<'_>) -> Section {
    let (span, fields) = (&item.span, &item.fields);
    // Undecodable bytes may start with the sound fields of a record.
    let claimed = match fields.first().map(|field| field.value) {
        Some(Value::Name(token)) => token,
        _ => "header",
    };
    let layout = Table::builtin().layout(claimed);
    let mut rows = Vec::from_iter(fields.iter().map(|field| row(file, field, layout)));
    let decoded = fields.last().map_or(span.start, |field| field.span.end);
    if decoded < span.end {
        rows.push(Row::raw(&file[decoded..span.end], "undecodable"));
    }
    let writer = layout.map_or(String::new(), |it| format!(", written by {}", it.function));
    let title = match (&item.record, item.record.node()) {
        (Record::Undecodable(bytes), _) => Section::untrusted(bytes),
        (_, Some((_, id))) => format!("{claimed}{id}{writer}"),
        (_, None) => format!("{claimed}{writer}"),
    };
    Section::new(title, span.start as u64, rows)
}

fn row(file: &[u8], field: &Field<'_>, layout: Option<&Layout>) -> Row {
    let is_count = matches!(field.value, Value::Count(_));
    let (wire, source) = match layout.and_then(|layout| layout.field(field.name, is_count)) {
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
    Row::new(&file[field.span.clone()], field.name, wire, value).written_by(source)
}
