//! The excuses for misreading a generated log.
//!
//! The format has no checksum. Where field values happen to spell out a record that fits the log,
//! the bytes cannot tell it from a true one that follows a wrong length.

use super::transcript::{Item, Transcript};
use crate::codec::frame::{HEAD, MAGIC};
use crate::spec::generate::Log;

/// How far outside the log's times a decoy's may lie: a millisecond, or four seconds where no
/// block marker bounds them.
const MARGIN_IN_BLOCKS: u64 = 1 << 20;
const MARGIN_OUTSIDE: u64 = 1 << 32;
/// Events this near in time vouch for each other.
const SERIES: u64 = 1 << 24;

/// Whether the parser handed out a record that the generator did not write, but that fits. `moved`
/// takes an offset in `log` to the same place in the bytes that were read.
pub(super) fn took_a_decoy(log: &Log, moved: impl Fn(usize) -> usize, read: &Transcript) -> bool {
    let starts = record_starts(log, moved);
    let is_false = |offset: usize| !starts.contains(&offset);

    let mut margin = MARGIN_OUTSIDE;
    let next = read.0.iter().skip(1).map(Some).chain([None]);
    read.0.iter().zip(next).any(|pair| {
        let (first, last) = (
            log.times.start().saturating_sub(margin),
            log.times.end() + margin,
        );
        let fits = |time: u64| time != 0 && (first..=last).contains(&time);
        match pair {
            (Item::Event(event), next) if is_false(event.place.start) => {
                let is_near = |time: u64| time != 0 && time.abs_diff(event.time) < SERIES;
                fits(event.time) || matches!(next, Some(Item::Event(next)) if is_near(next.time))
            }
            (&Item::BlockStart { offset, marker }, _) => {
                margin = MARGIN_IN_BLOCKS;
                let (start, end) = (offset as usize, offset as usize + marker.size as usize);
                is_false(start) && (fits(marker.end_time) || !is_false(end))
            }
            (Item::BlockEnd { .. }, _) => {
                margin = MARGIN_OUTSIDE;
                false
            }
            (Item::Undecodable { guest, .. }, _) => guest.is_some_and(|guest| fits(guest.time)),
            (&Item::End(offset), _) => is_false(offset as usize),
            _ => false,
        }
    })
}

/// Where the events, the blocks and the end marker are `moved` to.
pub(super) fn record_starts(log: &Log, moved: impl Fn(usize) -> usize) -> Vec<usize> {
    let events = log.events.iter().map(|event| &event.place);
    (events.chain(&log.blocks).map(|place| place.start))
        .chain([log.bytes.len() - 2])
        .map(moved)
        .collect()
}

/// Whether `at` is where the end of a marker's size and its end time read as a tag and a time.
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
