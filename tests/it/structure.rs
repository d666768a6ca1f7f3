//! Lengths decide what is an event, and the end marker where a run ends.

use crate::check::around;
use crate::repair::repaired;
use crate::support::bytes::{
    END, block, fixed, log, thread, threads, time, usual_header, variable,
};
use crate::support::{corpus, errors, read, root, run};

fn sample(name: &str) -> Vec<u8> {
    read(root().join(format!("tests/defaults/{name}.eventlog")))
}

#[test]
fn a_well_formed_log_is_left_as_it_is() {
    for (name, events) in [
        ("events-inside-a-message", 4),
        ("early-events-inside-a-message", 4),
        ("tick-with-surplus", 5),
        ("two-blocks-that-start-together", 2),
    ] {
        let log = sample(&format!("well-formed-{name}"));
        assert_eq!(errors(&log), (events, vec![]), "{name}");
        assert!(repaired(&log) == log, "{name}");
    }
}

#[test]
fn only_equal_bytes_repeat_a_block() {
    let first = block(0, &threads(1..=3));
    let second = (usual_header().len() + first.len()) as u64;
    assert_eq!(
        errors(&log(&[&first, &first])),
        (3, vec![("repeated-block".into(), second)])
    );
    let mut other = first.clone();
    *other.last_mut().unwrap() = 9;
    assert_eq!(errors(&log(&[&first, &other])), (6, vec![]));
}

#[test]
fn a_slow_log_outlives_its_marker() {
    let log = sample("slow-log-bad-marker");
    assert_eq!(errors(&repaired(&log)), (1000, vec![]));
}

#[test]
fn no_bit_of_a_marker_costs_an_event() {
    let step = 1_000_000_007;
    let thread = |n: u32| fixed(0, u64::from(n) * step, &n.to_be_bytes());
    let events: Vec<u8> = (1..=20).flat_map(thread).collect();
    let mut sound = block(0, &events);
    sound[14..22].copy_from_slice(&(21 * step).to_be_bytes());
    let spare = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&spare, log(&[])).unwrap();
    let with_header = format!("repair - -o - --header-from {}", spare.path().display());
    for bit in (0..16).chain(80..112) {
        let mut block = sound.clone();
        block[bit / 8] ^= 1 << (bit % 8);
        let headless = run(&with_header, [&block, END].concat()).stdout;
        for mended in [repaired(&log(&[&block])), headless] {
            assert!(mended.ends_with(&[&events, END].concat()), "bit {bit}");
        }
    }
}

#[test]
fn a_tail_stays_out_of_a_run_that_is_damaged_or_has_odd_times() {
    let old = read(corpus("ghc-9.10.3/sched.eventlog"));
    let short = read(corpus("ghc-9.10.3/user-text.eventlog"));
    let mut damaged = short.clone();
    damaged[4213] ^= 0x40;
    let timeless = [0, 9, 0, 1].map(|time| fixed(2, time, &[7; 10])).concat();
    for (run, events) in [(damaged, errors(&short).0 - 1), (log(&[&timeless]), 4)] {
        let (count, errors) = errors(&[&run, &old[short.len()..]].concat());
        let trailing = ("trailing-bytes".into(), run.len() as u64);
        assert_eq!((count, errors.last()), (events, Some(&trailing)));
    }
}

#[test]
fn the_tail_of_an_older_log_is_named_and_dropped() {
    let log = sample("stale-tail");
    assert_eq!(errors(&repaired(&log)), (50, vec![]));
    assert!(run("check -", &log).text().contains("older, longer log"));
}

#[test]
fn a_log_after_a_stale_tail_is_read() {
    let (short, long) = (threads(1..=2), threads(1..=9));
    let joined = [&log(&[&short])[..], &long[5..], END, &log(&[&long])].concat();
    assert!(repaired(&joined) == [log(&[&short]), log(&[&long])].concat());
}

#[test]
fn false_starts_of_a_header_are_one_fault() {
    let whole = log(&[&fixed(0, 1, &[0; 4])]);
    let tailed = [&whole[..], b"x", &b"hdrbhetbetb\0".repeat(10_000)].concat();
    let fault = ("trailing-bytes".into(), whole.len() as u64);
    assert_eq!(errors(&tailed), (1, vec![fault]));
}

#[test]
fn logs_that_the_profiling_timer_damaged_keep_their_events() {
    for (name, events) in [
        ("9.6.6-splice-in-payload.eventlog", 1350),
        ("9.6.6-splice-after-tag.eventlog", 1325),
        ("9.6.6-splice-in-timestamp.eventlog", 1647),
        ("9.10.3-band-inside-tick.eventlog", 1301),
        ("9.10.3-lost-bytes.eventlog", 1579),
        ("9.10.3-overwritten.eventlog", 1572),
        ("9.10.3-frames-but-wrong.eventlog.gz", 1019),
        ("9.10.3-silent-loss.eventlog", 1595),
    ] {
        let log = read(corpus(&format!("damaged/ghc-{name}")));
        assert_eq!(errors(&repaired(&log)), (events, vec![]), "{name}");
    }
}

#[test]
fn an_empty_or_instant_block_may_come_twice() {
    let mut instant = block(0, &thread(0));
    instant.copy_within(2..10, 14);
    for (block, events) in [(block(0, &[]), 0), (instant, 2)] {
        assert_eq!(errors(&log(&[&block, &block])), (events, vec![]));
    }
}

