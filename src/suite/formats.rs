//! The list of file formats. It is here because no lower wing may import them all.

use anyhow::Result;

use crate::io::input::{Input, peek};
use crate::io::limits;
use crate::mercury::DeepProfile;
use crate::profile;
use crate::tools::check::Checked;
use crate::tools::format::{Eventlog, Format};

const ALL: [&dyn Format; 2] = [&Eventlog, &DeepProfile];

/// The first format that passes `test`.
pub(crate) fn find(test: impl Fn(&dyn Format) -> bool) -> Option<&'static dyn Format> {
    ALL.into_iter().find(|&format| test(format))
}

/// The format of a file that starts with `head`. A file of no known format goes to the eventlog's
/// reader, which can recover a log without its start and can say what other files are.
pub(crate) fn of_file(head: &[u8]) -> &'static dyn Format {
    find(|format| format.recognises(head)).unwrap_or(&Eventlog)
}

/// Checks a file of any of these formats, or one of a run's text files. Those have no [`Format`],
/// since only `check` takes them and their first bytes do not tell them.
pub(crate) fn check_any(mut input: Input) -> Result<Checked> {
    if let Some(format) = find(|format| format.recognises(input.head())) {
        return format.check(&mut input);
    }
    let (start, mut whole) = peek(input, limits::OUTPUT_BEFORE_REPORT);
    match profile::recognises(&start) {
        true => profile::check(whole),
        false => Eventlog.check(&mut whole),
    }
}

/// The format of JSON Lines whose first line gives this `name`, or else the eventlog.
pub(crate) fn named(name: Option<&str>) -> &'static dyn Format {
    find(|format| Some(format.name()) == name).unwrap_or(&Eventlog)
}
