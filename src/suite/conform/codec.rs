//! Compares the codec's list of events with the table: first field by field, then on bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use anyhow::{Context, Error, Result, bail, ensure};

use crate::codec::event::{self, CapNo};
use crate::codec::frame::{Event, Framing, Header, Record};
use crate::codec::stream::{self, Reader};
use crate::spec::table::encode::{self, Block, Log, Value};
use crate::spec::table::{BLOCK_MARKER, Layout, Status, Table, Writer};
use crate::spec::vector::sample::{self, Fill};
use crate::suite::fields;

const BLOCK: Block = Block {
    cap: 0x0102,
    start: 0x1112_1314_1516_1718,
    end: 0x3132_3334_3536_3738,
};
const TIME: u64 = 0x2122_2324_2526_2728;

/// One line for each disagreement, which names the event, the field and the writers.
pub(super) fn disagreements(table: &Table) -> Vec<String> {
    let mut found: BTreeMap<String, Vec<Writer>> = BTreeMap::new();
    let mut used = Used::default();
    for writer in table.distinct_writers() {
        for message in compare_writer(table, writer, &mut used) {
            found.entry(message).or_default().push(writer);
        }
    }
    let line = |(message, writers): (String, Vec<Writer>)| match &writers[..] {
        [only] => format!("{message} ({})", only.title()),
        all => format!("{message} ({} and {} more)", all[0].title(), all.len() - 1),
    };
    let mut lines: Vec<_> = found.into_iter().map(line).collect();
    lines.extend(unused_layouts(&used));
    lines.extend(unlisted_names(table));
    lines
}

/// For each of the codec's layouts that some writer's header chose, the most fields in its rows.
type Used = BTreeMap<(u16, Option<u8>, Option<u16>), usize>;

fn key(layout: &event::Layout) -> (u16, Option<u8>, Option<u16>) {
    let rule = layout.rule.map(|rule| rule as u8);
    (layout.tag, rule, layout.size())
}

/// The sentence for something that the two describe differently.
fn differs(what: &str, listed: impl Display, coded: impl Display) -> String {
    format!("{what} {listed} in the table, and {coded} in the codec")
}

fn compare_writer(table: &Table, writer: Writer, used: &mut Used) -> Vec<String> {
    let layouts = table.layouts_of(writer);
    let bytes = encode::header(&layouts);
    let header = match Reader::new(&bytes[..]).next_record() {
        Ok(Some(Record::Header(header))) => header.clone(),
        Ok(_) => return vec!["the codec finds no header".into()],
        Err(error) => return vec![format!("the codec cannot read the header: {error}")],
    };
    let framing = Framing::new(&header);
    let mut found = Vec::new();
    let mut alike = Vec::new();
    let mut meanings = BTreeMap::new();
    for layout in &layouts {
        let Some(slot) = framing.slot(layout.tag) else {
            continue;
        };
        // Such a declaration has no fields to compare.
        if layout.status == Status::Misdeclared && slot.layout.kind.name() == layout.name {
            continue;
        }
        let most = used.entry(key(slot.layout)).or_default();
        *most = layout.fields.len().max(*most);
        let mut differences = compare_layouts(layout, slot.layout);
        if differences.is_empty() && slot.size != layout.size.to_wire() {
            let what = format!("{} has size", layout.name);
            differences.push(differs(&what, layout.size, slot.size));
        }
        if differences.is_empty() && layout.name != BLOCK_MARKER {
            alike.push(layout);
            let pairs = layout.fields.iter().zip(slot.layout.fields);
            meanings.extend(pairs.map(|(listed, coded)| (listed.meaning, coded.meaning)));
        }
        found.extend(differences);
    }
    let dialect = framing.dialect();
    for (listed, coded) in meanings {
        for value in table.enumeration(listed, writer) {
            let (name, number) = (value.name.as_str(), u64::from(value.number));
            let own = coded.name_of(number, dialect);
            if own != Some(name) || coded.number_of(name.as_bytes(), dialect) != Some(number) {
                let what = format!("{listed} {number} is");
                found.push(differs(&what, name, own.unwrap_or("unnamed")));
            }
        }
    }
    // Bytes from rows that differ would only say the same again, less clearly.
    if found.is_empty()
        && let Err(error) = compare_bytes(table, writer, &header, &alike)
    {
        found.push(format!("{error:#}"));
    }
    found
}

