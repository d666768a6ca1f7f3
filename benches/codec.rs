//! The codec's throughput on real logs: `cargo bench`.

use std::hint::black_box;
use std::path::Path;

use criterion::{Criterion, Throughput};
use ghc_evlog::event::Nanos;
use ghc_evlog::{Reader, Record, Writer};

/// Mostly fixed-size events, mostly stacks, and mostly strings.
const LENGTHENED: [&str; 3] = [
    "ghc-9.0.2/nonmoving",
    "ghc-9.0.2/negmut",
    "ghc-9.6.6/heap-hd",
];
/// One for the cost of starting, and one for that of recovery.
const AS_THEY_ARE: [&str; 2] = ["ghc-9.6.6/caps", "damaged/ghc-9.10.3-lost-bytes"];

type Pass = fn(&[u8]);

fn each_record(log: &[u8], mut visit: impl FnMut(Record<'_>)) {
    let mut reader = Reader::new(log);
    while let Some(record) = reader.next_record().transpose() {
        record.into_iter().for_each(&mut visit);
    }
}

fn decode(log: &[u8]) {
    each_record(log, |record| {
        if let Record::Event(event) = record {
            black_box(&event.payload());
        }
    });
}

fn visit_fields(log: &[u8]) {
    each_record(log, |record| {
        if let Record::Event(event) = record {
            event.fields().for_each(|field| _ = black_box(field));
        }
    });
}

fn copy(log: &[u8]) {
    let mut writer = Writer::new(std::io::sink());
    each_record(log, |record| writer.write_record(&record).unwrap());
    writer.finish().unwrap();
}

fn encode_typed(log: &[u8]) {
    let mut writer = Writer::new(std::io::sink());
    each_record(log, |record| match record {
        Record::Event(event) => writer
            .write_event(event.time(), event.cap(), event.payload())
            .unwrap(),
        other => writer.write_record(&other).unwrap(),
    });
    writer.finish().unwrap();
}

fn read(name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("corpus/{name}.eventlog"));
    std::fs::read(path).unwrap()
}

/// The log's events a hundred times over, each time later, so that they outweigh its header.
fn lengthened(log: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new());
    let mut latest = 0;
    for round in 0..100 {
        let start = latest;
        each_record(log, |record| match record {
            Record::Header(header) if round == 0 => writer.write_header(header).unwrap(),
            Record::Event(event) => {
                let time = Nanos(start + event.time().0);
                latest = latest.max(time.0);
                writer
                    .write_event(time, event.cap(), event.payload())
                    .unwrap();
            }
            _ => {}
        });
    }
    writer.write_end().unwrap();
    writer.finish().unwrap()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let long = LENGTHENED.map(|name| (name, lengthened(&read(name))));
    let short = AS_THEY_ARE.map(|name| (name, read(name)));
    for (name, log) in long.into_iter().chain(short) {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(log.len() as u64));
        let passes: [(&str, Pass); 4] = [
            ("decode", decode),
            ("visit fields", visit_fields),
            ("copy", copy),
            ("encode typed", encode_typed),
        ];
        for (pass, run) in passes {
            group.bench_function(pass, |bencher| bencher.iter(|| run(black_box(&log))));
        }
    }
    criterion.final_summary();
}
