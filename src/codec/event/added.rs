//! Layouts that the user's table adds to the codec's own list, for as long as a command runs.

use std::sync::OnceLock;

use super::list::Layout;
#[cfg(feature = "cli")]
use super::{field::Field, list::Kind};

static ADDED: OnceLock<Vec<Layout>> = OnceLock::new();

impl Layout {
    /// Each replaces the usual layout of its tag, wherever a header gives that tag its size.
    pub(crate) fn added() -> &'static [Layout] {
        ADDED.get().map_or(&[], Vec::as_slice)
    }

    /// Only the first call counts.
    #[cfg(feature = "cli")]
    pub(crate) fn add(layouts: Vec<Layout>) {
        ADDED.get_or_init(|| layouts);
    }

    /// The layout of a new event, or of a known one that has changed. If that has only gained
    /// fields at its end it keeps its kind, and so the rules of `check`.
    #[cfg(feature = "cli")]
    pub(crate) fn new(name: &'static str, tag: u16, mut fields: Vec<Field>) -> Layout {
        let is_start = |old: &&Layout| {
            let mut pairs = old.fields.iter().zip(&fields);
            (old.name, old.rule) == (name, None)
                && old.fields.len() <= fields.len()
                && pairs.all(|(old, new)| old.wire == new.wire)
        };
        let old = Layout::all()
            .filter(is_start)
            .max_by_key(|old| old.fields.len());
        // A header does not show which fields an event of variable size has.
        let is_variable = fields.iter().any(|field| field.wire.width().is_none());
        if let Some(old) = old.filter(|_| is_variable) {
            for (index, field) in fields.iter_mut().enumerate() {
                field.optional = old.fields.get(index).is_none_or(|old| old.optional);
            }
        }
        Layout {
            name,
            tag,
            fields: fields.leak(),
            fills: |_| false,
            ..*old.unwrap_or(Layout::UNKNOWN)
        }
    }

    /// Whether nothing is known of the event, not even from the user's table.
    #[cfg(feature = "cli")]
    pub(crate) fn is_unknown(&self) -> bool {
        self.kind == Kind::Unknown && self.name == Layout::UNKNOWN.name
    }
}
