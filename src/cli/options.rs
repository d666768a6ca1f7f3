//! Arguments that several commands share.

use std::time::Duration;

use clap::ValueEnum;

use crate::io::input::Input;
use crate::report::forms::Form;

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

/// Passes on an input, unless it is a deep profile, which cannot be `treated` so.
pub(super) fn not_deep_profile(input: Input, treated: &str) -> anyhow::Result<Input> {
    if crate::mercury::is_profile(input.head()) {
        anyhow::bail!(
            "{} is a Mercury deep profile, which cannot be {treated}",
            input.name()
        );
    }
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
