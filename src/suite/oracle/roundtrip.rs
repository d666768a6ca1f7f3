//! A valid log is read exactly, and the typed events give its bytes again.

use std::collections::BTreeSet;
use std::sync::Arc;

use arbitrary::Unstructured;

use super::refusals;
use super::support::assert_same_bytes;
use super::transcript::{ADDED_FIELD, Seen, Transcript};
use crate::codec::event::Kind;
use crate::codec::frame::{Event, Record};
use crate::codec::stream::{Reader, Writer};
use crate::spec::generate::{Format, Log, Random, is_well_formed};
use crate::spec::later::{new_field, takes_the_rest, unknown_event};
use crate::spec::table::{self, BLOCK_MARKER, Family, Layout, Size, Table, WireType};

pub(super) fn case(input: &[u8]) -> Log {
    let random = &mut Random::Bytes(&mut Unstructured::new(input));
    let format = Format::any(random);
    let format = match random.below(4) {
        2 => with_grown_events(&format, random),
        3 => with_unknown_event(&format, random),
        _ => format,
    };
    Log::of_format(format, random)
}

pub(super) fn describe(input: &[u8]) -> String {
    format!("{:?}", case(input))
}

pub(super) fn check(input: &[u8]) {
    let log = case(input);
    is_read_exactly(&log);
    is_written_from_types(&log);
    is_written_in_new_blocks(&log);
    has_the_tables_types(&log);
    refusals::leave_no_trace(&log.bytes);
    refusals::a_full_output_is_an_error(&log.bytes);
}

/// The header, grown or not, leads the codec to fields of the table's widths and meanings.
fn has_the_tables_types(log: &Log) {
    let (mut posted, mut seen) = (log.events.iter(), BTreeSet::new());
    let compare = |event: Event<'_>| {
        let listed = log.layout(posted.next().unwrap());
        if event.kind() != Kind::Unknown && seen.insert(listed.tag) {
            for (coded, listed) in event.layout().fields.iter().zip(&listed.fields) {
                let (wire, meaning) = (coded.wire.name(), coded.meaning.name());
                let agrees = (wire, &*meaning) == (listed.wire.name(), listed.meaning.name());
                assert!(agrees || listed.name == ADDED_FIELD, "{event:?}");
            }
        }
    };
    Reader::new(&log.bytes[..]).for_each_event(compare).unwrap();
    assert!(posted.next().is_none());
}

pub(super) fn is_read_exactly(log: &Log) {
    Transcript::of_sound(&log.bytes).assert_events(0..log.bytes.len(), Seen::expected(log));
}

/// The writer, given each event as a typed value, agrees with the table's encoder.
pub(super) fn is_written_from_types(log: &Log) {
    let (mut reader, mut writer) = (Reader::new(&log.bytes[..]), Writer::new(Vec::new()));
    while let Some(record) = reader.next_record().unwrap() {
        match record {
            // Outside a block, `write_event` would open one.
            Record::Event(event)
                if event.surplus().is_empty()
                    && !event.frame.overstated
                    && (writer.in_block() || writer.tag_of(Kind::BlockMarker).is_err()) =>
            {
                writer.write_event(event.time(), event.cap(), event.payload())
            }
            _ => writer.write_record(&record),
        }
        .unwrap();
    }
    assert_same_bytes(&writer.finish().unwrap(), &log.bytes);
}

/// The writer, left to make blocks of its own, writes a well-formed log of the same events.
pub(super) fn is_written_in_new_blocks(log: &Log) {
    let (mut reader, mut writer) = (Reader::new(&log.bytes[..]), Writer::new(Vec::new()));
    let (mut posted, mut wanted) = (Seen::expected(log), Vec::new());
    while let Some(record) = reader.next_record().unwrap() {
        match record {
            Record::Header(header) => writer.write_header(header).unwrap(),
            Record::Event(event) => {
                let expected = posted.next().unwrap();
                if event.surplus().is_empty() {
                    let written = writer.write_event(event.time(), event.cap(), event.payload());
                    wanted.push(written.map(|()| expected).unwrap());
                }
            }
            _ => {}
        }
    }
    writer.write_end().unwrap();
    let again = writer.finish().unwrap();
    assert!(is_well_formed(&log.format, None, &again));
    let read = Transcript::of_sound(&again);
    assert_eq!(read.events().count(), wanted.len());
    for (found, mut wanted) in read.events().zip(wanted) {
        wanted.place = found.place.clone();
        assert_eq!(*found, wanted);
    }
}

/// The format of a later writer, which has added a field to the end of some events.
pub(super) fn with_grown_events(format: &Format, random: &mut Random<'_, '_>) -> Arc<Format> {
    let mut declared = format.declared.clone();
    for _ in 0..4 {
        let wires = [WireType::U8, WireType::U16, WireType::U32, WireType::U64];
        let wire = wires[random.below(4) as usize];
        let index = random.below(declared.len() as u64) as usize;
        let layout = &mut declared[index];
        // A band that grew by whole stack frames could look like one that a tick has overwritten.
        let grows_by_frames = layout.name == "HEAP_PROF_SAMPLE_COST_CENTRE"
            && (wire.width() >= Some(4) || layout.fields.iter().any(|it| it.name == ADDED_FIELD));
        if can_grow(layout) && !grows_by_frames {
            layout.fields.push(new_field(ADDED_FIELD, wire));
            let grown = layout.size.plus(wire.width().unwrap() as i16);
            layout.size = grown.unwrap_or(Size::Variable);
            layout.declared_size = layout.size;
        }
    }
    Arc::new(Format::declaring(format.writer, declared))
}

/// Whether bytes after the event's fields can be nothing but surplus.
fn can_grow(layout: &Layout<'_>) -> bool {
    let mut rivals = Table::builtin().rows().iter();
    let is_newest = !rivals.any(|row| {
        (row.tag, &*row.name) == (layout.tag, layout.name)
            && (row.size, row.fields.len()) > (layout.row.size, layout.row.fields.len())
    });
    is_newest
        && layout.name != BLOCK_MARKER
        && (layout.declared_size, layout.length_excess) == (layout.size, 0)
        && !takes_the_rest(layout)
        && !has_dialect_by_sizes(layout.writer)
}

/// Whether the writer is so old that only the exact sizes in its header identify it.
fn has_dialect_by_sizes(writer: table::Writer) -> bool {
    writer.family() == Family::Ghc && writer < "ghc-7.2".parse().unwrap()
}

/// The format of a later writer, which has an event that the codec has never heard of.
pub(super) fn with_unknown_event(format: &Format, random: &mut Random<'_, '_>) -> Arc<Format> {
    let size = match random.below(64) {
        bytes @ 0..40 => Size::Fixed(bytes as u16),
        _ => Size::Variable,
    };
    let lowest = if has_dialect_by_sizes(format.writer) {
        256
    } else {
        240
    };
    let tag = lowest + random.below(u64::from(u16::MAX - lowest)) as u16;
    let unknown = unknown_event(&format.declared[0], tag, size);
    let declared = format.declared.iter().cloned().chain([unknown]);
    Arc::new(Format::declaring(format.writer, declared.collect()))
}
