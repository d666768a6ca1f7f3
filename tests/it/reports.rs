//! `check` and `crosscheck` on the profiles and reports that people send in.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{corpus, evlog, json_lines, read, root, run, shared};

fn text(path: PathBuf) -> String {
    String::from_utf8(read(path)).unwrap()
}

fn report(name: &str) -> String {
    text(root().join("tests/reports").join(name))
}

fn real(name: &str) -> String {
    text(corpus("ghc-9.0.2").join(name))
}

/// A sound text profile of 16 stacks on 33 lines.
fn profile() -> String {
    report("apostrophe.prof")
}

#[track_caller]
fn replaced(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "{from}");
    text.replace(from, to)
}

/// `check` finds exactly these codes at these lines. Returns what it prints for a person.
#[track_caller]
fn assert_finds(file: impl AsRef<[u8]>, expected: &[(&str, u64)]) -> String {
    let done = run("check - --format json", &file);
    let all = json_lines(&done.stdout)[0]["diagnostics"].take();
    let all = all.as_array().unwrap();
    let found: Value = all
        .iter()
        .map(|it| json!([it["code"], it["line"]]))
        .collect();
    assert_eq!(found, json!(expected), "{all:?}");
    let fails = all.iter().any(|it| it["severity"] == "error");
    assert_eq!(done.status, i32::from(fails));
    assert_eq!(run("crosscheck -", &file).status, done.status);
    run("check -", file).text().into()
}

/// The comparisons of `crosscheck`.
fn crosscheck(files: &[&[u8]]) -> Vec<Value> {
    let (folder, mut command) = (TempDir::new().unwrap(), evlog());
    command.args(["crosscheck", "--format", "json"]);
    for (number, file) in files.iter().enumerate() {
        let path = folder.path().join(number.to_string());
        fs::write(&path, file).unwrap();
        command.arg(path);
    }
    let printed = json_lines(&command.output().unwrap().stdout).remove(0);
    printed["comparisons"].as_array().unwrap().clone()
}

fn with<'a>(comparisons: &'a [Value], verdict: &str) -> Vec<&'a str> {
    let found = comparisons.iter().filter(|it| it["verdict"] == verdict);
    found.map(|it| it["code"].as_str().unwrap()).collect()
}

fn get<'a>(comparisons: &'a [Value], code: &str) -> &'a Value {
    comparisons.iter().find(|it| it["code"] == code).unwrap()
}

fn folded(profile: &str) -> String {
    run("crosscheck - --format folded", profile).text().into()
}

/// What is left when `new` is written over `old`.
fn over(new: &str, old: &str) -> String {
    format!("{new}{}", &old[new.len()..])
}

#[test]
fn check_takes_every_text_file_of_a_run() {
    for (name, format, contents) in [
        ("time-text.prof", "prof", "stacks and 424 ticks"),
        ("time-json.prof", "prof", "stacks and 688 ticks"),
        ("heap-hc.hp", "hp", "a heap profile of 9 censuses"),
        ("heap-hr.prof", "retainers", "retainer sets"),
        ("sched.stats", "stats", "1 report"),
        ("sched-single.mr", "stats", "1 report"),
    ] {
        let file = read(corpus("ghc-9.6.6").join(name));
        assert!(assert_finds(&file, &[]).contains(contents), "{name}");
        let checked = json_lines(&run("check - --format json", file).stdout);
        assert_eq!(checked[0]["format"], format);
    }
    let output = "the program's own output\n".repeat(20_000);
    assert_finds(output + &real("sched.stats"), &[]);
}

#[test]
fn a_contradiction_has_its_line() {
    let edited = |from, to| replaced(&profile(), from, to);
    assert_finds(edited("0.12 secs", "0.33 secs"), &[("profile-time", 5)]);
    assert_finds(edited("511,928", "511,936"), &[("profile-bytes", 6)]);
    assert_finds(
        edited("63.8   73.1    148", "13.8   73.1    148").replace("73.1    13.8", "73.1    63.8"),
        &[("profile-summary", 10)],
    );
    assert_finds(
        edited("0.0    33.2", "0.0    33.5"),
        &[("inherited-cost", 28)],
    );
    let negative = read(corpus("ghc-8.2.2/negmut.stats"));
    let line_of = |word| {
        let lines = str::from_utf8(&negative).unwrap().lines();
        1 + lines
            .take_while(|line| !line.trim().starts_with(word))
            .count() as u64
    };
    let expected = [
        ("negative-time", line_of("EXIT")),
        ("elapsed-time-sum", line_of("Total")),
    ];
    assert_finds(&negative, &expected);
}

