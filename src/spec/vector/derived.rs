//! The vectors that follow from the table alone.
//!
//! A name holds the first writer of which the vector is true, so it stays as the table grows. The
//! header is that of the last.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::build::{Builder, Twist};
use super::sample::Fill;
use super::{Validity, Vector};
use crate::spec::table::encode::{self, Value};
use crate::spec::table::{BLOCK_MARKER, Family, Layout, Size, Status, Table, WireType, Writer};

const FILLS: [(Fill, &str, &str); 4] = [
    (
        Fill::Small,
        "small",
        "an event or a field that is missing, misnamed or out of place",
    ),
    (
        Fill::Sentinels,
        "sentinels",
        "a field that is narrowed, rounded, or read as signed",
    ),
    (
        Fill::Zeros,
        "zeros",
        "a zero, an empty string or an empty stack taken for no value",
    ),
    (
        Fill::Maxima,
        "maxima",
        "a number, a string or a stack that overflows the reader's type",
    ),
];

/// A time that needs all of 64 bits, and that a double cannot hold.
const LATE: u64 = 0x8102_0304_0506_0709;

/// No earlier layout of any event differs from a later one by three bytes.
const SURPLUS: [u8; 3] = [0xee; 3];

pub(super) fn all(table: &Table) -> Result<Vec<Vector>> {
    let revisions = revisions(table);
    let of_revision = |revision: &Revision<'_>| {
        let is_rival =
            |other: &&Revision<'_>| other.layout.name == revision.layout.name && other.is_exact();
        let latest = revisions
            .iter()
            .filter(is_rival)
            .max_by_key(|other| other.recency());
        let mut vectors = revision.fills()?;
        vectors.extend(revision.values()?);
        vectors.extend(revision.raw_text()?);
        vectors.extend(revision.short()?);
        if latest.is_some_and(|latest| std::ptr::eq(latest, revision)) {
            vectors.extend(revision.grown()?);
        }
        Ok(vectors)
    };
    let parts: Vec<Vec<Vector>> = revisions
        .par_iter()
        .map(of_revision)
        .collect::<Result<_>>()?;
    let mut vectors: Vec<_> = parts.into_iter().flatten().collect();
    vectors.extend(whole_writers(table)?);
    vectors.extend(cuts(table)?);
    Ok(vectors)
}

/// One event in one format, with all the writers of one family that write it so.
struct Revision<'t> {
    table: &'t Table,
    /// As the last of the writers has it.
    layout: Layout<'t>,
    writers: Vec<Writer>,
}

fn is_written(layout: &Layout<'_>) -> bool {
    layout.status == Status::Emitted && layout.name != BLOCK_MARKER
}

fn revisions(table: &Table) -> Vec<Revision<'_>> {
    let mut by_event: BTreeMap<&str, Vec<Revision<'_>>> = BTreeMap::new();
    let layouts = table
        .writers()
        .iter()
        .flat_map(|&writer| table.layouts_of(writer));
    for layout in layouts.filter(is_written) {
        let (writer, revisions) = (layout.writer, by_event.entry(layout.name).or_default());
        let is_kin = |other: Family| {
            other == writer.family() || (other, writer.family()) == (Family::Ghc, Family::Eden)
        };
        let same = revisions.iter_mut().find(|known| {
            is_kin(known.layout.writer.family()) && known.layout.same_format(&layout)
        });
        match same {
            Some(known) => {
                known.writers.push(writer);
                if known.layout.writer.family() == writer.family() {
                    known.layout = layout;
                }
            }
            None => revisions.push(Revision {
                table,
                layout,
                writers: vec![writer],
            }),
        }
    }
    by_event.into_values().flatten().collect()
}

/// The first of the sorted writers, by preference a release.
fn first(writers: &[Writer]) -> Writer {
    *writers
        .iter()
        .find(|writer| writer.family() == writers[0].family() && !writer.is_snapshot())
        .unwrap_or(&writers[0])
}

