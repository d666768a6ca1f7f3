//! Every real log: counted as its index says, and written back byte for byte.

use std::path::{Path, PathBuf};

use ghc_evlog::{Reader, Record, Writer};
use serde_json::Value;

use crate::support::{corpus, evlog, index, json_lines, read, run, shared};

/// A log, the number of its events where the index knows it, and whether it is sound.
type Expected = (PathBuf, Option<u64>, bool);

fn corpus_logs() -> Vec<Expected> {
    let rows = index(&corpus(""))
        .into_iter()
        .filter(|row| row["file"].contains(".eventlog"));
    rows.map(|row| {
        (
            corpus(&row["file"]),
            row["recoverable"].parse().ok(),
            ["sound", "lossy"].contains(&&*row["state"]),
        )
    })
    .collect()
}

fn shared_logs() -> Vec<Expected> {
    let ghc = index(&shared("ghc")).into_iter().map(|row| {
        let is_sound = row["framing"].contains("clean");
        // In a corrupt log, the index counts only as far as the damage.
        let events = row["events_excluding_block_markers"]
            .parse()
            .ok()
            .filter(|_| is_sound || !row["framing"].contains("undeclared"));
        (shared("ghc").join(&row["file"]), events, is_sound)
    });
    let public = index(&shared("public"))
        .into_iter()
        .filter(|row| row["file"].ends_with(".eventlog"));
    let public = public.map(|row| {
        (
            shared("public").join(&row["file"]),
            row["events"].parse().ok(),
            row["ending"] == "clean",
        )
    });
    let spliced = index(&shared("spliced")).into_iter().map(|row| {
        (
            shared("spliced").join(&row["file"]),
            row["events_recoverable"].parse().ok(),
            row["file"].contains("silent-loss"),
        )
    });
    ghc.chain(public)
        .chain(spliced)
        .chain([(shared("mercury/threadscope-all-tags.eventlog"), None, true)])
        .collect()
}

fn check_all(logs: &[Expected]) {
    let output = evlog()
        .args(["check", "--format", "json"])
        .args(logs.iter().map(|(path, ..)| path))
        .output()
        .unwrap();
    let reports = json_lines(&output.stdout);
    assert_eq!((output.status.code(), reports.len()), (Some(1), logs.len()));
    for ((path, events, is_sound), report) in logs.iter().zip(reports) {
        let diagnostics = report["diagnostics"].as_array().unwrap();
        let has_errors = diagnostics
            .iter()
            .any(|diagnostic| diagnostic["severity"] == "error");
        assert_eq!(has_errors, !is_sound, "{report}");
        assert!(
            events.is_none_or(|events| report["events"] == events),
            "not {events:?}: {report}"
        );
        if path.ends_with("heap-hi.eventlog") {
            let codes: Vec<&Value> = diagnostics
                .iter()
                .map(|diagnostic| &diagnostic["code"])
                .collect();
            assert_eq!(codes, ["ipe-length"]);
            assert!(
                diagnostics[0]["fault"]
                    .as_str()
                    .unwrap()
                    .contains("postIPE")
            );
        }
    }
}

fn assert_survives_json_lines(path: &Path) {
    let text = evlog().arg("decode").arg(path).output().unwrap().stdout;
    let encoded = run("encode -o -", text);
    assert_eq!(
        (encoded.status, &*encoded.stderr),
        (0, ""),
        "{}",
        path.display()
    );
    assert!(
        encoded.stdout == read(path),
        "{} comes back different",
        path.display()
    );
}

#[test]
fn the_corpus_is_as_its_index_says() {
    check_all(&corpus_logs());
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_logs_are_as_their_indexes_say() {
    check_all(&shared_logs());
}

#[test]
fn the_corpus_survives_json_lines() {
    corpus_logs()
        .iter()
        .for_each(|(path, ..)| assert_survives_json_lines(path));
}

#[test]
#[ignore = "needs ../shared"]
fn every_shared_log_survives_json_lines() {
    let entries = walkdir::WalkDir::new(shared(""))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let is_log = |path: &PathBuf| {
        [".eventlog", ".eventlog.gz"]
            .iter()
            .any(|end| path.to_string_lossy().ends_with(end))
    };
    let logs: Vec<_> = entries.filter(is_log).collect();
    assert!(logs.len() >= shared_logs().len());
    logs.iter()
        .for_each(|path| assert_survives_json_lines(path));
}

#[test]
fn typed_events_are_written_back_as_they_were_read() {
    for (path, ..) in corpus_logs() {
        let log = read(&path);
        let mut reader = Reader::new(&log[..]);
        let mut writer = Writer::new(Vec::new());
        let mut in_block = false;
        while let Some(record) = reader.next_record().transpose() {
            match record {
                // `write_event` writes the true length of an IPE event, and opens a block for any event.
                Ok(Record::Event(event)) if in_block && event.name() != "IPE" => {
                    writer
                        .write_event(event.time(), event.cap(), event.payload())
                        .unwrap();
                }
                Ok(record) => {
                    in_block = matches!(record, Record::BlockStart(_))
                        || (in_block && !matches!(record, Record::BlockEnd(_)));
                    writer.write_record(&record).unwrap();
                }
                Err(_) => {}
            }
        }
        assert!(
            writer.finish().unwrap() == log,
            "{} comes back different",
            path.display()
        );
    }
}
