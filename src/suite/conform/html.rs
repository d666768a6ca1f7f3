//! One self-contained page that sets several implementations' results side by side.

use std::collections::BTreeMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::failure::Failure;
use super::results::{Run, Status, Trial, VectorCause};
use super::text::safe;
use crate::io::words::{counted, grouped};
use crate::spec::vector::Role;

/// One implementation in one role, and its trials that belong in a row.
type Cell<'a> = (&'a Run, Vec<&'a Trial>);

pub(crate) fn page(runs: &[Run]) -> String {
    let mut columns = Vec::new();
    for role in Role::ALL {
        let in_role = runs.iter().filter(|run| run.commands.contains_key(&role));
        columns.extend(in_role.map(|run| (run, role)));
    }
    let blank: Vec<Cell<'_>> = columns.iter().map(|&(run, _)| (run, Vec::new())).collect();
    let (mut all, mut events, mut topics) = (blank.clone(), BTreeMap::new(), BTreeMap::new());
    for (column, &(run, role)) in columns.iter().enumerate() {
        for trial in run.trials(role) {
            let of_event = trial.event.as_deref().map(|event| events.entry(event));
            for row in of_event.into_iter().chain([topics.entry(trial.topic())]) {
                row.or_insert_with(|| blank.clone())[column].1.push(trial);
            }
            all[column].1.push(trial);
        }
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy"
                content="default-src 'none'; style-src 'unsafe-inline'";
            title { "Eventlog conformance" }
            style { (PreEscaped(include_str!("page.css"))) }
            body style={ "--columns: " (columns.len()) } {
                h1 { "Eventlog conformance" }
                @for run in runs { (causes(run)) }
                h2 { "Vectors" }
                p {
                    "Each cell gives the vectors passed, of those run: "
                    span.passed { "all pass" } " "
                    span.known { "known failures" } " "
                    span.unsupported { "not supported" } " "
                    span.failed { "new failures" } " "
                    "Open a row for the bytes and the difference behind each failure."
                }
                div.row.head {
                    span {}
                    @for (run, role) in &columns { span { (safe(&run.name)) small { (role) } } }
                }
                div.row.total { (cells("All vectors", &all)) }
                @for (title, rows) in [("By group", topics), ("By event", events)] {
                    @if !rows.is_empty() { h2 { (title) } }
                    @for (name, cells) in rows { (row(name, &cells)) }
                }
                footer { "evlog " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    page.into_string() + "\n"
}

fn class(trials: &[&Trial]) -> &'static str {
    if !trials.iter().all(|trial| trial.is_as_expected()) {
        "failed"
    } else if trials.iter().any(|trial| trial.status == Status::Known) {
        "known"
    } else if trials.iter().any(|it| it.status == Status::NotSupported) {
        "unsupported"
    } else {
        "passed"
    }
}

/// Each cause opens to show its smallest vector.
fn causes(run: &Run) -> Markup {
    html! {
        @if !run.causes.is_empty() { h2 { "Causes in " (safe(&run.name)) } }
        @for VectorCause { cause, vector } in &run.causes {
            details {
                summary { span { (safe(&cause.message)) " " small { (counted(cause.count, "vector")) } } }
                section {
                    h3 { (safe(vector)) }
                    article {
                        (failure(&cause.failure))
                        code { (safe(&run.rerun(cause.role, vector, Some(&cause.failure)))) }
                    }
                }
            }
        }
        @for (role, names) in run.unsupported.iter().filter(|(_, names)| !names.is_empty()) {
            p { "Not supported by the " (role) " " (safe(&run.name)) ": " small { (safe(&names.join(", "))) } }
        }
    }
}

fn cells(name: &str, row: &[Cell<'_>]) -> Markup {
    let passes = |trial: &&&Trial| matches!(trial.status, Status::Passed | Status::NowPasses);
    html! {
        span { (safe(name)) }
        @for (_, trials) in row {
            @let passed = grouped(trials.iter().filter(passes).count() as u64);
            @if trials.is_empty() {
                span { "–" }
            } @else {
                span class=(class(trials)) { (passed) " / " (grouped(trials.len() as u64)) }
            }
        }
    }
}

/// A row with failures opens to show them.
fn row(name: &str, row: &[Cell<'_>]) -> Markup {
    let mut failures: BTreeMap<&str, Vec<(&Run, &Trial)>> = BTreeMap::new();
    for (run, trials) in row {
        for trial in trials
            .iter()
            .filter(|it| !matches!(it.status, Status::Passed | Status::NotSupported))
        {
            let of_vector = failures.entry(&trial.vector).or_default();
            of_vector.push((run, trial));
        }
    }
    if failures.is_empty() {
        return html! { div.row { (cells(name, row)) } };
    }
    html! {
        details {
            summary.row { (cells(name, row)) }
            @for (vector, trials) in failures {
                @let (count, catches) = (counted(trials.len(), "failure"), &trials[0].1.catches);
                section {
                    h3 { (safe(vector)) " " small { (count) "; catches " (safe(catches)) } }
                    div.cards { @for (run, trial) in &trials { (card(run, trial)) } }
                }
            }
        }
    }
}

fn card(run: &Run, trial: &Trial) -> Markup {
    html! {
        article {
            h4 class=(class(&[trial])) { (safe(&run.name)) ", " (trial.role) }
            @match &trial.failure {
                Some(it) => (failure(it)),
                None => p { b { (trial.message()) } },
            }
            @if let Some(reason) = &trial.reason { p { i { (safe(reason)) } } }
            code { (safe(&run.rerun(trial.role, &trial.vector, trial.failure.as_ref()))) }
        }
    }
}

fn failure(failure: &Failure) -> Markup {
    html! {
        p { b { (safe(&failure.message)) } }
        @for message in failure.other_messages() { p { (safe(message)) } }
        pre {
            @for (line, is_wrong) in failure.byte_lines() {
                @if is_wrong { mark { (safe(&line)) } } @else { (safe(&line)) }
                "\n"
            }
        }
        @if let Some(origin) = failure.origin() { p { (safe(&origin)) } }
        @for line in failure.stderr.lines() { p { samp { (safe(line)) } } }
    }
}
