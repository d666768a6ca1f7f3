//! Each kind of record as rows of a dump.

use super::source::Sources;
use crate::codec::dialect::{IpeLength, VARIABLE};
use crate::codec::event::{Kind, Layout};
use crate::codec::frame::{
    Declaration, END, Event, Framing, HEAD, Header, MAGIC, Miss, Record, Undecodable,
};
use crate::io::escape::Quoted;
use crate::io::words::counted;
use crate::tools::explain::dump::{Row, Section};
use crate::tools::show::line::write_value;

/// The sections of a record at `offset`. `follows_error` is for the first piece of a skipped stretch.
pub(super) fn of(
    record: &Record<'_>,
    offset: u64,
    framing: &Framing,
    follows_error: bool,
    sources: &Sources,
) -> Vec<Section> {
    match record {
        Record::Header(header) => header_sections(header, offset, framing),
        Record::BlockStart(start) => vec![event_section(&start.event, sources)],
        Record::Event(event) => vec![event_section(event, sources)],
        Record::End(_) => {
            vec![Section {
                title: "the end marker".into(),
                offset,
                rows: vec![Row::new(&END, "tag", "u16", u16::MAX)],
            }]
        }
        Record::Undecodable(undecodable) => vec![undecodable_section(
            undecodable,
            follows_error.then_some(framing),
        )],
        Record::BlockEnd(_) => Vec::new(),
    }
}

pub(super) fn header_sections(header: &Header, start: u64, framing: &Framing) -> Vec<Section> {
    let markers = |title: &str, offset, bytes: &[u8]| {
        let rows = bytes
            .chunks(4)
            .map(|marker| Row::new(marker, "marker", "", Quoted(marker)));
        Section {
            title: title.into(),
            offset,
            rows: rows.collect(),
        }
    };
    let title = format!(
        "the start of a header with {}",
        counted(header.declarations.len(), "declaration")
    );
    let mut sections = vec![markers(&title, start, MAGIC)];
    sections.extend(
        header
            .located()
            .map(|(at, declaration)| declaration_section(declaration, start + at as u64, framing)),
    );
    let closing = crate::codec::frame::HEADER_END;
    sections.push(markers(
        "the end of the header",
        start + (header.len() - closing.len()) as u64,
        closing,
    ));
    sections
}

fn declaration_section(declaration: &Declaration, offset: u64, framing: &Framing) -> Section {
    let Declaration {
        tag,
        description,
        extension,
        ..
    } = declaration;
    let declared = declaration.written_size();
    let size = match framing.dialect().true_size(*tag, declared) {
        VARIABLE => "variable".into(),
        size if size == declared => size.to_string(),
        size => format!("{declared}, but {size} are written"),
    };
    let marker = |bytes: &[u8]| Row::new(bytes, "marker", "", Quoted(bytes));
    let length = |bytes: &[u8]| {
        Row::new(
            &(bytes.len() as u32).to_be_bytes(),
            "length",
            "u32",
            bytes.len(),
        )
    };
    let mut rows = vec![
        marker(crate::codec::frame::DECLARATION_BEGIN),
        Row::new(&tag.to_be_bytes(), "tag", "u16", tag),
        Row::new(&declared.to_be_bytes(), "size", "u16", size),
        length(description),
        Row::new(description, "description", "text", Quoted(description)),
        length(extension),
        Row::raw(extension, "extension"),
        marker(crate::codec::frame::DECLARATION_END),
    ];
    rows.retain(|row| !row.bytes.is_empty());
    let kind = framing
        .slot(*tag)
        .map_or(Kind::Unknown, |slot| slot.layout.kind);
    Section {
        title: format!("the declaration of {}", kind.name()),
        offset,
        rows,
    }
}

