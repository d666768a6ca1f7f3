//! Makes `docs/witnesses.md`, and fails when that page is out of date.

use super::{Method, SeenEvent, Witness, builtin};
use crate::spec::table::show::describe;
use crate::spec::table::{Row, Status, Table, Writer};

const METHODS: [Method; 3] = [Method::Source, Method::Probe, Method::Log];

fn page(table: &Table, witnesses: &[Witness]) -> String {
    let mut out = include_str!("page.md").to_owned();
    let titles = |writers: Vec<Writer>| Vec::from_iter(writers.into_iter().map(Writer::title));

    out += "\n## Who was witnessed\n\n| Method | Writers |\n|---|---|\n";
    for method in METHODS {
        let by_method = witnesses.iter().filter(|witness| witness.method == method);
        let (snapshots, releases) = by_method.map(|w| w.writer).partition(|w| w.is_snapshot());
        let mut names = titles(snapshots);
        names.push(table.describe(&releases));
        out += &format!("| {method} | {} |\n", names.join(", "));
    }
    let mut unseen = table.writers().to_vec();
    unseen.retain(|&writer| witnesses.iter().all(|seen| seen.writer != writer));
    out += &format!("| none | {} |\n", titles(unseen).join(", "));

    out += "\n## Each layout\n\n\
        A cell names the writers that were seen to write the event, and not only to declare it.\n\n\
        | Event | Tag | Layout of | Source | Probe | Real log | Gap |\n|---|---|---|---|---|---|---|\n";
    for name in table.event_names() {
        for row in table.rows_named(name) {
            out += &format!(
                "| {name} | {} | {} |\n",
                row.tag,
                cells(table, row, witnesses)
            );
        }
    }
    out
}

/// The writers of `row`, those that each method saw write it, and what is missing.
fn cells(table: &Table, row: &Row, witnesses: &[Witness]) -> String {
    let writers = table.writers_in(&row.writers);
    let is_written = |seen: &SeenEvent| seen.tag == row.tag && seen.written;
    let saw_it = |w: &&Witness| row.writers.contains(w.writer) && w.events.iter().any(is_written);
    let [source, probe, log] = METHODS.map(|method| {
        let by_method = witnesses.iter().filter(|witness| witness.method == method);
        Vec::from_iter(by_method.filter(saw_it).map(|witness| witness.writer))
    });
    let is_emitted = |&writer: &Writer| row.status.get(writer) == Some(&Status::Emitted);
    let gap = match [&source, &probe, &log].map(|writers| !writers.is_empty()) {
        [true, true, _] | [true, _, true] => "",
        [false, true, _] => "source not pinned",
        [false, false, true] => "only the size is witnessed",
        _ if !writers.iter().any(is_emitted) => "never written",
        [true, ..] => "source only",
        [false, ..] => "**no witness**",
    };
    let cells = [&writers, &source, &probe, &log].map(|writers| describe(table, writers));
    format!("{} | {gap}", cells.join(" | "))
}

#[test]
fn the_witness_page_is_current() {
    crate::io::generated::assert_current("docs/witnesses.md", &page(Table::builtin(), &builtin()));
}
