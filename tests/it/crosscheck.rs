//! `evlog crosscheck` on real runs, and on the same with one figure changed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{bytes, corpus, evlog, index, json_lines, read, run, shared};

const COMPANIONS: [&str; 4] = ["stats", "mr", "prof", "hp"];

/// What `--format json` printed.
struct Printed(Value);

impl Printed {
    fn of(files: &[PathBuf]) -> Printed {
        let mut command = evlog();
        let output = command
            .args(["crosscheck", "--format", "json"])
            .args(files)
            .output()
            .unwrap();
        let report = Printed(json_lines(&output.stdout).remove(0));
        let fails = !report.with("contradiction").is_empty();
        assert_eq!(output.status.code(), Some(i32::from(fails)));
        report
    }

    fn comparisons(&self) -> impl Iterator<Item = &Value> {
        self.0["comparisons"].as_array().unwrap().iter()
    }

    fn with(&self, verdict: &str) -> Vec<&str> {
        let found = self
            .comparisons()
            .filter(|found| found["verdict"] == verdict);
        found.map(|found| found["code"].as_str().unwrap()).collect()
    }

    fn get(&self, code: &str) -> &Value {
        self.comparisons()
            .find(|found| found["code"] == code)
            .unwrap()
    }

    /// These are all its contradictions, and their notes say `cause`.
    #[track_caller]
    fn assert_fails(&self, codes: &[&str], cause: &str) {
        assert_eq!(
            self.with("contradiction"),
            codes,
            "{}",
            self.0["comparisons"]
        );
        let notes: String = codes
            .iter()
            .map(|code| self.get(code)["notes"].to_string())
            .collect();
        assert!(notes.contains(cause), "{notes}");
    }

    #[track_caller]
    fn assert_passes(&self) {
        self.assert_fails(&[], "");
    }
}

/// A log, and the files of its run.
fn run_of(log: &Path) -> Vec<PathBuf> {
    let (stem, _) = log.to_str().unwrap().split_once(".eventlog").unwrap();
    let others = COMPANIONS.map(|extension| PathBuf::from(format!("{stem}.{extension}")));
    others
        .into_iter()
        .filter(|path| path.exists())
        .chain([log.into()])
        .collect()
}

fn real(name: &str) -> PathBuf {
    corpus(&format!("ghc-9.6.6/{name}"))
}

fn text(name: &str) -> String {
    String::from_utf8(read(real(name))).unwrap()
}

/// Crosschecks some real files with one more that holds `content`.
fn with(names: &[&str], content: impl AsRef<[u8]>) -> Printed {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, content).unwrap();
    let files: Vec<_> = names.iter().map(|name| real(name)).chain([path]).collect();
    Printed::of(&files)
}

/// A real file in which the first line that holds `key` has `change` applied.
fn edited(name: &str, key: &str, change: impl Fn(&str) -> String) -> String {
    let text = text(name);
    let line = text.lines().find(|line| line.contains(key)).unwrap();
    assert_ne!(change(line), line);
    text.replacen(line, &change(line), 1)
}

/// The machine-readable report of `heap-hc`, with amounts added to some values.
fn shifted(shifts: &[(&str, f64)]) -> String {
    let line = |line: &str| match shifts
        .iter()
        .find(|(key, _)| line.contains(&format!("\"{key}\"")))
    {
        Some(&(key, shift)) => {
            let places = if key.ends_with("seconds") { 6 } else { 0 };
            format!(" ,(\"{key}\", \"{:.places$}\")\n", value(key) + shift)
        }
        None => format!("{line}\n"),
    };
    text("heap-hc.mr").lines().map(line).collect()
}

fn value(key: &str) -> f64 {
    let text = text("heap-hc.mr");
    let (_, rest) = text.split_once(&format!("\"{key}\", \"")).unwrap();
    rest.split('"').next().unwrap().parse().unwrap()
}

