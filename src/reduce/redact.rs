//! Masks what a log says about its program and its user, and leaves every offset as it is.

use std::collections::BTreeMap;
use std::io::{Read, Seek, Write};

use anyhow::Result;

use super::mask::Mask;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::dialect::IpeLength;
use crate::event::{Field, Kind, Layout, Meaning, Wire};
use crate::frame::{END, Framing, HEAD, MAGIC, Miss, Record, Undecodable};
use crate::stream::Reader;
use crate::system::fault::{fault_of, faults_of};
use crate::system::printer::Printer;

/// Shorter runs of printable bytes are mostly parts of numbers.
const SHORTEST_TEXT: usize = 3;

/// No real count, size or address has this many printable bytes in a row. Such bytes are text,
/// which a loss of bytes has moved into an event that still frames.
const NO_NUMBER: usize = 7;

pub(crate) enum Redacted {
    Written(Report),
    /// The input is nothing whose private parts can be found, for this reason.
    Refused(Box<Diagnostic>),
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    /// By the names of the event and the field: how many values and bytes were masked.
    pub(crate) masked: BTreeMap<(&'static str, &'static str), (u64, u64)>,
    /// The bytes masked where no event could be read.
    pub(crate) masked_in_damage: u64,
    pub(crate) faults: Findings,
    /// Whether the result has other errors, or has them elsewhere, than the input.
    pub(crate) faults_changed: bool,
}

/// Writes `log` to `draft` with its private parts masked.
pub(crate) fn redact(log: impl Read, draft: &mut (impl Read + Write + Seek)) -> Result<Redacted> {
    let mut reader = Reader::new(log);
    let mut printer = Printer::new(&mut *draft);
    let mut redactor = Redactor::new();
    // The last event waits, because its tail may turn out to be some other event's text.
    let (mut held, mut held_integers) = (Vec::new(), 0..0);
    let mut follows_error = false;
    loop {
        let record = match reader.next_record() {
            Ok(Some(record)) => record,
            Ok(None) => break,
            Err(error) => {
                let fault = fault_of(error)?;
                if hides_the_fields(&fault) {
                    let note =
                        "without a header that can be read, what is private cannot all be found";
                    return Ok(Redacted::Refused(Box::new(fault.note(note))));
                }
                redactor.report.faults.add(fault);
                follows_error = true;
                continue;
            }
        };
        if follows_error && matches!(record, Record::Undecodable(_)) {
            redactor.spilled_text(&mut held[held_integers.clone()], SHORTEST_TEXT + 1);
        }
        printer.text.append(&mut held);
        printer.end_line()?;
        held_integers = 0..0;
        match record {
            Record::Header(header) => {
                redactor.framing = Framing::new(header);
                held = header.to_bytes().unwrap_or_default();
            }
            Record::BlockStart(crate::frame::BlockStart { event, .. }) | Record::Event(event) => {
                held.extend_from_slice(event.as_bytes());
                let start = event.frame.payload_start;
                if !redactor.is_harmless[event.kind() as usize] || !event.surplus().is_empty() {
                    redactor.payload(event.layout(), &mut held[start..]);
                }
                if !event.frame.is_marker() {
                    let widths = event
                        .layout()
                        .fields
                        .iter()
                        .map_while(|field| field.wire.width());
                    held_integers = start..start + widths.map(usize::from).sum::<usize>();
                    redactor.spilled_text(&mut held[held_integers.clone()], NO_NUMBER);
                }
            }
            Record::End(_) => held.extend(END),
            Record::Undecodable(undecodable) => {
                held.extend(undecodable.bytes);
                redactor.damage(&undecodable, &mut held, follows_error);
            }
            Record::BlockEnd(_) => continue,
        }
        follows_error = false;
    }
    printer.text.append(&mut held);
    printer.flush()?;

    let mut report = redactor.report;
    // Where the compression is at fault, the result cannot have the same errors.
    if report.faults.has_errors() && report.faults.get(Code::BAD_COMPRESSION).is_none() {
        draft.rewind()?;
        report.faults_changed = places(&faults_of(draft)?) != places(&report.faults);
    }
    Ok(Redacted::Written(report))
}

/// Whether the fault leaves the events with no header, without which their ids cannot be found.
fn hides_the_fields(fault: &Diagnostic) -> bool {
    [
        Code::NOT_AN_EVENTLOG,
        Code::EMPTY_FILE,
        Code::MISSING_HEADER,
        Code::MALFORMED_HEADER,
        Code::OVERSIZED_HEADER,
        Code::TEXT_CONVERSION,
    ]
    .contains(&fault.code)
}

fn places(faults: &Findings) -> Vec<(Code, u64, &[u64])> {
    faults
        .iter()
        .map(|finding| (finding.first.code, finding.count, &finding.offsets[..]))
        .collect()
}

enum Treatment {
    Keep,
    /// Keep it if it is what the runtime writes there, which says nothing of the program.
    KeepIf(fn(&[u8]) -> bool),
    Text,
    Id,
    Zero,
}

fn treatment(kind: Kind, field: &Field) -> Treatment {
    match (kind, field.name, field.meaning) {
        (Kind::RtsIdentifier, "identifier", _) => Treatment::KeepIf(|text| {
            text.len() <= 40
                && [&b"GHC-"[..], b"mmc-"]
                    .iter()
                    .any(|start| text.starts_with(start))
        }),
        (Kind::Ipe, "closure_type", _) => {
            Treatment::KeepIf(|text| text.iter().all(|&byte| byte.is_ascii_digit() || byte == 0))
        }
        (Kind::WallClockTime, "seconds" | "nanoseconds", _)
        | (Kind::CreateMachine, "real_time", _) => Treatment::Zero,
        (_, _, Meaning::Text) => Treatment::Text,
        (_, _, Meaning::OsProcess | Meaning::KernelThread) => Treatment::Id,
        _ => Treatment::Keep,
    }
}

