//! Reads, checks and writes the list.

use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::io::output::Output;
use crate::spec::table::parse_versioned;
use crate::spec::vector::{Role, Vector};
use crate::suite::conform::cause::Trigger;
use crate::suite::conform::failure::Symptom;
use crate::suite::conform::own;
use crate::suite::conform::select::{Pattern, first_name};
use crate::suite::conform::text::parse_file;

const FORMAT: i64 = 1;

/// What `pin` tests, in place of an implementation's role.
const OF_PIN: [&str; 3] = ["source", "runtime", "scenario"];

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KnownFailures {
    format: i64,
    #[serde(default, rename = "failure", skip_serializing_if = "Vec::is_empty")]
    pub(super) entries: Vec<Entry>,
}

/// All but its reason and its role narrow it down, so that a failure of a new kind is noticed.
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) reason: String,
    pub(super) role: String,
    pub(super) code: Option<String>,
    pub(super) event: Option<String>,
    pub(super) field: Option<String>,
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) with: Option<String>,
    pub(super) function: Option<String>,
    pub(super) scenario: Option<String>,
    /// A part of the message.
    pub(super) says: Option<String>,
    /// Names, or patterns of which every vector fails.
    pub(super) vectors: Option<Vec<String>>,
}

pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let pattern = Pattern::new(pattern);
    pattern.matches(name) || first_name(name).is_some_and(|name| pattern.matches(&name))
}

impl Entry {
    /// An entry for a failure that has this `message`.
    pub(super) fn new(role: &str, message: &str) -> Entry {
        Entry {
            reason: format!("Not yet explained: {message}"),
            role: role.into(),
            ..Entry::default()
        }
    }

    pub(super) fn symptom(&self) -> Result<Option<Symptom>, serde::de::value::Error> {
        let parse = |code: &str| Symptom::deserialize(code.into_deserializer());
        self.code.as_deref().map(parse).transpose()
    }

    pub(super) fn trigger(&self) -> Trigger {
        Trigger {
            event: self.event.clone(),
            field: self.field.clone(),
            kind: self.kind.clone(),
            with: self.with.clone(),
        }
    }

    /// Fails at what may be a typing error: a key that its command ignores, or an unknown name.
    fn check(&self) -> Result<()> {
        let is_of_pin = OF_PIN.contains(&&*self.role);
        let is_role = Role::ALL.iter().any(|role| role.name() == self.role);
        ensure!(is_of_pin || is_role, "no role is named {:?}", self.role);
        let is_cause = is_role && self.vectors.is_none();
        for (key, is_given, is_used) in [
            ("vectors", self.vectors.is_some(), is_role),
            ("event", self.event.is_some(), self.vectors.is_none()),
            ("type", self.kind.is_some(), is_cause),
            ("with", self.with.is_some(), is_cause),
            ("function", self.function.is_some(), is_of_pin),
            ("scenario", self.scenario.is_some(), self.role == "scenario"),
            ("says", self.says.is_some(), !is_cause),
        ] {
            ensure!(
                is_used || !is_given,
                "`{key}` has no meaning in such an entry"
            );
        }
        if is_role {
            self.symptom()?;
            if let Some(name) = self.trigger().unknown_name() {
                bail!("no event, type or oddity is named {name:?}");
            }
        }
        Ok(())
    }
}

impl KnownFailures {
    /// Fails at a name that none of `vectors` has. A list that is read `to_update` it may have such
    /// names, or not exist yet.
    pub(crate) fn read(path: &Path, vectors: Option<&[Vector]>, to_update: bool) -> Result<Self> {
        if to_update && !path.exists() {
            return Ok(Self::default());
        }
        parse_file(path, |text| {
            let known = parse_versioned(text, FORMAT, |it: &Self| it.format).map_err(Error::msg)?;
            for entry in &known.entries {
                (entry.check()).with_context(|| format!("in the failure {:?}", entry.reason))?;
                for name in entry.vectors.iter().flatten() {
                    let exists = |all: &[Vector]| all.iter().any(|it| matches(name, &it.name));
                    ensure!(
                        to_update || name.starts_with(own::PREFIX) || vectors.is_none_or(exists),
                        "no vector is named {name:?}"
                    );
                }
            }
            Ok(known)
        })
    }

    pub(crate) fn write(&mut self, path: &Path) -> Result<()> {
        self.format = FORMAT;
        Output::write_whole(path, &[], toml::to_string_pretty(self)?.as_bytes())
    }
}
