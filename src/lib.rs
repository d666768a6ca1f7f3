//! A lossless, streaming codec for the binary eventlog that GHC's runtime writes under `+RTS -l`.
//! It covers every GHC since 2009, Eden, the perf bridge and Mercury.
//!
//! | To | Use |
//! |---|---|
//! | Read a file or a pipe | [`Reader`] |
//! | Read chunks as they arrive, as from an asynchronous socket | [`Parser`] |
//! | Get at an event's fields | [`Event::payload`] and the types in [`event`], or [`Event::fields`] |
//! | Keep an event, or send it to another thread | [`OwnedEvent`] |
//! | Read in order of time | `Reader::for_each_event_by_time` |
//! | Write, filter or rewrite a log | [`Writer`], and `Header::of_writer` to start from nothing |
//! | Find a log's faults, or save what is left of it | `check` and `repair` |
//!
//! # Reading
//!
//! A log is a [`Header`], blocks of [`Event`]s and an end marker, and each is a [`Record`]. A block
//! holds what one capability buffered, so events do not come in order of time. Records borrow from
//! the reader, whose memory does not grow with the log. It does not unpack compressed files.
//!
//! ```
//! use ghc_evlog::event::Payload;
//! use ghc_evlog::{Reader, Record};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog");
//! let mut reader = Reader::new(std::fs::File::open(path)?);
//! let mut labels = Vec::new();
//! while let Some(record) = reader.next_record()? {
//!     if let Record::Event(event) = record
//!         && let Payload::ThreadLabel(named) = event.payload()
//!     {
//!         labels.push(format!("thread {} is {}", named.thread, named.label));
//!     }
//! }
//! assert!(labels.contains(&"thread 3 is TimerManager".to_owned()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Damage
//!
//! A program that is killed leaves a log without an end, and some runtimes write one event into
//! the middle of another. `?` stops at the first such [`Error`]. To read all that can be trusted,
//! ask for the next record instead; a [strict](Reader::strict) reader then has none. No input makes the reader panic.
//!
//! ```
//! use ghc_evlog::{Code, Reader, Record};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog");
//! let log = std::fs::read(path)?;
//! let mut reader = Reader::new(&log[..log.len() - 2]);
//! let (mut events, mut damage) = (0, Vec::new());
//! while let Some(result) = reader.next_record().transpose() {
//!     match result {
//!         Ok(Record::Event(_)) => events += 1,
//!         Ok(_) => {}
//!         Err(error) => match error.code() {
//!             Some(code) => damage.push(code),
//!             None => return Err(error.into()), // The input could not be read.
//!         },
//!     }
//! }
//! assert!(events > 0);
//! assert_eq!(damage, [Code::MISSING_END]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Writing
//!
//! Records that are written back give the same bytes, unknown events and damage included. Leave
//! some out, or put others in their place, and the [`Writer`] keeps every size right.
//!
//! ```
//! use ghc_evlog::event::Payload;
//! use ghc_evlog::{Reader, Record, Writer};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog");
//! let mut reader = Reader::new(std::fs::File::open(path)?);
//! let mut writer = Writer::new(Vec::new());
//! while let Some(record) = reader.next_record()? {
//!     if let Record::Event(event) = record
//!         && let Payload::ThreadLabel(mut named) = event.payload()
//!     {
//!         named.label = "a secret".into();
//!         writer.write_event(event.time(), event.cap(), named)?;
//!     } else {
//!         writer.write_record(&record)?;
//!     }
//! }
//! let log = writer.finish()?;
//! assert!(!log.windows(12).any(|bytes| bytes == b"TimerManager"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/` has three whole programs.
//!
//! # Features
//!
//! With `default-features = false` the crate is the codec alone, with no dependencies.
//!
//! | Feature | Adds |
//! |---|---|
//! | `generate` | The module `generate`: valid logs and length faults with their expected events, to test or fuzz a reader |
//! | `cli` (default) | The `evlog` command; `check`, `repair`, time order and `Header::of_writer`; and `generate` |
//! | `pin-source` (default) | `evlog pin --source`, which builds a C parser |
//!
//! # Compatibility
//!
//! New events and new fields are no breaking change. So a `match` on [`Record`] or
//! [`Payload`](event::Payload) needs a `_` arm, and an event is made with its `new`.

mod codec;
mod io;
mod report;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod mercury;
#[cfg(feature = "cli")]
mod pin;
#[cfg(feature = "cli")]
mod profile;
#[cfg(feature = "generate")]
mod spec;
#[cfg(any(feature = "cli", feature = "oracles"))]
mod suite;
#[cfg(feature = "cli")]
mod tools;

#[cfg(all(feature = "cli", not(fuzzing)))]
#[doc(hidden)]
pub fn evlog_main() -> std::process::ExitCode {
    cli::main()
}
// A fuzz build checks the commands but makes no code for them, which halves its time.
#[cfg(all(feature = "cli", fuzzing))]
const _: fn() -> std::process::ExitCode = cli::main;
pub use codec::error::Error;
pub use codec::event;
pub use codec::frame::{
    BlockEnd, BlockStart, Declaration, End, Event, Header, OwnedEvent, Record, Undecodable,
};
pub use codec::stream::{Parser, Reader, WriteError, Writer};
pub use report::{Code, Finding, Severity};
#[cfg(feature = "generate")]
pub use spec::generate;
#[cfg(any(feature = "oracles", all(test, feature = "cli")))]
#[doc(hidden)]
pub use suite::oracle;
#[cfg(feature = "cli")]
pub use {
    tools::check::{Checked, check},
    tools::repair::{Change, Repaired, repair},
};
