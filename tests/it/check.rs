//! `evlog check` on bad input, and its three kinds of output.

use std::fs;
use std::io::Write;

use ghc_evlog::{Reader, Record};

use crate::support::bytes::*;
use crate::support::{corpus, errors, evlog, json_lines, read, run};

/// Where the first event of [`log`]'s first block starts.
fn first() -> u64 {
    usual_header().len() as u64 + 24
}

#[track_caller]
fn assert_error(log: &[u8], events: u64, code: &str, offset: u64) {
    assert_eq!(errors(log), (events, vec![(code.into(), offset)]));
}

fn warnings(log: &[u8]) -> Vec<String> {
    let checked = run("check --format json -", log);
    assert_eq!(checked.status, 0, "{}", checked.text());
    let report = &json_lines(&checked.stdout)[0];
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning["code"].as_str().unwrap().into())
        .collect()
}

/// Three events, `middle`, and three more, and then a second block of three.
pub(crate) fn around(middle: &[u8]) -> Vec<u8> {
    log(&[
        &block(0, &[&threads(1..=3), middle, &threads(5..=7)].concat()),
        &block(1, &threads(8..=10)),
    ])
}

#[test]
fn each_way_of_stopping_early_has_its_code() {
    let whole = log(&[&block(0, &threads(1..=3))]);
    let header = usual_header().len();
    assert_eq!(errors(&whole), (3, vec![]));
    assert_error(b"", 0, "empty-file", 0);
    assert_error(&whole[..30], 0, "truncated-header", 30);
    assert_error(&whole[..header], 0, "header-only", header as u64);
    assert_error(
        &whole[..header + 24 + 14 + 5],
        1,
        "truncated-event",
        first() + 14,
    );
    assert_error(
        &whole[..whole.len() - 2],
        3,
        "missing-end",
        whole.len() as u64 - 2,
    );
}

#[test]
fn a_cut_at_any_byte_is_an_error_after_all_whole_events() {
    let whole = read(corpus("ghc-9.6.6/user-raw.eventlog"));
    let read_all = |log: &[u8]| {
        let mut reader = Reader::new(log);
        let (mut ends, mut errors) = (Vec::new(), 0);
        while let Some(record) = reader.next_record().transpose() {
            match record {
                Ok(Record::Event(event)) => {
                    ends.push(event.offset() as usize + event.as_bytes().len())
                }
                Ok(_) => {}
                Err(error) => {
                    let code = error.code().unwrap().as_str();
                    assert!(
                        ["empty", "truncated", "header-only", "missing-end"]
                            .iter()
                            .any(|cut| code.starts_with(cut)),
                        "{error}"
                    );
                    errors += 1;
                }
            }
        }
        (ends, errors)
    };
    let (ends, _) = read_all(&whole);
    for cut in 0..whole.len() {
        let before: Vec<_> = ends.iter().copied().filter(|&end| end <= cut).collect();
        assert_eq!(read_all(&whole[..cut]), (before, 1), "cut at {cut}");
    }
}

#[test]
fn each_fault_in_an_event_has_its_code_and_costs_that_event_alone() {
    let at = first() + 3 * 14;
    let with_length = |length: u16, payload: &[u8]| {
        fixed(19, time(4), &[&length.to_be_bytes(), payload].concat())
    };
    let tick = |depth: u8, frames: usize| {
        variable(
            167,
            time(4),
            &[&[0; 12][..], &[depth], &vec![7; 4 * frames]].concat(),
        )
    };
    assert_error(
        &around(&fixed(77, time(4), b"abcd")),
        9,
        "undeclared-tag",
        at,
    );
    assert_error(
        &around(&with_length(4000, b"hello")),
        9,
        "event-overruns-block",
        at,
    );
    assert_error(&around(&with_length(9, b"hello")), 9, "wrong-length", at);
    assert_error(&around(&tick(3, 2)), 9, "payload-too-short", at);
    assert_error(
        &around(&variable(169, time(4), b"12345678no terminator")),
        9,
        "payload-too-short",
        at,
    );
    assert_error(
        &around(&variable(19, time(4), &[b'x'; 70_000])),
        9,
        "wrapped-length",
        at,
    );
    assert_error(&around(&[0; 100]), 9, "zero-filled", at);
}

