//! A log's text is in no output of `redact`, `check`, `info` or `repair`'s report.

use crate::support::bytes::{END, block, fixed, header, log, threads, time, variable};
use crate::support::{corpus, errors, read, root, run};

const SECRET: &[u8] = b"hunter23757swordfish";

fn utf16() -> Vec<u8> {
    SECRET.iter().flat_map(|&letter| [letter, 0]).collect()
}

/// Returns the redacted log, which like the reports has no six bytes of any of the `secrets`.
fn assert_keeps(secrets: &[&[u8]], log: &[u8]) -> Vec<u8> {
    let commands = [
        "redact - -o -",
        "check -",
        "check --format json -",
        "check --format junit -",
        "repair - -o -",
        "info -",
        "info --format json -",
    ];
    let mut runs = commands.map(|command| run(command, log));
    // A repaired log keeps its text.
    runs[4].stdout.clear();
    for (done, command) in runs.iter().zip(commands) {
        let output = [&done.stdout, done.stderr.as_bytes()].concat();
        let packed = String::from_utf8_lossy(&output).replace(' ', "");
        for piece in secrets.iter().flat_map(|secret| secret.windows(6)) {
            let hex: String = piece.iter().map(|byte| format!("{byte:02x}")).collect();
            let is_there = output.windows(6).any(|six| six == piece) || packed.contains(&hex);
            assert!(!is_there, "`{command}` has {}", piece.escape_ascii());
        }
    }
    let [redacted, ..] = runs;
    assert_eq!(redacted.status, 0, "{}", redacted.stderr);
    redacted.stdout
}

#[test]
fn a_secret_stays_out_and_the_fault_stays_in() {
    let high: Vec<_> = SECRET.iter().map(|letter| letter | 0x80).collect();
    let secrets = [SECRET, &utf16(), &high, b"SAMPLE=1", b"IOManager"];
    for name in [
        "after-bad-tag.eventlog",
        "bytes-lost-at-header-end.eventlog",
        "cut-in-environment.eventlog",
        "header-description.eventlog",
        "trailing-bytes.eventlog",
        "wrapped-length.eventlog.gz",
    ] {
        let log = read(root().join(format!("tests/defaults/private-{name}")));
        let holds = |secret: &&[u8]| log.windows(secret.len()).any(|bytes| bytes == *secret);
        assert!(secrets.iter().any(holds), "{name}");
        assert_eq!(
            errors(&assert_keeps(&secrets, &log)),
            errors(&log),
            "{name}"
        );
    }
}

#[test]
fn a_binary_key_that_slides_into_numbers_is_masked() {
    let key = b"\x93\x07\xe1\x5a\x11\xc4\x7f\x02\xb8\x3d\x9e\x61\xf0\x1c";
    let stop = fixed(2, time(2), &[0; 10]);
    let message = variable(19, time(3), key);
    let whole = block(0, &[threads(1..=1), stop, message, threads(4..=9)].concat());
    // From the last bytes of the stop's time to the key, so that what is left still frames.
    let (from, to) = (24 + 14 + 6, 24 + 14 + 20 + 12);
    assert_keeps(&[key], &log(&[&whole[..from], &whole[to..]]));
}

#[test]
fn a_message_with_the_tag_of_numbers_is_masked() {
    let header = header(&[(18, 14), (0, 4), (53, 58)]);
    for secret in ["4111\n1234\n5678\n9012\n", "clé=pâté_été_déjà_vu"] {
        // It has the event's size, or has that with the two events after it.
        for (len, swallowed) in [(56, 2), (28, 4)] {
            let text: Vec<_> = secret.bytes().cycle().take(len).collect();
            let events = [variable(53, time(1), &text), threads(2..=swallowed + 1)];
            let log = [&header, &block(0, &events.concat()), END].concat();
            assert_eq!(errors(&log).1, []);
            assert_keeps(&[secret.as_bytes()], &log);
        }
    }
}

#[test]
fn utf16_that_frames_as_a_time_is_masked_and_not_printed() {
    let spilled = fixed(0, u64::from_be_bytes(*b"\0\0\0h\0u\0n"), &[0, 0, 0, 2]);
    let log = log(&[&block(
        0,
        &[threads(1..=1), spilled, threads(3..=9)].concat(),
    )]);
    assert_keeps(&[&utf16(), b"\0h\0u\0n"], &log);
    let checked = run("check -", &log);
    assert!(
        checked.text().contains("time (hidden) ns"),
        "{}",
        checked.text()
    );
}

#[test]
fn a_known_header_and_real_numbers_are_kept() {
    let real = read(corpus("ghc-9.6.6/sched.eventlog"));
    let data = real.windows(4).position(|mark| mark == b"datb").unwrap();
    assert_eq!(run("redact - -o -", &real).stdout[..data], real[..data]);

    // The first time spells UTF-16 with the next tag, and the rest have six bytes in a cut log.
    let header = header(&[(18, 14), (0x36, 0)]);
    let events = |times: &[u64]| {
        times
            .iter()
            .flat_map(|&time| fixed(0x36, time, &[]))
            .collect()
    };
    let late = 0x0123_4567_89ab;
    for (events, end) in [
        (events(&[0x3c41_0042, 0x3c41_0100]), &b"\xff\xff"[..]),
        (events(&[late & !0xff, late, late + 1]), b""),
    ] {
        let events: Vec<u8> = events;
        let mut block = block(0, &events);
        block[14..22].copy_from_slice(&(1_u64 << 41).to_be_bytes());
        let masked = run("redact - -o -", [&header, &block, end].concat()).stdout;
        assert_eq!(masked[header.len()..][..block.len()], block);
    }
}

#[test]
fn an_event_that_a_flush_cut_in_two_stays_that_fault() {
    let tick = variable(167, time(5), &[&[0; 11][..], &[7, 1, 0, 0, 0, 3]].concat());
    for cut in [1, 7, 11, 20] {
        let first = block(0, &[&threads(1..=4), &tick[..cut]].concat());
        let second = block(0, &[&tick[cut..], &threads(6..=9)].concat());
        let log = log(&[&first, &second]);
        assert_eq!(errors(&log).1[0].0, "flush-inside-event");
        assert_eq!(errors(&run("redact - -o -", &log).stdout), errors(&log));
    }
}
