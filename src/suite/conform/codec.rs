//! Holds the codec's statement of the format against the table's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail, ensure};

use crate::codec::event::{self, CapNo};
use crate::codec::frame::{Event, Framing, Header, Record};
use crate::codec::stream::{self, Reader};
use crate::spec::table::encode::{self, Block, Log, Value};
use crate::spec::table::{BLOCK_MARKER, Layout, Meaning, Status, Table, Writer};
use crate::spec::vector::sample::{self, Fill};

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
        for message in hold_writer(table, writer, &mut used) {
            found.entry(message).or_default().push(writer);
        }
    }
    let line = |(message, writers): (String, Vec<Writer>)| match &writers[..] {
        [only] => format!("{message} ({})", only.title()),
        all => format!("{message} ({} and {} more)", all[0].title(), all.len() - 1),
    };
    found
        .into_iter()
        .map(line)
        .chain(used.missing_from(table))
        .collect()
}

fn hold_writer(table: &Table, writer: Writer, used: &mut Used) -> Vec<String> {
    let layouts = table.layouts_of(writer);
    let header = match read_header(&encode::header(&layouts)) {
        Ok(header) => header,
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
        used.add(slot.layout, layout);
        let mut differences = compare_layouts(layout, slot.layout);
        if differences.is_empty() && slot.size != layout.size.to_wire() {
            let (name, size) = (layout.name, layout.size);
            differences.push(format!(
                "{name} has size {size} in the table, and {} in the codec",
                slot.size
            ));
        }
        if differences.is_empty() && layout.name != BLOCK_MARKER {
            alike.push(layout);
            let pairs = layout.fields.iter().zip(slot.layout.fields);
            meanings.extend(pairs.map(|(listed, coded)| (listed.meaning, coded.meaning)));
        }
        found.extend(differences);
    }
    for (listed, coded) in meanings {
        found.extend(compare_enumerations(table, writer, &framing, listed, coded));
    }
    // Bytes from rows that differ would only say the same again, less clearly.
    if found.is_empty() {
        found.extend(
            hold_bytes(table, writer, &header, &alike)
                .err()
                .map(|error| format!("{error:#}")),
        );
    }
    found
}

fn read_header(bytes: &[u8]) -> Result<Header> {
    match Reader::new(bytes).next_record()? {
        Some(Record::Header(header)) => Ok(header.clone()),
        _ => bail!("it finds none"),
    }
}

fn compare_layouts(listed: &Layout<'_>, coded: &event::Layout) -> Vec<String> {
    let Layout {
        name: event, tag, ..
    } = listed;
    if coded.kind.name() != *event {
        return vec![format!(
            "tag {tag} is {event} in the table, and {} in the codec",
            coded.kind.name()
        )];
    }
    let mut found = Vec::new();
    for (place, field) in listed.fields.iter().enumerate() {
        let name = field.name;
        let Some(own_place) = coded.fields.iter().position(|own| own.name == name) else {
            found.push(format!(
                "{event}.{name} is in the table, and not in the codec"
            ));
            continue;
        };
        let own = &coded.fields[own_place];
        let position = |place: usize| format!("field {}", place + 1);
        let aspects = [
            (position(place), position(own_place)),
            (
                format!("a {}", field.wire),
                format!("a {}", own.wire.name()),
            ),
            (
                format!("a {}", field.meaning),
                format!("a {}", own.meaning.name()),
            ),
        ];
        for (listed, coded) in aspects
            .into_iter()
            .filter(|(listed, coded)| listed != coded)
        {
            found.push(format!(
                "{event}.{name} is {listed} in the table, and {coded} in the codec"
            ));
        }
    }
    for own in coded.fields.iter().filter(|own| !own.optional) {
        if listed.fields.iter().all(|field| field.name != own.name) {
            found.push(format!(
                "{event}.{} is in the codec, and not in the table",
                own.name
            ));
        }
    }
    found
}

fn compare_enumerations(
    table: &Table,
    writer: Writer,
    framing: &Framing,
    listed: Meaning,
    coded: event::Meaning,
) -> Vec<String> {
    let dialect = framing.dialect();
    let values = table.enumeration(listed, writer).into_iter();
    let differing = values.filter_map(|value| {
        let (name, number) = (value.name.as_str(), u64::from(value.number));
        let own = coded.name_of(number, dialect);
        (own != Some(name) || coded.number_of(name.as_bytes(), dialect) != Some(number)).then(
            || {
                format!(
                    "{listed} {number} is {name} in the table, and {} in the codec",
                    own.unwrap_or("unnamed")
                )
            },
        )
    });
    differing.collect()
}

