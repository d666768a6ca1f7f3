//! The table as its files state it, before a writer is chosen.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, Deserializer, IntoDeserializer, MapAccess, Visitor};

use super::vocabulary::{Buffer, DeviationKind, Meaning, Size, Status, WireType};
use super::writer::{Writer, WriterSet};

/// One revision of one event's layout.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Row {
    /// Where two files are pasted together, the second's first line ends up in a row.
    pub(super) format: Option<i64>,
    pub(crate) name: String,
    /// What the event means. One row of each event has it.
    pub(crate) summary: Option<String>,
    pub(crate) writers: WriterSet,
    pub(crate) tag: u16,
    /// The bytes really written, whatever the header says.
    pub(crate) size: Size,
    pub(crate) description: ByWriter<String>,
    #[serde(default)]
    pub(crate) extra_info: Vec<u8>,
    pub(crate) buffer: Buffer,
    #[serde(default)]
    pub(crate) function: ByWriter<String>,
    #[serde(default)]
    pub(crate) status: ByWriter<Status>,
    pub(crate) note: Option<String>,
    #[serde(default)]
    pub(crate) fields: Vec<FieldRow>,
}

impl Row {
    /// The fields in prose: `thread u32, status u16`.
    #[cfg(feature = "cli")]
    pub(super) fn outline(&self) -> String {
        let fields = self.fields.iter().map(|f| format!("{} {}", f.name, f.wire));
        fields.collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FieldRow {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) wire: WireType,
    pub(crate) meaning: Meaning,
    #[serde(default)]
    pub(crate) c: ByWriter<String>,
    pub(crate) note: Option<String>,
}

/// A known fault of some writers, or a departure from their own header, lengths or framing.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Deviation {
    pub(crate) name: String,
    pub(crate) summary: String,
    pub(crate) writers: WriterSet,
    pub(crate) kind: DeviationKind,
    #[serde(default)]
    pub(crate) events: Vec<String>,
    #[serde(default)]
    pub(crate) functions: Vec<String>,
    #[serde(default)]
    pub(crate) excess: i16,
    #[serde(default)]
    pub(crate) tags: Vec<u16>,
}

impl Deviation {
    /// Whether this is the finding of `pin --source` with that code, event and function.
    #[cfg(feature = "pin-source")]
    pub(crate) fn excuses(
        &self,
        code: &str,
        event: Option<&String>,
        function: Option<&String>,
    ) -> bool {
        let is_listed = event.is_some_and(|event| self.events.contains(event))
            || function.is_some_and(|function| self.functions.contains(function));
        self.kind.name() == code
            && (self.kind == DeviationKind::MarkerBeforeHeader
                || self.kind.is_of_source() && is_listed)
    }
}

/// Some of the numbers that fields of one meaning can have.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Enumeration {
    pub(crate) meaning: Meaning,
    pub(crate) writers: WriterSet,
    /// Every C constant whose name starts like this is a value, or is `unused`.
    pub(crate) c_prefix: Option<String>,
    #[serde(default)]
    pub(crate) unused: Vec<String>,
    pub(crate) values: Vec<Variant>,
}

impl Enumeration {
    pub(crate) fn values_of(&self, writer: Writer) -> impl Iterator<Item = &Variant> {
        let applies = move |v: &&Variant| v.writers.as_ref().is_none_or(|w| w.contains(writer));
        self.values.iter().filter(applies)
    }
}

/// One named number of an enumeration.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Variant {
    pub(crate) number: u32,
    pub(crate) name: String,
    /// The writer's constant.
    pub(crate) c: Option<String>,
    /// Narrows the writers of the enumeration.
    pub(crate) writers: Option<WriterSet>,
}

/// A detail that may change between writers while the layout stays the same.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ByWriter<T> {
    Always(T),
    Ranges(Vec<(WriterSet, T)>),
}

impl<T> ByWriter<T> {
    pub(crate) fn get(&self, writer: Writer) -> Option<&T> {
        self.all(writer).next()
    }

    /// The values that apply to `writer`. A valid table has exactly one.
    pub(super) fn all(&self, writer: Writer) -> impl Iterator<Item = &T> {
        let (always, ranges) = match self {
            ByWriter::Always(value) => (Some(value), &[][..]),
            ByWriter::Ranges(ranges) => (None, &ranges[..]),
        };
        let applying = ranges.iter().filter(move |(set, _)| set.contains(writer));
        always.into_iter().chain(applying.map(|(_, value)| value))
    }
}

impl<T: Default> Default for ByWriter<T> {
    fn default() -> Self {
        ByWriter::Always(T::default())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByWriter<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct StringOrRanges<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for StringOrRanges<T> {
            type Value = ByWriter<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string, or a table of strings keyed by ranges of writers")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                T::deserialize(text.into_deserializer()).map(ByWriter::Always)
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut ranges: Vec<(WriterSet, T)> = Vec::new();
                while let Some(entry) = map.next_entry()? {
                    ranges.push(entry);
                }
                ranges.sort_by_key(|(writers, _)| writers.starts().min());
                Ok(ByWriter::Ranges(ranges))
            }
        }

        deserializer.deserialize_any(StringOrRanges(PhantomData))
    }
}
