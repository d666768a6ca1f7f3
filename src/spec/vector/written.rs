//! The vectors that are written out in `conformance/vectors/`.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::build::Builder;
use super::{Validity, Vector, script};
use crate::spec::table::{Table, Writer, WriterSet};

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/vectors.rs"));

/// The version of the files' format, and of the reports'.
pub(crate) const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    vector: Vec<Written>,
}

/// A vector as a file states it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    /// A report gives these two itself.
    #[serde(default)]
    name: String,
    #[serde(default)]
    catches: String,
    #[serde(default)]
    validity: Validity,
    writers: WriterSet,
    /// Whose header it has, if not that of the last of `writers`, as this table knows them.
    writer: Option<Writer>,
    event: Option<String>,
    #[serde(default)]
    exact: bool,
    log: String,
}

pub(super) fn all() -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for (topic, text) in FILES {
        let file: File = toml::from_str(text).with_context(|| format!("{topic}.toml"))?;
        ensure!(
            file.format == FORMAT,
            "{topic}.toml is not in format {FORMAT}"
        );
        for written in &file.vector {
            vectors.push(written.build(format!("{topic}/{}", written.name), &written.catches)?);
        }
    }
    Ok(vectors)
}

impl Written {
    pub(crate) fn build(&self, name: String, catches: &str) -> Result<Vector> {
        let table = Table::builtin();
        let writers = table.writers_in(&self.writers);
        let last = Writer::newest_of_first_family(&writers);
        let writer = self
            .writer
            .or(last)
            .with_context(|| format!("{name} has no writer"))?;
        let mut log = Builder::new(table, writer);
        script::run(&mut log, &self.log).with_context(|| name.clone())?;
        Ok(Vector {
            validity: self.validity,
            writers,
            event: self.event.clone(),
            exact: self.exact,
            ..log.finish(name, catches)
        })
    }
}
