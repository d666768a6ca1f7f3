//! The input of a command that prints a log as it reads it.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::io::input::Input;
use crate::io::progress::Progress;
use crate::tools::follow::Follower;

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
    pub(super) fn open(&self, progress: &Progress) -> Result<Input> {
        if self.follow {
            Input::follow(&self.file, Follower::new)
        } else {
            Input::open_with_progress(&self.file, progress)
        }
    }
}
