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
        if is_utf_16(sample) {
            return Some(Conversion::Utf16);
        }
        let unmarked = sample.strip_prefix(BYTE_ORDER_MARK);
        let header = find_magic(unmarked.unwrap_or(sample))?;
        let is_undone_by =
            |(before, after): (&[u8], &[u8])| is_header(&replace(header, after, before));
        let explains = |conversion: &Conversion| match conversion {
            Conversion::Replaced => is_undone_by((b"\xff", REPLACEMENT)),
            Conversion::Utf8 => from_latin_1(header).is_some_and(|bytes| is_header(&bytes)),
            Conversion::LineEndsMerged => has_merged_line_ends(header),
            _ => conversion.substitution().is_some_and(is_undone_by),
        };
        if is_header(header) {
            return unmarked.map(|_| Conversion::ByteOrderMark);
        }
        use Conversion::{CrToLfCr, LfToCrLf, LineEndsMerged, Replaced, Utf8};
        let candidates = [LfToCrLf, CrToLfCr, Replaced, Utf8, LineEndsMerged];
        candidates.into_iter().find(explains)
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

/// Whether `bytes` start with a whole, sound header.
pub(super) fn is_header(bytes: &[u8]) -> bool {
    HeaderParser::default().parse(bytes).is_ok()
}

/// Whether `bytes` start with `h\0d\0r\0b`..., in either byte order and after any byte-order mark.
fn is_utf_16(bytes: &[u8]) -> bool {
    let wide = MAGIC.map(|byte| [byte]).join(&0);
    bytes.windows(wide.len()).take(4).any(|start| start == wide)
}

/// The bytes from a header's first on. GHC 8.10 and 9.0 put a block marker before the header of a
/// restarted log, and a conversion may have doubled its size.
fn find_magic(bytes: &[u8]) -> Option<&[u8]> {
    let places = if bytes.starts_with(b"\0\x12") { 48 } else { 1 };
    let mut starts = bytes.windows(MAGIC.len()).take(places);
    Some(&bytes[starts.position(|start| start == MAGIC)?..])
}

fn replace(mut bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    let is_from = |found: &[u8]| found[0] == from[0] && found == from;
    while let Some(at) = bytes.windows(from.len()).position(is_from) {
        out.extend(&bytes[..at]);
        out.extend(to);
        bytes = &bytes[at + from.len()..];
    }
    out.extend(bytes);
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
        let end = at + 5 + usize::from(length);
        bytes.get(end..end + DECLARATION_END.len()) == Some(DECLARATION_END)
    };
    !bytes.contains(&other) && ends_there(other) && !ends_there(found)
}
