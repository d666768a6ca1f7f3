//! Copies a log from standard input to standard output, without the named events.
//!
//!     cargo run --example drop_events -- PROGRAM_ARGS USER_MSG < big.eventlog > small.eventlog

use std::error::Error;
use std::io::{self, Read, Write};

use ghc_evlog::{Reader, Record, Writer};

fn main() -> Result<(), Box<dyn Error>> {
    let names: Vec<String> = std::env::args().skip(1).collect();
    copy_without(&names, io::stdin(), io::stdout())
}

fn copy_without(names: &[String], log: impl Read, out: impl Write) -> Result<(), Box<dyn Error>> {
    let mut reader = Reader::new(log);
    let mut writer = Writer::new(out);
    while let Some(record) = reader.next_record()? {
        match record {
            Record::Event(event) if names.iter().any(|name| name == event.name()) => {}
            // The writer works out the size of each block anew.
            _ => writer.write_record(&record)?,
        }
    }
    writer.finish()?;
    Ok(())
}
