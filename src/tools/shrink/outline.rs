//! A log as a list of parts that can be left out or shortened, while its lengths stay right.

use std::io;
use std::ops::Range;

use crate::codec::dialect::IpeLength;
use crate::codec::event::Wire;
use crate::codec::frame::{END, Event, Frame, Framing, HEAD, Header, Marker, Record, Undecodable};
use crate::codec::stream::{Reader, WriteError, Writer};

/// From this size on, neighbouring events are left out together, to keep the outline small.
const LARGE: usize = 1 << 20;
/// How many such groups of events a large log has.
const GROUPS: usize = 4096;
/// The size of one frame of a cost-centre stack.
const STACK_FRAME: usize = 4;

#[derive(Clone)]
pub(super) enum Part {
    Header(Header),
    /// A marker, its surplus bytes, and whether it comes before the header.
    BlockStart(Marker, Vec<u8>, bool),
    /// The end of a block whose size is wrong by so much.
    BlockEnd(i64),
    End,
    /// Neighbouring events of a large log, by their place in it.
    Events(Range<usize>),
    /// One event, a splice, or damage.
    Bytes(Vec<u8>, Shape),
}

/// How bytes can be shortened.
#[derive(Clone, Default)]
pub(super) struct Shape {
    /// The place of any events that were written into the middle of another.
    guests: Range<usize>,
    /// Their places are those that they have once the guests are moved to the end.
    stretches: Vec<Stretch>,
}

/// Text, a stack, surplus bytes or damage.
#[derive(Clone)]
struct Stretch {
    place: Range<usize>,
    /// How many bytes go at a time. If it is a [`STACK_FRAME`], the byte before is the stack's depth.
    unit: usize,
    /// Where the length of its event is.
    length_at: Option<usize>,
}

/// Splits `log` into parts.
pub(super) fn outline(log: &[u8]) -> Vec<Part> {
    let mut reader = Reader::new(log);
    let mut framing = Framing::default();
    let mut parts = Vec::new();
    while let Some(record) = reader.next_record().transpose() {
        let part = match record {
            Ok(Record::Header(header)) => {
                framing = Framing::new(header);
                Part::Header(header.clone())
            }
            Ok(Record::BlockStart(start)) => {
                let surplus = start.event.surplus().to_vec();
                Part::BlockStart(start.marker(), surplus, start.before_header)
            }
            Ok(Record::BlockEnd(end)) => Part::BlockEnd(end.size_error),
            Ok(Record::End(_)) => Part::End,
            Ok(Record::Event(event)) if log.len() < LARGE => {
                let mut shape = Shape::default();
                shape.add_event(&event.frame, event.bytes, 0);
                Part::Bytes(event.bytes.to_vec(), shape)
            }
            Ok(Record::Event(Event { offset, bytes, .. })) => {
                let place = offset as usize..offset as usize + bytes.len();
                match parts.last_mut() {
                    Some(Part::Events(group)) if group.len() < log.len() / GROUPS => {
                        group.end = place.end;
                        continue;
                    }
                    _ => Part::Events(place),
                }
            }
            Ok(Record::Undecodable(skipped)) => {
                let splice = Shape::of_splice(&skipped, &framing);
                let shape = splice.unwrap_or_else(|| Shape::of_damage(skipped.bytes));
                Part::Bytes(skipped.bytes.to_vec(), shape)
            }
            Err(_) => continue,
        };
        parts.push(part);
    }
    parts
}

/// The bytes of `parts`, which come from the outline of `log`.
pub(super) fn assemble<'a>(
    log: &[u8],
    parts: impl IntoIterator<Item = &'a Part>,
) -> Result<Vec<u8>, WriteError> {
    let mut writer = Writer::seekable(io::Cursor::new(Vec::new()));
    for part in parts {
        match part {
            Part::Header(header) => writer.write_header(header),
            Part::BlockStart(marker, surplus, early) => {
                writer.start_block(*marker, surplus, *early)
            }
            Part::BlockEnd(size_error) => writer.end_block(*size_error),
            Part::End => writer.write_bytes(&END),
            Part::Events(place) => writer.write_bytes(&log[place.clone()]),
            Part::Bytes(bytes, _) => writer.write_bytes(bytes),
        }?;
    }
    Ok(writer.finish()?.into_inner())
}

