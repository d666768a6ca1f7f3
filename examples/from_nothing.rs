//! Writes a log from nothing, reads it in order of time, and checks it.
//!
//!     cargo run --example from_nothing

use std::error::Error;

use ghc_evlog::event::{CapNo, Nanos, Payload, UserMsg};
use ghc_evlog::{Header, Reader, Writer};

fn main() -> Result<(), Box<dyn Error>> {
    let mut writer = Writer::new(Vec::new());
    writer.write_header(&Header::of_writer("ghc-9.6.6").ok_or("no such writer")?)?;
    // As in a real log, each capability's events lie together.
    for (cap, time, text) in [(0, 100, "one"), (0, 300, "three"), (1, 200, "two")] {
        writer.write_event(Nanos(time), Some(CapNo(cap)), UserMsg::new(text.into()))?;
    }
    writer.write_end()?;
    let log = writer.finish()?;

    let mut messages = Vec::new();
    Reader::new(&log[..]).for_each_event_by_time(|event| {
        if let Payload::UserMsg(user) = event.payload() {
            messages.push(user.message.to_string());
        }
    })?;

    let checked = ghc_evlog::check(&log[..])?;
    assert_eq!(checked.findings().count(), 0);
    println!("{} sound events: {messages:?}", checked.events());
    Ok(())
}
