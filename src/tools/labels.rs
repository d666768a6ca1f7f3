//! The fixed text in the line of an event, made once for each tag.

use crate::codec::event::Layout;

/// A text of at most `N` bytes, padded to `N`.
///
/// A copy of a fixed size needs no call to `memcpy`. With `String`s in place of these, `decode`
/// and `show` take up to 30% longer.
pub(super) struct Label<const N: usize> {
    padded: [u8; N],
    len: usize,
}

impl<const N: usize> Label<N> {
    /// Panics if the text is too long. Labels are made of the schema's names, and a test tries each.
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
        let end = out.len() + self.len;
        out.extend_from_slice(&self.padded);
        out.truncate(end);
    }
}

pub(super) struct Labels {
    layout: &'static Layout,
    /// The text that names the event.
    pub(super) name: Label<64>,
    /// The text before each field's value.
    pub(super) fields: Vec<Label<32>>,
}

/// How labels are worded.
pub(super) struct Style {
    /// From an event's tag and name.
    pub(super) name: fn(u16, &str) -> String,
    /// From a field's index and name.
    pub(super) field: fn(usize, &str) -> String,
}

impl Style {
    #[cold]
    fn labels(&self, tag: u16, layout: &'static Layout) -> Box<Labels> {
        let fields = layout.fields.iter().enumerate();
        let fields = fields.map(|(index, field)| Label::new((self.field)(index, field.name)));
        Box::new(Labels {
            layout,
            name: Label::new((self.name)(tag, layout.name)),
            fields: fields.collect(),
        })
    }
}

/// The labels of the tags that have occurred so far.
pub(super) struct LabelCache {
    style: Style,
    by_tag: Vec<Option<Box<Labels>>>,
}

impl LabelCache {
    pub(super) fn new(style: Style) -> Self {
        let by_tag = Vec::new();
        LabelCache { style, by_tag }
    }

    #[inline]
    pub(super) fn get(&mut self, tag: u16, layout: &'static Layout) -> &Labels {
        let index = usize::from(tag);
        if index >= self.by_tag.len() {
            self.by_tag.resize_with(index + 1, || None);
        }
        let known = &mut self.by_tag[index];
        // A later log of the stream may give the tag another layout.
        known.take_if(|known| !std::ptr::eq(known.layout, layout));
        known.get_or_insert_with(|| self.style.labels(tag, layout))
    }
}
