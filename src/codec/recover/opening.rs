//! Finds headers, and says what is wrong with an input that does not start with a sound one.

use super::foreign;
use super::text::{Conversion, is_header};
use crate::codec::frame::{
    DECLARATION_BEGIN, DECLARATION_END, Declaration, END, Frame, HEADER_END, HeaderFault,
    HeaderParser, MAGIC, Marker,
};
use crate::io::escape::Quoted;
use crate::io::limits;
use crate::io::words::{counted, grouped};
use crate::report::{Code, Finding};

/// Enough to see a header behind a stray block marker.
pub(crate) const OPENING: usize = Marker::STANDARD_LEN + MAGIC.len();

/// How many bytes come before the header that `bytes` start or might go on to start: none, or
/// the stray block marker of a log that GHC 8.10 or 9.0 restarted.
pub(crate) fn header_prefix(bytes: &[u8]) -> Option<usize> {
    let prefix = Frame::standard_marker(bytes).map_or(0, |marker| marker.len);
    let rest = &bytes[prefix..];
    let starts_header = rest.starts_with(&MAGIC[..4]) || (prefix == 0 && MAGIC.starts_with(rest));
    (starts_header && !rest.is_empty()).then_some(prefix)
}

/// The position of the first header that starts at `from` or later, within the look-ahead.
fn find_header(bytes: &[u8], from: usize) -> Option<usize> {
    let starts = bytes.windows(MAGIC.len()).take(limits::LOOK_AHEAD);
    Some(from + starts.skip(from).position(|start| start == MAGIC)?)
}

/// The first header from `from` on that has no fault as far as `bytes` go.
pub(crate) fn find_sound_header(bytes: &[u8], mut from: usize, is_last: bool) -> Option<usize> {
    loop {
        let at = find_header(bytes, from)?;
        let mut parser = HeaderParser::default();
        match parser.parse(&bytes[at..]) {
            Ok(_) => return Some(at),
            Err(HeaderFault::Cut { .. }) if !is_last => return Some(at),
            Err(_) => from = at + parser.parsed().max(1),
        }
    }
}

/// How many of `bytes` are a header, however damaged, as far as its markers tell.
pub(crate) fn skip_header(bytes: &[u8]) -> usize {
    let has_half_the_magic = bytes.starts_with(&MAGIC[..4]) || bytes.get(4..8) == Some(&MAGIC[4..]);
    if !has_half_the_magic {
        return 0;
    }
    let sample = &bytes[..bytes.len().min(Conversion::SAMPLE)];
    let last_declaration = || sample.windows(4).rposition(|word| word == DECLARATION_END);
    (find_header_end(bytes).or_else(last_declaration)).unwrap_or(1)
}

/// Where the nearest header ends, if it is no longer than a runtime's.
fn find_header_end(bytes: &[u8]) -> Option<usize> {
    let mut places = bytes.windows(HEADER_END.len()).take(Conversion::SAMPLE);
    Some(places.position(|markers| markers == HEADER_END)? + HEADER_END.len())
}

/// Describes an input whose first `bytes` are no header at all.
pub(crate) fn describe_opening(bytes: &[u8], is_last: bool) -> Finding {
    let new = |code, message: &str| {
        Finding::new(code, 0, message).marking(bytes, 0..4, "a log starts with \"hdrb\"")
    };
    let foreign = |kind: &str| {
        let message = format!("this is not an eventlog: it is {kind}");
        new(Code::NOT_AN_EVENTLOG, &message)
    };

    if let Some(conversion) = Conversion::detect(bytes) {
        new(Code::TEXT_CONVERSION, &treated_as_text(conversion))
    } else if let Some(kind) = foreign::kind(bytes) {
        foreign(kind)
    } else if let Some(at) = find_header(bytes, 1).filter(|&at| is_header(&bytes[at..])) {
        let message = format!("the first header comes only after {}", counted(at, "byte"));
        new(Code::MISSING_HEADER, &message)
            .blaming("whatever recorded the stream: it started late, or mixed other output into it")
            .helping("`evlog repair` saves the log that follows")
    } else if bytes.len() >= 64 && bytes.iter().all(|&byte| byte == 0) {
        new(Code::ZERO_FILLED, "zeros stand where a header should be")
            .helping("get the file again, or run the program again")
    } else if bytes.get(4..8) == Some(&MAGIC[4..]) || bytes.get(8..12) == Some(DECLARATION_BEGIN) {
        let message = "the first bytes of the header are damaged";
        new(Code::MALFORMED_HEADER, message)
    } else if has_blocks(bytes, is_last) {
        let message = "the input holds events, but no header comes before them";
        new(Code::MISSING_HEADER, message)
    } else if foreign::is_text(bytes) {
        foreign("text")
    } else {
        foreign("some other binary file")
    }
}