fn assert_only_two_runs_fail(folder: &Path, at_least: usize) {
    let rows = index(folder).into_iter();
    let logs =
        rows.filter(|row| row["file"].starts_with("ghc-") && !row["file"].contains("tick-race"));
    let runs: Vec<_> = logs
        .map(|row| run_of(&folder.join(&row["file"])))
        .filter(|run| run.len() > 1)
        .collect();
    assert!(runs.len() >= at_least);
    for run in runs {
        let report = Printed::of(&run);
        if run[0].ends_with("ghc-8.2.2/negmut.stats") {
            let codes = ["elapsed-time-sum", "negative-time", "sample-order"];
            report.assert_fails(&codes, "the parts sum to 5.94 s of 4.11 s");
            report.assert_fails(&codes, "EXIT is negative: -0.022 s");
        } else if run[0].ends_with("ghc-8.2.2/heap-hc-stats.stats") {
            report.assert_fails(
                &["elapsed-time-sum"],
                "equals PROF: profiling time was counted twice",
            );
        } else {
            report.assert_passes();
            let has_report = run[0]
                .extension()
                .is_some_and(|kind| kind == "stats" || kind == "mr");
            assert_eq!(
                report.with("ok").contains(&"bytes-allocated"),
                has_report,
                "{run:?}"
            );
        }
    }
}

#[test]
fn every_run_of_the_corpus_passes_but_two() {
    assert_only_two_runs_fail(&corpus(""), 50);
}

#[test]
#[ignore = "needs ../shared"]
fn every_shared_run_passes_but_two() {
    assert_only_two_runs_fail(&shared("ghc"), 90);
    for (log, code) in [
        ("ghc-8.8.4/time-json.eventlog", "ticks"),
        ("ghc-8.8.4/heap-hb.eventlog", "bands"),
        ("ghc-8.2.2/heap-hr.eventlog", "bands"),
        ("ghc-8.2.2/heap-hc.eventlog", "gc-time"),
        ("ghc-9.10.3/heap-hr.eventlog", "ticks"),
    ] {
        let report = Printed::of(&run_of(&shared("ghc").join(log)));
        assert_eq!(report.get(code)["verdict"], "not-comparable", "{log}");
    }
}

#[test]
fn a_band_that_left_no_trace_is_found() {
    let report = Printed::of(&run_of(&corpus("damaged/ghc-9.10.3-silent-loss.eventlog")));
    report.assert_fails(&["bands"], "of 40 bytes is missing from the log");
    assert_eq!(report.get("bands")["figures"], json!([99, 100]));

    // A splice is damage, but takes nothing away.
    let report = Printed::of(&run_of(&corpus(
        "damaged/ghc-9.6.6-splice-in-payload.eventlog",
    )));
    report.assert_fails(&["undamaged"], "spliced-event");
    assert!(report.with("ok").contains(&"bands"));
}

#[test]
fn wrong_times_and_counts_are_found() {
    let check = |shifts: &[(&str, f64)]| with(&["heap-hc.eventlog"], shifted(shifts));
    check(&[]).assert_passes();
    check(&[("num_GCs", 1.0)]).assert_fails(&["collections"], "");
    check(&[("bytes allocated", 8.0)]).assert_fails(&["bytes-allocated"], "");
    check(&[("copied_bytes", -8.0)]).assert_fails(&["bytes-copied"], "");
    let (gc, mutator, total) = ("GC_wall_seconds", "mut_wall_seconds", "total_wall_seconds");
    check(&[(gc, 0.000_01), (mutator, -0.000_01)]).assert_fails(&["gc-time"], "");
    for shift in [0.002, -0.002] {
        check(&[(total, shift), (mutator, shift)]).assert_fails(&["total-time"], "");
    }
    let census = value("hc_cpu_seconds");
    check(&[("mut_cpu_seconds", census)]).assert_fails(&["cpu-time-sum"], "counted twice");
    check(&[("mut_cpu_seconds", -census)]).assert_fails(&["cpu-time-sum"], "subtracted twice");
    let lost = value(mutator) + 0.001;
    check(&[(mutator, -lost), ("exit_wall_seconds", lost)])
        .assert_fails(&["negative-time"], "15897");
}

#[test]
fn the_tree_of_the_ticks_is_that_of_the_profile() {
    // This run's ticks all fell on the same stacks in both files.
    let folded = |name: &str| {
        let mut command = evlog();
        command
            .args(["crosscheck", "--format", "folded"])
            .arg(real(name));
        String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
    };
    let logged = folded("time-json.eventlog");
    assert_eq!(logged, folded("time-json.prof"));
    assert!(logged.starts_with(
        "MAIN;Main.main;Main.onCap1 9\nMAIN;Main.main;Main.onCap1;Main.collatz 320\n"
    ));

    let output = evlog()
        .arg("crosscheck")
        .arg(real("time-text.eventlog"))
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap().replace('%', "");
    let words = |text: &str| -> Vec<String> {
        let line = text.lines().rfind(|line| line.contains("onCap1")).unwrap();
        line.split_whitespace().map(String::from).collect()
    };
    let row = words(&text("time-text.prof"));
    assert_eq!(
        words(&printed),
        [0, 1, 2, 9, 5, 7].map(|column| row[column].clone())
    );
}

