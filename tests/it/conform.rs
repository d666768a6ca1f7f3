//! `evlog conform` and `evlog repro`. The implementations under test are shell commands.
#![cfg(unix)]

use std::fs;

use crate::support::{evlog, json_lines, root};

const DECODE: &str = "\"$EVLOG\" decode -";
const SAMPLE: &str = "layout/ghc-8.10.1/PROF_SAMPLE_COST_CENTRE/*";

/// The status, and all that is printed.
fn run(arguments: &[&str]) -> (i32, String) {
    let output = evlog()
        .env("EVLOG", env!("CARGO_BIN_EXE_evlog"))
        .args(arguments)
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

#[track_caller]
fn expect(arguments: &[&str], status: i32, texts: &[&str]) -> String {
    let (found, printed) = run(arguments);
    assert_eq!(found, status, "{printed}");
    for text in texts {
        assert!(printed.contains(text), "no {text:?} in:\n{printed}");
    }
    printed
}

/// A decoder that has the fault of haskell/ghc-events#84.
fn capset_decoder() -> String {
    format!(r#"{DECODE} | sed '/PROF_SAMPLE/s/{{"cap"/{{"capset"/'"#)
}

#[test]
fn the_built_in_run_passes() {
    expect(
        &["conform"],
        0,
        &[
            "ok  layouts",
            "ok  witnesses",
            "ok  vectors",
            "ok  reported",
        ],
    );
}

#[test]
fn a_changed_table_fails_and_names_the_field() {
    let folder = tempfile::tempdir().unwrap();
    let text = fs::read_to_string(root().join("conformance/table/profiling.toml")).unwrap();
    fs::write(
        folder.path().join("mine.toml"),
        text.replace("\"capability\", c", "\"capset\", c"),
    )
    .unwrap();
    let message =
        "PROF_SAMPLE_COST_CENTRE.cap is a capset in the table, and a capability in the codec";
    expect(
        &[
            "conform",
            "--table",
            folder.path().to_str().unwrap(),
            "--format",
            "junit",
        ],
        1,
        &["<failure", message],
    );
}

#[test]
fn our_own_commands_pass_in_each_role() {
    let (encode, rewrite) = (
        "\"$EVLOG\" encode -o -",
        format!("{DECODE} | \"$EVLOG\" encode -o -"),
    );
    let roles = [
        "conform",
        "--exact",
        "--decoder",
        DECODE,
        "--encoder",
        encode,
        "--rewriter",
        &rewrite,
    ];
    let chosen = [
        "--vector", "length/*", "--vector", "unfit/*", "--vector", SAMPLE,
    ];
    expect(
        &[&roles[..], &chosen].concat(),
        0,
        &["ok  decoder", "ok  encoder", "ok  rewriter"],
    );
}

#[test]
fn a_failure_names_the_field_its_expression_and_how_to_rerun_it() {
    let printed = expect(
        &[
            "conform",
            "--decoder",
            &capset_decoder(),
            "--vector",
            SAMPLE,
        ],
        1,
        &[
            "field `cap` is missing, and `capset`",
            "postProfSampleCostCentre writes `cap->no`",
            "4 failed",
        ],
    );
    let rerun = printed
        .lines()
        .find_map(|line| line.trim().strip_prefix("rerun: evlog"))
        .unwrap();
    let mut shell = assert_cmd::Command::new("sh");
    let again = shell
        .env("EVLOG", env!("CARGO_BIN_EXE_evlog"))
        .args(["-c", &format!("\"$EVLOG\"{rerun}")])
        .assert()
        .code(1);
    assert!(
        String::from_utf8_lossy(&again.get_output().stdout)
            .contains("1 vector: 0 passed, 1 failed")
    );
}

#[test]
fn only_status_1_is_a_rejection() {
    for (command, vector, message) in [
        ("false", "block/empty", "rejects valid input"),
        ("true", "block/empty", "RUN_THREAD is missing"),
        ("true", "cut/data/30", "accepts invalid input"),
        ("exit 2", "cut/data/30", "exited with status 2"),
        ("kill -9 $$", "cut/data/30", "killed by signal 9"),
        ("yes", "cut/data/30", "printed too much"),
    ] {
        expect(
            &["conform", "--decoder", command, "--vector", vector],
            1,
            &[message],
        );
    }
}

#[test]
fn a_hang_ends_the_run_early() {
    expect(
        &["conform", "--decoder", "sleep 600", "--timeout", "0.05"],
        1,
        &["timed out", "not run"],
    );
}

#[test]
fn what_cannot_run_is_one_message() {
    for (arguments, message) in [
        (
            ["--decoder", "./no-such-reader"],
            "cannot run the decoder `./no-such-reader`",
        ),
        (["--vector", "lyout/*"], "no vector is named"),
        (["--event", "NO_SUCH"], "no vector is about"),
    ] {
        let printed = expect(&[&["conform"], &arguments[..]].concat(), 2, &[message]);
        assert_eq!(printed.lines().count(), 1);
    }
}

#[test]
fn a_range_of_ghcs_leaves_out_2009_and_other_writers() {
    let listed = expect(
        &["conform", "--list", "--writers", "ghc-8.0.."],
        0,
        &["layout/ghc-7.0.1/RUN_THREAD/small"],
    );
    for absent in ["/ghc-6.11", "SEND_MESSAGE", "/mercury", "STEAL_SPARK"] {
        assert!(!listed.contains(absent), "{absent}");
    }
}

#[test]
fn known_failures_must_fail_and_in_the_known_way() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known.toml");
    let with = |decoder: &str, more: &[&str], status, message| {
        let arguments = [
            "conform",
            "--vector",
            SAMPLE,
            "--known-failures",
            path.to_str().unwrap(),
            "--decoder",
            decoder,
        ];
        expect(&[&arguments[..], more].concat(), status, &[message]);
    };
    with(
        &capset_decoder(),
        &["--update-known-failures"],
        0,
        "4 failed as known",
    );
    let list = fs::read_to_string(&path).unwrap();
    assert!(list.contains(SAMPLE), "{list}");
    assert!(
        list.contains("code = \"missing-field\"\nfield = \"cap\""),
        "{list}"
    );

    let edited = list
        .replace("Not yet explained", "Ours")
        .replace('\n', "\r\n");
    fs::write(&path, format!("\u{feff}{edited}")).unwrap();
    with(
        &capset_decoder(),
        &["--update-known-failures"],
        0,
        "4 failed as known",
    );
    assert!(fs::read_to_string(&path).unwrap().contains("Ours"));
    with(DECODE, &[], 1, "4 listed as failing but passed");
    with("false", &[], 1, "0 passed, 4 failed\n");
    with("false", &[], 1, "as failing in another way: Ours");
    with(DECODE, &["--update-known-failures"], 0, "4 passed");
    assert_eq!(fs::read_to_string(&path).unwrap(), "format = 1\n");
}

#[test]
fn text_from_an_implementation_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, page) = (
        folder.path().join("saved.json"),
        folder.path().join("page.html"),
    );
    let decoder = r#"printf '<script>\033[2J' >&2; echo '{"event":"<script>\u001b"}'"#;
    let arguments = [
        "conform",
        "--decoder",
        decoder,
        "--vector",
        "block/empty",
        "--name",
        "<script>",
        "--format",
    ];
    for format in ["human", "junit", "json"] {
        let printed = expect(&[&arguments[..], &[format]].concat(), 1, &["script"]);
        assert!(!printed.contains('\x1b') && (format != "junit" || !printed.contains("<script")));
        fs::write(&saved, printed).unwrap();
    }
    let (saved, page) = (saved.to_str().unwrap(), page.to_str().unwrap());
    expect(
        &[
            "conform",
            "--decoder",
            DECODE,
            "--vector",
            "block/empty",
            "--compare",
            saved,
            "--html",
            page,
        ],
        0,
        &[],
    );
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("0 / 1") && page.contains("1 / 1") && !page.contains("<script"));
    expect(
        &["conform", "--compare", saved, "--html", saved],
        2,
        &["also the input"],
    );
}

