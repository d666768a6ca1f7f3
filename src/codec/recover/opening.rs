//! Says what is wrong with an input that does not start with a sound header.

use super::text::Conversion;
use crate::codec::frame::{
    DECLARATION_BEGIN, END, Frame, HEADER_END, HeaderFault, HeaderParser, MAGIC, Marker,
};
use crate::io::escape::Quoted;
use crate::io::limits;
use crate::io::words::{counted, grouped};
use crate::report::{Code, Finding};

/// Enough to see a header behind a stray block marker.
pub(crate) const OPENING: usize = Marker::STANDARD_LEN + MAGIC.len();

/// Files that get mistaken for logs or lie beside them, by their first bytes.
const FOREIGN: &[(&[u8], &str)] = &[
    (b"JOB \"", "a heap profile (.hp)"),
    (
        b"version https://git-lfs",
        "a Git LFS pointer; `git lfs pull` fetches the real file",
    ),
    (
        b"/annex/objects/",
        "a git-annex pointer; `git annex get` fetches the real file",
    ),
    (b"Mercury deep profiler", "a Mercury deep profile"),
    (
        b"{\"version\":",
        "JSON Lines, which `evlog encode` turns into a log",
    ),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ\0", "compressed with xz; unpack it first"),
    (b"BZh", "compressed with bzip2; unpack it first"),
    (b"\x04\x22\x4d\x18", "compressed with lz4; unpack it first"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"7z\xbc\xaf", "a 7z archive; unpack it first"),
    (b"!<arch>\n", "an ar archive"),
    (b"\x7fELF", "a program or an object file"),
    (b"\xcf\xfa\xed\xfe", "a program or an object file"),
    (b"MZ\x90\0", "a program or an object file"),
    (b"PERFILE", "a Linux perf recording"),
    (b"%PDF", "a PDF document"),
    (b"%!PS", "a PostScript file"),
    (b"\x89PNG", "a PNG image"),
];

/// Text files, by words near their start.
const FOREIGN_TEXT: &[(&str, &str)] = &[
    (
        "Time and Allocation Profiling Report",
        "a time profile (.prof)",
    ),
    ("\"total_ticks\"", "a time profile (.prof) in JSON"),
    ("BEGIN_SAMPLE", "a heap profile (.hp)"),
    ("bytes allocated", "the statistics of `+RTS -s`"),
    ("Event Types:", "the text that `ghc-events show` prints"),
    ("<html", "an HTML page"),
];

/// How many bytes come before the header that `bytes` start or might go on to start: none, or
/// the stray block marker of a log that GHC 8.10 or 9.0 restarted.
pub(crate) fn header_prefix(bytes: &[u8]) -> Option<usize> {
    let prefix = Frame::standard_marker(bytes).map_or(0, |marker| marker.len);
    let rest = &bytes[prefix..];
    let starts_header = rest.starts_with(&MAGIC[..4]) || (prefix == 0 && MAGIC.starts_with(rest));
    (starts_header && !rest.is_empty()).then_some(prefix)
}

/// The position of the first header that starts at `from` or later, within the look-ahead.
pub(crate) fn find_header(bytes: &[u8], from: usize) -> Option<usize> {
    let mut starts = bytes
        .windows(MAGIC.len())
        .take(limits::LOOK_AHEAD)
        .skip(from);
    starts
        .position(|start| start == MAGIC)
        .map(|position| from + position)
}

/// How many of `bytes` are a header, however damaged, as far as its markers tell.
pub(crate) fn skip_header(bytes: &[u8]) -> usize {
    let starts_as_header = bytes.starts_with(&MAGIC[..4]) || bytes.get(4..8) == Some(&MAGIC[4..]);
    if starts_as_header {
        let sample = &bytes[..bytes.len().min(Conversion::SAMPLE)];
        let last_declaration = || sample.windows(4).rposition(|word| word == b"ete\0");
        (find_header_end(bytes).or_else(last_declaration)).unwrap_or(1)
    } else {
        0
    }
}

/// Where the nearest header ends, if it is no longer than a runtime's.
fn find_header_end(bytes: &[u8]) -> Option<usize> {
    let mut places = bytes.windows(HEADER_END.len()).take(Conversion::SAMPLE);
    places
        .position(|markers| markers == HEADER_END)
        .map(|at| at + HEADER_END.len())
}

