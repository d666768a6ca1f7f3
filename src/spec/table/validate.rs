//! Checks that a table does not contradict itself.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::lookup::Table;
use super::rows::{Deviation, FieldRow, Row};
use super::vocabulary::DeviationKind::{DeclaredSize, HeaderOrder, PostedLength};
use super::vocabulary::{Size, Status, WireType};
use super::writer::Writer;

impl Table {
    pub(super) fn validate(&self) -> Result<()> {
        for row in &self.rows {
            check_row(row).with_context(|| format!("event {} ({})", row.name, row.writers))?;
        }
        for deviation in &self.deviations {
            let checked = self.check_deviation(deviation);
            checked.with_context(|| format!("deviation {}", deviation.name))?;
        }
        // Two ranges that overlap do so at the start of one of them.
        let sets = self
            .rows
            .iter()
            .map(|row| &row.writers)
            .chain(self.deviations.iter().map(|each| &each.writers))
            .chain(self.enumerations.iter().map(|each| &each.writers));
        let mut writers: BTreeSet<_> = sets.flat_map(|set| set.starts()).collect();
        writers.extend(&self.writers);
        for writer in writers {
            self.check_format(writer)
                .with_context(|| format!("for {writer}"))?;
        }
        Ok(())
    }

    fn check_deviation(&self, deviation: &Deviation) -> Result<()> {
        let of_events = matches!(deviation.kind, PostedLength | DeclaredSize);
        let (kind, has_events) = (deviation.kind, !deviation.events.is_empty());
        if (deviation.excess == 0) == of_events || (has_events != of_events && !kind.is_of_source())
        {
            bail!("`events` and `excess` go with the kinds {PostedLength} and {DeclaredSize}");
        } else if !kind.is_of_source() {
            ensure!(
                deviation.functions.is_empty(),
                "the kind {kind} has no `functions`"
            );
        } else if !has_events && deviation.functions.is_empty() {
            bail!("the kind {kind} needs `events` or `functions`");
        }
        if deviation.tags.is_empty() == (deviation.kind == HeaderOrder) {
            bail!("`tags` goes with the kind {HeaderOrder}");
        }
        for name in &deviation.events {
            ensure!(
                !self.rows_named(name).is_empty(),
                "there is no event {name}"
            );
        }
        Ok(())
    }

    /// Checks that the rows and enumerations of one writer go together.
    fn check_format(&self, writer: Writer) -> Result<()> {
        let rows: Vec<&Row> = self.rows_of(writer).collect();
        for (i, row) in rows.iter().enumerate() {
            let (name, tag, size) = (&row.name, row.tag, row.size);
            for earlier in &rows[..i] {
                let other = &earlier.name;
                ensure!(other != name, "{name} has two rows");
                ensure!(earlier.tag != tag, "{other} and {name} both have tag {tag}");
            }
            let details = [
                ("description", row.description.all(writer).count()),
                ("function", row.function.all(writer).count()),
                ("status", row.status.all(writer).count()),
            ];
            let fields = row
                .fields
                .iter()
                .map(|f| (&f.name[..], f.c.all(writer).count()));
            if let Some((key, _)) = details.into_iter().chain(fields).find(|&(_, n)| n != 1) {
                bail!("exactly one range must apply in `{key}` of {name}");
            }
            let excess = self.excess(DeclaredSize, name, writer);
            if size.plus(excess).is_none() {
                bail!("the size of {name}, {size}, cannot be declared {excess} too large");
            }
            if size != Size::Variable && self.excess(PostedLength, name, writer) != 0 {
                bail!("{name} has a fixed size, so it posts no length that could deviate");
            }
        }
        for meaning in self.enumerations_of(writer).map(|e| e.meaning) {
            for pair in self.enumeration(meaning, writer).windows(2) {
                let number = pair[0].number;
                ensure!(number != pair[1].number, "{meaning} {number} has two names");
            }
        }
        Ok(())
    }
}

fn check_row(row: &Row) -> Result<()> {
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    };
    let width = |fields: &[FieldRow]| fields.iter().map(|f| f.wire.width()).sum::<Option<usize>>();
    if !is_name(&row.name) {
        bail!("a name is made of letters, digits and `_`");
    }
    ensure!(row.tag != u16::MAX, "tag 65535 is the end marker");
    for (i, field) in row.fields.iter().enumerate() {
        let (name, wire, after) = (&field.name, field.wire, &row.fields[i + 1..]);
        if !is_name(name) {
            bail!("field {name:?} is not named with letters, digits and `_`");
        } else if after.iter().any(|other| other.name == *name) {
            bail!("two fields are called {name}");
        } else if matches!(wire, WireType::Rest | WireType::Cstrs) && !after.is_empty() {
            bail!("field {name} is a {wire}, so it must be the last");
        } else if wire == WireType::RestBut4 && width(after) != Some(4) {
            bail!("field {name} is a {wire}, so exactly four bytes must follow it");
        }
    }
    let misdeclared = |writer| row.status.get(writer) == Some(&Status::Misdeclared);
    let total = width(&row.fields);
    if let Size::Fixed(size) = row.size
        && total != Some(size.into())
        && !row.writers.starts().all(misdeclared)
    {
        let total = total.map_or("a varying number of".to_owned(), |total| total.to_string());
        let fields = row.outline();
        bail!("its size is {size}, but its fields ({fields}) take {total} bytes");
    }
    Ok(())
}
