//! A valid log with one length fault.

use std::ops::Range;

use arbitrary::Unstructured;

use super::ambiguity;
use super::any_bytes::assert_lossless;
use super::transcript::{Item, Seen, Transcript};
use crate::codec::frame::Framing;
use crate::spec::generate::{Fault, FaultyLog, Log};

/// The first bytes of an input choose the fault and its place, and the rest the log.
const FAULT_CHOICES: usize = 8;

fn case(input: &[u8]) -> (Log, Option<FaultyLog>) {
    let (fault, log) = input.split_at(input.len().min(FAULT_CHOICES));
    let log: Log = Unstructured::new(log).arbitrary().expect("any bytes do");
    let choices = &mut Unstructured::new(fault);
    let fault: Fault = choices.arbitrary().expect("any bytes do");
    let faulty = log.with_fault(fault, choices);
    (log, faulty)
}

pub(super) fn describe(input: &[u8]) -> String {
    match case(input) {
        (log, Some(faulty)) => format!("{faulty:?}\nin {log:?}"),
        (log, None) => format!("no fault in {log:?}"),
    }
}

/// The fault is reported, and events before it and in untouched blocks come out exactly.
pub(super) fn check(input: &[u8]) {
    let (log, Some(faulty)) = &case(input) else {
        return;
    };
    let read = Transcript::of(&faulty.bytes);
    assert_lossless(&faulty.bytes);
    // A wrong declared size can make the header look like that of another writer.
    let dialect = |read: &Transcript| match read.0.first() {
        Some(Item::Header(header)) => Some(Framing::new(header).dialect()),
        _ => None,
    };
    let header = &log.bytes[..log.format.header_len()];
    if faulty.offset() < header.len()
        && dialect(&read).is_some_and(|found| Some(found) != dialect(&Transcript::of(header)))
    {
        return;
    }

    let is_broken = !log.stays_well_formed(faulty);
    let is_reported = read.errors().next().is_some();
    assert!(is_reported || !is_broken, "the fault is not reported");

    let growth = faulty.bytes.len().saturating_sub(log.bytes.len());
    let damaged = log.damaged_by(faulty);
    let first = damaged[0].start;
    let moved = |at: usize| if at > first { at + growth } else { at };
    let starts = Vec::from_iter(ambiguity::record_starts(log).into_iter().map(moved));
    if ambiguity::took_a_false_record(log, &starts, &read)
        || ambiguity::has_unbounded_pause(log)
        || ambiguity::spells_a_header(log)
    {
        return;
    }
    let assert_intact = |span: &Range<usize>, shift: usize| {
        let shifted = |place: &Range<usize>| place.start + shift..place.end + shift;
        let within = Seen::expected(log).filter(|event| span.contains(&event.place.start));
        let wanted = within.map(|event| Seen {
            place: shifted(&event.place),
            ..event
        });
        read.assert_events(shifted(span), wanted);
    };
    let cut = log.events.iter().find(|it| it.place.contains(&first));
    assert_intact(&(0..cut.map_or(first, |cut| cut.place.start)), 0);

    // A false length can lead, at once or by more lengths, exactly to a later record. What it
    // covers then frames as events.
    let is_damaged = |start: usize| damaged.iter().any(|span| moved(span.start) == start);
    let is_start = |at| starts.contains(&at) || ambiguity::is_amid_marker(log, moved, at);
    let (mut covered, mut chain) = (Vec::new(), None::<Range<usize>>);
    for Seen { place, .. } in read.events() {
        chain = match chain {
            Some(chain) if chain.end == place.start => Some(chain.start..place.end),
            _ => is_damaged(place.start).then(|| place.clone()),
        };
        covered.extend(chain.take_if(|_| is_start(place.end)));
    }

    for block in log.blocks.iter().filter(|block| block.start > first) {
        let overlaps = |span: &Range<usize>| span.start < block.end && block.start < span.end;
        let covers = |span: &Range<usize>| span.contains(&moved(block.start));
        if is_broken && !damaged.iter().any(overlaps) && !covered.iter().any(covers) {
            assert_intact(block, growth);
        }
    }
}
