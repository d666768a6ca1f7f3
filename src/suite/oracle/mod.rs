//! What the fuzz targets assert. Not public API: only `fuzz/` and the tests use it.
//!
//! A new target takes an entry in the list below, a file in `fuzz/fuzz_targets/`, its lines in
//! `fuzz/Cargo.toml` and seeds in `fuzz/corpus/NAME/`. A test says which of them is missing.

mod ambiguity;
mod any_bytes;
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
mod support;
mod text_form;
mod transcript;

use self::Input::{Choices, DeepJsonl, DeepProfile, Jsonl, Log, Report};
use self::support::{escaped_lines, hex_dump};
use crate::mercury::oracle as deep;

/// One fuzz target.
pub struct Target {
    /// As `cargo fuzz run` takes it.
    name: &'static str,
    /// The longest input worth trying.
    pub max_len: usize,
    /// Panics if the code under test gets this input wrong.
    pub check: fn(&[u8]),
    input: Input,
}

/// What a target takes its input for.
enum Input {
    /// The choices of a generator. The function shows what they make.
    Choices(fn(&[u8]) -> String),
    Log,
    Jsonl,
    /// A text file that `crosscheck` reads.
    Report,
    DeepProfile,
    DeepJsonl,
}

/// `docs/fuzzing.md` says what each asserts.
const ALL: &[Target] = &[
    Target::new(
        "payload_length",
        1024,
        payload_length::check,
        Choices(payload_length::describe),
    ),
    Target::new(
        "roundtrip",
        1024,
        roundtrip::check,
        Choices(roundtrip::describe),
    ),
    Target::new("retimed", 1024, retimed::check, Choices(retimed::describe)),
    Target::new("secret", 64, secret::check, Choices(secret::describe)),
    Target::new("decode", 8192, any_bytes::decode, Log),
    Target::new("chunked", 4096, any_bytes::chunked, Log),
    Target::new("header", 1024, header::check, Log),
    Target::new("repair", 4096, repair::check, Log),
    Target::new("jsonl", 4096, text_form::check, Jsonl),
    Target::new(
        "deep_length",
        1024,
        deep::one_fault,
        Choices(deep::describe_fault),
    ),
    Target::new("deep_decode", 2048, deep::any_bytes, DeepProfile),
    Target::new("deep_jsonl", 4096, deep::any_text, DeepJsonl),
    Target::new("stats", 4096, reports::stats, Report),
    Target::new("prof_text", 4096, reports::prof_text, Report),
    Target::new("prof_json", 4096, reports::prof_json, Report),
    Target::new("heap_profile", 4096, reports::heap_profile, Report),
    Target::new("call_tree", 8192, reports::call_tree, Log),
];

impl Target {
    const fn new(name: &'static str, max_len: usize, check: fn(&[u8]), input: Input) -> Target {
        Target {
            name,
            max_len,
            check,
            input,
        }
    }

    /// The target of this name. Panics if there is none.
    pub fn named(name: &str) -> &'static Target {
        let found = ALL.iter().find(|target| target.name == name);
        found.expect("the target is listed in src/suite/oracle/mod.rs")
    }

    /// Shows an input to a person, for the report of a failure.
    pub fn describe(&self, input: &[u8]) -> String {
        match self.input {
            Choices(describe) => describe(input),
            Log | DeepProfile => hex_dump(input),
            Jsonl | Report | DeepJsonl => escaped_lines(input),
        }
    }

    /// A file in `fuzz/dictionaries/`.
    pub fn dictionary(&self) -> Option<&'static str> {
        match self.input {
            Log => Some("eventlog.dict"),
            Jsonl => Some("jsonl.dict"),
            Report => Some("reports.dict"),
            Choices(_) | DeepProfile | DeepJsonl => None,
        }
    }
}
