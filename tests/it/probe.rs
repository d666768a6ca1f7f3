//! Decoded values against those that went into the real writers.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{corpus, events, read, shared};

/// The sentinel that `corpus/programs/probe.c` passes as argument `k`.
fn s64(k: u64) -> u64 {
    0x0102_0304_0506_0708 + 0x1010_1010_1010_1010 * k
}

fn s32(k: u64) -> u64 {
    s64(k) >> 32
}

fn s16(k: u64) -> u64 {
    s64(k) >> 48
}

/// Every field that each event can have, with what the probe's call puts there. A null is for a
/// value that the probe does not choose. A wider argument keeps its low bits.
fn expected(event: &str) -> Value {
    let (low32, low16) = (|n: u64| n & 0xffff_ffff, |n: u64| n & 0xffff);
    let (thread, capset, stack) = (low32(s64(1)), s32(1), [s32(3), s32(4)]);
    match event {
        "CREATE_THREAD" | "RUN_THREAD" | "THREAD_RUNNABLE" => json!({ "thread": thread }),
        "STOP_THREAD" => {
            json!({ "thread": thread, "status": low16(s64(2)), "info": low32(s64(3)) })
        }
        "MIGRATE_THREAD" => json!({ "thread": thread, "new_cap": low16(s64(2)) }),
        "THREAD_WAKEUP" => json!({ "thread": thread, "other_cap": low16(s64(2)) }),
        "CREATE_SPARK_THREAD" => json!({ "thread": low32(s64(2)) }),
        "SPARK_STEAL" => json!({ "victim_cap": low16(s64(1)) }),
        "SPARK_COUNTERS" => json!({
            "created": s64(1), "dud": s64(2), "overflowed": s64(3), "converted": s64(4),
            "collected": s64(5), "fizzled": s64(6), "remaining": s64(7),
        }),
        "LOG_MSG" => json!({ "message": "log-msg" }),
        "USER_MSG" => json!({ "message": "user-msg" }),
        "USER_MARKER" => json!({ "message": "user-marker" }),
        "USER_BINARY_MSG" => json!({ "message": "bin\0ary" }),
        "THREAD_LABEL" => json!({ "thread": s32(1), "label": "label" }),
        "HEAP_ALLOCATED" | "HEAP_SIZE" | "HEAP_LIVE" | "BLOCKS_SIZE" => {
            json!({ "capset": capset, "bytes": s64(2) })
        }
        "GC_STATS_GHC" => json!({
            "capset": capset, "generation": low16(s32(2)), "copied": s64(3), "slop": s64(4), "fragmentation": s64(5),
            "par_threads": s32(6), "par_max_copied": s64(7), "par_total_copied": s64(8), "par_balanced_copied": s64(9),
        }),
        "MEM_RETURN" => {
            json!({ "capset": capset, "current_mblocks": s32(2), "needed_mblocks": s32(3), "returned_mblocks": s32(4) })
        }
        "CONC_UPD_REM_SET_FLUSH" => json!({ "cap": 0 }),
        "CAP_CREATE" | "CAP_DELETE" | "CAP_DISABLE" | "CAP_ENABLE" => json!({ "cap": s16(1) }),
        "CAPSET_CREATE" => json!({ "capset": capset, "capset_type": low16(s64(2)) }),
        "CAPSET_DELETE" => json!({ "capset": capset }),
        "CAPSET_ASSIGN_CAP" | "CAPSET_REMOVE_CAP" => {
            json!({ "capset": capset, "cap": low16(s64(2)) })
        }
        "OSPROCESS_PID" | "OSPROCESS_PPID" => json!({ "capset": capset, "pid": low32(s64(2)) }),
        "RTS_IDENTIFIER" => json!({ "capset": capset, "identifier": "rts-id" }),
        "PROGRAM_ARGS" => json!({ "capset": capset, "args": ["one", "", "three"] }),
        "PROGRAM_ENV" => json!({ "capset": capset, "env": ["one", "", "three"] }),
        "WALL_CLOCK_TIME" => json!({ "capset": capset, "seconds": null, "nanoseconds": null }),
        "HEAP_INFO_GHC" => json!({
            "capset": capset, "generations": low16(s32(2)), "max_heap_size": s64(3), "alloc_area_size": s64(4),
            "mblock_size": s64(5), "block_size": s64(6),
        }),
        "TASK_CREATE" => json!({ "task": s64(1), "cap": s16(2), "kernel_thread": s64(3) }),
        "TASK_MIGRATE" => json!({ "task": s64(1), "cap": s16(2), "new_cap": s16(3) }),
        "TASK_DELETE" => json!({ "task": s64(1) }),
        "CONC_MARK_END" => json!({ "marked_objects": s32(1) }),
        "NONMOVING_HEAP_CENSUS" => json!({
            "block_size": s16(1), "log_block_size": s16(1) & 0xff,
            "active_segments": s32(2), "filled_segments": s32(3), "live_blocks": s32(4),
        }),
        "NONMOVING_PRUNED_SEGMENTS" => {
            json!({ "pruned_segments": s32(1), "free_segments": s32(2) })
        }
        "HEAP_PROF_BEGIN" => json!({
            "profile": 0x11, "period": s64(2), "breakdown": "TypeDescr", "module_filter": "mod",
            "closure_filter": "descr", "type_filter": "type", "cost_centre_filter": "cc", "stack_filter": "ccs",
            "retainer_filter": "retainer", "biography_filter": "bio",
        }),
        "PROF_BEGIN" => json!({ "tick_interval": s64(1) }),
        "HEAP_PROF_COST_CENTRE" => json!({
            "cost_centre": s32(1), "label": "label", "module": "module", "location": "srcloc", "flags": s32(5) & 0xff,
        }),
        "HEAP_PROF_SAMPLE_BEGIN" | "HEAP_PROF_SAMPLE_END" => json!({ "era": s64(1) }),
        "HEAP_BIO_PROF_SAMPLE_BEGIN" => json!({ "era": s64(1), "census_time": s64(2) }),
        "HEAP_PROF_SAMPLE_STRING" => {
            json!({ "profile": 0x11, "residency": s64(2), "label": "band" })
        }
        "HEAP_PROF_SAMPLE_COST_CENTRE" => {
            json!({ "profile": 0x11, "residency": s64(2), "stack": stack })
        }
        "PROF_SAMPLE_COST_CENTRE" => json!({ "cap": 0x0102_0304, "tick": s64(2), "stack": stack }),
        // The runtime takes the size of an info table, 0x10 or when profiling 0x20, off the pointer.
        "TICKY_COUNTER_DEF" => json!({
            "counter": null, "arity": low16(s64(2)), "arg_kinds": "kinds", "name": "name",
            "info_table": s64(5) - 0x10, "json": "{}",
        }),
        "TICKY_COUNTER_SAMPLE" => {
            json!({ "counter": null, "entries": s64(6), "allocs": s64(7), "allocd": s64(8) })
        }
        "IPE" => json!({
            "info_table": s64(1) - 0x10, "table_name": "table", "closure_type": "15", "type_desc": "type",
            "label": "label", "module": "module", "location": "file:span",
        }),
        _ => json!({}),
    }
}