impl Revision<'_> {
    /// Whether its declared size and its length can be trusted.
    fn is_exact(&self) -> bool {
        self.layout.size == self.layout.declared_size && self.layout.length_excess == 0
    }

    fn recency(&self) -> (bool, Writer) {
        (
            self.layout.writer.family() == Family::Ghc,
            self.layout.writer,
        )
    }

    /// A log of the event and an ordinary one. `prepare` may change the header, and the values.
    fn vector(
        &self,
        [group, case, catches]: [&str; 3],
        fill: Fill,
        twist: Twist,
        prepare: impl FnOnce(&mut Builder<'_>, &mut [Value]),
    ) -> Result<Vector> {
        let layout = &self.layout;
        let mut log = Builder::new(self.table, layout.writer);
        let mut values = log.values(layout, fill);
        prepare(&mut log, &mut values);
        log.header();
        log.place(layout)?;
        log.event(layout, values, twist);
        log.ordinary()?;
        log.end()?;
        let name = format!("{group}/{}/{}/{case}", first(&self.writers), layout.name);
        Ok(Vector {
            writers: self.writers.clone(),
            event: Some(layout.name.into()),
            ..log.finish(name, catches)
        })
    }

    fn fills(&self) -> Result<Vec<Vector>> {
        // An event without fields has only its time to fill.
        let count = if self.layout.fields.is_empty() {
            2
        } else {
            FILLS.len()
        };
        let vector = |&(fill, case, catches): &(Fill, &str, &str)| {
            let time = (fill == Fill::Sentinels).then_some(LATE);
            self.vector(
                ["layout", case, catches],
                fill,
                Twist {
                    time,
                    ..Twist::default()
                },
                |_, _| {},
            )
        };
        FILLS[..count].iter().map(vector).collect()
    }

    /// One vector for each named number of each enumeration.
    fn values(&self) -> Result<Vec<Vector>> {
        let mut vectors = Vec::new();
        for (place, field) in self.layout.fields.iter().enumerate() {
            let mut writers_of: BTreeMap<_, Vec<Writer>> = BTreeMap::new();
            for &writer in &self.writers {
                for variant in self.table.enumeration(field.meaning, writer) {
                    writers_of
                        .entry((variant.number, &variant.name))
                        .or_default()
                        .push(writer);
                }
            }
            for ((number, name), writers) in writers_of {
                let last = Writer::newest_of_first_family(&writers);
                let layout = last.and_then(|last| self.table.layout(self.layout.name, last));
                let Some(layout) = layout else { continue };
                let case = format!("{number}-{name}");
                let catches = format!("a reader to which {} {number} is not {name}", field.meaning);
                let set = |log: &mut Builder<'_>, values: &mut [Value]| {
                    // Unlike the vector of zeros, which may have this very value.
                    log.clock = 1;
                    values[place] = Value::Number(number.into());
                };
                let revision = Revision {
                    table: self.table,
                    layout,
                    writers,
                };
                vectors.push(revision.vector(
                    ["value", &case, &catches],
                    Fill::Zeros,
                    Twist::default(),
                    set,
                )?);
            }
        }
        Ok(vectors)
    }

    /// One vector for each string, with bytes that are not UTF-8.
    fn raw_text(&self) -> Result<Vec<Vector>> {
        let fields = self.layout.fields.iter().enumerate();
        let strings = fields.filter(|(_, field)| {
            field.wire.width().is_none()
                && field.wire != WireType::Stack
                && field.name != "closure_type"
        });
        let vector = |(place, field): (usize, &crate::spec::table::Field<'_>)| {
            let raw = b"caf\xe9 \x80\xff".to_vec();
            let value = if field.wire == WireType::Cstrs {
                Value::Texts(vec![raw])
            } else {
                Value::Text(raw)
            };
            let about = [
                "not-utf8",
                field.name,
                "a reader that refuses or alters text that is not UTF-8",
            ];
            self.vector(about, Fill::Small, Twist::default(), |_, values| {
                values[place] = value
            })
        };
        strings.map(vector).collect()
    }

    /// The event with bytes after its fields, unless its last field would take them in.
    fn grown(&self) -> Result<Option<Vector>> {
        let is_open = |wire| matches!(wire, WireType::Rest | WireType::RestBut4 | WireType::Cstrs);
        if self.layout.fields.iter().any(|field| is_open(field.wire)) {
            return Ok(None);
        }
        let about = [
            "grown",
            "surplus",
            "a reader that does not skip the fields that a later runtime adds",
        ];
        let twist = Twist {
            surplus: SURPLUS.into(),
            ..Twist::default()
        };
        let size = self
            .layout
            .size
            .plus(SURPLUS.len() as i16)
            .unwrap_or(Size::Variable);
        self.vector(about, Fill::Small, twist, |log, _| {
            log.declare(self.layout.tag, size)
        })
        .map(Some)
    }

    /// An event whose own length ends inside its first field, where that is a number.
    fn short(&self) -> Result<Option<Vector>> {
        let layout = &self.layout;
        let first_width = layout.fields.first().and_then(|field| field.wire.width());
        let Some(width) = first_width.filter(|_| layout.size == Size::Variable && self.is_exact())
        else {
            return Ok(None);
        };
        let values = super::sample::values(self.table, layout, Fill::Small);
        let size = encode::payload(layout, &values)
            .map_err(anyhow::Error::msg)?
            .len();
        let twist = Twist {
            short: size - (width - 1),
            ..Twist::default()
        };
        let about = [
            "short",
            "first-field",
            "a reader that takes a field from beyond the event's length",
        ];
        let vector = self.vector(about, Fill::Small, twist, |_, _| {})?;
        Ok(Some(Vector {
            validity: Validity::Invalid,
            ..vector
        }))
    }
}

