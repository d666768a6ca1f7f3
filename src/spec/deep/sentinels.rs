//! Records with a different value in each field, made from the table.

use serde_json::{Map, Value, json};

use super::table::{Dialect, Layout, Table};

impl Table {
    /// A header and every variant of every node, with a different value in each field.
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
        let mut names = bits.values.iter();
        let mode = names.position(|name| name == self.dialect.coverage);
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
                let length = variant * (1 + self.serial as usize % 2);
                (0..length).map(|item| self.value(of, "", item)).collect()
            }
            "masked" | "part" => self.value(of, "", variant),
            layout => match self.table.layout(layout) {
                Some(layout) => self.fields(layout, variant),
                None => Value::Null,
            },
        }
    }
}
