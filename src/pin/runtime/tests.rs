//! Changes the table, or the bytes, under a real run of the probe.
//!
//! `recorded/` holds what `probe.c` printed and wrote with GHC 9.6.6, in two ways that together
//! have every writer. `scripts/record-witnesses` makes it afresh.

use super::compiler::{Run, Way};
use super::observe::Probed;
use super::{report, witness};
use crate::pin::discrepancy::Discrepancy;
use crate::pin::witness::compare;
use crate::pin::{PinReport, Problem};
use crate::report::Severity;
use crate::report::forms::Report;
use crate::spec::table::{Buffer, Row, Table, WireType, Writer};

fn writer() -> Writer {
    "ghc-9.6.6".parse().unwrap()
}

fn runs() -> [(Way, Run); 2] {
    let run = |manifest: &str, log: &[u8]| Run {
        manifest: manifest.into(),
        log: log.into(),
    };
    [
        (
            Way::Debug,
            run(
                include_str!("recorded/debug.tsv"),
                include_bytes!("recorded/debug.eventlog"),
            ),
        ),
        (
            Way::Profiling,
            run(
                include_str!("recorded/profiling.tsv"),
                include_bytes!("recorded/profiling.eventlog"),
            ),
        ),
    ]
}

fn ways() -> [Probed; 2] {
    runs().map(|(way, run)| Probed::of(way, &run).unwrap())
}

fn compared(table: &Table, ways: &[Probed]) -> PinReport {
    report("ghc", writer(), table, ways, &[])
}

fn errors(report: &PinReport) -> Vec<&Discrepancy> {
    report
        .discrepancies
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .collect()
}

/// The built-in table with one of 9.6.6's rows changed.
fn changed(event: &str, change: impl FnOnce(&mut Row)) -> Table {
    let mut table = Table::builtin().clone();
    let mut rows = table.rows_mut().iter_mut();
    change(
        rows.find(|row| row.name == event && row.writers.contains(writer()))
            .unwrap(),
    );
    table
}

/// Compares the debug runtime as if it had written `to` in place of the first `from`.
fn with_bytes_changed(from: &[u8], to: &[u8]) -> PinReport {
    let [(way, mut run), (other_way, other)] = runs();
    let at = memchr::memmem::find(&run.log, from).unwrap();
    run.log.splice(at..at + from.len(), to.iter().copied());
    let ways = [
        Probed::of(way, &run).unwrap(),
        Probed::of(other_way, &other).unwrap(),
    ];
    compared(Table::builtin(), &ways)
}

#[test]
fn the_table_passes_with_a_warning_for_ipe() {
    let report = compared(Table::builtin(), &ways());
    let [finding] = &report.discrepancies[..] else {
        panic!("{:#?}", report.discrepancies)
    };
    assert_eq!(finding.severity, Severity::Warning);
    assert_eq!(
        finding.message,
        "IPE posts a length 1 byte more than it writes"
    );
    let unreached: Vec<_> = report.unreached.iter().map(|(event, _)| event).collect();
    assert_eq!(
        unreached,
        ["BLOCK_MARKER", "INTERN_STRING", "HACK_BUG_T9003"]
    );
    assert_eq!(report.checked.len(), 73);
}

#[test]
fn every_changed_field_is_caught_and_named() {
    let ways = ways();
    let witnesses = [witness(writer(), &ways)];
    let expect = |event: &str, field: &str, problem, change: &dyn Fn(&mut Row)| {
        let table = changed(event, change);
        let report = compared(&table, &ways);
        let errors = errors(&report);
        assert!(
            errors
                .iter()
                .all(|error| error.event.as_deref() == Some(event))
        );
        let names_it = |error: &&Discrepancy| {
            error.problem == problem && error.field.as_deref() == Some(field)
        };
        assert!(
            errors.iter().any(names_it),
            "{event}.{field}, {problem:?}: {errors:#?}"
        );
        let recorded = compare(&table, &witnesses).disagreements;
        assert!(
            recorded.iter().any(|line| line.starts_with(event)),
            "{event}.{field}, {problem:?}"
        );
    };
    let mut fields_changed = 0;
    for event in &compared(Table::builtin(), &ways).checked {
        let layout = Table::builtin().layout(event, writer()).unwrap();
        for (i, field) in layout.fields.iter().enumerate() {
            let other = match field.wire {
                WireType::U64 => WireType::U32,
                WireType::U32 | WireType::U8 => WireType::U16,
                WireType::U16 => WireType::U8,
                WireType::Cstr => WireType::Rest,
                _ => WireType::Cstr,
            };
            expect(event, field.name, Problem::ChangedWidth, &|row| {
                row.fields[i].wire = other
            });
            expect(event, field.name, Problem::AddedField, &|row| {
                drop(row.fields.remove(i))
            });
            if i > 0 {
                expect(event, field.name, Problem::ReorderedFields, &|row| {
                    row.fields.swap(i - 1, i)
                });
            }
            fields_changed += 1;
        }
    }
    assert!(fields_changed > 100);
}