#[test]
fn an_overflow_of_the_total_time_is_a_known_deviation() {
    let five = report("five-capabilities.prof");
    let said = assert_finds(&five, &[("total-time-overflow", 5)]);
    assert!(said.contains("0.33 s is printed for a true time of 0.05 s"));
    assert_eq!(run("crosscheck - --format folded", &five).status, 0);
    assert_finds(replaced(&five, "0.33 secs", "0.05 secs"), &[]);
    assert_finds(
        replaced(&five, "0.33 secs", "0.43 secs"),
        &[("profile-time", 5)],
    );

    // 372 ticks of 1 ms, divided by 8,000,000,000 - 2^32 ns.
    let eight = replaced(&real("time-json.prof"), " 0.19,", " 0.10,");
    let eight = replaced(&eight, "capabilities\": 2", "capabilities\": 8");
    let said = assert_finds(eight, &[("total-time-overflow", 7)]);
    assert!(said.contains("0.10 s is printed for a true time of 0.05 s"));
    // By 5,000,000,000 - 2^32 ns, after the program has added capabilities.
    let grown = replaced(&real("time-json.prof"), " 0.19,", " 0.53,");
    assert!(assert_finds(grown, &[("total-time-overflow", 7)]).contains("with 5 capabilities"));
}

#[test]
fn a_log_settles_how_many_capabilities_a_json_profile_had() {
    let log = read(corpus("ghc-9.0.2/time-json.eventlog"));
    // The run had two throughout. These are the times of five, which overflow, and of four.
    for time in [" 0.53,", " 0.09,"] {
        let wrong = replaced(&real("time-json.prof"), " 0.19,", time);
        let comparisons = crosscheck(&[&log, wrong.as_bytes()]);
        assert_eq!(with(&comparisons, "contradiction"), ["profile-time"]);
    }
}

#[test]
fn a_label_may_be_empty_or_have_spaces() {
    assert_finds(report("empty-label.prof"), &[]);
    assert!(folded(&report("empty-label.prof")).ends_with("MAIN;Main.main;Main.;Main.fib 77\n"));
    for profile in [profile(), report("ticks-of-20-ms.prof")] {
        for label in ["fib", "onCap0", "onCap1", "collatz", "main.\\"] {
            for new in ["", "a b"] {
                let renamed = replaced(&profile, label, &format!("{new:0$}", label.len()));
                assert_finds(&renamed, &[]);
                assert_eq!(folded(&renamed), folded(&profile).replace(label, new));
            }
        }
    }
}

#[test]
fn children_without_costs_leave_no_room_for_a_stack_without_a_label() {
    let row = |label: &str, id: u32, own: &str, all: &str| {
        format!("{label:12} Main   {id:6}           1  {own:>5}    0.0   {all:>5}    0.0\n")
    };
    let mut file = "\tFri Dec 25 10:09 2026 Time and Allocation Profiling Report  (Final)\n\
        \ttotal time  = 1.00 secs   (1000 ticks @ 1000 us, 1 processor)\n\
        \ttotal alloc = 0 bytes\n\
        COST CENTRE  MODULE    no.     entries  %time %alloc   %time %alloc\n"
        .to_owned();
    file += &(row("main", 1, "0.0", "100.0") + &row(" busy", 2, "99.7", "99.7"));
    file.extend((3..20).map(|id| row("  idle", id, "0.0", "0.0")));
    assert_finds(file + &row("", 20, "0.3", "0.3"), &[]);
}

