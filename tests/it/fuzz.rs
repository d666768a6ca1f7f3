//! `evlog fuzz`, and the causes that `evlog conform` gives, on a reader whose bugs are known.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::tempdir;

use crate::support::{events, evlog, json_lines, root};

/// The command for the reader in `tests/buggy-reader`, with these bugs.
fn reader(bugs: &str) -> String {
    static PROGRAM: LazyLock<String> = LazyLock::new(|| {
        let program = format!("{}/buggy-reader", env!("CARGO_TARGET_TMPDIR"));
        let mut rustc = Command::new("rustc");
        rustc.args([
            "--edition=2024",
            "tests/buggy-reader/main.rs",
            "-o",
            &program,
        ]);
        assert!(rustc.current_dir(root()).status().unwrap().success());
        program
    });
    format!("'{}' {bugs}", *PROGRAM)
}

/// Runs `evlog` with the words of `options`, whose last takes the `command`.
fn run(options: &str, command: &str, folder: &Path) -> (i32, String) {
    let mut evlog = evlog();
    evlog
        .env("EVLOG", env!("CARGO_BIN_EXE_evlog"))
        .env("RUST_BACKTRACE", "0");
    let output = evlog
        .args(options.split(' '))
        .arg(command)
        .current_dir(folder)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

fn report(options: &str, command: &str, folder: &Path) -> Value {
    let (name, options) = options.split_once(' ').unwrap();
    let (status, text) = run(&format!("{name} --format json {options}"), command, folder);
    let report = json_lines(text.as_bytes()).remove(0);
    assert_eq!(status, i32::from(report["passed"] == false), "{report}");
    report
}

/// The code, event, field and oddity of each cause, sorted.
fn causes(report: &Value) -> Vec<String> {
    let cause = |cause: &Value| {
        let keys = ["code", "event", "field", "with"].map(|key| cause[key].as_str());
        keys.map(|key| key.unwrap_or("-")).join(" ")
    };
    let mut causes = Vec::from_iter(report["causes"].as_array().unwrap().iter().map(cause));
    causes.sort();
    causes
}

/// Each bug is one cause, whose small log shows that bug alone.
#[track_caller]
fn assert_finds(bugs: &[(&str, &str)]) {
    let (folder, names) = (
        tempdir().unwrap(),
        Vec::from_iter(bugs.iter().map(|it| it.0)),
    );
    let options = "fuzz --partial --runs 500 --timeout 3 --decoder";
    let report = report(options, &reader(&names.join(" ")), folder.path());
    let found = report["causes"].as_array().unwrap();
    assert_eq!(found.len(), bugs.len(), "{:#?}", causes(&report));
    for (bug, words) in bugs {
        let is_it = |cause: &&Value| cause["message"].as_str().unwrap().contains(words);
        let cause = found
            .iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("no {words:?} in {found:#?}"));
        let log = cause["log"].as_str().unwrap();
        assert!(events(folder.path().join(log)).len() <= 2, "{cause}");
        let replay = format!("conform {log} --timeout 1 --decoder");
        assert_eq!(run(&replay, &reader(bug), folder.path()).0, 1, "{cause}");
    }
}

#[test]
fn a_bug_in_most_logs_hides_no_crash_hang_or_wrong_value() {
    assert_finds(&[
        ("global-cap", "misreads `block_cap`"),
        ("ipe-panic", "crashes on IPE."),
        (
            "argument-hang",
            "hangs on PROGRAM_ARGS when `args` has an empty item",
        ),
        (
            "swapped-fields",
            "`collected` and `fizzled` of SPARK_COUNTERS",
        ),
        (
            "refuse-non-utf8",
            "rejects an event when a value is not UTF-8",
        ),
    ]);
}

#[test]
fn a_bug_in_many_events_is_one_cause() {
    assert_finds(&[
        ("doubles", "needs more than 53 bits"),
        ("signed-numbers", "a u32 has its top bit set"),
        ("alter-non-utf8", "is not UTF-8"),
        ("unskipped-surplus", "has surplus bytes"),
        (
            "misnamed-status",
            "`status` of STOP_THREAD when it is BlockedOnSTM",
        ),
        ("empty-label-panic", "THREAD_LABEL when `label` is empty"),
    ]);
}

#[test]
fn lost_events_are_put_down_to_their_cause() {
    assert_finds(&[
        ("drop-last-event", "the last of the log"),
        ("hard-coded-size", "GC_STATS_GHC"),
        ("misnamed-field", "`cap` of PROF_SAMPLE_COST_CENTRE"),
        ("signed-depth", "is longer than 127"),
        ("narrow-time", "misreads `time`"),
    ]);
}

