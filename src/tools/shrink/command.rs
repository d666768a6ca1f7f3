//! Runs the user's command on a log, and says whether it fails as it did at first.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;

use crate::io::escape::Escaped;
use crate::io::limits;
use crate::io::process::{self, Bounds, Ending, Finished};
use crate::io::scratch::Scratch;

/// The command whose failure `shrink` has to keep.
pub(crate) struct FailingCommand<'a> {
    /// A program and its arguments. If none has `{}`, the log goes to standard input.
    pub(crate) words: &'a [OsString],
    /// What its output has to match.
    pub(crate) pattern: Option<&'a Regex>,
    pub(crate) timeout: Duration,
    /// Where the log is put for it.
    pub(crate) folder: Scratch,
}

impl FailingCommand<'_> {
    /// How the command fails on `log`. It is an error if it does not, or not as the pattern says.
    pub(crate) fn failure_on(&self, log: &[u8]) -> Result<Ending> {
        let finished = self.run(log)?;
        let (ending, last_line) = (finished.ending, last_line(&finished));
        ensure!(
            ending != Ending::Status(0),
            "the command passes on this log, so there is no failure to keep"
        );
        ensure!(
            !ending.is_missing_command(),
            "the command {ending}, as a shell does that cannot run a program; {last_line}"
        );
        ensure!(
            self.matches(&finished),
            "the command {ending}, but its output does not fit --match; {last_line}"
        );
        Ok(ending)
    }

    /// Whether it ends with the same `failure` on `log`, and prints what the pattern asks for.
    pub(crate) fn fails_alike(&self, log: &[u8], failure: Ending) -> Result<bool> {
        let finished = self.run(log)?;
        Ok(finished.ending == failure && self.matches(&finished))
    }

    fn matches(&self, finished: &Finished) -> bool {
        self.pattern.is_none_or(|pattern| {
            pattern.is_match(&finished.stderr) || pattern.is_match(&finished.stdout)
        })
    }

    fn run(&self, log: &[u8]) -> Result<Finished> {
        let path = self.folder.path().join("try.eventlog");
        let words = Vec::from_iter(self.words.iter().map(|word| with_path(word, &path)));
        let (program, arguments) = words.split_first().context("no command was given")?;
        let mut command = Command::new(program);
        command.args(arguments);
        let takes_path = words != self.words;
        if takes_path {
            fs::write(&path, log).context("cannot write a temporary file")?;
        }
        let (time, output) = (self.timeout, limits::SHRINK_OUTPUT);
        let input = (!takes_path).then_some(log);
        process::run(command, input, Bounds { time, output })
            .with_context(|| format!("cannot run {}", Escaped(program.as_encoded_bytes())))
    }
}

/// `word`, with `path` in place of each `{}`.
fn with_path(word: &OsStr, path: &Path) -> OsString {
    let Some(text) = word.to_str() else {
        return word.into();
    };
    let pieces: Vec<_> = text.split("{}").map(OsStr::new).collect();
    pieces.join(path.as_os_str())
}

/// A clause that quotes the last line that the command printed.
fn last_line(Finished { stdout, stderr, .. }: &Finished) -> String {
    let outputs = [stdout, stderr].into_iter();
    let mut lines = outputs.flat_map(|output| output.split(|&byte| byte == b'\n'));
    let Some(line) = lines.rfind(|line| !line.trim_ascii().is_empty()) else {
        return "it printed nothing".into();
    };
    let start = Escaped(&line[..line.len().min(200)]);
    format!("its last line is: {start}")
}
