//! Builds the probe with an installed GHC, and runs it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fmt, fs, io};

use anyhow::{Context, Result, anyhow, bail};

use crate::io::escape::Escaped;
use crate::io::input::display_name;
use crate::io::scratch::Scratch;
use crate::spec::table::Writer;

const SOURCES: [(&str, &str); 2] = [
    ("probe.c", include_str!("probe.c")),
    ("writers.h", include_str!("writers.h")),
];

/// How many lines of a failed program's standard error are passed on.
const QUOTED_LINES: usize = 20;

/// One of the builds of the runtime that a compiler ships. Each has some writers of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Plain,
    Threaded,
    Profiling,
    Debug,
}

impl Way {
    pub(super) const ALL: [Way; 4] = [Way::Plain, Way::Threaded, Way::Profiling, Way::Debug];

    fn flag(self) -> Option<&'static str> {
        match self {
            Way::Plain => None,
            Way::Threaded => Some("-threaded"),
            Way::Profiling => Some("-prof"),
            Way::Debug => Some("-debug"),
        }
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Way::Plain => "plain",
            Way::Threaded => "threaded",
            Way::Profiling => "profiling",
            Way::Debug => "debug",
        })
    }
}

/// What one run of the probe said and wrote.
pub(super) struct Run {
    pub(super) manifest: String,
    pub(super) log: Vec<u8>,
}

/// An installed GHC.
pub(super) struct Compiler {
    program: PathBuf,
    /// The command as the user gave it, safe for a terminal.
    pub(super) name: String,
    pub(super) version: Writer,
}

impl Compiler {
    /// Asks `program` for its version.
    pub(super) fn find(program: &Path) -> Result<Compiler> {
        let name = display_name(program);
        // The probe is built in a folder of its own. A bare name is left to the search path.
        let program = match program.components().count() {
            0 | 1 => program.to_owned(),
            _ => std::path::absolute(program)?,
        };
        let answer = capture(Command::new(&program).arg("--numeric-version"));
        let answer = answer.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!(
                "there is no program {name}; install GHC (on Debian: apt-get install ghc ghc-prof) \
                 or give the path of a ghc"
            ),
            _ if program.is_dir() => {
                anyhow!(
                    "{name} is a folder; give the ghc program, or use --source for a source tree"
                )
            }
            _ => anyhow!(error).context(format!("cannot run {name}")),
        })?;
        let version = format!("ghc-{}", String::from_utf8_lossy(&answer.stdout).trim());
        let (true, Ok(version)) = (answer.status.success(), version.parse::<Writer>()) else {
            bail!(
                "{name} does not behave as GHC: --numeric-version gave no version{}",
                quote(&answer.stderr)
            );
        };
        if version < release("ghc-8.2") {
            bail!(
                "{name} is {}, and the probe needs 8.2 or later; use --source on its source tree",
                version.title()
            );
        }
        Ok(Compiler {
            program,
            name,
            version,
        })
    }

    /// Builds and runs the probe. Returns `None` if the libraries of that way are not installed.
    pub(super) fn probe(&self, way: Way) -> Result<Option<Run>> {
        let scratch = Scratch::new().context("cannot make a temporary folder for the probe")?;
        let folder = scratch.path();
        for (file, text) in SOURCES {
            fs::write(folder.join(file), text).context("cannot write the probe's source")?;
        }

        let built = capture(
            command_in(folder, &self.program)
                .args(["-no-hs-main", "-static", "-optl-Wl,--wrap=gettimeofday"])
                .args(way.flag())
                .args((self.version < release("ghc-9.4")).then_some("-eventlog"))
                .args(["probe.c", "-o", "probe"]),
        );
        let built = built.with_context(|| format!("cannot run {}", self.name))?;
        if !built.status.success() {
            if way != Way::Plain && lacks_haskell_library(&built.stderr) {
                return Ok(None);
            }
            bail!(
                "{} cannot build the probe for the {way} runtime; it needs a C compiler and an ELF \
                 linker{}",
                self.name,
                quote(&built.stderr)
            );
        }

        let ran = capture(&mut command_in(folder, folder.join("probe")));
        let ran = ran.with_context(|| format!("cannot run the probe that {} built", self.name))?;
        let manifest = String::from_utf8_lossy(&ran.stdout).into_owned();
        if !ran.status.success() {
            let call = manifest.lines().rfind(|line| line.starts_with("call\t"));
            let event = call.and_then(|call| call.split('\t').nth(1));
            bail!(
                "the probe died on the {way} runtime ({}) {}{}",
                ran.status,
                event.map_or("at its start".into(), |event| format!(
                    "at or after {event}"
                )),
                quote(&ran.stderr)
            );
        }
        let log = fs::read(folder.join("probe.eventlog"))
            .with_context(|| format!("the {way} runtime wrote no eventlog"))?;
        Ok(Some(Run { manifest, log }))
    }
}

fn release(name: &str) -> Writer {
    name.parse().expect("the name is a valid constant")
}

fn command_in(folder: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // The user's RTS flags could send the log elsewhere, and a linker may translate its messages.
    command
        .current_dir(folder)
        .env_remove("GHCRTS")
        .env("LC_ALL", "C.UTF-8")
        .env_remove("LANGUAGE");
    command
}

fn capture(command: &mut Command) -> io::Result<Output> {
    command.stdin(Stdio::null()).output()
}

/// Whether a link failed for want of one of GHC's own libraries, in the words of ld, gold, lld or mold.
fn lacks_haskell_library(stderr: &[u8]) -> bool {
    let stderr = String::from_utf8_lossy(stderr);
    [
        "cannot find -lHS",
        "unable to find library -lHS",
        "library not found: HS",
    ]
    .iter()
    .any(|complaint| stderr.contains(complaint))
}

/// The start of a program's standard error, as indented lines to follow a message.
fn quote(stderr: &[u8]) -> String {
    let lines = stderr.split(|&byte| byte == b'\n');
    let lines = lines.filter(|line| !line.is_empty()).take(QUOTED_LINES);
    lines
        .map(|line| format!("\n    {}", Escaped(line)))
        .collect()
}
