//! Encodes records. It checks nothing, so that faulty profiles can be written too.

use std::convert::Infallible;

use super::fields::{Visitor, Wire, visit};
use super::record::{END_TOKEN, Layout, MAX_NUMBER, NUMBER_BYTES, Numbered, Padding, Record};

/// Appends `record` to `out`. No number in it may exceed [`MAX_NUMBER`].
///
/// `padding` is in ascending order, and is cut down where a number has no room for it.
pub(crate) fn write(out: &mut Vec<u8>, layout: Layout, mut record: Record, padding: &[Padding]) {
    match &record {
        Record::End => out.push(END_TOKEN),
        Record::Undecodable(bytes) => out.extend_from_slice(bytes),
        record => out.extend(record.node().map(|(kind, _)| kind.number())),
    }
    let mut writer = Writer {
        out,
        padding,
        numbers: 0,
    };
    let Ok(()) = visit(&mut writer, &mut record, layout);
}

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    padding: &'a [Padding],
    /// How many variable-length numbers have been written.
    numbers: usize,
}

impl Visitor<'_> for Writer<'_> {
    type Error = Infallible;

    #[inline]
    fn field(&mut self, _: &str, wire: Wire<'_, '_>) -> Result<(), Infallible> {
        match wire {
            Wire::Version(version) => self.out.extend(version.first_line().bytes()),
            Wire::Flags(flags) => self.out.extend(flags.0.to_le_bytes()),
            Wire::Byte(byte) => self.out.push(*byte),
            Wire::Fixed(number) => self.out.extend(number.to_le_bytes()),
            Wire::Number(number) | Wire::PointType(number) => self.number(*number),
            Wire::Text(text) => {
                self.number(text.len() as u64);
                self.out.extend_from_slice(text);
            }
            Wire::Numbers(numbers) => {
                self.number(numbers.len() as u64);
                numbers.iter().for_each(|&number| self.number(number));
            }
            Wire::Ids(ids) => {
                ids.iter().for_each(|&id| self.number(id));
                self.out.push(END_TOKEN);
            }
            Wire::Counters(counters) => {
                self.number(counters.mask);
                counters.stored().for_each(|(_, value)| self.number(value));
            }
        }
        Ok(())
    }

    fn kind(&mut self, _: &str, kind: &mut impl Numbered) -> Result<(), Infallible> {
        self.out.push(kind.number());
        Ok(())
    }

    fn count(&mut self, _: &str, length: usize) -> Result<usize, Infallible> {
        self.number(length as u64);
        Ok(length)
    }
}

impl Writer<'_> {
    fn number(&mut self, value: u64) {
        debug_assert!(value <= MAX_NUMBER);
        let mut length = value.checked_ilog2().unwrap_or(0) as usize / 7 + 1;
        if let [next, rest @ ..] = self.padding
            && next.number == self.numbers
        {
            length = length.saturating_add(next.bytes).min(NUMBER_BYTES);
            self.padding = rest;
        }
        self.numbers += 1;
        for group in (1..length).rev() {
            self.out.push((value >> (7 * group)) as u8 | 0x80);
        }
        self.out.push(value as u8 & 0x7f);
    }
}
