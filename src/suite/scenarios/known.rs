//! The faults that releases of GHC are known to have. `known.toml` lists them.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::spec::table::{Writer, WriterSet};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct KnownFault {
    pub(super) name: String,
    pub(super) summary: String,
    pub(super) writers: WriterSet,
    /// The scenarios that show it, or `None` if any can.
    pub(super) scenarios: Option<Vec<String>>,
    /// What is seen, or `None` if it can look like anything.
    pub(super) codes: Option<Vec<String>>,
}

impl KnownFault {
    pub(super) fn all() -> &'static [KnownFault] {
        #[derive(Deserialize)]
        struct File {
            fault: Vec<KnownFault>,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml::from_str(include_str!("known.toml")).expect("the known faults are valid")
        });
        &FILE.fault
    }

    /// The first fault of `writer` that accounts for `code` in `scenario`.
    pub(super) fn find(writer: Writer, scenario: &str, code: &str) -> Option<&'static KnownFault> {
        let covers = |list: &Option<Vec<String>>, name| {
            list.as_ref()
                .is_none_or(|list| list.iter().any(|it| it == name))
        };
        KnownFault::all().iter().find(|fault| {
            fault.writers.contains(writer)
                && covers(&fault.scenarios, scenario)
                && covers(&fault.codes, code)
        })
    }
}
