//! Finds the bytes that each call wrote, and the sentinels in them. The table plays no part.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, bail};
use memchr::memmem;

use super::compiler::{Run, Way};
use super::manifest::{self, Call, Sentinel};
use crate::io::cursor::Cursor;
use crate::pin::witness::{SeenEvent, SeenField};
use crate::spec::table::{Buffer, Size, WireType};

/// The size that a log's header gives each tag.
pub(super) type Declarations = BTreeMap<u16, Size>;

/// All that the probe saw of one way of a runtime.
pub(super) struct Probed {
    pub(super) way: Way,
    pub(super) declarations: Declarations,
    pub(super) calls: Vec<Call>,
    /// One for each call that was made.
    pub(super) observations: Vec<Observation>,
}

impl Probed {
    pub(super) fn of(way: Way, run: &Run) -> Result<Probed> {
        let mut log = Cursor::new(&run.log);
        let declarations = header(&mut log).context("the log has no whole header")?;
        let calls = manifest::parse(&run.manifest)?;
        // Before a separator's text come a tag, a time, a length and, in one case, a capset.
        let mut capability = between_separators(log.rest(), b"<capability fence>", 12).into_iter();
        let mut global = between_separators(log.rest(), b"<global fence>", 16).into_iter();
        let mut observations = Vec::new();
        for call in calls.iter().filter(|call| call.made) {
            let (buffer, bytes) = match capability.next().zip(global.next()) {
                Some((bytes, [])) => (Buffer::Capability, bytes),
                Some(([], bytes)) => (Buffer::Global, bytes),
                Some(_) => bail!("{} wrote to two buffers", call.function),
                None => bail!("a separator is missing: USER_MSG or RTS_IDENTIFIER has changed"),
            };
            let missing = || format!("{} wrote no {} event", call.function, call.event);
            observations.push(observe(call, &declarations, buffer, bytes).with_context(missing)?);
        }
        Ok(Probed {
            way,
            declarations,
            calls,
            observations,
        })
    }

    pub(super) fn call(&self, event: &str) -> Option<&Call> {
        self.calls.iter().find(|call| call.event == event)
    }

    pub(super) fn has_written(&self, event: &str) -> bool {
        self.observations.iter().any(|it| it.call.event == event)
    }
}

/// One event as a runtime wrote it.
pub(super) struct Observation {
    pub(super) call: Call,
    pub(super) buffer: Buffer,
    /// The size in the header.
    pub(super) declared: Option<Size>,
    /// The length before the payload, if that size is variable.
    pub(super) posted_length: Option<u16>,
    /// All the bytes written after the tag, the time and any length.
    pub(super) payload: Vec<u8>,
    /// Covers the payload, in order.
    pub(super) parts: Vec<Part>,
}

impl Observation {
    /// What a witness records of it.
    pub(super) fn seen(&self) -> SeenEvent {
        let field = |part: &Part| {
            let ((name, wire), meaning) = (part.field.clone()?, None);
            Some((name, SeenField { wire, meaning }))
        };
        let named: Option<(Vec<_>, Vec<_>)> = self.parts.iter().map(field).collect();
        let (names, fields) = named.unzip();
        let excess = |length| i16::try_from(i64::from(length) - self.payload.len() as i64).ok();
        SeenEvent {
            tag: self.call.tag,
            name: Some(self.call.event.clone()),
            declared: self.declared,
            written: true,
            fields,
            sentinels: names.filter(|names| !names.is_empty()),
            length_excess: self.posted_length.and_then(excess),
        }
    }
}

/// A stretch of a payload.
pub(super) struct Part {
    pub(super) range: Range<usize>,
    /// The field whose sentinel is here, and how it was written. `None` if no argument explains it.
    pub(super) field: Option<(String, WireType)>,
}

/// Reads a header, and leaves `log` at the first event.
pub(super) fn header(log: &mut Cursor<'_>) -> Option<Declarations> {
    let expect = |log: &mut Cursor<'_>, word: &[u8]| (log.bytes(word.len())? == word).then_some(());
    let mut declarations = Declarations::new();
    expect(log, b"hdrbhetb")?;
    while log.rest().starts_with(b"etb\0") {
        expect(log, b"etb\0")?;
        declarations.insert(log.u16()?, Size::from_wire(log.u16()?));
        for _description_and_extra_info in 0..2 {
            let length = log.u32()?;
            log.bytes(length.try_into().ok()?)?;
        }
        expect(log, b"ete\0")?;
    }
    expect(log, b"hetehdredatb")?;
    Some(declarations)
}

/// What each call wrote into one buffer. The probe posts a separator before and after each call:
/// an event with `head` bytes and then `text`.
fn between_separators<'a>(events: &'a [u8], text: &[u8], head: usize) -> Vec<&'a [u8]> {
    let places: Vec<usize> = memmem::find_iter(events, text).collect();
    let gap = |pair: &[usize]| events.get(pair[0] + text.len()..pair[1].checked_sub(head)?);
    places.windows(2).map_while(gap).collect()
}

/// Finds the call's event in the `bytes` that it wrote.
fn observe(
    call: &Call,
    declarations: &Declarations,
    buffer: Buffer,
    bytes: &[u8],
) -> Option<Observation> {
    let mut bytes = Cursor::new(bytes);
    // A writer may post other events first: ticky samples follow the start of their round.
    while let (tag, _time) = (bytes.u16()?, bytes.u64()?)
        && tag != call.tag
    {
        let length = match declarations.get(&tag)? {
            Size::Fixed(length) => *length,
            Size::Variable => bytes.u16()?,
        };
        bytes.bytes(length.into())?;
    }
    let declared = declarations.get(&call.tag).copied();
    let posted_length = match declared {
        Some(Size::Variable) => Some(bytes.u16()?),
        _ => None,
    };
    Some(Observation {
        call: call.clone(),
        buffer,
        declared,
        posted_length,
        payload: bytes.rest().to_vec(),
        parts: take_apart(bytes.rest(), &call.sentinels),
    })
}

/// Splits a payload by taking, at each place, the longest sentinel that is there.
fn take_apart(payload: &[u8], sentinels: &[Sentinel]) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let mut at = 0;
    while at < payload.len() {
        let is_here = |sentinel: &&Sentinel| match sentinel.wire {
            WireType::Rest => payload[at..] == sentinel.bytes,
            _ => !sentinel.bytes.is_empty() && payload[at..].starts_with(&sentinel.bytes),
        };
        let here = sentinels.iter().filter(is_here);
        let longest = here.max_by_key(|sentinel| sentinel.bytes.len());
        let field = longest.map(|sentinel| (sentinel.field.clone(), sentinel.wire));
        let range = at..at + longest.map_or(1, |sentinel| sentinel.bytes.len());
        at = range.end;
        match parts.last_mut() {
            Some(last) if field.is_none() && last.field.is_none() => last.range.end = at,
            _ => parts.push(Part { range, field }),
        }
    }
    parts
}
