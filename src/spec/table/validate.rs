//! Checks that a table does not contradict itself.

use super::{Deviation, DeviationKind, Row, Size, Status, Table, TableError, WireType, Writer};

/// Fails with a message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

impl Table {
    pub(super) fn validate(&self) -> Result<(), TableError> {
        for row in &self.rows {
            check_row(row).map_err(|cause| {
                TableError(format!("event {} ({}): {cause}", row.name, row.writers))
            })?;
        }
        for deviation in &self.deviations {
            (self.check_deviation(deviation))
                .map_err(|cause| TableError(format!("deviation {}: {cause}", deviation.name)))?;
        }
        // Two ranges that overlap do so at the start of one of them.
        let mut writers = self.writers.clone();
        writers.extend(self.rows.iter().flat_map(|row| row.writers.starts()));
        writers.extend(
            self.deviations
                .iter()
                .flat_map(|each| each.writers.starts()),
        );
        writers.extend(
            self.enumerations
                .iter()
                .flat_map(|each| each.writers.starts()),
        );
        writers.sort();
        writers.dedup();
        for writer in writers {
            (self.check_format(writer))
                .map_err(|cause| TableError(format!("for {writer}, {cause}")))?;
        }
        Ok(())
    }

    fn check_deviation(&self, deviation: &Deviation) -> Result<(), String> {
        use DeviationKind::{DeclaredSize, HeaderOrder, PostedLength};
        let kind = deviation.kind;
        let of_events = matches!(kind, PostedLength | DeclaredSize);
        require!(
            (!deviation.events.is_empty(), deviation.excess != 0) == (of_events, of_events),
            "`events` and `excess` go with the kinds {PostedLength} and {DeclaredSize}"
        );
        require!(
            deviation.tags.is_empty() != (kind == HeaderOrder),
            "`tags` goes with the kind {HeaderOrder}"
        );
        for event in &deviation.events {
            require!(
                !self.rows_named(event).is_empty(),
                "there is no event {event}"
            );
        }
        Ok(())
    }

    fn check_format(&self, writer: Writer) -> Result<(), String> {
        let rows: Vec<&Row> = self.rows_of(writer).collect();
        for (i, row) in rows.iter().enumerate() {
            let Row {
                name, tag, size, ..
            } = row;
            for earlier in &rows[..i] {
                require!(earlier.name != *name, "{name} has two rows");
                require!(
                    earlier.tag != *tag,
                    "{} and {name} both have tag {tag}",
                    earlier.name
                );
            }
            let details = [
                ("description", row.description.decides(writer)),
                ("function", row.function.decides(writer)),
                ("status", row.status.decides(writer)),
            ];
            let fields = row
                .fields
                .iter()
                .map(|f| (&f.name[..], f.c.decides(writer)));
            for (key, decided) in details.into_iter().chain(fields) {
                require!(decided, "exactly one range must apply in `{key}` of {name}");
            }
            let excess = self.excess(DeviationKind::DeclaredSize, name, writer);
            require!(
                size.plus(excess).is_some(),
                "the size of {name}, {size}, cannot be declared {excess} too large"
            );
            require!(
                *size == Size::Variable
                    || self.excess(DeviationKind::PostedLength, name, writer) == 0,
                "{name} has a fixed size, so it posts no length that could deviate"
            );
        }
        for meaning in self.enumerations_of(writer).map(|e| e.meaning) {
            for pair in self.enumeration(meaning, writer).windows(2) {
                let number = pair[0].number;
                require!(number != pair[1].number, "{meaning} {number} has two names");
            }
        }
        Ok(())
    }
}

fn check_row(row: &Row) -> Result<(), String> {
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    };
    require!(
        is_name(&row.name),
        "a name is made of letters, digits and `_`"
    );
    require!(row.tag != u16::MAX, "tag 65535 is the end marker");
    for (i, field) in row.fields.iter().enumerate() {
        let (name, wire, after) = (&field.name, field.wire, &row.fields[i + 1..]);
        require!(
            is_name(name),
            "field {name:?} is not named with letters, digits and `_`"
        );
        require!(
            after.iter().all(|f| f.name != *name),
            "two fields are called {name}"
        );
        match wire {
            WireType::Rest | WireType::Cstrs => {
                require!(
                    after.is_empty(),
                    "field {name} is a {wire}, so it must be the last"
                );
            }
            WireType::RestBut4 => require!(
                after.iter().map(|f| f.wire.width()).sum::<Option<usize>>() == Some(4),
                "field {name} is a {wire}, so exactly four bytes must follow it"
            ),
            _ => {}
        }
    }
    let misdeclared = |writer| row.status.get(writer) == Some(&Status::Misdeclared);
    if let (Size::Fixed(size), false) = (row.size, row.writers.starts().all(misdeclared)) {
        let total: Option<usize> = row.fields.iter().map(|f| f.wire.width()).sum();
        let fields: Vec<_> = row
            .fields
            .iter()
            .map(|f| format!("{} {}", f.name, f.wire))
            .collect();
        require!(
            total == Some(size.into()),
            "its size is {size}, but its fields ({}) take {} bytes",
            fields.join(", "),
            total.map_or("a varying number of".to_owned(), |total| total.to_string())
        );
    }
    Ok(())
}
