//! Builds the scenarios' program for one way of the runtime, runs it, and keeps a run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::scenario::{Scenario, Way};
use crate::io::escape::Escaped;
use crate::io::limits::{PROBE_OUTPUT, SCENARIO_SECONDS};
use crate::io::process::{self, Bounds, Ending, Finished};
use crate::io::scratch::Scratch;
use crate::pin::runtime::Compiler;

const SOURCES: [(&str, &str); 3] = [
    ("Strain.hs", include_str!("programs/Strain.hs")),
    ("Loaded.hs", include_str!("programs/Loaded.hs")),
    ("runtime.c", include_str!("programs/runtime.c")),
];

const BUILD: &[&str] = &["-v0", "-rtsopts", "Strain.hs", "runtime.c", "-o", "strain"];
const BUILD_LOADED: &[&str] = &["-v0", "-c", "Loaded.hs"];

/// How the program says that the runtime lacks a function that it needs.
const UNSUPPORTED: Ending = Ending::Status(77);

/// What the runtime prints after refusing a flag.
const USAGE: &str = "Usage: <prog>";

/// Why a compiler cannot build or run a scenario, safe for a terminal.
#[derive(Clone)]
pub(super) struct Skipped(pub(super) String);

pub(super) struct Program<'a> {
    compiler: &'a Compiler,
    way: Way,
    built: Scratch,
}

/// One run, with the files that it wrote.
pub(super) struct Run {
    folder: Scratch,
    pub(super) finished: Finished,
    /// A shell script that does the same again.
    script: String,
}

impl<'a> Program<'a> {
    pub(super) fn build(compiler: &'a Compiler, way: Way) -> Result<Result<Self, Skipped>> {
        let built = folder_of_sources()?;
        let program = Program {
            compiler,
            way,
            built,
        };
        Ok(program
            .compile(program.built.path(), BUILD)?
            .map(|()| program))
    }

    fn compile(&self, folder: &Path, arguments: &[&str]) -> Result<Result<(), Skipped>> {
        let finished = self
            .compiler
            .build(folder, &[self.way.flags(), arguments].concat())?;
        if finished.ending == Ending::Status(0) {
            return Ok(Ok(()));
        }
        let (way, said) = (self.way, first_lines(&finished.stderr, 3));
        Ok(Err(Skipped(format!(
            "it cannot be built for the {way} runtime: {said}"
        ))))
    }

    pub(super) fn run(&self, scenario: &Scenario) -> Result<Result<Run, Skipped>> {
        let folder = folder_of_sources()?;
        if scenario.loads
            && let Err(why) = self.compile(folder.path(), BUILD_LOADED)?
        {
            return Ok(Err(why));
        }
        let mut command = Command::new(self.built.path().join("strain"));
        command
            .current_dir(folder.path())
            .args(scenario.arguments.split(' '));
        // GHCRTS could change the run, and GHC 8.2 copies the environment into the log.
        let libraries = env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH");
        command.env_clear().envs(libraries);
        let (time, output) = (Duration::from_secs(SCENARIO_SECONDS), PROBE_OUTPUT);
        let finished = process::run(command, None, Bounds { time, output })
            .with_context(|| format!("cannot run the program that {} built", self.compiler.name))?;

        let refuses_flag = String::from_utf8_lossy(&finished.stderr).contains(USAGE);
        if refuses_flag || finished.ending == UNSUPPORTED {
            return Ok(Err(Skipped(first_lines(&finished.stderr, 1))));
        }
        let script = self.script(scenario);
        Ok(Ok(Run {
            folder,
            finished,
            script,
        }))
    }

    fn script(&self, scenario: &Scenario) -> String {
        let line = |arguments: &[&str]| {
            let words = self
                .compiler
                .command(&[self.way.flags(), arguments].concat());
            let words = Vec::from_iter(words.into_iter().map(OsStr::to_string_lossy));
            shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default() + "\n"
        };
        let builds = [Some(BUILD), scenario.loads.then_some(BUILD_LOADED)];
        let builds = String::from_iter(builds.into_iter().flatten().map(line));
        let start =
            r#"cd "$(dirname "$0")" && mkdir -p again && cp ./*.hs ./*.c again && cd again"#;
        format!("set -e\n{start}\n{builds}./strain {}\n", scenario.arguments)
    }
}

impl Run {
    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Copies the sources, commands and output to a new folder in `parent`, and returns that.
    pub(super) fn keep(&self, name: &str, parent: &Path) -> io::Result<PathBuf> {
        fs::create_dir_all(parent)?;
        let kept = TempDir::with_prefix_in(format!("evlog-{name}-"), parent)?.keep();
        for entry in fs::read_dir(self.folder())? {
            let entry = entry?;
            fs::copy(entry.path(), kept.join(entry.file_name()))?;
        }
        fs::write(kept.join("run.sh"), &self.script)?;
        fs::write(kept.join("stdout"), &self.finished.stdout)?;
        fs::write(kept.join("stderr"), &self.finished.stderr)?;
        Ok(kept)
    }
}

fn folder_of_sources() -> Result<Scratch> {
    let folder = Scratch::new().context("cannot make a temporary folder for a scenario")?;
    for (file, text) in SOURCES {
        fs::write(folder.path().join(file), text).context("cannot write a scenario's source")?;
    }
    Ok(folder)
}

/// The start of what a program printed, on one line and safe for a terminal.
pub(super) fn first_lines(text: &[u8], count: usize) -> String {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let lines = lines.filter(|line| !line.is_empty()).take(count);
    Vec::from_iter(lines.map(|line| Escaped(line).to_string())).join(" ")
}
