//! The programs under `examples/`.
#![allow(dead_code, reason = "each has a `main`")]

#[path = "../../examples/drop_events.rs"]
mod drop_events;
#[path = "../../examples/gc_time.rs"]
mod gc_time;

use crate::support::{corpus, errors, events, read};

#[test]
fn gc_time_counts_the_collections_that_the_runtime_reports() {
    let mut out = Vec::new();
    let log = read(corpus("ghc-9.6.6/sched-single.eventlog"));
    gc_time::report(&log[..], &mut out).unwrap();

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
    let mut out = Vec::new();
    drop_events::copy_without(&["GC_WORK".into()], &read(&path)[..], &mut out).unwrap();

    let all = events(&path);
    let kept = all.iter().filter(|line| line["event"] != "GC_WORK").count();
    assert!(kept < all.len());
    assert_eq!(errors(&out), (kept as u64, vec![]));
}
