//! Runs the user's command on a log, and says whether it fails as it did at first.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use regex::bytes::Regex;

use crate::io::escape::Escaped;
use crate::io::limits;
use crate::io::process::{self, Bounds, Ending, Finished};
use crate::io::scratch::Scratch;

/// Stands for the log's path among the arguments.
const PLACEHOLDER: &str = "{}";

pub(crate) struct Subject {
    words: Vec<OsString>,
    pattern: Option<Regex>,
    bounds: Bounds,
    folder: Scratch,
}

impl Subject {
    /// `words` are a program and its arguments. If none has `{}`, the log goes to standard input.
    pub(crate) fn new(
        words: Vec<OsString>,
        pattern: Option<Regex>,
        time: Duration,
    ) -> Result<Subject> {
        let folder = Scratch::new().context("cannot make a temporary folder")?;
        Ok(Subject {
            words,
            pattern,
            bounds: Bounds {
                time,
                output: limits::SHRINK_OUTPUT,
            },
            folder,
        })
    }

    /// How the command fails on `log`. It is an error if it does not, or not as the pattern says.
    pub(crate) fn failure_on(&self, log: &[u8]) -> Result<Ending> {
        let finished = self.run(log)?;
        match finished.ending {
            Ending::Status(0) => {
                bail!("the command passes on this log, so there is no failure to keep")
            }
            ending if ending.is_missing_command() => bail!(
                "the command {ending}, as a shell does that cannot run a program{}",
                last_words(&finished)
            ),
            ending if !self.matches(&finished) => bail!(
                "the command {ending}, but its output does not fit --match{}",
                last_words(&finished)
            ),
            ending => Ok(ending),
        }
    }

    pub(crate) fn fails_alike(&self, log: &[u8], failure: Ending) -> Result<bool> {
        self.run(log)
            .map(|finished| finished.ending == failure && self.matches(&finished))
    }

    fn matches(&self, finished: &Finished) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| {
            pattern.is_match(&finished.stderr) || pattern.is_match(&finished.stdout)
        })
    }

    fn run(&self, log: &[u8]) -> Result<Finished> {
        let path: PathBuf = self.folder.path().join("try.eventlog");
        let mut takes_path = false;
        let mut words = self.words.iter().map(|word| {
            match word.to_str().filter(|word| word.contains(PLACEHOLDER)) {
                Some(word) => {
                    takes_path = true;
                    word.split(PLACEHOLDER)
                        .map(OsString::from)
                        .collect::<Vec<_>>()
                        .join(path.as_os_str())
                }
                None => word.clone(),
            }
        });
        let program = words.next().unwrap_or_default();
        let mut command = Command::new(&program);
        command.args(words);
        if takes_path {
            fs::write(&path, log).context("cannot write a temporary file")?;
        }
        process::run(command, Some(log).filter(|_| !takes_path), self.bounds)
            .with_context(|| format!("cannot run {}", Escaped(program.as_encoded_bytes())))
    }
}

/// The last line that the command printed, to go after a message.
fn last_words(finished: &Finished) -> String {
    let mut lines = [&finished.stdout, &finished.stderr]
        .into_iter()
        .flat_map(|output| output.split(|&byte| byte == b'\n'));
    match lines.rfind(|line| !line.trim_ascii().is_empty()) {
        Some(line) => format!(
            "; its last line is: {}",
            Escaped(&line[..line.len().min(200)])
        ),
        None => "; it printed nothing".into(),
    }
}
