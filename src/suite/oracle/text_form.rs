//! JSON Lines, in both directions.

use std::io::Cursor;

use super::support::{SPARE_HEADER, assert_same_bytes};
use crate::codec::frame::Header;
use crate::tools::jsonl;
use crate::tools::jsonl::source::{EncodeError, Source};

/// The input is taken for a log, and then for text.
pub(super) fn check(input: &[u8]) {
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
}

/// Each line is a JSON object that no reader can round, and together they give back the bytes.
pub(super) fn comes_back(log: &[u8]) {
    let mut text = Vec::new();
    jsonl::decode(log, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    for line in text.lines() {
        let object: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(object.is_object() && fits_doubles(&object), "{line}");
    }
    assert_same_bytes(&to_log(text.as_bytes(), None).unwrap(), log);
    assert_same_bytes(&to_log(&without_short_cuts(&text), None).unwrap(), log);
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
