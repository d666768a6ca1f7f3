//! The programs under `examples/`.

use assert_cmd::Command;

use crate::support::{corpus, errors, events, read, root};

/// Runs an example as its first lines say, and returns what it prints.
fn example(name: &str, arguments: &[&str], input: Vec<u8>) -> Vec<u8> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--offline", "--example", name, "--"]);
    let run = cargo.args(arguments).current_dir(root()).write_stdin(input);
    run.assert().success().get_output().stdout.clone()
}

#[test]
fn from_nothing_reads_its_events_in_order() {
    let out = example("from_nothing", &[], Vec::new());
    assert_eq!(out, b"3 sound events: [\"one\", \"two\", \"three\"]\n");
}

#[test]
fn gc_time_counts_the_collections_that_the_runtime_reports() {
    let out = example(
        "gc_time",
        &["corpus/ghc-9.6.6/sched-single.eventlog"],
        Vec::new(),
    );

    let report = String::from_utf8(read(corpus("ghc-9.6.6/sched-single.mr"))).unwrap();
    let line = report.lines().find(|line| line.contains("\"num_GCs\""));
    let count = line.unwrap().split('"').nth(3).unwrap();
    let out = String::from_utf8(out).unwrap();
    assert!(
        out.starts_with(&format!("cap 0: {count} collections, ")),
        "{out}"
    );
}

#[test]
fn drop_events_leaves_a_sound_log() {
    let path = corpus("ghc-9.6.6/sched.eventlog");
    let out = example("drop_events", &["GC_WORK"], read(&path));

    let all = events(&path);
    let kept = all.iter().filter(|line| line["event"] != "GC_WORK").count();
    assert!(kept < all.len());
    assert_eq!(errors(&out), (kept as u64, vec![]));
}
