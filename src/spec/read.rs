//! A small reader that knows the format from the table alone.
//!
//! It takes only well-formed logs: every length leads to the next event, every block is filled
//! exactly, every field lies in its payload, and the end marker comes last. Payloads may have
//! surplus bytes and events may lie outside blocks, as in real logs. It never looks at a time.

use std::ops::Range;

use super::contents::{Contents, Event, UNKNOWN};
use super::format::Format;
use super::table::encode::{Block, END_MARKER, GLOBAL, Value};
use super::table::{BLOCK_MARKER, Layout, Row, Size, Table, WireType};

type Fields = Vec<(&'static str, Value)>;

/// One entry of a header: a tag, its size, its description and its extension.
#[derive(Debug, PartialEq)]
pub(crate) struct Declared<'a>(pub u16, pub Size, pub &'a [u8], pub &'a [u8]);

/// The entries of the header that `log` starts with, and the header's length.
pub(crate) fn header(log: &[u8]) -> Option<(Vec<Declared<'_>>, usize)> {
    fn counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
        let length = u32::from_be_bytes(take(rest)?);
        rest.split_off(..length as usize)
    }

    let mut declared = Vec::new();
    let mut rest = log.strip_prefix(b"hdrbhetb")?;
    while let Some(mut entry) = rest.strip_prefix(b"etb\0") {
        let tag = u16::from_be_bytes(take(&mut entry)?);
        let size = Size::from_wire(u16::from_be_bytes(take(&mut entry)?));
        let (description, extension) = (counted(&mut entry)?, counted(&mut entry)?);
        declared.push(Declared(tag, size, description, extension));
        rest = entry.strip_prefix(b"ete\0")?;
    }
    let data = rest.strip_prefix(b"hetehdredatb")?;
    Some((declared, log.len() - data.len()))
}

/// Takes the sizes of events from the log's header, and their fields from `format`.
pub(crate) struct Reader<'a> {
    format: &'a Format,
    log: &'a [u8],
    declared: Vec<Declared<'a>>,
    data_start: usize,
}

impl<'a> Reader<'a> {
    /// Returns `None` if the header is not well formed.
    pub(crate) fn new(format: &'a Format, log: &'a [u8]) -> Option<Self> {
        let (declared, data_start) = header(log)?;
        Some(Reader {
            format,
            log,
            declared,
            data_start,
        })
    }

    /// All that the log holds, if it is well formed.
    pub(crate) fn contents(&self) -> Option<Contents> {
        let (mut contents, mut at, mut ipe_excess) = (Contents::default(), self.data_start, None);
        loop {
            let block = (contents.blocks.last()).filter(|(place, _)| at < place.end);
            let block_end = block.map(|(place, _)| place.end);
            if self.log[at..] == END_MARKER {
                return (block_end.is_none_or(|end| end == self.log.len())).then_some(contents);
            }
            let mut event = self.event(at, ipe_excess.unwrap_or(true))?;
            // The first event that can be read in both ways decides for the whole log.
            if ipe_excess.is_none() && self.is_overstated(&event) {
                ipe_excess = Some(self.frames_with_excess(at, block_end));
                continue;
            }
            at = event.place.end;
            if event.name == BLOCK_MARKER {
                let new = block_of(&event).filter(|(place, _)| place.end >= at);
                contents.blocks.push(new.filter(|_| block.is_none())?);
            } else if block_end.is_none_or(|end| at <= end) {
                event.cap = match event.fields.first() {
                    Some(&("cap", Value::Number(cap))) if self.format.has_leading_cap() => {
                        Some(cap as u16)
                    }
                    _ => block.map(|(_, it)| it.cap).filter(|&cap| cap != GLOBAL),
                };
                contents.events.push(event);
            } else {
                return None;
            }
        }
    }

    /// The events and block markers that follow one another from `at`, without their capabilities.
    pub(crate) fn chain(&self, at: usize, ipe_excess: bool) -> impl Iterator<Item = Event> {
        let next = move |event: &Event| self.event(event.place.end, ipe_excess);
        std::iter::successors(self.event(at, ipe_excess), next)
    }

    /// Whether the events from `at` fill their block, or outside one lead to a marker, if IPE
    /// events have a length that is one too large.
    fn frames_with_excess(&self, at: usize, block_end: Option<usize>) -> bool {
        self.chain(at, true).any(|event| {
            let rest = &self.log[..block_end.unwrap_or(usize::MAX).min(self.log.len())];
            let rest = rest.get(event.place.end..);
            rest == Some(&END_MARKER)
                || match block_end {
                    Some(end) => end == event.place.end,
                    None => event.name == BLOCK_MARKER,
                }
        })
    }

    fn is_overstated(&self, event: &Event) -> bool {
        event.name == "IPE" && self.event(event.place.start, false).as_ref() != Some(event)
    }