/// Describes an input whose first `bytes` are no header at all.
pub(crate) fn describe_opening(bytes: &[u8], is_last: bool) -> Finding {
    let start = 0..bytes.len().min(4);
    let new = |code, message: &str| {
        Finding::new(code, 0, message).marking(bytes, start.clone(), "a log starts with \"hdrb\"")
    };
    let foreign = |kind: &str| {
        new(
            Code::NOT_AN_EVENTLOG,
            &format!("this is not an eventlog: it is {kind}"),
        )
    };

    if let Some(conversion) = Conversion::detect(bytes) {
        return new(Code::TEXT_CONVERSION, &treated_as_text(conversion));
    }
    if let Some(kind) = foreign_kind(bytes) {
        return foreign(kind);
    }
    if let Some(at) =
        find_header(bytes, 1).filter(|&at| HeaderParser::default().parse(&bytes[at..]).is_ok())
    {
        return new(
            Code::MISSING_HEADER,
            &format!("the first header comes only after {}", counted(at, "byte")),
        )
        .blaming("whatever recorded the stream: it started late, or mixed other output into it")
        .helping("`evlog repair` saves the log that follows");
    }
    if bytes.starts_with(&[0; 64]) && bytes.iter().all(|&byte| byte == 0) {
        return new(Code::ZERO_FILLED, "zeros stand where a header should be")
            .helping("get the file again, or run the program again");
    }
    if bytes.get(4..8) == Some(&MAGIC[4..]) || bytes.get(8..12) == Some(DECLARATION_BEGIN) {
        return new(
            Code::MALFORMED_HEADER,
            "the first bytes of the header are damaged",
        );
    }
    if holds_blocks(bytes, is_last) {
        return new(
            Code::MISSING_HEADER,
            "the input holds events, but no header comes before them",
        );
    }
    if is_text(bytes) {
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
    let (code, message, at, label) = match fault {
        HeaderFault::Unexpected { expected, at } => {
            // What follows the first wrong byte may be text.
            let wrong = at.end - 1..at.end;
            let message = format!("the header lacks a marker {}", Quoted(expected));
            let label = format!("expected {:02x}", expected[at.len() - 1]);
            (Code::MALFORMED_HEADER, message, wrong, label)
        }
        HeaderFault::Oversized { length, at } => {
            let limit = limits::HEADER_SIZE >> 20;
            let message = format!(
                "a length of {} takes the header past the limit of {limit} MiB",
                grouped((*length).into())
            );
            (
                Code::OVERSIZED_HEADER,
                message,
                at.clone(),
                "the length of a description or extension".into(),
            )
        }
        HeaderFault::Cut { .. } if find_header_end(&bytes[parser.parsed()..]).is_some() => {
            let at = parser.parsed().max(MAGIC.len());
            let message = "a length in the header runs past the end of the input".into();
            (
                Code::MALFORMED_HEADER,
                message,
                at..at + 12,
                "in this declaration".into(),
            )
        }
        HeaderFault::Cut { .. } => {
            let message = format!(
                "the input ends inside the header, after {}",
                counted(bytes.len(), "byte")
            );
            (
                Code::TRUNCATED_HEADER,
                message,
                bytes.len()..bytes.len(),
                "the input ends here".into(),
            )
        }
    };
    let place = match fault {
        HeaderFault::Unexpected { at: marker, .. } => offset + marker.start as u64,
        _ => offset + at.start as u64,
    };
    // A conversion would have spoilt the first header, and looking for one is slow.
    let is_first = offset <= Marker::STANDARD_LEN as u64;
    let finding = match is_first.then(|| Conversion::detect(bytes)).flatten() {
        Some(conversion) => {
            Finding::new(Code::TEXT_CONVERSION, place, treated_as_text(conversion)).note(message)
        }
        None => Finding::new(code, place, message),
    };
    let finding = finding.marking_from(offset, bytes, at, label);
    match parser.declarations().last() {
        Some(last) => finding.note(format!(
            "the last whole declaration is that of tag {}",
            last.tag
        )),
        None => finding,
    }
}

fn treated_as_text(conversion: Conversion) -> String {
    format!("the log was treated as text, and {}", conversion.describe())
}

fn foreign_kind(bytes: &[u8]) -> Option<&'static str> {
    if let Some((_, kind)) = FOREIGN.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Some(kind);
    }
    if bytes.get(257..262) == Some(b"ustar") {
        return Some("a tar archive; unpack it first");
    }
    if !is_text(bytes) {
        return None;
    }
    // Dropping NULs makes UTF-16 searchable too.
    let start: Vec<u8> = bytes
        .iter()
        .take(2048)
        .copied()
        .filter(|&byte| byte != 0)
        .collect();
    let start = String::from_utf8_lossy(&start);
    FOREIGN_TEXT
        .iter()
        .find(|(words, _)| start.contains(words))
        .map(|&(_, kind)| kind)
}

fn is_text(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xff\xfe") || !bytes.iter().take(2048).any(|&byte| byte < b'\t')
}

/// Whether `bytes` hold a block marker whose size leads to another, or end as a log does.
fn holds_blocks(bytes: &[u8], is_last: bool) -> bool {
    let marker_at = |at: usize| {
        let rest = bytes.get(at..)?;
        let marker = Marker::read(&Frame::standard_marker(rest)?, rest);
        // No program runs for 52 days before its first flush.
        let is_sound =
            0 < marker.time && marker.time <= marker.end_time && marker.end_time >> 52 == 0;
        (is_sound && marker.size as usize >= Marker::STANDARD_LEN).then_some(marker)
    };
    let is_log_end = |at: usize| is_last && (at == bytes.len() || bytes.get(at..) == Some(&END));
    let chains = |at: usize| {
        let next = marker_at(at).map(|marker| at.saturating_add(marker.size as usize));
        next.is_some_and(|next| marker_at(next).is_some() || is_log_end(next))
    };
    marker_at(0).is_some() || (0..bytes.len()).any(chains)
}
