//! A valid log with one length fault.

use std::ops::Range;

use arbitrary::Unstructured;

use super::decoy::{
    has_unbounded_pause, is_amid_marker, record_starts, spells_a_header, took_a_decoy,
};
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

pub(super) fn check(input: &[u8]) {
    if let (log, Some(faulty)) = case(input) {
        one_fault(&log, &faulty);
    }
}

/// The fault is reported, and events before it and in untouched blocks come out exactly.
fn one_fault(log: &Log, faulty: &FaultyLog) {
    let read = Transcript::of(&faulty.bytes);
    super::any_bytes::assert_lossless(&faulty.bytes);
    // A wrong declared size can be the very one that tells another writer's header.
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

    let is_broken = !log.survives(faulty);
    assert!(
        !is_broken || read.errors().next().is_some(),
        "the fault is not reported"
    );

    let growth = faulty.bytes.len().saturating_sub(log.bytes.len());
    let victims = log.victims(faulty);
    let first_victim = victims[0].start;
    let moved = |at: usize| if at > first_victim { at + growth } else { at };
    if took_a_decoy(log, moved, &read) || has_unbounded_pause(log) || spells_a_header(log) {
        return;
    }
    let assert_intact = |span: &Range<usize>, shift: usize| {
        let moved = |place: &Range<usize>| place.start + shift..place.end + shift;
        let within = (log.events.iter()).filter(|event| span.contains(&event.place.start));
        let wanted = within.map(|event| Seen {
            place: moved(&event.place),
            ..Seen::expected(log, event)
        });
        read.assert_events(moved(span), wanted);
    };
    let straddles = |event: &&Range<usize>| event.contains(&first_victim);
    let cut_event = log.events.iter().map(|event| &event.place).find(straddles);
    assert_intact(&(0..cut_event.map_or(first_victim, |cut| cut.start)), 0);

    // A false length can lead, at once or by more lengths, exactly to a later record. What it
    // covers then frames as events.
    let starts = record_starts(log, moved);
    let is_victim = |start: usize| victims.iter().any(|victim| moved(victim.start) == start);
    let (mut covering, mut chain) = (Vec::new(), None::<Range<usize>>);
    for Seen { place, .. } in read.events() {
        chain = match chain {
            Some(chain) if chain.end == place.start => Some(chain.start..place.end),
            _ => is_victim(place.start).then(|| place.clone()),
        };
        let has_arrived = starts.contains(&place.end) || is_amid_marker(log, moved, place.end);
        covering.extend(chain.take_if(|_| has_arrived));
    }

    let is_untouched = |block: &&Range<usize>| {
        victims
            .iter()
            .all(|victim| victim.end <= block.start || block.end <= victim.start)
    };
    for block in log.blocks.iter().filter(is_untouched) {
        let is_covered = covering
            .iter()
            .any(|place| place.contains(&moved(block.start)));
        if block.start > first_victim && is_broken && !is_covered {
            assert_intact(block, growth);
        }
    }
}