#[test]
fn cells_that_run_together_are_told_apart() {
    let entries = |one: &str, two: &str| {
        assert_finds(one, &[]);
        let comparisons = crosscheck(&[one.as_bytes(), two.as_bytes()]);
        assert_eq!(get(&comparisons, "stacks-in-one")["verdict"], "ok");
        get(&comparisons, "entries")["notes"].clone()
    };
    assert_eq!(
        entries(&report("columns-run-together.prof"), &profile()),
        json!(["MAIN > Main.main > Main.onCap0 > Main.fib: 43,566,170,000 against 4,356,617"])
    );
    // Up to GHC 7.10, an id of six digits touches the longest module, which may end in a digit.
    let old = report("ticks-of-20-ms.prof");
    let old = replaced(
        &old,
        "GHC.IO.Encoding.Iconv 231",
        "GHC.IO.Encoding.UTF8  231",
    );
    let old = old
        .replace("no. ", "  no. ")
        .replace("UTF8  231 ", "UTF8    231 ");
    let touching = replaced(&old, "Encoding.UTF8    231", "Encodings.UTF8100231");
    let apart = replaced(&old, "Encoding.UTF8    231", "Encodings.UTF8   231");
    assert_eq!(entries(&touching, &apart), json!([]));
}

#[test]
fn profiles_from_before_7_4_are_read() {
    let old = report("ticks-of-20-ms.prof");
    assert!(assert_finds(&old, &[]).contains("16 stacks and 232 ticks"));
    let comparisons = crosscheck(&[old.as_bytes()]);
    assert_eq!(
        get(&comparisons, "profile-time")["figures"],
        json!([4.64, 4.64])
    );
    assert_eq!(folded(&old), folded(&profile()));

    // `-pa` listed GC without counting it, and the summary's bytes were once words.
    let gc = " GC          GC                    126           0    4.3    0.0     0.0    0.0     10         0\n";
    assert_finds(old.clone() + gc, &[]);
    assert_finds(old.replacen("4166416", " 520802", 1), &[]);
    assert_finds(
        profile().replacen("4166416", " 520802", 1),
        &[("profile-summary", 12)],
    );
}

#[test]
fn any_argument_leaves_the_files_of_one_run_together() {
    let is_one_run = |files: &[&String]| {
        let files = Vec::from_iter(files.iter().map(|file| file.as_bytes()));
        let comparisons = crosscheck(&files);
        let failed = with(&comparisons, "contradiction");
        assert!(failed.iter().all(|&code| code == "same-run"), "{failed:?}");
        failed.is_empty()
    };
    let [stats, other_stats] = ["apostrophe.stats", "line-break.stats"].map(report);
    assert!(is_one_run(&[&profile(), &stats]));
    assert!(is_one_run(&[&report("line-break.prof"), &other_stats]));
    assert!(!is_one_run(&[&profile(), &other_stats]));

    let job = "Heap 40 +RTS -l -hc -i0.01 -L200 -sout.stats";
    let flags = "+RTS -l-agu -A16m -N2 -P -sout.stats";
    let like_the_text = "a\ntotal time\nCOST CENTRE\nVALUE_UNIT\nb";
    for argument in ["it's", "'", "a\n\n'b'\nc", "\"x\" \\", "a\n", like_the_text] {
        let quoted = replaced(&stats, r"it'\''s", &argument.replace('\'', r"'\''"));
        let unquoted = replaced(
            &stats,
            stats.lines().next().unwrap(),
            &format!("./Time {argument} {flags}"),
        );
        let profile = replaced(&profile(), "it's", argument);
        let command = format!("Time {} {flags}", argument.replace('"', "\"\""));
        let heap = replaced(&real("heap-hc-stats.hp"), job, &command);
        assert!(is_one_run(&[&quoted, &profile, &heap]), "{argument}");
        assert!(is_one_run(&[&unquoted, &profile, &heap]), "{argument}");
        assert!(!is_one_run(&[&other_stats, &heap]), "{argument}");

        // As GHC 8.10 and 9.0 write it, with a quote that makes both invalid.
        let argument = format!("{argument}\\w\"");
        let escaped = argument.replace('\\', r"\\").replace('\n', r"\n");
        for written in [&argument, &escaped] {
            let json = replaced(
                &real("time-json.prof"),
                "Time\"]",
                &format!("Time\", \"{written}\"]"),
            );
            let quoted = format!("Time' '{}'", argument.replace('\'', r"'\''"));
            let stats = replaced(&real("time-json.mr"), "Time'", &quoted);
            let comparisons = crosscheck(&[json.as_bytes(), stats.as_bytes()]);
            assert_eq!(
                with(&comparisons, "contradiction"),
                ["invalid-json"],
                "{written}"
            );
        }
    }
}

