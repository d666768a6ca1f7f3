//! One pass of repair: every record that can be trusted, written with true lengths and sizes.

use std::collections::BTreeMap;
use std::io::{Read, Seek, Write};

use anyhow::Result;

use super::Repaired;
use super::report::{Change, Remedy, Report};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::Kind;
use crate::frame::{Event, Framing, Header, Record};
use crate::recover::{Repeat, Repeats};
use crate::stream::{RawEvent, Reader, WriteError, Writer};
use crate::system::fault::fault_of;

/// What becomes of events that lie outside any block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loose {
    Kept,
    /// They get blocks. Then each block ends where another starts, which bears its marker out.
    Wrapped,
}

pub(super) fn run(
    log: impl Read,
    spare_header: Option<Header>,
    loose: Loose,
    output: impl Write + Seek,
) -> Result<Repaired> {
    let mut reader = Reader::new(log)
        .lifting_splices()
        .with_spare_header(spare_header);
    let mut pass = Pass {
        writer: Writer::seekable(output),
        report: Report::default(),
        repeats: Repeats::default(),
        end: End::Unseen,
        loose,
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
                    return Ok(Repaired::Refused(Box::new(fault)));
                }
                pass.fault(&fault);
                first_fault.get_or_insert(fault);
            }
        }
    }
    if let Some(fault) = first_fault.filter(|_| pass.report.logs == 0) {
        return Ok(Repaired::Refused(Box::new(fault)));
    }
    pass.end_log(reader.offset())?;
    let Pass {
        writer, mut report, ..
    } = pass;
    (report.bytes_read, report.bytes_written) = (reader.offset(), writer.offset());
    writer.finish()?;
    Ok(Repaired::Written(report))
}

struct Pass<W> {
    writer: Writer<W>,
    report: Report,
    repeats: Repeats,
    end: End,
    loose: Loose,
}

/// An end marker is held back, because events may yet follow it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Unseen,
    /// An error has said that it is missing.
    Reported,
    /// It lies within the open block, if there is one.
    Held,
}

impl<W: Write> Pass<W> {
    fn fault(&mut self, fault: &Diagnostic) {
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
        self.repeats.structure(&Record::Header(header));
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
            mended.declarations.push(crate::frame::Declaration {
                size,
                ..declaration.clone()
            });
        }
        self.writer.write_header(&mended)
    }

    #[inline]
    fn event(&mut self, event: &Event<'_>) -> Result<(), WriteError> {
        if self.end != End::Unseen {
            self.forget_end()?;
        }
        match self.repeats.event(event) {
            Repeat::No => {}
            repeat => {
                if let Repeat::Starts(fault) = repeat {
                    self.fault(&fault);
                }
                self.report.lose(event.as_bytes().len());
                return Ok(());
            }
        }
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
        if self.loose == Loose::Wrapped && self.can_make_blocks() {
            self.writer.write_in_block(cap, raw)
        } else {
            self.writer.write_raw(cap, raw)
        }
    }

    /// Whether the header declares a block marker that holds only the fields that are known.
    fn can_make_blocks(&self) -> bool {
        let marker = self
            .writer
            .tag_of(Kind::BlockMarker)
            .and_then(|tag| self.writer.slot(tag));
        marker.is_ok_and(|slot| slot.layout.size() == Some(slot.size))
    }

    fn structure(&mut self, record: &Record<'_>) -> Result<(), WriteError> {
        self.repeats.structure(record);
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
            Record::BlockStart(_) => {
                self.forget_end()?;
                self.writer.write_record(record)?;
            }
            Record::BlockEnd(_) if self.end == End::Held => {}
            Record::BlockEnd(_) => self.writer.end_any_block(0)?,
            Record::End(_) => self.end = End::Held,
            Record::Undecodable(undecodable) => self.report.lose(undecodable.bytes.len()),
            Record::Header(_) | Record::Event(_) => {}
        }
        Ok(())
    }

    /// Drops an end marker that turns out not to be the end.
    fn forget_end(&mut self) -> Result<(), WriteError> {
        if std::mem::replace(&mut self.end, End::Unseen) == End::Held {
            self.writer.end_any_block(0)
        } else {
            Ok(())
        }
    }

    fn end_log(&mut self, offset: u64) -> Result<(), WriteError> {
        if self.report.logs == 0 {
            return Ok(());
        }
        if std::mem::replace(&mut self.end, End::Unseen) == End::Unseen {
            self.report.add(Change::new(
                Code::MISSING_END,
                offset,
                "the log has no end marker",
                Remedy::Mended("added one"),
            ));
        }
        self.writer.write_end()?;
        self.writer.end_any_block(0)
    }
}