#[test]
fn exported_text_encodes_to_the_exported_log() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("vectors");
    let arguments = [
        "conform",
        "--vector",
        "dialect/*",
        "--export",
        folder.to_str().unwrap(),
    ];
    expect(&arguments, 0, &[]);
    let index = json_lines(&fs::read(folder.join("index.jsonl")).unwrap());
    let file = |key: &str| folder.join(index[1][key].as_str().unwrap());
    evlog()
        .args(["encode", "-o", "-"])
        .arg(file("text"))
        .assert()
        .stdout(fs::read(file("log")).unwrap());
    expect(&arguments, 2, &["not an empty folder"]);
}

#[test]
fn repro_shows_writes_and_tries_a_report() {
    assert!(expect(&["repro"], 0, &["ghc-2009-thread-ids"]).starts_with("ghc-events-84 "));
    expect(
        &["repro", "haskell/ghc-events#84"],
        0,
        &["00 00 00 03", "cap->no", "right:", "wrong:"],
    );
    expect(
        &["repro", "ghc-events-84", "--decoder", DECODE],
        0,
        &["does not have this fault"],
    );
    expect(
        &["repro", "ghc-events-84", "--decoder", &capset_decoder()],
        1,
        &["has this fault"],
    );
    let other = format!("{DECODE} | sed 's/\"tick\":1/\"tick\":2/'");
    expect(
        &["repro", "ghc-events-84", "--decoder", &other],
        1,
        &["in another way"],
    );
    for (id, command) in [
        ("ghc-events-84", "kill -SEGV $$"),
        ("ghc-events-84", "false"),
        ("ghc-events-99", "true"),
    ] {
        expect(&["repro", id, "--decoder", command], 1, &["in another way"]);
    }
    expect(&["repro", "no-such"], 2, &["`evlog repro` lists them"]);

    let log = evlog()
        .args(["repro", "ghc-events-109", "-o", "-"])
        .output()
        .unwrap()
        .stdout;
    let checked = evlog()
        .args(["check", "-"])
        .write_stdin(log)
        .output()
        .unwrap()
        .stdout;
    assert!(String::from_utf8_lossy(&checked).contains("spliced-event"));
}

