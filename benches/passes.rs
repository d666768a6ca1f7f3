//! Single passes over a log, for `benches/compare.py` to time as whole processes.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::io::Read;

use ghc_evlog::{Event, Reader, Record};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let events = match &arguments[..] {
        [pass, path] if pass == "decode" => decode(path)?,
        [pass, path] if pass == "records" => records(path)?,
        [pass, path] if pass == "frame" => frame(path)?,
        _ => return Err("usage: passes decode|records|frame LOG".into()),
    };
    println!("{events}");
    Ok(())
}

/// Decodes every field into its type.
#[inline(always)]
fn consume(event: &Event<'_>) {
    black_box((event.time(), event.cap()));
    black_box(&event.payload());
}

/// A fold over the typed events.
fn decode(path: &str) -> Result<u64, Box<dyn Error>> {
    let mut events = 0;
    Reader::new(File::open(path)?).for_each_event(|event| {
        consume(&event);
        events += 1;
    })?;
    Ok(events)
}

/// The same, asking for one record at a time.
fn records(path: &str) -> Result<u64, Box<dyn Error>> {
    let mut reader = Reader::new(File::open(path)?);
    let mut events = 0;
    while let Some(record) = reader.next_record()? {
        if let Record::Event(event) = record {
            consume(&event);
            events += 1;
        }
    }
    Ok(events)
}

/// Steps from event to event by the header's sizes and checks nothing: the limit for one core.
fn frame(path: &str) -> Result<u64, Box<dyn Error>> {
    const VARIABLE: usize = 0xffff;
    const BLOCK_MARKER: usize = 18;
    let mut reader = Reader::new(File::open(path)?);
    let Some(Record::Header(header)) = reader.next_record()? else {
        return Err("no header".into());
    };
    let mut sizes = vec![0; 1 << 16];
    for declaration in &header.declarations {
        sizes[usize::from(declaration.tag)] = declaration.size.map_or(VARIABLE, usize::from);
    }

    let mut file = File::open(path)?;
    let mut buffer = vec![0; 256 * 1024];
    let (mut at, mut filled, mut events) = (usize::try_from(reader.offset())?, 0, 0);
    loop {
        let kept = filled.min(at)..filled;
        buffer.copy_within(kept.clone(), 0);
        at -= kept.start;
        filled = match file.read(&mut buffer[kept.len()..])? {
            0 => return Ok(events),
            count => kept.len() + count,
        };
        // A last event of under twelve bytes has the end marker after it.
        while let Some(head) = buffer[..filled].get(at..at + 12) {
            let tag = usize::from(u16::from_be_bytes([head[0], head[1]]));
            events += u64::from(tag != BLOCK_MARKER);
            at += match sizes[tag] {
                VARIABLE => 12 + usize::from(u16::from_be_bytes([head[10], head[11]])),
                size => 10 + size,
            };
        }
    }
}
