//! The user's own table, from the folder that `--table` names.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::lookup::Table;
use crate::io::limits::TABLE_FILE;
use crate::io::lines::as_utf8;

impl Table {
    /// Reads the `.toml` files of a folder, and passes them to [`Table::from_files`].
    pub(crate) fn load(folder: &Path) -> Result<Table> {
        let name = folder.display();
        let mut files = Vec::new();
        for entry in fs::read_dir(folder).with_context(|| name.to_string())? {
            let entry = entry.with_context(|| name.to_string())?;
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let path = entry.path();
            if !is_hidden && path.extension().is_some_and(|e| e == "toml") {
                let name = path.display().to_string();
                files.push((name.clone(), read(&path).context(name)?));
            }
        }
        ensure!(
            !files.is_empty(),
            "{name}: no .toml file, so this is no table"
        );
        files.sort();
        let files = files.iter().map(|(name, text)| (&name[..], &text[..]));
        Table::from_files(files)
    }

    /// Makes a validated table of files given by name and text.
    ///
    /// If they name no writers, they amend the built-in table.
    pub(crate) fn from_files<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Table> {
        let mut table = Table::parse(files).map_err(anyhow::Error::msg)?;
        if table.writers.is_empty() {
            table = Table::builtin().clone().amended(table);
        }
        table.validate()?;
        Ok(table)
    }

    /// The events, enumerations and deviations of `changes` replace those of the same name.
    fn amended(mut self, changes: Table) -> Table {
        // A tag that was free when the files were written may have been taken since.
        // The new event takes it from the built-in one.
        self.rows
            .retain(|old| changes.rows.iter().all(|new| new.name != old.name));
        for new in &changes.rows {
            for old in self.rows.iter_mut().filter(|old| old.tag == new.tag) {
                if old.writers.exclude(&new.writers) {
                    let (name, tag, writers) = (&new.name, new.tag, &new.writers);
                    let warning = format!("{name} takes tag {tag} from {} for {writers}", old.name);
                    self.warnings.push(warning);
                }
            }
        }
        self.rows.extend(changes.rows);
        // That may leave a row without writers, and so a deviation without events.
        self.rows.retain(|row| {
            let mut writers = self.writers.iter().copied().chain(row.writers.starts());
            writers.any(|writer| row.writers.contains(writer))
        });
        self.deviations.retain_mut(|old| {
            let had_none = old.events.is_empty();
            old.events
                .retain(|event| self.rows.iter().any(|row| row.name == *event));
            let is_replaced = changes.deviations.iter().any(|new| new.name == old.name);
            !is_replaced && (had_none || !old.events.is_empty())
        });
        self.deviations.extend(changes.deviations);
        let replaced: Vec<_> = changes.enumerations.iter().map(|e| e.meaning).collect();
        self.enumerations
            .retain(|old| !replaced.contains(&old.meaning));
        self.enumerations.extend(changes.enumerations);
        self
    }
}

fn read(path: &Path) -> Result<String> {
    let (mut bytes, mib) = (Vec::new(), TABLE_FILE >> 20);
    let mut text = as_utf8(File::open(path)?).take(TABLE_FILE as u64 + 1);
    let fits = text.read_to_end(&mut bytes)? <= TABLE_FILE;
    ensure!(fits, "larger than the limit of {mib} MiB");
    let text = String::from_utf8(bytes).ok();
    text.context("not UTF-8, as a TOML file must be")
}
