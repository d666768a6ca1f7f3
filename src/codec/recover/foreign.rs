//! Recognises files that are no eventlogs, to tell the user what they have instead.

/// Files that get mistaken for logs or lie beside them, by their first bytes.
const BY_MAGIC: &[(&[u8], &str)] = &[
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
const BY_WORDS: &[(&str, &str)] = &[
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

/// How many bytes of a text are looked at.
const START: usize = 2048;

/// What kind of file `bytes` start, if it is a known one.
pub(super) fn kind(bytes: &[u8]) -> Option<&'static str> {
    if let Some((_, kind)) = BY_MAGIC.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Some(kind);
    }
    if bytes.get(257..262) == Some(b"ustar") {
        return Some("a tar archive; unpack it first");
    }
    // Dropping NULs makes UTF-16 searchable too.
    let start = Vec::from_iter(bytes.iter().take(START).copied().filter(|&byte| byte != 0));
    let start = String::from_utf8_lossy(&start);
    let (_, kind) = BY_WORDS.iter().find(|(words, _)| start.contains(words))?;
    is_text(bytes).then_some(kind)
}

pub(super) fn is_text(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xff\xfe") || !bytes.iter().take(START).any(|&byte| byte < b'\t')
}