#[test]
fn wrong_profiles_are_found() {
    let moved = text("time-json.prof")
        .replace("\"ticks\": 320", "\"ticks\": 260")
        .replace("\"ticks\": 147", "\"ticks\": 207");
    with(&["time-json.eventlog"], moved)
        .assert_fails(&["ticks-by-stack"], "Main.collatz: 320 in the log, 260 in");
    let more = text("time-json.prof").replace("\"ticks\": 320", "\"ticks\": 321");
    with(&[], &more).assert_fails(&["profile-ticks"], "");
    let more = more.replace("\"total_ticks\": 688", "\"total_ticks\": 689");
    with(&["time-json.eventlog"], more).assert_fails(&["ticks"], "");

    let inherited = edited("time-text.prof", "onCap0 ", |line| {
        line.replace("28.8", "27.8")
    });
    with(&[], inherited).assert_fails(&["inherited-cost"], "Main.onCap0 inherits 27.8% of time");

    // `+RTS -p` prints no counts.
    let counts = regex::Regex::new(r"(?m) +(ticks +bytes|\d+ +\d+)$").unwrap();
    let report = with(
        &["time-text.eventlog"],
        &*counts.replace_all(&text("time-text.prof"), ""),
    );
    assert_eq!(
        report.with("ok"),
        [
            "profile-time",
            "profile-summary",
            "inherited-cost",
            "tick-interval",
            "ticks",
            "ticks-by-stack"
        ]
    );
}

#[test]
fn only_what_a_hidden_cost_centre_calls_may_inherit_nothing() {
    let uninherited = text("time-text.prof")
        .replace("67.2   73.1    67.2   73.1", "67.2   73.1     0.0    0.0")
        .replace("71.0   76.0", " 3.8    2.9")
        .replace("100.0  100.0", " 32.8   26.9");
    with(&[], &uninherited).assert_fails(&["inherited-cost"], "collatz inherits 0.0% of time");

    // As if SYSTEM had called `onCap1`.
    let orphaned = uninherited
        .replace("2.9     3.8    2.9", "2.9     0.0    0.0")
        .replace(" 32.8   26.9", " 29.0   24.0");
    with(&[], orphaned).assert_passes();
}

#[test]
fn the_head_of_a_profile_is_checked() {
    let text_with = |from: &str, to: &str| text("time-text.prof").replacen(from, to, 1);
    with(&[], text_with("67.2", "17.2"))
        .assert_fails(&["profile-summary"], "17.2% of time in the summary");
    with(&[], text_with(" 285 ", " 284 ")).assert_fails(&["profile-summary"], "284 ticks");
    with(&[], edited("time-text.prof", "fib ", |_| String::new()))
        .assert_fails(&["profile-summary"], "Main.fib has 0.0%");
    with(&[], text_with("0.21 secs", "9.21 secs")).assert_fails(&["profile-time"], "");
    let slower = text_with("0.21 secs", "1.91 secs").replace("@ 1000", "@ 9000");
    with(&["time-text.eventlog"], slower).assert_fails(&["tick-interval"], "");
    with(&[], text("time-json.prof").replacen(" 0.34,", " 0.69,", 1))
        .assert_fails(&["profile-time"], "");
}

#[test]
fn a_whole_log_has_no_excuse_for_what_it_lacks() {
    let without = |name: &str, events: &[&str]| {
        let decoded = run("decode -", read(real(name)));
        let is_kept = |line: &&str| {
            !events
                .iter()
                .any(|event| line.contains(&format!("\"event\":\"{event}")))
        };
        let lines: Vec<_> = decoded.text().lines().filter(is_kept).collect();
        run("encode -o -", lines.join("\n")).stdout
    };
    with(
        &["time-json.prof"],
        without("time-json.eventlog", &["PROF_"]),
    )
    .assert_fails(
        &["tick-interval", "ticks", "ticks-by-stack"],
        "lacks PROF_BEGIN",
    );
    with(
        &["heap-hc.hp"],
        without("heap-hc.eventlog", &["HEAP_PROF_"]),
    )
    .assert_fails(&["censuses"], "lacks HEAP_PROF_BEGIN");
    for events in [&["GC_STATS"][..], &["GC_", "HEAP_ALLOCATED"]] {
        let report = with(&["heap-hc.mr"], without("heap-hc.eventlog", events));
        assert!(report.with("contradiction").contains(&"collections"));
    }
}

