//! JSON Lines in both directions, and the lines of `show`.

use std::io::Cursor;

use serde_json::json;

use super::support::SPARE_HEADER;
use crate::codec::frame::Header;
use crate::suite::oracle::expected;
use crate::suite::oracle::support::{assert_safe_for_a_terminal, assert_same_bytes, hex_dump};
use crate::suite::oracle::target::{Outcome, Target};
use crate::tools::jsonl;
use crate::tools::jsonl::source::{EncodeError, Source};
use crate::tools::show::{Filter, Order, show};

pub(super) const TARGET: Target = Target {
    name: "jsonl",
    max_len: 2048,
    check,
    describe: hex_dump,
};

/// The input is taken for a log, and then for text.
fn check(input: &[u8]) -> Outcome {
    comes_back(input);
    let spare = Some(&*SPARE_HEADER);
    // With a NUL, it may be UTF-16.
    if let Ok(text) = str::from_utf8(input)
        && !text.contains('\0')
    {
        let parsed = to_log(&without_short_cuts(text), spare);
        assert_eq!(to_log(input, spare).ok(), parsed.ok());
    }
    match to_log(input, None).or_else(|_| to_log(input, spare)) {
        Ok(log) => comes_back(&log),
        Err(EncodeError::Invalid { line, .. }) => {
            let lines = input.split(|byte| b"\n\r".contains(byte)).count() as u64;
            assert!(line.is_none_or(|line| line <= lines));
        }
        Err(EncodeError::Newer(version)) => assert!(version > jsonl::VERSION),
        Err(error) => panic!("{error:?}"),
    }
    Outcome::judged(input)
}

/// Each line is a JSON object that no reader can round, and together they give back the bytes. The
/// events are those that the table's reader finds, and `show` has a harmless line for each.
pub(crate) fn comes_back(log: &[u8]) {
    let (mut text, mut events) = (Vec::new(), Vec::new());
    jsonl::decode(log, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    for line in text.lines() {
        let object: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(object.is_object() && fits_doubles(&object), "{line}");
        if let Some(name) = object.get("event") {
            let time = object["time"].to_string().replace('"', "");
            events.push(json!([name, object["tag"], time]));
        }
    }
    if let Some(contents) = expected::contents(log) {
        let listed = contents.events.iter();
        let listed = listed.map(|it| json!([it.name, it.tag, it.time.to_string()]));
        assert_eq!(events, Vec::from_iter(listed));
    }
    assert_eq!(shown(log).lines().count(), events.len());
    assert_same_bytes(&to_log(text.as_bytes(), None).unwrap(), log);
    assert_same_bytes(&to_log(&without_short_cuts(&text), None).unwrap(), log);
}

fn shown(log: &[u8]) -> String {
    let everything = Filter {
        events: Vec::new(),
        caps: Vec::new(),
        times: 0..=u64::MAX,
    };
    let mut shown = Vec::new();
    show(log, &everything, Order::Time, &mut shown).unwrap();
    let shown = String::from_utf8(shown).unwrap();
    assert_safe_for_a_terminal(&shown);
    shown
}

/// The same text, with no line exactly as `decode` prints it, so that `encode` takes no short cut.
fn without_short_cuts(text: &str) -> Vec<u8> {
    (text.replace("}\n", "} \n").replace("}\r", "} \r") + " ").into_bytes()
}

fn fits_doubles(json: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Number, Object};
    match json {
        Number(number) => number.as_i64().is_some_and(|n| n.unsigned_abs() < 1 << 53),
        Array(items) => items.iter().all(fits_doubles),
        Object(members) => members.values().all(fits_doubles),
        _ => true,
    }
}

fn to_log(text: &[u8], header: Option<&Header>) -> Result<Vec<u8>, EncodeError> {
    let mut log = Cursor::new(Vec::new());
    jsonl::encode(Source::new(text)?, header, &mut log)?;
    Ok(log.into_inner())
}
