//! From a profile to JSON Lines.

use std::convert::Infallible;
use std::io::{self, Write};

use crate::io::limits;
use crate::mercury::fields::{Visitor, Wire, visit};
use crate::mercury::read::{Item, Reader};
use crate::mercury::record::{FORMAT, Layout, Numbered, PointType, Record};
use crate::tools::jsonl::write::{self, key};

/// Prints a line for each record of `file`, whatever is wrong with it.
pub(crate) fn decode(file: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    write::version_line(&mut line, FORMAT);
    out.write_all(&line)?;
    let mut reader = Reader::new(file);
    while let Some(mut item) = reader.next() {
        line.clear();
        write::object(&mut line, |line| record(line, &mut item, reader.layout));
        line.push(b'\n');
        if line.len() < limits::JSON_LINE {
            out.write_all(&line)?;
        } else {
            // `encode` would refuse so long a line, but it takes the same bytes in pieces.
            reader.stop_decoding_at(item.span.start);
        }
    }
    Ok(())
}

fn record(line: &mut Vec<u8>, item: &mut Item<'_>, layout: Layout) {
    write::string(key(line, "record"), item.record.name());
    let Ok(()) = visit(line, &mut item.record, layout);
    if let Record::Undecodable(bytes) = &item.record {
        write::hex(key(line, "hex"), bytes);
    }
    if !item.padding.is_empty() {
        write::objects(key(line, "padding"), &item.padding, |out, padding| {
            write::integer(key(out, "number"), padding.number as u64);
            write::integer(key(out, "bytes"), padding.bytes as u64);
        });
    }
}

/// Appends each field to an open JSON object.
impl Visitor<'_> for Vec<u8> {
    type Error = Infallible;

    #[inline]
    fn field(&mut self, name: &str, wire: Wire<'_, '_>) -> Result<(), Infallible> {
        let out = key(self, name);
        match wire {
            Wire::Version(version) => write::integer(out, version.number().into()),
            Wire::Flags(flags) => write::integer(out, flags.0),
            Wire::Byte(byte) => write::integer(out, (*byte).into()),
            Wire::Fixed(number) | Wire::Number(number) => write::integer(out, *number),
            Wire::PointType(number) => match PointType::from_number(*number) {
                Some(known) => write::string(out, known.name()),
                None => write::integer(out, *number),
            },
            Wire::Text(text) => write::text(out, text),
            Wire::Numbers(numbers) | Wire::Ids(numbers) => {
                write::array(out, numbers.iter().copied(), write::integer);
            }
            Wire::Counters(own) => {
                write::object(out, |out| {
                    for (counter, value) in own.stored() {
                        write::integer(key(out, counter.name()), value);
                    }
                });
                if own.unknown_bits() != 0 {
                    write::integer(key(out, "unknown_mask_bits"), own.unknown_bits());
                }
            }
        }
        Ok(())
    }

    fn kind(&mut self, _: &str, kind: &mut impl Numbered) -> Result<(), Infallible> {
        write::string(key(self, "kind"), kind.name());
        Ok(())
    }

    fn list<T>(
        &mut self,
        name: &str,
        _: usize,
        items: &mut Vec<T>,
        visit: impl Fn(&mut Self, &mut T) -> Result<(), Infallible>,
    ) -> Result<(), Infallible> {
        write::objects(key(self, name), items, |out, item| {
            let Ok(()) = visit(out, item);
        });
        Ok(())
    }

    fn group(
        &mut self,
        name: &str,
        visit: impl FnOnce(&mut Self) -> Result<(), Infallible>,
    ) -> Result<(), Infallible> {
        write::object(key(self, name), visit)
    }
}
