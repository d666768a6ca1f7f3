//! Shows bytes from a log as text that cannot control a terminal.

#[cfg(feature = "cli")]
use std::borrow::Cow;
use std::fmt::{self, Write};

/// Displays bytes with control characters, and bytes that are not UTF-8, escaped.
#[derive(Clone, Copy)]
pub(crate) struct Escaped<'a>(pub(crate) &'a [u8]);

/// As [`Escaped`], in double quotes and unambiguous: quotes and backslashes are escaped too.
#[derive(Clone, Copy)]
pub(crate) struct Quoted<'a>(pub(crate) &'a [u8]);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_escaped(f, self.0, false)
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        write_escaped(f, self.0, true)?;
        f.write_char('"')
    }
}

/// Whether bytes can stand between double quotes as they are.
#[inline]
#[cfg(feature = "cli")]
pub(crate) fn is_plain(bytes: &[u8]) -> bool {
    // No early exit, so that it is vectorised.
    bytes.iter().fold(true, |plain, &byte| {
        plain & (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
    })
}

/// Whether a character can move the cursor, break a line, reorder text or spoil XML.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
                | '\u{fffe}' | '\u{ffff}'
        )
}

fn write_escaped(f: &mut fmt::Formatter<'_>, bytes: &[u8], quoted: bool) -> fmt::Result {
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' if quoted => write!(f, "\\{character}")?,
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                _ if character.is_ascii_control() => write!(f, "\\x{:02x}", u32::from(character))?,
                _ if is_unsafe(character) => write!(f, "{}", character.escape_unicode())?,
                _ => f.write_char(character)?,
            }
        }
        for byte in chunk.invalid() {
            write!(f, "\\x{byte:02x}")?;
        }
    }
    Ok(())
}

/// At most the first `most` characters of `text`, with a mark if there are more.
#[cfg(feature = "cli")]
pub(crate) fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::{Escaped, Quoted};

    #[test]
    fn only_plain_text_passes() {
        let bytes = b"caf\xc3\xa9 \x1b[2J\xff\n\xc2\x9b\xe2\x80\xae \"a\\b\"";
        assert_eq!(
            Escaped(bytes).to_string(),
            r#"café \x1b[2J\xff\n\u{9b}\u{202e} "a\b""#
        );
        assert_eq!(Quoted(b"\"a\\b\"").to_string(), r#""\"a\\b\"""#);
    }
}
