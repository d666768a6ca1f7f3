//! One event as one readable line.

use crate::codec::dialect::Dialect;
use crate::codec::event::{CapNo, Meaning, Text, Value};
use crate::codec::frame::Event;
use crate::io::cursor::Cursor;
use crate::io::escape::{self, Quoted};
use crate::io::printer::{decimal, decimal_in_column};
use crate::tools::jsonl::write::array;
use crate::tools::labels::{LabelCache, Style};

pub(super) fn labels() -> LabelCache {
    LabelCache::new(Style {
        name: |_, name| name.into(),
        field: |_, name| format!(" {name}="),
    })
}

/// Appends a line such as `    42908118  cap 0  RUN_THREAD thread=18`.
#[inline(always)]
pub(super) fn write_event(out: &mut Vec<u8>, event: &Event<'_>, labels: &mut LabelCache) {
    decimal_in_column(out, event.time().0);
    match event.cap() {
        Some(CapNo(digit @ 0..10)) => {
            let mut column = *b"  cap 0  ";
            column[6] += digit as u8;
            out.extend_from_slice(&column);
        }
        Some(CapNo(number)) => {
            out.extend_from_slice(b"  cap ");
            decimal(out, number.into());
            out.push(b' ');
        }
        None => out.extend_from_slice(b"  -      "),
    }
    let labels = labels.get(event.tag(), event.layout());
    labels.name.append_to(out);
    if event.layout().is_unknown() {
        let (tag, payload) = (event.tag(), hex::encode(event.payload_bytes()));
        return out.extend(format!(" tag={tag} payload={payload}\n").as_bytes());
    }
    let mut cursor = Cursor::new(event.payload_bytes());
    for (field, label) in event.layout().fields.iter().zip(&labels.fields) {
        let Some(value) = field.wire.read(&mut cursor) else {
            break;
        };
        label.append_to(out);
        write_value(out, value, field.meaning, event.dialect);
    }
    if !cursor.rest().is_empty() {
        out.extend(format!(" surplus={}", hex::encode(cursor.rest())).as_bytes());
    }
    out.push(b'\n');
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
            assert_eq!(name, layout.name.as_bytes());
        }
    }
}
