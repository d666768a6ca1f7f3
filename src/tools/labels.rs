//! The fixed text in the line of an event, made once for each tag.

use crate::codec::event::Layout;

pub(super) struct Labels {
    layout: &'static Layout,
    /// The text that names the event.
    pub(super) name: String,
    /// The text before each field's value.
    pub(super) fields: Vec<String>,
}

/// The labels of the tags that have occurred so far.
pub(super) struct LabelCache {
    by_tag: Vec<Option<Labels>>,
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
        self.by_tag[index] = Some(Labels {
            layout,
            name: (self.name)(tag, layout.kind.name()),
            fields: Vec::from_iter(fields.map(|(index, field)| (self.field)(index, field.name))),
        });
    }
}
