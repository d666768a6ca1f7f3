use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::judge::faults;
use super::known::KnownFault;
use super::scenario::Scenario;
use crate::codec::event::Kind;
use crate::io::process::{Ending, Finished};

const PAGE: &str = include_str!("../../../docs/scenarios.md");

#[test]
fn the_lists_name_what_exists_and_the_manual_has_it_all() {
    let names: HashSet<_> = Scenario::all().iter().map(|it| &it.name).collect();
    assert_eq!(names.len(), Scenario::all().len());
    for scenario in Scenario::all() {
        assert!(
            PAGE.contains(&format!("`{}`", scenario.name)),
            "{scenario:?}"
        );
        for event in scenario.has.iter().chain(scenario.only.iter().flatten()) {
            assert!(Kind::ALL.iter().any(|it| it.name() == event), "{event}");
        }
    }
    for fault in KnownFault::all() {
        assert!(PAGE.contains(&format!("| `{}` |", fault.name)), "{fault:?}");
        let mut scenarios = fault.scenarios.iter().flatten();
        assert!(scenarios.all(|name| names.contains(name)), "{fault:?}");
    }
}

#[test]
fn a_fault_is_known_only_in_its_releases_and_scenarios_and_by_its_codes() {
    let known = |writer: &str, scenario, code| {
        KnownFault::find(writer.parse().unwrap(), scenario, code).map(|it| it.name.as_str())
    };
    let found = known("ghc-9.0.2", "flush", "lost-messages");
    assert_eq!(found, Some("buffers-not-flushed"));
    assert_eq!(known("ghc-9.2.1", "flush", "lost-messages"), None);
    assert_eq!(known("ghc-9.0.2", "fork", "lost-messages"), None);
    assert_eq!(known("ghc-9.0.2", "flush", "crashed"), None);
}

/// The codes for a run that left these files of the corpus, in a scenario with these `keys`.
fn codes(keys: &str, files: &[&str], ending: Ending, stdout: &str) -> Vec<String> {
    let scenario = format!("name = 'test'\nway = 'plain'\narguments = ''\n{keys}");
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        fs::copy(
            corpus.join(file),
            folder.path().join(file.replace('/', "-")),
        )
        .unwrap();
    }
    let (stdout, stderr) = (stdout.into(), Vec::new());
    let run = Finished {
        ending,
        stdout,
        stderr,
    };
    let found = faults(&toml::from_str(&scenario).unwrap(), folder.path(), &run).unwrap();
    found.into_iter().map(|fault| fault.code).collect()
}

const LOG: &str = "ghc-9.6.6/sched.eventlog";
const OK: Ending = Ending::Status(0);

#[test]
fn a_run_must_end_as_planned_and_leave_a_log() {
    assert!(codes("", &[LOG], OK, "").is_empty());
    assert_eq!(codes("", &[LOG], Ending::TimedOut, ""), ["hung"]);
    assert_eq!(codes("", &[LOG], Ending::Signal(11), ""), ["crashed"]);
    assert_eq!(codes("signal = 9", &[LOG], OK, ""), ["crashed"]);
    assert_eq!(codes("", &[], OK, ""), ["no-log"]);
}

#[test]
fn a_log_must_hold_what_was_posted_and_asked_for() {
    assert_eq!(codes("", &[LOG], OK, "10\n"), ["lost-messages"]);
    assert!(codes("has = ['GC_START']", &[LOG], OK, "").is_empty());
    assert_eq!(codes("has = ['IPE']", &[LOG], OK, ""), ["absent-event"]);
    assert_eq!(
        codes("only = ['GC_START']", &[LOG], OK, ""),
        ["unwanted-event"]
    );
}

#[test]
fn what_check_and_crosscheck_find_is_a_fault() {
    let ipe = "ghc-9.6.6/heap-hi.eventlog";
    assert_eq!(codes("", &[ipe], OK, ""), ["ipe-length"]);
    assert!(codes("allow = ['ipe-length']", &[ipe], OK, "").is_empty());
    assert!(codes("", &[LOG, "ghc-9.6.6/sched.stats"], OK, "").is_empty());
    assert_eq!(
        codes("", &[LOG, "ghc-9.6.6/heap-hi.hp"], OK, ""),
        ["same-run"]
    );
}
