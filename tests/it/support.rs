//! What the tests share: the binary, and where the logs are.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use assert_cmd::Command;

/// The `evlog` binary, run in the project's root.
pub(crate) fn evlog() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evlog"));
    command.current_dir(root());
    command
}

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A path under `corpus/`.
pub(crate) fn corpus(path: &str) -> PathBuf {
    root().join("corpus").join(path)
}

/// A path under `../shared/data`, which only ignored tests may use.
pub(crate) fn shared(path: &str) -> PathBuf {
    let data = root().join("../shared/data");
    assert!(data.is_dir(), "this test needs {}", data.display());
    data.join(path)
}

/// A file's bytes, or the bytes inside if it is gzipped.
pub(crate) fn read(path: impl AsRef<Path>) -> Vec<u8> {
    let path = path.as_ref();
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return bytes;
    }
    let mut inside = Vec::new();
    flate2::read::MultiGzDecoder::new(&bytes[..])
        .read_to_end(&mut inside)
        .unwrap();
    inside
}

/// The rows of a folder's `INDEX.tsv`, by column name.
pub(crate) fn index(folder: &Path) -> Vec<HashMap<String, String>> {
    let text = fs::read_to_string(folder.join("INDEX.tsv")).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').map(String::from));
    let columns: Vec<_> = rows.next().unwrap().collect();
    rows.map(|row| columns.iter().cloned().zip(row).collect())
        .collect()
}

/// Each line of a command's output as JSON.
pub(crate) fn json_lines(output: &[u8]) -> Vec<serde_json::Value> {
    let text = std::str::from_utf8(output).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The event lines that `evlog decode` prints for a file, whatever its exit status.
pub(crate) fn events(path: impl AsRef<Path>) -> Vec<serde_json::Value> {
    let mut lines = json_lines(
        &evlog()
            .arg("decode")
            .arg(path.as_ref())
            .output()
            .unwrap()
            .stdout,
    );
    lines.retain(|line| line.get("event").is_some());
    lines
}

/// How a run of `evlog` went.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }
}

/// Runs `evlog` with the words of `arguments`, and `input` as its standard input.
pub(crate) fn run(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    let output = evlog()
        .args(arguments.split(' '))
        .write_stdin(input.as_ref())
        .output()
        .unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The number of events that `evlog check` finds in a log, and the code and offset of each error.
pub(crate) fn errors(log: &[u8]) -> (u64, Vec<(String, u64)>) {
    let checked = run("check --format json -", log);
    let report = &json_lines(&checked.stdout)[0];
    let diagnostics = report["diagnostics"].as_array().unwrap().iter();
    let errors: Vec<_> = diagnostics
        .filter(|diagnostic| diagnostic["severity"] == "error")
        .map(|error| {
            (
                error["code"].as_str().unwrap().into(),
                error["offset"].as_u64().unwrap(),
            )
        })
        .collect();
    assert_eq!(checked.status, i32::from(!errors.is_empty()));
    (report["events"].as_u64().unwrap(), errors)
}

/// Bytes of logs, put together without the codec.
pub(crate) mod bytes {
    pub(crate) const END: &[u8] = b"\xff\xff";
    pub(crate) const VARIABLE: u16 = 0xffff;

    /// CREATE_THREAD, STOP_THREAD, BLOCK_MARKER, USER_MSG, PROF_SAMPLE_COST_CENTRE and IPE.
    pub(crate) fn usual_header() -> Vec<u8> {
        header(&[
            (0, 4),
            (2, 10),
            (18, 14),
            (19, VARIABLE),
            (167, VARIABLE),
            (169, VARIABLE),
        ])
    }

    pub(crate) fn header(sizes: &[(u16, u16)]) -> Vec<u8> {
        let declare = |&(tag, size): &(u16, u16)| {
            [
                &b"etb\0"[..],
                &tag.to_be_bytes(),
                &size.to_be_bytes(),
                b"\0\0\0\x04what\0\0\0\0ete\0",
            ]
            .concat()
        };
        [
            b"hdrbhetb".to_vec(),
            sizes.iter().flat_map(declare).collect(),
            b"hetehdredatb".to_vec(),
        ]
        .concat()
    }

    pub(crate) fn fixed(tag: u16, time: u64, payload: &[u8]) -> Vec<u8> {
        [&tag.to_be_bytes()[..], &time.to_be_bytes(), payload].concat()
    }

    /// An event whose length is right, as far as 16 bits go.
    pub(crate) fn variable(tag: u16, time: u64, payload: &[u8]) -> Vec<u8> {
        fixed(
            tag,
            time,
            &[&(payload.len() as u16).to_be_bytes(), payload].concat(),
        )
    }

    /// CREATE_THREAD of thread `n`, at `n` microseconds past the first second.
    pub(crate) fn thread(n: u32) -> Vec<u8> {
        fixed(0, time(n), &n.to_be_bytes())
    }

    pub(crate) fn threads(numbers: std::ops::RangeInclusive<u32>) -> Vec<u8> {
        numbers.flat_map(thread).collect()
    }

    pub(crate) fn time(n: u32) -> u64 {
        1_000_000_000 + 1000 * u64::from(n)
    }

    /// A block that spans the times of all of [`thread`]'s events.
    pub(crate) fn block(cap: u16, events: &[u8]) -> Vec<u8> {
        let size = 24 + events.len() as u32;
        let marker = [
            &size.to_be_bytes()[..],
            &time(100_000).to_be_bytes(),
            &cap.to_be_bytes(),
        ]
        .concat();
        [fixed(18, time(0), &marker), events.to_vec()].concat()
    }

    /// The offset and tag of each event and marker, for a reader that believes every size and
    /// length. `None` unless they fill each block exactly, and lead to an end marker at the end.
    pub(crate) fn records_by_lengths(log: &[u8]) -> Option<Vec<(usize, usize)>> {
        let number = |at: usize, len: usize| {
            let bytes = log.get(at..at + len)?.iter();
            Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
        };
        let (mut sizes, mut at) = (std::collections::HashMap::new(), 8);
        while log[at..].starts_with(b"etb\0") {
            sizes.insert(number(at + 4, 2)?, number(at + 6, 2)?);
            at += 12 + number(at + 8, 4)?;
            at += 8 + number(at, 4)?;
        }
        at += 12;
        let (mut records, mut block_end) = (Vec::new(), 0);
        while let tag @ ..0xffff = number(at, 2)? {
            if tag == 18 {
                block_end = (block_end <= at).then_some(at + number(at + 10, 4)?)?;
            }
            let next = match *sizes.get(&tag)? {
                0xffff => at + 12 + number(at + 10, 2)?,
                size => at + 10 + size,
            };
            records.push((at, tag));
            at = (block_end <= at || next <= block_end).then_some(next)?;
        }
        (at + 2 == log.len() && block_end <= log.len()).then_some(records)
    }

    /// A whole log with the usual header.
    pub(crate) fn log(blocks: &[&[u8]]) -> Vec<u8> {
        [&usual_header()[..], &blocks.concat(), END].concat()
    }
}