impl Part {
    /// The number of units in the part that can go one by one: declarations and their
    /// descriptions, bytes of text and of damage, and frames of stacks.
    pub(super) fn units(&self) -> usize {
        match self {
            Part::Header(header) => 2 * header.declarations.len(),
            Part::Bytes(_, shape) => shape.units().count(),
            _ => 0,
        }
    }

    /// The part with only those of its units for which `kept` is true.
    pub(super) fn with_only(&self, kept: &[bool]) -> Part {
        match self {
            Part::Header(header) => {
                let (declared, described) = kept.split_at(header.declarations.len());
                let mut declarations = header.declarations.clone();
                let pairs = declarations.iter_mut().zip(described);
                for (declaration, _) in pairs.filter(|(_, kept)| !**kept) {
                    declaration.description.clear();
                    declaration.extension.clear();
                }
                Part::Header(Header::new(only(declarations, declared)))
            }
            Part::Bytes(bytes, shape) => Part::Bytes(shape.shorten(bytes, kept), Shape::default()),
            other => other.clone(),
        }
    }
}

fn only<T>(items: Vec<T>, kept: &[bool]) -> Vec<T> {
    let pairs = items.into_iter().zip(kept);
    Vec::from_iter(pairs.filter_map(|(item, &kept)| kept.then_some(item)))
}

impl Shape {
    fn of_damage(bytes: &[u8]) -> Shape {
        let mut shape = Shape::default();
        shape.add(0..bytes.len(), 1, None);
        shape
    }

    fn of_splice(skipped: &Undecodable<'_>, framing: &Framing) -> Option<Shape> {
        let (start, end) = skipped.guests?;
        let (guests, stretches) = (start..end, Vec::new());
        let mut shape = Shape { guests, stretches };
        let (mut bytes, mut at) = (skipped.bytes.to_vec(), 0);
        bytes[start..].rotate_left(end - start);
        while at < bytes.len() {
            let frame = framing.frame(&bytes[at..], IpeLength::OneTooLarge).ok()?;
            shape.add_event(&frame, &bytes[at..], at);
            at += frame.len;
        }
        Some(shape)
    }

    /// Adds the text, stacks and surplus of the event that `bytes` start with, which lies `at` there.
    fn add_event(&mut self, frame: &Frame, bytes: &[u8], at: usize) {
        if !frame.is_variable() {
            return;
        }
        let (payload, length_at) = (at + frame.payload_start, Some(at + HEAD));
        for span in frame.layout.read(&bytes[frame.payload_start..frame.len]) {
            let (start, end) = (payload + span.bytes.start, payload + span.bytes.end);
            match span.field.wire {
                Wire::Rest | Wire::RestBut4 => self.add(start..end, 1, length_at),
                Wire::CStr | Wire::CStrs => self.add(start..end - 1, 1, length_at),
                Wire::Stack => self.add(start + 1..end, STACK_FRAME, length_at),
                _ => {}
            }
        }
        self.add(at + frame.fields_end..at + frame.len, 1, length_at);
    }

    fn add(&mut self, place: Range<usize>, unit: usize, length_at: Option<usize>) {
        self.stretches.push(Stretch {
            place,
            unit,
            length_at,
        });
    }

    /// Where each unit starts, and its stretch.
    fn units(&self) -> impl Iterator<Item = (usize, &Stretch)> {
        self.stretches.iter().flat_map(|stretch| {
            let starts = stretch.place.clone().step_by(stretch.unit);
            starts.map(move |start| (start, stretch))
        })
    }

    /// `bytes` with only the `kept` units. Lengths and depths go down by as much, right or wrong.
    fn shorten(&self, bytes: &[u8], kept: &[bool]) -> Vec<u8> {
        let (mut bytes, mut kept_bytes) = (bytes.to_vec(), vec![true; bytes.len()]);
        let (from, guests) = (self.guests.start, self.guests.len());
        bytes[from..].rotate_left(guests);
        for ((start, stretch), _) in self.units().zip(kept).filter(|(_, kept)| !**kept) {
            kept_bytes[start..start + stretch.unit].fill(false);
            if stretch.unit == STACK_FRAME {
                bytes[stretch.place.start - 1] -= 1;
            }
            if let Some(at) = stretch.length_at {
                let length = u16::from_be_bytes([bytes[at], bytes[at + 1]]) - stretch.unit as u16;
                bytes[at..at + 2].copy_from_slice(&length.to_be_bytes());
            }
        }
        bytes[from..].rotate_right(guests);
        kept_bytes[from..].rotate_right(guests);
        only(bytes, &kept_bytes)
    }
}
