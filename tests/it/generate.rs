//! `evlog generate`

use std::collections::BTreeSet;

use ghc_evlog::generate::Fault;
use serde_json::Value;

use crate::support::{evlog, json_lines};

fn generate(arguments: &str) -> std::process::Output {
    let mut command = evlog();
    command.args(["generate", "-o", "-"]);
    command.args(arguments.split(' ')).output().unwrap()
}

/// The exit status of `check`, and its report.
fn check(log: Vec<u8>) -> (Option<i32>, Value) {
    let mut command = evlog();
    command.args(["check", "--format", "json", "-"]);
    let output = command.write_stdin(log).output().unwrap();
    (output.status.code(), json_lines(&output.stdout).remove(0))
}

#[test]
fn a_generated_log_is_sound_and_has_the_events_that_were_asked_for() {
    for writer in ["ghc-6.12.1", "ghc-9.10.3", "eden-8.2.2", "perf", "mercury"] {
        let log = generate(&format!("--writer {writer} --seed 3 --events 321")).stdout;
        let (status, report) = check(log);
        assert_eq!(status, Some(0), "{writer}: {report}");
        assert_eq!(report["events"], 321, "{writer}");
    }
}

#[test]
fn an_extreme_log_has_every_event_that_its_header_declares() {
    let log = generate("--writer ghc-9.6.6 --seed 4 --extreme").stdout;
    let declared = log.windows(4).filter(|bytes| bytes == b"etb\0").count();
    let decoded = evlog().args(["decode", "-"]).write_stdin(log).output();
    let lines = json_lines(&decoded.unwrap().stdout);
    let names: BTreeSet<_> = (lines.iter())
        .filter_map(|line| line["event"].as_str())
        .collect();
    // The block marker is declared too.
    assert_eq!(names.len() + 1, declared);
}

#[test]
fn chosen_events_come_alone_or_with_those_that_they_need() {
    for (options, expected) in [
        ("--event ipe,19", &["IPE", "USER_MSG"][..]),
        ("--event STOP_THREAD", &["RUN_THREAD", "STOP_THREAD"]),
        ("--event STOP_THREAD --extreme", &["STOP_THREAD"]),
    ] {
        let log = generate(&format!("--writer ghc-9.4.8 {options}")).stdout;
        let decoded = evlog().args(["decode", "-"]).write_stdin(log).output();
        let lines = json_lines(&decoded.unwrap().stdout);
        let names = BTreeSet::from_iter(lines.iter().filter_map(|line| line["event"].as_str()));
        assert_eq!(Vec::from_iter(names), expected);
    }
    let never_posted = generate("--writer ghc-9.4.8 --event THREAD_RUNNABLE");
    assert_eq!(never_posted.status.code(), Some(2));
}

#[test]
fn every_fault_is_an_error_for_check() {
    for fault in Fault::ALL {
        let name = fault.name();
        let output = generate(&format!("--writer ghc-9.6.6 --seed 5 --fault {name}"));
        let account = String::from_utf8(output.stderr).unwrap();
        assert!(account.starts_with(&format!("{name} at offset ")));
        let (status, report) = check(output.stdout);
        assert_eq!(status, Some(1), "{account}: {report}");
    }
}

#[test]
fn a_fault_with_no_place_is_refused() {
    let output = generate("--writer ghc-7.0.4 --fault stack-depth");
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("stack-depth"));
}

#[test]
fn a_generated_deep_profile_is_sound() {
    let (status, report) = check(generate("--writer mercury-deep-9 --seed 6").stdout);
    assert_eq!(
        (status, &report["format"]),
        (Some(0), &"mercury-deep".into())
    );
}

#[test]
fn a_seed_gives_the_same_events_on_every_platform() {
    let log = generate("--writer ghc-9.6.6 --seed 2 --events 2 --extreme").stdout;
    let shown = evlog().args(["show", "-"]).write_stdin(log).output();
    let shown = String::from_utf8(shown.unwrap().stdout).unwrap();
    assert_eq!(
        shown.split_whitespace().collect::<Vec<_>>().join(" "),
        r#"1551240503 - PROF_BEGIN tick_interval=1 1551246600 - CONC_SYNC_END"#
    );
}
