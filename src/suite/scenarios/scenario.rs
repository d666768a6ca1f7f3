//! What each scenario runs, and what it expects. `scenarios.toml` lists them.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::io::escape::Escaped;
use crate::spec::table::words;

words! {
    /// The build of the runtime that a program is linked with.
    Way {
        Plain = "plain",
        Threaded = "threaded",
        Profiling = "profiling",
        ThreadedProfiling = "threaded-profiling",
    }
}

impl Way {
    pub(super) fn flags(self) -> &'static [&'static str] {
        match self {
            Way::Plain => &[],
            Way::Threaded => &["-threaded"],
            Way::Profiling => &["-prof", "-fprof-auto"],
            Way::ThreadedProfiling => &["-threaded", "-prof", "-fprof-auto"],
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scenario {
    pub(super) name: String,
    pub(super) way: Way,
    /// The arguments of `Strain.hs`, with the runtime's flags.
    pub(super) arguments: String,
    /// Whether it needs the object file of `Loaded.hs`.
    #[serde(default)]
    pub(super) loads: bool,
    /// A race needs several runs to show.
    #[serde(default = "once")]
    pub(super) runs: u32,
    /// The signal by which the program ends itself. Its log may then stop anywhere.
    pub(super) signal: Option<i32>,
    /// The events that each log must have.
    #[serde(default)]
    pub(super) has: Vec<String>,
    /// If it is given, the only events that a log may have.
    pub(super) only: Option<Vec<String>>,
    /// The codes of `check` that the program earns by what it does.
    #[serde(default)]
    pub(super) allow: Vec<String>,
}

fn once() -> u32 {
    1
}

impl Scenario {
    pub(super) fn all() -> &'static [Scenario] {
        #[derive(Deserialize)]
        struct File {
            scenario: Vec<Scenario>,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml::from_str(include_str!("scenarios.toml")).expect("the scenarios are valid")
        });
        &FILE.scenario
    }

    /// The scenarios with these names, or all if there are none.
    pub(super) fn named(names: &[String]) -> Result<Vec<&'static Scenario>> {
        let all = Vec::from_iter(Scenario::all().iter().map(|it| it.name.as_str()));
        if let Some(name) = names.iter().find(|name| !all.contains(&name.as_str())) {
            let (name, all) = (Escaped(name.as_bytes()), all.join(", "));
            bail!("there is no scenario {name}; there are: {all}");
        }
        let is_named = |it: &&Scenario| names.is_empty() || names.contains(&it.name);
        Ok(Scenario::all().iter().filter(is_named).collect())
    }
}
