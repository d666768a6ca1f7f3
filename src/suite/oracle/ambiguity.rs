//! Where no parser can be sure to read a damaged log right. The parser has no say in this.
//!
//! The format has no checksum. Once lengths have failed, times are the only evidence of which event
//! is at fault, and bytes that spell a record cannot be told from a true one.

use crate::spec::contents::Event;
use crate::spec::generate::{Fault, FaultyLog, Log, Places, Value};
use crate::spec::read::Reader;
use crate::spec::table::encode::END_MARKER;

/// The times of a run lie between 65 microseconds and 52 days.
const RUN: std::ops::Range<u64> = 1 << 16..1 << 52;

/// The places at which times can show a fault: up to them, the times of their block rise and no
/// text looks like an event. What comes later in the block, and in other blocks, may have any shape.
pub(super) fn clear_places(log: &Log) -> Places<'_> {
    let mut places = Places::all(log);
    let (mut last, mut is_clear) = (None, true);
    places.events.retain(|event| {
        let block = log.contents.block_at(event.place.start);
        let (earliest, latest) = match (block, last) {
            (Some((place, times)), _) if last.is_none_or(|(_, start)| start < place.start) => {
                is_clear = true;
                (times.start, times.end)
            }
            (Some((_, times)), Some((time, _))) => (time, times.end),
            // Outside blocks, nothing but the event before bounds a time.
            (_, Some((time, _))) => (time, u64::saturating_mul(time, 64)),
            _ => (event.time, event.time),
        };
        let looks_misread = event.tag == 0 && event.time / 2 > earliest;
        last = Some((event.time, event.place.start));
        is_clear &= RUN.contains(&earliest) && RUN.contains(&latest);
        is_clear &= (earliest..=latest).contains(&event.time);
        is_clear &= !looks_misread && !may_look_like_events(event);
        is_clear
    });
    let events = &places.events;
    (places.blocks).retain(|block| events.iter().any(|event| event.place.end == block.end));
    places
}

fn may_look_like_events(event: &Event) -> bool {
    let mut values = event.fields.iter().map(|(_, value)| value);
    values.any(|value| matches!(value, Value::Text(text) if text.contains(&0)))
}

/// Whether the damaged log can be read in another way that looks as right as the true one.
pub(super) fn has_rival(faulty: &FaultyLog, reader: &Reader<'_>) -> bool {
    let (log, bytes) = (&faulty.sound, faulty.as_bytes());
    if faulty.fault == Fault::Cut {
        // The last bytes of a field may look like the end marker, after a wrong length.
        let is_cut = |event: &&Event| event.place.contains(&(bytes.len() + 1));
        let is_inside = |event: &Event| event.place.start + 2 <= bytes.len();
        let is_clear = || {
            clear_places(log)
                .events
                .into_iter()
                .find(is_cut)
                .is_some_and(is_inside)
        };
        return bytes.ends_with(&END_MARKER) && !is_clear();
    }
    let growth = bytes.len() - log.bytes.len();
    let is_record = |at: usize| {
        let at = at.wrapping_sub(growth);
        (log.events().iter()).any(|event| event.place.start == at)
            || (log.contents.blocks.iter()).any(|(block, _)| block.start == at)
            || at + END_MARKER.len() == log.bytes.len()
    };
    faulty.damaged.iter().any(|damaged| {
        let mut starts = log.contents.blocks.iter().map(|(block, _)| block.start);
        let Some(next_block) = starts.find(|&start| start >= damaged.end) else {
            return false;
        };
        let has_sure_end = faulty.fault != Fault::BlockSize
            && (log.contents.block_at(damaged.start)).is_some_and(|it| it.0.end == next_block);
        let is_clear = || {
            let stretch = damaged.start..next_block;
            let within = |event: &&Event| stretch.contains(&event.place.start);
            let clear = clear_places(log).events.into_iter().filter(within).count();
            clear == log.events().iter().filter(within).count()
        };
        let ends_log =
            |end: usize| bytes[end..].starts_with(&END_MARKER) || bytes[end..].starts_with(b"hdrb");
        let next_block = next_block + growth;
        let ends = reader.chain(damaged.start, true).map(|it| it.place.end);
        let mut ends = ends.take_while(|&end| end != next_block);
        match has_sure_end {
            true => ends.any(|end| end + END_MARKER.len() == next_block && ends_log(end)),
            false => {
                !is_clear() || ends.any(|end| ends_log(end) || (end > next_block && is_record(end)))
            }
        }
    })
}