#[test]
fn a_wrong_length_is_found_far_into_a_log() {
    let long = variable(19, time(1), &[b'x'; 60_000]);
    let sound = block(1, &long.repeat(90));
    let wrong = fixed(19, time(4), b"\0\x09hello");
    let at = 164 + sound.len() + 24 + 3 * 14;
    let damaged = block(0, &[threads(1..=3), wrong, threads(5..=7)].concat());
    let found = errors(&log(&[&sound, &damaged]));
    assert_eq!(found, (96, vec![("wrong-length".into(), at as u64)]));
}

#[test]
fn a_live_reader_waits_no_longer_than_it_must() {
    let records = |bytes: &[u8]| {
        let mut parser = ghc_evlog::Parser::new();
        parser.feed(&[&usual_header(), bytes].concat());
        std::iter::from_fn(|| parser.next_record().unwrap().map(drop)).count()
    };
    // The start of the next event confirms a marker, and an event whose time is not close to it.
    let events = [fixed(0, time(1), &[0; 4]), thread(50_000), thread(50_001)];
    let block = block(0, &events.concat());
    assert_eq!(records(&block[..24 + 9]), 1);
    assert_eq!(records(&block[..24 + 10]), 2);
    assert_eq!(records(&block[..24 + 14 + 10]), 3);

    // Times that confirm nothing hold an event back for 4 MiB.
    let timeless = variable(19, 0, &[b'x'; 60_000]);
    assert_eq!(records(&timeless.repeat(69)), 1);
    assert!(records(&timeless.repeat(71)) > 1);
}

#[test]
fn a_splice_is_undone_in_order_of_time() {
    let host = variable(19, time(4), b"a message");
    for (tick_time, is_first) in [(time(4) - 1, true), (time(4), false)] {
        let tick = variable(167, tick_time, &[0; 13]);
        let mut meant = [&host[..], &tick];
        meant.rotate_left(is_first.into());
        let spliced = around(&[&host[..15], &tick, &host[15..]].concat());
        assert!(repaired(&spliced) == around(&meant.concat()));
    }
}

#[test]
fn a_bad_payload_with_a_right_length_costs_no_event_whatever_the_times() {
    let too_deep = variable(167, time(4), &[&[0; 12][..], &[3], &[7; 8]].concat());
    let timeless = fixed(0, 0, &[1; 4]).repeat(3);
    let events = [threads(1..=3), too_deep, timeless].concat();
    let found = errors(&log(&[&block(0, &events)]));
    assert_eq!(found, (6, vec![("payload-too-short".into(), 230)]));
}

#[test]
fn a_block_after_damage_is_known_by_its_lengths_or_by_its_first_time() {
    let timeless = [variable(19, 0, b"hello"), fixed(2, 0, &[7; 10])].concat();
    // Events outside blocks follow, so no marker confirms the size.
    for (events, count) in [
        (timeless, 2),
        ([thread(9), fixed(2, 0, &[7; 10]).repeat(70)].concat(), 71),
    ] {
        let damaged = log(&[&threads(1..=3), &[0x77; 5], &block(0, &events), &thread(9)]);
        assert_eq!(
            errors(&damaged),
            (count + 4, vec![("undeclared-tag".into(), 206)])
        );
    }
}

#[test]
fn the_bytes_of_an_end_marker_in_a_damaged_block_cost_no_later_block() {
    let short = fixed(19, time(8), b"\0\x03abc\xff\xff");
    let first = block(
        0,
        &[threads(1..=3), vec![0x77; 14], threads(5..=7), short].concat(),
    );
    assert_eq!(errors(&log(&[&first, &block(1, &threads(9..=11))])).0, 10);

    // A sound block can end the log, though an older log's block follows.
    let last = block(0xffff, END);
    let joined = log(&[
        &block(0, &threads(1..=3)),
        &last,
        &block(1, &threads(9..=11)),
    ]);
    assert_eq!(errors(&joined), (3, vec![("trailing-bytes".into(), 256)]));
}

#[test]
fn damage_costs_one_event_though_bytes_follow_the_end() {
    let events = [threads(1..=3), vec![0x77; 14], thread(5)].concat();
    for rest in [
        [block(0, &events), END.into()].concat(),
        block(0, &[&events, END].concat()),
    ] {
        let found = errors(&[&usual_header(), &rest[..], b"\n"].concat());
        let codes = Vec::from_iter(found.1.iter().map(|(code, _)| code.as_str()));
        assert_eq!(
            (found.0, codes),
            (4, vec!["undeclared-tag", "trailing-bytes"])
        );
    }
}

#[test]
fn a_message_may_hold_a_block_long_after_damage() {
    let message = variable(19, time(100), &block(0, &threads(1..=2)));
    let damaged = log(&[
        &threads(1..=3),
        &[0x77; 5],
        &threads(4..=99),
        &message,
        &thread(101),
    ]);
    assert_eq!(
        errors(&damaged),
        (101, vec![("undeclared-tag".into(), 206)])
    );
}

#[test]
fn a_log_is_found_after_as_much_noise_as_the_parser_looks_ahead() {
    let whole = log(&[&block(0, &threads(1..=3))]);
    for len in [(4 << 20) - 3, (4 << 20) + 100] {
        let joined = [&whole[..], &vec![0x77; len], &whole].concat();
        assert_eq!(errors(&joined).0, 6, "{len}");
    }
}
