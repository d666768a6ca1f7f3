//! A log as a list of parts that can be left out or shortened, with its framing kept true.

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
    Run(Range<usize>),
    Event(OwnedEvent),
    /// A host event, and the guests that stand `at` bytes into it.
    Splice {
        host: OwnedEvent,
        at: usize,
        guests: Vec<OwnedEvent>,
    },
    Damage(Vec<u8>),
}

#[derive(Clone, Debug)]
pub(super) struct OwnedEvent {
    bytes: Vec<u8>,
    frame: Frame,
}

/// Bytes of an event that can go, in units of `unit`, without harm to its framing.
#[derive(Clone, Debug)]
struct Filling {
    bytes: Range<usize>,
    unit: usize,
}

/// Splits `log` into parts. Events are gathered in runs of about `run_size` bytes, unless that is 0.
pub(super) fn outline(log: &[u8], run_size: usize) -> Vec<Part> {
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
            Ok(Record::Event(event)) if run_size == 0 => Part::Event(OwnedEvent {
                bytes: event.as_bytes().to_vec(),
                frame: event.frame,
            }),
            Ok(Record::Event(event)) => {
                let place =
                    event.offset() as usize..event.offset() as usize + event.as_bytes().len();
                match parts.last_mut() {
                    Some(Part::Run(run)) if run.len() < run_size => {
                        run.end = place.end;
                        continue;
                    }
                    _ => Part::Run(place),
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
        Some(OwnedEvent {
            bytes: bytes[..frame.len].to_vec(),
            frame,
        })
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
            Part::Run(place) => writer.write_bytes(&log[place.clone()]),
            Part::Event(OwnedEvent { bytes, .. }) | Part::Damage(bytes) => {
                writer.write_bytes(bytes)
            }
            Part::Splice { host, at, guests } => {
                let (front, back) = host.bytes.split_at(*at);
                let guests = guests.iter().map(|guest| &guest.bytes[..]);
                [front]
                    .into_iter()
                    .chain(guests)
                    .chain([back])
                    .try_for_each(|bytes| writer.write_bytes(bytes))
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
                host.units() + guests.iter().map(OwnedEvent::units).sum::<usize>()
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
                for (declaration, _) in declarations
                    .iter_mut()
                    .zip(described)
                    .filter(|(_, kept)| !**kept)
                {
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
    items
        .into_iter()
        .zip(kept)
        .filter_map(|(item, &kept)| kept.then_some(item))
        .collect()
}

impl OwnedEvent {
    fn fillings(&self) -> Vec<Filling> {
        let Frame {
            layout,
            payload_start,
            fields_end,
            len,
            ..
        } = self.frame;
        if !self.frame.is_variable() {
            return Vec::new();
        }
        let fields = layout
            .read(&self.bytes[payload_start..])
            .filter_map(|span| {
                let (start, end) = (
                    payload_start + span.bytes.start,
                    payload_start + span.bytes.end,
                );
                match span.field.wire {
                    Wire::Rest | Wire::RestBut4 => Some(Filling {
                        bytes: start..end,
                        unit: 1,
                    }),
                    Wire::CStr | Wire::CStrs => Some(Filling {
                        bytes: start..end.saturating_sub(1),
                        unit: 1,
                    }),
                    Wire::Stack => Some(Filling {
                        bytes: start + 1..end,
                        unit: 4,
                    }),
                    _ => None,
                }
            });
        fields
            .chain([Filling {
                bytes: fields_end..len,
                unit: 1,
            }])
            .collect()
    }

    fn units(&self) -> usize {
        self.fillings()
            .iter()
            .map(|filling| filling.bytes.len() / filling.unit)
            .sum()
    }

    /// Turns a choice of units into one of bytes.
    fn kept_bytes(&self, kept_units: &[bool]) -> Vec<bool> {
        let mut kept = vec![true; self.bytes.len()];
        let mut kept_units = kept_units.iter();
        for Filling { bytes, unit } in self
            .fillings()
            .into_iter()
            .filter(|filling| !filling.bytes.is_empty())
        {
            kept[bytes]
                .chunks_mut(unit)
                .zip(&mut kept_units)
                .for_each(|(bytes, &kept)| bytes.fill(kept));
        }
        kept
    }

    /// The event without some bytes. Its length and depth go down by as much, right or wrong.
    /// The result is for writing only: its frame is out of date.
    fn with_only(&self, kept: &[bool]) -> OwnedEvent {
        let gone = |place: Range<usize>| kept[place].iter().filter(|&&kept| !kept).count();
        let mut bytes = self.bytes.clone();
        for stack in self
            .fillings()
            .into_iter()
            .filter(|filling| filling.unit == 4)
        {
            bytes[stack.bytes.start - 1] -= (gone(stack.bytes.clone()) / 4) as u8;
        }
        if self.frame.is_variable() {
            let length =
                u16::from_be_bytes([bytes[HEAD], bytes[HEAD + 1]]) - gone(0..kept.len()) as u16;
            bytes[HEAD..HEAD + 2].copy_from_slice(&length.to_be_bytes());
        }
        OwnedEvent {
            bytes: only(bytes, kept),
            frame: self.frame,
        }
    }
}
