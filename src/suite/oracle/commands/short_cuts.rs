//! The parser's fast path and the short cuts of `check` give the same results as the slow paths.
//! The tests make every small change to a log of just the events that the short cuts handle.

use super::repair::checked_both_ways;
use crate::codec::dialect::VARIABLE;
use crate::codec::event::*;
use crate::codec::frame::tests::header_of;
use crate::codec::scale::Scale;
use crate::codec::stream::{Parser, Writer};
use crate::report::Code;
use crate::spec::generate::Random;
use crate::suite::oracle::chunked::{assert_same, plainly};
use crate::suite::oracle::transcript::Transcript;
use crate::tools::check::check;

/// Runs on two capabilities and two censuses, with these `gaps` in time over and over.
fn log(fault: Option<Code>, gaps: &[u64]) -> Vec<u8> {
    let sizes = [
        (1, 4),
        (2, 10),
        (4, 6),
        (8, 6),
        (9, 0),
        (10, 0),
        (18, 14),
        (25, 6),
    ];
    let heap = [(161, VARIABLE), (162, 8), (163, VARIABLE), (165, 8)];
    let mut writer = Writer::new(Vec::new());
    let header = header_of(&[&sizes[..], &heap].concat());
    writer.write_header(&header).unwrap();
    let mut post = |cap: Option<u32>, payloads: &[Payload<'_>]| {
        let (mut time, cap) = (1 << 24, cap.map(CapNo));
        for (&payload, gap) in payloads.iter().zip(gaps.iter().cycle()) {
            writer.write_event(Nanos(time), cap, payload).unwrap();
            time += gap;
        }
    };

    let run = |thread| RunThread::new(ThreadId(thread)).into();
    let stop = |thread, status| {
        let mut stop = StopThread::new(ThreadId(thread), status);
        stop.info = Some(0);
        stop.into()
    };
    let wake = ThreadWakeup::new(ThreadId(9), CapNo(0)).into();
    let migrate = MigrateThread::new(ThreadId(9), CapNo(1)).into();
    let waits = StopStatus::BLOCKED_ON_MSG_THROW_TO;
    let ends = StopStatus::THREAD_FINISHED;
    let (collect, collected) = (GcStart::new().into(), GcEnd::new().into());
    let has = |code| fault == Some(code);
    let rival = if has(Code::THREAD_ON_TWO_CAPABILITIES) {
        1
    } else {
        3
    };
    for (cap, a, b) in [(0, 1, 2), (1, rival, 4)] {
        let late = if has(Code::RUN_AFTER_FINISH) { a } else { b };
        let collected = if has(Code::RUN_DURING_GC) {
            wake
        } else {
            collected
        };
        let first = [
            run(a),
            stop(a, waits),
            run(b),
            wake,
            stop(b, waits),
            migrate,
        ];
        let second = [run(a), migrate, stop(a, ends), collect, wake, collected];
        let third = [
            run(b),
            stop(b, waits),
            run(late),
            stop(late, waits),
            wake,
            wake,
        ];
        post(Some(cap), &[first, second, third].concat());
    }

    let define = |id| {
        let text = Text::from("x");
        HeapProfCostCentre::new(CostCentreId(id), text, text, text, 0).into()
    };
    let frames = [1, 2].map(u32::to_be_bytes);
    let band = HeapProfSampleCostCentre::new(0, ByteCount(8), Stack::new(&frames)).into();
    let begin = HeapProfSampleBegin::new(0).into();
    let end = HeapProfSampleEnd::new(0).into();
    let census = [begin, band, band, band, end];
    let start = CapsetCreate::new(CapsetId(0), CapsetType::OS_PROCESS).into();
    let definitions = [start, define(1), define(2)];
    post(None, &[&definitions[..], &census, &census].concat());
    writer.write_end().unwrap();
    writer.finish().unwrap()
}

#[test]
fn no_changed_byte_tells_them_from_the_rules() {
    let faults = [
        Code::THREAD_ON_TWO_CAPABILITIES,
        Code::RUN_AFTER_FINISH,
        Code::RUN_DURING_GC,
    ];
    for fault in faults.map(Some).into_iter().chain([None]) {
        // A small change puts these times out of order.
        let log = log(fault, &[1]);
        let findings = check(&log[..]).unwrap().findings;
        assert_eq!(findings.iter().next().map(|found| found.code), fault);
        for_each_change(&log, |log| drop(checked_both_ways(log)));
    }
}

#[test]
fn no_changed_byte_beside_a_pause_tells_the_fast_path_from_the_machine() {
    const PAUSE: u64 = 1 << 24;
    let log = log(None, &[1, PAUSE, PAUSE, 1, PAUSE, 1, 1, 1, 1]);
    assert_eq!(check(&log[..]).unwrap().findings.iter().count(), 0);
    for_each_change(&log, |log| {
        let fast = Transcript::of_parser(log, Parser::new(), []);
        assert_same(&fast, &plainly(log, Scale::default()));
    });
}

#[test]
fn routine_events_of_a_real_log_are_checked_as_any_others() {
    let random = &mut Random::seeded(1);
    for _ in 0..400 {
        let mut log = include_bytes!("../../../../corpus/ghc-9.6.6/caps.eventlog").to_vec();
        // Slight changes leave the log readable, and break its order.
        for _ in 0..12 {
            let at = 3000 + random.index(log.len() - 3000);
            log[at] ^= 1 << random.below(3);
        }
        checked_both_ways(&log);
    }
}

/// Changes each byte after the header by a little, and drops it.
fn for_each_change(log: &[u8], oracle: impl Fn(&[u8])) {
    let data = memchr::memmem::find(log, b"datb").unwrap();
    for at in data..log.len() {
        let (before, after) = (&log[..at], &log[at + 1..]);
        for change in [1, 3, 0xfe] {
            oracle(&[before, &[log[at].wrapping_add(change)], after].concat());
        }
        oracle(&[before, after].concat());
    }
}
