//! `evlog redact` and `evlog shrink`.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::bytes::{block, fixed, log, threads, time, usual_header};
use crate::support::{corpus, errors, evlog, index, json_lines, read, run, shared};

fn redacted(log: &[u8]) -> Vec<u8> {
    let done = run("redact - -o -", log);
    assert!(
        done.status == 0 && !done.stderr.contains("masking has changed"),
        "{}",
        done.stderr
    );
    assert_eq!(done.stdout.len(), log.len());
    done.stdout
}

/// What `strings -n 6` finds after the header. Four bytes of a time can be printable by chance.
fn strings(log: &[u8]) -> HashSet<&[u8]> {
    let data = log.windows(4).position(|marker| marker == b"datb").unwrap() + 4;
    let runs = log[data..].split(|byte| !(b' '..=b'~').contains(byte));
    runs.flat_map(|run| run.windows(6)).collect()
}

/// Every piece of six bytes of the text fields that say something of the program.
fn private_text(log: &[u8]) -> HashSet<Vec<u8>> {
    let mut pieces = HashSet::new();
    let lines = json_lines(&run("decode -", log).stdout);
    for line in &lines {
        let values = line["fields"]
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.values());
        let texts = values
            .flat_map(|value| {
                value
                    .as_array()
                    .map_or(std::slice::from_ref(value), |items| items)
            })
            .filter_map(Value::as_str);
        let texts = texts.filter(|text| text.parse::<u64>().is_err());
        pieces.extend(
            texts
                .flat_map(|text| text.as_bytes().windows(6))
                .map(<[u8]>::to_vec),
        );
    }
    // The runtime's name is kept, and a program's paths may spell its version.
    for line in lines
        .iter()
        .filter(|line| line["event"] == "RTS_IDENTIFIER")
    {
        let identifier = line["fields"]["identifier"].as_str().unwrap();
        identifier
            .as_bytes()
            .windows(6)
            .for_each(|piece| drop(pieces.take(piece)));
    }
    pieces
}

fn assert_redacts(path: &Path) {
    let log = read(path);
    if log.is_empty() {
        return assert_eq!(run("redact - -o -", log).status, 1);
    }
    let masked = redacted(&log);
    let private = private_text(&log);
    let left: Vec<_> = strings(&masked)
        .into_iter()
        .filter(|&piece| private.contains(piece))
        .map(String::from_utf8_lossy)
        .collect();
    // Megabytes of random letters spell some six of a text by chance, but no real text is so short.
    assert!(
        left.len() <= log.len() / 100_000,
        "{}: {left:?}",
        path.display()
    );
    assert_eq!(errors(&masked), errors(&log), "{}", path.display());
}

#[test]
fn nothing_of_the_program_is_left_and_every_fault_is() {
    let rows = index(&corpus("")).into_iter().filter(|row| {
        let name = &row["file"];
        let is_wanted = ["9.10.3/", "8.2.2/", "mercury/", "damaged/"]
            .iter()
            .any(|part| name.contains(part));
        is_wanted && name.contains(".eventlog") && !name.contains("killed-fill")
    });
    rows.for_each(|row| assert_redacts(&corpus(&row["file"])));
}

#[test]
#[ignore = "needs ../shared and ghc-events"]
fn ghc_events_reads_a_redacted_log_if_it_read_the_original() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let lines_shown = |log: &[u8]| {
        std::fs::write(&file, log).unwrap();
        let shown = Command::new("ghc-events")
            .arg("show")
            .arg(file.path())
            .output()
            .expect("ghc-events is installed");
        let lines = shown.stdout.split(|&byte| byte == b'\n');
        let is_event = |line: &&[u8]| {
            String::from_utf8_lossy(line)
                .split_once(": ")
                .is_some_and(|(time, _)| time.trim().parse::<u64>().is_ok())
        };
        shown
            .status
            .success()
            .then(|| lines.filter(is_event).count())
    };
    for folder in ["ghc", "public"] {
        let paths = index(&shared(folder))
            .into_iter()
            .map(|row| shared(folder).join(&row["file"]));
        for path in paths.filter(|path| {
            path.extension().unwrap() == "eventlog" && (1..200_000).contains(&read(path).len())
        }) {
            assert_redacts(&path);
            let before = lines_shown(&read(&path));
            assert!(
                before.is_none() || lines_shown(&redacted(&read(&path))) == before,
                "{}",
                path.display()
            );
        }
    }
}

#[test]
fn names_stay_equal_and_numbers_that_identify_do_not() {
    let log = read(corpus("ghc-9.6.6/heap-hi.eventlog"));
    let column = |log: &[u8], event: &str, field: &str| -> Vec<String> {
        let lines = json_lines(&run("decode -", log).stdout);
        lines
            .iter()
            .filter(|line| line["event"] == event)
            .map(|line| line["fields"][field].to_string())
            .collect()
    };
    let (once, again) = (redacted(&log), redacted(&log));
    let (before, after) = (
        column(&log, "IPE", "location"),
        column(&once, "IPE", "location"),
    );
    let first_equal = |names: &[String]| -> Vec<_> {
        names
            .iter()
            .map(|name| names.iter().position(|other| other == name))
            .collect()
    };
    assert_eq!(first_equal(&before), first_equal(&after));
    assert_ne!(after, column(&again, "IPE", "location"));
    assert_eq!(
        column(&once, "IPE", "closure_type"),
        column(&log, "IPE", "closure_type")
    );
    for (event, field) in [
        ("OSPROCESS_PID", "pid"),
        ("OSPROCESS_PPID", "pid"),
        ("TASK_CREATE", "kernel_thread"),
        ("WALL_CLOCK_TIME", "seconds"),
    ] {
        assert_ne!(column(&once, event, field), column(&log, event, field));
    }
}

