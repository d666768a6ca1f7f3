//! From a log to JSON Lines, one line for each record.

use std::io::{Read, Write};

use anyhow::Result;

use super::short_cut::{self, BEFORE_CAP, BEFORE_END_TIME, BEFORE_FIELDS, BLOCK_END, BLOCK_START};
use super::write::{self, EVENTLOG, key};
use crate::codec::event::{CapNo, Value};
use crate::codec::frame::{BlockStart, Event, Header, Record};
use crate::codec::stream::Reader;
use crate::io::cursor::Cursor;
use crate::io::printer::Printer;
use crate::report::Findings;
use crate::tools::fault::fault_of;
use crate::tools::labels::LabelCache;

/// Says that a log stops here without an end marker, so that `encode` adds none.
const CUT: &[u8] = b"{\"record\":\"cut\"}\n";

/// Prints all of `log`, damaged or not, and returns its errors.
pub(crate) fn decode(log: impl Read, output: impl Write) -> Result<Findings> {
    let mut reader = Reader::new(log);
    let mut printer = Printer::new(output);
    let mut findings = Findings::default();
    let mut lines = Lines {
        is_unended: false,
        block_cap: None,
        labels: short_cut::labels(),
    };
    write::version_line(&mut printer.text, EVENTLOG);
    loop {
        reader.plain_events().try_for_each(|event| {
            lines.event(&mut printer.text, event);
            printer.end_line()
        })?;
        match reader.next_record_live(|| printer.flush_quietly()) {
            Ok(Some(record)) => lines.write(&mut printer.text, &record),
            Ok(None) => break,
            Err(error) => findings.add(fault_of(error)?),
        }
        printer.end_line()?;
    }
    lines.cut_if_unended(&mut printer.text);
    printer.flush()?;
    Ok(findings)
}

struct Lines {
    /// Whether a log has started and has not reached its end marker.
    is_unended: bool,
    block_cap: Option<CapNo>,
    labels: LabelCache,
}

impl Lines {
    #[inline]
    fn write(&mut self, out: &mut Vec<u8>, record: &Record<'_>) {
        match record {
            Record::Event(event) => return self.event(out, event),
            Record::Header(header) => {
                self.cut_if_unended(out);
                self.is_unended = true;
                write_header(out, header);
            }
            Record::BlockStart(start) => {
                self.block_cap = start.cap();
                write_block_start(out, start);
            }
            Record::BlockEnd(end) => {
                out.extend_from_slice(BLOCK_END);
                write_cap(out, self.block_cap);
                if end.size_error != 0 {
                    key(out, "size_error").extend(end.size_error.to_string().bytes());
                }
            }
            Record::End(_) => {
                self.is_unended = false;
                out.extend(b"{\"record\":\"end\"");
            }
            Record::Undecodable(undecodable) => {
                out.extend(b"{\"record\":\"undecodable\",\"hex\":");
                write::hex(out, undecodable.bytes);
            }
        }
        out.extend_from_slice(b"}\n");
    }

    #[inline(always)]
    fn event(&mut self, out: &mut Vec<u8>, event: &Event<'_>) {
        self.is_unended = true;
        let labels = self.labels.get(event.tag(), event.layout());
        labels.name.append_to(out);
        write::integer(out, event.time().0);
        write_cap(out, event.block_cap);
        out.extend_from_slice(BEFORE_FIELDS);
        let mut cursor = Cursor::new(event.payload_bytes());
        for (field, label) in event.layout().fields.iter().zip(&labels.fields) {
            let Some(value) = field.wire.read(&mut cursor) else {
                break;
            };
            label.append_to(out);
            match value {
                Value::Integer(number) => match field.meaning.name_of(number, event.dialect) {
                    Some(name) => {
                        out.push(b'"');
                        out.extend_from_slice(name.as_bytes());
                        out.push(b'"');
                    }
                    None => write::integer(out, number),
                },
                Value::Text(bytes) if event.layout().is_unknown() => {
                    write::hex_object(out, bytes.as_bytes())
                }
                Value::Text(text) => write::text(out, text.as_bytes()),
                Value::Texts(texts) => write::array(out, texts.iter(), |out, text| {
                    write::text(out, text.as_bytes())
                }),
                Value::Stack(stack) => write::array(out, stack.iter(), |out, id| {
                    write::integer(out, id.0.into())
                }),
            }
        }
        out.push(b'}');
        write_hex_if_any(out, "surplus", cursor.rest());
        if event.frame.overstated {
            out.extend(b",\"length_error\":1");
        }
        out.extend_from_slice(b"}\n");
    }

    fn cut_if_unended(&mut self, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.is_unended) {
            out.extend(CUT);
        }
    }
}

fn write_header(out: &mut Vec<u8>, header: &Header) {
    out.extend(b"{\"record\":\"header\",\"declarations\":");
    write::objects(out, &header.declarations, |out, declaration| {
        write::integer(key(out, "tag"), declaration.tag.into());
        write_nullable(key(out, "size"), declaration.size.map(u64::from));
        write::text(key(out, "description"), &declaration.description);
        write_hex_if_any(out, "extension", &declaration.extension);
    });
}

fn write_block_start(out: &mut Vec<u8>, start: &BlockStart<'_>) {
    out.extend_from_slice(BLOCK_START);
    write::integer(out, start.time().0);
    out.extend_from_slice(BEFORE_END_TIME);
    write::integer(out, start.end_time().0);
    write_cap(out, start.cap());
    write_hex_if_any(out, "surplus", start.event.surplus());
    if start.before_header {
        out.extend(b",\"before_header\":true");
    }
}

#[inline]
fn write_cap(out: &mut Vec<u8>, cap: Option<CapNo>) {
    out.extend_from_slice(BEFORE_CAP);
    write_nullable(out, cap.map(|cap| cap.0.into()));
}

#[inline]
fn write_nullable(out: &mut Vec<u8>, number: Option<u64>) {
    match number {
        Some(number) => write::integer(out, number),
        None => out.extend_from_slice(b"null"),
    }
}

#[inline]
fn write_hex_if_any(out: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    if !bytes.is_empty() {
        write::hex(key(out, name), bytes);
    }
}