/// Decodes and encodes a log that the table's encoder built, with one event of each layout.
fn hold_bytes(
    table: &Table,
    writer: Writer,
    header: &Header,
    layouts: &[&Layout<'_>],
) -> Result<()> {
    let values = |layout| sample::values(table, layout, Fill::Sentinels);
    let encoded = layouts
        .iter()
        .map(|layout| encode::event(layout, TIME, &values(layout)));
    let events = encoded
        .collect::<Result<Vec<_>, _>>()
        .map_err(anyhow::Error::msg)?;
    let mut log = Log::new(table, writer);
    let bytes = log
        .block(BLOCK, &events.concat())
        .and_then(|()| log.finish())
        .map_err(anyhow::Error::msg)?;

    let mut reader = Reader::new(&bytes[..]);
    let mut typed = stream::Writer::new(Vec::new());
    typed.write_header(header)?;
    let mut unread = layouts.iter();
    let mut tails = Vec::new();
    loop {
        let next = unread
            .clone()
            .next()
            .map_or("the end marker", |layout| layout.name);
        match reader
            .next_record()
            .map_err(|error| anyhow!("the codec fails at {next}: {error}"))?
        {
            Some(Record::Event(event)) => {
                let layout = unread
                    .next()
                    .ok_or_else(|| anyhow!("the codec invents {}", event.name()))?;
                let values = values(layout);
                hold_event(layout, &values, &event)?;
                let cap = event.cap().filter(|_| event.layout().leading_cap);
                typed
                    .write_event(event.time(), cap, event.payload())
                    .map_err(|error| anyhow!("the codec cannot encode {next}: {error}"))?;
                // The typed writer gives every event its true length.
                let exact = Layout {
                    length_excess: 0,
                    ..(*layout).clone()
                };
                let expected = encode::event(&exact, TIME, &values).map_err(anyhow::Error::msg)?;
                tails.push((next, typed.offset() as usize, expected));
            }
            Some(Record::BlockStart(start)) if unread.len() == layouts.len() => {
                let cap_is_right = start.cap().is_none_or(|cap| cap == CapNo(BLOCK.cap.into()));
                let times = (start.time().0, start.end_time().0);
                ensure!(
                    cap_is_right && times == (BLOCK.start, BLOCK.end),
                    "the codec misreads {BLOCK_MARKER}"
                );
            }
            Some(_) => {}
            None if unread.len() == 0 => break,
            None => bail!("the codec loses {next}"),
        }
    }
    let written = typed.finish()?;
    for (name, end, expected) in tails {
        ensure!(
            written[..end].ends_with(&expected),
            "the codec encodes {name} unlike the table"
        );
    }
    Ok(())
}

fn hold_event(layout: &Layout<'_>, values: &[Value], event: &Event<'_>) -> Result<()> {
    let name = layout.name;
    ensure!(
        (event.name(), event.time().0) == (name, TIME),
        "the codec misreads the tag or time of {name}"
    );
    let mut typed = BTreeMap::new();
    if let Some(cap) = event.cap().filter(|_| event.layout().leading_cap) {
        typed.insert("cap", Value::Number(cap.0.into()));
    }
    event.payload().visit(event.dialect, |field, value| {
        drop(typed.insert(field, owned(value)))
    });
    let untyped = event
        .fields()
        .map(|(field, value)| (field, owned(value)))
        .collect();
    for mut read in [untyped, typed] {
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

fn owned(value: event::Value<'_>) -> Value {
    match value {
        event::Value::Integer(number) => Value::Number(number),
        event::Value::Text(text) => Value::Text(text.as_bytes().into()),
        event::Value::Texts(texts) => {
            Value::Texts(texts.iter().map(|text| text.as_bytes().into()).collect())
        }
        event::Value::Stack(stack) => Value::Stack(stack.iter().map(|id| id.0).collect()),
    }
}

/// The most fields that any row has, for each of the codec's layouts that a header chose.
#[derive(Default)]
struct Used(BTreeMap<(u16, Option<u8>, Option<u16>), usize>);

impl Used {
    fn key(layout: &event::Layout) -> (u16, Option<u8>, Option<u16>) {
        (
            layout.tag,
            layout.rule.map(|rule| rule as u8),
            layout.size(),
        )
    }

    fn add(&mut self, coded: &event::Layout, listed: &Layout<'_>) {
        let most = self.0.entry(Used::key(coded)).or_default();
        *most = listed.fields.len().max(*most);
    }

    /// What the codec has, and no writer of the table.
    fn missing_from(&self, table: &Table) -> Vec<String> {
        let mut found = Vec::new();
        for layout in event::Layout::all() {
            let (event, tag) = (layout.kind.name(), layout.tag);
            let most = self.0.get(&Used::key(layout));
            match most.map(|&most| layout.fields.get(most)) {
                Some(None) => {}
                Some(Some(field)) if !field.optional => {}
                Some(Some(field)) => found.push(format!(
                    "{event}.{} is in the codec, and in no row",
                    field.name
                )),
                None => {
                    let fields = layout
                        .fields
                        .iter()
                        .map(|f| format!("{}: {}", f.name, f.wire.name()));
                    let fields = fields.collect::<Vec<_>>().join(", ");
                    found.push(format!("{event} with tag {tag} and the fields [{fields}] is in the codec, and in no row"));
                }
            }
        }
        let listed = table.enumerations().iter();
        let listed: BTreeSet<_> = listed
            .flat_map(|e| {
                e.values
                    .iter()
                    .map(|value| (e.meaning.name(), value.name.as_str()))
            })
            .collect();
        let fields = event::Layout::all().flat_map(|layout| layout.fields);
        let coded: BTreeSet<_> = fields
            .flat_map(|field| {
                field
                    .meaning
                    .names()
                    .iter()
                    .map(|&(_, name)| (field.meaning.name(), name))
            })
            .collect();
        for (meaning, name) in coded {
            if !listed.contains(&(meaning.as_str(), name)) {
                found.push(format!(
                    "{meaning} {name} is in the codec, and not in the table"
                ));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::table::{FieldRow, WireType};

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
                    let found = hold_writer(&table, writer, &mut Used::default());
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
