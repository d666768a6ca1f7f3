//! Finds the bytes that each call wrote, and the sentinels in them. The table plays no part.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, bail};
use memchr::memmem;

use super::compiler::{Run, Way};
use super::manifest::{self, Argument, Call, Sentinel};
use crate::io::cursor::Cursor;
use crate::spec::table::{Buffer, Size, WireType};

/// The event that the probe puts between calls in one buffer.
struct Fence {
    text: &'static [u8],
    /// The bytes before the text: tag, time and length, and in the global buffer a capset.
    head: usize,
}

const CAPABILITY_FENCE: Fence = Fence {
    text: b"<capability fence>",
    head: 12,
};
const GLOBAL_FENCE: Fence = Fence {
    text: b"<global fence>",
    head: 16,
};

/// The size that a log's header gives each tag.
pub(super) type Declarations = BTreeMap<u16, Size>;

/// All that the probe saw of one way of a runtime.
#[derive(Clone, Debug)]
pub(super) struct Sighting {
    pub(super) way: Way,
    pub(super) declarations: Declarations,
    /// Each with what it wrote, unless this way lacks the function.
    pub(super) calls: Vec<(Call, Option<Observation>)>,
}

impl Sighting {
    pub(super) fn of(way: Way, run: &Run) -> Result<Sighting> {
        let mut log = Cursor::new(&run.log);
        let declarations = header(&mut log).context("the log has no whole header")?;
        let calls = observe(manifest::parse(&run.manifest)?, &declarations, log.rest())?;
        Ok(Sighting {
            way,
            declarations,
            calls,
        })
    }

    pub(super) fn observations(&self) -> impl Iterator<Item = (&Call, &Observation)> {
        (self.calls.iter()).filter_map(|(call, written)| Some((call, written.as_ref()?)))
    }
}

/// One event as a runtime wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Observation {
    pub(super) buffer: Buffer,
    /// The length before the payload, if the header calls the size variable.
    pub(super) posted_length: Option<u16>,
    /// All the bytes written after the tag, the time and any length.
    pub(super) payload: Vec<u8>,
    /// Covers the payload, in order.
    pub(super) parts: Vec<Part>,
}

impl Observation {
    /// How much larger than the payload the posted length is, if there is one.
    pub(super) fn length_excess(&self) -> Option<i64> {
        Some(i64::from(self.posted_length?) - self.payload.len() as i64)
    }
}

/// A stretch of a payload.
#[derive(Clone, Debug, PartialEq, Eq)]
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

/// What each call that was made wrote into `events`, the log after its header.
fn observe(
    calls: Vec<Call>,
    declarations: &Declarations,
    events: &[u8],
) -> Result<Vec<(Call, Option<Observation>)>> {
    let mut capability = between_fences(events, CAPABILITY_FENCE).into_iter();
    let mut global = between_fences(events, GLOBAL_FENCE).into_iter();
    let observations = calls.into_iter().map(|call| {
        if !call.made {
            return Ok((call, None));
        }
        let (buffer, bytes) = match capability.next().zip(global.next()) {
            Some((bytes, [])) => (Buffer::Capability, bytes),
            Some(([], bytes)) => (Buffer::Global, bytes),
            Some(_) => bail!("{} wrote to two buffers", call.function),
            None => bail!("a fence is missing: USER_MSG or RTS_IDENTIFIER has changed"),
        };
        let observation = observe_call(&call, declarations, buffer, bytes)
            .with_context(|| format!("{} wrote no {} event", call.function, call.event))?;
        Ok((call, Some(observation)))
    });
    observations.collect()
}

/// The stretches of `events` between neighbouring fences of one buffer.
fn between_fences(events: &[u8], Fence { text, head }: Fence) -> Vec<&[u8]> {
    let places: Vec<usize> = memmem::find_iter(events, text).collect();
    let gap = |pair: &[usize]| events.get(pair[0] + text.len()..pair[1].checked_sub(head)?);
    places.windows(2).map_while(gap).collect()
}

fn observe_call(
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
    let posted_length = match declarations.get(&call.tag) {
        Some(Size::Variable) => Some(bytes.u16()?),
        _ => None,
    };
    Some(Observation {
        buffer,
        posted_length,
        payload: bytes.rest().to_vec(),
        parts: take_apart(bytes.rest(), &call.arguments),
    })
}

/// Splits a payload by taking, at each place, the longest trace of any argument.
fn take_apart(payload: &[u8], arguments: &[Argument]) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let mut at = 0;
    while at < payload.len() {
        let traces = arguments.iter().filter_map(|argument| {
            let (wire, length) = trace(&argument.sentinel, &payload[at..])?;
            Some((length, Some((argument.field.clone(), wire))))
        });
        let (length, field) = traces.max_by_key(|trace| trace.0).unwrap_or((1, None));
        match parts.last_mut() {
            Some(last) if field.is_none() && last.field.is_none() => last.range.end += length,
            _ => parts.push(Part {
                range: at..at + length,
                field,
            }),
        }
        at += length;
    }
    parts
}

/// How `sentinel` was written at the start of `bytes`, and in how many bytes.
fn trace(sentinel: &Sentinel, bytes: &[u8]) -> Option<(WireType, usize)> {
    let terminated = |text: &String| [text.as_bytes(), b"\0"].concat();
    // C narrows an integer by dropping its high bytes.
    let low = |number: &u64, width: usize| number.to_be_bytes()[8 - width..].to_vec();
    let longest_first = match sentinel {
        Sentinel::Number(number) => vec![
            (WireType::U64, low(number, 8)),
            (WireType::U32, low(number, 4)),
            (WireType::U16, low(number, 2)),
            (WireType::U8, low(number, 1)),
        ],
        Sentinel::Text(text) if bytes == text.as_bytes() => vec![(WireType::Rest, bytes.to_vec())],
        Sentinel::Text(text) => vec![(WireType::Cstr, terminated(text))],
        Sentinel::Texts(texts) => {
            vec![(WireType::Cstrs, texts.iter().flat_map(terminated).collect())]
        }
        Sentinel::Stack(ids) => {
            let depth = u8::try_from(ids.len()).ok()?;
            let frames = ids.iter().flat_map(|id| low(id, 4));
            vec![(WireType::Stack, [depth].into_iter().chain(frames).collect())]
        }
    };
    (longest_first.into_iter())
        .find(|(_, written)| !written.is_empty() && bytes.starts_with(written))
        .map(|(wire, written)| (wire, written.len()))
}
