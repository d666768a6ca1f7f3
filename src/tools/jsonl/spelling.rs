//! The fixed parts of common lines, as `decode` prints them, and reading such lines back.
//!
//! Most text that `encode` gets is what `decode` printed. Matching it against these parts is
//! several times faster than parsing JSON. Any other spelling is left to the JSON parser.

use crate::codec::dialect::Dialect;
use crate::codec::event::{CapNo, Field, Kind, Layout, Text, Value, Wire};
use crate::codec::frame::{Framing, Head, Marker};
use crate::io::digits::Snippet;
use crate::io::escape;

/// The parts of the lines of one tag.
pub(super) struct Spelling {
    layout: &'static Layout,
    /// All up to the time.
    pub(super) head: Snippet<64>,
    /// What comes before each field's value.
    pub(super) keys: Vec<Snippet<32>>,
}

pub(super) const BEFORE_CAP: &[u8] = b",\"cap\":";
pub(super) const BEFORE_FIELDS: &[u8] = b",\"fields\":{";
pub(super) const BLOCK_START: &[u8] = b"{\"record\":\"block_start\",\"time\":";
pub(super) const BEFORE_END_TIME: &[u8] = b",\"end_time\":";
pub(super) const BLOCK_END: &[u8] = b"{\"record\":\"block_end\"";

/// A line that is spelt just as `decode` would.
pub(super) enum Spelt {
    Event(Head, Option<CapNo>),
    BlockStart(Marker),
    BlockEnd,
}

impl Spelling {
    fn new(tag: u16, layout: &'static Layout) -> Spelling {
        let key = |(index, field): (usize, &Field)| {
            Snippet::new(&format!(
                "{}\"{}\":",
                if index > 0 { "," } else { "" },
                field.name
            ))
        };
        Spelling {
            layout,
            head: Snippet::new(&format!(
                "{{\"event\":\"{}\",\"tag\":{tag},\"time\":",
                layout.kind.name()
            )),
            keys: layout.fields.iter().enumerate().map(key).collect(),
        }
    }
}

/// The spellings that have been needed so far, by tag.
#[derive(Default)]
pub(super) struct Spellings(Vec<Option<Box<Spelling>>>);

impl Spellings {
    #[inline(always)]
    pub(super) fn of(&mut self, tag: u16, layout: &'static Layout) -> &Spelling {
        let index = usize::from(tag);
        if index >= self.0.len() {
            self.0.resize_with(index + 1, || None);
        }
        let slot = &mut self.0[index];
        // A later log of the stream may give the tag another layout.
        slot.take_if(|spelling| !std::ptr::eq(spelling.layout, layout));
        slot.get_or_insert_with(|| Box::new(Spelling::new(tag, layout)))
    }

    /// Reads a line, and appends an event's fields to `payload`.
    #[inline]
    pub(super) fn read(
        &mut self,
        line: &[u8],
        framing: &Framing,
        payload: &mut Vec<u8>,
    ) -> Option<Spelt> {
        let mut rest = Rest(line);
        if rest.expect(b"{\"event\":").is_none() {
            return rest.block_line();
        }
        rest.plain_string()?;
        rest.expect(b",\"tag\":")?;
        let tag = u16::try_from(rest.number()?).ok()?;
        let layout = framing.slot(tag)?.layout;
        if matches!(layout.kind, Kind::BlockMarker | Kind::Unknown) {
            return None;
        }
        let spelling = self.of(tag, layout);
        rest = Rest(line.strip_prefix(spelling.head.as_bytes())?);
        let time = rest.number()?;
        let cap = rest.cap()?;
        rest.expect(BEFORE_FIELDS)?;
        for (field, key) in layout.fields.iter().zip(&spelling.keys) {
            rest.expect(key.as_bytes())?;
            rest.field(field, framing.dialect(), payload)?;
        }
        (rest.0 == b"}}").then_some(Spelt::Event(Head { tag, time }, cap))
    }
}

/// What is left of a line.
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    #[inline(always)]
    fn expect(&mut self, text: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(text)?;
        Some(())
    }

    /// A number of up to 19 digits, which cannot overflow. JSON allows no leading zero.
    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        let (mut number, mut len) = (0u64, 0);
        while let Some(digit @ 0..=9) = self.0.get(len).map(|byte| byte.wrapping_sub(b'0')) {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            len += 1;
        }
        let is_sound = len == 1 || ((2..=19).contains(&len) && self.0[0] != b'0');
        self.0 = &self.0[len..];
        is_sound.then_some(number)
    }

    #[inline(always)]
    fn cap(&mut self) -> Option<Option<CapNo>> {
        self.expect(BEFORE_CAP)?;
        Some(match self.expect(b"null") {
            Some(()) => None,
            None => Some(CapNo(u32::try_from(self.number()?).ok()?)),
        })
    }

    fn block_line(mut self) -> Option<Spelt> {
        let spelt = if self.expect(BLOCK_END).is_some() {
            self.cap()?;
            Spelt::BlockEnd
        } else {
            self.expect(BLOCK_START)?;
            let time = self.number()?;
            self.expect(BEFORE_END_TIME)?;
            Spelt::BlockStart(Marker {
                time,
                size: 0,
                end_time: self.number()?,
                cap: self.cap()?,
            })
        };
        (self.0 == b"}").then_some(spelt)
    }

    /// The bytes between two quotes. They are a string's only if they have no escape.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a [u8]> {
        self.expect(b"\"")?;
        let (text, rest) = self.0.split_at(memchr::memchr(b'"', self.0)?);
        self.0 = &rest[1..];
        Some(text)
    }

    #[inline(always)]
    fn field(&mut self, field: &Field, dialect: Dialect, payload: &mut Vec<u8>) -> Option<()> {
        let value = match field.wire {
            Wire::Stack => return self.stack(payload),
            Wire::CStr | Wire::Rest => Value::Text(Text::new(
                self.plain_string().filter(|text| escape::is_plain(text))?,
            )),
            _ if self.0.starts_with(b"\"") => {
                Value::Integer(field.meaning.number_of(self.plain_string()?, dialect)?)
            }
            _ => Value::Integer(self.number()?),
        };
        field.wire.write(value, payload).ok()
    }

    fn stack(&mut self, payload: &mut Vec<u8>) -> Option<()> {
        let depth = payload.len();
        payload.push(0);
        self.expect(b"[")?;
        while self.expect(b"]").is_none() {
            if payload[depth] > 0 {
                self.expect(b",")?;
            }
            payload.extend_from_slice(&u32::try_from(self.number()?).ok()?.to_be_bytes());
            payload[depth] = payload[depth].checked_add(1)?;
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Layout, Spelling};

    #[test]
    fn every_name_fits_its_snippet() {
        for layout in Layout::all() {
            assert!(
                Spelling::new(u16::MAX, layout)
                    .head
                    .as_bytes()
                    .ends_with(b"\"time\":")
            );
        }
    }
}
