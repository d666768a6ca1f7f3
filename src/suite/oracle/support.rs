//! Assertions that several oracles make, and a way to show a failing input.

use crate::io::escape::is_unsafe;

pub(super) fn assert_same_bytes(found: &[u8], wanted: &[u8]) {
    if found != wanted {
        let at = found.iter().zip(wanted).take_while(|(a, b)| a == b).count();
        let from = |bytes: &[u8]| format!("{:02x?}", &bytes[at..bytes.len().min(at + 24)]);
        let (found, wanted) = (from(found), from(wanted));
        panic!("at offset {at}, {found} was written in place of {wanted}");
    }
}

pub(super) fn assert_safe_for_a_terminal(text: &str) {
    let found = text.chars().find(|&c| is_unsafe(c) && c != '\n');
    assert_eq!(found, None, "in {text:?}");
}

pub(super) fn hex_dump(input: &[u8]) -> String {
    let line = |(row, bytes): (usize, &[u8])| {
        let hex = String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
        format!("{:5}  {hex:64}  {}\n", 32 * row, bytes.escape_ascii())
    };
    input.chunks(32).enumerate().map(line).collect()
}
