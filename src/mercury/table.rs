//! The format as Mercury's C source states it, with an encoder that works from that alone.
//!
//! The facts are in `conformance/mercury-deep/table.toml`. Nothing here may import the codec,
//! which is held against them. Records are JSON objects, as `evlog decode` prints them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    #[serde(rename = "format")]
    _format: u32,
    id_line: String,
    pub(crate) versions: Vec<u64>,
    pub(crate) coverage: CoverageBits,
    #[serde(rename = "layout")]
    pub(crate) layouts: Vec<Layout>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoverageBits {
    shift: u32,
    pub(crate) values: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layout {
    pub(crate) name: String,
    pub(crate) token: Option<u8>,
    /// The C function that writes it.
    pub(crate) function: String,
    pub(crate) fields: Vec<Field>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) wire: String,
    pub(crate) of: Option<String>,
    pub(crate) bit: Option<u64>,
    pub(crate) meaning: String,
    /// The writer's expression.
    pub(crate) c: String,
    #[serde(default)]
    pub(crate) values: Vec<String>,
    #[serde(default)]
    pub(crate) when: BTreeMap<String, Vec<String>>,
}

/// What a header decides for the rest of its file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect<'t> {
    pub(crate) version: u64,
    pub(crate) coverage: &'t str,
}

impl Field {
    fn applies(&self, dialect: Dialect<'_>, neighbours: &Value) -> bool {
        self.when.iter().all(|(key, allowed)| {
            allowed.iter().any(|allowed| match key.as_str() {
                "version" => *allowed == dialect.version.to_string(),
                "coverage" => allowed == dialect.coverage,
                _ => neighbours[key] == *allowed,
            })
        })
    }
}

impl Table {
    pub(crate) fn builtin() -> &'static Table {
        static TABLE: LazyLock<Table> = LazyLock::new(|| {
            toml::from_str(include_str!("../../conformance/mercury-deep/table.toml"))
                .expect("the tests load this table")
        });
        &TABLE
    }

    pub(crate) fn layout(&self, name: &str) -> Option<&Layout> {
        self.layouts.iter().find(|layout| layout.name == name)
    }

    pub(crate) fn dialects(&self) -> impl Iterator<Item = Dialect<'_>> {
        self.versions.iter().flat_map(|&version| {
            let modes = self.coverage.values.iter();
            modes.map(move |coverage| Dialect { version, coverage })
        })
    }

    /// Encodes a header and the nodes after it. Fails if a value does not suit its field.
    pub(crate) fn encode(&self, records: &[Value]) -> Option<Vec<u8>> {
        let header = records.first()?;
        let coverage = integer(&header["flags"])? >> self.coverage.shift & 3;
        let mut encoder = Encoder {
            table: self,
            dialect: Dialect {
                version: integer(&header["version"])?,
                coverage: self.coverage.values.get(coverage as usize)?,
            },
            bytes: Vec::new(),
        };
        for record in records {
            let layout = self.layout(record["record"].as_str()?)?;
            encoder.bytes.extend(layout.token);
            encoder.fields(layout, record)?;
        }
        Some(encoder.bytes)
    }

    /// A header and every variant of every node, with a different sentinel in each field.
    /// They are well formed one by one; together they make no sense.
    pub(crate) fn sentinels(&self, dialect: Dialect<'_>) -> Vec<Value> {
        let mut sampler = Sampler {
            table: self,
            dialect,
            serial: 0,
        };
        let mut records = Vec::new();
        for layout in &self.layouts {
            let variants = match layout.token {
                Some(_) => VARIANTS,
                None => usize::from(layout.name == "header"),
            };
            for variant in 0..variants {
                let mut record = sampler.fields(layout, variant);
                record["record"] = json!(layout.name);
                records.push(record);
            }
        }
        records
    }
}

/// Takes either form of the text format.
fn integer(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

struct Encoder<'t> {
    table: &'t Table,
    dialect: Dialect<'t>,
    bytes: Vec<u8>,
}

