//! The parts of the framing code that whole logs do not show from outside.

use std::io::{self, Read};

use super::transcript::{Item, Transcript};
use crate::dialect::{Dialect, IpeLength, Rule, VARIABLE};
use crate::event::{CapNo, Kind, Layout, Nanos};
use crate::frame::{Frame, Framing, HeaderFault, HeaderParser, Marker, Miss};
use crate::table::encode::{self, Block};
use crate::table::{BLOCK_MARKER, DeviationKind, Table, WireType};
use crate::{Code, Declaration, Header, Parser, Reader, Record, limits};

fn header_of(sizes: &[(u16, u16)]) -> Header {
    let declare = |&(tag, size): &(u16, u16)| Declaration::new(tag, Some(size), "abc");
    Header::new(sizes.iter().map(declare).collect())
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
fn a_later_writer_may_grow_an_event_to_a_size_that_once_was_false() {
    let dialect = Framing::new(&header_of(&[(0, 8), (9, 2), (25, 6)])).dialect();
    assert_eq!(dialect, Dialect::default());
}

#[test]
fn a_header_knows_its_sizes_and_where_its_declarations_are() {
    let header = header_of(&[(7, 2), (300, 5)]);
    assert_eq!(header.sizes(), [(7, 2), (300, 5)]);
    let bytes = header.to_bytes().unwrap();
    let starts = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"etb\0"));
    let located = header
        .located()
        .map(|(at, declaration)| (at, declaration.tag));
    assert!(located.eq(starts.zip([7, 300])));
    assert_eq!(Framing::new(&header).tag_of(Kind::Unknown), None);
}

#[test]
fn a_header_may_reach_its_limit_and_no_more() {
    // Its first description starts after 20 bytes.
    for (excess, code) in [(0, Code::TRUNCATED_HEADER), (1, Code::OVERSIZED_HEADER)] {
        let length = (limits::HEADER_SIZE - 20 + excess) as u32;
        let log = [&b"hdrbhetbetb\0\0\0\0\0"[..], &length.to_be_bytes()].concat();
        let error = Reader::new(&log[..]).next_record().unwrap_err();
        assert_eq!(error.code(), Some(code));
    }
}

#[test]
fn a_broken_header_is_marked_where_it_breaks() {
    let mut log = header_of(&[(7, 2), (300, 5)]).to_bytes().unwrap();
    let end = log.len() - b"ete\0hetehdredatb".len();
    log[end + 2] = b'x';
    let Item::Error(error) = Transcript::of(&log).0.remove(0) else {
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
fn a_long_stream_is_read_in_large_pieces_and_little_memory() {
    struct Counted<'a>(&'a [u8], usize);

    impl Read for Counted<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.1 += 1;
            self.0.read(buffer)
        }
    }

    let mut log = header_of(&[(300, 990)]).to_bytes().unwrap();
    for time in 1..=4000_u64 {
        log.extend([&300_u16.to_be_bytes()[..], &time.to_be_bytes(), &[1; 990]].concat());
    }
    let (mut source, mut events) = (Counted(&log, 0), 0);
    let used = allocation_counter::measure(|| {
        let mut reader = Reader::new(&mut source);
        while let Ok(Some(record)) = reader.next_record() {
            events += usize::from(matches!(record, Record::Event(_)));
        }
    });
    assert_eq!(events, 4000);
    assert!(used.bytes_max < 600_000, "{used:?}");
    assert!(source.1 < 45, "{} reads", source.1);
}

#[test]
fn a_wrong_length_is_written_only_where_there_is_a_length() {
    let mut writer = crate::Writer::new(Vec::new());
    writer.write_header(&header_of(&[(300, 2)])).unwrap();
    let mut write = |payload, length_error| {
        let head = crate::frame::Head { tag: 300, time: 1 };
        let event = crate::stream::RawEvent {
            head,
            payload,
            length_error,
        };
        writer.write_raw(None, event).is_ok()
    };
    assert_eq!(
        [write(b"ab", 0), write(b"ab", 1), write(b"abc", 0)],
        [true, false, false]
    );
}

#[test]
fn a_frame_says_where_its_fields_end_and_what_a_cut_one_needs() {
    let sizes = [(0, 6), (164, VARIABLE), (169, VARIABLE)];
    let framing = Framing::new(&header_of(&sizes));
    let frame = |tag: u8, rest: &[u8]| {
        let bytes = [&[0, tag], &[1; 8][..], rest].concat();
        framing.frame(&bytes, IpeLength::OneTooLarge)
    };
    let shape = |frame: Frame| (frame.is_variable(), frame.has_slack(), frame.fields_end);

    // CREATE_THREAD grown by two bytes, and HEAP_PROF_SAMPLE_STRING without and with a surplus.
    assert_eq!(shape(frame(0, &[1; 6]).unwrap()), (false, false, 14));
    let sample = |length, label: &[u8]| frame(164, &[&[0, length], &[1; 9][..], label].concat());
    assert_eq!(shape(sample(11, b"a\0").unwrap()), (true, false, 23));
    assert_eq!(shape(sample(12, b"a\0b").unwrap()), (true, true, 23));
    assert!(
        matches!(sample(11, b"ab"), Err(Miss::TooShort { frame, .. }) if frame.fields_end == 21)
    );

    // An IPE event may be whole one byte before its length says, unless that is 0.
    assert!(matches!(
        frame(169, &[0, 20]),
        Err(Miss::Cut { needed: 31 })
    ));
    assert!(matches!(frame(169, &[0, 0]), Err(Miss::TooShort { .. })));
    let fixed = Framing::new(&header_of(&[(169, 15)]));
    let ipe = [&[0, 169][..], &[1; 16], &[0; 7]].concat();
    assert_eq!(fixed.frame(&ipe, IpeLength::OneTooLarge).unwrap().len, 25);
}

