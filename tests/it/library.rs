//! The library's functions agree with the commands.

use std::io::ErrorKind;

use ghc_evlog::{Code, Header, OwnedEvent, Reader};

use crate::support::{corpus, errors, read, run};

fn in_file_order(log: &[u8]) -> Vec<OwnedEvent> {
    let (mut reader, mut events) = (Reader::new(log), Vec::new());
    while reader
        .for_each_event(|event| events.push(event.into()))
        .is_err()
    {}
    events
}

#[test]
fn time_order_is_a_stable_sort_of_each_log() {
    let logs = [
        "ghc-9.6.6/heap-hi",
        "ghc-8.2.2/sched",
        "damaged/ghc-9.10.3-lost-bytes",
    ];
    let logs = logs.map(|name| read(corpus(&format!("{name}.eventlog"))));
    let stream = logs.concat();
    let mut wanted = in_file_order(&stream);
    let ends = [logs[0].len(), logs[0].len() + logs[1].len()].map(|end| end as u64);
    wanted.sort_by_key(|owned| {
        let event = owned.as_event();
        (ends.map(|end| event.offset() >= end), event.time())
    });
    let mut found = Vec::new();
    let result = Reader::new(&stream[..])
        .for_each_event_by_time(|event| found.push(OwnedEvent::from(event)));
    assert!(format!("{found:?}") == format!("{wanted:?}"));
    assert!(result.unwrap_err().offset() > ends[1]);
}

#[test]
fn a_strict_reader_stops_at_the_first_damage() {
    let log = read(corpus("damaged/ghc-9.10.3-lost-bytes.eventlog"));
    let damage = errors(&log).1[0].1;
    let all = in_file_order(&log);
    let before = all.partition_point(|event| event.as_event().offset() < damage);
    let (mut reader, mut count) = (Reader::new(&log[..]).strict(), 0);
    let error = reader.for_each_event(|_| count += 1).unwrap_err();
    reader.for_each_event(|_| count += 1).unwrap();
    assert!(before < all.len());
    assert_eq!((error.offset(), count), (damage, before));
}

#[test]
fn repair_writes_what_the_command_does_or_nothing() {
    let log = read(corpus("damaged/ghc-9.6.6-splice-in-payload.eventlog"));
    let mut saved = Vec::new();
    let repaired = ghc_evlog::repair(&log[..], &mut saved).unwrap();
    assert!(saved == run("repair - -o -", &log).stdout);
    assert_eq!((repaired.events(), repaired.bytes_lost()), (1350, 0));
    assert_eq!(repaired.changes()[0].finding().code(), Code::SPLICED_EVENT);

    saved.clear();
    let refusal = ghc_evlog::repair(&log[4000..], &mut saved).unwrap_err();
    assert_eq!((refusal.kind(), saved.len()), (ErrorKind::InvalidData, 0));
}

#[test]
fn a_named_header_is_that_of_the_real_runtime() {
    for writer in ["ghc-8.2.2", "ghc-9.6.6", "ghc-9.10.3"] {
        let log = read(corpus(&format!("{writer}/sched.eventlog")));
        let mut written = ghc_evlog::Writer::new(Vec::new());
        written
            .write_header(&Header::of_writer(writer).unwrap())
            .unwrap();
        assert!(log.starts_with(&written.finish().unwrap()), "{writer}");
    }
    assert_eq!(Header::of_writer("ghc-6.4.2"), None);
}
