//! One event as one readable line.

use crate::codec::dialect::Dialect;
use crate::codec::event::{CapNo, Kind, Layout, Meaning, Text, Value};
use crate::io::cursor::Cursor;
use crate::io::digits::{Snippet, decimal, decimal_in_column};
use crate::io::escape::{self, Quoted};
use crate::tools::jsonl::write::array;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) time: u64,
    pub(super) tag: u16,
    pub(super) cap: Option<CapNo>,
    pub(super) layout: &'static Layout,
    pub(super) payload: &'a [u8],
    pub(super) dialect: Dialect,
}

/// The fixed parts of the lines of one layout.
struct Labels {
    layout: &'static Layout,
    name: Snippet<32>,
    fields: Vec<Snippet<32>>,
}

impl Labels {
    fn new(layout: &'static Layout) -> Labels {
        let fields = layout
            .fields
            .iter()
            .map(|field| Snippet::new(&format!(" {}=", field.name)));
        Labels {
            layout,
            name: Snippet::new(layout.kind.name()),
            fields: fields.collect(),
        }
    }
}

/// Writes lines. It keeps the labels of the layout that each [`Kind`] last had.
pub(super) struct Pen(Vec<Option<Labels>>);

impl Pen {
    pub(super) fn new() -> Pen {
        Pen(Kind::ALL.iter().map(|_| None).collect())
    }

    #[inline(always)]
    pub(super) fn write(&mut self, out: &mut Vec<u8>, line: Line<'_>) {
        let Line {
            time,
            tag,
            cap,
            layout,
            payload,
            dialect,
        } = line;
        let labels = &mut self.0[layout.kind as usize];
        labels.take_if(|labels| !std::ptr::eq(labels.layout, layout));
        let labels = labels.get_or_insert_with(|| Labels::new(layout));

        decimal_in_column(out, time);
        match cap {
            Some(CapNo(digit @ ..10)) => out.extend_from_slice(&[
                b' ',
                b' ',
                b'c',
                b'a',
                b'p',
                b' ',
                b'0' + digit as u8,
                b' ',
                b' ',
            ]),
            Some(CapNo(number)) => {
                out.extend_from_slice(b"  cap ");
                decimal(out, number.into());
                out.push(b' ');
            }
            None => out.extend_from_slice(b"  -      "),
        }
        labels.name.append_to(out);
        if layout.kind == Kind::Unknown {
            return out.extend(format!(" tag={tag} payload={}\n", hex::encode(payload)).as_bytes());
        }
        let mut cursor = Cursor::new(payload);
        for (field, label) in layout.fields.iter().zip(&labels.fields) {
            let Some(value) = field.wire.read(&mut cursor) else {
                break;
            };
            label.append_to(out);
            write_value(out, value, field.meaning, dialect);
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
    use super::{Labels, Layout};

    #[test]
    fn every_name_fits_its_snippet() {
        for layout in Layout::all() {
            assert_eq!(
                Labels::new(layout).name.as_bytes(),
                layout.kind.name().as_bytes()
            );
        }
    }
}
