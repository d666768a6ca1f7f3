//! `evlog info`, against what `corpus/INDEX.tsv` says of each log and what a real GHC records.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::bytes::{END, block, header, time, variable};
use crate::support::{corpus, index, json_lines, read, run};

fn info(log: impl AsRef<[u8]>) -> Value {
    json_lines(&run("info - --format json", log).stdout).remove(0)
}

fn lack<'a>(info: &'a Value, what: &str) -> Option<&'a Value> {
    let lacks = info["lacks"].as_array().unwrap();
    lacks.iter().find(|lack| lack["what"] == what)
}

#[test]
fn each_log_of_the_corpus_lacks_what_its_flags_left_out() {
    for row in index(&corpus("")) {
        let (file, flags) = (&row["file"], &row["rts_flags"]);
        let Some(version) = row["writer"].strip_prefix("ghc-") else {
            continue;
        };
        if row["state"] != "sound" || row["program"] == "probe.c" {
            continue;
        }
        let info = info(read(corpus(file)));
        assert_eq!(info["events"].to_string(), row["events"], "{file}");
        assert_eq!(info["ended"], true, "{file}");
        let has_flag = |start| flags.split(' ').any(|flag| flag.starts_with(start));
        let is_old = ["8.2.2", "8.8.4"].contains(&version);
        for (what, is_there) in [
            ("scheduler events", !has_flag("-l-agu")),
            ("GC events", true),
            ("heap samples", has_flag("-h")),
            (
                "time samples",
                (has_flag("-p") || has_flag("-P")) && !is_old,
            ),
            (
                "IPE data",
                row["compile_flags"].contains("-finfo-table-map"),
            ),
        ] {
            assert_eq!(lack(&info, what).is_none(), is_there, "{file}: {what}");
        }
        let needs = |what| lack(&info, what).is_some_and(|lack| lack["ghc"].is_string());
        assert_eq!(needs("time samples"), is_old, "{file}");
        assert_eq!(needs("IPE data"), !["9.6.6", "9.10.3"].contains(&version));
    }
}

#[test]
fn a_log_is_described() {
    let log = read(corpus("ghc-9.6.6/time-text.eventlog"));
    let info = info(&log);
    assert_eq!(info["writer"], "GHC-9.6.6 rts_thr_p");
    assert_eq!(info["program"], "Time");
    assert_eq!(
        info["rts_flags"],
        json!(["-l-agu", "-A16m", "-N2", "-P", "-s..."])
    );
    assert_eq!(
        (&info["capabilities"], &info["bytes"]),
        (&json!(2), &json!(log.len()))
    );
    // The run's report gives 0.448 s and ten collections. A GC_STATS_GHC takes 10 + 58 bytes.
    assert_eq!(info["duration"].as_u64().unwrap() / 1_000_000, 448);
    let collections = json!({"event": "GC_STATS_GHC", "events": 10, "bytes": 680});
    assert!(info["kinds"].as_array().unwrap().contains(&collections));
    let printed = run("info -", log);
    assert_eq!(printed.status, 0);
    assert!(
        printed
            .text()
            .contains("  heap samples      run with `+RTS -l -hc -i0`\n")
    );
}

#[test]
fn a_flag_is_not_named_where_it_would_not_help() {
    let killed = read(corpus("damaged/ghc-9.0.2-killed.eventlog"));
    assert_eq!(run("info -", &killed).status, 1);
    let old = info(killed);
    assert_eq!(old["ended"], false);
    assert_eq!(lack(&old, "GC events").unwrap()["rts_flags"], Value::Null);
    let new = info(read(corpus("damaged/ghc-9.6.6-killed.eventlog")));
    let flags = &lack(&new, "GC events").unwrap()["rts_flags"];
    assert_eq!(flags, "-l --eventlog-flush-interval=1");

    let cause = |release: &str| {
        let info = info(read(corpus(release).join("nonmoving.eventlog")));
        lack(&info, "heap samples").unwrap()["cause"].to_string()
    };
    assert!(cause("ghc-9.0.2").contains("non-moving"));
    assert_eq!(cause("ghc-9.10.3"), "null");

    let mercury = info(read(corpus("mercury/threadscope-all-tags.eventlog")));
    assert_eq!(mercury["lacks"], json!([]));
    let foreign = run("info -", "some text");
    assert!(foreign.status == 1 && !foreign.text().contains("lacks"));
}

