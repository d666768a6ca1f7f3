//! The text form: what `decode` prints, and what `encode` takes and refuses.

use std::fs;

use crate::support::bytes::*;
use crate::support::{corpus, errors, evlog, read, run};

fn encoded(text: &str) -> Vec<u8> {
    let done = run("encode -o -", text);
    assert_eq!(done.status, 0, "{}", done.stderr);
    done.stdout
}

/// Every kind of line of version 1. Later releases have to go on reading this.
const VERSION_1: &str = r#"{"version":1,"format":"eventlog"}
{"record":"header","declarations":[{"tag":2,"size":10,"description":"what"},{"tag":18,"size":14,"description":"what"},{"tag":19,"size":null,"description":"what"},{"tag":167,"size":null,"description":"what"},{"tag":169,"size":null,"description":"what"},{"tag":300,"size":2,"description":"what"}]}
{"record":"block_start","time":1000000000,"end_time":1100000000,"cap":1}
{"event":"STOP_THREAD","tag":2,"time":1000001000,"cap":1,"fields":{"thread":7,"status":"BlockedOnMsgThrowTo","info":0}}
{"event":"USER_MSG","tag":19,"time":1000002000,"cap":1,"fields":{"message":{"hex":"61ff"}}}
{"event":"UNKNOWN","tag":300,"time":1000003000,"cap":1,"fields":{"payload":{"hex":"6869"}}}
{"record":"block_end","cap":1}
{"record":"block_start","time":1000000000,"end_time":1100000000,"cap":null}
{"event":"PROF_SAMPLE_COST_CENTRE","tag":167,"time":1000004000,"cap":null,"fields":{"cap":1,"tick":"9007199254740992","stack":[3,2]},"surplus":"ee"}
{"event":"IPE","tag":169,"time":1000005000,"cap":null,"fields":{"info_table":9007199254740991,"table_name":"é\n","closure_type":"1","type_desc":"","label":"","module":"","location":""},"length_error":1}
{"record":"undecodable","hex":"001300"}
{"record":"block_end","cap":null,"size_error":10}
{"record":"cut"}
"#;

fn version_1_bytes() -> Vec<u8> {
    let header = header(&[
        (2, 10),
        (18, 14),
        (19, VARIABLE),
        (167, VARIABLE),
        (169, VARIABLE),
        (300, 2),
    ]);
    let first = [
        fixed(2, time(1), b"\0\0\0\x07\0\x12\0\0\0\0"),
        variable(19, time(2), b"a\xff"),
        fixed(300, time(3), b"hi"),
    ];
    let second = [
        variable(
            167,
            time(4),
            b"\0\0\0\x01\0\x20\0\0\0\0\0\0\x02\0\0\0\x03\0\0\0\x02\xee",
        ),
        fixed(
            169,
            time(5),
            b"\0\x13\0\x1f\xff\xff\xff\xff\xff\xff\xc3\xa9\n\x001\0\0\0\0\0",
        ),
        variable(19, time(6), b"x"),
    ];
    let whole = [
        header,
        block(1, &first.concat()),
        block(0xffff, &second.concat()),
    ]
    .concat();
    whole[..whole.len() - 10].to_vec()
}

#[test]
fn version_1_is_written_and_read() {
    let decoded = run("decode -", version_1_bytes());
    assert_eq!((decoded.status, decoded.text()), (1, VERSION_1));
    assert!(decoded.stderr.starts_with("error[truncated-event]"));
    assert_eq!(encoded(VERSION_1), version_1_bytes());
}

#[test]
fn text_is_taken_as_people_save_it() {
    let spaced = format!("\u{feff}\r\n{}", VERSION_1.replace('\n', " \r\n\r\n"));
    let wide: Vec<u8> = spaced.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [
        spaced.into_bytes(),
        wide,
        VERSION_1.replace('\n', "\r").into_bytes(),
        VERSION_1.trim_end().into(),
    ] {
        assert_eq!(run("encode -o -", text).stdout, version_1_bytes());
    }
    let rewritten = VERSION_1
        .replace("\"BlockedOnMsgThrowTo\"", "18")
        .replace("\"thread\":7,", "")
        .replace("\"info\":0", "\"info\":\"0\",\"thread\":7.0");
    assert_eq!(encoded(&rewritten), version_1_bytes());
}