#[test]
fn every_report_can_be_shown() {
    for report in json_lines(run(&["repro", "--format", "json"]).1.as_bytes()) {
        expect(&["repro", report["id"].as_str().unwrap()], 0, &["right:"]);
    }
}

#[test]
fn the_docs_hold_the_example_adapter_and_name_real_vectors() {
    let read = |path: &str| fs::read_to_string(root().join(path)).unwrap();
    assert!(read("docs/conform.md").contains(&read("conformance/adapters/python/decoder.py")));
    let (findings, listed) = (read("docs/ghc-events.md"), run(&["conform", "--list"]).1);
    let cells = findings
        .lines()
        .filter_map(|line| line.strip_suffix("` |")?.rsplit_once('`'));
    let names: Vec<_> = cells
        .map(|(_, name)| name)
        .filter(|name| name.contains('/'))
        .collect();
    assert!(names.len() > 20);
    for name in names {
        assert!(
            listed
                .lines()
                .any(|line| line.split('\t').next() == Some(name)),
            "{name}"
        );
    }
}

#[test]
fn a_role_without_a_vector_does_not_pass() {
    // No encoder is asked to write an invalid log.
    let invalid = "short/ghc-8.2.1/HEAP_PROF_BEGIN/first-field";
    for format in ["human", "json", "junit"] {
        let roles = ["--decoder", DECODE, "--encoder", "false"];
        let options = ["conform", "--vector", invalid, "--format", format];
        let reason = "none of the chosen vectors is for the encoder";
        let printed = expect(&[&options[..], &roles].concat(), 2, &[reason]);
        for pass in ["ok ", "\"passed\":true", "<testcase"] {
            assert!(!printed.contains(pass), "{printed}");
        }
    }
}
