//! The facts in a witness. Their fields are the keys of a witness file.

use std::fmt;
use std::str::FromStr;

use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::spec::table::{Meaning, Size, WireType, Writer, words};

words! {
    /// How a writer was watched.
    Method {
        /// `pin --source` read its C.
        Source = "source",
        /// `pin --ghc` called its compiled functions.
        Probe = "probe",
        /// It wrote logs of real programs.
        Log = "log",
    }
}

/// All that one method saw of one writer.
#[derive(Clone)]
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
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) struct SeenEvent {
    pub(crate) tag: u16,
    pub(crate) name: Option<String>,
    /// The size in the header.
    pub(crate) declared: Option<Size>,
    /// Whether the event was seen being written, and not only declared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) written: bool,
    #[serde(default, deserialize_with = "split", serialize_with = "join")]
    pub(crate) fields: Option<Vec<SeenField>>,
    /// For each field, the name of the argument whose value was found in it.
    #[serde(default, deserialize_with = "split", serialize_with = "join")]
    pub(crate) sentinels: Option<Vec<String>>,
    /// How much larger than the payload the posted length was.
    pub(crate) length_excess: Option<i16>,
}

/// The number of one value of an enumeration, under the table's name for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) struct SeenValue {
    pub(crate) meaning: Meaning,
    pub(crate) number: u32,
    pub(crate) name: String,
}

/// A file has it as `u32`, or as `u32:capability`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeenField {
    pub(crate) wire: WireType,
    /// Only where the writer itself shows it.
    pub(crate) meaning: Option<Meaning>,
}

impl FromStr for SeenField {
    type Err = de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (wire, meaning) = text.split_once(':').unzip();
        let meaning = meaning.map(|word| Meaning::deserialize(word.into_deserializer()));
        Ok(SeenField {
            wire: WireType::deserialize(wire.unwrap_or(text).into_deserializer())?,
            meaning: meaning.transpose()?,
        })
    }
}

impl fmt::Display for SeenField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.meaning {
            Some(meaning) => write!(f, "{}:{meaning}", self.wire),
            None => self.wire.fmt(f),
        }
    }
}

/// Reads a list from one string, with spaces between its items.
fn split<'de, D: Deserializer<'de>, T: FromStr<Err: fmt::Display>>(
    input: D,
) -> Result<Option<Vec<T>>, D::Error> {
    let text = String::deserialize(input)?;
    let items: Result<_, _> = text.split_whitespace().map(T::from_str).collect();
    items.map(Some).map_err(de::Error::custom)
}

fn join<S: Serializer>(items: &Option<Vec<impl ToString>>, out: S) -> Result<S::Ok, S::Error> {
    let text = |items: &Vec<_>| Vec::from_iter(items.iter().map(ToString::to_string)).join(" ");
    items.as_ref().map(text).serialize(out)
}
