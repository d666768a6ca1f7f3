//! The laws of framing, on whole logs that quickcheck chooses and shrinks.

use std::sync::Arc;

use arbitrary::Unstructured;
use quickcheck::{Gen, QuickCheck, Testable};

use super::ambiguity::{record_starts, took_a_false_record};
use super::transcript::{Seen, Transcript};
use super::{any_bytes, payload_length, retimed, roundtrip, text_form};
use crate::codec::frame::END;
use crate::report::Code;
use crate::spec::generate::{Fault, Format, Log, Random};

/// The generator's choices. Fewer and smaller bytes make a shorter and plainer log.
type Choices = Vec<u8>;

fn check(law: impl Testable) {
    let seeded = Gen::from_size_and_seed(600, 1);
    QuickCheck::new().rng(seeded).tests(400).quickcheck(law);
}

fn log_of(choices: &[u8]) -> Log {
    Unstructured::new(choices).arbitrary().unwrap()
}

/// The log with a length fault, if it has a place for the one that `seed` chooses.
fn faulty_log_of(choices: &[u8], seed: u64) -> Vec<u8> {
    let (log, random) = (log_of(choices), &mut Random::seeded(seed));
    let fault = *random.pick(Fault::ALL).unwrap();
    (log.broken_by(fault, random)).map_or(log.bytes, |faulty| faulty.bytes)
}

#[test]
fn any_chunking_gives_the_same_events_and_diagnostics() {
    fn law(choices: Choices, seed: u64, sizes: Vec<u8>) {
        let sizes: Vec<_> = sizes.into_iter().map(usize::from).chain([1]).collect();
        any_bytes::same_in_chunks(&log_of(&choices).bytes, &sizes);
        any_bytes::same_in_chunks(&faulty_log_of(&choices, seed), &sizes);
    }
    check(law as fn(_, _, _));
}

#[test]
fn routine_events_are_checked_as_any_others() {
    fn law(changes: Vec<(u16, u8)>) {
        let mut log = include_bytes!("../../../corpus/ghc-9.6.6/caps.eventlog").to_vec();
        // Slight changes leave the log readable, and break its order.
        for (at, bit) in changes.into_iter().take(12) {
            let at = 3000 + usize::from(at) % (log.len() - 3000);
            log[at] ^= 1 << (bit % 3);
        }
        any_bytes::is_checked_alike_without_short_cuts(&log);
    }
    check(law as fn(_));
}

#[test]
fn a_cut_gives_a_prefix_and_says_so() {
    fn law(choices: Choices, lost: u16) {
        let log = log_of(&choices);
        // Most cuts fall among the events, and some in the header.
        let reach = (log.bytes.len() - log.format.header_len() + 100).min(log.bytes.len());
        let cut = log.bytes.len() - 1 - usize::from(lost) % reach;
        let read = Transcript::of(&log.bytes[..cut]);

        let whole = Seen::expected(&log).filter(|event| event.place.end <= cut);
        if !took_a_false_record(&log, &record_starts(&log), &read) {
            read.assert_events(0..cut, whole);
        }
        let codes: Vec<_> = read.errors().map(|error| error.code).collect();
        let says_so = match cut.checked_sub(log.format.header_len()) {
            _ if cut == 0 => codes == [Code::EMPTY_FILE],
            None => codes == [Code::TRUNCATED_HEADER],
            // The last two bytes may happen to be those of an end marker.
            _ if log.bytes[..cut].ends_with(&END) => !codes.is_empty(),
            Some(0) => codes == [Code::HEADER_ONLY],
            Some(_) => codes == [Code::TRUNCATED_EVENT] || codes == [Code::MISSING_END],
        };
        assert!(says_so, "cut at {cut}: {}", read.summary());
    }
    check(law as fn(_, _));
}

fn is_read_exactly_with(change: fn(&Format, &mut Random<'_, '_>) -> Arc<Format>, choices: &[u8]) {
    let random = &mut Random::Bytes(&mut Unstructured::new(choices));
    let format = change(&Format::any(random), random);
    // Enough events for every kind to come up.
    roundtrip::is_read_exactly(&Log::of_length(format, 90, random));
}

#[test]
fn a_grown_event_disturbs_no_neighbour() {
    let law = |choices: Choices| is_read_exactly_with(roundtrip::with_grown_events, &choices);
    check(law as fn(_));
}

#[test]
fn an_unknown_tag_disturbs_no_neighbour() {
    let law = |choices: Choices| is_read_exactly_with(roundtrip::with_unknown_event, &choices);
    check(law as fn(_));
}

#[test]
fn rewriting_the_times_never_changes_the_framing() {
    let law = |choices: Choices| retimed::check(&choices);
    check(law as fn(_));
}

#[test]
fn a_length_fault_is_reported_and_stays_in_its_block() {
    let law = |choices: Choices| payload_length::check(&choices);
    check(law as fn(_));
}

#[test]
fn a_log_with_a_fault_comes_back_from_json_lines() {
    let law = |choices: Choices, seed| text_form::comes_back(&faulty_log_of(&choices, seed));
    check(law as fn(_, _));
}
