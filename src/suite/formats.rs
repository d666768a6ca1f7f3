//! The list of file formats. It is here because no lower wing may import them all.

use crate::mercury::DeepProfile;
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

/// The format of JSON Lines whose first line gives this `name`, or else the eventlog.
pub(crate) fn named(name: Option<&str>) -> &'static dyn Format {
    find(|format| Some(format.name()) == name).unwrap_or(&Eventlog)
}
