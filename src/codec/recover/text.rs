//! Recognises a log that something has treated as text.

use crate::codec::frame::{DECLARATION_END, HeaderParser, MAGIC};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

/// A change made to every byte of some value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conversion {
    /// Each LF became CR LF.
    LfToCrLf,
    /// Each CR became LF CR.
    CrToLfCr,
    /// Each CR became LF, or each LF a CR.
    LineEndsMerged,
    /// A UTF-8 byte-order mark was put in front.
    ByteOrderMark,
    Utf16,
    /// The bytes were taken for Latin-1, or another code page, and written as UTF-8.
    Utf8,
    /// Bytes that are not UTF-8 became U+FFFD.
    Replaced,
}

impl Conversion {
    /// The bytes that are looked at: enough for any runtime's header, however it was inflated.
    pub(crate) const SAMPLE: usize = 64 * 1024;

    /// The conversion that explains why `bytes` do not start with a sound header, if they do not.
    pub(crate) fn detect(bytes: &[u8]) -> Option<Conversion> {
        let sample = &bytes[..bytes.len().min(Self::SAMPLE)];
        let wide: Vec<u8> = MAGIC.iter().flat_map(|&byte| [byte, 0]).collect();
        if (0..=3).any(|start| {
            sample
                .get(start..)
                .is_some_and(|rest| rest.starts_with(&wide[..15]))
        }) {
            return Some(Conversion::Utf16);
        }
        let (has_mark, sample) = match sample.strip_prefix(BYTE_ORDER_MARK) {
            Some(rest) => (true, rest),
            None => (false, sample),
        };
        // GHC 8.10 and 9.0 start a restarted log with a block marker, which may have grown too.
        let mut starts = sample
            .windows(MAGIC.len())
            .take(if sample.starts_with(b"\0\x12") { 48 } else { 0 });
        let sample = &sample[starts.position(|start| start == MAGIC).unwrap_or(0)..];
        if !sample.starts_with(MAGIC) {
            return None;
        }
        let is_header = |bytes: &[u8]| HeaderParser::default().parse(bytes).is_ok();
        if is_header(sample) {
            return has_mark.then_some(Conversion::ByteOrderMark);
        }
        let is_restored = |before: &[u8], after: &[u8]| {
            let restored = replace(sample, after, before);
            restored != sample && is_header(&restored)
        };
        [Conversion::LfToCrLf, Conversion::CrToLfCr]
            .into_iter()
            .find(|line_ends| {
                line_ends
                    .substitution()
                    .is_some_and(|(before, after)| is_restored(before, after))
            })
            .or_else(|| is_restored(b"\xff", REPLACEMENT).then_some(Conversion::Replaced))
            .or_else(|| is_header(&from_latin_1(sample)?).then_some(Conversion::Utf8))
            .or_else(|| has_merged_line_ends(sample).then_some(Conversion::LineEndsMerged))
    }

    /// What was there, and what it became, for a conversion that can be undone for certain.
    pub(crate) fn substitution(self) -> Option<(&'static [u8], &'static [u8])> {
        match self {
            Conversion::LfToCrLf => Some((b"\n", b"\r\n")),
            Conversion::CrToLfCr => Some((b"\r", b"\n\r")),
            _ => None,
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Conversion::LfToCrLf => "its line ends were converted: each byte 0a became 0d 0a",
            Conversion::CrToLfCr => "its line ends were converted: each byte 0d became 0a 0d",
            Conversion::LineEndsMerged => {
                "its line ends were converted: the bytes 0a and 0d became one and the same"
            }
            Conversion::ByteOrderMark => "a UTF-8 byte-order mark was put in front of it",
            Conversion::Utf16 => "it was re-encoded as UTF-16",
            Conversion::Utf8 => "it was re-encoded as UTF-8",
            Conversion::Replaced => "its bytes that are not UTF-8 were replaced by U+FFFD",
        }
    }
}

fn replace(mut bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    while let Some((&first, rest)) = bytes.split_first() {
        if let Some(rest) = bytes.strip_prefix(from) {
            out.extend(to);
            bytes = rest;
        } else {
            out.push(first);
            bytes = rest;
        }
    }
    out
}

/// One byte for each character of the UTF-8 that `bytes` start with, if any takes more than one.
fn from_latin_1(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = bytes.utf8_chunks().next()?.valid();
    (!text.is_ascii()).then(|| text.chars().map(|character| character as u8).collect())
}

/// Whether the header breaks at a length of 10 or 13 that has to be the other, and only one of
/// the two bytes is left.
fn has_merged_line_ends(bytes: &[u8]) -> bool {
    let mut parser = HeaderParser::default();
    if parser.parse(bytes).is_ok() {
        return false;
    }
    // The low byte of the description's length, in the declaration that does not parse.
    let at = parser.parsed().max(MAGIC.len()) + 11;
    let (found, other) = match bytes.get(at) {
        Some(b'\n') => (b'\n', b'\r'),
        Some(b'\r') => (b'\r', b'\n'),
        _ => return false,
    };
    let ends_there = |length: u8| {
        bytes
            .get(at + 5 + usize::from(length)..)
            .is_some_and(|rest| rest.starts_with(DECLARATION_END))
    };
    !bytes.contains(&other) && ends_there(other) && !ends_there(found)
}