fn compare_layouts(listed: &Layout<'_>, coded: &event::Layout) -> Vec<String> {
    let (event, own_name) = (listed.name, coded.kind.name());
    if own_name != event {
        return vec![differs(&format!("tag {} is", listed.tag), event, own_name)];
    }
    let mut found = Vec::new();
    for (place, field) in listed.fields.iter().enumerate() {
        let what = format!("{event}.{} is", field.name);
        let Some(own_place) = coded.fields.iter().position(|own| own.name == field.name) else {
            found.push(format!("{what} in the table, and not in the codec"));
            continue;
        };
        let own = &coded.fields[own_place];
        let mut compare = |word: &str, listed: &dyn Display, coded: &dyn Display| {
            let (listed, coded) = (format!("{word} {listed}"), format!("{word} {coded}"));
            found.extend((listed != coded).then(|| differs(&what, listed, coded)));
        };
        compare("field", &(place + 1), &(own_place + 1));
        compare("a", &field.wire, &own.wire.name());
        compare("a", &field.meaning, &own.meaning.name());
    }
    for own in coded.fields.iter().filter(|own| !own.optional) {
        if listed.fields.iter().all(|field| field.name != own.name) {
            let field = format!("{event}.{}", own.name);
            found.push(format!("{field} is in the codec, and not in the table"));
        }
    }
    found
}

