//! Makes `docs/witnesses.md`, and fails when that page is out of date.

use super::{Method, Witness, builtin};
use crate::spec::table::show::describe;
use crate::spec::table::{Row, Status, Table, Writer};

const METHODS: [Method; 3] = [Method::Source, Method::Probe, Method::Log];

fn page(table: &Table, witnesses: &[Witness]) -> String {
    let mut out = include_str!("page.md").to_owned();
    let listed = |writers: Vec<Writer>| {
        writers
            .into_iter()
            .map(Writer::title)
            .collect::<Vec<_>>()
            .join(", ")
    };

    out += "\n## Who was witnessed\n\n| Method | Writers |\n|---|---|\n";
    for method in METHODS {
        let writers = witnesses
            .iter()
            .filter(|w| w.method == method)
            .map(|w| w.writer);
        let (snapshots, releases): (Vec<_>, Vec<_>) = writers.partition(|w| w.is_snapshot());
        let cells = [listed(snapshots), table.describe(&releases)].join(", ");
        out += &format!("| {method} | {} |\n", cells.trim_start_matches(", "));
    }
    let unseen = table
        .writers()
        .iter()
        .filter(|&&w| witnesses.iter().all(|seen| seen.writer != w));
    out += &format!("| none | {} |\n", listed(unseen.copied().collect()));

    out += "\n## Each layout\n\n\
        A cell names the writers that were seen to write the event, and not only to declare it.\n\n\
        | Event | Tag | Layout of | Source | Probe | Real log | Gap |\n|---|---|---|---|---|---|---|\n";
    for row in table
        .event_names()
        .into_iter()
        .flat_map(|name| table.rows_named(name))
    {
        let writers = table.writers_in(&row.writers);
        let [source, probe, log] = METHODS.map(|method| vouching(row, method, witnesses));
        let gap = match [&source, &probe, &log].map(|writers| !writers.is_empty()) {
            [_, true, _] | [_, _, true] if !source.is_empty() => "",
            [false, true, _] => "source not pinned",
            [false, false, true] => "only the size is witnessed",
            _ if writers
                .iter()
                .all(|&w| row.status.get(w) != Some(&Status::Emitted)) =>
            {
                "never written"
            }
            [true, ..] => "source only",
            [false, ..] => "**no witness**",
        };
        let cells = [&writers, &source, &probe, &log].map(|writers| describe(table, writers));
        out += &format!(
            "| {} | {} | {} | {gap} |\n",
            row.name,
            row.tag,
            cells.join(" | ")
        );
    }
    out
}

/// The writers of `row` that `method` saw write it.
fn vouching(row: &Row, method: Method, witnesses: &[Witness]) -> Vec<Writer> {
    let vouches = |witness: &&Witness| {
        witness.method == method
            && row.writers.contains(witness.writer)
            && witness
                .events
                .iter()
                .any(|seen| seen.tag == row.tag && seen.written)
    };
    witnesses
        .iter()
        .filter(vouches)
        .map(|witness| witness.writer)
        .collect()
}

#[test]
fn the_witness_page_is_current() {
    crate::io::generated::assert_current("docs/witnesses.md", &page(Table::builtin(), &builtin()));
}