#[test]
fn damage_among_tiny_or_sparse_times_costs_one_event() {
    // Read two bytes late, such events chain as CREATE_THREAD at 65,536 times their time.
    for (step, marker_times) in [
        (1, Some([1, 12])),
        (1, Some([0, u64::MAX])),
        (100, Some([0, 0])),
        (10_000_000_000, None),
    ] {
        for bad in 2..=8 {
            let events: Vec<u8> = (1..=12)
                .flat_map(|n| {
                    fixed(
                        if n == bad { 77 } else { 0 },
                        n * step,
                        &(n as u32).to_be_bytes(),
                    )
                })
                .collect();
            let mut body = block(0, &events);
            match marker_times {
                Some([start, end]) => {
                    body[2..10].copy_from_slice(&u64::to_be_bytes(start));
                    body[14..22].copy_from_slice(&end.to_be_bytes());
                }
                None => body = events,
            }
            let offset = (usual_header().len() + body.len()) as u64 - (13 - bad) * 14;
            assert_eq!(
                errors(&log(&[&body])),
                (11, vec![("undeclared-tag".into(), offset)]),
                "{step}, {marker_times:?}"
            );
        }
    }
}

#[test]
fn a_wrong_block_size_loses_nothing() {
    for size in [0, 24 + 3 * 14 - 24, 24 + 3 * 14 + 5, u32::MAX] {
        let mut wrong = block(0, &threads(1..=3));
        wrong[10..14].copy_from_slice(&size.to_be_bytes());
        assert_error(
            &log(&[&wrong, &block(1, &threads(4..=6))]),
            6,
            "wrong-block-size",
            first() - 24,
        );
    }
}

