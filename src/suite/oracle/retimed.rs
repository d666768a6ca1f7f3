//! Rewriting the times of a well-formed log never changes its framing, even where its payloads
//! look like events.

use arbitrary::Unstructured;

use super::roundtrip;
use super::support::hex_dump;
use super::transcript::{Item, Seen, Transcript};
use crate::codec::frame::HEAD;
use crate::report::Code;
use crate::spec::generate::{Log, Random};
use crate::spec::table::WireType;
use crate::spec::table::encode::Value;

/// The first bytes of an input choose the times, and the rest the log.
const TIME_CHOICES: usize = 48;

fn case(input: &[u8]) -> (Log, Vec<u8>) {
    let (times, log) = input.split_at(input.len().min(TIME_CHOICES));
    let log = roundtrip::case(log);
    let bytes = retimed(&log, &mut Random::Bytes(&mut Unstructured::new(times)));
    (log, bytes)
}

fn retimed(log: &Log, random: &mut Random<'_, '_>) -> Vec<u8> {
    let mut bytes = log.bytes.clone();
    let mut places = Vec::from_iter(log.events.iter().map(|event| event.place.start + 2));
    places.extend(
        log.blocks
            .iter()
            .flat_map(|it| [it.start + 2, it.start + 14]),
    );
    places.sort_unstable();

    // A few changes of time, over and over.
    let changes: Vec<_> = (0..=random.below(12))
        .map(|_| (random.below(6), 1 << random.below(64) | random.below(256)))
        .collect();
    let mut time: u64 = 1 << random.below(64);
    for (&at, &(shape, amount)) in places.iter().zip(changes.iter().cycle()) {
        time = match shape {
            0 => time.wrapping_add(amount),
            1 => time.wrapping_sub(amount),
            2 => time.rotate_left(amount as u32),
            3 => amount,
            4 => 0,
            _ => time,
        };
        bytes[at..at + 8].copy_from_slice(&time.to_be_bytes());
    }

    for (event, next) in log.events.iter().zip(log.events.iter().cycle().skip(1)) {
        let place = event.place.clone();
        // Two events of nothing but zeros are no well-formed log.
        if bytes[place.clone()].iter().all(|&byte| byte == 0) {
            bytes[place.start + HEAD - 1] = 1;
        }
        // A text that may hold any bytes gets those of the next event.
        let is_free = (log.layout(event).fields.last()).is_some_and(|it| it.wire == WireType::Rest);
        if let (true, Some(Value::Text(text))) = (is_free, event.values.last()) {
            let len = text.len().min(bytes.len() - next.place.start);
            bytes.copy_within(next.place.start..next.place.start + len, place.end - len);
        }
    }
    bytes
}

pub(super) fn describe(input: &[u8]) -> String {
    let (log, bytes) = case(input);
    format!("{}\nfrom {log:?}", hex_dump(&bytes))
}

pub(super) fn check(input: &[u8]) {
    let (log, bytes) = case(input);
    let read = Transcript::of(&bytes);

    let framing = |event: &Seen| (event.place.clone(), event.tag, event.cap);
    let wanted = Seen::expected(&log).map(|event| framing(&event));
    assert!(read.events().map(framing).eq(wanted), "{}", read.summary());
    let starts = read.0.iter().filter_map(|item| match item {
        Item::BlockStart(offset, _) => Some(*offset),
        _ => None,
    });
    assert!(starts.eq(log.blocks.iter().map(|block| block.start)));

    // New times can make two blocks the same.
    for error in read.errors() {
        let is_copy = log.blocks.windows(2).any(|pair| {
            pair[1].start as u64 == error.offset && bytes[pair[0].clone()] == bytes[pair[1].clone()]
        });
        let is_excused = error.code == Code::REPEATED_BLOCK && is_copy;
        assert!(is_excused, "{}", read.summary());
    }
}
