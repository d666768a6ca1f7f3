//! Text that was copied from a terminal or a web page.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

/// Undoes what copying adds: colours, Markdown's fences, and spaces that do not break.
pub(super) fn plain(text: &[u8]) -> Cow<'_, [u8]> {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?mR)\x1b\[[0-9;]*m|^```[a-z]*$|(\u{a0})").expect("the pattern is valid")
    });
    // Starting a search costs more than all else that is done with a short line.
    if memchr::memchr3(0x1b, b'`', 0xa0, text).is_none() {
        return text.into();
    }
    ADDED.replace_all(text, |found: &Captures<'_>| {
        found.get(1).map_or("", |_| " ")
    })
}
