//! Makes `docs/events.md`, and fails when that page is out of date.

use std::collections::BTreeSet;

use super::view::{Revision, describe, numbering};
use crate::spec::table::{Deviation, Meaning, Table};

const INTRODUCTION: &str = "\
# Events

Every event of every writer, generated from `conformance/table/`. `evlog table EVENT` prints the
same, [table.md](table.md) explains the types and meanings, and [witnesses.md](witnesses.md) says
how each layout was checked against a real writer.

An event is a 16-bit tag, a 64-bit time in nanoseconds, a 16-bit length if its size is variable,
and the fields below. Integers are unsigned and big-endian. Eden also has the layouts of the GHC
that it is based on.
";

fn page(table: &Table) -> String {
    let mut out = format!("{INTRODUCTION}\n| Tag | Event | Meaning |\n|---|---|---|\n");
    for name in table.event_names() {
        let tags: BTreeSet<_> = table.rows_named(name).iter().map(|row| row.tag).collect();
        let tags = Vec::from_iter(tags.iter().map(u16::to_string)).join(", ");
        let (anchor, summary) = (name.to_lowercase(), table.summary(name).unwrap());
        out += &format!("| {tags} | [{name}](#{anchor}) | {summary} |\n");
    }
    out += "\n## Layouts\n";
    for name in table.event_names() {
        out += &format!("\n### {name}\n\n{}\n", table.summary(name).unwrap());
        out.extend(Revision::all(table, name, None).iter().map(revision));
    }
    out += "\n## Enumerations\n";
    let mut meanings: Vec<Meaning> = table.enumerations().iter().map(|e| e.meaning).collect();
    meanings.dedup();
    for meaning in meanings {
        out += &format!("\n### {meaning}\n\n| Number | Name | Writers |\n|---|---|---|\n");
        for ((number, name), writers) in numbering(table, meaning, table.writers()) {
            out += &format!("| {number} | {name} | {} |\n", describe(table, &writers));
        }
    }
    out += "\n## Deviations\n\n| Name | Writers | What happens |\n|---|---|---|\n";
    for deviation in &table.deviations {
        let writers = describe(table, &table.writers_in(&deviation.writers));
        let Deviation { name, summary, .. } = deviation;
        out += &format!("| `{name}` | {writers} | {summary} |\n");
    }
    out
}

fn revision(revision: &Revision<'_>) -> String {
    let row = revision.layout.row;
    let code = |detail| {
        let mut variants = revision.variants::<String>(detail);
        variants.retain(|(text, _)| !text.is_empty());
        let variants = variants.into_iter().map(|(text, who)| match who {
            Some(who) => format!("`{text}` ({who})"),
            None => format!("`{text}`"),
        });
        variants.collect::<Vec<_>>().join("; ")
    };
    let mut out = format!("\n**{}**: {}.\n", revision.title(), revision.framing());
    let functions = code(&row.function);
    if !functions.is_empty() {
        out += &format!("Written by {functions}.\n");
    }
    out.extend(revision.remarks().into_iter().map(|remark| remark + "\n"));
    if !row.fields.is_empty() {
        out += "\n| Field | Type | Meaning | C expression |\n|---|---|---|---|\n";
    }
    for field in &row.fields {
        let note = String::from_iter(field.note.iter().map(|note| format!(" ({note})")));
        let (name, wire, meaning, c) = (&field.name, field.wire, field.meaning, code(&field.c));
        out += &format!("| `{name}` | {wire} | {meaning}{note} | {c} |\n");
    }
    out
}

#[test]
fn the_reference_page_is_current() {
    crate::io::generated::assert_current("docs/events.md", &page(Table::builtin()));
}
