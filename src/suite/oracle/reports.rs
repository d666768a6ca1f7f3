//! The files that `evlog crosscheck` reads. Each oracle starts its input with the words by which
//! `crosscheck` knows that kind of file.

use std::io::Cursor;

use serde_json::json;

use super::support::assert_safe_for_a_terminal;
use crate::codec::event::Kind;
use crate::codec::frame::Record;
use crate::codec::stream::Reader;
use crate::io::input::Input;
use crate::profile::{Results, crosscheck};
use crate::report::forms::Report;

/// A log with censuses, for a `.hp` to be compared with.
const HEAP_LOG: &[u8] = include_bytes!("../../../corpus/ghc-9.6.6/heap-hc.eventlog");

pub(super) fn stats(text: &[u8]) {
    is_read_however_saved(&[], &[b"./program +RTS -sreport\n", text].concat());
}

pub(super) fn prof_text(text: &[u8]) {
    profile(&[b"Time and Allocation Profiling Report\n", text].concat());
}

pub(super) fn prof_json(text: &[u8]) {
    profile(&[b"{\"rts_arguments\": [],\n", text].concat());
}

pub(super) fn heap_profile(text: &[u8]) {
    is_read_however_saved(&[HEAP_LOG], &[b"JOB \"Heap\"\n", text].concat());
}

/// The call tree holds each tick of the log once, up to a second header.
pub(super) fn call_tree(log: &[u8]) {
    if !log.starts_with(b"hdrbhetb") {
        return;
    }
    let mut reader = Reader::new(log).mending();
    let (mut headers, mut ticks) = (0, 0);
    while headers < 2 {
        match reader.next_record() {
            Ok(Some(Record::Header(_))) => headers += 1,
            Ok(Some(Record::Event(event))) => {
                ticks += u64::from(event.kind() == Kind::ProfSampleCostCentre)
            }
            Ok(None) => break,
            _ => {}
        }
    }
    let mut folded = Vec::new();
    report(&[log]).write_folded(&mut folded).unwrap();
    let count = |line: &str| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
    let folded = String::from_utf8(folded).unwrap();
    assert_eq!(folded.lines().map(count).sum::<u64>(), ticks);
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
