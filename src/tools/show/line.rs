//! One event as one readable line.

use crate::codec::dialect::Dialect;
use crate::codec::event::{CapNo, Kind, Layout, Meaning, Text, Value};
use crate::io::cursor::Cursor;
use crate::io::escape::{self, Quoted};
use crate::io::printer::decimal;
use crate::tools::jsonl::write::array;
use crate::tools::labels::{LabelCache, append_start};

/// Times are aligned to the right of so many columns.
const TIME_WIDTH: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) time: u64,
    pub(super) tag: u16,
    pub(super) cap: Option<CapNo>,
    pub(super) layout: &'static Layout,
    pub(super) payload: &'a [u8],
    pub(super) dialect: Dialect,
}

pub(super) fn labels() -> LabelCache {
    LabelCache::new(|_, name| name.into(), |_, name| format!(" {name}="))
}

impl Line<'_> {
    #[inline(always)]
    pub(super) fn write(self, out: &mut Vec<u8>, labels: &mut LabelCache) {
        let mut buffer = itoa::Buffer::new();
        let time = buffer.format(self.time).as_bytes();
        let indent = TIME_WIDTH.saturating_sub(time.len());
        append_start(out, &[b' '; TIME_WIDTH], indent);
        out.extend_from_slice(time);
        match self.cap {
            Some(CapNo(number)) => {
                out.extend_from_slice(b"  cap ");
                decimal(out, number.into());
                append_start(out, b"  ", if number < 10 { 2 } else { 1 });
            }
            None => out.extend_from_slice(b"  -      "),
        }
        let labels = labels.get(self.tag, self.layout);
        labels.name.append_to(out);
        if self.layout.kind == Kind::Unknown {
            let (tag, payload) = (self.tag, hex::encode(self.payload));
            return out.extend(format!(" tag={tag} payload={payload}\n").as_bytes());
        }
        let mut cursor = Cursor::new(self.payload);
        for (field, label) in self.layout.fields.iter().zip(&labels.fields) {
            let Some(value) = field.wire.read(&mut cursor) else {
                break;
            };
            label.append_to(out);
            write_value(out, value, field.meaning, self.dialect);
        }
        if !cursor.rest().is_empty() {
            out.extend(format!(" surplus={}", hex::encode(cursor.rest())).as_bytes());
        }
        out.push(b'\n');
    }
}

/// Appends a field's value as a person reads it, safe for a terminal.
#[inline(always)]
pub(crate) fn write_value(out: &mut Vec<u8>, value: Value<'_>, meaning: Meaning, dialect: Dialect) {
    match value {
        Value::Integer(number) => match meaning.name_of(number, dialect) {
            Some(name) => out.extend_from_slice(name.as_bytes()),
            None if meaning.is_address() => out.extend(format!("{number:#x}").as_bytes()),
            None => decimal(out, number),
        },
        Value::Text(text) => write_text(out, text),
        Value::Texts(texts) => array(out, texts.iter(), write_text),
        Value::Stack(stack) => array(out, stack.iter(), |out, id| decimal(out, id.0.into())),
    }
}

fn write_text(out: &mut Vec<u8>, text: Text<'_>) {
    if escape::is_plain(text.as_bytes()) {
        out.push(b'"');
        out.extend_from_slice(text.as_bytes());
        out.push(b'"');
    } else {
        out.extend(Quoted(text.as_bytes()).to_string().as_bytes());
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
            assert_eq!(name, layout.kind.name().as_bytes());
        }
    }

    #[test]
    fn numbers_are_written_as_std_writes_them() {
        let powers = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        for number in powers.chain([u64::MAX]) {
            let mut out = b"x".to_vec();
            super::decimal(&mut out, number);
            assert_eq!(out, format!("x{number}").as_bytes());
        }
    }
}
