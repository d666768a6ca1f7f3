//! A log as a list of parts that can be left out or shortened, while its lengths stay right.

use std::io;
use std::ops::Range;

use crate::codec::dialect::IpeLength;
use crate::codec::event::Wire;
use crate::codec::frame::{END, Frame, Framing, HEAD, Header, Marker, Record, Undecodable};
use crate::codec::stream::{Reader, WriteError, Writer};

#[derive(Clone, Debug)]
pub(super) enum Part {
    Header(Header),
    BlockStart {
        marker: Marker,
        surplus: Vec<u8>,
        before_header: bool,
    },
    BlockEnd {
        size_error: i64,
    },
    End,
    /// Neighbouring events of a large log, by their place in it.
    Events(Range<usize>),
    Event(EventBytes),
    /// An event (the host) with others (the guests) written into it after `at` bytes.
    Splice {
        host: EventBytes,
        at: usize,
        guests: Vec<EventBytes>,
    },
    Damage(Vec<u8>),
}

#[derive(Clone, Debug)]
pub(super) struct EventBytes {
    bytes: Vec<u8>,
    frame: Frame,
}

/// The bytes of one frame of a cost-centre stack.
const STACK_FRAME: usize = 4;

/// Splits `log` into parts. With a `group_size`, events are grouped into about so many bytes.
pub(super) fn outline(log: &[u8], group_size: Option<usize>) -> Vec<Part> {
    let mut reader = Reader::new(log);
    let mut framing = Framing::default();
    let mut parts = Vec::new();
    while let Some(record) = reader.next_record().transpose() {
        let part = match record {
            Ok(Record::Header(header)) => {
                framing = Framing::new(header);
                Part::Header(header.clone())
            }
            Ok(Record::BlockStart(start)) => Part::BlockStart {
                marker: start.marker(),
                surplus: start.event.surplus().to_vec(),
                before_header: start.before_header,
            },
            Ok(Record::BlockEnd(end)) => Part::BlockEnd {
                size_error: end.size_error,
            },
            Ok(Record::End(_)) => Part::End,
            Ok(Record::Event(event)) => {
                let (bytes, start) = (event.as_bytes(), event.offset() as usize);
                match (group_size, parts.last_mut()) {
                    (None, _) => Part::Event(EventBytes::new(bytes, event.frame)),
                    (Some(size), Some(Part::Events(group))) if group.len() < size => {
                        group.end = start + bytes.len();
                        continue;
                    }
                    _ => Part::Events(start..start + bytes.len()),
                }
            }
            Ok(Record::Undecodable(skipped)) => {
                splice(&skipped, &framing).unwrap_or_else(|| Part::Damage(skipped.bytes.to_vec()))
            }
            Err(_) => continue,
        };
        parts.push(part);
    }
    parts
}

fn splice(skipped: &Undecodable<'_>, framing: &Framing) -> Option<Part> {
    let event_at = |bytes: &[u8]| {
        let frame = framing.frame(bytes, IpeLength::OneTooLarge).ok()?;
        Some(EventBytes::new(&bytes[..frame.len], frame))
    };
    let (at, end) = skipped.guests?;
    let host = event_at(&[&skipped.bytes[..at], &skipped.bytes[end..]].concat())?;
    let (mut guests, mut rest) = (Vec::new(), &skipped.bytes[at..end]);
    while !rest.is_empty() {
        let guest = event_at(rest)?;
        rest = &rest[guest.bytes.len()..];
        guests.push(guest);
    }
    let is_whole = host.bytes.len() + end - at == skipped.bytes.len();
    is_whole.then_some(Part::Splice { host, at, guests })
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
            Part::BlockStart {
                marker,
                surplus,
                before_header,
            } => writer.start_block(*marker, surplus, *before_header),
            Part::BlockEnd { size_error } => writer.end_block(*size_error),
            Part::End => writer.write_bytes(&END),
            Part::Events(place) => writer.write_bytes(&log[place.clone()]),
            Part::Event(EventBytes { bytes, .. }) | Part::Damage(bytes) => {
                writer.write_bytes(bytes)
            }
            Part::Splice { host, at, guests } => {
                let (front, back) = host.bytes.split_at(*at);
                let guests: Vec<_> = guests.iter().map(|guest| &guest.bytes[..]).collect();
                writer.write_bytes(&[front, &guests.concat(), back].concat())
            }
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
            Part::Event(event) => event.units(),
            Part::Splice { host, guests, .. } => {
                host.units() + guests.iter().map(EventBytes::units).sum::<usize>()
            }
            Part::Damage(bytes) => bytes.len(),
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
            Part::Event(event) => Part::Event(event.with_only(&event.kept_bytes(kept))),
            Part::Splice { host, at, guests } => {
                let (of_host, mut kept) = kept.split_at(host.units());
                let host_bytes = host.kept_bytes(of_host);
                let guests = guests.iter().map(|guest| {
                    let own = kept.split_off(..guest.units()).unwrap_or_default();
                    guest.with_only(&guest.kept_bytes(own))
                });
                let at = host_bytes[..*at].iter().filter(|&&kept| kept).count();
                Part::Splice {
                    host: host.with_only(&host_bytes),
                    at,
                    guests: guests.collect(),
                }
            }
            Part::Damage(bytes) => Part::Damage(only(bytes.iter().copied(), kept)),
            other => other.clone(),
        }
    }
}

