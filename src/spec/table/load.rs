//! Parses the table's files.

use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::lookup::Table;
use super::rows::{Deviation, Enumeration, Row};
use super::writer::Writer;

/// The version of the files' format.
const FORMAT: i64 = 1;

static CURRENT: OnceLock<Table> = OnceLock::new();

macro_rules! embed {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../conformance/table/", $name)))),*]
    };
}

/// Any file may have any part of the table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: i64,
    #[serde(default)]
    writers: Vec<Writer>,
    #[serde(default)]
    event: Vec<Row>,
    #[serde(default)]
    enumeration: Vec<Enumeration>,
    #[serde(default)]
    deviation: Vec<Deviation>,
}

impl File {
    /// The latest format of the files that were pasted together to make this one.
    fn format(&self) -> i64 {
        let pasted = self.event.iter().filter_map(|row| row.format);
        pasted.fold(self.format, i64::max)
    }
}

/// Reads a file of TOML whose key `format` must give the `known` version.
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    text: &str,
    known: i64,
    format_of: fn(&T) -> i64,
) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<i64>,
    }

    // A later format may have keys that this one refuses: its version is the better message.
    let file = toml::from_str::<T>(text);
    let format = match &file {
        Ok(file) => Ok(Some(format_of(file))),
        Err(_) => toml::from_str::<Version>(text).map(|version| version.format),
    };
    match format {
        Ok(Some(format)) if format != known => Err(format!(
            "the file is in format {format}, and this evlog reads format {known}"
        )),
        Ok(None) => Err(format!("the file does not start with `format = {known}`")),
        _ => file.map_err(|error| error.to_string().trim_end().to_owned()),
    }
}

impl Table {
    /// The name and text of each file of the built-in table.
    pub(crate) const FILES: &[(&str, &str)] = embed!(
        "writers.toml",
        "scheduler.toml",
        "process.toml",
        "gc.toml",
        "profiling.toml",
        "ghc-2009.toml",
        "eden.toml",
        "perf.toml",
        "mercury.toml",
        "enumerations.toml",
        "deviations.toml",
        "faults.toml"
    );

    /// The table in `conformance/table/`. A test validates it, so that start-up need not.
    pub(crate) fn builtin() -> &'static Table {
        static TABLE: LazyLock<Table> = LazyLock::new(|| {
            Table::parse(Table::FILES.iter().copied()).expect("the built-in table parses")
        });
        &TABLE
    }

    /// The table that logs are generated from: the user's, or else the built-in one.
    pub(crate) fn current() -> &'static Table {
        CURRENT.get().unwrap_or_else(Table::builtin)
    }

    /// Only the first call counts, and it must come before any log is generated.
    #[cfg(feature = "cli")]
    pub(crate) fn make_current(self) -> &'static Table {
        CURRENT.get_or_init(|| self)
    }

    /// Makes a table of files given by name and text, even if its rows contradict each other.
    pub(crate) fn parse<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Table, String> {
        let mut table = Table::default();
        for (name, text) in files {
            let file = parse_versioned(text, FORMAT, File::format)
                .map_err(|cause| format!("{name}: {cause}"))?;
            table.writers.extend(file.writers);
            table.rows.extend(file.event);
            table.enumerations.extend(file.enumeration);
            table.deviations.extend(file.deviation);
        }
        table.writers.sort();
        table.writers.dedup();
        Ok(table)
    }

    /// Every revision of every event, for a test to change.
    #[cfg(all(test, feature = "cli"))]
    pub(crate) fn rows_mut(&mut self) -> &mut [Row] {
        &mut self.rows
    }
}