/// Describes a header, the start of `bytes` at `offset`, at which `parser` stopped with `fault`.
pub(crate) fn describe_header_fault(
    offset: u64,
    bytes: &[u8],
    parser: &HeaderParser,
    fault: &HeaderFault,
) -> Finding {
    let (code, message, marked, label) = match fault {
        HeaderFault::Unexpected { expected, at } => {
            let message = format!("the header lacks a marker {}", Quoted(expected));
            let label = format!("expected {:02x}", expected[at.len() - 1]);
            // Only the first wrong byte is shown: what follows it may be text.
            (Code::MALFORMED_HEADER, message, at.end - 1..at.end, label)
        }
        HeaderFault::Oversized { length, at } => {
            let (length, limit) = (grouped((*length).into()), limits::HEADER_SIZE >> 20);
            let message =
                format!("a length of {length} takes the header past the limit of {limit} MiB");
            let label = "the length of a description or extension".into();
            (Code::OVERSIZED_HEADER, message, at.clone(), label)
        }
        HeaderFault::Cut { .. } if find_header_end(&bytes[parser.parsed()..]).is_some() => {
            let at = parser.parsed().max(MAGIC.len());
            let message = "a length in the header runs past the end of the input".into();
            let label = "in this declaration".into();
            (Code::MALFORMED_HEADER, message, at..at + 12, label)
        }
        HeaderFault::Cut { .. } => {
            let (end, size) = (bytes.len(), counted(bytes.len(), "byte"));
            let message = format!("the input ends inside the header, after {size}");
            let label = "the input ends here".into();
            (Code::TRUNCATED_HEADER, message, end..end, label)
        }
    };
    let place = match fault {
        HeaderFault::Unexpected { at, .. } => offset + at.start as u64,
        _ => offset + marked.start as u64,
    };
    // A conversion would have spoilt the first header, and looking for one is slow.
    let is_first = offset <= Marker::STANDARD_LEN as u64;
    let mut finding = match is_first.then(|| Conversion::detect(bytes)).flatten() {
        Some(conversion) => {
            Finding::new(Code::TEXT_CONVERSION, place, treated_as_text(conversion)).note(message)
        }
        None => Finding::new(code, place, message),
    };
    if let Some(Declaration { tag, .. }) = parser.declarations().last() {
        finding = finding.note(format!("the last whole declaration is that of tag {tag}"));
    }
    finding.marking_from(offset, bytes, marked, label)
}

fn treated_as_text(conversion: Conversion) -> String {
    format!("the log was treated as text, and {}", conversion.describe())
}

/// Whether `bytes` start with a block marker, or have one whose size leads to another or to the
/// end of the log.
fn has_blocks(bytes: &[u8], is_last: bool) -> bool {
    let end_of_block = |at: usize| {
        let rest = bytes.get(at..)?;
        let marker = Marker::read(&Frame::standard_marker(rest)?, rest);
        let (size, has_times) = (
            marker.size as usize,
            marker.time > 0 && marker.fits(marker.time),
        );
        (has_times && size >= Marker::STANDARD_LEN).then(|| at.saturating_add(size))
    };
    let is_log_end = |at: usize| is_last && (at == bytes.len() || bytes.get(at..) == Some(&END));
    let mut ends = (0..bytes.len()).filter_map(end_of_block);
    end_of_block(0).is_some() || ends.any(|end| end_of_block(end).is_some() || is_log_end(end))
}
