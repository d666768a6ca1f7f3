//! The cases in which no parser can be sure to read a damaged log right.
//!
//! The format has no checksum. Where field values happen to spell out a plausible record, nothing
//! tells that false record from a true one that follows a wrong length.

use super::transcript::{Item, Transcript};
use crate::codec::frame::{HEAD, MAGIC};
use crate::spec::generate::Log;

/// How far outside the log's times a false record's may lie: a millisecond, or four seconds where
/// no block marker bounds them.
const MARGIN_IN_BLOCKS: u64 = 1 << 20;
const MARGIN_OUTSIDE: u64 = 1 << 32;
/// An event is plausible if the next one is this near to it in time.
const NEAR: u64 = 1 << 24;

/// Whether the parser gave a plausible record that is at none of the true `starts`.
pub(super) fn took_a_false_record(log: &Log, starts: &[usize], read: &Transcript) -> bool {
    let is_false = |offset: usize| !starts.contains(&offset);
    let mut margin = MARGIN_OUTSIDE;
    read.0.iter().enumerate().any(|(index, item)| {
        let times = log.times.start().saturating_sub(margin)..=log.times.end() + margin;
        let fits = |time: u64| time != 0 && times.contains(&time);
        match *item {
            Item::Event(ref event) if is_false(event.place.start) => {
                let is_near = |time: u64| time != 0 && time.abs_diff(event.time) < NEAR;
                let next = read.0.get(index + 1);
                fits(event.time) || matches!(next, Some(Item::Event(next)) if is_near(next.time))
            }
            Item::BlockStart(start, marker) => {
                margin = MARGIN_IN_BLOCKS;
                let end = start + marker.size as usize;
                is_false(start) && (fits(marker.end_time) || !is_false(end))
            }
            Item::BlockEnd(_) => {
                margin = MARGIN_OUTSIDE;
                false
            }
            Item::Undecodable(_, Some(inner)) => fits(inner.time),
            Item::End(offset) => is_false(offset),
            _ => false,
        }
    })
}

/// Where the events, the blocks and the end marker start.
pub(super) fn record_starts(log: &Log) -> Vec<usize> {
    let events = log.events.iter().map(|event| &event.place);
    let starts = events.chain(&log.blocks).map(|place| place.start);
    starts.chain([log.bytes.len() - 2]).collect()
}

/// Whether `at` is inside a block marker, where the low half of its size and then its end time read
/// as an event's tag and time. `moved` takes an offset in `log` to that in the damaged log.
pub(super) fn is_amid_marker(log: &Log, moved: impl Fn(usize) -> usize, at: usize) -> bool {
    let is_tag = |size| (log.format.declared.iter()).any(|layout| layout.tag == size as u16);
    (log.blocks.iter()).any(|block| moved(block.start) + HEAD + 2 == at && is_tag(block.len()))
}

/// Whether events outside blocks may come after so long a pause that, next to damage, their times
/// cannot be told from stray bytes.
pub(super) fn has_unbounded_pause(log: &Log) -> bool {
    let starts_early = log.times.start() >> 16 == 0;
    (starts_early || log.times.end() - log.times.start() > MARGIN_OUTSIDE)
        && log.events.iter().any(|event| event.block.is_none())
}

/// Whether a payload holds the start of a header. Outside blocks, its first word is enough.
pub(super) fn spells_a_header(log: &Log) -> bool {
    let is_loose = log.events.iter().any(|event| event.block.is_none());
    let data = &log.bytes[log.format.header_len()..];
    (data.windows(MAGIC.len() + 1))
        .any(|bytes| bytes.starts_with(MAGIC) && (is_loose || b"eh".contains(&bytes[MAGIC.len()])))
}
