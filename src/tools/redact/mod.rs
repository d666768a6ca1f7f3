//! Masks what a log says about its program and its user, and leaves every offset as it is.
//!
//! Every byte is overwritten unless it is given a [`Role`]: as a fixed part of the header, as a
//! number in an event that could be read, or as a tag or length that shows the log's damage.

mod damage;
mod fields;
mod header;
mod mask;
mod pending;
mod print;

use std::collections::BTreeMap;
use std::io::{BufWriter, Read, Seek, Write};
use std::ops::Range;

use anyhow::Result;

use self::fields::Fields;
use self::pending::{Pending, Piece, Role};
use crate::codec::event::{Span, Value};
use crate::codec::frame::{END, Event, Framing, HEAD, Record, Undecodable};
use crate::codec::stream::Reader;
use crate::io::limits;
use crate::report::{Code, Finding, Findings};
use crate::tools::fault::{Refusal, fault_of, faults_of};
use crate::tools::harmless::{TEXT, is_absurd};

/// The faults that leave events without a header, so that their fields cannot be found.
const NO_HEADER: [Code; 7] = [
    Code::NOT_AN_EVENTLOG,
    Code::EMPTY_FILE,
    Code::MISSING_HEADER,
    Code::MALFORMED_HEADER,
    Code::FIRST_GRAMMAR,
    Code::OVERSIZED_HEADER,
    Code::TEXT_CONVERSION,
];

/// What [`redact`] did.
#[derive(Debug, Default)]
pub(crate) struct Redacted {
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
    let mut output = BufWriter::new(&mut *draft);
    let mut redactor = Redactor::default();
    let mut faults = Findings::default();
    while let Some(record) = reader.next_record().transpose() {
        match record {
            Ok(record) => {
                // A block is written only when the next starts: damage may show only at its end.
                let pending = &mut redactor.pending;
                if let Record::BlockStart(_) = record {
                    pending.release(0, &mut output)?;
                    pending.may_be_misread = redactor.fault.is_some();
                } else if pending.len() > limits::LOOK_AHEAD {
                    pending.release(limits::UNDECODABLE_PIECE, &mut output)?;
                }
                redactor.record(&record);
            }
            Err(error) => {
                let fault = fault_of(error)?;
                if NO_HEADER.contains(&fault.code) {
                    let note =
                        "without a header that can be read, what is private cannot all be found";
                    return Err(Refusal(fault.note(note)).into());
                }
                (redactor.fault, redactor.pending.may_be_misread) = (Some(fault.code), true);
                faults.add(fault);
            }
        }
    }
    redactor.pending.release(0, &mut output)?;
    output.flush()?;
    drop(output);

    // Where the compression is at fault, the result cannot have the same errors.
    let faults_changed = faults.has_errors() && faults.get(Code::BAD_COMPRESSION).is_none() && {
        draft.rewind()?;
        !faults_of(draft)?
            .iter()
            .map(place)
            .eq(faults.iter().map(place))
    };
    Ok(Redacted {
        masked: redactor.fields.masked,
        masked_in_damage: redactor.filled + redactor.pending.masked,
        faults,
        faults_changed,
    })
}

/// What a fault is and where it occurs, without its words.
fn place(fault: &Finding) -> (Code, u64, u64, &[u64]) {
    (fault.code, fault.count, fault.offset, &fault.later_offsets)
}

/// Whether an event looks as if its tag or length were damaged, although the parser accepted it.
fn looks_misread(event: &Event<'_>) -> bool {
    let payload = event.payload_bytes();
    // A message whose tag became that of a fixed size starts with its own length.
    let was_message = payload.split_first_chunk().is_some_and(|(&length, rest)| {
        rest.len() >= TEXT && usize::from(u16::from_be_bytes(length)) == rest.len()
    });
    let is_absurd_field = |span: Span<'_>| matches!(span.value, Value::Integer(n) if is_absurd(n));
    was_message
        || is_absurd(event.time().0)
        || event.frame.has_slack()
        || (payload.len() > HEAD && event.spans().any(is_absurd_field))
}

#[derive(Default)]
struct Redactor {
    pending: Pending,
    fields: Fields,
    framing: Framing,
    /// The times of the open block. There are none outside one, or if its marker is absurd.
    times: Range<u64>,
    last_time: u64,
    /// The error since the last record that has bytes.
    fault: Option<Code>,
    /// The start of an event whose rest follows the next marker.
    flushed: Vec<u8>,
    /// How many undecodable bytes were overwritten.
    filled: u64,
}

impl Redactor {
    #[inline]
    fn record(&mut self, record: &Record<'_>) {
        match record {
            Record::Header(header) => {
                self.framing = Framing::new(header);
                let bytes = header.to_bytes().unwrap_or_default();
                let mut piece = self.pending.push(&bytes, Role::Unknown);
                header::header(&mut piece, &mut self.fields);
                self.filled += damage::fill(&mut piece);
            }
            Record::BlockStart(start) => {
                let (from, to) = (start.time().0, start.end_time().0);
                self.times = if is_absurd(to) { 0..0 } else { from..to + 1 };
                let size = start.event.frame.payload_start;
                self.event(&start.event).mark(size..size + 4, Role::Framing);
            }
            Record::Event(event) => drop(self.event(event)),
            Record::End(_) => drop(self.pending.push(&END, Role::Safe)),
            Record::Undecodable(undecodable) => self.damage(undecodable),
            Record::BlockEnd(_) => return self.times = 0..0,
        }
        self.fault = None;
    }

    #[inline]
    fn event(&mut self, event: &Event<'_>) -> Piece<'_> {
        let (frame, time) = (&event.frame, event.time().0);
        let is_timely = self.times.contains(&time);
        self.pending.may_be_misread |= looks_misread(event) || (frame.is_variable() && !is_timely);
        let mut piece = self.pending.push(event.as_bytes(), Role::Number);
        self.fields.event(frame, &mut piece);
        let last_time = std::mem::replace(&mut self.last_time, time);
        if is_timely {
            piece.roles[2..HEAD].fill(Role::Time);
            // After 18 minutes a time has six bytes, which may read as text. The first is no
            // secret if the event before has it too.
            if time >> 40 != 0 && time >> 40 == last_time >> 40 {
                piece.roles[2..HEAD - 5].fill(Role::Safe);
            }
        }
        piece
    }

    fn damage(&mut self, undecodable: &Undecodable<'_>) {
        self.pending.may_be_misread = true;
        let (framing, fields) = (&self.framing, &mut self.fields);
        let mut piece = self.pending.push(undecodable.bytes, Role::Unknown);
        let mut flushed = std::mem::take(&mut self.flushed);
        match (undecodable.guests, self.fault) {
            (Some(guests), _) => damage::splice(&mut piece, guests, framing, fields),
            (None, Some(Code::TRUNCATED_HEADER)) => drop(header::header(&mut piece, fields)),
            (None, Some(Code::TRAILING_BYTES)) => {}
            (None, Some(code)) => {
                if code == Code::FLUSH_INSIDE_EVENT {
                    self.flushed = undecodable.bytes.to_vec();
                }
                damage::claimed_event(&mut piece, framing);
            }
            (None, None) if !flushed.is_empty() => {
                let start = flushed.len();
                flushed.extend(undecodable.bytes);
                let roles = &mut vec![Role::Unknown; flushed.len()];
                let bytes = &mut flushed;
                damage::claimed_event(&mut Piece { bytes, roles }, framing);
                piece.roles.copy_from_slice(&roles[start..]);
            }
            (None, None) => {}
        }
        self.filled += damage::fill(&mut piece);
    }
}
