//! Any file that `evlog crosscheck` reads: a log, a profile, a `.hp` or a report.

use std::io::Cursor;

use serde_json::{Value, json};

use crate::io::input::Input;
use crate::profile::{Results, crosscheck};
use crate::report::forms::Report;
use crate::suite::oracle::expected;
use crate::suite::oracle::support::{assert_safe_for_a_terminal, hex_dump};
use crate::suite::oracle::target::{Outcome, Target};

pub(super) const TARGET: Target = Target {
    name: "crosscheck",
    max_len: 6000,
    check,
    describe: hex_dump,
};

/// A log with censuses, for a `.hp` to be compared with.
const HEAP_LOG: &[u8] = include_bytes!("../../../../corpus/ghc-9.6.6/heap-hc.eventlog");

fn check(file: &[u8]) -> Outcome {
    // Unpacking is another crate's work, and any number of bytes may come of it.
    if file.starts_with(b"\x1f\x8b") || file.get(1..4) == Some(b"\xb5\x2f\xfd") {
        return Outcome::Excused;
    }
    let results = report(&[file]);
    let format = &json!(results.json())["files"][0]["format"];
    if let Some(ticks) = ticks_in(file).filter(|_| results.has_stacks()) {
        let mut folded = Vec::new();
        results.write_folded(&mut folded).unwrap();
        let count = |line: &str| line.rsplit(' ').next().unwrap().parse::<u128>().unwrap();
        let folded = String::from_utf8(folded).unwrap();
        assert_eq!(folded.lines().map(count).sum::<u128>(), ticks);
    }
    match format.as_str() {
        Some("prof") => profile(file),
        Some("hp") => is_read_however_saved(&[HEAP_LOG], file),
        Some("stats") => is_read_however_saved(&[], file),
        _ => {}
    }
    Outcome::Judged
}

/// The ticks of a log by the table's reader, or of a JSON profile by `serde_json`.
fn ticks_in(file: &[u8]) -> Option<u128> {
    fn sum(node: &Value) -> Option<u128> {
        let below: Option<u128> = node["children"].as_array()?.iter().map(sum).sum();
        Some(u128::from(node["ticks"].as_u64()?) + below?)
    }
    match expected::contents(file) {
        Some(contents) => {
            let events = contents.events.iter();
            Some(
                events
                    .filter(|it| it.name == "PROF_SAMPLE_COST_CENTRE")
                    .count() as u128,
            )
        }
        None => sum(&serde_json::from_slice::<Value>(file).ok()?["profile"]),
    }
}

/// A profile also agrees with itself.
fn profile(text: &[u8]) {
    is_read_however_saved(&[], text);
    let twice = json!(report(&[text, text]).json());
    for comparison in twice["comparisons"].as_array().unwrap() {
        if comparison["files"].as_array().unwrap().len() == 2 {
            assert_eq!(comparison["verdict"], "ok", "{comparison}");
        }
    }
}

/// The result is the same in UTF-8 and UTF-16, and with either kind of line end.
fn is_read_however_saved(beside: &[&[u8]], text: &[u8]) {
    let result = |text: &[u8]| json!(report(&[beside, &[text]].concat()).json());
    let plain = result(text);
    if let Ok(text) = str::from_utf8(text) {
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        let utf16: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
        assert_eq!(result(&utf16), plain);
        // A line end inside a JSON string is part of a name, and so is a second carriage return.
        if !text.starts_with('{') && !text.contains('\r') {
            assert_eq!(result(text.replace('\n', "\r\n").as_bytes()), plain);
        }
    }
}

/// Crosschecks the files, and prints the result in every way.
fn report(files: &[&[u8]]) -> Results {
    let input = |bytes: &&[u8]| Input::new("file".into(), Box::new(Cursor::new(bytes.to_vec())));
    let report = crosscheck(files.iter().map(|bytes| input(bytes).unwrap()).collect()).unwrap();
    let mut printed = Vec::new();
    let uncoloured = &mut anstream::StripStream::new(&mut printed);
    report.write_text(uncoloured).unwrap();
    report.write_folded(&mut printed).unwrap();
    assert_safe_for_a_terminal(str::from_utf8(&printed).unwrap());
    report
}