#[test]
fn a_marker_spans_its_own_times() {
    let (time, end_time, size, cap) = (10, 20, 24, None);
    let marker = Marker {
        time,
        end_time,
        size,
        cap,
    };
    assert_eq!(
        [9, 10, 20, 21].map(|time| marker.spans(time)),
        [false, true, true, false]
    );
}

#[test]
fn the_header_parser_says_how_far_it_got_and_which_byte_is_wrong() {
    let mut bytes = header_of(&[(7, 2), (300, 5)]).to_bytes().unwrap();
    // The magic takes 8 bytes, and each declaration 23.
    bytes[31 + 2] = b'x';
    let mut parser = HeaderParser::default();
    let (expected, at) = (&b"etb\0"[..], 31..34);
    assert_eq!(
        parser.parse(&bytes),
        Err(HeaderFault::Unexpected { expected, at })
    );
    assert_eq!(parser.parsed(), 31);
}

#[test]
fn a_restarted_log_is_read_past_its_stray_marker() {
    let log = encode::Log::restarted(Table::builtin(), "ghc-9.0.2".parse().unwrap());
    let read = Transcript::of(&log.unwrap().finish().unwrap());
    assert!(matches!(
        read.0[..2],
        [Item::BlockStart { .. }, Item::Header(_)]
    ));
    assert_eq!(read.errors().count(), 0);
}

#[test]
fn an_event_shows_its_fields_and_knows_their_places() {
    let header = header_of(&[(4, 6)]).to_bytes().unwrap();
    let log = [
        &header[..],
        &[0, 4],
        &[1; 8],
        &[0, 0, 0, 77, 0, 2],
        &[0xff; 2],
    ]
    .concat();
    let mut reader = Reader::new(&log[..]);
    reader.next_record().unwrap();
    let Ok(Some(Record::Event(event))) = reader.next_record() else {
        panic!("MIGRATE_THREAD is lost");
    };
    assert!(
        event
            .spans()
            .map(|span| event.place_of(&span))
            .eq([10..14, 14..16])
    );
    assert!(format!("{event:?}").contains("77"));
}

#[test]
fn a_flush_writes_all_but_a_block_that_the_caller_has_to_end() {
    let log = include_bytes!("../../corpus/ghc-9.6.6/caps.eventlog");
    let file = tempfile::tempfile().unwrap();
    let (mut reader, mut writer) = (Reader::new(&log[..]), crate::Writer::new(&file));
    let mut open = None;
    while let Some(record) = reader.next_record().unwrap() {
        match record {
            Record::BlockStart(start) => open = Some(start.offset()),
            Record::BlockEnd(_) => open = None,
            _ => {}
        }
        writer.write_record(&record).unwrap();
        writer.flush().unwrap();
        assert_eq!(
            file.metadata().unwrap().len(),
            open.unwrap_or(reader.offset())
        );
    }
}

#[test]
fn the_public_types_can_be_shared_between_threads_and_codes_matched() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let error = shared(shared(Reader::new(&b""[..])).next_record().unwrap_err());
    assert!(matches!(error.code(), Some(Code::EMPTY_FILE)));
    assert_eq!(io::Error::from(error).kind(), io::ErrorKind::InvalidData);
    let unknown = crate::event::Unknown::new(300, b"");
    let refusal = shared(crate::Writer::new(Vec::new())).write_event(Nanos(1), None, unknown);
    assert_eq!(
        io::Error::from(shared(refusal.unwrap_err())).kind(),
        io::ErrorKind::InvalidInput
    );
}

#[test]
fn a_block_that_chains_is_sound_though_its_times_go_back() {
    // Within the early events, there are bytes that read as a RUN_SPARK that is on time.
    let log = include_bytes!("../../fuzz/corpus/decode/regression-time-goes-back-in-a-sound-block");
    assert_eq!(Transcript::of(log).summary(), "");
}

#[test]
fn the_layouts_of_a_tag_come_largest_first() {
    // The first that fits is taken.
    for (index, layout) in Layout::all().enumerate() {
        let rivals = Layout::all().skip(index + 1);
        for later in rivals.filter(|other| (other.tag, other.rule) == (layout.tag, layout.rule)) {
            assert!(later.size() < layout.size(), "tag {}", layout.tag);
        }
    }
}

#[test]
fn most_events_of_a_real_log_take_the_fast_path() {
    for log in [
        &include_bytes!("../../corpus/ghc-9.6.6/caps.eventlog")[..],
        include_bytes!("../../corpus/ghc-9.6.6/heap-hc.eventlog"),
    ] {
        let (mut reader, mut plain, mut records) = (Reader::new(log), 0, 0);
        while reader.next_record().unwrap().is_some() {
            records += 1;
            reader.plain_events().take_while(|_| {
                plain += 1;
                true
            });
        }
        assert!(plain > 2 * records, "{plain} against {records}");
    }
}

#[test]
fn a_read_lands_on_a_cache_line_once_there_is_room() {
    struct Watched<'a>(&'a [u8], Vec<usize>);

    impl Read for Watched<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.1.push(buffer.as_ptr().addr() % 64);
            self.0.read(buffer)
        }
    }

    let mut log = header_of(&[(1, 4)]).to_bytes().unwrap();
    // With no pause, so that the parser need not look ahead.
    for time in 1..200_000_u64 {
        log.extend([&[0, 1][..], &time.to_be_bytes(), &[1; 4]].concat());
    }
    let mut source = Watched(&log, Vec::new());
    assert!(Reader::new(&mut source).for_each_event(|_| {}).is_err());
    // The buffer may move while it grows.
    assert_eq!(source.1[16..24], [0; 8]);
}
