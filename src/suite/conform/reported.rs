//! The faults that were reported in public or that this suite found, each a file in `conformance/reported/`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Error, Result, bail, ensure};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use crate::io::input::{display_name, is_standard_stream};
use crate::io::limits;
use crate::io::output::Output;
use crate::io::process::{self, Bounds, Ending};
use crate::io::scratch::Scratch;
use crate::spec::table::parse_versioned;
use crate::spec::vector::Vector;
use crate::spec::vector::written::{self, FORMAT, Written};

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/reported.rs"));

/// What the name of a report's own vector starts with.
pub(super) const PREFIX: &str = "reported/";

#[derive(Serialize)]
pub(crate) struct ReportedFault {
    /// The name of its file.
    pub(super) id: &'static str,
    #[serde(flatten)]
    pub(super) about: About,
    #[serde(flatten)]
    pub(super) case: Case,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: i64,
    report: About,
    vector: Option<Written>,
    run: Option<Files>,
    /// The name of a written vector that shows the fault.
    same_as: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct About {
    pub(super) title: String,
    /// Such as `haskell/ghc-events#84`.
    pub(super) source: String,
    /// `None` if this suite found it.
    pub(super) url: Option<String>,
    pub(super) versions: String,
    pub(super) cause: String,
    pub(super) right: String,
    pub(super) wrong: String,
    /// The field of the vector's event that is at issue.
    pub(super) field: Option<String>,
    /// Whether an implementation with the fault reads on, and gives no error.
    #[serde(default, skip_serializing)]
    pub(super) silent: bool,
    /// Lists it in docs/upstream.md, under this project.
    pub(super) upstream: Option<String>,
    /// A command that shows it in the program at fault.
    pub(super) command: Option<String>,
    /// Puts it before the others in the list.
    #[serde(default, skip_serializing)]
    featured: bool,
}

impl About {
    pub(super) fn headline(&self) -> String {
        format!("{}: {}", self.source, self.title)
    }
}

/// What shows the fault.
pub(super) enum Case {
    Log(Box<Vector>),
    Files(Files),
    /// Only its command does, because that needs GHC or its source.
    Command,
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = match self {
            Case::Log(it) => json!({"vector": it.name, "validity": it.validity, "event": it.event}),
            _ => json!({"vector": null, "validity": null, "event": null}),
        };
        keys.serialize(serializer)
    }
}

/// Files that are not eventlogs, and what a command of `evlog` has to say about them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Files {
    pub(super) arguments: Vec<String>,
    status: i32,
    prints: Vec<String>,
    files: BTreeMap<String, Content>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
enum Content {
    Text(String),
    /// White space is ignored, and so is what follows a `#` on its line.
    Hex(String),
}

/// Every reported fault. A test parses the files, so this cannot fail.
pub(crate) fn all() -> &'static [ReportedFault] {
    static ALL: LazyLock<Vec<ReportedFault>> = LazyLock::new(|| {
        let parse = |&(id, text)| parse(id, text).unwrap_or_else(|e| panic!("{id}.toml: {e:#}"));
        let mut faults: Vec<_> = FILES.iter().map(parse).collect();
        faults.sort_by_key(|fault| (!fault.about.featured, fault.id));
        faults
    });
    &ALL
}

/// The fault with this id, source or URL.
pub(crate) fn find(name: &str) -> Result<&'static ReportedFault> {
    let is_named = |fault: &&ReportedFault| {
        let source = fault.about.source.as_str();
        let short = source.rsplit('/').next().unwrap_or(source);
        let url = fault.about.url.as_deref();
        let names = url.map_or([fault.id; 4], |url| [fault.id, source, short, url]);
        names.iter().any(|own| own.eq_ignore_ascii_case(name))
    };
    let found = all().iter().find(is_named);
    found.with_context(|| format!("no report is named {name:?}; `evlog repro` lists them"))
}

fn parse(id: &'static str, text: &str) -> Result<ReportedFault> {
    let file = parse_versioned(text, FORMAT, |file: &File| file.format).map_err(Error::msg)?;
    let about = file.report;
    let case = match (file.vector, file.run, file.same_as) {
        (Some(vector), None, None) => {
            let catches = format!("the fault of {}", about.headline());
            Case::Log(Box::new(vector.build(format!("{PREFIX}{id}"), &catches)?))
        }
        (None, Some(files), None) => Case::Files(files),
        (None, None, Some(name)) => Case::Log(Box::new(written::named(&name)?)),
        (None, None, None) if about.command.is_some() => Case::Command,
        _ => bail!("a report has one of [vector], [run] and `same_as`, or else a `command`"),
    };
    Ok(ReportedFault { id, about, case })
}

impl ReportedFault {
    /// Writes the fault's file. If it has several, `path` is a folder for them.
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let files = match &self.case {
            Case::Log(log) => vec![("", log.bytes.clone().unwrap_or_default())],
            Case::Files(files) => files.contents()?,
            Case::Command => bail!(
                "{} has no file; `evlog repro {0}` gives a command that shows it",
                self.id
            ),
        };
        if let [(_, bytes)] = &files[..] {
            return Output::write_whole(path, &[], bytes);
        }
        if is_standard_stream(path) {
            bail!("{} has several files; name a folder for them", self.id);
        }
        fs::create_dir_all(path)
            .with_context(|| format!("cannot make the folder {}", display_name(path)))?;
        for (name, bytes) in files {
            Output::write_whole(&path.join(name), &[], &bytes)?;
        }
        Ok(())
    }
}

impl Files {
    /// Each file's name and bytes.
    fn contents(&self) -> Result<Vec<(&str, Vec<u8>)>> {
        let bytes = |content: &Content| match content {
            Content::Text(text) => Ok(text.clone().into_bytes()),
            Content::Hex(text) => {
                let lines = text.lines().filter_map(|line| line.split('#').next());
                hex::decode(String::from_iter(lines.flat_map(str::split_whitespace)))
            }
        };
        self.files
            .iter()
            .map(|(name, content)| Ok((name.as_str(), bytes(content)?)))
            .collect()
    }

    /// Runs `evlog` on the files. Returns what it prints, or fails if that is not as expected.
    pub(super) fn run(&self) -> Result<String> {
        let folder = Scratch::new()?;
        for (name, bytes) in self.contents()? {
            fs::write(folder.path().join(name), bytes)?;
        }
        let mut command = Command::new(env::current_exe()?);
        command
            .args(&self.arguments)
            .current_dir(folder.path())
            .env_remove("CLICOLOR_FORCE");
        let bounds = Bounds {
            time: Duration::from_secs(60),
            output: limits::IMPLEMENTATION_OUTPUT,
        };
        let finished = process::run(command, None, bounds)?;
        let printed =
            String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).into_owned();
        let (line, ending) = (self.arguments.join(" "), finished.ending);
        ensure!(
            ending == Ending::Status(self.status),
            "`evlog {line}` {ending}, and should with {}",
            self.status
        );
        match self.prints.iter().find(|text| !printed.contains(*text)) {
            Some(text) => bail!("`evlog {line}` does not print {text:?}"),
            None => Ok(printed),
        }
    }
}