/// For each different header, a log with every event that is written under it.
fn whole_writers(table: &Table) -> Result<Vec<Vector>> {
    let whole = |&writer: &Writer| {
        let mut log = Builder::new(table, writer);
        log.header();
        for layout in table.layouts_of(writer).into_iter().filter(is_written) {
            log.place(&layout)?;
            log.event(&layout, log.values(&layout, Fill::Small), Twist::default());
        }
        log.end()?;
        Ok(log.finish(
            String::new(),
            "a reader that chooses the wrong layouts for this header",
        ))
    };
    let mut vectors: Vec<Vector> = Vec::new();
    for vector in table
        .writers()
        .par_iter()
        .map(whole)
        .collect::<Result<Vec<_>>>()?
    {
        match vectors.iter_mut().find(|known| known.bytes == vector.bytes) {
            Some(known) => known.writers.extend(vector.writers),
            None => vectors.push(vector),
        }
    }
    // Two events are what a layout's own vector holds.
    vectors.retain(|vector| vector.events.len() > 2);
    for vector in &mut vectors {
        vector.name = format!("writer/{}/all-events", first(&vector.writers));
    }
    Ok(vectors)
}

/// A small log, cut at each byte after its header.
fn cuts(table: &Table) -> Result<Vec<Vector>> {
    let writers: Vec<_> = table
        .writers()
        .iter()
        .copied()
        .filter(|writer| writer.family() == Family::Ghc)
        .collect();
    let Some(&newest) = writers.last() else {
        return Ok(Vec::new());
    };
    let mut log = Builder::new(table, newest);
    log.header();
    let header = log.bytes.len();
    log.ordinary()?;
    if let Ok(message) = log.layout("USER_MSG") {
        log.event(
            &message,
            log.values(&message, Fill::Small),
            Twist::default(),
        );
    }
    log.end()?;
    let bytes = log.bytes.clone();
    let whole = log.finish(
        String::new(),
        "a reader that takes a log that was cut short for a whole one",
    );
    let cut = |length: usize| Vector {
        name: format!("cut/data/{:02}", length - header),
        validity: Validity::Invalid,
        writers: writers.clone(),
        bytes: Some(bytes[..length].into()),
        ..whole.clone()
    };
    Ok((header..bytes.len()).map(cut).collect())
}