/// Checks the events between the probe's markers, and returns their names.
fn check_probe(path: PathBuf) -> BTreeSet<String> {
    let is_profiled = path.to_string_lossy().contains("probe-prof");
    let mut is_inside = false;
    let mut names = BTreeSet::new();
    for event in events(&path) {
        let fields = event["fields"].as_object().unwrap();
        if let Some(bracket) = fields
            .values()
            .filter_map(Value::as_str)
            .find_map(|text| text.strip_prefix("probe-"))
        {
            is_inside = bracket == "begin";
            continue;
        }
        if !is_inside {
            continue;
        }
        let name = event["event"].as_str().unwrap();
        let expected = expected(name);
        for (key, value) in fields {
            let mut wanted = expected
                .get(key)
                .unwrap_or_else(|| panic!("{name} has {key}"))
                .clone();
            if key == "info_table" && is_profiled {
                wanted = (wanted.as_u64().unwrap() - 0x10).into();
            }
            if wanted.as_u64().is_some_and(|number| number >> 53 != 0) {
                wanted = wanted.to_string().into();
            }
            assert!(
                wanted.is_null() || *value == wanted,
                "{}: {name}.{key} is {value}, not {wanted}",
                path.display()
            );
        }
        assert_eq!(event.get("surplus"), None, "{}: {name}", path.display());
        names.insert(name.to_owned());
    }
    names
}

/// The numbers of event types are those that `pin --ghc` and the corpus's notes give.
fn check_probes(folder: PathBuf) {
    for (ghc, reached) in [
        ("8.2.2", 54),
        ("8.8.4", 55),
        ("8.10.7", 63),
        ("9.0.2", 67),
        ("9.6.6", 73),
        ("9.10.3", 74),
    ] {
        let paths = std::fs::read_dir(folder.join(format!("ghc-{ghc}")))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let is_probe = |path: &PathBuf| {
            path.file_name()
                .unwrap()
                .to_string_lossy()
                .starts_with("probe")
                && path.extension().unwrap() == "eventlog"
        };
        let names: BTreeSet<_> = paths.filter(is_probe).flat_map(check_probe).collect();
        assert_eq!(names.len(), reached, "GHC {ghc}");
    }
}

#[test]
fn each_sentinel_is_in_its_field() {
    check_probes(corpus(""));
}

#[test]
#[ignore = "needs ../shared"]
fn each_sentinel_of_the_shared_logs_is_in_its_field() {
    check_probes(shared("ghc"));
}

#[test]
fn mercurys_events_hold_what_its_writer_was_given() {
    let given: Value =
        serde_json::from_slice(&read(corpus("mercury/threadscope-all-tags.json"))).unwrap();
    // The tag, time, capability and then the fields in wire order, as text.
    let as_text = |value: &Value| match value.as_str() {
        Some("OsProcess") => "2".into(),
        Some("HeapOverflow") => "1".into(),
        Some("StackOverflow") => "2".into(),
        Some("ThreadYielding") => "3".into(),
        Some("ThreadBlocked") => "4".into(),
        Some("ThreadFinished") => "5".into(),
        Some(text) => text.to_owned(),
        None => value.to_string(),
    };
    let theirs = given["events"].as_array().unwrap().iter();
    let mut theirs: Vec<Vec<String>> = theirs
        .map(|event| event.as_object().unwrap().values().map(as_text).collect())
        .collect();
    let ours = events(corpus("mercury/threadscope-all-tags.eventlog"))
        .into_iter()
        .map(|event| {
            let head = ["tag", "time", "cap"].map(|key| &event[key]);
            head.into_iter()
                .chain(event["fields"].as_object().unwrap().values())
                .map(as_text)
                .collect()
        });
    let mut ours: Vec<Vec<String>> = ours.collect();
    theirs.sort();
    ours.sort();
    assert_eq!(ours, theirs);
}
