//! The vectors that are written out in `conformance/vectors/`.

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::build::Builder;
use super::script;
use super::types::{Validity, Vector};
use crate::spec::table::{Table, Writer, WriterSet, parse_versioned};

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/vectors.rs"));

/// The version of the format of these files, and of those in `conformance/reported/`.
pub(crate) const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: i64,
    vector: Vec<Written>,
}

/// A vector as a file states it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    /// A reported fault leaves out this and `catches`.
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
    those(|_| true)
}

pub(crate) fn named(name: &str) -> Result<Vector> {
    let found = those(|own| own == name)?.pop();
    found.with_context(|| format!("no written vector is named {name}"))
}

fn those(is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for (topic, text) in FILES {
        let file = parse_versioned(text, FORMAT, |file: &File| file.format);
        let file = file.map_err(|error| anyhow!("{topic}.toml: {error}"))?;
        for written in &file.vector {
            let name = format!("{topic}/{}", written.name);
            if is_wanted(&name) {
                vectors.push(written.build(name, &written.catches)?);
            }
        }
    }
    Ok(vectors)
}

impl Written {
    pub(crate) fn build(&self, name: String, catches: &str) -> Result<Vector> {
        let table = Table::builtin();
        let writers = table.writers_in(&self.writers);
        let writer = self.writer.or(Writer::newest_of_first_family(&writers));
        let writer = writer.with_context(|| format!("{name} has no writer"))?;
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