impl Encoder<'_> {
    fn fields(&mut self, layout: &Layout, object: &Value) -> Option<()> {
        for field in &layout.fields {
            let value = &object[&field.name];
            if !field.applies(self.dialect, object) || field.bit.is_some() && value.is_null() {
                continue;
            }
            match field.values.iter().position(|name| value == name) {
                Some(number) => self.value(&field.wire, None, &json!(number))?,
                None => self.value(&field.wire, field.of.as_deref(), value)?,
            }
        }
        Some(())
    }

    fn value(&mut self, wire: &str, of: Option<&str>, value: &Value) -> Option<()> {
        match wire {
            "byte" => self.bytes.push(integer(value)?.try_into().ok()?),
            "num" => self.num(integer(value)?),
            "fixed" => self.bytes.extend(integer(value)?.to_le_bytes()),
            "str" => {
                let text = value.as_str()?;
                self.num(text.len() as u64);
                self.bytes.extend(text.bytes());
            }
            "id-line" => {
                let line = format!("{}{}\n", self.table.id_line, integer(value)?);
                self.bytes.extend(line.bytes());
            }
            "count" => self.num(value.as_array()?.len() as u64),
            "items" | "items-then-zero" => {
                for item in value.as_array()? {
                    self.value(of?, None, item)?;
                }
                self.bytes.extend((wire == "items-then-zero").then_some(0));
            }
            "masked" => {
                let fields = self.table.layout(of?)?.fields.iter();
                let present = fields.filter(|field| !value[&field.name].is_null());
                self.num(present.filter_map(|field| field.bit).sum());
                self.value(of?, None, value)?;
            }
            "part" => self.value(of?, None, value)?,
            layout => self.fields(self.table.layout(layout)?, value)?,
        }
        Some(())
    }

    fn num(&mut self, mut number: u64) {
        let start = self.bytes.len();
        self.bytes.push((number % 128) as u8);
        while number >= 128 {
            number /= 128;
            self.bytes.insert(start, (number % 128) as u8 + 128);
        }
    }
}

/// Enough for each value of an enumeration, and for each counter alone and all together.
const VARIANTS: usize = 10;

struct Sampler<'t> {
    table: &'t Table,
    dialect: Dialect<'t>,
    serial: u64,
}

impl Sampler<'_> {
    fn fields(&mut self, layout: &Layout, variant: usize) -> Value {
        let mut object = Value::Object(Map::new());
        for (index, field) in layout.fields.iter().enumerate() {
            let left_out = field.bit.is_some() && variant != index && variant != VARIANTS - 1;
            if left_out || field.wire == "count" || !field.applies(self.dialect, &object) {
                continue;
            }
            object[&field.name] = match field.values.len() {
                _ if field.name == "flags" => json!(self.flags()),
                0 => self.value(&field.wire, field.of.as_deref().unwrap_or(""), variant),
                count => json!(field.values[variant % count]),
            };
        }
        object
    }

    fn flags(&self) -> usize {
        let bits = &self.table.coverage;
        let mode = bits
            .values
            .iter()
            .position(|name| name == self.dialect.coverage);
        0x108 | mode.unwrap_or(0) << bits.shift
    }

    fn value(&mut self, wire: &str, of: &str, variant: usize) -> Value {
        self.serial += 1;
        match wire {
            "byte" => json!(0x80 + self.serial % 0x80),
            // From two to seven bytes long, and none is its own reverse.
            "num" | "fixed" => json!((self.serial << (7 * (1 + self.serial % 5))) + 0x7f),
            "str" => json!(format!("é{}{}", self.serial, "-".repeat(16 * variant))),
            "id-line" => json!(self.dialect.version),
            "items" | "items-then-zero" => {
                (0..variant).map(|item| self.value(of, "", item)).collect()
            }
            "masked" | "part" => self.value(of, "", variant),
            layout => match self.table.layout(layout) {
                Some(layout) => self.fields(layout, variant),
                None => Value::Null,
            },
        }
    }
}