pub(super) fn event_section(event: &Event<'_>, sources: &Sources) -> Section {
    let row = sources.row(event.layout());
    let mut title = event.name().to_owned();
    if let Some(cap) = event
        .block_cap
        .filter(|_| event.kind() != Kind::BlockMarker)
    {
        title += &format!(" on capability {cap}");
    }
    if let Some((function, writer)) = row
        .as_ref()
        .and_then(|row| Some((row.functions.first()?.name, row.writer)))
    {
        title += &format!(", as {function} writes it in {}", writer.title());
    }

    let bytes = event.as_bytes();
    let mut rows = head_rows(&bytes[..event.frame.payload_start]);
    if event.frame.overstated
        && let Some(Row {
            value: Some(length),
            ..
        }) = rows.last_mut()
    {
        *length += ", which is one too many";
    }
    let fields = field_rows(event.layout(), event.payload_bytes(), event.dialect);
    let expressions = row
        .iter()
        .flat_map(|row| &row.fields)
        .map(|field| field.c)
        .chain(std::iter::repeat(""));
    rows.extend(fields.zip(expressions).map(|(row, source)| Row {
        source: source.into(),
        ..row
    }));
    if !event.surplus().is_empty() {
        rows.push(Row::raw(event.surplus(), "surplus"));
    }
    Section {
        title,
        offset: event.offset(),
        rows,
    }
}

/// The tag, and as far as `bytes` go the time and the length.
fn head_rows(bytes: &[u8]) -> Vec<Row> {
    let parts = [
        ("tag", "u16", 0..2),
        ("time", "u64", 2..HEAD),
        ("length", "u16", HEAD..HEAD + 2),
    ];
    let rows = parts.into_iter().map_while(|(name, wire, place)| {
        let bytes = bytes.get(place)?;
        Some(Row::new(
            bytes,
            name,
            wire,
            bytes
                .iter()
                .fold(0, |number, &byte| number << 8 | u64::from(byte)),
        ))
    });
    rows.collect()
}

fn field_rows<'a>(
    layout: &'static Layout,
    payload: &'a [u8],
    dialect: crate::codec::dialect::Dialect,
) -> impl Iterator<Item = Row> + 'a {
    layout.read(payload).map(move |span| {
        let mut value = Vec::new();
        write_value(&mut value, span.value, span.field.meaning, dialect);
        Row::new(
            &payload[span.bytes],
            span.field.name,
            span.field.wire.name(),
            String::from_utf8_lossy(&value),
        )
    })
}

/// Skipped bytes. With `framing`, their start is read as the event that it claims to be.
fn undecodable_section(undecodable: &Undecodable<'_>, framing: Option<&Framing>) -> Section {
    let Undecodable { offset, bytes, .. } = *undecodable;
    let mut section = Section {
        title: format!("{} that cannot be trusted", counted(bytes.len(), "byte")),
        offset,
        rows: Vec::new(),
    };
    let claim = framing.and_then(|framing| Some((framing, framing.slot_at(bytes)?)));
    if let Some((start, end)) = undecodable.guests {
        section.rows = vec![
            Row::raw(&bytes[..start], "one event"),
            Row::raw(&bytes[start..end], "another"),
        ];
    } else if let Some((framing, slot)) = claim {
        section.title += &format!(", read as if they were {}", slot.layout.kind.name());
        let payload_start = slot.payload_start();
        let end = match framing.frame(bytes, IpeLength::Exact) {
            Ok(frame) | Err(Miss::TooShort { frame, .. }) => frame.len,
            Err(_) => bytes.len(),
        };
        section.rows = head_rows(&bytes[..payload_start.min(bytes.len())]);
        if let Some(payload) = bytes.get(payload_start..end) {
            section
                .rows
                .extend(field_rows(slot.layout, payload, framing.dialect()));
        }
    }
    let rest = &bytes[(section.end() - offset) as usize..];
    if !rest.is_empty() {
        section.rows.push(Row::raw(
            rest,
            if undecodable.guests.is_some() {
                "the first's rest"
            } else {
                "undecodable"
            },
        ));
    }
    section
}
