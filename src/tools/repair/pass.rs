//! One pass of repair: every record that can be trusted, written with true lengths and sizes.

use std::collections::BTreeMap;
use std::io::{Read, Seek, Write};

use anyhow::Result;

use super::changes::{Change, Repaired};
use crate::codec::frame::{Declaration, Event, Framing, Header, Record};
use crate::codec::stream::{RawEvent, Reader, WriteError, Writer};
use crate::report::{Code, Finding};
use crate::tools::fault::{Refusal, fault_of};

pub(super) fn run(
    log: impl Read,
    spare_header: Option<Header>,
    output: impl Write + Seek,
) -> Result<Repaired> {
    let mut reader = Reader::new(log).mending().with_spare_header(spare_header);
    let mut pass = Pass {
        writer: Writer::seekable(output),
        repaired: Repaired::default(),
        end: End::Unseen,
    };
    let mut first_fault = None;
    loop {
        reader.plain_events().try_for_each(|it| pass.event(it))?;
        let offset = reader.offset();
        match reader.next_record() {
            Ok(Some(Record::Event(event))) => pass.event(&event)?,
            Ok(Some(Record::Header(header))) => {
                pass.header(header, offset)?;
                // The spare header takes up none of the input.
                if reader.offset() == offset {
                    let cause = "the events have no header";
                    let remedy = "took the header of the other log";
                    (pass.repaired).mend(Code::MISSING_HEADER, offset, cause, remedy);
                }
            }
            Ok(Some(record)) => pass.structure(&record)?,
            Ok(None) => break,
            Err(error) => {
                let fault = fault_of(error)?;
                if fault.code == Code::NOT_AN_EVENTLOG {
                    return Err(Refusal(fault).into());
                }
                pass.fault(&fault);
                first_fault.get_or_insert(fault);
            }
        }
    }
    if let Some(fault) = first_fault.filter(|_| pass.repaired.logs == 0) {
        return Err(Refusal(fault).into());
    }
    pass.end_log(reader.offset())?;
    pass.repaired.bytes_read = reader.offset();
    pass.repaired.bytes_written = pass.writer.offset();
    pass.writer.finish()?;
    Ok(pass.repaired)
}

struct Pass<W> {
    writer: Writer<W>,
    repaired: Repaired,
    end: End,
}

/// What is known of the current log's end marker.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Unseen,
    /// An error has said that it is missing.
    Reported,
    Written,
}

impl<W: Write> Pass<W> {
    fn fault(&mut self, fault: &Finding) {
        let remedy = match fault.code {
            Code::SPLICED_EVENT => Some("lifted it out, and restored both"),
            Code::WRONG_BLOCK_SIZE => {
                Some("wrote the true size; if bytes went missing from the block, so did events")
            }
            Code::MISSING_END | Code::HEADER_ONLY => {
                self.end = End::Reported;
                Some("added an end marker")
            }
            _ => None,
        };
        let change = Change::new(fault.code, fault.offset, &fault.message, remedy);
        self.repaired.add(change);
    }

    fn header(&mut self, header: &Header, start: u64) -> Result<(), WriteError> {
        self.end_log(start)?;
        let repaired = &mut self.repaired;
        repaired.logs += 1;

        let dialect = Framing::new(header).dialect();
        let last_of_tag = BTreeMap::from_iter(header.located().map(|(at, it)| (it.tag, at)));
        let mut mended = Header::default();
        for (at, declaration) in header.located() {
            let (tag, offset) = (declaration.tag, start + at as u64);
            if last_of_tag[&tag] != at {
                let cause = "a tag is declared again later";
                let remedy = "kept the last declaration";
                repaired.count(Code::DUPLICATE_DECLARATION, offset, cause, remedy);
                continue;
            }
            let size = declaration.size.map(|size| dialect.true_size(tag, size));
            if size != declaration.size {
                let (cause, remedy) = ("the header declares a false size", "wrote the true size");
                repaired.count(Code::FALSE_DECLARED_SIZE, offset, cause, remedy);
            }
            mended.declarations.push(Declaration {
                size,
                ..declaration.clone()
            });
        }
        self.writer.write_header(&mended)
    }

    #[inline]
    fn event(&mut self, event: &Event<'_>) -> Result<(), WriteError> {
        if event.frame.overstated {
            let (offset, remedy) = (event.offset(), "wrote the true length");
            let cause = "the length of IPE is one too large";
            self.repaired.count(Code::IPE_LENGTH, offset, cause, remedy);
        }
        self.repaired.events += 1;
        let raw = RawEvent {
            head: event.frame.head,
            payload: event.payload_bytes(),
            length_error: 0,
        };
        let cap = event.block_cap.filter(|_| self.writer.in_block());
        self.writer.write_raw(cap, raw)
    }

    fn structure(&mut self, record: &Record<'_>) -> Result<(), WriteError> {
        match record {
            Record::BlockStart(start) if start.before_header => {
                let (offset, cause) = (start.offset(), "a block marker comes before the header");
                (self.repaired).mend(Code::MARKER_BEFORE_HEADER, offset, cause, "removed it");
            }
            Record::BlockStart(_) => self.writer.write_record(record)?,
            Record::BlockEnd(_) => self.writer.end_any_block(0)?,
            Record::End(_) => {
                self.end = End::Written;
                self.writer.write_end()?;
            }
            Record::Undecodable(undecodable) => self.repaired.lose(undecodable.bytes.len()),
            Record::Header(_) | Record::Event(_) => {}
        }
        Ok(())
    }

    fn end_log(&mut self, offset: u64) -> Result<(), WriteError> {
        let end = std::mem::replace(&mut self.end, End::Unseen);
        if self.repaired.logs == 0 || end == End::Written {
            return Ok(());
        }
        if end == End::Unseen {
            let (cause, remedy) = ("the log has no end marker", "added one");
            self.repaired.mend(Code::MISSING_END, offset, cause, remedy);
        }
        self.writer.write_end()
    }
}
