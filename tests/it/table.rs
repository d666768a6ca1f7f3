//! `evlog table`

use std::fs;

use serde_json::json;

use crate::support::{evlog, json_lines, root};

fn table(arguments: &[&str], status: i32) -> String {
    let output = evlog().arg("table").args(arguments).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}

#[test]
fn an_event_is_found_by_name_or_tag() {
    let printed = table(&["PROF_SAMPLE_COST_CENTRE"], 0);
    assert!(printed.contains("written by postProfSampleCostCentre("));
    assert!(printed.contains("cap    u32    capability   cap->no"));
    for query in [
        "167",
        "EVENT_PROF_SAMPLE_COST_CENTRE",
        "prof-sample-cost-centre",
    ] {
        assert_eq!(table(&[query], 0), printed);
    }
    assert!(table(&["40", "--writer", "mercury-2011"], 0).starts_with("MER_CALLING_MAIN"));
}

#[test]
fn json_gives_a_writers_own_sizes() {
    let printed = table(
        &["STOP_THREAD", "--writer", "ghc-6.12.3", "--format", "json"],
        0,
    );
    let layout = &json_lines(printed.as_bytes())[0]["events"][0]["layouts"][0];
    assert_eq!(
        (&layout["size"], &layout["declared_size"]),
        (&json!(6), &json!(10))
    );
    assert_eq!(layout["fields"][1]["values"]["ThreadBlocked"], 4);
}

#[test]
fn changes_between_releases_are_listed() {
    let expected = "\
From ghc-9.8.1 to ghc-9.10.2:
  changed  event        NONMOVING_HEAP_CENSUS      size 13 -> 14; loses log_block_size u8; gains block_size u16
  added    event        NONMOVING_PRUNED_SEGMENTS  tag 208 (pruned_segments u32, free_segments u32)
  added    enumeration  breakdown                  Era 9
  added    deviation    ipe-length                 postIPE counts";
    let printed = table(&["--since", "ghc-9.8.1", "--writer", "ghc-9.10.2"], 0);
    assert!(printed.starts_with(expected), "{printed}");
    assert_eq!(
        table(&["IPE", "--since", "ghc-9.8.1"], 0).lines().count(),
        2
    );
    assert!(table(&["--since", "ghc-9.12.1"], 0).starts_with("Nothing changed"));
}

#[test]
fn what_is_not_there_is_an_error_that_helps() {
    assert!(table(&["TICKY"], 2).contains("similar: TICKY_COUNTER_DEF"));
    assert!(table(&["IPE", "--writer", "ghc-9.0.2"], 2).contains("it is in GHC 9.2.1 to"));
    assert!(table(&["--writer", "ghc-6.8.2"], 2).contains("older than"));
    assert!(table(&["--writer", "9.6.6"], 2).contains("such as ghc-9.6.6"));
    assert!(table(&["--table", "src"], 2).contains("no .toml file"));
}

#[test]
fn a_table_saved_on_windows_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let text = fs::read_to_string(root().join("tests/toy-writer/table/toy.toml")).unwrap();
    fs::write(
        folder.path().join("toy.toml"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    )
    .unwrap();
    let printed = table(&["--table", folder.path().to_str().unwrap()], 0);
    assert!(printed.contains("WEIGH"));
    assert_eq!(printed, table(&["--table", "tests/toy-writer/table"], 0));
}

/// A folder with a new event, and with GC_END grown by a field.
fn my_events(writers: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let row = |name, tag, size, fields| {
        format!(
            "[[event]]\nname = '{name}'\nsummary = 'Mine.'\nwriters = '{writers}'\ntag = {tag}\nsize = {size}\n\
             description = 'Mine'\nbuffer = 'capability'\nfunction = 'post()'\nfields = [{fields}]\n"
        )
    };
    let words = "{ name = 'words', type = 'u64', meaning = 'number', c = 'n' }";
    let note = format!("{words}, {{ name = 'note', type = 'cstr', meaning = 'number', c = 's' }}");
    let rows = row("STACK_NOTE", 300, "'variable'", &*note) + &row("GC_END", 10, "8", words);
    std::fs::write(
        folder.path().join("mine.toml"),
        format!("format = 1\n{rows}"),
    )
    .unwrap();
    folder
}

#[test]
fn every_command_knows_the_events_of_the_users_table() {
    let folder = my_events("ghc-9.12..");
    let with_table = |arguments: &str, input: &[u8]| {
        let arguments = format!("{arguments} --table {}", folder.path().display());
        let done = crate::support::run(&arguments, input);
        assert_eq!(done.status, 0, "{arguments}: {}", done.stderr);
        done
    };
    let lines = br#"{"event":"GC_START","time":1000,"cap":0}
{"event":"STACK_NOTE","time":2000,"cap":0,"fields":{"words":7,"note":"private"}}
{"event":"GC_END","time":3000,"cap":0,"fields":{"words":9}}"#;
    let log = with_table("encode --writer ghc-9.12.2 -o -", lines).stdout;
    let event = b"\x01\x2c\0\0\0\0\0\0\x07\xd0\0\x10\0\0\0\0\0\0\0\x07private\0";
    assert!(log.windows(event.len()).any(|bytes| bytes == event));

    let shown = with_table("show - --event stack_note,GC_END", &log);
    let words = Vec::from_iter(shown.text().split_whitespace()).join(" ");
    assert_eq!(
        words,
        r#"2000 cap 0 STACK_NOTE words=7 note="private" 3000 cap 0 GC_END words=9"#
    );
    let decoded = with_table("decode -", &log).stdout;
    assert!(with_table("encode -o -", &decoded).stdout == log);
    assert!(with_table("repair - -o -", &log).stdout == log);
    assert!(with_table("explain -", &log).text().contains("STACK_NOTE"));
    assert!(with_table("info -", &log).text().contains("STACK_NOTE"));
    let redacted = with_table("redact - -o -", &log).stdout;
    assert!(redacted.len() == log.len() && !redacted.windows(7).any(|it| it == b"private"));

    let generated = with_table(
        "generate --writer ghc-9.12.2 --event STACK_NOTE,GC_END,44 -o -",
        b"",
    )
    .stdout;
    with_table("check - --deny-warnings", &generated);
    let without = crate::support::run("check -", &generated);
    assert!(without.text().contains("unknown-event") && without.text().contains("surplus-bytes"));
}

#[test]
fn a_row_that_applies_to_no_writer_fails_conform() {
    let folder = my_events("ghc-99.2..");
    let done = crate::support::run(&format!("conform --table {}", folder.path().display()), "");
    assert_eq!(done.status, 1);
    assert!(
        done.text()
            .contains("includes no writer that the table names"),
        "{}",
        done.text()
    );
}