#[test]
fn text_in_damaged_stretches_is_masked() {
    let log = read(corpus("ghc-9.6.6/heap-hi.eventlog"));
    let private = private_text(&log);
    let name = log.windows(8).position(|text| text == b"Heap.hs:").unwrap();
    for at in (name - 80..name + 20).step_by(3) {
        for damaged in [
            log[..at].to_vec(),
            [&log[..at], &log[at + 7..]].concat(),
            [&log[..at], b"\xee\xee", &log[at..]].concat(),
        ] {
            let masked = run("redact - -o -", &damaged).stdout;
            let left: Vec<_> = strings(&masked)
                .into_iter()
                .filter(|&piece| private.contains(piece))
                .map(String::from_utf8_lossy)
                .collect();
            assert_eq!(left, [""; 0], "damage at {at}");
        }
    }
}

#[test]
fn text_that_frames_as_numbers_is_masked_and_a_headless_log_refused() {
    let spilled = log(&[&block(
        0,
        &[fixed(2, time(1), b"hunter2pwd"), threads(2..=9)].concat(),
    )]);
    assert!(!redacted(&spilled).windows(7).any(|text| text == b"hunter2"));
    let refused = run("redact - -o -", &spilled[usual_header().len()..]);
    assert_eq!((refused.status, refused.stdout.len()), (1, 0));
}

/// Runs `evlog shrink` with a shell command, in which `$0` is `evlog` and `$1` the log.
#[cfg(unix)]
fn shrink(file: &str, options: &[&str], script: &str) -> std::process::Output {
    let mut command = evlog();
    command.args(["shrink", file, "-o", "-"]).args(options);
    command
        .args(["--", "sh", "-c", script, env!("CARGO_BIN_EXE_evlog"), "{}"])
        .output()
        .unwrap()
}

#[test]
#[cfg(unix)]
fn shrinking_goes_down_to_the_bytes_that_matter() {
    let script = r#""$0" show "$1" | grep 'label=.*OMan' && exit 3"#;
    let small = shrink(
        "corpus/ghc-9.6.6/caps.eventlog",
        &["--match", "THREAD_LABEL"],
        script,
    )
    .stdout;
    let shown = run("show -", &small);
    assert!(
        shown.status == 0
            && shown.text().lines().count() == 1
            && shown.text().ends_with("label=\"OMan\"\n"),
        "{}",
        shown.text()
    );
    // Two declarations, a block marker, the event and the end.
    assert_eq!(small.len(), 20 + 2 * 20 + 24 + 20 + 2);
}

#[test]
#[cfg(unix)]
fn shrinking_keeps_a_splice_and_can_redact_it() {
    let file = "corpus/damaged/ghc-9.6.6-tick-race.eventlog.gz";
    let small = shrink(
        file,
        &["--redact", "--match", "spliced-event"],
        r#""$0" check "$1""#,
    )
    .stdout;
    assert!(
        small.len() < 200 && errors(&small).1[0].0 == "spliced-event",
        "{} bytes",
        small.len()
    );
}

#[test]
#[cfg(unix)]
fn shrink_refuses_what_it_cannot_keep() {
    let refusals: [(&[&str], &str, &str); 4] = [
        (&[], "true", "the command passes"),
        (&[], "no-such-program", "cannot run a program"),
        (
            &["--match", "absent"],
            "echo other; exit 1",
            "does not fit --match; its last line is: other",
        ),
        (
            &["--redact"],
            r#"! grep -q IOManager "$1""#,
            "does not survive redaction",
        ),
    ];
    for (options, script, words) in refusals {
        let refused = shrink("corpus/ghc-9.6.6/caps.eventlog", options, script);
        assert!(
            String::from_utf8_lossy(&refused.stderr).contains(words),
            "{refused:?}"
        );
        assert_eq!((refused.status.code(), refused.stdout.len()), (Some(2), 0));
    }
}

#[test]
#[cfg(unix)]
fn an_interrupt_keeps_the_best_log_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("small.eventlog");
    // Fails on any log with a label, and interrupts `evlog` once the output is less than half the size.
    let script = r#"test -f "$2" && test "$(wc -c < "$2")" -lt 5000 && kill -INT $PPID && sleep 30; ! grep -q IOManager "$1""#;
    let mut command = evlog();
    command
        .args(["shrink", "corpus/ghc-9.6.6/caps.eventlog", "-o"])
        .arg(&output);
    command
        .args(["--", "sh", "-c", script, "sh", "{}"])
        .arg(&output)
        .assert()
        .code(130);
    assert!(read(&output).len() < 5000 && errors(&read(&output)).1.is_empty());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[ignore = "needs ghc-events"]
fn the_tick_race_shrinks_under_ghc_events() {
    let mut command = evlog();
    command.args([
        "shrink",
        "corpus/damaged/ghc-9.6.6-tick-race.eventlog.gz",
        "-o",
        "-",
        "--match",
        r"Index \(9216\)",
    ]);
    let small = command
        .args(["--", "ghc-events", "show", "{}"])
        .output()
        .unwrap()
        .stdout;
    assert!(
        small.len() < 500 && errors(&small).1[0].0 == "spliced-event",
        "{} bytes",
        small.len()
    );
}
