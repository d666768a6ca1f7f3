//! Arguments that several commands share.

use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::io::input::Input;
use crate::report::forms::Form;
use crate::suite::formats;
use crate::tools::jsonl::EVENTLOG;

/// Reads the `--format` of a command that has no test cases, and so no JUnit.
pub(super) fn human_or_json() -> impl TypedValueParser<Value = Form> {
    PossibleValuesParser::new(["human", "json"]).try_map(|name| Form::from_str(&name, false))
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
    match text.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(time)) if !time.is_zero() => Ok(time),
        _ => Err("expected a number of seconds above 0"),
    }
}
