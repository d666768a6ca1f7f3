//! Generates `docs/diagnostics.md` from the codes' definitions.

use super::TOPICS;

const INTRODUCTION: &str = "\
# Diagnostics

<!-- Generated from src/report/codes/ by `EVLOG_REGENERATE=1 cargo test is_current`. -->

`evlog check PATH...` takes files, folders and `-`, plain or compressed with gzip or zstd. It recognises a file's format by its content. \
A `.prof`, a `.hp` or a report is checked for [contradictions within itself](crosscheck.md) if you name it. \
In a folder, `check` skips those, hidden files and files of other kinds. It never skips an empty file, or one named `*.eventlog` with or without a compressor's suffix. \
It follows links to folders, and searches each folder once.

An **error** means that bytes are missing or cannot be trusted, and gives exit status 1. A **warning** means that \
everything was decoded but something deviates; it gives exit status 1 only with `--deny-warnings`, and `--allow CODE` \
silences it. A **note** never fails a run. Occurrences of one code are grouped, and the first is shown in full.

`--format junit` makes a test case of each file. `--format json` prints one object for each, on one line:

| Key | Value |
|---|---|
| `version` | 1, as in every JSON report |
| `file` | The path as it was given |
| `format` | `eventlog`, `mercury-deep`, `prof`, `retainers`, `hp`, `stats`, or null for any other file |
| `passed` | Whether the file alone would give exit status 0 |
| `error` | Only for a file that cannot be read: why not |
| `writer` | The runtime's name for itself, or the version of a deep profile, or null |
| `writers` | The writers that have exactly this eventlog's header, as `--writer` names them |
| `events` | The number of events without block markers, or of a deep profile's nodes. For a text file, its stacks, censuses or reports |
| `diagnostics` | For each code: `code`, `severity`, `count` and the first ten `offsets`; for the first occurrence: \
`offset`, `line`, `message`, `event`, `field`, `notes`, `fault` and `help` |

In a compressed file, offsets count the unpacked bytes. In a text file, `line` gives the place and the offset is 0. Elsewhere `line` is null. Codes never change, but messages may.
";

#[test]
fn the_page_is_current() {
    let mut page = String::from(INTRODUCTION);
    for (topic, codes) in TOPICS {
        page += &format!(
            "\n## {topic}\n\n| Code | Severity | Meaning | Whose fault | What to do |\n|---|---|---|---|---|\n"
        );
        for code in *codes {
            let cells = [
                code.severity().as_str(),
                code.meaning(),
                code.blame(),
                code.help(),
            ];
            page += &format!(
                "| `{code}` | {} |\n",
                cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
            );
        }
    }
    crate::io::generated::assert_current("docs/diagnostics.md", &page);
}
