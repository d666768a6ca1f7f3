//! The vectors that follow from the table alone.
//!
//! A vector is named after the first writer that it applies to, so its name stays the same as the
//! table grows. It has the header of the last.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::build::{Builder, Draft, STEP};
use super::sample::Fill;
use super::types::{Validity, Vector};
use crate::spec::format::is_posted;
use crate::spec::later::takes_the_rest;
use crate::spec::table::encode::{self, Value};
use crate::spec::table::{BLOCK_MARKER, Family, Layout, Size, Status, Table, Writer};

/// A time that needs all of 64 bits, and that a double cannot hold.
const LATE: u64 = 0x8102_0304_0506_0709;

/// No earlier layout of any event differs from a later one by three bytes.
const SURPLUS: [u8; 3] = [0xee; 3];

pub(super) fn all(table: &Table) -> Result<Vec<Vector>> {
    let revisions = revisions(table);
    let of_revision = |revision: &Revision<'_>| {
        let mut vectors = revision.fills()?;
        vectors.extend(revision.values()?);
        vectors.extend(revision.raw_text()?);
        vectors.extend(revision.short()?);
        if revision.is_latest(&revisions) {
            vectors.extend(revision.grown()?);
        }
        Ok(vectors)
    };
    let parts: Result<Vec<_>> = revisions.par_iter().map(of_revision).collect();
    let mut vectors: Vec<_> = parts?.into_iter().flatten().collect();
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
    let layouts = table.writers().iter().flat_map(|&w| table.layouts_of(w));
    for layout in layouts.filter(is_written) {
        let (writer, revisions) = (layout.writer, by_event.entry(layout.name).or_default());
        // Eden is a fork of GHC, and shares GHC's vectors where it has the same layout.
        let same = revisions.iter_mut().find(|known| {
            let (old, new) = (known.layout.writer.family(), writer.family());
            (old == new || (old, new) == (Family::Ghc, Family::Eden))
                && known.layout.same_format(&layout)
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
    let is_release = |w: &&Writer| w.family() == writers[0].family() && !w.is_snapshot();
    *writers.iter().find(is_release).unwrap_or(&writers[0])
}

impl<'t> Revision<'t> {
    /// Whether its declared size and its length can be trusted.
    fn is_exact(&self) -> bool {
        self.layout.size == self.layout.declared_size && self.layout.length_excess == 0
    }

    /// Whether it is the newest exact revision of its event, by preference one of GHC.
    fn is_latest(&self, all: &[Revision<'_>]) -> bool {
        let rivals = all.iter().filter(|it| it.layout.name == self.layout.name);
        let writers = rivals.filter(|it| it.is_exact()).map(|it| it.layout.writer);
        let latest = writers.max_by_key(|&writer| (writer.family() == Family::Ghc, writer));
        latest == Some(self.layout.writer)
    }

    fn draft(&self, fill: Fill) -> Draft<'t> {
        Draft::new(self.table, self.layout.clone(), fill)
    }

    /// A log of the event and an ordinary one, named `GROUP/WRITER/EVENT/CASE`.
    fn vector(&self, group: &str, case: &str, catches: &str, draft: Draft<'_>) -> Result<Vector> {
        let layout = &self.layout;
        let mut log = Builder::new(self.table, layout.writer);
        if !draft.surplus.is_empty() {
            let size = layout.size.plus(draft.surplus.len() as i16);
            log.declare(layout.tag, size.unwrap_or(Size::Variable));
        }
        log.header();
        log.open_for(layout)?;
        log.event(draft);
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
        let vector = |fill, case, catches| {
            let mut draft = self.draft(fill);
            draft.time = (fill == Fill::Sentinels).then_some(LATE);
            self.vector("layout", case, catches, draft)
        };
        let catches = "an event or a field that is missing, misnamed or out of place";
        let mut vectors = vec![vector(Fill::Small, "small", catches)?];
        let catches = "a field that is narrowed, rounded, or read as signed";
        vectors.push(vector(Fill::Sentinels, "sentinels", catches)?);
        // An event without fields has only its time to fill.
        if !self.layout.fields.is_empty() {
            let catches = "a zero, an empty string or an empty stack taken for no value";
            vectors.push(vector(Fill::Zeros, "zeros", catches)?);
            let catches = "a number, a string or a stack that overflows the reader's type";
            vectors.push(vector(Fill::Maxima, "maxima", catches)?);
        }
        Ok(vectors)
    }

    /// One vector for each named number of each enumeration.
    fn values(&self) -> Result<Vec<Vector>> {
        let (table, mut vectors) = (self.table, Vec::new());
        for (place, field) in self.layout.fields.iter().enumerate() {
            let mut writers_of: BTreeMap<_, Vec<Writer>> = BTreeMap::new();
            for &writer in &self.writers {
                for variant in table.enumeration(field.meaning, writer) {
                    let key = (variant.number, &variant.name);
                    writers_of.entry(key).or_default().push(writer);
                }
            }
            for ((number, name), writers) in writers_of {
                let last = Writer::newest_of_first_family(&writers);
                let layout = last.and_then(|last| table.layout(self.layout.name, last));
                let Some(layout) = layout else { continue };
                let revision = Revision {
                    table,
                    layout,
                    writers,
                };
                let mut draft = revision.draft(Fill::Zeros);
                draft.values[place] = Value::Number(number.into());
                // The time tells it from the vector of zeros, which may have this very value.
                draft.time = Some(STEP + 1);
                let case = format!("{number}-{name}");
                let catches = format!("a reader to which {} {number} is not {name}", field.meaning);
                let mut vector = revision.vector("value", &case, &catches, draft)?;
                if !is_posted(name) {
                    vector.validity = Validity::Either;
                    vector.catches = format!("a crash at {number}, which GHC never writes");
                }
                vectors.push(vector);
            }
        }
        Ok(vectors)
    }

    /// One vector for each string, with bytes that are not UTF-8.
    fn raw_text(&self) -> Result<Vec<Vector>> {
        let catches = "a reader that refuses or alters text that is not UTF-8";
        let mut vectors = Vec::new();
        for (place, field) in self.layout.fields.iter().enumerate() {
            let (mut draft, raw) = (self.draft(Fill::Small), b"caf\xe9 \x80\xff".to_vec());
            match &mut draft.values[place] {
                Value::Text(text) if field.name != "closure_type" => *text = raw,
                Value::Texts(texts) => *texts = vec![raw],
                _ => continue,
            }
            vectors.push(self.vector("not-utf8", field.name, catches, draft)?);
        }
        Ok(vectors)
    }

    /// The event with bytes after its fields, unless its last field would take them in.
    fn grown(&self) -> Result<Option<Vector>> {
        if takes_the_rest(&self.layout) {
            return Ok(None);
        }
        let mut draft = self.draft(Fill::Small);
        draft.surplus = SURPLUS.into();
        let catches = "a reader that does not skip the fields that a later runtime adds";
        self.vector("grown", "surplus", catches, draft).map(Some)
    }

    /// An event whose own length ends inside its first field, where that is a number.
    fn short(&self) -> Result<Option<Vector>> {
        let layout = &self.layout;
        let first_width = layout.fields.first().and_then(|field| field.wire.width());
        let Some(width) = first_width.filter(|_| layout.size == Size::Variable && self.is_exact())
        else {
            return Ok(None);
        };
        let mut draft = self.draft(Fill::Small);
        let payload = encode::payload(layout, &draft.values).map_err(Error::msg)?;
        draft.short = payload.len() - (width - 1);
        let catches = "a reader that takes a field from beyond the event's length";
        let mut vector = self.vector("short", "first-field", catches, draft)?;
        vector.validity = Validity::Invalid;
        Ok(Some(vector))
    }
}

/// For each different header, a log with every event that is written under it.
fn whole_writers(table: &Table) -> Result<Vec<Vector>> {
    let whole = |&writer: &Writer| {
        let mut log = Builder::new(table, writer);
        log.header();
        for layout in table.layouts_of(writer).into_iter().filter(is_written) {
            log.open_for(&layout)?;
            log.event(Draft::new(table, layout, Fill::Small));
        }
        log.end()?;
        let catches = "a reader that chooses the wrong layouts for this header";
        Ok(log.finish(String::new(), catches))
    };
    let each: Result<Vec<_>> = table.writers().par_iter().map(whole).collect();
    let mut vectors: Vec<Vector> = Vec::new();
    for vector in each? {
        match vectors.iter_mut().find(|known| known.bytes == vector.bytes) {
            Some(known) => known.writers.extend(vector.writers),
            None => vectors.push(vector),
        }
    }
    // A log of two events would only repeat a layout's own vector.
    vectors.retain(|vector| vector.events.len() > 2);
    for vector in &mut vectors {
        vector.name = format!("writer/{}/all-events", first(&vector.writers));
    }
    Ok(vectors)
}

/// A small log, cut at each byte after its header.
fn cuts(table: &Table) -> Result<Vec<Vector>> {
    let mut writers = table.writers().to_vec();
    writers.retain(|writer| writer.family() == Family::Ghc);
    let Some(&newest) = writers.last() else {
        return Ok(Vec::new());
    };
    let mut log = Builder::new(table, newest);
    log.header();
    let header = log.bytes.len();
    log.ordinary()?;
    if let Ok(message) = log.layout("USER_MSG") {
        log.event(Draft::new(table, message, Fill::Small));
    }
    log.end()?;
    let bytes = log.bytes.clone();
    let catches = "a reader that takes a log that was cut short for a whole one";
    let whole = log.finish(String::new(), catches);
    let cut = |length: usize| Vector {
        name: format!("cut/data/{:02}", length - header),
        validity: Validity::Invalid,
        writers: writers.clone(),
        bytes: Some(bytes[..length].into()),
        ..whole.clone()
    };
    Ok((header..bytes.len()).map(cut).collect())
}
