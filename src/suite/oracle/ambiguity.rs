//! Where no parser can be sure to read a damaged log right. The parser has no say in this.
//!
//! The format has no checksum. Once lengths have failed, times are the only evidence of which event
//! is at fault, and bytes that spell a record cannot be told from a true one.

use std::ops::Range;

use crate::spec::contents::Event;
use crate::spec::generate::{Fault, FaultyLog, Log, Places, Value};
use crate::spec::read::Reader;
use crate::spec::table::encode::END_MARKER;

/// The times of a run lie between 65 microseconds and 52 days.
const RUN: Range<u64> = 1 << 16..1 << 52;

/// The places at which times can show a fault: up to them, the times of their block rise and no
/// text looks like an event. What comes later in the block, and in other blocks, may have any shape.
pub(super) fn clear_places(log: &Log) -> Places<'_> {
    let mut places = Places::all(log);
    let (mut last, mut is_clear) = (None::<&Event>, true);
    places.events.retain(|&event| {
        let (earliest, latest) = match (log.contents.block_at(event.place.start), last) {
            (Some((block, times)), Some(last)) if block.contains(&last.place.start) => {
                (last.time, times.end)
            }
            (Some((_, times)), _) => {
                is_clear = true;
                (times.start, times.end)
            }
            // Outside blocks, nothing but the event before bounds a time.
            (None, Some(last)) => (last.time, last.time.saturating_mul(64)),
            (None, None) => (event.time, event.time),
        };
        last = Some(event);
        // Bytes that are read too late give tag 0 and a leap in time.
        let looks_misread = event.tag == 0 && event.time / 2 > earliest;
        is_clear &= RUN.contains(&earliest) && RUN.contains(&latest);
        is_clear &= (earliest..=latest).contains(&event.time) && !looks_misread;
        is_clear &= !may_look_like_events(event);
        is_clear
    });
    let events = &places.events;
    places.blocks.retain(|block| {
        let mut events = within(events.iter().copied(), block).peekable();
        // Before tag 0, a marker with a wrong size looks like one that has lost bytes. After
        // an IPE event whose length is one too large, a size that is so too fits it.
        events.peek().is_some_and(|first| first.tag != 0)
            && events.any(|event| event.place.end == block.end && event.name != "IPE")
    });
    places
}

pub(super) fn may_look_like_events(event: &Event) -> bool {
    (event.fields.iter()).any(|(_, value)| matches!(value, Value::Text(text) if text.contains(&0)))
}

/// Whether the damaged log can be read in another way that looks as right as the true one.
pub(super) fn has_rival(faulty: &FaultyLog, reader: &Reader<'_>) -> bool {
    let (log, bytes) = (&faulty.sound, faulty.as_bytes());
    if faulty.fault == Fault::Cut {
        // The cut may leave `ff ff` last, so that it looks like a whole log with a wrong length.
        let is_cut = |it: &&Event| (it.place.start + 2..it.place.end - 1).contains(&bytes.len());
        return bytes.ends_with(&END_MARKER) && !clear_places(log).events.iter().any(is_cut);
    }
    let growth = bytes.len() - log.bytes.len();
    faulty.damaged.iter().any(|damaged| {
        let boundary = next_boundary(log, damaged.end);
        let chain = reader.chain(damaged.start, true);
        let mut false_events = chain.take_while(|event| event.place.end != boundary + growth);
        // From GHC 9.2, a log ends in the last two bytes of a block.
        let block = log.contents.block_at(damaged.start).map(|(block, _)| block);
        let false_end = block.filter(|&block| log.bytes[block.clone()].ends_with(&END_MARKER));
        if has_sure_end(faulty, damaged) {
            let false_end = false_end.map(|block| block.end + growth - END_MARKER.len());
            return false_events.any(|event| Some(event.place.end) == false_end);
        }
        boundary + END_MARKER.len() < log.bytes.len()
            && (!is_clear(log, damaged.start..boundary)
                || (false_end.is_some() && faulty.fault != Fault::BlockSize)
                || false_events.any(|event| misleads(faulty, &event, boundary + growth)))
    })
}

