//! What the reader and the writer promise beyond the records themselves.

use std::cell::Cell;
use std::io::{self, Read, Write};

use super::encode::RawEvent;
use super::{Reader, Writer};
use crate::codec::dialect::VARIABLE;
use crate::codec::event::*;
use crate::codec::frame::tests::header_of;
use crate::codec::frame::{Declaration, Head, Header, Marker, OwnedEvent, Record};
use crate::io::limits;
use crate::report::Code;

struct Counter<'a>(&'a Cell<u64>);

impl Write for Counter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set(self.0.get() + bytes.len() as u64);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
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
    let mut writer = Writer::new(Vec::new());
    writer.write_header(&header_of(&[(300, 2)])).unwrap();
    let mut write = |payload, length_error| {
        let head = Head { tag: 300, time: 1 };
        let event = RawEvent {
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
    assert!(format!("{:?}", OwnedEvent::from(event)).contains("77"));
}

#[test]
fn a_flush_writes_all_but_a_block_that_the_caller_has_to_end() {
    let log = include_bytes!("../../../corpus/ghc-9.6.6/caps.eventlog");
    let written = Cell::new(0);
    let (mut reader, mut writer) = (Reader::new(&log[..]), Writer::new(Counter(&written)));
    let mut open = None;
    while let Some(record) = reader.next_record().unwrap() {
        match record {
            Record::BlockStart(start) => open = Some(start.offset()),
            Record::BlockEnd(_) => open = None,
            _ => {}
        }
        writer.write_record(&record).unwrap();
        writer.flush().unwrap();
        assert_eq!(written.get(), open.unwrap_or(reader.offset()));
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
    let unknown = Unknown::new(300, b"");
    let refusal = shared(Writer::new(Vec::new())).write_event(Nanos(1), None, unknown);
    assert_eq!(
        io::Error::from(shared(refusal.unwrap_err())).kind(),
        io::ErrorKind::InvalidInput
    );
}

#[test]
fn most_events_of_a_real_log_take_the_fast_path() {
    for log in [
        &include_bytes!("../../../corpus/ghc-9.6.6/caps.eventlog")[..],
        include_bytes!("../../../corpus/ghc-9.6.6/heap-hc.eventlog"),
    ] {
        let (mut reader, mut plain, mut records) = (Reader::new(log), 0, 0);
        while reader.next_record().unwrap().is_some() {
            records += 1;
            reader.plain_events().take_while(|_| {
                plain += 1;
                true
            });
        }
        assert!(plain > records, "{plain} against {records}");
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

#[test]
fn an_event_that_overfills_a_held_block_leaves_no_trace() {
    let written = Cell::new(0);
    let mut writer = Writer::new(Counter(&written));
    writer
        .write_header(&header_of(&[(18, 14), (19, VARIABLE)]))
        .unwrap();
    let start = writer.offset();
    let marker = Marker {
        time: 1,
        size: 0,
        end_time: 2,
        cap: None,
    };
    writer.start_block(marker, &[], false).unwrap();
    let text = "x".repeat(50_000 - 12);
    let mut write = |text: &str| writer.write_event(Nanos(1), None, UserMsg::new(text.into()));
    let fitting = (limits::BUFFERED_BLOCK - 24) / 50_000;
    (0..fitting).for_each(|_| write(&text).unwrap());
    assert!(
        write(&text)
            .unwrap_err()
            .to_string()
            .contains("over 32 MiB")
    );
    let room = limits::BUFFERED_BLOCK - 24 - fitting * 50_000 - 12;
    write(&text[..room + 1]).unwrap_err();
    write(&text[..room]).unwrap();
    writer.finish().unwrap();
    assert_eq!(written.get() - start, limits::BUFFERED_BLOCK as u64);
}

#[test]
fn the_writer_takes_the_longest_header_that_the_parser_does() {
    // The limit is on where the last extension ends.
    let write = |excess| {
        let description = vec![b'x'; limits::HEADER_SIZE - 24 + excess];
        let mut writer = Writer::new(Vec::new());
        let written =
            writer.write_header(&Header::new(vec![Declaration::new(0, None, description)]));
        written.map(|()| writer.finish().unwrap())
    };
    assert!(Reader::new(&write(0).unwrap()[..]).next_record().is_ok());
    assert_eq!(
        write(1).unwrap_err().to_string(),
        "the header is longer than 4 MiB"
    );
}

#[test]
fn a_refusal_says_why() {
    let long = "x".repeat(1 << 16);
    let stop = StopThread::new(ThreadId(1), StopStatus::THREAD_FINISHED);
    let band = HeapProfSampleString::new(0, ByteCount(0), "a\0b".into());
    let cases: [(Payload<'_>, _, _); 7] = [
        (
            RunThread::new(ThreadId(1 << 32)).into(),
            Some("thread"),
            "does not fit in 32 bits",
        ),
        (stop.into(), Some("info"), "is missing"),
        (band.into(), Some("label"), "holds a NUL"),
        (
            UserMsg::new(long.as_str().into()).into(),
            None,
            "65536 bytes, and at most 65535 fit",
        ),
        (
            Unknown::new(300, b"abc").into(),
            None,
            "3 bytes, but the header declares 2",
        ),
        (
            Unknown::new(300, long.as_bytes()).into(),
            None,
            "but the header declares 2",
        ),
        (GcStart::new().into(), None, "does not declare GC_START"),
    ];
    let mut writer = Writer::new(Vec::new());
    let sizes = [(1, 4), (2, 10), (19, VARIABLE), (164, VARIABLE), (300, 2)];
    writer.write_header(&header_of(&sizes)).unwrap();
    for (payload, field, words) in cases {
        let error = writer.write_event(Nanos(1), None, payload).unwrap_err();
        assert!(
            error.field() == field && error.to_string().contains(words),
            "{error}"
        );
    }
    for len in [0, 0xffff] {
        let mut event = RawEvent::new(19, 1, &long.as_bytes()[..len]);
        event.length_error = if len == 0 { -1 } else { 1 };
        let error = writer.write_raw(None, event).unwrap_err();
        assert!(
            error.to_string().contains("no length that can be wrong"),
            "{error}"
        );
    }
}

#[test]
fn short_events_are_gathered_before_they_are_written() {
    let written = Cell::new(0);
    let mut writer = Writer::new(Counter(&written));
    writer.write_header(&header_of(&[(9, 0)])).unwrap();
    writer.write_event(Nanos(1), None, GcStart::new()).unwrap();
    assert_eq!(written.get(), 0);
}

#[test]
fn an_event_can_be_written_as_unknown_though_its_tag_is_known() {
    let log = |write: &dyn Fn(&mut Writer<Vec<u8>>) -> bool| {
        let mut writer = Writer::new(Vec::new());
        writer
            .write_header(&header_of(&[(1, 4), (18, 14), (163, VARIABLE)]))
            .unwrap();
        write(&mut writer).then(|| writer.finish().unwrap())
    };
    let (time, cap) = (Nanos(5), Some(CapNo(0)));
    let typed = log(&|log| {
        log.write_event(time, cap, RunThread::new(ThreadId(7)))
            .is_ok()
    });
    let raw = |tag, bytes| log(&|log| log.write_event(time, cap, Unknown::new(tag, bytes)).is_ok());
    assert_eq!(raw(1, &[0, 0, 0, 7]).unwrap(), typed.unwrap());
    assert_eq!([raw(18, &[0; 14]), raw(163, &[0])], [None, None]);
}