    /// The event or block marker at `at`.
    fn event(&self, at: usize, ipe_excess: bool) -> Option<Event> {
        let mut rest = self.log.get(at..)?;
        let tag = u16::from_be_bytes(take(&mut rest)?);
        let time = u64::from_be_bytes(take(&mut rest)?);
        let Declared(_, declared, ..) = self.declared.iter().rfind(|entry| entry.0 == tag)?;
        let layout = self.format.layout(tag);
        let size = layout.map_or(*declared, |layout| true_size(layout, *declared));
        let len = usize::from(match size {
            _ if tag == u16::MAX => return None,
            Size::Fixed(bytes) => bytes,
            Size::Variable => u16::from_be_bytes(take(&mut rest)?),
        });
        let read = |len: usize| {
            let payload = rest.get(..len)?;
            let (name, (fields, surplus)) = match layout.filter(|it| it.name != UNKNOWN) {
                Some(layout) => (layout.name, fields_of(layout, size, payload)?),
                None => (UNKNOWN, (vec![("payload", Value::Text(payload.into()))], 0)),
            };
            Some(Event {
                name,
                tag,
                time,
                cap: None,
                fields,
                place: at..self.log.len() - rest.len() + len,
                surplus,
            })
        };
        let may_be_overstated =
            ipe_excess && size == Size::Variable && layout.is_some_and(|it| it.name == "IPE");
        let shorter = len.checked_sub(1).filter(|_| may_be_overstated);
        (shorter.and_then(read).filter(|event| event.surplus == 0)).or_else(|| read(len))
    }
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

/// The false sizes of GHC 6.12 are corrected, in a changed declaration too.
fn true_size(layout: &Layout<'_>, declared: Size) -> Size {
    let excess = (layout.declared_size.to_wire()).saturating_sub(layout.size.to_wire());
    match declared {
        _ if declared == layout.declared_size => layout.size,
        Size::Fixed(bytes @ 8..) => Size::Fixed(bytes - excess),
        _ => declared,
    }
}

fn block_of(marker: &Event) -> Option<(Range<usize>, Block)> {
    let mut numbers = marker.fields.iter().map(|(_, value)| match value {
        Value::Number(number) => Some(*number),
        _ => None,
    });
    let (size, end) = (numbers.next()?? as usize, numbers.next()??);
    let cap = numbers.next().flatten().map_or(GLOBAL, |cap| cap as u16);
    let (offset, start) = (marker.place.start, marker.time);
    Some((offset..offset.checked_add(size)?, Block { cap, start, end }))
}

/// The fields of a payload, and the number of bytes after them. They may be those of another
/// revision of the event: any that suits a changed `size`, or else one with more or fewer at its end.
fn fields_of(layout: &Layout<'static>, size: Size, payload: &[u8]) -> Option<(Fields, usize)> {
    let is_revision = |row: &&Row| {
        let mut pairs = row.fields.iter().zip(&layout.fields);
        let is_alike = row.size == size && pairs.all(|(other, own)| other.wire == own.wire);
        (row.tag, &*row.name) == (layout.tag, layout.name) && (is_alike || size != layout.size)
    };
    let read = |row: &'static Row| {
        let (mut rest, mut fields) = (payload, Vec::with_capacity(row.fields.len()));
        for field in &row.fields {
            fields.push((&*field.name, value(field.wire, &mut rest)?));
        }
        Some((fields, rest.len()))
    };
    match read(layout.row) {
        exact @ Some((_, 0)) => exact,
        own => {
            let others = Table::current().rows().iter().filter(is_revision);
            let all = others.filter_map(read).chain(own);
            all.max_by_key(|(fields, _)| fields.len())
        }
    }
}

fn value(wire: WireType, rest: &mut &[u8]) -> Option<Value> {
    fn terminated(rest: &mut &[u8]) -> Option<Vec<u8>> {
        let text = std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_bytes();
        *rest = &rest[text.len() + 1..];
        Some(text.into())
    }

    Some(match wire {
        WireType::U8 => Value::Number(u8::from_be_bytes(take(rest)?).into()),
        WireType::U16 => Value::Number(u16::from_be_bytes(take(rest)?).into()),
        WireType::U32 => Value::Number(u32::from_be_bytes(take(rest)?).into()),
        WireType::U64 => Value::Number(u64::from_be_bytes(take(rest)?)),
        WireType::U32Le => Value::Number(u32::from_le_bytes(take(rest)?).into()),
        WireType::U64Le => Value::Number(u64::from_le_bytes(take(rest)?)),
        WireType::Cstr => Value::Text(terminated(rest)?),
        WireType::Cstrs => Value::Texts(std::iter::from_fn(|| terminated(rest)).collect()),
        WireType::Rest => Value::Text(std::mem::take(rest).into()),
        WireType::RestBut4 => Value::Text(rest.split_off(..rest.len().checked_sub(4)?)?.into()),
        WireType::Stack => {
            let [depth] = take(rest)?;
            let frames = (0..depth).map(|_| take(rest).map(u32::from_be_bytes));
            Value::Stack(frames.collect::<Option<_>>()?)
        }
    })
}
