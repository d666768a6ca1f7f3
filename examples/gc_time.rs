//! Prints how long each capability spent in garbage collection.
//!
//!     cargo run --example gc_time -- program.eventlog

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::time::Duration;

use ghc_evlog::event::{CapNo, Nanos, Payload};
use ghc_evlog::{Reader, Record};

#[derive(Default)]
struct Collections {
    started: Option<Nanos>,
    count: u64,
    time: Duration,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: gc_time LOG")?;
    report(File::open(path)?, io::stdout())
}

fn report(log: impl Read, mut out: impl Write) -> Result<(), Box<dyn Error>> {
    let mut caps = BTreeMap::<CapNo, Collections>::new();
    let mut reader = Reader::new(log);
    while let Some(record) = reader.next_record()? {
        let Record::Event(event) = record else {
            continue;
        };
        // The blocks of different capabilities are interleaved, so each has its own state.
        match (event.cap(), event.payload()) {
            (Some(cap), Payload::GcStart(_)) => {
                caps.entry(cap).or_default().started = Some(event.time());
            }
            (Some(cap), Payload::GcEnd(_)) => {
                let collections = caps.entry(cap).or_default();
                if let Some(Nanos(start)) = collections.started.take() {
                    collections.count += 1;
                    collections.time += Duration::from_nanos(event.time().0.saturating_sub(start));
                }
            }
            _ => {}
        }
    }
    for (cap, Collections { count, time, .. }) in caps {
        writeln!(out, "cap {cap}: {count} collections, {time:?}")?;
    }
    Ok(())
}
