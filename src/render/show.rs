//! One readable line for each event, in order of time.

use std::io::{self, Read, Write};
use std::ops::RangeInclusive;

use anyhow::{Context, Result};

use crate::diagnostic::Findings;
use crate::dialect::Dialect;
use crate::escape::{self, Quoted};
use crate::event::{CapNo, Kind, Layout, Span, Text, Value};
use crate::frame::{Event, Framing, Header, Record};
use crate::stream::Reader;
use crate::system::input::fault_of;
use crate::system::printer::Printer;
use crate::system::sort::Sorter;

/// Which events to show. An empty list lets everything through.
pub(crate) struct Filter {
    pub(crate) events: Vec<Selector>,
    pub(crate) caps: Vec<Option<CapNo>>,
    pub(crate) times: RangeInclusive<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Selector {
    Kind(Kind),
    Tag(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Each log of the stream is sorted, and ties keep their order.
    Time,
    /// Events are shown as they arrive.
    File,
}

impl Filter {
    #[inline]
    fn admits(&self, event: &Event<'_>) -> bool {
        let selects = |selector: &Selector| match *selector {
            Selector::Kind(kind) => kind == event.kind(),
            Selector::Tag(tag) => tag == event.tag(),
        };
        self.times.contains(&event.time().0)
            && (self.caps.is_empty() || self.caps.contains(&event.cap()))
            && (self.events.is_empty() || self.events.iter().any(selects))
    }
}

/// Prints all the events of `log` that can be decoded and pass `filter`, and returns its errors.
pub(crate) fn show(
    log: impl Read,
    filter: &Filter,
    order: Order,
    output: impl Write,
) -> Result<Findings> {
    let mut reader = Reader::new(log);
    let mut printer = Printer::new(output);
    let mut findings = Findings::default();
    let mut sorter = Sorter::new();
    let mut framing = Framing::new(&Header::default());
    loop {
        match reader.next_record_live(|| printer.flush_quietly()) {
            Ok(Some(Record::Event(event))) if filter.admits(&event) => {
                let (time, tag, cap) = (event.time().0, event.tag(), event.cap());
                if order == Order::File {
                    Line {
                        time,
                        tag,
                        cap,
                        layout: event.layout(),
                        payload: event.payload_bytes(),
                        dialect: event.dialect,
                    }
                    .print(&mut printer)?;
                } else {
                    let cap = cap.map_or(u32::MAX, |cap| cap.0);
                    sorter
                        .push(
                            time,
                            [
                                &tag.to_be_bytes(),
                                &cap.to_be_bytes(),
                                event.payload_bytes(),
                            ],
                        )
                        .context(CANNOT_SORT)?;
                }
            }
            Ok(Some(Record::Header(header))) => {
                print_sorted(&mut sorter, &framing, &mut printer)?;
                framing = Framing::new(header);
            }
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(error) => findings.add(fault_of(error)?),
        }
    }
    print_sorted(&mut sorter, &framing, &mut printer)?;
    printer.flush()?;
    Ok(findings)
}

const CANNOT_SORT: &str =
    "cannot use a temporary file to sort by time; set TMPDIR, or use `--file-order`";

fn print_sorted(
    sorter: &mut Sorter,
    framing: &Framing,
    printer: &mut Printer<impl Write>,
) -> io::Result<()> {
    sorter.drain(|time, item| {
        let mut item = crate::wire::Cursor::new(item);
        let (Some(tag), Some(cap)) = (item.u16(), item.u32()) else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let layout = framing
            .slot(tag)
            .map_or(Layout::UNKNOWN, |slot| slot.layout);
        let cap = (cap != u32::MAX).then_some(CapNo(cap));
        Line {
            time,
            tag,
            cap,
            layout,
            payload: item.rest(),
            dialect: framing.dialect(),
        }
        .print(printer)
    })
}

struct Line<'a> {
    time: u64,
    tag: u16,
    cap: Option<CapNo>,
    layout: &'static Layout,
    payload: &'a [u8],
    dialect: Dialect,
}

impl Line<'_> {
    #[inline]
    fn print(&self, printer: &mut Printer<impl Write>) -> io::Result<()> {
        const SPACES: &[u8] = &[b' '; 12];
        let out = &mut printer.text;
        let mut digits = itoa::Buffer::new();
        let time = digits.format(self.time).as_bytes();
        out.extend_from_slice(SPACES.get(time.len()..).unwrap_or_default());
        out.extend_from_slice(time);
        match self.cap {
            Some(cap) => {
                out.extend_from_slice(b"  cap ");
                out.extend_from_slice(digits.format(cap.0).as_bytes());
                out.extend_from_slice(if cap.0 < 10 { b"  " } else { b" " });
            }
            None => out.extend_from_slice(b"  -      "),
        }
        out.extend_from_slice(self.layout.kind.name().as_bytes());
        if self.layout.kind == Kind::Unknown {
            write!(
                out,
                " tag={} payload={}",
                self.tag,
                hex::encode(self.payload)
            )?;
        } else {
            let mut end = 0;
            for span in self.layout.read(self.payload) {
                out.push(b' ');
                out.extend_from_slice(span.field.name.as_bytes());
                out.push(b'=');
                write_value(out, &span, self.dialect);
                end = span.bytes.end;
            }
            if end < self.payload.len() {
                write!(out, " surplus={}", hex::encode(&self.payload[end..]))?;
            }
        }
        out.push(b'\n');
        printer.end_line()
    }
}

/// Appends a field's value as a person reads it, safe for a terminal.
#[inline]
pub(crate) fn write_value(out: &mut Vec<u8>, span: &Span<'_>, dialect: Dialect) {
    let write_number = |out: &mut Vec<u8>, number: u64| {
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
    };
    let meaning = span.field.meaning;
    match span.value {
        Value::Integer(number) => match meaning.name_of(number, dialect) {
            Some(name) => out.extend_from_slice(name.as_bytes()),
            None if meaning.is_address() => out.extend(format!("{number:#x}").as_bytes()),
            None => write_number(out, number),
        },
        Value::Text(text) => write_text(out, text),
        Value::Texts(texts) => crate::jsonl::write::array(out, texts.iter(), write_text),
        Value::Stack(stack) => {
            crate::jsonl::write::array(out, stack.iter(), |out, id| write_number(out, id.0.into()))
        }
    }
}

fn write_text(out: &mut Vec<u8>, text: Text<'_>) {
    if escape::is_plain(text.as_bytes()) {
        out.push(b'"');
        out.extend_from_slice(text.as_bytes());
        out.push(b'"');
    } else {
        out.extend(Quoted(text.as_bytes()).to_string().as_bytes());
    }
}