/// Decodes and encodes a log that the table's encoder built, with one event of each layout.
fn compare_bytes(
    table: &Table,
    writer: Writer,
    header: &Header,
    layouts: &[&Layout<'_>],
) -> Result<()> {
    let values = |layout: &Layout<'_>| sample::values(table, layout, Fill::Sentinels);
    let encoded = |it: &Layout<'_>| encode::event(it, TIME, &values(it)).map_err(Error::msg);
    let events: Result<Vec<_>> = layouts.iter().map(|layout| encoded(layout)).collect();
    let mut log = Log::new(table, writer);
    log.block(BLOCK, &events?.concat()).map_err(Error::msg)?;
    let bytes = log.finish().map_err(Error::msg)?;

    let mut reader = Reader::new(&bytes[..]);
    let mut typed = stream::Writer::new(Vec::new());
    typed.write_header(header)?;
    // Where each event that has been read ends in what the codec writes.
    let mut ends = Vec::new();
    loop {
        let layout = layouts.get(ends.len());
        let next = layout.map_or("the end marker", |layout| layout.name);
        let record = reader.next_record();
        match record.with_context(|| format!("the codec fails at {next}"))? {
            Some(Record::Event(event)) => {
                let layout =
                    layout.with_context(|| format!("the codec invents {}", event.name()))?;
                compare_event(layout, &values(layout), &event)?;
                let cap = event.cap().filter(|_| event.layout().leading_cap);
                let written = typed.write_event(event.time(), cap, event.payload());
                written.with_context(|| format!("the codec cannot encode {next}"))?;
                ends.push(typed.offset() as usize);
            }
            Some(Record::BlockStart(start)) if ends.is_empty() => ensure!(
                start.cap().is_none_or(|cap| cap == CapNo(BLOCK.cap.into()))
                    && (start.time().0, start.end_time().0) == (BLOCK.start, BLOCK.end),
                "the codec misreads {BLOCK_MARKER}"
            ),
            Some(_) => {}
            None if layout.is_none() => break,
            None => bail!("the codec loses {next}"),
        }
    }
    let written = typed.finish()?;
    for (&layout, end) in layouts.iter().zip(ends) {
        // The codec gives every event its true length.
        let mut layout = layout.clone();
        layout.length_excess = 0;
        if !written[..end].ends_with(&encoded(&layout)?) {
            bail!("the codec encodes {} unlike the table", layout.name);
        }
    }
    Ok(())
}

/// Reads the fields in both of the codec's ways: by its schema, and through the event's own type.
fn compare_event(layout: &Layout<'_>, values: &[Value], event: &Event<'_>) -> Result<()> {
    let name = layout.name;
    ensure!(
        (event.name(), event.time().0) == (name, TIME),
        "the codec misreads the tag or time of {name}"
    );
    for mut read in [fields::untyped(event), fields::typed(event)].map(BTreeMap::from_iter) {
        for (field, value) in layout.fields.iter().zip(values) {
            let (field, read) = (field.name, read.remove(field.name));
            ensure!(
                read.as_ref() == Some(value),
                "{name}.{field} holds {value:?}, and the codec reads {read:?}"
            );
        }
        if let Some(field) = read.keys().next() {
            bail!("{name}.{field} is not in the bytes, and the codec reads it");
        }
    }
    Ok(())
}

/// The layouts and optional fields that the codec has, and no writer of the table.
fn unused_layouts(used: &Used) -> impl Iterator<Item = String> {
    event::Layout::all().filter_map(|layout| {
        let (event, tag) = (layout.kind.name(), layout.tag);
        let what = if let Some(&most) = used.get(&key(layout)) {
            let field = layout.fields.get(most).filter(|field| field.optional)?;
            format!("{event}.{}", field.name)
        } else {
            let fields = layout.fields.iter();
            let fields = Vec::from_iter(fields.map(|f| format!("{}: {}", f.name, f.wire.name())));
            let fields = fields.join(", ");
            format!("{event} with tag {tag} and the fields [{fields}]")
        };
        Some(format!("{what} is in the codec, and in no row"))
    })
}

/// The values of enumerations that the codec has names for, and the table does not.
fn unlisted_names(table: &Table) -> impl Iterator<Item = String> {
    let mut names = BTreeSet::new();
    for field in event::Layout::all().flat_map(|layout| layout.fields) {
        for &(_, name) in field.meaning.names() {
            names.insert((field.meaning.name(), name));
        }
    }
    for listed in table.enumerations() {
        for value in &listed.values {
            names.remove(&(listed.meaning.name().into(), &value.name));
        }
    }
    let line = |(meaning, name)| format!("{meaning} {name} is in the codec, and not in the table");
    names.into_iter().map(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::table::{FieldRow, Meaning, WireType};

    /// Changes each field of each row in turn, and expects a disagreement that names it.
    fn each_change_is_named(change: impl Fn(&mut [FieldRow], usize) -> bool) {
        let mut table = Table::builtin().clone();
        let writers = table.distinct_writers();
        let mut changes = 0;
        for (index, row) in Table::builtin().rows().iter().enumerate() {
            let writer = *writers
                .iter()
                .find(|&&writer| row.writers.contains(writer))
                .unwrap();
            for (place, field) in row.fields.iter().enumerate() {
                if change(&mut table.rows_mut()[index].fields, place) {
                    let found = compare_writer(&table, writer, &mut Used::default());
                    let name = format!("{}.{} ", row.name, field.name);
                    assert!(
                        found.iter().any(|line| line.starts_with(&name)),
                        "{name}: {found:?}"
                    );
                    changes += 1;
                }
                table.rows_mut()[index] = row.clone();
            }
        }
        assert!(changes > 200, "{changes}");
    }

    #[test]
    fn a_change_of_width_is_named() {
        each_change_is_named(|fields, place| {
            let wire = &mut fields[place].wire;
            *wire = if *wire == WireType::U32 {
                WireType::U16
            } else {
                WireType::U32
            };
            true
        });
    }

    #[test]
    fn a_change_of_position_is_named() {
        each_change_is_named(|fields, place| {
            fields.swap(place, (place + 1) % fields.len());
            fields.len() > 1
        });
    }

    #[test]
    fn a_change_of_meaning_is_named() {
        each_change_is_named(|fields, place| {
            let meaning = &mut fields[place].meaning;
            *meaning = if *meaning == Meaning::Capset {
                Meaning::Capability
            } else {
                Meaning::Capset
            };
            true
        });
    }

    fn with_edit(old: &str, new: &str) -> String {
        let files: Vec<_> = Table::FILES
            .iter()
            .map(|&(name, text)| (name, text.replace(old, new)))
            .collect();
        let table = Table::parse(files.iter().map(|(name, text)| (*name, text.as_str())));
        disagreements(&table.unwrap()).join("\n")
    }

    #[test]
    fn what_only_one_side_has_is_named() {
        let found = with_edit("\"BlockedOnSTM\",", "\"BlockedOnTVar\",");
        assert!(found.contains("stop-status 12 is BlockedOnTVar in the table, and BlockedOnSTM"));
        assert!(found.contains("stop-status BlockedOnSTM is in the codec, and not in the table"));

        let found = with_edit("tag = 168", "tag = 170");
        assert!(found.contains("tag 170 is PROF_BEGIN in the table, and UNKNOWN in the codec"));
        assert!(found.contains(
            "PROF_BEGIN with tag 168 and the fields [tick_interval: u64] is in the codec"
        ));
    }

    #[test]
    fn a_deviation_that_the_codec_lacks_shows_in_the_bytes() {
        let found = with_edit("events = [\"IPE\"]", "events = [\"THREAD_LABEL\"]");
        assert!(found.contains("THREAD_LABEL"), "{found}");
    }
}
