//! Spells values as JSON that jq and JavaScript read back unchanged.

use super::VERSION;
use crate::io::digits::decimal;
use crate::io::escape;

/// The largest integer that a double, and so jq and JavaScript, holds for certain.
pub(crate) const MAX_SAFE: u64 = (1 << 53) - 1;

/// Appends the first line of the text form of a file of this format.
pub(crate) fn version_line(out: &mut Vec<u8>, format: &str) {
    out.extend(format!("{{\"version\":{VERSION},\"format\":\"{format}\"}}\n").as_bytes());
}

#[inline(always)]
pub(crate) fn integer(out: &mut Vec<u8>, number: u64) {
    if number <= MAX_SAFE {
        decimal(out, number)
    } else {
        quoted_integer(out, number)
    }
}

fn quoted_integer(out: &mut Vec<u8>, number: u64) {
    out.push(b'"');
    decimal(out, number);
    out.push(b'"');
}

pub(crate) fn signed(out: &mut Vec<u8>, number: i64) {
    out.extend(number.to_string().as_bytes());
}

/// Appends a string, or `{"hex":"…"}` for bytes that are not UTF-8.
pub(crate) fn text(out: &mut Vec<u8>, bytes: &[u8]) {
    match str::from_utf8(bytes) {
        Ok(text) => string(out, text),
        Err(_) => hex_object(out, bytes),
    }
}

pub(crate) fn hex_object(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend(b"{\"hex\":");
    hex(out, bytes);
    out.push(b'}');
}

/// Appends a string of hex digits.
pub(crate) fn hex(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    out.extend(::hex::encode(bytes).as_bytes());
    out.push(b'"');
}

/// Appends a string. It escapes more than JSON asks for, so that it is safe in a terminal.
pub(crate) fn string(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    if escape::is_plain(text.as_bytes()) {
        out.extend_from_slice(text.as_bytes());
    } else {
        for character in text.chars() {
            match character {
                '"' | '\\' => out.extend([b'\\', character as u8]),
                '\n' => out.extend(b"\\n"),
                '\t' => out.extend(b"\\t"),
                _ if escape::is_unsafe(character) => {
                    out.extend(format!("\\u{:04x}", u32::from(character)).as_bytes())
                }
                _ => out.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
    }
    out.push(b'"');
}

/// Appends an array, with each item written by `write`.
#[inline]
pub(crate) fn array<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Vec<u8>, T),
) {
    out.push(b'[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(out, item);
    }
    out.push(b']');
}
