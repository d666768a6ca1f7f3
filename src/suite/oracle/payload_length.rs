//! A valid log with one length fault.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use arbitrary::Unstructured;

use super::expected::is_exception;
use super::target::{Outcome, Target};
use super::transcript::{Transcript, place};
use super::{ambiguity, decode};
use crate::codec::stream::Parser;
use crate::spec::contents::Contents;
use crate::spec::format::Format;
use crate::spec::generate::{Fault, FaultyLog, Places};
use crate::spec::read::Reader;
use crate::spec::table::Writer;

pub(super) const TARGET: Target = Target {
    name: "payload_length",
    max_len: 128,
    check: |input| {
        let faulty = case(input);
        let len = faulty.bytes.len().max(faulty.sound.bytes.len());
        match check(&faulty) {
            // Recovery tries each byte, so it takes far longer than reading does.
            Outcome::Judged if len > faulty.sound.format.header_len() + 320 => Outcome::Slow,
            outcome => outcome,
        }
    },
    describe: |input| format!("{:#?}", case(input)),
};

pub(super) fn case(input: &[u8]) -> FaultyLog {
    Places::choose(&mut Unstructured::new(input), ambiguity::clear_places).expect("any bytes do")
}

/// The fault is reported, and events before it and in untouched blocks come out exactly.
pub(super) fn check(faulty: &FaultyLog) -> Outcome {
    let (log, bytes) = (&faulty.sound, faulty.as_bytes());
    let is_in_header = faulty.offset() < log.format.header_len();
    // Writing takes as long as reading, and does not depend on the kind of damage.
    let read = match bytes.len() % 32 {
        0 => decode::copy(bytes),
        _ if is_in_header => Transcript::of_parser(bytes, Parser::new(), []),
        _ => Transcript::of_parser(bytes, past_header(&log.format), []),
    };
    let reader = Reader::new(&log.format, bytes);
    if let Some(contents) = reader.as_ref().and_then(Reader::contents) {
        if is_exception(&log.format, bytes, &contents) {
            return Outcome::Excused;
        } else if is_in_header {
            return has_grown_events(faulty, &read, &contents);
        }
        read.assert_is(&contents);
        return Outcome::judged(bytes);
    }

    assert!(read.has_errors, "the fault is not reported");
    if reader.is_some_and(|reader| ambiguity::has_rival(faulty, &reader)) {
        return Outcome::Excused;
    }
    let first = faulty.damaged[0].start;
    read.assert_events(0..first, log.events(), 0);
    let growth = bytes.len().saturating_sub(log.bytes.len());
    for (block, _) in &log.contents.blocks {
        let mut damaged = faulty.damaged.iter();
        if block.start > first && damaged.all(|it| it.end <= block.start || block.end <= it.start) {
            read.assert_events(block.clone(), log.events(), growth);
            let inside = (block.start + growth + 1) as u64..(block.end + growth) as u64;
            let is_blamed = read.errors().any(|error| inside.contains(&error.offset));
            assert!(!is_blamed, "{block:?} is sound: {}", read.summary());
        }
    }
    if let Some(rest) = ambiguity::clear_rest_of_block(faulty) {
        read.assert_events(rest, log.events(), growth);
    }
    Outcome::judged(bytes)
}

/// A larger size in the header can make an event take in the next ones. It may then have the fields
/// of a later revision, so only its place is compared. No size says which revision a smaller one is.
fn has_grown_events(faulty: &FaultyLog, read: &Transcript<'_>, contents: &Contents) -> Outcome {
    let (old, mut places) = (
        &faulty.damaged[0],
        contents.events.iter().map(|it| &it.place),
    );
    let has_grown = |new: &Range<usize>| new.start == old.start && new.end >= old.end;
    if faulty.fault == Fault::FixedAsVariable || !places.clone().any(has_grown) {
        return Outcome::Excused;
    }
    assert!(!read.has_errors, "{}", read.summary());
    assert!(
        read.events()
            .all(|event| places.next() == Some(&place(event)))
    );
    assert_eq!(places.next(), None);
    Outcome::judged(faulty.as_bytes())
}

/// A parser that has read the header, which is most of a short log.
fn past_header(format: &Format) -> Parser {
    static PARSERS: Mutex<BTreeMap<Writer, Parser>> = Mutex::new(BTreeMap::new());
    let read = || {
        let mut parser = Parser::new();
        parser.feed(format.empty_log.bytes());
        parser.next_record().unwrap();
        parser
    };
    let mut parsers = PARSERS.lock().unwrap();
    parsers.entry(format.writer).or_insert_with(read).clone()
}
