//! What `show` and `decode` share: they print a file as they read it.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::print::{Outcome, print_aside};
use crate::io::input::Input;
use crate::io::progress::Progress;
use crate::report::Findings;
use crate::report::print::AllFindings;
use crate::suite::formats;
use crate::tools::follow::Follower;
use crate::tools::format::Format;

#[derive(Args)]
pub(super) struct Source {
    /// The log or deep profile, or - for standard input
    file: PathBuf,

    /// Keep reading as a program writes the log, until its end marker
    ///
    /// GHC writes events only when a buffer is full, unless the program runs with
    /// +RTS --eventlog-flush-interval=SECONDS. A program that is killed writes no end marker. If
    /// the file is truncated, replaced or removed first, the exit status is 2.
    #[arg(short, long)]
    follow: bool,
}

impl Source {
    /// Runs the command `verb`, which prints the file with `print` and then reports its errors.
    pub(super) fn print(
        &self,
        verb: &str,
        print: impl FnOnce(&dyn Format, &mut Input, &mut dyn Write) -> Result<Findings>,
    ) -> Result<Outcome> {
        let progress = Progress::of_bytes();
        let mut input = match self.follow {
            true => Input::follow(&self.file, Follower::new)?,
            false => Input::open_with_progress(&self.file, &progress)?,
        };
        let format = formats::of_file(input.head());
        let findings = &print(format, &mut input, &mut progress.stdout())
            .with_context(|| format!("cannot {verb} {}", input.name()))?;
        drop(progress);
        let file = input.name();
        print_aside(AllFindings { file, findings });
        Ok(Outcome::fault_if(findings.has_errors()))
    }
}
