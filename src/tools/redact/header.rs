//! Keeps a header's markers, tags and sizes, and the descriptions that known writers use.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::fields::Fields;
use super::pending::{Piece, Role};
use crate::codec::frame::{DECLARATION_BEGIN, DECLARATION_END, HEADER_END, MAGIC};
use crate::spec::table::{ByWriter, Table};

/// Every description and extension in the table.
static KNOWN: LazyLock<HashSet<&[u8]>> = LazyLock::new(|| {
    let mut known = HashSet::new();
    for row in Table::current().rows() {
        known.insert(&row.extra_info[..]);
        match &row.description {
            ByWriter::Always(words) => known.extend([words.as_bytes()]),
            ByWriter::Ranges(all) => known.extend(all.iter().map(|(_, words)| words.as_bytes())),
        }
    }
    known
});

/// Gives roles to the bytes of a header as far as it is well formed. Returns `None` if it is cut.
pub(super) fn header(piece: &mut Piece<'_>, fields: &mut Fields) -> Option<()> {
    let mut at = marker(piece, 0, MAGIC)?;
    while let Some(start) = marker(piece, at, DECLARATION_BEGIN) {
        at = start + 4;
        piece.mark(start..at, Role::Number);
        for name in ["description", "extension"] {
            let length = piece.mark(at..at + 4, Role::Framing).first_chunk()?;
            let place = at + 4..(at + 4).checked_add(u32::from_be_bytes(*length) as usize)?;
            let is_known = KNOWN.contains(piece.bytes.get(place.clone())?);
            at = place.end;
            let words = piece.mark(place, Role::Safe);
            if !is_known {
                fields.mask.text(words);
                fields.count("HEADER", name, words.len());
            }
        }
        at = marker(piece, at, DECLARATION_END)?;
    }
    marker(piece, at, HEADER_END).map(drop)
}

/// Keeps as much of `marker` as stands at `at`, and returns where it ends if that is all of it.
fn marker(piece: &mut Piece<'_>, at: usize, marker: &[u8]) -> Option<usize> {
    let pairs = piece.bytes[at..].iter().zip(marker);
    let len = pairs.take_while(|(found, due)| found == due).count();
    piece.mark(at..at + len, Role::Safe);
    (len == marker.len()).then_some(at + len)
}
