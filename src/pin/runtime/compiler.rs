//! Builds the probe with an installed GHC, and runs it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io, iter};

use anyhow::{Context, Result, bail};

use crate::io::escape::Escaped;
use crate::io::input::display_name;
use crate::io::limits::{PROBE_OUTPUT, PROBE_SECONDS};
use crate::io::process::{self, Bounds, Ending, Finished};
use crate::io::scratch::Scratch;
use crate::spec::table::{Writer, words};

const SOURCES: [(&str, &str); 2] = [
    ("probe.c", include_str!("probe.c")),
    ("writers.h", include_str!("writers.h")),
];

/// How many lines of a failed program's standard error are passed on.
const QUOTED_LINES: usize = 20;

/// What ld and gold, lld and mold say if one of GHC's own libraries is not installed.
const MISSING_LIBRARY: [&str; 3] = [
    "cannot find -lHS",
    "unable to find library -lHS",
    "library not found: HS",
];

words! {
    /// One of the builds of the runtime that a compiler ships. Each has some writers of its own.
    Way {
        Plain = "plain",
        Threaded = "threaded",
        Profiling = "profiling",
        Debug = "debug",
    }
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

/// What one run of the probe said and wrote.
pub(super) struct Run {
    pub(super) manifest: String,
    pub(super) log: Vec<u8>,
}

/// An installed GHC.
pub(crate) struct Compiler {
    program: PathBuf,
    /// The command as the user gave it, safe for a terminal.
    pub(crate) name: String,
    pub(crate) version: Writer,
}

impl Compiler {
    /// Asks `program` for its version.
    pub(crate) fn find(program: &Path) -> Result<Compiler> {
        let name = display_name(program);
        // The probe is built in a folder of its own. A bare name is left to the search path.
        let program = match program.components().count() {
            0 | 1 => program.to_owned(),
            _ => std::path::absolute(program)?,
        };
        let answer = match run(Command::new(&program), &["--numeric-version"]) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(
                "there is no program {name}; install GHC (on Debian: apt-get install ghc ghc-prof) \
                 or give the path of a ghc"
            ),
            Err(_) if program.is_dir() => {
                bail!("{name} is a folder; give the ghc program, or use --source for a source tree")
            }
            answer => answer.with_context(|| format!("cannot run {name}"))?,
        };
        let version = format!("ghc-{}", String::from_utf8_lossy(&answer.stdout).trim());
        let (Ending::Status(0), Ok(version)) = (answer.ending, version.parse::<Writer>()) else {
            let said = quote(&answer.stderr);
            bail!("{name} does not behave as GHC: --numeric-version gave no version{said}");
        };
        if version < release("ghc-8.2") {
            let advice = "use --source on its source tree";
            let version = version.title();
            bail!("{name} is {version}, and the probe needs 8.2 or later; {advice}");
        }
        Ok(Compiler {
            program,
            name,
            version,
        })
    }

    /// The words of a command that builds with these `arguments`, for a runtime that can log.
    pub(crate) fn command<'a>(&'a self, arguments: &[&'a str]) -> Vec<&'a OsStr> {
        let eventlog = (self.version < release("ghc-9.4")).then_some("-eventlog");
        let arguments = eventlog.into_iter().chain(arguments.iter().copied());
        let program = iter::once(self.program.as_os_str());
        program.chain(arguments.map(OsStr::new)).collect()
    }

    /// Runs [`Compiler::command`] in `folder`.
    pub(crate) fn build(&self, folder: &Path, arguments: &[&str]) -> Result<Finished> {
        let mut command = command_in(folder, &self.program);
        command.args(&self.command(arguments)[1..]);
        run(command, &[]).with_context(|| format!("cannot run {}", self.name))
    }

    /// Builds and runs the probe. Returns `None` if the libraries of that way are not installed.
    pub(super) fn probe(&self, way: Way) -> Result<Option<Run>> {
        let scratch = Scratch::new().context("cannot make a temporary folder for the probe")?;
        let folder = scratch.path();
        for (file, text) in SOURCES {
            fs::write(folder.join(file), text).context("cannot write the probe's source")?;
        }

        let name = &self.name;
        let mut arguments = vec!["-no-hs-main", "-static", "-optl-Wl,--wrap=gettimeofday"];
        arguments.extend(way.flag());
        arguments.extend(["probe.c", "-o", "probe"]);
        let built = self.build(folder, &arguments)?;
        if built.ending != Ending::Status(0) {
            let stderr = String::from_utf8_lossy(&built.stderr);
            if way != Way::Plain && MISSING_LIBRARY.iter().any(|text| stderr.contains(text)) {
                return Ok(None);
            }
            let (ending, said) = (built.ending, quote(&built.stderr));
            bail!(
                "{name} cannot build the probe for the {way} runtime, and {ending}; \
                 it needs a C compiler and an ELF linker{said}"
            );
        }

        let ran = run(command_in(folder, &folder.join("probe")), &[]);
        let ran = ran.with_context(|| format!("cannot run the probe that {name} built"))?;
        let manifest = String::from_utf8_lossy(&ran.stdout).into_owned();
        if ran.ending != Ending::Status(0) {
            let call = manifest.lines().rfind(|line| line.starts_with("call\t"));
            let when = match call.and_then(|call| call.split('\t').nth(1)) {
                Some(event) => &format!("at or after {event}"),
                None => "at its start",
            };
            let (ending, said) = (ran.ending, quote(&ran.stderr));
            bail!("the probe {ending} on the {way} runtime, {when}{said}");
        }
        let log = fs::read(folder.join("probe.eventlog"))
            .with_context(|| format!("the {way} runtime wrote no eventlog"))?;
        Ok(Some(Run { manifest, log }))
    }
}

fn release(name: &str) -> Writer {
    name.parse().expect("the name is a valid constant")
}

fn command_in(folder: &Path, program: &Path) -> Command {
    let mut command = Command::new(program);
    // The user's RTS flags could send the log elsewhere, and a linker may translate its messages.
    command
        .current_dir(folder)
        .env_remove("GHCRTS")
        .env("LC_ALL", "C.UTF-8")
        .env_remove("LANGUAGE");
    command
}

fn run(mut command: Command, arguments: &[&str]) -> io::Result<Finished> {
    command.args(arguments);
    let (time, output) = (Duration::from_secs(PROBE_SECONDS), PROBE_OUTPUT);
    process::run(command, None, Bounds { time, output })
}

/// The start of a program's standard error, as indented lines to follow a message.
fn quote(stderr: &[u8]) -> String {
    let lines = stderr.split(|&byte| byte == b'\n');
    let lines = lines.filter(|line| !line.is_empty()).take(QUOTED_LINES);
    let indented = |line| format!("\n    {}", Escaped(line));
    lines.map(indented).collect()
}
