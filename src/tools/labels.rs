//! The fixed text in the line of an event, made once for each tag.

use crate::codec::event::{Field, Layout};

/// A text of at most `N` bytes, padded to `N`.
///
/// A copy of a fixed size needs no call to `memcpy`. With `String`s in place of these, `decode`
/// and `show` take up to 30% longer.
pub(super) struct Label<const N: usize> {
    padded: [u8; N],
    len: usize,
}

impl<const N: usize> Label<N> {
    /// Panics if the text is too long. Labels are made of the schema's names, which tests try.
    fn new(text: String) -> Self {
        let (mut padded, len) = ([0; N], text.len());
        padded[..len].copy_from_slice(text.as_bytes());
        Label { padded, len }
    }

    #[inline]
    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.padded[..self.len]
    }

    #[inline]
    pub(super) fn append_to(&self, out: &mut Vec<u8>) {
        append_start(out, &self.padded, self.len);
    }
}

/// Appends the first `len` of `bytes`, with a copy of a fixed size.
#[inline]
pub(super) fn append_start<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

pub(super) struct Labels {
    layout: &'static Layout,
    /// The text that names the event.
    pub(super) name: Label<64>,
    /// The text before each field's value.
    pub(super) fields: Vec<Label<32>>,
}

/// The labels of the tags that have occurred so far.
pub(super) struct LabelCache {
    by_tag: Vec<Option<Box<Labels>>>,
    name: fn(u16, &str) -> String,
    field: fn(usize, &str) -> String,
}

impl LabelCache {
    /// `name` formats an event's tag and name, and `field` a field's index and name.
    pub(super) fn new(name: fn(u16, &str) -> String, field: fn(usize, &str) -> String) -> Self {
        let by_tag = Vec::new();
        LabelCache {
            by_tag,
            name,
            field,
        }
    }

    #[inline]
    pub(super) fn get(&mut self, tag: u16, layout: &'static Layout) -> &Labels {
        let index = usize::from(tag);
        // A later log of the stream may give the tag another layout.
        if !matches!(self.by_tag.get(index), Some(Some(known)) if std::ptr::eq(known.layout, layout))
        {
            self.make(tag, layout);
        }
        self.by_tag[index].as_ref().expect("they were just made")
    }

    #[cold]
    fn make(&mut self, tag: u16, layout: &'static Layout) {
        let (index, fields) = (usize::from(tag), layout.fields.iter().enumerate());
        if index >= self.by_tag.len() {
            self.by_tag.resize_with(index + 1, || None);
        }
        let label = |(index, field): (usize, &Field)| Label::new((self.field)(index, field.name));
        self.by_tag[index] = Some(Box::new(Labels {
            layout,
            name: Label::new((self.name)(tag, layout.kind.name())),
            fields: fields.map(label).collect(),
        }));
    }
}