#[test]
fn arguments_and_environment_are_printed_only_on_request() {
    let words = b"\0\0\0\0/home/hunter2/app\x1b\0hunter2\0+RTS\0-l\0-olhunter2\0hunter2\0";
    let events = [
        variable(30, time(1), words),
        variable(31, time(2), b"\0\0\0\0KEY=hunter2\0"),
    ];
    let declared = header(&[(18, 14), (30, 0xffff), (31, 0xffff)]);
    let log = [&declared[..], &block(0xffff, &events.concat()), END].concat();
    for (format, program) in [("human", r"app\x1b"), ("json", r"app\u001b")] {
        let printed = run(&format!("info - --format {format}"), &log);
        let printed = printed.text();
        assert!(
            printed.contains(program) && !printed.contains("hunter2"),
            "{printed}"
        );
        let asked = run(&format!("info - --format {format} --private"), &log);
        assert_eq!(asked.text().matches("hunter2").count(), 5);
        assert!(!asked.text().contains('\x1b'));
    }
}

#[test]
fn neither_an_argument_nor_a_variable_passes_for_the_program() {
    // In the second, one wrong bit has made PROGRAM_ARGS of PROGRAM_ENV.
    for words in [
        &b"\0\0\0\0+RTS\0-RTS\0hunter2\0"[..],
        b"\0\0\0\0HOME=/home/hunter2\0",
    ] {
        let declared = header(&[(18, 14), (30, 0xffff)]);
        let log = [
            &declared[..],
            &block(0xffff, &variable(30, time(1), words)),
            END,
        ]
        .concat();
        let printed = run("info -", log);
        assert!(printed.status == 0 && !printed.text().contains("hunter2"));
    }
}

/// Builds and runs a program of the corpus, and describes its log.
fn record(folder: &Path, build_flags: &str, rts_flags: &str) -> Value {
    let program = folder.join(format!("heap{}", build_flags.replace(' ', "")));
    if !program.exists() {
        let mut ghc = Command::new("ghc");
        ghc.args(["-v0", "-w", "-O", "-eventlog", "-rtsopts", "-fforce-recomp"]);
        ghc.args(build_flags.split_whitespace())
            .arg("-outputdir")
            .arg(folder);
        ghc.arg("-o").arg(&program).arg(corpus("programs/Heap.hs"));
        assert!(ghc.status().unwrap().success());
    }
    let mut command = Command::new(&program);
    command.current_dir(folder).args(["20", "+RTS"]);
    assert!(
        command
            .args(rts_flags.split(' '))
            .output()
            .unwrap()
            .status
            .success()
    );
    info(read(program.with_extension("eventlog")))
}

#[test]
#[ignore = "needs GHC with its profiling libraries"]
fn ghc_records_what_a_log_lacks_with_the_flags_that_are_named() {
    let folder = TempDir::new().unwrap();
    let profiled = "-prof -fprof-auto -threaded";
    for (build_flags, rts_flags, at_least) in [
        ("", "-l-a", 4),
        ("", "-l -hT -i1000", 2),
        (profiled, "-l", 2),
        (profiled, "-l -p -V0", 2),
    ] {
        let before = record(folder.path(), build_flags, rts_flags);
        let lacks = before["lacks"].as_array().unwrap().iter();
        let lacks = Vec::from_iter(lacks.filter(|lack| lack["ghc"].is_null()));
        assert!(lacks.len() >= at_least, "{lacks:?}");
        for named in lacks {
            let build_flags = named["build_flags"].as_str().unwrap_or(build_flags);
            let after = record(
                folder.path(),
                build_flags,
                named["rts_flags"].as_str().unwrap(),
            );
            assert_eq!(lack(&after, named["what"].as_str().unwrap()), None);
        }
    }
}