#[test]
fn the_runtimes_own_accidents_are_named() {
    let (host, tick) = (
        variable(19, time(4), b"a message"),
        variable(167, time(4) + 1, &[0; 13]),
    );
    for at in 1..host.len() {
        assert_error(
            &around(&[&host[..at], &tick, &host[at..]].concat()),
            11,
            "spliced-event",
            first() + 3 * 14,
        );
    }

    let halves = [
        [&threads(1..=3), &host[..15]].concat(),
        [&host[15..], &threads(5..=7)].concat(),
    ];
    assert_error(
        &log(&[&block(0, &halves[0]), &block(0, &halves[1])]),
        6,
        "flush-inside-event",
        first() + 3 * 14,
    );

    let twice = block(0, &threads(1..=3));
    let explain = format!("explain - --context 0 --at {}", first() + 3 * 14);
    for command in ["decode -", "show -", &explain] {
        assert_eq!(run(command, log(&[&twice, &twice])).status, 1);
    }
    let redacted = run("redact - -o - --format json", log(&[&twice, &twice])).stderr;
    assert!(redacted.contains(r#""errors":["repeated-block"],"errors_changed":false"#));
    assert_error(
        &log(&[&twice, &twice]),
        3,
        "repeated-block",
        first() + 3 * 14,
    );
}

#[test]
fn what_follows_the_end_is_accounted_for() {
    let whole = log(&[&block(0, &threads(1..=3))]);
    let end = whole.len() as u64;
    assert_error(&[&whole[..], b"\n"].concat(), 3, "trailing-bytes", end);
    assert_error(&[&whole[..], &[0; 4096]].concat(), 3, "zero-filled", end);
    assert_error(
        &[&whole[..whole.len() - 2], &[0; 4096]].concat(),
        3,
        "zero-filled",
        end - 2,
    );
    assert_error(
        &[&whole[..whole.len() - 2], &whole].concat(),
        6,
        "missing-end",
        end - 2,
    );
    assert_eq!(warnings(&whole.repeat(2)), ["several-logs"]);
}

#[test]
fn a_log_that_was_treated_as_text_or_joined_late_is_named() {
    let whole = read(corpus("ghc-9.6.6/caps.eventlog"));
    let each =
        |convert: fn(u8) -> Vec<u8>| whole.iter().copied().flat_map(convert).collect::<Vec<u8>>();
    let code = |log: &[u8]| errors(log).1[0].0.clone();
    let conversions = [
        each(|byte| {
            if byte == b'\n' {
                b"\r\n".to_vec()
            } else {
                vec![byte]
            }
        }),
        each(|byte| {
            if byte == b'\r' {
                b"\n\r".to_vec()
            } else {
                vec![byte]
            }
        }),
        each(|byte| vec![if byte == b'\r' { b'\n' } else { byte }]),
        each(|byte| char::from(byte).to_string().into_bytes()),
        [vec![0xff, 0xfe], each(|byte| vec![byte, 0])].concat(),
        String::from_utf8_lossy(&whole).into_owned().into_bytes(),
        [b"\xef\xbb\xbf", &whole[..]].concat(),
    ];
    for (number, converted) in conversions.iter().enumerate() {
        assert_eq!(code(converted), "text-conversion", "conversion {number}");
    }
    let data = whole
        .windows(4)
        .position(|marker| marker == b"datb")
        .unwrap()
        + 4;
    assert_eq!(code(&whole[data..]), "missing-header");
    assert_eq!(code(&whole[data + 101..]), "missing-header");
}

#[test]
fn a_length_in_the_header_is_not_believed() {
    let mut whole = log(&[]);
    whole[16..20].copy_from_slice(&u32::MAX.to_be_bytes());
    assert_error(&whole, 0, "oversized-header", 16);
    whole[16..20].copy_from_slice(&5u32.to_be_bytes());
    assert_eq!(errors(&whole).1[0].0, "malformed-header");
    whole[16..20].copy_from_slice(&4u32.to_be_bytes());
    whole[28] = b'x';
    assert_error(&whole, 0, "malformed-header", 28);
}

#[test]
fn what_decodes_but_deviates_is_a_warning() {
    let ipe = b"\0\0\0\0\0\0\0\x01a\x0015\0c\0d\0e\0f\0";
    let one_too_large = fixed(
        169,
        time(4),
        &[&(ipe.len() as u16 + 1).to_be_bytes()[..], ipe].concat(),
    );
    assert_eq!(warnings(&around(&variable(169, time(4), ipe))), [""; 0]);
    assert_eq!(warnings(&around(&one_too_large)), ["ipe-length"]);
    for extension in [0, 1, 0xff] {
        assert_eq!(
            warnings(&around(&variable(
                169,
                time(4),
                &[&ipe[..], &[extension]].concat()
            ))),
            ["surplus-bytes"]
        );
    }
    assert_eq!(
        warnings(&log(&[&block(0, &thread(1)), &thread(2)])),
        ["outside-block"]
    );
    assert_eq!(
        warnings(&[&header(&[(300, 3)])[..], &fixed(300, 1, b"abc"), END].concat()),
        ["unknown-event"]
    );
    assert_eq!(
        warnings(
            &[
                &header(&[(25, 6)])[..],
                &fixed(25, 1, b"\0\0\0\0\0\x09"),
                END
            ]
            .concat()
        ),
        ["unknown-value"]
    );
    assert_eq!(
        warnings(&[&header(&[(0, 9), (0, 4)])[..], &thread(1), END].concat()),
        ["duplicate-declaration"]
    );
    assert_eq!(
        warnings(&[&header(&[(0, 8)])[..], &thread(1), END].concat()),
        ["false-declared-size"]
    );
    assert_eq!(
        warnings(&read(corpus("ghc-9.0.2/restart-second.eventlog"))),
        ["marker-before-header"]
    );

    assert_eq!(
        run("check --deny-warnings -", around(&one_too_large)).status,
        1
    );
    assert_eq!(
        run(
            "check --deny-warnings --allow ipe-length -",
            around(&one_too_large)
        )
        .status,
        0
    );
    assert_eq!(run("check --allow missing-end -", "").status, 2);
}

#[test]
fn a_compressed_log_reads_like_the_plain_one() {
    let plain = read(corpus("ghc-9.6.6/caps.eventlog"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&plain).unwrap();
    for packed in [
        gzip.finish().unwrap(),
        zstd::encode_all(&plain[..], 1).unwrap(),
    ] {
        assert_eq!(
            run("decode -", &packed).stdout,
            run("decode -", &plain).stdout
        );
        for cut in [5, packed.len() / 2, packed.len() - 1] {
            assert!(
                errors(&packed[..cut])
                    .1
                    .iter()
                    .any(|(code, _)| code == "bad-compression"),
                "cut at {cut}"
            );
        }
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n".to_vec();
    let file = |name: &str| read(corpus("ghc-9.6.6").join(name));
    let kinds = [
        (file("heap-hc.hp"), "heap profile (.hp)"),
        (file("time-text.prof"), "time profile (.prof)"),
        (file("time-json.prof"), "time profile (.prof) in JSON"),
        (file("caps.stats"), "+RTS -s"),
        (pointer, "Git LFS pointer"),
    ];
    for (bytes, kind) in kinds {
        let checked = run("info -", bytes);
        assert!(
            checked.status == 1 && checked.text().lines().next().unwrap().contains(kind),
            "{}",
            checked.text()
        );
    }
}

#[test]
fn a_folder_walk_passes_over_other_files_but_not_over_bad_logs() {
    let folder = tempfile::tempdir().unwrap();
    let status = || {
        evlog()
            .arg("check")
            .arg(folder.path())
            .output()
            .unwrap()
            .status
            .code()
    };
    fs::write(folder.path().join("run.eventlog.html"), "some text").unwrap();
    assert_eq!(status(), Some(2));
    fs::create_dir(folder.path().join("inner")).unwrap();
    fs::write(folder.path().join("inner/any name"), log(&[])).unwrap();
    assert_eq!(status(), Some(0));
    for name in ["notes.eventlog", "run.eventlog.xz"] {
        fs::write(folder.path().join(name), "some text").unwrap();
        assert_eq!(status(), Some(1), "{name}");
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("inner/cut"), usual_header()).unwrap();
    assert_eq!(status(), Some(1));

    let missing = evlog()
        .arg("check")
        .arg(folder.path())
        .arg("no-such-file")
        .output()
        .unwrap();
    assert_eq!(missing.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&missing.stdout).contains("checked 2 files"));
}

#[test]
fn a_log_with_no_identifier_is_named_by_its_header() {
    let checked = run("check corpus/ghc-9.0.2/fork-child.eventlog", "");
    assert!(
        checked.text().ends_with("from GHC 8.10.1 to 9.0.2\n"),
        "{}",
        checked.text()
    );
    let checked = run(
        "check corpus/ghc-9.0.2/fork-child.eventlog --format json",
        "",
    );
    let report = &crate::support::json_lines(&checked.stdout)[0];
    assert!(report["writer"].is_null() && report["writers"][0] == "ghc-8.10.1");
}

#[test]
fn a_diagnostic_marks_its_bytes() {
    let tick = variable(167, time(4), &[&[0; 12][..], &[3], &[7; 8]].concat());
    let expected = "\
error[payload-too-short]: PROF_SAMPLE_COST_CENTRE has no room for `stack` in the 21 bytes that its length gives it
    --> -, offset 230 (0xe6), in PROF_SAMPLE_COST_CENTRE, field `stack`
     |
00fe | .. .. (9 bytes, which `evlog explain --at 254` shows)
     | ^^^^^ a depth of 3 needs 12 more bytes
     |
     = note: the last whole event before it is CREATE_THREAD at offset 216
     = note: skipped 33 bytes, and went on at offset 263
     = fault: the program that wrote the log, or whatever changed it since
     = help: `evlog repair` saves every event that can be trusted

-: failed, 1 error; 9 events from an unknown writer
";
    assert_eq!(run("check -", around(&tick)).text(), expected);
}

#[test]
fn text_from_a_log_stays_text() {
    let identifier = variable(29, 1, b"\0\0\0\0\x1b[31m</x>&\xc2\x9b");
    let hostile = [&header(&[(29, VARIABLE)])[..], &identifier].concat();
    for command in [
        "check -",
        "check --format json -",
        "check --format junit -",
        "show -",
        "decode -",
        "explain --at 50 -",
    ] {
        let done = run(command, &hostile);
        assert!(
            done.text().contains("[31m") != command.starts_with("check")
                && !done.text().contains(['\x1b', '\u{9b}']),
            "{command}: {}",
            done.text()
        );
    }
    let junit = run("check --format junit -", &hostile);
    assert!(
        junit.text().contains("failures=\"1\"") && !junit.text().contains("</x>"),
        "{}",
        junit.text()
    );
}
