//! Writes values as JSON that jq and JavaScript read back unchanged.

use crate::io::escape;
use crate::io::printer::decimal;

/// The version of the text form that is written, and the newest that is read.
pub(crate) const VERSION: u64 = 1;

/// What the first line gives as the `format` of an eventlog.
pub(crate) const EVENTLOG: &str = "eventlog";

/// The largest integer that a double, and so jq and JavaScript, keeps exactly.
pub(crate) const MAX_SAFE: u64 = (1 << 53) - 1;

/// Appends the first line of the text form of a file of this format.
pub(crate) fn version_line(out: &mut Vec<u8>, format: &str) {
    out.extend(format!("{{\"version\":{VERSION},\"format\":\"{format}\"}}\n").as_bytes());
}

/// Appends a number, in quotes if it is above [`MAX_SAFE`].
#[inline(always)]
pub(crate) fn integer(out: &mut Vec<u8>, number: u64) {
    match number {
        ..=MAX_SAFE => decimal(out, number),
        _ => string(out, itoa::Buffer::new().format(number)),
    }
}

/// Appends a string, or `{"hex":"…"}` for bytes that are not UTF-8.
pub(crate) fn text(out: &mut Vec<u8>, bytes: &[u8]) {
    match str::from_utf8(bytes) {
        Ok(text) => string(out, text),
        Err(_) => hex_object(out, bytes),
    }
}

pub(crate) fn hex_object(out: &mut Vec<u8>, bytes: &[u8]) {
    object(out, |out| hex(key(out, "hex"), bytes));
}

/// Appends a string of hex digits.
pub(crate) fn hex(out: &mut Vec<u8>, bytes: &[u8]) {
    string(out, &::hex::encode(bytes));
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

/// Appends an object, whose members `fill` writes with [`key`].
pub(crate) fn object<R>(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>) -> R) -> R {
    out.push(b'{');
    let result = fill(out);
    out.push(b'}');
    result
}

/// Appends an array with an object for each item.
pub(crate) fn objects<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    fill: impl Fn(&mut Vec<u8>, T),
) {
    array(out, items, |out, item| object(out, |out| fill(out, item)));
}

/// Starts a member of an open object, and returns `out` for its value. `name` needs no escapes.
#[inline]
pub(crate) fn key<'a>(out: &'a mut Vec<u8>, name: &str) -> &'a mut Vec<u8> {
    if out.last() != Some(&b'{') {
        out.push(b',');
    }
    out.push(b'"');
    out.extend_from_slice(name.as_bytes());
    out.extend_from_slice(b"\":");
    out
}
