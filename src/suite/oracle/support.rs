//! Assertions that several oracles make, and ways to show a failing input.

use std::sync::LazyLock;

use crate::codec::frame::Header;
use crate::io::escape::{Escaped, is_unsafe};
use crate::tools::fault::Refusal;

/// What `--writer` supplies to a log that has no header.
pub(super) static SPARE_HEADER: LazyLock<Header> =
    LazyLock::new(|| Header::of_writer("ghc-9.6.6").unwrap());

pub(super) fn assert_same_bytes(found: &[u8], wanted: &[u8]) {
    if found != wanted {
        let at = found.iter().zip(wanted).take_while(|(a, b)| a == b).count();
        let from = |bytes: &[u8]| hex::encode(&bytes[at..bytes.len().min(at + 24)]);
        let (found, wanted) = (from(found), from(wanted));
        panic!("at offset {at}, {found:?} was written in place of {wanted:?}");
    }
}

pub(super) fn assert_safe_for_a_terminal(text: &str) {
    let found = text.chars().find(|&c| is_unsafe(c) && c != '\n');
    assert_eq!(found, None, "in {text:?}");
}

/// Panics at any error but a refusal.
pub(super) fn refusal_of<T>(result: anyhow::Result<T>) -> Result<T, Box<Refusal>> {
    result.map_err(|error| Box::new(error.downcast().unwrap()))
}

pub(super) fn hex_dump(input: &[u8]) -> String {
    let line = |(row, bytes)| format!("{:5}  {}\n", 32 * row, hex::encode(bytes));
    input.chunks(32).enumerate().map(line).collect()
}

pub(super) fn escaped_lines(input: &[u8]) -> String {
    let lines = input.split(|&byte| byte == b'\n');
    lines.map(|line| format!("{}\n", Escaped(line))).collect()
}