struct Redactor {
    mask: Mask,
    framing: Framing,
    /// By [`Kind`]: whether it has no field to mask.
    is_harmless: Vec<bool>,
    report: Report,
}

impl Redactor {
    fn new() -> Redactor {
        let mut is_harmless = vec![true; Kind::ALL.len()];
        for layout in Layout::all().chain([Layout::UNKNOWN]) {
            let is_kept = |field| matches!(treatment(layout.kind, field), Treatment::Keep);
            is_harmless[layout.kind as usize] &= layout.fields.iter().all(is_kept);
        }
        Redactor {
            mask: Mask::default(),
            framing: Framing::default(),
            is_harmless,
            report: Report::default(),
        }
    }

    /// Masks the fields that fit in `payload`, and all that follows them.
    fn payload(&mut self, layout: &'static Layout, payload: &mut [u8]) {
        let end = self.fields(layout, payload);
        if end < payload.len() {
            self.mask.text(&mut payload[end..]);
            self.count(layout.kind, "surplus", payload.len() - end);
        }
    }

    /// Masks the fields that fit in `payload`, and returns where they end.
    fn fields(&mut self, layout: &'static Layout, payload: &mut [u8]) -> usize {
        let spans: Vec<_> = layout
            .read(payload)
            .map(|span| (span.field, span.bytes))
            .collect();
        for (field, place) in &spans {
            let bytes = &mut payload[place.clone()];
            match treatment(layout.kind, field) {
                Treatment::Keep => continue,
                Treatment::KeepIf(is_usual) if is_usual(bytes) => continue,
                Treatment::Id => self.mask.id(bytes),
                Treatment::Zero => bytes.fill(0),
                // Without terminators, so that a name is masked alike in every kind of field.
                _ if matches!(field.wire, Wire::CStr | Wire::CStrs) => {
                    bytes
                        .split_mut(|&byte| byte == 0)
                        .for_each(|text| self.mask.text(text));
                }
                _ => self.mask.text(bytes),
            }
            if bytes.len() > usize::from(field.wire == Wire::CStr) {
                self.count(layout.kind, field.name, bytes.len());
            }
        }
        spans.last().map_or(0, |(_, place)| place.end)
    }

    fn count(&mut self, kind: Kind, field: &'static str, len: usize) {
        let (values, bytes) = self.report.masked.entry((kind.name(), field)).or_default();
        *values += 1;
        *bytes += len as u64;
    }

    /// Masks bytes that pass for integers, where at least `shortest` in a row read as text.
    fn spilled_text(&mut self, integers: &mut [u8], shortest: usize) {
        for run in integers
            .split_mut(|byte| !(b' '..=b'~').contains(byte))
            .filter(|run| run.len() >= shortest)
        {
            self.mask.text(run);
            self.report.masked_in_damage += run.len() as u64;
        }
    }

    /// Masks a copy of skipped bytes, but not those that make them the fault that they are.
    fn damage(&mut self, undecodable: &Undecodable<'_>, bytes: &mut [u8], is_first_piece: bool) {
        if let Some((start, end)) = undecodable.guests {
            // Host and guests are whole events once the guests are moved behind the host.
            bytes[start..].rotate_left(end - start);
            let mut at = 0;
            while at < bytes.len() {
                at += self.claimed_event(&mut bytes[at..]).max(1);
            }
            return bytes[start..].rotate_right(end - start);
        }
        let at = if is_first_piece {
            self.claimed_event(bytes)
        } else {
            0
        };
        // Bytes may be missing, so that text stands in the time or in other numbers. Not the length,
        // which is often printable and is what the fault is about.
        let slot = self.framing.slot_at(bytes);
        let payload_start = slot.map_or(HEAD, |slot| slot.payload_start());
        for numbers in [2..HEAD, payload_start..at] {
            self.spilled_text(
                &mut bytes[numbers.start.min(at)..numbers.end.min(at)],
                SHORTEST_TEXT + 1,
            );
        }
        // The words of a header that is cut short are the runtime's.
        let is_header = self.report.faults.get(Code::TRUNCATED_HEADER).is_some()
            && bytes.starts_with(&MAGIC[..bytes.len().min(4)]);
        if !is_header {
            self.report.masked_in_damage +=
                self.mask.runs_of_text(&mut bytes[at..], SHORTEST_TEXT) as u64;
        }
    }

    /// Masks the start of `bytes` as the event that they claim to be, and returns how far that got.
    fn claimed_event(&mut self, bytes: &mut [u8]) -> usize {
        let Some(&slot) = self.framing.slot_at(bytes) else {
            return 0;
        };
        // A real time starts with zeros. Anything else may be text that follows a stray tag.
        if bytes[2..].iter().take(2).any(|&byte| byte != 0) {
            return 2;
        }
        let start = slot.payload_start().min(bytes.len());
        let end = match self.framing.frame(bytes, IpeLength::OneTooLarge) {
            Ok(frame) | Err(Miss::TooShort { frame, .. }) => frame.len,
            Err(_) => bytes.len(),
        };
        start + self.fields(slot.layout, &mut bytes[start..end])
    }
}