#[test]
fn edited_and_filtered_text_gives_a_sound_log() {
    let text = run("decode corpus/ghc-9.6.6/caps.eventlog", "")
        .text()
        .to_owned();
    let count = |text: &str| text.matches("{\"event\"").count() as u64;
    let longer = text.replace("IOManager", "a much longer label");
    assert_eq!(errors(&encoded(&longer)), (count(&text), vec![]));
    for dropped in [
        "GC_WORK",
        "block_start",
        "block_end",
        "\"block_",
        "\"cap\":1",
        "\"end\"",
    ] {
        let kept: String = text
            .split_inclusive('\n')
            .filter(|line| !line.contains(dropped))
            .collect();
        assert!(kept.len() < text.len());
        assert_eq!(
            errors(&encoded(&kept)),
            (count(&kept), vec![]),
            "without {dropped}"
        );
    }
}

#[test]
fn with_a_writer_event_lines_are_enough() {
    let original = read(corpus("ghc-9.6.6/sched.eventlog"));
    let event_lines = |log: &[u8]| -> String {
        run("decode -", log)
            .text()
            .split_inclusive('\n')
            .filter(|line| line.starts_with("{\"event\""))
            .collect()
    };
    let rebuilt = run("encode --writer ghc-9.6.6 -o -", event_lines(&original));
    assert_eq!((rebuilt.status, &*rebuilt.stderr), (0, ""));
    assert_eq!(event_lines(&rebuilt.stdout), event_lines(&original));
    assert_eq!(run("check --deny-warnings -", &rebuilt.stdout).status, 0);
    let header_end = original
        .windows(4)
        .position(|marker| marker == b"datb")
        .unwrap()
        + 4;
    assert_eq!(rebuilt.stdout[..header_end], original[..header_end]);
}

#[test]
fn a_name_is_written_with_its_writers_number() {
    let line = r#"{"event":"STOP_THREAD","time":5,"cap":0,"fields":{"thread":1,"status":"BlockedOnMVarRead","info":0}}"#;
    for (writer, number) in [("ghc-7.8.2", 8), ("ghc-7.8.3", 20)] {
        let log = run(&format!("encode --writer {writer} -o -"), line).stdout;
        assert!(
            log.ends_with(&[0, number, 0, 0, 0, 0, 0xff, 0xff]),
            "{writer}"
        );
    }
}

