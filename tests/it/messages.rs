//! What the errors of `evlog check` say, and which bytes they mark.
//!
//! The usual header takes 164 bytes, a marker 24 and a thread 14, so the fourth event is at 230.

use crate::check::around;
use crate::support::bytes::*;
use crate::support::{corpus, read, run};

#[track_caller]
fn assert_says(log: &[u8], parts: &[&str]) {
    let text = run("check -", log).text().to_owned();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in\n{text}");
    }
}

#[test]
fn a_cut_says_what_it_went_through() {
    let whole = log(&[&block(
        0,
        &[thread(1), variable(19, time(2), b"hello")].concat(),
    )]);
    for (len, words) in [
        (189, "the log ends inside a tag\n"),
        (193, "inside CREATE_THREAD, after 5 bytes\n"),
        (199, "inside CREATE_THREAD, after 11 of its 14 bytes\n"),
        (202, "the input ends 17 bytes before the end of a block\n"),
        (213, "inside USER_MSG, after 11 bytes\n"),
        (214, "inside USER_MSG, after 12 of its 17 bytes\n"),
        (219, "the input ends before the log's end marker\n"),
        (220, "the log ends inside its end marker\n"),
    ] {
        assert_says(&whole[..len], &[words]);
    }
    let noise = [&whole[..202], &[9; 40]].concat();
    assert_says(&noise, &["skipped 40 bytes, to the end of the input"]);
}

#[test]
fn zeros_are_counted() {
    let marked = "(32 bytes, which `evlog explain --at 230` shows)";
    assert_says(
        &around(&[0; 100]),
        &[": 100 zero bytes stand where", marked],
    );
    let start = &around(&[])[..230];
    assert_says(
        &[start, &[0; 100]].concat(),
        &["the log ends in 100 zero bytes"],
    );
    let long = [start, &vec![0; 5 << 20]].concat();
    assert_says(&long, &["4,194,304 zero bytes or more stand where"]);
    assert_says(&[0; 64], &["zeros stand where a header should be"]);
    assert_says(&[1; 64], &["it is some other binary file"]);
}

#[test]
fn a_wrong_size_is_marked() {
    let wrapped = around(&variable(19, time(4), &[b'x'; 70_000]));
    assert_says(&wrapped, &["holds 70,000 bytes, but its length says 4,464"]);

    let mut small = block(0, &threads(1..=3));
    small[13] = 0;
    assert_says(&log(&[&small]), &["00ae | 00 00 00 00\n"]);

    let host = variable(19, time(4), b"a message");
    let first = block(0, &[&threads(1..=3), &host[..15]].concat());
    let second = block(0, &[&host[15..], &threads(5..=7)].concat());
    assert_says(&log(&[&first, &second]), &["00f5 | 00 12\n"]);

    let twice = block(0, &threads(1..=3));
    assert_says(&log(&[&twice, &twice]), &["repeats the one at offset 164"]);
}

#[test]
fn a_band_is_overwritten_only_by_a_tick_that_covers_its_depth() {
    let with_tick = |at: usize, length: u8| {
        let mut band = [[1; 9].as_slice(), &[2], &[1; 28]].concat();
        band[at..at + 15].copy_from_slice(&[0, length, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 3]);
        let events = [
            threads(1..=3),
            variable(163, time(4), &band),
            threads(5..=7),
        ];
        let header = header(&[(0, 4), (18, 14), (163, VARIABLE)]);
        [&header[..], &block(0, &events.concat()), END].concat()
    };
    // A tick of three frames has 25 bytes.
    let words = ["counts 7 frames, but its depth is 2", "00b3 | 02\n"];
    assert_says(&with_tick(19, 25), &words);
    assert_says(&with_tick(20, 25), &["-: ok"]);
    assert_says(&with_tick(19, 24), &["-: ok"]);
}

#[test]
fn only_events_after_the_end_are_blamed_on_an_older_log() {
    let whole = log(&[&block(0, &threads(1..=3))]);
    for (rest, is_older) in [(threads(4..=9), true), (whole.clone(), false)] {
        let text = run("check -", [&whole[..], b"x", &rest].concat())
            .text()
            .to_owned();
        assert_eq!(text.contains("the rest of an older"), is_older, "{text}");
    }
}

#[test]
fn a_broken_header_is_marked() {
    let changed = |at: usize, bytes: &[u8]| {
        let mut whole = log(&[]);
        whole[at..at + bytes.len()].copy_from_slice(bytes);
        whole
    };
    assert_says(&changed(30, b"x"), &["001e | 78\n"]);
    assert_says(&changed(16, &[0xff; 4]), &["past the limit of 4 MiB"]);
    let marked = "(12 bytes, which `evlog explain --at 8` shows)";
    assert_says(&changed(17, &[1]), &["runs past the end", marked]);
    assert_says(
        &changed(0, &[0x77; 8]),
        &["the first bytes of the header are damaged"],
    );
    assert_says(b"hd", &["the input ends inside the header, after 2 bytes"]);
}

#[test]
fn events_without_a_header_are_known_by_a_block_that_leads_to_the_end() {
    let events = [b"noise", &block(0, &threads(1..=3))[..]].concat();
    assert_says(&events, &["missing-header"]);
    assert_says(&[&events, END].concat(), &["missing-header"]);
    assert_says(&[&events[..], b"no end"].concat(), &["not-an-eventlog"]);
    let mut timeless = events;
    timeless[7..15].fill(0);
    assert_says(&timeless, &["not-an-eventlog"]);
}

#[test]
fn each_conversion_is_named() {
    let whole = read(corpus("ghc-9.6.6/caps.eventlog"));
    let with = |old: u8, new: u8| {
        let bytes = whole
            .iter()
            .map(|&byte| if byte == old { new } else { byte });
        Vec::from_iter(bytes)
    };
    let merged = "treated as text, and its line ends were converted: the bytes 0a and 0d";
    assert_says(&with(b'\r', b'\n'), &[merged]);
    assert_says(&with(b'\n', b'\r'), &[merged]);
    let replaced = String::from_utf8_lossy(&whole);
    assert_says(replaced.as_bytes(), &["were replaced by U+FFFD"]);

    // One wrong length, in a log that still has both bytes.
    let mut wrong = whole.clone();
    wrong[19] = b'\n';
    assert_says(&wrong, &["error[oversized-header]"]);
}
