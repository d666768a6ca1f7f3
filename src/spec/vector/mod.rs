//! Test vectors: small logs, each with its right reading.
//!
//! Bytes and readings come from the table or from `conformance/vectors/`. Nothing here may import
//! the codec, which is judged by them.

mod build;
pub(crate) mod deep;
mod derived;
mod real;
pub(crate) mod sample;
mod script;
pub(crate) mod written;

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::spec::table::encode::Value;
use crate::spec::table::{Table, Writer};

/// The name of an event that the header declares and no table knows.
pub(crate) const UNKNOWN: &str = "UNKNOWN";

/// Every vector but those of the reported faults and of deep profiles.
pub(crate) fn suite(table: &Table) -> Result<Vec<Vector>> {
    let mut vectors = derived::all(table)?;
    vectors.extend(written::all()?);
    vectors.extend(real::all()?);
    Ok(vectors)
}

#[derive(Clone, Debug)]
pub(crate) struct Vector {
    /// Stable, because lists of known failures hold it.
    pub(crate) name: String,
    pub(crate) validity: Validity,
    /// The writers of which it is true.
    pub(crate) writers: Vec<Writer>,
    /// The one whose header it has. A deep profile has none of these writers.
    pub(crate) writer: Option<Writer>,
    /// The event that it is about, if any one.
    pub(crate) event: Option<String>,
    /// The mistake that fails it.
    pub(crate) catches: String,
    /// Whether it is about the framing itself, so that only these very bytes are right.
    pub(crate) exact: bool,
    /// The log, unless no log can hold what `text` asks for.
    pub(crate) bytes: Option<Vec<u8>>,
    /// The log as JSON Lines.
    pub(crate) text: String,
    pub(crate) events: Vec<Expected>,
}

impl Vector {
    pub(crate) fn is_deep(&self) -> bool {
        self.writer.is_none()
    }

    /// The names of its writers, for a deep profile too.
    pub(crate) fn writer_names(&self) -> Vec<String> {
        let deep = self
            .name
            .split('/')
            .take(self.is_deep().into())
            .map(String::from);
        self.writers
            .iter()
            .map(ToString::to_string)
            .chain(deep)
            .collect()
    }

    /// The extension of a file with its bytes.
    pub(crate) fn extension(&self) -> &'static str {
        if self.is_deep() { "data" } else { "eventlog" }
    }

    /// What an implementation is given, if this vector is for that role.
    pub(crate) fn input(&self, role: Role) -> Option<&[u8]> {
        match role {
            Role::Decoder | Role::Rewriter => self.bytes.as_deref(),
            Role::Encoder => (self.validity == Validity::Valid || self.bytes.is_none())
                .then_some(self.text.as_bytes()),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Validity {
    #[default]
    Valid,
    Invalid,
    /// Readers may reject it. Those that accept it must read it right.
    Either,
}

impl fmt::Display for Validity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What an implementation does with its standard input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Decoder,
    Encoder,
    Rewriter,
}

impl Role {
    pub(crate) const ALL: [Role; 3] = [Role::Decoder, Role::Encoder, Role::Rewriter];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One event of a vector, as its writer meant it.
#[derive(Clone, Debug)]
pub(crate) struct Expected {
    pub(crate) name: String,
    pub(crate) offset: usize,
    pub(crate) tag: u16,
    pub(crate) time: u64,
    /// That of the enclosing block.
    pub(crate) cap: Option<u16>,
    /// The posted length, if the event has one.
    pub(crate) length: Option<u16>,
    pub(crate) fields: Vec<ExpectedField>,
    pub(crate) surplus: Vec<u8>,
    /// The C function that writes it.
    pub(crate) function: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct ExpectedField {
    pub(crate) name: String,
    pub(crate) value: Value,
    /// The name of the value, in an enumeration.
    pub(crate) variant: Option<String>,
    pub(crate) bytes: Vec<u8>,
    /// The writer's expression, or nothing.
    pub(crate) c: String,
}

impl Expected {
    /// The event's bytes in order, each stretch with its name.
    pub(crate) fn pieces(&self) -> Vec<(&str, Vec<u8>)> {
        let mut pieces = vec![
            ("tag", self.tag.to_be_bytes().to_vec()),
            ("time", self.time.to_be_bytes().to_vec()),
        ];
        pieces.extend(
            self.length
                .map(|length| ("length", length.to_be_bytes().to_vec())),
        );
        pieces.extend(
            self.fields
                .iter()
                .map(|field| (field.name.as_str(), field.bytes.clone())),
        );
        pieces.extend((!self.surplus.is_empty()).then(|| ("surplus", self.surplus.clone())));
        pieces
    }
}

impl ExpectedField {
    /// The value as the text form spells it.
    pub(crate) fn json(&self) -> serde_json::Value {
        match (&self.variant, &self.value) {
            (Some(name), _) => name.as_str().into(),
            (None, &Value::Number(number)) => json_number(number),
            (None, Value::Text(text)) => json_text(text),
            (None, Value::Texts(texts)) => texts.iter().map(|text| json_text(text)).collect(),
            (None, Value::Stack(stack)) => stack.clone().into(),
        }
    }
}

fn json_number(number: u64) -> serde_json::Value {
    if number < 1 << 53 {
        number.into()
    } else {
        number.to_string().into()
    }
}

fn json_text(text: &[u8]) -> serde_json::Value {
    str::from_utf8(text).map_or_else(
        |_| serde_json::json!({"hex": hex::encode(text)}),
        Into::into,
    )
}