#[test]
fn a_windows_path_that_is_valid_json_by_chance_is_still_a_path() {
    let json = replaced(
        &real("time-json.prof"),
        "Time\"]",
        r#"Time", "C:\new\table"]"#,
    );
    assert_finds(&json, &[]);
    for (argument, failed) in [(r"C:\new\table", &[][..]), (r"C:\new\chair", &["same-run"])] {
        let stats = replaced(
            &real("time-json.mr"),
            "Time'",
            &format!("Time' '{argument}'"),
        );
        let comparisons = crosscheck(&[json.as_bytes(), stats.as_bytes()]);
        assert_eq!(with(&comparisons, "contradiction"), failed);
    }
}

#[test]
fn invalid_json_is_read_and_laid_at_the_right_door() {
    let sound = real("time-json.prof");
    let with_argument = |text: &str| replaced(&sound, "Time\"]", &format!("Time\", \"{text}\"]"));
    let label = |new: &str| replaced(&sound, "\"fib\"", &format!("\"{new}\""));
    for (file, code, line) in [
        (with_argument("say \"hello\""), "invalid-json", 3),
        (with_argument(r"C:\work\"), "invalid-json", 3),
        (with_argument("two\nlines\n"), "invalid-json", 3),
        (
            replaced(&sound, "\"Time\"", "\"Ti\"me\""),
            "invalid-json",
            2,
        ),
        (
            replaced(&sound, "Time.hs", r"src\Time.hs"),
            "invalid-json",
            12,
        ),
        (replaced(&sound, " 0.19,", " 0,19,"), "decimal-comma", 7),
    ] {
        assert!(serde_json::from_str::<Value>(&file).is_err());
        assert!(assert_finds(&file, &[(code, line)]).contains("GHC wrote"));
        assert_eq!(folded(&file), folded(&sound));
    }
    assert_finds(label("f\"b"), &[("invalid-json", 12)]);
    assert_eq!(
        folded(&label(r#"f"b\\"#)),
        folded(&sound).replace("fib", "f\"b\\")
    );
    let latin1 = label("f\u{e9}")
        .chars()
        .map(|it| it as u8)
        .collect::<Vec<_>>();
    assert!(assert_finds(latin1, &[("invalid-json", 12)]).contains("not UTF-8"));

    assert_finds(with_argument(r#"say \"hello\"\n"#), &[]);
    assert_eq!(
        folded(&label(r"\u00e9")),
        folded(&sound).replace("fib", "\u{e9}")
    );
    assert_finds(replaced(&sound, " 0.19,", " 1.9e-1,"), &[]);
    let edited = assert_finds(replaced(&sound, "372,", "372"), &[("unreadable-text", 9)]);
    assert!(edited.contains("not by a known fault of GHC"));
}

#[test]
fn the_times_of_a_heap_profile_are_compared() {
    let log = read(corpus("ghc-9.0.2/heap-hc-stats.eventlog"));
    let against_log = |heap: &str, failed: &[&str]| {
        let comparisons = crosscheck(&[&log, heap.as_bytes()]);
        assert_eq!(with(&comparisons, "contradiction"), failed);
        assert_eq!(get(&comparisons, "bands")["figures"], json!([72, 72]));
    };
    let sound = real("heap-hc-stats.hp");
    against_log(&sound, &[]);

    assert_finds(report("decimal-comma.hp"), &[("decimal-comma", 5)]);
    against_log(&report("decimal-comma.hp"), &["decimal-comma"]);
    assert_finds(report("other-times.hp"), &[]);
    against_log(&report("other-times.hp"), &["census-times"]);
    let later = sound.replace("SAMPLE 0.", "SAMPLE 1.");
    against_log(&later, &["census-times"]);
    let hundredth = sound.replace("SAMPLE 0.", "SAMPLE 0.00");
    let comparisons = crosscheck(&[&log, hundredth.as_bytes()]);
    assert_eq!(with(&comparisons, "warning"), ["census-times"]);

    let said = assert_finds(report("last-sample-early.hp"), &[("sample-order", 95)]);
    assert!(said.contains("time falls at the last sample"));
    let said = assert_finds(
        replaced(&sound, "0.016543", "0.006543"),
        &[("sample-order", 18)],
    );
    assert!(said.contains("from 0.010166 s to 0.006543 s") && !said.contains("last sample"));
    // A filter leaves censuses empty, like the sample that ends a run.
    let empty =
        ["0.0", "0.2", "0.4", "0.3"].map(|it| format!("BEGIN_SAMPLE {it}\nEND_SAMPLE {it}\n"));
    let header = &sound[..sound.find("BEGIN_SAMPLE").unwrap()];
    assert_finds(header.to_owned() + &empty.concat(), &[("sample-order", 11)]);
    let ends_later = replaced(&sound, "END_SAMPLE 0.010166", "END_SAMPLE 0.010167");
    assert_finds(ends_later, &[("sample-order", 17)]);
}

#[test]
fn safe_foreign_calls_may_use_more_time_than_the_capabilities() {
    let decoded = run("decode -", read(corpus("ghc-9.0.2/heap-hc-stats.eventlog")));
    let decoded = decoded.text();
    let line = |event: &str| decoded.lines().find(|line| line.contains(event)).unwrap();
    let (create, delete) = (line("TASK_CREATE"), line("TASK_DELETE"));
    // A hundred times the CPU time takes a hundred threads at once.
    for (tasks, failed) in [
        (format!("{create}\n"), &[][..]),
        (format!("{create}\n{delete}\n"), &["census-times"]),
    ] {
        let edited = replaced(decoded, create, &(tasks.repeat(110) + create));
        let log = run("encode -o -", edited).stdout;
        let comparisons = crosscheck(&[&log, report("other-times.hp").as_bytes()]);
        assert_eq!(with(&comparisons, "contradiction"), failed);
    }
}

#[test]
fn the_tail_of_an_older_file_is_named_wherever_it_starts() {
    let said = assert_finds(report("stale-tail.hp"), &[("stale-tail", 51)]);
    assert!(said.contains("6 censuses and 30 bands"));

    let json = real("time-json.prof");
    let deep = text(corpus("ghc-9.6.6/deep.prof"));
    let after = |file: &str| file.lines().count() as u64 + 1;
    for new in [profile(), json] {
        assert_finds(over(&new, &deep), &[("stale-tail", after(&new))]);
        assert_eq!(folded(&over(&new, &deep)), folded(&new));
    }
    // The older file is of the same program, so its rows are alike.
    for new in [
        profile(),
        report("ticks-of-20-ms.prof"),
        real("heap-hc-stats.hp"),
    ] {
        let third_last = new.lines().nth_back(3).unwrap();
        let from = new.rfind(third_last).unwrap();
        for start in (from..from + third_last.len()).step_by(3) {
            assert_finds(new.clone() + &new[start..], &[("stale-tail", after(&new))]);
        }
    }
    // The tail starts in a row's indentation, so that the rest reads as a stack without costs.
    for new in [profile(), report("ticks-of-20-ms.prof")] {
        let row = new.lines().find(|row| row.contains("Iconv")).unwrap();
        let row = replaced(row, "231", "999");
        for tail in [
            format!("  {row}\n"),
            row.replace(" CAF      ", "       CAF") + "\n",
        ] {
            assert_finds(new.clone() + &tail, &[("stale-tail", after(&new))]);
        }
    }
    let heap = real("heap-hc-stats.hp");
    assert_finds(heap.clone() + "MAIN\t16", &[("stale-tail", after(&heap))]);
    let sample = heap.find("BEGIN_SAMPLE 0.016543").unwrap();
    assert_finds(
        heap.clone() + &heap[sample..],
        &[("stale-tail", after(&heap))],
    );
}

#[test]
fn other_damage_is_not_called_a_stale_tail() {
    let says = |file: &str, code, line, words| {
        let said = assert_finds(file, &[(code, line)]);
        assert!(said.contains(words), "{said}");
    };
    let (whole, unreadable) = (profile(), "unreadable-text");
    says(
        &replaced(&whole, "4356617", "43x6617"),
        unreadable,
        31,
        "no row",
    );
    says(&whole[..whole.len() - 30], unreadable, 33, "cut short");
    let rows = &whole[..whole.rfind("   collatz").unwrap()];
    let said = run("check -", rows).text().to_owned();
    assert!(
        said.contains("the stacks have 84; is the file cut short?"),
        "{said}"
    );
    assert!(
        said.contains("from its children; is the file cut short?"),
        "{said}"
    );
    let json = replaced(&real("time-json.prof"), "372,", "373,");
    assert!(!assert_finds(json, &[("profile-ticks", 8)]).contains("cut short?"));
    says(&whole.repeat(2), unreadable, 34, "a second profile");
    assert_finds(whole + "\nRetainer sets created during profiling:\n", &[]);

    let heap = real("heap-hc-stats.hp");
    says(
        &heap.replacen("\t160", "\t16o", 1),
        unreadable,
        11,
        "neither a band",
    );
    says(
        &heap[..heap.find("MAIN").unwrap()],
        "unfinished-text",
        10,
        "cut short",
    );
    let stats = real("sched.stats");
    let cut = &stats[..stats.find("  EXIT").unwrap()];
    says(
        cut,
        "unfinished-text",
        cut.lines().count() as u64,
        "cut short",
    );

    for command in ["check -", "crosscheck -"] {
        let empty = run(command, "");
        assert!(empty.status == 1 && empty.text().contains("was killed or is still going"));
    }
}

#[test]
fn the_one_line_report_is_read() {
    let (line, log) = (
        report("one-line.stats"),
        read(corpus("ghc-9.0.2/sched-single.eventlog")),
    );
    for report in [
        line.clone(),
        format!("no line end{}", line.replace("0.00", "0,00")),
    ] {
        assert_finds(&report, &[]);
        let comparisons = crosscheck(&[&log, report.as_bytes()]);
        let agreed = ["negative-time", "collections", "bytes-allocated", "gc-time"];
        assert_eq!(with(&comparisons, "ok"), agreed);
    }
    let wrong = replaced(&line, "3 GCs", "4 GCs").replace("GC (0.001", "GC (0.003");
    let comparisons = crosscheck(&[&log, wrong.as_bytes()]);
    assert_eq!(
        with(&comparisons, "contradiction"),
        ["collections", "gc-time"]
    );
    assert_finds(
        replaced(&line, "(0.008", "(-0.008"),
        &[("negative-time", 1)],
    );
    assert_finds(&line[..100], &[("unreadable-text", 1)]);
}

#[test]
fn text_from_a_web_page_or_a_terminal_reads_the_same() {
    for file in [
        profile(),
        report("one-line.stats"),
        real("heap-hc-stats.hp"),
    ] {
        let expected = assert_finds(&file, &[]);
        let coloured = file
            .lines()
            .map(|line| format!("\x1b[1;31m{line}\x1b[0m\n"));
        assert_eq!(assert_finds(String::from_iter(coloured), &[]), expected);
        assert_eq!(assert_finds(file.replace(' ', "\u{a0}"), &[]), expected);
        assert_eq!(assert_finds(file.replace('\t', "    "), &[]), expected);
        assert_eq!(assert_finds(format!("```text\n{file}```\n"), &[]), expected);
    }
}

#[test]
fn a_log_with_the_first_grammar_is_named_for_what_it_is() {
    let log = read(root().join("tests/reports/first-grammar.eventlog"));
    let code = |log: &[u8]| crate::support::errors(log).1;
    assert_eq!(code(&log), [("first-grammar".into(), 0)]);
    assert!(run("check -", &log).text().contains("before 17 March 2009"));
    assert_eq!(run("redact - -o -", &log).stdout, b"");
    let mut damaged = log;
    damaged[36] = b'x';
    assert_ne!(code(&damaged)[0].0, "first-grammar");
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_reports_that_are_too_large_to_keep_fail_at_their_lines() {
    for (name, code, line) in [
        ("json-quote.prof", "invalid-json", 3),
        ("json-backslash.prof", "invalid-json", 3),
        ("json-decimal-comma.prof", "decimal-comma", 7),
        ("stale-tail.prof", "stale-tail", 34),
    ] {
        assert_finds(read(shared("reports").join(name)), &[(code, line)]);
    }
}
