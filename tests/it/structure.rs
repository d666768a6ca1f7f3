//! Lengths decide what is an event, and the end marker where a run ends.

use crate::repair::repaired;
use crate::support::bytes::{END, block, fixed, log, threads, usual_header};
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