#[test]
fn a_capability_that_the_table_calls_a_capset_is_caught() {
    let table = changed("PROF_SAMPLE_COST_CENTRE", |row| {
        row.fields[0].name = "capset".into()
    });
    let report = compared(&table, &ways());
    let messages: Vec<_> = errors(&report).iter().map(|error| &error.message).collect();
    assert_eq!(
        messages,
        [
            "PROF_SAMPLE_COST_CENTRE field `cap` is written as u32 at offset 0, but the table lacks it",
            "PROF_SAMPLE_COST_CENTRE field `capset` is in the table, but was not written",
        ]
    );
}

#[test]
fn a_changed_tag_buffer_or_row_is_caught() {
    let problems = |change: &dyn Fn(&mut Row)| -> Vec<Problem> {
        let report = compared(&changed("TASK_DELETE", change), &ways());
        errors(&report).iter().map(|error| error.problem).collect()
    };
    assert_eq!(problems(&|row| row.tag = 77), [Problem::ChangedTag]);
    assert_eq!(
        problems(&|row| row.buffer = Buffer::Capability),
        [Problem::ChangedBuffer]
    );
    assert_eq!(
        problems(&|row| row.size = row.size.plus(1).unwrap()),
        [Problem::DeclaredSize]
    );
    let elsewhere = |row: &mut Row| row.writers = "perf".to_owned().try_into().unwrap();
    assert_eq!(problems(&elsewhere), [Problem::NewEvent]);
}

#[test]
fn the_ipe_deviation_excuses_one_byte_only() {
    let severity = |report: PinReport| {
        report
            .discrepancies
            .iter()
            .map(|f| f.severity)
            .collect::<Vec<_>>()
    };
    let [debug, _] = ways();
    let mut observations = debug.observations.iter();
    let ipe = observations.find(|seen| seen.call.event == "IPE").unwrap();
    let event = |excess: usize| {
        [
            &((ipe.payload.len() + excess) as u16).to_be_bytes()[..],
            &ipe.payload,
        ]
        .concat()
    };
    // The second finding is the warning for the unchanged profiling runtime.
    assert_eq!(
        severity(with_bytes_changed(&event(1), &event(2))),
        [Severity::Error, Severity::Warning]
    );
    assert_eq!(
        severity(with_bytes_changed(&event(1), &event(0))),
        [Severity::Note, Severity::Warning]
    );
}

#[test]
fn bytes_from_no_argument_are_a_failure() {
    let report = with_bytes_changed(b"<message>", b"\xee\xee<message>");
    let messages: Vec<_> = errors(&report).iter().map(|error| &error.message).collect();
    assert_eq!(
        messages,
        [
            "LOG_MSG posts a length 2 bytes less than it writes",
            "LOG_MSG has 2 bytes at offset 0 that the probe did not pass",
        ]
    );
}

#[test]
fn a_missing_function_is_excused_only_by_a_missing_way() {
    let [debug, _] = ways();
    let debug = [debug];
    let excused = report("ghc", writer(), Table::builtin(), &debug, &[Way::Profiling]);
    assert!(excused.passed());
    assert!(
        excused
            .unreached
            .iter()
            .any(|(event, why)| event == "PROF_BEGIN" && why.contains("postProfBegin"))
    );
    assert!(
        excused
            .caveats
            .iter()
            .any(|caveat| caveat.contains("ghc-prof"))
    );
    assert_eq!(errors(&compared(Table::builtin(), &debug)).len(), 4);
}

#[test]
fn a_cut_log_is_an_error() {
    let [(way, mut run), _] = runs();
    let last_separator = memchr::memmem::rfind(&run.log, b"<global fence>").unwrap();
    for length in (0..last_separator).rev().step_by(97) {
        run.log.truncate(length);
        assert!(Probed::of(way, &run).is_err(), "cut at {length}");
    }
}