#[test]
fn a_sound_implementation_has_no_cause_in_any_role() {
    let folder = tempdir().unwrap();
    for (role, command) in [
        ("decoder", "\"$EVLOG\" decode -"),
        ("partial --decoder", &reader("")),
        ("rewriter", "cat"),
        ("consumer", "\"$EVLOG\" show {}"),
    ] {
        let report = report(
            &format!("fuzz --faults --runs 60 --{role}"),
            command,
            folder.path(),
        );
        assert_eq!((causes(&report), &report["runs"]), (vec![], &60.into()));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn known_causes_pass_from_any_seed_and_a_new_one_fails() {
    let folder = tempdir().unwrap();
    let bugs = "global-cap ipe-panic swapped-fields refuse-non-utf8 hard-coded-size";
    let fuzz = |more: &str, bugs: &str| {
        let options =
            format!("fuzz --partial --runs 400 --known-failures known.toml {more} --decoder");
        causes(&report(&options, &reader(bugs), folder.path()))
    };
    assert_eq!(fuzz("--update-known-failures", bugs), [""; 0]);
    assert_eq!(fuzz("--seed 1", bugs), [""; 0]);
    let sixth = fuzz("--seed 2", &format!("{bugs} empty-label-panic"));
    assert_eq!(sixth, ["abnormal-end THREAD_LABEL label empty"]);

    // `conform` keeps its vectors in the same file.
    let path = folder.path().join("known.toml");
    let before = fs::read_to_string(&path).unwrap();
    let update = "conform --vector block/empty --known-failures known.toml --update-known-failures --decoder";
    assert_eq!(run(update, "false", folder.path()).0, 0);
    let after = fs::read_to_string(&path).unwrap();
    assert!(
        after.starts_with(&before) && after.contains("block/empty"),
        "{after}"
    );
}

#[test]
fn faults_show_leniency_and_crashes_and_the_rerun_repeats_them() {
    let folder = tempdir().unwrap();
    let options = "fuzz --partial --faults --runs 200 --decoder";
    let report = report(
        options,
        &reader("accept-cut short-event-panic"),
        folder.path(),
    );
    assert_eq!(report["causes"][0]["code"], "abnormal-end");
    assert!(
        causes(&report).contains(&"accepts-invalid - - cut".into()),
        "{report}"
    );
    for cause in report["causes"].as_array().unwrap() {
        let rerun = cause["rerun"]
            .as_str()
            .unwrap()
            .strip_prefix("evlog")
            .unwrap();
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("\"$0\"{rerun} --format json"),
            env!("CARGO_BIN_EXE_evlog"),
        ]);
        let again = json_lines(&shell.current_dir(&folder).output().unwrap().stdout);
        assert_eq!(again[0]["causes"][0]["code"], cause["code"]);
    }
}

#[test]
fn a_wrong_order_is_one_cause_and_hides_no_other() {
    let decoder = r#""$EVLOG" decode - | sed 's/GC_IDLE/GC_DONE/' | sort -s -t: -k4,4n"#;
    let options = "fuzz --event GC_IDLE,USER_MSG,CAP_ENABLE --runs 60 --decoder";
    let report = report(options, decoder, tempdir().unwrap().path());
    assert_eq!(
        causes(&report),
        ["missing-event - order -", "missing-event GC_IDLE - -"]
    );
}

#[test]
fn a_known_cause_excuses_neither_other_values_nor_a_dead_reader() {
    let folder = tempdir().unwrap();
    let fuzz = |more: &str, decoder: &str| {
        let options = format!(
            "fuzz --event THREAD_LABEL --runs 120 --known-failures known.toml {more} --decoder"
        );
        causes(&report(&options, decoder, folder.path()))
    };
    assert_eq!(
        fuzz("--update-known-failures", &reader("alter-non-utf8")),
        [""; 0]
    );
    let mangler = r#""$EVLOG" decode - | sed 's/"label":"/&x/'"#;
    assert_eq!(
        fuzz("--seed 1", mangler),
        ["wrong-value THREAD_LABEL label -"]
    );

    let list =
        |keys| format!("format = 1\n[[failure]]\nreason = 'Mine.'\nrole = 'decoder'\n{keys}");
    fs::write(
        folder.path().join("known.toml"),
        list("code = 'abnormal-end'"),
    )
    .unwrap();
    assert_eq!(fuzz("--seed 1", "exit 101"), ["abnormal-end - - -"]);
    fs::write(folder.path().join("known.toml"), list("with = 'not-utf-8'")).unwrap();
    assert_eq!(
        run(
            "fuzz --known-failures known.toml --decoder",
            "true",
            folder.path()
        )
        .0,
        2
    );
}

#[test]
fn a_hang_that_does_not_repeat_is_reported() {
    let once = format!(
        "[ -e seen ] && mkdir hung && sleep 600; touch seen; {}",
        reader("")
    );
    let options = "fuzz --partial --runs 8 --jobs 1 --timeout 3 --decoder";
    let report = report(options, &once, tempdir().unwrap().path());
    assert_eq!(report["causes"][0]["code"], "timed-out");
}

#[test]
fn a_limit_on_the_number_of_events_is_one_cause_and_hides_no_other() {
    let decoder = format!(
        "{} | awk 'NR > 12 {{ exit 3 }} 1'",
        reader("swapped-fields")
    );
    let report = report(
        "fuzz --partial --runs 200 --decoder",
        &decoder,
        tempdir().unwrap().path(),
    );
    assert_eq!(
        causes(&report),
        [
            "abnormal-end - - -",
            "wrong-value SPARK_COUNTERS collected -"
        ]
    );
    assert!(
        report["causes"][0]["message"]
            .as_str()
            .unwrap()
            .contains("13 events")
    );
}

