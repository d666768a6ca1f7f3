//! A vector, and the events that it is expected to hold.

use crate::spec::table::encode::{self, Value};
use crate::spec::table::{Field, Table, Variant, Writer, words};

#[derive(Clone, Debug, Default)]
pub(crate) struct Vector {
    /// It never changes, because lists of known failures use it.
    pub(crate) name: String,
    pub(crate) validity: Validity,
    /// The writers that it applies to.
    pub(crate) writers: Vec<Writer>,
    /// The writer whose header it has. `None` for a deep profile.
    pub(crate) writer: Option<Writer>,
    /// The event that it is about, if any one.
    pub(crate) event: Option<String>,
    /// The mistake that fails it.
    pub(crate) catches: String,
    /// Whether it is about the framing itself, so that only these very bytes are right.
    pub(crate) exact: bool,
    /// The log, unless no log can hold what `text` asks for.
    pub(crate) bytes: Option<Vec<u8>>,
    /// The offsets in the log at which its pipe pauses.
    pub(crate) pauses: Vec<usize>,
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
        match self.name.split_once('/') {
            Some((version, _)) if self.is_deep() => vec![version.into()],
            _ => self.writers.iter().map(Writer::to_string).collect(),
        }
    }

    /// The index of its event at this offset.
    pub(crate) fn position(&self, offset: usize) -> usize {
        self.events.partition_point(|event| event.offset < offset)
    }

    /// What an implementation is given, if this vector is for that role.
    pub(crate) fn input(&self, role: Role) -> Option<&[u8]> {
        match role {
            Role::Decoder | Role::Rewriter | Role::Consumer => self.bytes.as_deref(),
            Role::Encoder => (self.validity == Validity::Valid || self.bytes.is_none())
                .then_some(self.text.as_bytes()),
        }
    }
}

words! {
    #[derive(Default)]
    Validity {
        #[default]
        Valid = "valid",
        Invalid = "invalid",
        /// Readers may reject it. Those that accept it must read it right.
        Either = "either",
    }
}

words! {
    /// What an implementation does with its standard input.
    Role {
        Decoder = "decoder",
        Encoder = "encoder",
        Rewriter = "rewriter",
        Consumer = "consumer",
    }
}

impl Role {
    pub(crate) const ALL: [Role; 4] =
        [Role::Decoder, Role::Encoder, Role::Rewriter, Role::Consumer];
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
    /// The offset after its last byte.
    pub(crate) fn end(&self) -> usize {
        let fields: usize = self.fields.iter().map(|field| field.bytes.len()).sum();
        self.offset + self.length.map_or(10, |_| 12) + fields + self.surplus.len()
    }

    /// The event's bytes in order, with the name of each part.
    pub(crate) fn pieces(&self) -> Vec<(&str, Vec<u8>)> {
        let mut pieces = vec![
            ("tag", self.tag.to_be_bytes().to_vec()),
            ("time", self.time.to_be_bytes().to_vec()),
        ];
        if let Some(length) = self.length {
            pieces.push(("length", length.to_be_bytes().into()));
        }
        for field in &self.fields {
            pieces.push((&field.name, field.bytes.clone()));
        }
        pieces.extend((!self.surplus.is_empty()).then(|| ("surplus", self.surplus.clone())));
        pieces
    }
}

impl ExpectedField {
    /// If the value does not fit the field, it has no bytes.
    pub(super) fn new(table: &Table, writer: Writer, field: &Field<'_>, value: Value) -> Self {
        let is_value = |variant: &&Variant| value == Value::Number(variant.number.into());
        let variant = table
            .enumeration(field.meaning, writer)
            .into_iter()
            .find(is_value);
        ExpectedField {
            name: field.name.into(),
            variant: variant.map(|variant| variant.name.clone()),
            bytes: encode::field(field.wire, &value).unwrap_or_default(),
            value,
            c: field.c.into(),
        }
    }

    /// The value as it stands in JSON Lines.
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

/// Large numbers are strings, because JavaScript would round them.
pub(super) fn json_number(number: u64) -> serde_json::Value {
    if number < 1 << 53 {
        number.into()
    } else {
        number.to_string().into()
    }
}

fn json_text(text: &[u8]) -> serde_json::Value {
    match str::from_utf8(text) {
        Ok(text) => text.into(),
        Err(_) => serde_json::json!({"hex": hex::encode(text)}),
    }
}
