//! Encodes records by the table alone.

use serde_json::{Value, json};

use super::table::{Dialect, Layout, Table};

impl Table {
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
