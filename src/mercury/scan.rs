//! Reads the bytes of one record, and says where and why a field cannot be read.

use std::ops::Range;

use super::fields::{Visitor, Wire, visit};
use super::record::{
    Counter, END_TOKEN, Flags, Header, ID_PREFIX, Layout, NUMBER_BYTES, NodeKind, Numbered,
    Padding, PointType, Record, Version,
};
use super::words::unless_private;
use crate::io::cursor::Cursor;
use crate::io::words::{counted, grouped};
use crate::report::{Code, Finding};

type Scanned<T> = Result<T, Box<Finding>>;

/// One value of a record, and where it lies in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Field<'a> {
    pub(crate) name: &'static str,
    pub(crate) span: Range<usize>,
    pub(crate) value: Value<'a>,
    /// Whether it starts with a variable-length number, as a text does with its length.
    pub(crate) is_varint: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value<'a> {
    Number(u64),
    Bits(u64),
    /// The length of the list that has the field's name.
    Count(usize),
    Name(&'static str),
    Text(&'a [u8]),
}

/// A cursor within one record.
pub(super) struct Scanner<'a> {
    file: &'a [u8],
    cursor: Cursor<'a>,
    /// Where the record starts.
    start: usize,
    /// The name of the field that is being read, and where it starts.
    field: (&'static str, usize),
    /// How many variable-length numbers have been read.
    numbers: usize,
    /// The record's name, once it is known.
    record: Option<&'static str>,
    pub(super) padding: Vec<Padding>,
    /// Collects the fields, unless it is `None`.
    pub(super) fields: Option<Vec<Field<'a>>>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(file: &'a [u8], start: usize, with_fields: bool) -> Self {
        Scanner {
            file,
            cursor: Cursor::new(&file[start..]),
            start,
            field: ("token", start),
            numbers: 0,
            record: None,
            padding: Vec::new(),
            fields: with_fields.then(Vec::new),
        }
    }

    /// The offset in the file of the next byte.
    pub(super) fn offset(&self) -> usize {
        self.start + self.cursor.position()
    }

    /// Reads the header at the start of the file, and a node anywhere else.
    pub(super) fn record(&mut self, layout: Layout) -> Scanned<Record<'a>> {
        let mut record = if self.start == 0 {
            Record::Header(Header::default())
        } else if self.end_token("token") {
            Record::End
        } else {
            Record::empty(self.choice::<NodeKind>("token", "token of a", "node")?)
        };
        self.record = Some(record.name());
        visit(self, &mut record, layout)?;
        Ok(record)
    }

    /// The fault of a file that goes on after its end token.
    pub(super) fn trailing_bytes(&self) -> Box<Finding> {
        let span = self.start..self.file.len();
        let message = format!(
            "the end token is followed by {}",
            counted(span.len(), "byte")
        );
        let label = "Mercury's reader ignores these";
        self.fault_at(Code::DEEP_TRAILING_BYTES, span, message, label)
    }

    /// Reads a field with `read`, and collects it as a `value`.
    #[inline]
    fn read<T: Copy>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Self) -> Scanned<T>,
        value: impl FnOnce(T) -> Value<'a>,
    ) -> Scanned<T> {
        self.field = (name, self.offset());
        let numbers_before = self.numbers;
        let found = read(self)?;
        let span = self.field.1..self.offset();
        if let Some(fields) = &mut self.fields {
            fields.push(Field {
                name,
                span,
                value: value(found),
                is_varint: self.numbers > numbers_before,
            });
        }
        Ok(found)
    }

    fn byte(&mut self) -> Scanned<u8> {
        self.cursor.u8().ok_or_else(|| self.truncated())
    }

    fn fixed(&mut self) -> Scanned<u64> {
        let bytes = self.cursor.array().ok_or_else(|| self.truncated());
        bytes.map(u64::from_le_bytes)
    }

    #[inline]
    fn number(&mut self) -> Scanned<u64> {
        let [byte @ ..0x80, ..] = *self.cursor.rest() else {
            return self.long_number();
        };
        self.cursor.u8();
        self.numbers += 1;
        Ok(byte.into())
    }

    fn long_number(&mut self) -> Scanned<u64> {
        let (mut value, mut bytes) = (0, 0);
        for _ in 0..NUMBER_BYTES {
            let byte = self.byte()?;
            value = value << 7 | u64::from(byte & 0x7f);
            if byte < 0x80 {
                let number = self.numbers;
                if bytes > 0 {
                    self.padding.push(Padding { number, bytes });
                }
                self.numbers += 1;
                return Ok(value);
            }
            bytes += usize::from(value == 0);
        }
        let message = format!("a number runs on past {NUMBER_BYTES} bytes");
        let label = "each byte says that another follows";
        Err(self.fault(Code::DEEP_OVERLONG_NUMBER, message, label))
    }

    /// Reads a number of things that take a byte or more each.
    fn length(&mut self, noun: &str) -> Scanned<usize> {
        let claimed = self.number()?;
        let left = self.cursor.rest().len();
        if claimed <= left as u64 {
            return Ok(claimed as usize);
        }
        let (name, left) = (self.field.0, counted(left, "more byte"));
        let amount = unless_private(claimed, |claimed| counted(claimed, noun));
        let message = format!("`{name}` claims {amount}, but the file ends after {left}");
        let label = format!("a length of {}", unless_private(claimed, grouped));
        Err(self.fault(Code::DEEP_TRUNCATED, message, &label))
    }

    fn text(&mut self) -> Scanned<&'a [u8]> {
        let length = self.length("byte")?;
        self.cursor.bytes(length).ok_or_else(|| self.truncated())
    }

    /// Reads a byte that decides which fields follow.
    fn choice<T: Numbered>(&mut self, name: &'static str, what: &str, noun: &str) -> Scanned<T> {
        let read = |scanner: &mut Self| {
            let byte = scanner.byte()?;
            T::from_number(byte.into()).ok_or_else(|| {
                let message = format!("{byte} is no {what} {noun}");
                let label = "nothing from here on can be decoded";
                scanner.fault(Code::DEEP_UNKNOWN_TOKEN, message, label)
            })
        };
        self.read(name, read, |choice| Value::Name(choice.name()))
    }

    /// Takes the end token, if it comes next.
    fn end_token(&mut self, name: &'static str) -> bool {
        self.cursor.rest().first() == Some(&END_TOKEN)
            && self.read(name, Self::byte, |_| Value::Name("end")).is_ok()
    }

    fn version(&mut self) -> Scanned<Version> {
        let file = self.file;
        for &version in Version::ALL {
            let line = version.first_line();
            if file.starts_with(line.as_bytes()) {
                self.cursor.bytes(line.len());
                return Ok(version);
            }
            if line.as_bytes().starts_with(file) {
                return Err(self.truncated());
            }
            if file.starts_with(line.replace('\n', "\r").as_bytes()) {
                let message = "the first line ends in a carriage return";
                let span = line.len() - 1..line.len();
                let label = "the writer puts a line feed here";
                let fault = self.fault_at(Code::TEXT_CONVERSION, span, message, label);
                let help = "copy the original again, as a binary file";
                return Err(fault.helping(help).into());
            }
        }
        let line = file.split(|&byte| byte == b'\n').next().unwrap_or(file);
        let (from, message) = match line.strip_prefix(ID_PREFIX.as_bytes()) {
            Some(number @ ([b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'])) => (
                ID_PREFIX.len(),
                format!("version {} is unknown", number.escape_ascii()),
            ),
            _ => (0, "the first line names no version".into()),
        };
        let label = "versions 8 and 9 can be read";
        Err(self.fault_at(Code::DEEP_UNKNOWN_VERSION, from..line.len(), message, label))
    }

    fn flags(&mut self, name: &'static str) -> Scanned<Flags> {
        let flags = Flags(self.read(name, Self::fixed, Value::Bits)?);
        let (unknown, label) = match (flags.compression(), flags.coverage()) {
            (0, Some(_)) => return Ok(flags),
            (0, None) => ("kind of coverage", "bits 12 and 13"),
            _ => ("compression", "bits 10 and 11"),
        };
        let second_byte = self.field.1 + 1..self.field.1 + 2;
        let message = format!("the flags name an unknown {unknown}");
        Err(self.fault_at(Code::DEEP_UNKNOWN_LAYOUT, second_byte, message, label))
    }

    fn ids(&mut self, name: &'static str, ids: &mut Vec<u64>) -> Scanned<()> {
        while !self.end_token(name) {
            let id = self.read(name, Self::number, Value::Number)?;
            if id == 0 {
                let message = "a list of calls contains the id 0";
                let label = "neither an id nor the list's end";
                return Err(self.fault(Code::DEEP_BAD_REFERENCE, message, label));
            }
            ids.push(id);
        }
        Ok(())
    }

    #[cold]
    fn truncated(&self) -> Box<Finding> {
        let end = self.file.len();
        let record = if self.start == 0 { "header" } else { "node" };
        let length = counted(end - self.start, "byte");
        let message = format!("the file ends {length} into a {record}");
        let label = "the file ends here";
        self.fault_at(Code::DEEP_TRUNCATED, end..end, message, label)
    }

    /// A fault that points at what has been read of the current field.
    fn fault(&self, code: Code, message: impl Into<String>, label: &str) -> Box<Finding> {
        self.fault_at(code, self.field.1..self.offset(), message, label)
    }

    #[cold]
    fn fault_at(
        &self,
        code: Code,
        span: Range<usize>,
        message: impl Into<String>,
        label: &str,
    ) -> Box<Finding> {
        let mut fault = Finding::new(code, self.start as u64, message).in_field(self.field.0);
        fault.event = self.record;
        Box::new(fault.marking_from(0, self.file, span, label))
    }
}

impl<'a> Visitor<'a> for Scanner<'a> {
    type Error = Box<Finding>;

    #[inline(always)]
    fn field(&mut self, name: &'static str, wire: Wire<'_, 'a>) -> Scanned<()> {
        match wire {
            Wire::Version(version) => {
                let value = |version: Version| Value::Number(version.number().into());
                *version = self.read(name, Self::version, value)?;
            }
            Wire::Flags(flags) => *flags = self.flags(name)?,
            Wire::Byte(byte) => *byte = self.read(name, Self::byte, |n| Value::Number(n.into()))?,
            Wire::Fixed(number) => *number = self.read(name, Self::fixed, Value::Number)?,
            Wire::Number(number) => *number = self.read(name, Self::number, Value::Number)?,
            Wire::PointType(number) => {
                let value = |number| match PointType::from_number(number) {
                    Some(known) => Value::Name(known.name()),
                    None => Value::Number(number),
                };
                *number = self.read(name, Self::number, value)?;
            }
            Wire::Text(text) => *text = self.read(name, Self::text, Value::Text)?.into(),
            Wire::Numbers(numbers) => {
                for _ in 0..self.count(name, 0)? {
                    numbers.push(self.read(name, Self::number, Value::Number)?);
                }
            }
            Wire::Ids(ids) => self.ids(name, ids)?,
            Wire::Counters(own) => {
                own.mask = self.read(name, Self::number, Value::Bits)?;
                for &counter in Counter::ALL {
                    if own.has(counter) {
                        let value = self.read(counter.name(), Self::number, Value::Number)?;
                        own.set(counter, value);
                    }
                }
            }
        }
        Ok(())
    }

    fn kind(&mut self, noun: &str, kind: &mut impl Numbered) -> Scanned<()> {
        *kind = self.choice("kind", "kind of", noun)?;
        Ok(())
    }

    fn count(&mut self, name: &'static str, _: usize) -> Scanned<usize> {
        self.read(name, |scanner| scanner.length("item"), Value::Count)
    }
}
