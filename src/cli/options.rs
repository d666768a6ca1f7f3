//! Arguments that several commands share.

use std::time::Duration;

use clap::ValueEnum;

use crate::io::input::Input;
use crate::report::forms::Form;
use crate::suite::formats;
use crate::tools::jsonl::EVENTLOG;

/// `--format` of a command that describes something.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Human,
    Json,
}

impl From<Format> for Form {
    fn from(format: Format) -> Form {
        match format {
            Format::Human => Form::Human,
            Format::Json => Form::Json,
        }
    }
}

/// Passes on an input, unless it is of another format than the eventlog and cannot be `treated`.
pub(super) fn only_eventlog(input: Input, treated: &str) -> anyhow::Result<Input> {
    let format = formats::of_file(input.head());
    let (name, title) = (input.name(), format.title());
    anyhow::ensure!(
        format.name() == EVENTLOG,
        "{name} is {title}, which cannot be {treated}"
    );
    Ok(input)
}

/// The seconds that an implementation may take over one vector.
pub(super) const DEFAULT_TIMEOUT: &str = "5";

/// Reads the value of `--timeout`.
pub(super) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero())
        .ok_or("expected a number of seconds above 0")
}