#[test]
fn no_part_of_a_report_is_passed_over() {
    let stats = text("time-text.stats");
    for output in ["JOB started", "JOB \"one\""] {
        let report = with(&[], format!("{output}\n{stats}"));
        assert!(report.with("ok").contains(&"cpu-time-sum"));
    }
    for (from, to) in [
        ("0.442s", "0.4x2s"),
        ("0.442s", "-nans"),
        ("138,616", "138,6x6"),
    ] {
        with(&[], stats.replace(from, to)).assert_fails(&["readable"], "malformed number");
    }
    with(
        &[],
        edited("heap-hc.mr", "mut_cpu_seconds", |line| {
            line.replace("0.", "x.")
        }),
    )
    .assert_fails(&["readable"], "malformed number");

    let two = [read(corpus("ghc-8.2.2/negmut.stats")), stats.into()].concat();
    let report = with(&["time-text.eventlog"], two);
    report.assert_fails(&["elapsed-time-sum", "negative-time"], "in report 1 of 2");
    assert!(report.with("ok").contains(&"bytes-allocated"));
}

#[test]
fn a_json_profile_may_have_quotes_in_its_command_line() {
    for argument in [r#"--name="x""#, r#"{"a": ["b", "c"]}"#, r#"""#] {
        let folder = TempDir::new().unwrap();
        let files = ["prof", "stats"].map(|name| folder.path().join(name));
        let profile = edited("time-json.prof", "\"arguments\"", |_| {
            format!(r#""arguments": ["./Time", "{argument}"],"#)
        });
        let profile = profile.replacen("\"Time\"", "\"Ti\"me\"", 1);
        let flags = profile
            .lines()
            .find_map(|line| line.strip_prefix("\"rts_arguments\": ["));
        let flags = flags.unwrap().replace("],", "");
        fs::write(&files[0], &profile).unwrap();
        for (given, faults) in [
            (argument, &["invalid-json"][..]),
            ("other", &["invalid-json", "same-run"]),
        ] {
            let stats = edited("time-text.stats", "+RTS", |_| {
                format!("'./Time' '{given}' +RTS {flags}")
            });
            fs::write(&files[1], stats).unwrap();
            Printed::of(&files).assert_fails(faults, "");
        }
    }
}

#[test]
fn two_profiles_show_what_optimisation_did() {
    let report = Printed::of(&[real("caf-O0.prof"), real("caf-O2.prof")]);
    let floated = "caf-O2.prof: MAIN > Main.CAF > Main.step > Main.step.offset, entered 0";
    report.assert_fails(&["stacks-in-one"], floated);
    assert_eq!(report.get("stacks-in-one")["figures"], json!([0, 2]));

    let fewer = text("caf-O0.prof").replace("500001", "500000");
    with(&["caf-O0.prof"], fewer).assert_fails(&["entries"], "repeatedly: 500,001 against 500,000");

    let renamed = text("caf-O0.prof")
        .replace("  step ", "  walk ")
        .replace("\nstep ", "\nwalk ");
    let report = with(&["caf-O0.prof"], renamed);
    report.assert_fails(
        &["stacks-in-one"],
        "Main.advance > Main.walk, entered 500,000 times",
    );
    assert_eq!(report.get("stacks-in-one")["figures"], json!([2, 2]));

    // Text and JSON list different stacks that were never used.
    Printed::of(&[real("time-text.prof"), real("time-json.prof")]).assert_passes();
}

#[test]
fn wrong_heap_profiles_are_found() {
    let check = |content: String| with(&["heap-hc.eventlog"], content);
    let line = "MAIN\t160";
    check(edited("heap-hc.hp", line, |_| "MAIN\t168".into()))
        .assert_fails(&["bands"], "168 bytes in the .hp, but 160");
    check(edited("heap-hc.hp", line, |_| String::new()))
        .assert_fails(&["bands"], "missing from the .hp");
    check(edited("heap-hc.hp", ")main\t", |line| {
        line.replace("main", "mine")
    }))
    .assert_fails(&["bands"], "mine");

    let sample = "END_SAMPLE 0.000000\nBEGIN_SAMPLE 0\nMAIN\t8\nEND_SAMPLE 0";
    let report = check(text("heap-hc.hp").replacen("END_SAMPLE 0.000000", sample, 1));
    report.assert_fails(&["censuses", "bands"], "census 1, with 1 band, is missing");
    assert_eq!(report.get("bands")["notes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_cut_file_is_compared_as_far_as_it_goes() {
    let heap = text("heap-hc.hp");
    for end in (5..heap.len()).step_by(53) {
        with(&["heap-hc.eventlog"], &heap[..end]).assert_passes();
    }
    let half = with(&["heap-hc.eventlog"], &heap[..heap.len() / 2]);
    assert!(
        half.get("censuses")["notes"]
            .to_string()
            .contains("cut short")
    );
    assert!(half.get("bands")["figures"][0].as_u64() > Some(20));

    let log = read(real("heap-hc.eventlog"));
    with(&["heap-hc.hp", "heap-hc.mr"], &log[..log.len() - 1500]).assert_fails(&["undamaged"], "");
    with(&[], &text("time-json.prof")[..9000]).assert_fails(&["readable"], "cut short");
    with(&[], "").assert_fails(&["readable"], "empty");
    with(&[], "hello\n").assert_fails(&["readable"], "no eventlog");
}

#[test]
fn files_are_read_as_people_keep_them() {
    let figures = |report: Printed| -> Vec<Value> {
        let brief = |found: &Value| json!([found["code"], found["verdict"], found["figures"]]);
        report.comparisons().map(brief).collect()
    };
    for (log, name) in [
        ("time-text.eventlog", "time-text.stats"),
        ("time-text.eventlog", "time-text.prof"),
        ("heap-hc.eventlog", "heap-hc.mr"),
        ("heap-hc.eventlog", "heap-hc.hp"),
        ("deep.eventlog.gz", "deep.prof"),
    ] {
        let expected = figures(with(&[log], text(name)));
        assert!(expected.iter().filter(|found| found[1] == "ok").count() >= 2);
        let windows = format!("\u{feff}{}", text(name).replace('\n', "\r\n"));
        let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(figures(with(&[log], windows)), expected, "{name}");
        assert_eq!(figures(with(&[log], wide)), expected, "{name}");
        let returns = text(name).replace('\n', "\r");
        assert_eq!(figures(with(&[log], returns)), expected, "{name}");
        if name.ends_with("stats") || name.ends_with("mr") {
            let report = text(name).split_once('\n').unwrap().1.to_owned();
            let mixed = format!(
                "$ ./other +RTS -s\n{{\"a\": 1}}\nno line end{report}  GC time 9s (9s elapsed)\n"
            );
            assert_eq!(figures(with(&[log], mixed)), expected, "{name}");
        }
    }
}

#[test]
fn different_runs_are_said_to_be_so() {
    for other in [
        "heap-hy.hp",
        "heap-hy.mr",
        "time-json.prof",
        "heap-hT.hp",
        "time-text.stats",
    ] {
        Printed::of(&[real("heap-hc.eventlog"), real(other)])
            .assert_fails(&["same-run"], "different runs");
    }
    let dated = |time: &str| {
        with(
            &["heap-hc.eventlog"],
            text("heap-hc.hp").replace("10:08", time),
        )
    };
    dated("15:53").assert_passes();
    dated("10:15").assert_fails(&["same-run"], "minutes apart");

    let mut command = evlog();
    command
        .arg("crosscheck")
        .args([real("sched.eventlog"), real("caps.eventlog")]);
    command.assert().code(2);
}

#[test]
fn a_report_has_no_private_text() {
    let folder = TempDir::new().unwrap();
    let file = |name: &str, content: &[u8]| {
        fs::write(folder.path().join(name), content).unwrap();
        folder.path().join(name)
    };
    let marked = |name: &str, words: &[&str]| {
        let lines = run("decode -", read(real(name))).text().to_owned();
        let mark = |lines: String, word: &&str| lines.replace(word, &format!("{word}hunter2"));
        file(
            name,
            &run("encode -o -", words.iter().fold(lines, mark)).stdout,
        )
    };
    let command = |line: &str, name: &str| {
        file(
            name,
            edited("time-text.stats", "+RTS", |_| format!("{line} -sfile")).as_bytes(),
        )
    };
    let first = command("app hunter2 +RTS -pohunter2", "first");
    let malformed = text("time-text.stats").replace("0.442s", "hunter2s");
    for (files, note) in [
        (
            [
                marked(
                    "time-json.eventlog",
                    &["collatz", "GHC-9.6.6", "Create thread"],
                ),
                real("time-json.prof"),
            ],
            " > <cost centre ",
        ),
        (
            [marked("heap-hc.eventlog", &["\"main"]), real("heap-hc.hp")],
            " of the log, of ",
        ),
        (
            [
                marked("time-text.eventlog", &["./Time"]),
                real("time-text.stats"),
            ],
            "their programs differ",
        ),
        (
            [first.clone(), command("app other +RTS", "arguments")],
            "their arguments differ",
        ),
        (
            [first, command("app hunter2 +RTS", "flags")],
            "their RTS flags differ",
        ),
        (
            [
                file("malformed", malformed.as_bytes()),
                real("time-text.prof"),
            ],
            "has a malformed number",
        ),
    ] {
        for format in ["human", "json", "folded"] {
            let mut command = evlog();
            command
                .args(["crosscheck", "--format", format])
                .args(&files);
            let output = command.output().unwrap();
            let report = if format == "folded" {
                output.stderr
            } else {
                output.stdout
            };
            let report = String::from_utf8(report).unwrap();
            assert!(
                report.contains(note) && !report.contains("hunter2"),
                "{report}"
            );
        }
    }
    let tree = |files: &[PathBuf]| Printed::of(files).0["tree"].to_string();
    let alone = tree(&[folder.path().join("time-json.eventlog")]);
    assert!(alone.contains(r#""label":"collatzhunter2""#), "{alone}");
    let both = tree(&["time-json.eventlog", "time-json.prof"].map(real));
    assert!(both.contains(r#""label":"collatz""#), "{both}");
}

#[test]
fn a_band_is_named_only_as_the_heap_profile_names_it() {
    let lines = run("decode -", read(real("heap-hc.eventlog")));
    let renamed = lines.text().replace("\"main", "\"hunter2");
    let report = with(&["heap-hc.hp"], run("encode -o -", renamed).stdout);
    report.assert_fails(&["bands"], ")main");
    assert!(!report.0.to_string().contains("hunter2"));
}

/// A log with a tick on each stack, given outermost first.
fn ticks_on(stacks: &[Vec<u32>]) -> Vec<u8> {
    let tick = |(stack, number): (&Vec<u32>, u32)| {
        let mut payload = vec![0; 12];
        payload.push(stack.len() as u8);
        payload.extend(stack.iter().rev().flat_map(|id| id.to_be_bytes()));
        bytes::variable(167, bytes::time(number), &payload)
    };
    let ticks: Vec<_> = stacks.iter().zip(1..).flat_map(tick).collect();
    bytes::log(&[&bytes::block(0xffff, &ticks)])
}

#[test]
fn the_call_tree_has_the_costliest_child_first_and_then_the_earliest() {
    let stacks = [&[7][..], &[5, 2], &[], &[5], &[5, 1], &[3], &[5, 1]].map(<[u32]>::to_vec);
    let done = run("crosscheck - --format json", ticks_on(&stacks));
    let brief = |node: &Value| {
        json!([
            node["depth"],
            node["label"],
            node["ticks"],
            node["inherited_ticks"]
        ])
    };
    let tree = json_lines(&done.stdout)[0]["tree"].take();
    assert_eq!(
        tree.as_array()
            .unwrap()
            .iter()
            .map(brief)
            .collect::<Value>(),
        json!([
            [0, "MAIN", 1, 7],
            [1, "<cost centre 5>", 1, 4],
            [2, "<cost centre 1>", 2, 2],
            [2, "<cost centre 2>", 1, 1],
            [1, "<cost centre 7>", 1, 1],
            [1, "<cost centre 3>", 1, 1],
        ])
    );
}

#[test]
fn a_vast_call_tree_keeps_its_costliest_rows() {
    let mut stacks: Vec<_> = (0..400).map(|id| vec![id; 255]).collect();
    stacks.extend([vec![9], vec![9]]);
    let log = ticks_on(&stacks);
    let done = run("crosscheck -", &log);
    let rows = done.text().lines().skip(2).take(4);
    let rows: Vec<_> = rows.map(|row| row.split("  ").next().unwrap()).collect();
    assert!(
        rows[0].starts_with("MAIN") && rows[1].starts_with(" ..."),
        "{rows:?}"
    );
    assert!(rows[2].starts_with(" <cost centre 9>"), "{rows:?}");
    assert!(
        rows[3].starts_with("left out: 102,000 rows of at most 1 tick,"),
        "{rows:?}"
    );
    let folded = run("crosscheck - --format folded", &log);
    assert_eq!(folded.text().lines().count(), 401);
}
