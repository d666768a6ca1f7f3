//! One pass of repair: every record that can be trusted, written with true lengths and sizes.

use std::collections::BTreeMap;
use std::io::{Read, Seek, Write};

use anyhow::Result;

use super::changes::{Change, Remedy, Repaired};
use crate::codec::frame::{Event, Framing, Header, Record};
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
        report: Repaired::default(),
        end: End::Unseen,
    };
    let mut first_fault = None;
    loop {
        reader
            .plain_events()
            .try_for_each(|event| pass.event(event))?;
        let offset = reader.offset();
        match reader.next_record() {
            Ok(Some(Record::Event(event))) => pass.event(&event)?,
            Ok(Some(Record::Header(header))) => {
                pass.header(header, offset)?;
                if reader.offset() == offset {
                    let remedy = Remedy::Mended("took the header of the other log");
                    pass.report.add(Change::new(
                        Code::MISSING_HEADER,
                        offset,
                        "the events have no header",
                        remedy,
                    ));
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
    if let Some(fault) = first_fault.filter(|_| pass.report.logs == 0) {
        return Err(Refusal(fault).into());
    }
    pass.end_log(reader.offset())?;
    let Pass {
        writer, mut report, ..
    } = pass;
    (report.bytes_read, report.bytes_written) = (reader.offset(), writer.offset());
    writer.finish()?;
    Ok(report)
}

struct Pass<W> {
    writer: Writer<W>,
    report: Repaired,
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
            Code::SPLICED_EVENT => Remedy::Mended("lifted it out, and restored both"),
            Code::WRONG_BLOCK_SIZE => Remedy::Mended(
                "wrote the true size; if bytes went missing from the block, so did events",
            ),
            Code::MISSING_END | Code::HEADER_ONLY => {
                self.end = End::Reported;
                Remedy::Mended("added an end marker")
            }
            _ => Remedy::Dropped { bytes: 0 },
        };
        self.report.add(Change::new(
            fault.code,
            fault.offset,
            &*fault.message,
            remedy,
        ));
    }

    fn header(&mut self, header: &Header, offset: u64) -> Result<(), WriteError> {
        self.end_log(offset)?;
        self.report.logs += 1;

        let dialect = Framing::new(header).dialect();
        let last: BTreeMap<u16, usize> = header
            .located()
            .map(|(at, declaration)| (declaration.tag, at))
            .collect();
        let mut mended = Header::default();
        for (at, declaration) in header.located() {
            let mut note = |code, cause: &str, how| {
                self.report.add_grouped(code, || {
                    Change::new(code, offset + at as u64, cause, Remedy::Mended(how))
                });
            };
            if last.get(&declaration.tag) != Some(&at) {
                note(
                    Code::DUPLICATE_DECLARATION,
                    "a tag is declared again later",
                    "kept the last declaration",
                );
                continue;
            }
            let size = declaration
                .size
                .map(|size| dialect.true_size(declaration.tag, size));
            if size != declaration.size {
                note(
                    Code::FALSE_DECLARED_SIZE,
                    "the header declares a false size",
                    "wrote the true size",
                );
            }
            mended.declarations.push(crate::codec::frame::Declaration {
                size,
                ..declaration.clone()
            });
        }
        self.writer.write_header(&mended)
    }

    #[inline]
    fn event(&mut self, event: &Event<'_>) -> Result<(), WriteError> {
        if event.frame.overstated {
            let remedy = Remedy::Mended("wrote the true length");
            let cause = "the length of IPE is one too large";
            self.report.add_grouped(Code::IPE_LENGTH, || {
                Change::new(Code::IPE_LENGTH, event.offset(), cause, remedy)
            });
        }
        self.report.events += 1;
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
                let (cause, remedy) = (
                    "a block marker comes before the header",
                    Remedy::Mended("removed it"),
                );
                self.report.add(Change::new(
                    Code::MARKER_BEFORE_HEADER,
                    start.offset(),
                    cause,
                    remedy,
                ));
            }
            Record::BlockStart(_) => self.writer.write_record(record)?,
            Record::BlockEnd(_) => self.writer.end_any_block(0)?,
            Record::End(_) => {
                self.end = End::Written;
                self.writer.write_end()?;
            }
            Record::Undecodable(undecodable) => self.report.lose(undecodable.bytes.len()),
            Record::Header(_) | Record::Event(_) => {}
        }
        Ok(())
    }

    fn end_log(&mut self, offset: u64) -> Result<(), WriteError> {
        let end = std::mem::replace(&mut self.end, End::Unseen);
        if self.report.logs == 0 || end == End::Written {
            return Ok(());
        }
        if end == End::Unseen {
            self.report.add(Change::new(
                Code::MISSING_END,
                offset,
                "the log has no end marker",
                Remedy::Mended("added one"),
            ));
        }
        self.writer.write_end()
    }
}
