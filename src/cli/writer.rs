//! The value of `--writer`.

use std::str::FromStr;

use crate::mercury::{Numbered, Version};
use crate::spec::table::{Table, Writer, WriterSet};

/// Reads the name of one writer, and refuses one like `ghc-9.6`, whose releases may differ.
pub(super) fn one_writer(name: &str) -> Result<Writer, String> {
    let (writer, known) = (name.parse()?, Table::builtin().writers());
    let series = WriterSet::try_from(name.to_owned())?;
    let is_release = |w: &Writer| w.family() == Writer::family(writer) && !w.is_snapshot();
    let last = known
        .iter()
        .rfind(|&w| is_release(w) && series.contains(*w));
    match last {
        Some(last) if name.matches('.').count() == 1 && !known.contains(&writer) => Err(format!(
            "this is a series of releases; name one, such as {last}"
        )),
        _ => Ok(writer),
    }
}

/// For the commands that know both eventlogs and deep profiles.
#[derive(Clone, Copy)]
pub(super) enum AnyWriter {
    Eventlog(Writer),
    Deep(Version),
}

impl AnyWriter {
    pub(super) fn eventlog(self) -> Option<Writer> {
        match self {
            AnyWriter::Eventlog(writer) => Some(writer),
            AnyWriter::Deep(_) => None,
        }
    }

    pub(super) fn deep(self) -> Option<Version> {
        match self {
            AnyWriter::Eventlog(_) => None,
            AnyWriter::Deep(version) => Some(version),
        }
    }
}

impl FromStr for AnyWriter {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match Version::named(name) {
            Some(version) => Ok(AnyWriter::Deep(version)),
            None => one_writer(name).map(AnyWriter::Eventlog).map_err(|error| {
                format!("{error}; for a deep profile, mercury-deep-8 or mercury-deep-9")
            }),
        }
    }
}
