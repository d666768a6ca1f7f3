//! The whole table, and what it says of one writer.

use super::layout::{Field, Framing, Layout, Signature};
use super::rows::{ByWriter, Deviation, Enumeration, Row, Variant};
use super::vocabulary::{Buffer, DeviationKind, Meaning, Size};
use super::writer::Writer;

/// Every layout, enumeration and known deviation of every writer.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Table {
    /// Sorted.
    pub(super) writers: Vec<Writer>,
    pub(super) rows: Vec<Row>,
    pub(super) enumerations: Vec<Enumeration>,
    pub(super) deviations: Vec<Deviation>,
    /// What the files of `--table` changed that their author may not have meant to.
    pub(crate) warnings: Vec<String>,
}

impl Table {
    /// The writers that the table names, in order. Other versions have layouts too.
    pub(crate) fn writers(&self) -> &[Writer] {
        &self.writers
    }

    /// Every revision of every event.
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// For each different format, the last named writer that has it.
    #[cfg(any(feature = "cli", feature = "oracles"))]
    pub(crate) fn distinct_writers(&self) -> Vec<Writer> {
        let format = |&writer: &Writer| {
            let rows: Vec<_> = self.rows_of(writer).map(std::ptr::from_ref).collect();
            let values = self
                .enumerations_of(writer)
                .flat_map(|e| e.values_of(writer));
            let numbers: Vec<_> = values.map(|value| (value.number, &value.name)).collect();
            let deviations = self
                .deviations_of(writer)
                .filter(|d| !d.kind.is_of_source());
            (rows, numbers, Vec::from_iter(deviations))
        };
        let formats: Vec<_> = self.writers.iter().map(format).collect();
        let last = (0..formats.len()).filter(|&i| !formats[i + 1..].contains(&formats[i]));
        last.map(|i| self.writers[i]).collect()
    }

    /// Fails, with a message for the user, if `writer` is older than the format.
    pub(crate) fn check_writer(&self, writer: Writer) -> Result<(), String> {
        let first = self.writers.iter().find(|w| w.family() == writer.family());
        match first {
            Some(first) if writer < *first => Err(format!(
                "{writer} is older than the first writer of its kind in the table, {first}"
            )),
            _ if self.rows_of(writer).next().is_none() => {
                Err(format!("the table has no rows for {writer}"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn rows_of(&self, writer: Writer) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |r| r.writers.contains(writer))
    }

    /// All that `writer` declares, in the order of its header.
    pub(crate) fn layouts_of(&self, writer: Writer) -> Vec<Layout<'_>> {
        let order = self
            .deviations_of(writer)
            .find(|d| d.kind == DeviationKind::HeaderOrder);
        let place = |tag| order.and_then(|order| order.tags.iter().position(|&t| t == tag));
        let resolve = |row| self.resolve(row, writer);
        let mut layouts: Vec<_> = self.rows_of(writer).map(resolve).collect();
        layouts.sort_by_key(|layout| (place(layout.tag), layout.tag));
        layouts
    }

    /// One event as `writer` has it.
    pub(crate) fn layout(&self, event: &str, writer: Writer) -> Option<Layout<'_>> {
        let row = self.rows_of(writer).find(|row| row.name == event)?;
        Some(self.resolve(row, writer))
    }

    /// `row` with the details and deviations of `writer` applied.
    pub(crate) fn resolve<'t>(&self, row: &'t Row, writer: Writer) -> Layout<'t> {
        let text = |detail: &'t ByWriter<String>| detail.get(writer).map_or("", |text| text);
        let fields = row.fields.iter().map(|field| Field {
            name: &field.name,
            wire: field.wire,
            meaning: field.meaning,
            c: text(&field.c),
        });
        let functions = text(&row.function).split(';');
        Layout {
            row,
            writer,
            name: &row.name,
            tag: row.tag,
            size: row.size,
            declared_size: self.declared_size(row, writer),
            length_excess: self.excess(DeviationKind::PostedLength, &row.name, writer),
            description: text(&row.description),
            extra_info: &row.extra_info,
            buffer: match self.framing(writer).blocks {
                true => row.buffer,
                false => Buffer::Outside,
            },
            status: row.status.get(writer).copied().unwrap_or_default(),
            functions: functions.filter_map(Signature::parse).collect(),
            fields: fields.collect(),
        }
    }

    pub(crate) fn enumerations_of(&self, writer: Writer) -> impl Iterator<Item = &Enumeration> {
        let all = self.enumerations.iter();
        all.filter(move |each| each.writers.contains(writer))
    }

    /// The named numbers of a meaning, in ascending order. Empty unless it is an enumeration.
    pub(crate) fn enumeration(&self, meaning: Meaning, writer: Writer) -> Vec<&Variant> {
        let parts = self
            .enumerations_of(writer)
            .filter(|e| e.meaning == meaning);
        let mut values: Vec<_> = parts.flat_map(|e| e.values_of(writer)).collect();
        values.sort_by_key(|value| value.number);
        values
    }

    pub(crate) fn deviations_of(&self, writer: Writer) -> impl Iterator<Item = &Deviation> {
        let all = self.deviations.iter();
        all.filter(move |each| each.writers.contains(writer))
    }

    /// The deviation of one kind that `writer` has in `event`.
    pub(crate) fn deviation(
        &self,
        kind: DeviationKind,
        event: &str,
        writer: Writer,
    ) -> Option<&Deviation> {
        self.deviations_of(writer)
            .find(|d| d.kind == kind && d.events.iter().any(|e| e == event))
    }

    pub(super) fn excess(&self, kind: DeviationKind, event: &str, writer: Writer) -> i16 {
        self.deviation(kind, event, writer).map_or(0, |d| d.excess)
    }

    pub(super) fn declared_size(&self, row: &Row, writer: Writer) -> Size {
        let excess = self.excess(DeviationKind::DeclaredSize, &row.name, writer);
        row.size.plus(excess).unwrap_or(row.size)
    }

    pub(crate) fn framing(&self, writer: Writer) -> Framing {
        let has = |kind| self.deviations_of(writer).any(|d| d.kind == kind);
        Framing {
            blocks: !has(DeviationKind::NoBlocks),
            end_marker_in_block: has(DeviationKind::EndMarkerInBlock),
            marker_before_header: has(DeviationKind::MarkerBeforeHeader),
        }
    }
}
