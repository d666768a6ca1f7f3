//! The rows of `conformance/mercury-deep/table.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    format: i64,
    pub(super) id_line: String,
    pub(crate) versions: Vec<u64>,
    pub(crate) coverage: CoverageBits,
    #[serde(rename = "layout")]
    pub(crate) layouts: Vec<Layout>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoverageBits {
    pub(super) shift: u32,
    pub(crate) values: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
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
    /// The type of a list's items, or the layout of a part.
    pub(crate) of: Option<String>,
    /// The bit of the mask that says whether this counter is stored.
    pub(crate) bit: Option<u64>,
    pub(crate) meaning: String,
    /// The writer's expression.
    pub(crate) c: String,
    #[serde(default)]
    pub(crate) values: Vec<String>,
    /// The conditions under which it is stored, such as `version = ["9"]`.
    #[serde(default)]
    pub(crate) when: BTreeMap<String, Vec<String>>,
}

/// What a header decides for the rest of its file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect<'t> {
    pub(crate) version: u64,
    pub(crate) coverage: &'t str,
}

impl Layout {
    /// A field of this layout or of one of its parts. A list and its count share a name.
    pub(crate) fn field(&self, name: &str, is_count: bool) -> Option<&Field> {
        let is_wanted = |field: &&Field| field.name == name && (field.wire == "count") == is_count;
        let in_part = |field: &Field| {
            let part = Table::builtin().layout(field.of.as_deref()?)?;
            part.field(name, is_count)
        };
        let own = self.fields.iter().find(is_wanted);
        own.or_else(|| self.fields.iter().find_map(in_part))
    }
}

impl Field {
    /// The type of the values that the field is made of.
    pub(crate) fn primitive(&self) -> &str {
        match (self.wire.as_str(), &self.of) {
            ("count" | "masked", _) => "num",
            ("id-line", _) => "line",
            (_, Some(of)) => of,
            (wire, None) => wire,
        }
    }

    /// Whether a record has this field, given the fields before it.
    pub(super) fn applies(&self, dialect: Dialect<'_>, neighbours: &Value) -> bool {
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
            let text = include_str!("../../../conformance/mercury-deep/table.toml");
            crate::spec::table::parse_versioned(text, 1, |table: &Table| table.format)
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
}
