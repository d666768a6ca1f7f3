//! Reads the format's primitives, and says where and why one cannot be read.

use std::ops::Range;

use super::record::{NUMBER_BYTES, Numbered, Padding, Text};
use crate::io::cursor::Cursor;
use crate::io::words::{counted, grouped};
use crate::report::{Code, Diagnostic};

pub(super) type Scanned<T> = Result<T, Box<Diagnostic>>;

/// One value of a record, and where it lies in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Field<'a> {
    pub(crate) name: &'static str,
    pub(crate) span: Range<usize>,
    pub(crate) value: Value<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value<'a> {
    Number(u64),
    Bits(u64),
    /// The length of the list that has the field's name.
    Count(u64),
    Name(&'static str),
    Text(&'a [u8]),
}

/// A cursor within one record.
pub(super) struct Scanner<'a> {
    file: &'a [u8],
    cursor: Cursor<'a>,
    start: usize,
    numbers: usize,
    /// The record's name, once it is known.
    pub(super) record: Option<&'static str>,
    pub(super) padding: Vec<Padding>,
    /// Collects the fields, unless it is `None`.
    pub(super) fields: Option<Vec<Field<'a>>>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(file: &'a [u8], start: usize) -> Self {
        Scanner {
            file,
            cursor: Cursor::new(&file[start..]),
            start,
            numbers: 0,
            record: None,
            padding: Vec::new(),
            fields: None,
        }
    }

    /// The offset in the file of the next byte.
    pub(super) fn offset(&self) -> usize {
        self.start + self.cursor.position()
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        self.cursor.rest()
    }

    /// Takes `length` bytes whose meaning the caller has worked out.
    pub(super) fn skip(&mut self, name: &'static str, length: usize, value: Value<'a>) {
        let from = self.offset();
        self.cursor.bytes(length);
        self.observe(name, from, value);
    }

    pub(super) fn byte(&mut self, name: &'static str) -> Scanned<u8> {
        let from = self.offset();
        let byte = self.cursor.u8().ok_or_else(|| self.cut(name))?;
        self.observe(name, from, Value::Number(byte.into()));
        Ok(byte)
    }

    /// Reads a byte that chooses the layout of what follows.
    pub(super) fn choice<T: Numbered>(&mut self, name: &'static str, noun: &str) -> Scanned<T> {
        let from = self.offset();
        let byte = self.cursor.u8().ok_or_else(|| self.cut(name))?;
        let Some(choice) = T::from_number(byte.into()) else {
            let message = format!("{byte} is no {noun}");
            let label = "nothing from here on can be decoded";
            return Err(self.fault(
                Code::DEEP_UNKNOWN_TOKEN,
                name,
                from..from + 1,
                message,
                label,
            ));
        };
        self.observe(name, from, Value::Name(choice.name()));
        Ok(choice)
    }

    pub(super) fn fixed(&mut self, name: &'static str, kind: fn(u64) -> Value<'a>) -> Scanned<u64> {
        let from = self.offset();
        let value = u64::from_le_bytes(self.cursor.array().ok_or_else(|| self.cut(name))?);
        self.observe(name, from, kind(value));
        Ok(value)
    }

    pub(super) fn number(&mut self, name: &'static str) -> Scanned<u64> {
        self.number_as(name, Value::Number)
    }

    pub(super) fn number_as(
        &mut self,
        name: &'static str,
        kind: impl FnOnce(u64) -> Value<'a>,
    ) -> Scanned<u64> {
        let from = self.offset();
        let value = self.base_128(name)?;
        self.observe(name, from, kind(value));
        Ok(value)
    }

    pub(super) fn text(&mut self, name: &'static str) -> Scanned<Text<'a>> {
        let from = self.offset();
        let length = self.length(name, "byte")?;
        let text = self.cursor.bytes(length).ok_or_else(|| self.cut(name))?;
        self.observe(name, from, Value::Text(text));
        Ok(Text::Borrowed(text))
    }

    /// Reads the length of a list.
    pub(super) fn count(&mut self, name: &'static str) -> Scanned<usize> {
        let from = self.offset();
        let count = self.length(name, "item")?;
        self.observe(name, from, Value::Count(count as u64));
        Ok(count)
    }

    /// Reads `count` items. A long list grows only as they arrive.
    pub(super) fn items<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self) -> Scanned<T>,
    ) -> Scanned<Vec<T>> {
        let mut items = Vec::with_capacity(count.min(8));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a number of things that take a byte or more each.
    fn length(&mut self, name: &'static str, noun: &str) -> Scanned<usize> {
        let from = self.offset();
        let claimed = self.base_128(name)?;
        let left = self.rest().len();
        match usize::try_from(claimed) {
            Ok(length) if length <= left => Ok(length),
            _ => Err(self.fault(
                Code::DEEP_TRUNCATED,
                name,
                from..self.offset(),
                format!(
                    "`{name}` claims {}, but the file ends after {}",
                    super::figure(claimed, |claimed| counted(claimed, noun)),
                    counted(left, "more byte")
                ),
                &format!("a length of {}", super::figure(claimed, grouped)),
            )),
        }
    }

    #[inline]
    fn base_128(&mut self, name: &'static str) -> Scanned<u64> {
        let [byte @ ..0x80, ..] = *self.rest() else {
            return self.long_base_128(name);
        };
        self.cursor.u8();
        self.numbers += 1;
        Ok(byte.into())
    }

    fn long_base_128(&mut self, name: &'static str) -> Scanned<u64> {
        let from = self.offset();
        let (mut value, mut zeros) = (0, 0);
        for _ in 0..NUMBER_BYTES {
            let byte = self.cursor.u8().ok_or_else(|| self.cut(name))?;
            value = value << 7 | u64::from(byte & 0x7f);
            if byte < 0x80 {
                if zeros > 0 {
                    self.padding.push(Padding {
                        number: self.numbers,
                        bytes: zeros,
                    });
                }
                self.numbers += 1;
                return Ok(value);
            }
            zeros += usize::from(value == 0);
        }
        Err(self.fault(
            Code::DEEP_OVERLONG_NUMBER,
            name,
            from..self.offset(),
            format!("a number runs on past {NUMBER_BYTES} bytes"),
            "each byte says that another follows",
        ))
    }

    fn observe(&mut self, name: &'static str, from: usize, value: Value<'a>) {
        let span = from..self.offset();
        if let Some(fields) = &mut self.fields {
            fields.push(Field { name, span, value });
        }
    }

    #[cold]
    pub(super) fn cut(&self, name: &'static str) -> Box<Diagnostic> {
        let end = self.file.len();
        let message = format!(
            "the file ends {} into a {}",
            counted(end - self.start, "byte"),
            if self.start == 0 { "header" } else { "node" }
        );
        self.fault(
            Code::DEEP_TRUNCATED,
            name,
            end..end,
            message,
            "the file ends here",
        )
    }

    #[cold]
    pub(super) fn fault(
        &self,
        code: Code,
        name: &'static str,
        span: Range<usize>,
        message: String,
        label: &str,
    ) -> Box<Diagnostic> {
        let mut fault = Diagnostic::new(code, self.start as u64, message)
            .in_field(name)
            .marking_from(0, self.file, span, label);
        fault.event = self.record;
        Box::new(fault)
    }
}