#[test]
fn a_rewriter_that_changes_a_field_is_caught() {
    let rewriter =
        r#""$EVLOG" decode - | sed 's/"new_cap":[0-9]*/"new_cap":0/' | "$EVLOG" encode -o -"#;
    let options = "fuzz --event MIGRATE_THREAD,USER_MSG --runs 30 --rewriter";
    let report = report(options, rewriter, tempdir().unwrap().path());
    assert_eq!(causes(&report), ["wrong-bytes MIGRATE_THREAD new_cap -"]);
}

#[test]
fn a_consumer_may_refuse_only_an_invalid_log_and_never_crash() {
    let traceback = "echo 'Traceback (most recent call last):' >&2; exit 1";
    for (command, valid, invalid) in [
        ("test -s {}", None, None),
        ("echo 'warning: Prelude.head is partial' >&2", None, None),
        ("exit 3", Some("rejects-valid"), None),
        (traceback, Some("abnormal-end"), Some("abnormal-end")),
        (
            "sh -c 'kill -SEGV $$'; exit",
            Some("abnormal-end"),
            Some("abnormal-end"),
        ),
    ] {
        let options = "conform --vector block/empty --vector cut/data/30 --consumer";
        let report = report(options, command, root());
        for result in report["results"].as_array().unwrap() {
            let expected = if result["vector"] == "block/empty" {
                valid
            } else {
                invalid
            };
            assert_eq!(result["failure"]["code"].as_str(), expected, "{command}");
        }
    }
    let consumer = format!("{} <{{}} >/dev/null", reader("ipe-panic global-cap"));
    let report = report(
        "fuzz --runs 100 --consumer",
        &consumer,
        tempdir().unwrap().path(),
    );
    assert_eq!(causes(&report), ["abnormal-end IPE - -"]);
}

#[test]
fn a_reader_that_reads_nothing_fails_even_if_it_may_be_partial() {
    for command in ["true", "false"] {
        let report = report(
            "fuzz --partial --runs 50 --decoder",
            command,
            tempdir().unwrap().path(),
        );
        assert!(matches!(causes(&report).len(), 1..=2), "{report}");
    }
}

#[test]
fn conform_gives_one_entry_for_each_bug_the_worst_first() {
    let folder = tempdir().unwrap();
    let bugs = "accept-cut refuse-non-utf8 swapped-fields ipe-panic narrow-field short-read-ends global-cap";
    let options = "conform --partial --writers ghc-8.0.. --html page.html --decoder";
    let (status, text) = run(options, &reader(bugs), folder.path());
    let summary = Vec::from_iter(text.lines().take_while(|line| !line.is_empty()));
    let expected = [
        "crashes on IPE",
        "misreads `block_cap`",
        "`collected` and `fizzled` of SPARK_COUNTERS",
        "`bytes` of HEAP_ALLOCATED",
        "rejects",
        "rejects",
        "accepts a log that is cut short",
    ];
    assert!(status == 1 && summary.len() <= expected.len() + 1, "{text}");
    for (line, expected) in summary.iter().zip(expected) {
        assert!(line.contains(expected), "{text}");
    }
    assert!(
        text.contains("also: SPARK_COUNTERS: field `fizzled`") && text.contains(" BLOCKS_SIZE,")
    );
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.find("crashes on IPE").unwrap() < page.find("All vectors").unwrap());
    assert!(page.contains(r#"<span>not-utf8</span><span class="failed">"#));
}

#[test]
fn large_logs_and_short_reads_are_tried_with_any_event() {
    let options = "conform --partial --event USER_MSG --vector large/* --vector pieces/* --decoder";
    let failed = |bugs| {
        let report = report(options, &reader(bugs), root());
        let results = report["results"].as_array().unwrap().iter();
        let failed = results.filter(|it| it["verdict"] == "failed");
        Vec::from_iter(failed.map(|it| it["vector"].as_str().unwrap().to_owned()))
    };
    assert_eq!(
        failed("fixed-buffer"),
        ["large/full-buffers", "large/one-block"]
    );
    assert!(failed("short-read-ends").contains(&"pieces/events".into()));
}

#[test]
fn a_reader_is_compared_with_the_codec_on_the_users_logs() {
    let logs = "corpus/ghc-9.6.6/sparks.eventlog corpus/ghc-9.6.6/user-max.eventlog.gz";
    let options = format!("conform {logs} --partial --decoder");
    assert_eq!(causes(&report(&options, &reader(""), root())), [""; 0]);
    let report = report(&options, &reader("swapped-fields"), root());
    assert_eq!(causes(&report), ["wrong-value SPARK_COUNTERS collected -"]);
    assert_eq!(
        report["causes"][0]["vector"],
        "log/corpus/ghc-9.6.6/sparks.eventlog"
    );
    assert_eq!(run("conform Cargo.toml --decoder", "true", root()).0, 2);
}
