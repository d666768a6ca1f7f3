//! Compares `corpus/` with the table, and records its logs as witnesses. The codec plays no part.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::Path;

use super::observe::{Declarations, header};
use crate::io::cursor::Cursor;
use crate::io::generated::assert_current;
use crate::io::input::Input;
use crate::pin::witness::{self, Method, SeenEvent, Witness};
use crate::spec::table::{Family, Size, Status, Table, Writer};

const END_MARKER: u16 = 0xffff;

/// What one sound log shows.
struct Log {
    writer: Writer,
    /// Whether a probe made it, and not an ordinary program.
    is_probe: bool,
    declarations: Declarations,
    /// The tags that it holds, each with the excess of its lengths if it has any.
    written: BTreeMap<u16, Option<i16>>,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn sound_logs() -> Vec<Log> {
    let index = fs::read_to_string(root().join("corpus/INDEX.tsv")).unwrap();
    let rows = index
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>());
    let logs = rows.filter_map(|row| match row[..] {
        [file, writer, program, _, _, _, _, "sound", ..] => Some(read(file, writer, program)),
        _ => None,
    });
    logs.collect()
}

fn read(file: &str, writer: &str, program: &str) -> Log {
    let mut bytes = Vec::new();
    let mut input = Input::open(&root().join("corpus").join(file)).unwrap();
    input.read_to_end(&mut bytes).unwrap();
    // A restarted log may have a stray block marker first.
    let start = memchr::memmem::find(&bytes, b"hdrb").unwrap();
    let mut events = Cursor::new(&bytes[start..]);
    let declarations = header(&mut events).unwrap();
    // Try the lengths as they are, and else find the one tag whose lengths are one too large.
    let mut suspects = [None]
        .into_iter()
        .chain(declarations.keys().copied().map(Some));
    let written = suspects.find_map(|suspect| frame(events.clone(), &declarations, suspect));
    Log {
        writer: writer.parse().unwrap(),
        is_probe: program == "probe.c",
        written: written.unwrap_or_else(|| panic!("{file} does not reach its end marker")),
        declarations,
    }
}

/// Steps from event to event. Returns `None` unless that ends on the end marker, and the file there.
fn frame(
    mut events: Cursor<'_>,
    declarations: &Declarations,
    too_long: Option<u16>,
) -> Option<BTreeMap<u16, Option<i16>>> {
    let mut written = BTreeMap::new();
    loop {
        let tag = events.u16()?;
        if tag == END_MARKER {
            return events.rest().is_empty().then_some(written);
        }
        let _time = events.u64()?;
        let (length, excess) = match declarations.get(&tag)? {
            Size::Fixed(size) => (*size, None),
            Size::Variable => (events.u16()?, Some(i16::from(too_long == Some(tag)))),
        };
        events.bytes(length.checked_add_signed(-excess.unwrap_or(0))?.into())?;
        written.insert(tag, excess);
    }
}

fn witnesses() -> Vec<Witness> {
    let mut logs = sound_logs();
    logs.retain(|log| !log.is_probe);
    logs.sort_by_key(|log| log.writer);
    let witness = |logs: &[Log]| {
        let Log {
            writer,
            declarations,
            ..
        } = &logs[0];
        assert!(
            logs.iter().all(|log| log.declarations == *declarations),
            "{writer}"
        );
        let seen = |(&tag, &size)| {
            let excesses: BTreeSet<_> = logs
                .iter()
                .filter_map(|log| log.written.get(&tag))
                .collect();
            assert!(excesses.len() <= 1, "{writer}, tag {tag}");
            SeenEvent {
                tag,
                declared: Some(size),
                written: !excesses.is_empty(),
                length_excess: excesses.first().and_then(|&&excess| excess),
                ..SeenEvent::default()
            }
        };
        Witness {
            events: declarations.iter().map(seen).collect(),
            ..Witness::new(Method::Log, *writer)
        }
    };
    logs.chunk_by(|a, b| a.writer == b.writer)
        .map(witness)
        .collect()
}

#[test]
fn the_log_witness_file_is_current_and_agrees_with_the_table() {
    let witnesses = witnesses();
    assert_eq!(
        witness::compare(Table::builtin(), &witnesses).disagreements,
        [""; 0]
    );
    assert_current(
        "conformance/witnesses/log.toml",
        &witness::render(Method::Log, &witnesses),
    );
}

#[test]
fn the_corpus_holds_every_event_that_its_ghcs_emit() {
    let logs = sound_logs();
    let mut writers: BTreeSet<_> = logs.iter().map(|log| log.writer).collect();
    writers.retain(|writer| writer.family() == Family::Ghc);
    assert_eq!(writers.len(), 6);
    let mut gaps = Vec::new();
    for writer in writers {
        for layout in Table::builtin().layouts_of(writer) {
            let holds_it =
                |log: &Log| log.writer == writer && log.written.contains_key(&layout.tag);
            if layout.status == Status::Emitted && !logs.iter().any(holds_it) {
                gaps.push(format!("{writer} {}", layout.name));
            }
        }
    }
    // The 8.10.7 that made the corpus has no profiling libraries, and only they write these.
    let profiling_only = [
        "HEAP_PROF_COST_CENTRE",
        "HEAP_PROF_SAMPLE_COST_CENTRE",
        "PROF_SAMPLE_COST_CENTRE",
        "PROF_BEGIN",
    ];
    assert_eq!(
        gaps,
        profiling_only.map(|event| format!("ghc-8.10.7 {event}"))
    );
}