#[test]
fn a_refusal_names_the_line_and_the_field() {
    let event = |name: &str, fields: &str| {
        format!(r#"{{"event":"{name}","time":1,"cap":0,"fields":{{{fields}}}}}"#)
    };
    let tick = |stack: &str| {
        event(
            "PROF_SAMPLE_COST_CENTRE",
            &format!(r#""cap":0,"tick":1,"stack":[{stack}]"#),
        )
    };
    let refusals = [
        (
            event("RUN_THREAD", r#""thread":4294967296"#),
            "field `thread`: 4294967296 does not fit in 32 bits",
        ),
        (
            event("RUN_THREAD", r#""thread":-1"#),
            "field `thread`: expected a whole number",
        ),
        (
            event("RUN_THREAD", r#""thread":1.5"#),
            "field `thread`: expected a whole number",
        ),
        (event("RUN_THREAD", ""), "field `thread` is missing"),
        (
            event("RUN_THREAD", r#""tread":1"#),
            "field `tread` is not among",
        ),
        (
            event("RUN_THREAD", r#""thread":1,"thread":2"#),
            "field `thread` is given twice",
        ),
        (
            event("TASK_DELETE", r#""task":1e19"#),
            "may have been rounded",
        ),
        (
            event("TASK_DELETE", r#""task":"18446744073709551616""#),
            "does not fit in 64 bits",
        ),
        (
            event(
                "USER_MSG",
                &format!(r#""message":"{}""#, "x".repeat(65_536)),
            ),
            "65536 bytes, and at most 65535 fit",
        ),
        (
            event("USER_MSG", r#""message":{"hex":"abc"}"#),
            "field `message`",
        ),
        (
            event("PROGRAM_ARGS", r#""capset":0,"args":["a\u0000b"]"#),
            "field `args`: the text holds a NUL",
        ),
        (
            event("CAPSET_CREATE", r#""capset":0,"capset_type":"Other""#),
            "one of Custom, OsProcess, ClockDomain",
        ),
        (
            tick(&["1"; 256].join(",")),
            "field `stack`: the stack has 256 frames",
        ),
        (
            tick("4294967296"),
            "field `stack`: 4294967296 does not fit in 32 bits",
        ),
        (
            event("GC_START", "").replace("\"cap\":0", "\"cap\":65536"),
            "field `cap`: 65536 does not fit in 16 bits",
        ),
        (
            event("MER_SPARK_RUN", r#""spark":1"#),
            "the header does not declare MER_SPARK_RUN",
        ),
        (event("NO_SUCH", ""), "no event is named \"NO_SUCH\""),
        (r#"{"version":0}"#.into(), "versions start at 1"),
        ("{\"event\":".into(), "cut short"),
    ];
    for (line, words) in refusals {
        let refused = run(
            "encode --writer ghc-9.6.6 -o -",
            format!("{}\n\n{line}\n", event("GC_START", "")),
        );
        assert!(
            refused.stderr.contains("line 3: ") && refused.stderr.contains(words),
            "{words}: {}",
            refused.stderr
        );
        assert_eq!((refused.status, refused.stdout.len()), (1, 0));
    }
    assert!(
        run("encode -o -", event("GC_START", ""))
            .stderr
            .contains("--writer")
    );
}

#[test]
fn output_is_written_whole_and_never_over_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (
        folder.path().join("in.jsonl"),
        folder.path().join("out.eventlog"),
    );
    fs::write(&input, format!("{VERSION_1}oops\n")).unwrap();
    fs::write(&output, "earlier").unwrap();
    evlog()
        .arg("encode")
        .arg(&input)
        .arg("-o")
        .arg(&output)
        .assert()
        .code(1);
    assert_eq!(read(&output), b"earlier");

    fs::write(&input, VERSION_1).unwrap();
    let same = folder.path().join(".").join("in.jsonl");
    for command in ["encode", "repair", "redact"] {
        evlog()
            .arg(command)
            .arg(&input)
            .arg("-o")
            .arg(&same)
            .assert()
            .code(2);
    }
    assert_eq!(read(&input), VERSION_1.as_bytes());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn what_an_earlier_release_printed_as_surplus_may_now_be_a_field() {
    let earlier = |surplus: &str| VERSION_1.replace(r#","info":0}"#, &format!("}}{surplus}"));
    assert_eq!(
        encoded(&earlier(r#","surplus":"00000000""#)),
        version_1_bytes()
    );
    for too_little in ["", r#","surplus":"0000""#] {
        let done = run("encode -o -", earlier(too_little));
        assert!(
            done.status == 1 && done.stderr.contains("`info` is missing"),
            "{done:?}"
        );
    }
}

#[test]
fn an_end_that_is_added_to_any_log_is_warned_of() {
    let unended = VERSION_1.replace("{\"record\":\"cut\"}\n", "");
    for text in [unended.clone(), unended + VERSION_1] {
        assert!(
            run("encode -o -", text)
                .stderr
                .contains("an end marker was added")
        );
    }
    assert_eq!(run("encode -o -", VERSION_1.repeat(2)).stderr, "");
}
