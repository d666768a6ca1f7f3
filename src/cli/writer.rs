//! `--writer` of the commands that know both eventlogs and deep profiles.

use std::str::FromStr;

use crate::mercury::{Numbered, Version};
use crate::table::Writer;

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
            None => name.parse().map(AnyWriter::Eventlog).map_err(|error| {
                format!("{error}; for a deep profile, mercury-deep-8 or mercury-deep-9")
            }),
        }
    }
}
