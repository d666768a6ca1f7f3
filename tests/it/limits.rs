//! Refusals past the limits of `docs/limits.md`, of input that is small until it is unpacked.

use std::io::Write;

use crate::support::{evlog, run};

/// A zstd file of `start`, and then 16 GiB of `byte`, which no command may read to its end.
fn bomb(start: &[u8], byte: u8) -> Vec<u8> {
    let pack = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    [pack(start), pack(&vec![byte; 16 << 20]).repeat(1024)].concat()
}

fn assert_refused(arguments: &str, input: &[u8], status: i32, reason: &str) {
    let refusal = run(arguments, input);
    let said = format!("{}{}", refusal.text(), refusal.stderr);
    assert!(said.contains(reason), "{arguments}: {said}");
    assert_eq!(refusal.status, status, "{arguments}");
}

#[test]
fn an_endless_line_is_refused() {
    let line = bomb(b"{\"event\":\"", b'a');
    assert_refused(
        "encode -o -",
        &line,
        1,
        "line 1: the line is longer than 32 MiB",
    );
}

#[test]
fn endless_blank_lines_are_refused() {
    let reason = "more than 1,000,000 blank lines";
    assert_refused("encode -o -", &bomb(b"", b'\n'), 2, reason);
    assert_refused("crosscheck -", &bomb(b"JOB \"a\"\n", b'\n'), 1, reason);
}

#[test]
fn what_is_no_log_is_not_read_to_its_end() {
    let text = bomb(b"", b'a');
    for command in [
        "check -",
        "explain -",
        "repair - -o -",
        "redact - -o -",
        "shrink - -o - -- true",
    ] {
        assert_refused(command, &text, 1, "not-an-eventlog");
    }
    assert_refused("shrink - -o - -- true", &bomb(b"", 0), 1, "zero-filled");
}

#[test]
fn deeply_nested_json_is_refused() {
    let line = format!("{{\"event\":{}{}}}", "[".repeat(127), "]".repeat(127));
    assert_refused("encode -o -", line.as_bytes(), 1, "recursion limit");
}

#[test]
fn a_zstd_window_past_the_limit_is_not_called_corrupt() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.write_all(b"hdrb").unwrap();
    encoder.flush().unwrap();
    let mut file = encoder.finish().unwrap();
    // The frame's window descriptor: 2 to the power of 10 + 18.
    file[5] = 18 << 3;
    assert_refused("check -", &file, 1, "a window of over 128 MiB");
}

#[test]
fn a_huge_table_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = std::fs::File::create(folder.path().join("huge.toml")).unwrap();
    file.set_len(9 << 20).unwrap();
    let run = evlog()
        .args(["table", "--table"])
        .arg(folder.path())
        .assert();
    let errors = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
    assert!(errors.contains("the limit of 8 MiB"), "{errors}");
    run.code(2);
}

#[test]
fn options_past_their_limits_are_refused() {
    let generate = "generate -o - --writer";
    assert_refused(
        &format!("{generate} ghc-9.6.6 --events 1000001"),
        b"",
        2,
        "1000000",
    );
    assert_refused(
        &format!("{generate} mercury-deep-9 --events 10000001"),
        b"",
        2,
        "10000000",
    );
    assert_refused("explain - --at 0 --context 1001", b"", 2, "1000");
}
