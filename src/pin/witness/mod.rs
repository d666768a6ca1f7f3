//! What each writer was seen to do, so that the table can be checked where no GHC is installed.

mod file;
mod hold;
#[cfg(test)]
mod page;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::file::{parse, render};
pub(crate) use self::hold::hold;
use crate::spec::table::{Meaning, Size, WireType, Writer};

/// The name and text of each file in `conformance/witnesses/`.
const FILES: &[(&str, &str)] = &[
    (
        "source.toml",
        include_str!("../../../conformance/witnesses/source.toml"),
    ),
    (
        "probe.toml",
        include_str!("../../../conformance/witnesses/probe.toml"),
    ),
    (
        "log.toml",
        include_str!("../../../conformance/witnesses/log.toml"),
    ),
];

/// The recorded witnesses.
pub(crate) fn builtin() -> Vec<Witness> {
    let parse = |&(name, text)| parse(text).unwrap_or_else(|cause| panic!("{name}: {cause}"));
    FILES.iter().flat_map(parse).collect()
}

/// How a writer was watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    /// `pin --source` read its C.
    Source,
    /// `pin --ghc` called its compiled functions.
    Probe,
    /// It wrote logs of real programs.
    Log,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Method::Source => "source",
            Method::Probe => "probe",
            Method::Log => "log",
        })
    }
}

/// All that one method saw of one writer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Witness {
    pub(crate) method: Method,
    pub(crate) writer: Writer,
    /// Every tag that the writer declares, and any that it writes undeclared.
    pub(crate) events: Vec<SeenEvent>,
    pub(crate) values: Vec<SeenValue>,
}

impl Witness {
    pub(crate) fn new(method: Method, writer: Writer) -> Self {
        Witness {
            method,
            writer,
            events: Vec::new(),
            values: Vec::new(),
        }
    }
}

/// What was seen of one tag. Whatever the method cannot see is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeenEvent {
    pub(crate) tag: u16,
    pub(crate) name: Option<String>,
    /// The size in the header.
    pub(crate) declared: Option<Size>,
    /// Whether the event was seen being written, and not only declared.
    pub(crate) written: bool,
    pub(crate) fields: Option<Vec<SeenField>>,
    /// Whose sentinel each field held, which tells fields of one width apart.
    pub(crate) sentinels: Option<Vec<String>>,
    /// How much larger than the payload the posted length was.
    pub(crate) length_excess: Option<i16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeenField {
    pub(crate) wire: WireType,
    /// Only where the writer itself shows it.
    pub(crate) meaning: Option<Meaning>,
}

impl SeenField {
    /// Whether the table may call this field `meaning`. A plain number claims nothing.
    pub(crate) fn allows(self, meaning: Meaning) -> bool {
        meaning == Meaning::Number || self.meaning.is_none_or(|seen| seen == meaning)
    }
}

/// The number of one value of an enumeration, under the table's name for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeenValue {
    pub(crate) meaning: Meaning,
    pub(crate) number: u32,
    pub(crate) name: String,
}
