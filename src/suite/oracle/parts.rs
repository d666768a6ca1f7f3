//! Tests of the framing code on single cases, most of them built from the table.

use super::transcript::{Item, Transcript};
use crate::codec::dialect::{Dialect, Rule};
use crate::codec::event::{CapNo, Nanos};
use crate::codec::frame::Record;
use crate::codec::frame::tests::header_of;
use crate::codec::stream::Parser;
use crate::spec::table::encode::{self, Block};
use crate::spec::table::{BLOCK_MARKER, DeviationKind, Table, WireType};

fn read(log: &[u8]) -> Transcript<'_> {
    Transcript::of_parser(log, Parser::new(), [])
}

#[test]
fn each_writers_header_gives_the_dialect_and_sizes_in_the_table() {
    let table = Table::builtin();
    for writer in table.distinct_writers() {
        let layouts = table.layouts_of(writer);
        let declared = |tag| layouts.iter().find(|layout| layout.tag == tag);
        let dialect = Dialect::of(|tag| Some(declared(tag)?.declared_size.to_wire()));
        for layout in &layouts {
            let size = dialect.true_size(layout.tag, layout.declared_size.to_wire());
            assert_eq!(size, layout.size.to_wire(), "{} of {writer}", layout.name);
        }
        let is_false =
            |event| (table.deviation(DeviationKind::DeclaredSize, event, writer)).is_some();
        let is_shifted = ["ghc-7.8.1", "ghc-7.8.2", "eden-7.8.2"].contains(&&*writer.to_string());
        let eden_version = declared(23).filter(|_| writer.to_string().starts_with("eden"));
        let is_terminated = eden_version.is_some_and(|v| v.fields[0].wire == WireType::Cstr);
        for (rule, holds) in [
            (Rule::FalseThreadIdSize, is_false("CREATE_THREAD")),
            (Rule::FalseStartupSize, is_false("STARTUP")),
            (Rule::ShiftedStopStatus, is_shifted),
            (Rule::EdenTerminatedText, is_terminated),
        ] {
            assert_eq!(dialect.has(rule), holds, "{rule:?} of {writer}");
        }
    }
}

#[test]
fn a_broken_header_is_marked_where_it_breaks() {
    let mut log = header_of(&[(7, 2), (300, 5)]).to_bytes().unwrap();
    let end = log.len() - b"ete\0hetehdredatb".len();
    log[end + 2] = b'x';
    let Item::Error(error) = read(&log).items.remove(0) else {
        panic!("the header was accepted");
    };
    assert_eq!(error.offset, end as u64);
    assert!(error.notes.iter().any(|note| note.ends_with("of tag 7")));
}

#[test]
fn a_block_start_has_its_markers_values() {
    let writer = "ghc-9.6.6".parse().unwrap();
    let marker = Table::builtin().layout(BLOCK_MARKER, writer).unwrap();
    let (cap, start, end) = (3, 1000, 2000);
    let header = encode::header(std::slice::from_ref(&marker));
    let block = Block { cap, start, end }.marker(&marker, 0).unwrap();
    let log = [&header, &block, &encode::END_MARKER[..]].concat();

    // A live reader gets each record as soon as it is whole.
    let mut parser = Parser::new();
    for byte in &header {
        assert!(matches!(parser.next_record(), Ok(None)));
        parser.feed(&[*byte]);
    }
    assert!(matches!(parser.next_record(), Ok(Some(Record::Header(_)))));
    parser.feed(&log[header.len()..]);
    let Ok(Some(Record::BlockStart(found))) = parser.next_record() else {
        panic!("the marker is held back");
    };
    assert_eq!((found.cap(), found.size()), (Some(CapNo(3)), 24));
    assert_eq!((found.time(), found.end_time()), (Nanos(start), Nanos(end)));
}

#[test]
fn a_restarted_log_is_read_past_its_stray_marker() {
    let log = encode::Log::restarted(Table::builtin(), "ghc-9.0.2".parse().unwrap());
    let log = log.unwrap().finish().unwrap();
    let read = read(&log);
    assert!(matches!(
        read.items[..2],
        [Item::BlockStart(..), Item::Header(_)]
    ));
    assert_eq!(read.errors().count(), 0);
}

#[test]
fn a_block_that_chains_is_sound_though_its_times_go_back() {
    // Within the early events, there are bytes that read as a RUN_SPARK that is on time.
    let log = include_bytes!("../../../tests/defaults/well-formed-time-goes-back.eventlog");
    assert_eq!(read(log).summary(), "");
}
