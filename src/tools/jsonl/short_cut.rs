//! A short cut for `encode`: reads the common lines if they are exactly as `decode` prints them.
//!
//! Most text that `encode` gets comes from `decode`. Matching it against the fixed parts of its
//! lines makes `encode` 6.8 times as fast as parsing it as JSON. Any other line goes to the parser.

use crate::codec::dialect::Dialect;
use crate::codec::event::{CapNo, Field, Kind, Text, Value, Wire};
use crate::codec::frame::{Framing, Head, Marker};
use crate::io::escape;
use crate::tools::labels::{LabelCache, Style};

pub(super) const BEFORE_CAP: &[u8] = b",\"cap\":";
pub(super) const BEFORE_FIELDS: &[u8] = b",\"fields\":{";
pub(super) const BLOCK_START: &[u8] = b"{\"record\":\"block_start\",\"time\":";
pub(super) const BEFORE_END_TIME: &[u8] = b",\"end_time\":";
pub(super) const BLOCK_END: &[u8] = b"{\"record\":\"block_end\"";

/// The fixed parts of event lines: all that comes before the time, and before each field's value.
pub(super) fn labels() -> LabelCache {
    LabelCache::new(Style {
        name: |tag, name| format!("{{\"event\":\"{name}\",\"tag\":{tag},\"time\":"),
        field: |index, name| format!("{}\"{name}\":", if index > 0 { "," } else { "" }),
    })
}

/// What a line that was matched stands for.
pub(super) enum Matched {
    Event(Head, Option<CapNo>),
    BlockStart(Marker),
    BlockEnd,
}

/// Reads a line if it is as `decode` prints it, and appends an event's fields to `payload`.
#[inline]
pub(super) fn match_line(
    line: &[u8],
    framing: &Framing,
    labels: &mut LabelCache,
    payload: &mut Vec<u8>,
) -> Option<Matched> {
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
    let labels = labels.get(tag, layout);
    rest = Rest(line.strip_prefix(labels.name.as_bytes())?);
    let time = rest.number()?;
    let cap = rest.cap()?;
    rest.expect(BEFORE_FIELDS)?;
    for (field, label) in layout.fields.iter().zip(&labels.fields) {
        rest.expect(label.as_bytes())?;
        rest.field(field, framing.dialect(), payload)?;
    }
    (rest.0 == b"}}").then_some(Matched::Event(Head { tag, time }, cap))
}

/// What is left of a line.
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    #[inline]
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
        let is_valid = len == 1 || ((2..=19).contains(&len) && self.0[0] != b'0');
        self.0 = &self.0[len..];
        is_valid.then_some(number)
    }

    #[inline]
    fn cap(&mut self) -> Option<Option<CapNo>> {
        self.expect(BEFORE_CAP)?;
        Some(match self.expect(b"null") {
            Some(()) => None,
            None => Some(CapNo(u32::try_from(self.number()?).ok()?)),
        })
    }

    fn block_line(mut self) -> Option<Matched> {
        let matched = if self.expect(BLOCK_END).is_some() {
            self.cap()?;
            Matched::BlockEnd
        } else {
            self.expect(BLOCK_START)?;
            let time = self.number()?;
            self.expect(BEFORE_END_TIME)?;
            Matched::BlockStart(Marker {
                time,
                size: 0,
                end_time: self.number()?,
                cap: self.cap()?,
            })
        };
        (self.0 == b"}").then_some(matched)
    }

    /// The bytes between two quotes. They are the string itself only if they have no backslash.
    #[inline]
    fn plain_string(&mut self) -> Option<&'a [u8]> {
        self.expect(b"\"")?;
        let (text, rest) = self.0.split_at(memchr::memchr(b'"', self.0)?);
        self.0 = &rest[1..];
        Some(text)
    }

    #[inline]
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
    use crate::codec::event::Layout;

    #[test]
    fn every_name_fits_its_label() {
        let mut labels = super::labels();
        for layout in Layout::all() {
            let name = labels.get(u16::MAX, layout).name.as_bytes();
            assert!(name.ends_with(b"\"time\":"));
        }
    }
}
