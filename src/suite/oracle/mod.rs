//! What the fuzz targets assert. Not public API: only `fuzz/` and the tests use it.
//!
//! A new target takes an entry in the list below, a file in `fuzz/fuzz_targets/`, its lines in
//! `fuzz/Cargo.toml` and seeds in `fuzz/corpus/NAME/`. A test says which of them is missing.

mod any_bytes;
mod decoy;
mod describe;
mod header;
#[cfg(test)]
mod laws;
#[cfg(test)]
mod layouts;
#[cfg(test)]
mod parts;
mod payload_length;
mod refusals;
mod repair;
#[cfg(test)]
mod replay;
mod reports;
mod retimed;
mod roundtrip;
mod secret;
mod secret_log;
#[cfg(test)]
mod short_cuts;
mod text_form;
mod transcript;

use self::describe::{hex_dump, text};
use crate::mercury::oracle as deep;

/// One fuzz target.
pub struct Target {
    /// As `cargo fuzz run` takes it.
    pub name: &'static str,
    /// Panics if the code under test gets this input wrong.
    pub check: fn(&[u8]),
    /// Puts an input in words, for the report of a failure.
    pub describe: fn(&[u8]) -> String,
    /// The longest input worth trying.
    pub max_len: usize,
    /// A file in `fuzz/dictionaries/`.
    pub dictionary: Option<&'static str>,
}

macro_rules! targets {
    ($(#[doc = $doc:literal] $name:ident { $($fields:tt)* })*) => {
        $(
            #[doc = $doc]
            pub const fn $name() -> Target {
                Target { name: stringify!($name), $($fields)* }
            }
        )*

        #[cfg(test)]
        const ALL: &[Target] = &[$($name()),*];
    };
}

targets! {
    /// A valid log with one length fault.
    payload_length {
        check: payload_length::check,
        describe: payload_length::describe,
        max_len: 1024,
        dictionary: None,
    }
    /// A valid log, perhaps of a newer writer, is read and written again.
    roundtrip {
        check: roundtrip::check,
        describe: roundtrip::describe,
        max_len: 1024,
        dictionary: None,
    }
    /// A valid log with any times, and with payloads that look like events, has the same framing.
    retimed {
        check: retimed::check,
        describe: retimed::describe,
        max_len: 1024,
        dictionary: None,
    }
    /// Any bytes are read, shown, checked and written again.
    decode {
        check: any_bytes::decode,
        describe: hex_dump,
        max_len: 8192,
        dictionary: Some("eventlog.dict"),
    }
    /// Any bytes give the same result in any chunks.
    chunked {
        check: any_bytes::chunked,
        describe: hex_dump,
        max_len: 4096,
        dictionary: Some("eventlog.dict"),
    }
    /// Any bytes are a header for the parser exactly if they are one by the grammar.
    header {
        check: header::check,
        describe: hex_dump,
        max_len: 1024,
        dictionary: Some("eventlog.dict"),
    }
    /// Any bytes go to JSON Lines and back, and any text is encoded or refused.
    jsonl {
        check: text_form::check,
        describe: text,
        max_len: 4096,
        dictionary: Some("jsonl.dict"),
    }
    /// Any bytes are refused, or repaired to a log with no errors that a second repair leaves alone.
    repair {
        check: repair::check,
        describe: hex_dump,
        max_len: 4096,
        dictionary: Some("eventlog.dict"),
    }
    /// A log with a marked secret is damaged, and then redacted, checked and repaired.
    secret {
        check: secret::check,
        describe: secret::describe,
        max_len: 64,
        dictionary: None,
    }
    /// A valid deep profile with one wrong number, length or table size, or a cut.
    deep_length {
        check: deep::one_fault,
        describe: deep::describe_fault,
        max_len: 1024,
        dictionary: None,
    }
    /// Any bytes are checked, shown, explained, decoded and encoded as a deep profile.
    deep_decode {
        check: deep::any_bytes,
        describe: hex_dump,
        max_len: 2048,
        dictionary: None,
    }
    /// Any text is encoded as a deep profile that can be read, or refused.
    deep_jsonl {
        check: deep::any_text,
        describe: text,
        max_len: 4096,
        dictionary: None,
    }
    /// Any text as a report of `+RTS -s` gives the same result however it is saved.
    stats {
        check: reports::stats,
        describe: text,
        max_len: 4096,
        dictionary: Some("reports.dict"),
    }
    /// Any text as a text profile gives the same result however it is saved.
    prof_text {
        check: reports::prof_text,
        describe: text,
        max_len: 4096,
        dictionary: Some("reports.dict"),
    }
    /// Any text as a JSON profile gives the same result however it is saved.
    prof_json {
        check: reports::prof_json,
        describe: text,
        max_len: 4096,
        dictionary: Some("reports.dict"),
    }
    /// Any text as a `.hp` gives the same result however it is saved.
    heap_profile {
        check: reports::heap_profile,
        describe: text,
        max_len: 4096,
        dictionary: Some("reports.dict"),
    }
    /// Any bytes as a log give a call tree that holds each of their ticks once.
    call_tree {
        check: reports::call_tree,
        describe: hex_dump,
        max_len: 8192,
        dictionary: Some("eventlog.dict"),
    }
}
