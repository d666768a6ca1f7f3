//! What the table's reader makes of any bytes.

use std::sync::{Arc, LazyLock};

use super::target::Outcome;
use super::transcript::Transcript;
use crate::codec::scale::Scale;
use crate::spec::contents::{Contents, Event};
use crate::spec::format::Format;
use crate::spec::read::{self, Declared, Reader};
use crate::spec::table::{Family, Table};

/// What the parser must find in `log`, if the table knows its header and it is well formed.
#[cfg(feature = "cli")]
pub(super) fn contents(log: &[u8]) -> Option<Contents> {
    let format = format_of(&read::header(log)?.0)?;
    let contents = Reader::new(format, log)?.contents()?;
    (!is_exception(format, log, &contents)).then_some(contents)
}

/// If the table knows the header, the parser has an error just if the table's reader refuses the
/// log, and otherwise the same events.
pub(super) fn compare(log: &[u8], read: &Transcript<'_>, scale: Scale) -> Outcome {
    let Some(format) = read::header(log).and_then(|(declared, _)| format_of(&declared)) else {
        return Outcome::judged(log);
    };
    // A short look-ahead may not reach what shows how to read an IPE event.
    let is_short = scale != Scale::default();
    let is_in_doubt = |event: &Event| is_short && event.name == "IPE" && event.surplus == 1;
    match Reader::new(format, log).and_then(|reader| reader.contents()) {
        Some(it) if is_exception(format, log, &it) || it.events.iter().any(is_in_doubt) => {
            return Outcome::Excused;
        }
        Some(contents) => read.assert_is(&contents),
        None if is_short || read.has_errors => {}
        // The table's reader takes only one log.
        None => assert!(log[1..].windows(8).any(|it| it == b"hdrbhetb"), "no error"),
    }
    Outcome::judged(log)
}

/// A writer that has exactly this header, or else the newest GHC that has all of it but for tags
/// that no writer has. A part of another writer's header does not show who wrote it.
fn format_of(declared: &[Declared<'_>]) -> Option<&'static Format> {
    static FORMATS: LazyLock<Vec<Arc<Format>>> = LazyLock::new(|| {
        let writers = Table::builtin().distinct_writers().into_iter();
        writers.map(|writer| Format::of(writer).unwrap()).collect()
    });
    let is_listed = |tag| FORMATS.iter().any(|format| format.layout(tag).is_some());
    let has_all = |format: &Format| {
        (declared.iter()).all(|&Declared(tag, size, ..)| match format.layout(tag) {
            Some(layout) => layout.declared_size == size,
            None => !is_listed(tag),
        })
    };
    let suits = |format: &&Format| {
        let is_usual = format.writer.family() == Family::Ghc && !format.is_known_by_sizes();
        let tags = format.declared.iter().map(|layout| layout.tag);
        (is_usual || tags.eq(declared.iter().map(|entry| entry.0))) && has_all(format)
    };
    FORMATS.iter().rev().map(Arc::as_ref).find(suits)
}

/// Whether the parser need not give these contents, although the log frames. Three faults do that: a
/// run of zeros, a repeated block, and a band that a tick has overwritten, which leaves whole stack
/// frames as surplus. And the table has no fields for an event that its writer misdeclares.
pub(super) fn is_exception(format: &Format, log: &[u8], contents: &Contents) -> bool {
    let is_repeat = contents.blocks.windows(2).any(|pair| {
        let [(first, _), (second, _)] = [&pair[0], &pair[1]];
        first.end == second.start && log[first.clone()] == log[second.clone()]
    });
    is_repeat
        || contents.events.iter().any(|event| match event.name {
            "HEAP_PROF_SAMPLE_COST_CENTRE" => event.surplus > 0 && event.surplus % 4 == 0,
            _ if event.tag == 0 => log[event.place.start..].starts_with(&[0; 28]),
            _ => format.layout(event.tag).is_some_and(|it| !it.is_event()),
        })
}