fn only<T>(items: impl IntoIterator<Item = T>, kept: &[bool]) -> Vec<T> {
    let pairs = items.into_iter().zip(kept);
    pairs
        .filter_map(|(item, &kept)| kept.then_some(item))
        .collect()
}

impl EventBytes {
    fn new(bytes: &[u8], frame: Frame) -> Self {
        let bytes = bytes.to_vec();
        EventBytes { bytes, frame }
    }

    /// The stretches that can be shortened, each with the size of its units: text, stacks, and
    /// whatever follows the last field.
    fn removable(&self) -> Vec<(Range<usize>, usize)> {
        if !self.frame.is_variable() {
            return Vec::new();
        }
        let payload = self.frame.payload_start;
        let spans = self.frame.layout.read(&self.bytes[payload..]);
        let fields = spans.filter_map(|span| {
            let (start, end) = (payload + span.bytes.start, payload + span.bytes.end);
            match span.field.wire {
                Wire::Rest | Wire::RestBut4 => Some((start..end, 1)),
                Wire::CStr | Wire::CStrs => Some((start..end.saturating_sub(1), 1)),
                Wire::Stack => Some((start + 1..end, STACK_FRAME)),
                _ => None,
            }
        });
        let surplus = (self.frame.fields_end..self.frame.len, 1);
        let all = fields.chain([surplus]);
        all.filter(|(place, _)| !place.is_empty()).collect()
    }

    fn units(&self) -> usize {
        let removable = self.removable().into_iter();
        removable.map(|(place, unit)| place.len() / unit).sum()
    }

    /// Turns a choice of units into one of bytes.
    fn kept_bytes(&self, kept_units: &[bool]) -> Vec<bool> {
        let mut kept = vec![true; self.bytes.len()];
        let mut kept_units = kept_units.iter();
        for (place, unit) in self.removable() {
            for (bytes, &is_kept) in kept[place].chunks_mut(unit).zip(&mut kept_units) {
                bytes.fill(is_kept);
            }
        }
        kept
    }

    /// The event without some bytes. Its length and depth go down by as much, right or wrong.
    /// The result is for writing only: its frame is out of date.
    fn with_only(&self, kept: &[bool]) -> EventBytes {
        let gone = |place: Range<usize>| kept[place].iter().filter(|&&kept| !kept).count();
        let mut bytes = self.bytes.clone();
        for (place, unit) in self.removable() {
            if unit == STACK_FRAME {
                bytes[place.start - 1] -= (gone(place.clone()) / unit) as u8;
            }
        }
        if self.frame.is_variable() {
            let length =
                u16::from_be_bytes([bytes[HEAD], bytes[HEAD + 1]]) - gone(0..kept.len()) as u16;
            bytes[HEAD..HEAD + 2].copy_from_slice(&length.to_be_bytes());
        }
        EventBytes::new(&only(bytes, kept), self.frame)
    }
}
