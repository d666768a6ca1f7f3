//! Reads the table's files, from the binary or from a folder.

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;
use std::{fmt, fs};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Deviation, Enumeration, Row, Table, Writer};
use crate::io::limits::TABLE_FILE;

/// The version of the files' format.
const FORMAT: i64 = 1;

macro_rules! embed {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../conformance/table/", $name)))),*]
    };
}

/// Why a table could not be loaded. The message names the file or the event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TableError(pub(super) String);

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TableError {}

/// Any file may hold any part of the table.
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
        "deviations.toml"
    );

    /// The table in `conformance/table/`. A test validates it, so that start-up need not.
    pub(crate) fn builtin() -> &'static Table {
        static TABLE: LazyLock<Table> = LazyLock::new(|| {
            Table::parse(Table::FILES.iter().copied()).expect("the built-in table parses")
        });
        &TABLE
    }

    /// Reads and validates the `.toml` files of a folder, as [`Table::from_files`] does.
    pub(crate) fn load(folder: &Path) -> Result<Table, TableError> {
        let failed = |path: &Path, cause: &dyn fmt::Display| {
            TableError(format!("{}: {cause}", path.display()))
        };
        let mut files = Vec::new();
        for entry in fs::read_dir(folder).map_err(|error| failed(folder, &error))? {
            let path = entry.map_err(|error| failed(folder, &error))?.path();
            let hidden = path
                .file_name()
                .is_some_and(|n| n.as_encoded_bytes().starts_with(b"."));
            if !hidden
                && path
                    .extension()
                    .is_some_and(|extension| extension == "toml")
            {
                let mut bytes = Vec::new();
                fs::File::open(&path)
                    .and_then(|file| file.take(TABLE_FILE as u64 + 1).read_to_end(&mut bytes))
                    .map_err(|error| failed(&path, &error))?;
                if bytes.len() > TABLE_FILE {
                    let limit = TABLE_FILE >> 20;
                    return Err(failed(
                        &path,
                        &format!("larger than the limit of {limit} MiB"),
                    ));
                }
                let text = String::from_utf8(bytes)
                    .map_err(|_| failed(&path, &"not UTF-8, as a TOML file must be"))?;
                files.push((path.display().to_string(), text));
            }
        }
        if files.is_empty() {
            return Err(failed(folder, &"no .toml file, so this is no table"));
        }
        files.sort();
        Table::from_files(files.iter().map(|(name, text)| (&name[..], &text[..])))
    }

    /// Makes a validated table of files given by name and text.
    ///
    /// Files that name no writers amend the built-in table: their events, enumerations and
    /// deviations replace those of the same name, and their events take their tags from any others.
    pub(crate) fn from_files<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Table, TableError> {
        let mut table = Table::parse(files)?;
        if table.writers.is_empty() {
            table = Table::builtin().clone().amended(table);
        }
        table.validate()?;
        Ok(table)
    }

    /// Like [`Table::from_files`], but takes the rows as they are, even if they contradict
    /// themselves.
    pub(crate) fn parse<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Table, TableError> {
        let mut table = Table::default();
        for (name, text) in files {
            let file = parse_versioned(text, FORMAT, |file: &File| file.format)
                .map_err(|cause| TableError(format!("{name}: {cause}")))?;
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
    #[cfg(test)]
    pub(crate) fn rows_mut(&mut self) -> &mut [Row] {
        &mut self.rows
    }

    fn amended(mut self, changes: Table) -> Table {
        fn replace<T>(old: &mut Vec<T>, new: Vec<T>, same: fn(&T, &T) -> bool) {
            old.retain(|item| !new.iter().any(|other| same(item, other)));
            old.extend(new);
        }
        // A tag that was free when the files were written may have been taken since.
        for new in &changes.rows {
            let is_rival =
                |old: &&mut Row| old.tag == new.tag && changes.rows_named(&old.name).is_empty();
            for old in self.rows.iter_mut().filter(is_rival) {
                if old.writers.cede(&new.writers) {
                    let Row {
                        name, tag, writers, ..
                    } = new;
                    let warning = format!("{name} takes tag {tag} from {} for {writers}", old.name);
                    self.warnings.push(warning);
                }
            }
        }
        replace(&mut self.rows, changes.rows, |a, b| a.name == b.name);
        self.rows.retain(|row| {
            let mut writers = self.writers.iter().copied().chain(row.writers.starts());
            writers.any(|writer| row.writers.contains(writer))
        });
        self.deviations.retain_mut(|deviation| {
            let had_none = deviation.events.is_empty();
            deviation
                .events
                .retain(|event| self.rows.iter().any(|row| row.name == *event));
            had_none || !deviation.events.is_empty()
        });
        replace(&mut self.enumerations, changes.enumerations, |a, b| {
            a.meaning == b.meaning
        });
        replace(&mut self.deviations, changes.deviations, |a, b| {
            a.name == b.name
        });
        self
    }
}