/// Whether a false event ends at what looks like the end of a block or a log, or else takes in the
/// block marker at `boundary` and ends at what looks like an event.
fn misleads(faulty: &FaultyLog, event: &Event, boundary: usize) -> bool {
    let (log, at) = (&faulty.sound, event.place.end);
    let (rest, growth) = (&faulty.bytes[at..], faulty.bytes.len() - log.bytes.len());
    let time = rest
        .get(2..10)
        .map(|it| u64::from_be_bytes(it.try_into().unwrap()));
    let is_timely = |time: u64| time / 2 <= event.time && event.time / 2 <= time;
    // Within a marker, the low half of the size and the end time read as a tag and a time.
    let markers = log.contents.blocks.iter().map(|(block, _)| block.start);
    let events = log.events().iter().map(|event| event.place.start);
    let mut records = markers.flat_map(|start| [start, start + 12]).chain(events);
    let boundaries = [&END_MARKER, &marker_tag(log), &b"hdrb"[..]];
    boundaries.iter().any(|it| rest.starts_with(it))
        || (at > boundary && (time.is_some_and(is_timely) || records.any(|it| it + growth == at)))
}

/// What follows the fault in its block, if times show beyond doubt where each event there starts:
/// the block is short-lived, and no other bytes in it read as a marker, or as a time near its own.
pub(super) fn clear_rest_of_block(faulty: &FaultyLog) -> Option<Range<usize>> {
    let (log, [damaged]) = (&faulty.sound, &faulty.damaged[..]) else {
        return None;
    };
    let (block, times) = log.contents.block_at(damaged.start)?;
    let is_near = |bytes: &&[u8]| {
        let time = u64::from_be_bytes((*bytes).try_into().unwrap());
        (times.start / 2..times.end.saturating_mul(2)).contains(&time)
    };
    // The frames 1, 2, 3 and so on read as events with rising times.
    let is_deep = |(_, value): &(_, Value)| matches!(value, Value::Stack(ids) if ids.len() > 8);
    let windows = log.bytes[block.start..].windows(8);
    let events = || within(log.events(), block);
    let is_clear = has_sure_end(faulty, damaged)
        && times.end / 2 < times.start
        && is_clear(log, block.clone())
        && !windows
            .clone()
            .take(block.len())
            .skip(1)
            .any(|it| it.starts_with(&marker_tag(log)))
        && !events().any(|event| event.fields.iter().any(is_deep))
        && windows.take(block.len()).filter(is_near).count() == events().count() + 2;
    is_clear.then_some(damaged.end..block.end)
}

/// Whether the damage is in a block whose size is right, and leads to a marker or the log's end.
fn has_sure_end(faulty: &FaultyLog, damaged: &Range<usize>) -> bool {
    let block = faulty.sound.contents.block_at(damaged.start);
    ![Fault::BlockSize, Fault::Cut].contains(&faulty.fault)
        && block.is_some_and(|(block, _)| block.end == next_boundary(&faulty.sound, damaged.end))
}

/// Where the first block marker from `offset` on is, or else the end marker.
fn next_boundary(log: &Log, offset: usize) -> usize {
    let mut starts = log.contents.blocks.iter().map(|(block, _)| block.start);
    (starts.find(|&start| start >= offset)).unwrap_or(log.bytes.len() - END_MARKER.len())
}

fn marker_tag(log: &Log) -> [u8; 2] {
    (log.format.marker.as_ref()).map_or(END_MARKER, |marker| marker.tag.to_be_bytes())
}

fn is_clear(log: &Log, span: Range<usize>) -> bool {
    within(clear_places(log).events, &span).count() == within(log.events(), &span).count()
}

fn within<'a>(
    events: impl IntoIterator<Item = &'a Event>,
    span: &Range<usize>,
) -> impl Iterator<Item = &'a Event> {
    (events.into_iter()).filter(|event| span.contains(&event.place.start))
}
