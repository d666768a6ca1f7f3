//! Each kind of record in a log as the rows of a dump.

use super::dump::{Row, Section};
use super::writer::WriterClues;
use crate::codec::dialect::{Dialect, IpeLength, VARIABLE};
use crate::codec::event::{Kind, Layout};
use crate::codec::frame::{
    DECLARATION_BEGIN, DECLARATION_END, Declaration, END, Event, Framing, HEAD, HEADER_END, Header,
    MAGIC, Miss, Undecodable,
};
use crate::io::escape::Quoted;
use crate::io::words::counted;
use crate::tools::show::line::write_value;

pub(super) fn header_start(header: &Header, offset: u64) -> Section {
    let declarations = counted(header.declarations.len(), "declaration");
    let title = format!("the start of a header with {declarations}");
    Section::new(title, offset, MAGIC.chunks(4).map(marker).collect())
}

pub(super) fn header_end(offset: u64) -> Section {
    let rows = HEADER_END.chunks(4).map(marker).collect();
    Section::new("the end of the header", offset, rows)
}

pub(super) fn end(offset: u64) -> Section {
    Section::new("the end marker", offset, vec![integer(&END, "tag")])
}

fn marker(bytes: &[u8]) -> Row {
    Row::new(bytes, "marker", "", Quoted(bytes))
}

/// The row of a big-endian number.
fn integer(bytes: &[u8], name: &str) -> Row {
    let value = (bytes.iter()).fold(0, |value, &byte| value << 8 | u64::from(byte));
    Row::new(bytes, name, &format!("u{}", 8 * bytes.len()), value)
}

pub(super) fn declaration(declaration: &Declaration, offset: u64, framing: &Framing) -> Section {
    let (tag, declared) = (declaration.tag, declaration.written_size());
    let (description, extension) = (&declaration.description, &declaration.extension);
    let size = match framing.dialect().true_size(tag, declared) {
        VARIABLE => "variable".into(),
        size if size == declared => size.to_string(),
        size => format!("{declared}, but {size} are written"),
    };
    let length = |bytes: &[u8]| integer(&(bytes.len() as u32).to_be_bytes(), "length");
    let mut rows = vec![
        marker(DECLARATION_BEGIN),
        integer(&tag.to_be_bytes(), "tag"),
        Row::new(&declared.to_be_bytes(), "size", "u16", size),
        length(description),
        Row::new(description, "description", "text", Quoted(description)),
        length(extension),
        Row::raw(extension, "extension"),
        marker(DECLARATION_END),
    ];
    rows.retain(|row| !row.bytes.is_empty());
    let layout = framing.slot(tag).map_or(Layout::UNKNOWN, |it| it.layout);
    let title = format!("the declaration of {}", layout.name);
    Section::new(title, offset, rows)
}

pub(super) fn event(event: &Event<'_>, clues: &WriterClues) -> Section {
    let stated = clues.row(event.layout());
    let mut title = event.name().to_owned();
    if let Some(cap) = event.block_cap
        && event.kind() != Kind::BlockMarker
    {
        title += &format!(" on capability {cap}");
    }
    if let Some(row) = &stated
        && let Some(function) = row.functions.first()
    {
        title += &format!(", as {} writes it in {}", function.name, row.writer.title());
    }

    let mut rows = head_rows(&event.as_bytes()[..event.frame.payload_start]);
    if event.frame.overstated
        && let Some(length) = rows.last_mut().and_then(|row| row.value.as_mut())
    {
        *length += ", which is one too many";
    }
    let mut sources = stated.iter().flat_map(|row| &row.fields);
    for row in field_rows(event.layout(), event.payload_bytes(), event.dialect) {
        rows.push(row.written_by(sources.next().map_or("", |field| field.c)));
    }
    if !event.surplus().is_empty() {
        rows.push(Row::raw(event.surplus(), "surplus"));
    }
    Section::new(title, event.offset(), rows)
}

/// The tag, the time and the length, as far as `bytes` go.
fn head_rows(bytes: &[u8]) -> Vec<Row> {
    let parts = [("tag", 0..2), ("time", 2..HEAD), ("length", HEAD..HEAD + 2)];
    let row = |(name, place)| Some(integer(bytes.get(place)?, name));
    parts.into_iter().map_while(row).collect()
}

fn field_rows(layout: &'static Layout, payload: &[u8], dialect: Dialect) -> Vec<Row> {
    let rows = layout.read(payload).map(|span| {
        let (field, mut value) = (span.field, Vec::new());
        write_value(&mut value, span.value, field.meaning, dialect);
        let value = String::from_utf8_lossy(&value);
        Row::new(&payload[span.bytes], field.name, field.wire.name(), value)
    });
    rows.collect()
}

/// Skipped bytes. With `framing`, their start is read as the event that it claims to be.
pub(super) fn undecodable(piece: &Undecodable<'_>, framing: Option<&Framing>) -> Section {
    let Undecodable { offset, bytes, .. } = *piece;
    let (mut title, mut rows, mut rest) = (Section::untrusted(bytes), Vec::new(), "undecodable");
    if let Some((start, end)) = piece.guests {
        rows.push(Row::raw(&bytes[..start], "one event"));
        rows.push(Row::raw(&bytes[start..end], "another"));
        rest = "the first's rest";
    } else if let Some(framing) = framing
        && let Some(slot) = framing.slot_at(bytes)
    {
        title += &format!(", read as if they were {}", slot.layout.name);
        let end = match framing.frame(bytes, IpeLength::Exact) {
            Ok(frame) | Err(Miss::TooShort { frame, .. }) => frame.len,
            Err(_) => bytes.len(),
        };
        rows = head_rows(&bytes[..slot.payload_start().min(bytes.len())]);
        if let Some(payload) = bytes.get(slot.payload_start()..end) {
            rows.extend(field_rows(slot.layout, payload, framing.dialect()));
        }
    }
    let shown: usize = rows.iter().map(|row| row.bytes.len()).sum();
    if shown < bytes.len() {
        rows.push(Row::raw(&bytes[shown..], rest));
    }
    Section::new(title, offset, rows)
}
