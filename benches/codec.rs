//! The codec's throughput on real logs: `cargo bench`.

use std::hint::black_box;
use std::path::Path;

use criterion::{Criterion, Throughput};
use ghc_evlog::{Reader, Record, Writer};

/// Mostly fixed-size events, mostly stacks, mostly strings, and one with damage.
const LOGS: [&str; 4] = [
    "ghc-9.0.2/nonmoving",
    "ghc-9.0.2/negmut",
    "ghc-9.6.6/heap-hd",
    "damaged/ghc-9.10.3-lost-bytes",
];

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

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for name in LOGS {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("corpus/{name}.eventlog"));
        let log = std::fs::read(path).unwrap();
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
