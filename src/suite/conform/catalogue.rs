//! The faults that were reported in public, each a file in `conformance/reported/`.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::judge::{Failure, Way};
use crate::io::limits;
use crate::io::process::{self, Bounds, Ending};
use crate::io::scratch::Scratch;
use crate::spec::vector::written::{FORMAT, Written};
use crate::spec::vector::{Role, Vector};

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/reported.rs"));

pub(crate) struct Report {
    /// The name of its file.
    pub(crate) id: &'static str,
    pub(crate) about: About,
    pub(crate) case: Case,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    report: About,
    vector: Option<Written>,
    run: Option<Files>,
}

#[derive(Deserialize, serde::Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct About {
    pub(crate) title: String,
    /// Such as `haskell/ghc-events#84`.
    pub(crate) source: String,
    pub(crate) url: String,
    pub(crate) versions: String,
    pub(crate) cause: String,
    pub(crate) right: String,
    pub(crate) wrong: String,
    /// The field of the vector's event that is at issue.
    pub(crate) field: Option<String>,
    /// Whether an implementation with the fault reads on, and gives no error.
    #[serde(default, skip_serializing)]
    silent: bool,
    /// Puts it before the others in the list.
    #[serde(default, skip_serializing)]
    featured: bool,
}

pub(crate) enum Case {
    Log(Box<Vector>),
    Files(Files),
}

/// Files that are no eventlogs, and what a command of `evlog` has to say about them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Files {
    pub(crate) arguments: Vec<String>,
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

/// Every report. A test reads them, so that this cannot fail.
pub(crate) fn all() -> &'static [Report] {
    static ALL: LazyLock<Vec<Report>> = LazyLock::new(|| {
        let parse = |&(id, text)| {
            Report::parse(id, text).unwrap_or_else(|error| panic!("{id}.toml: {error:#}"))
        };
        let mut reports: Vec<_> = FILES.iter().map(parse).collect();
        reports.sort_by_key(|report| (!report.about.featured, report.id));
        reports
    });
    &ALL
}

/// The report with this id or source.
pub(crate) fn find(name: &str) -> Result<&'static Report> {
    let is_named = |report: &&Report| {
        let source = report.about.source.as_str();
        let short = source.rsplit('/').next().unwrap_or(source);
        [report.id, source, short, &report.about.url]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    all()
        .iter()
        .find(is_named)
        .with_context(|| format!("no report is named {name:?}; `evlog repro` lists them"))
}

/// What one run of an implementation on a report's log shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Finding {
    Absent,
    Present,
    /// It fails, but not where the report says.
    OtherFault,
}

impl Report {
    pub(crate) fn finding(
        &self,
        vector: &Vector,
        role: Role,
        failure: Option<&Failure>,
    ) -> Finding {
        let Some(failure) = failure else {
            return Finding::Absent;
        };
        let differ = |ours: &Option<String>, theirs: &Option<String>| {
            ours.is_some() && theirs.is_some() && ours != theirs
        };
        let is_elsewhere =
            vector.event == failure.event && differ(&self.about.field, &failure.field);
        // Blocks and exact bytes are a rewriter's business, and a crash says nothing of a field.
        let is_not_its_job = vector.exact && role == Role::Decoder;
        let is_crash =
            matches!(failure.code, Way::AbnormalEnd | Way::TimedOut) && self.about.field.is_some();
        let is_too_loud = self.about.silent
            && matches!(
                failure.code,
                Way::RejectsValid | Way::NotJson | Way::AbnormalEnd | Way::TimedOut
            );
        if is_elsewhere
            || is_not_its_job
            || is_crash
            || is_too_loud
            || failure.is_of_framing && !vector.exact
        {
            Finding::OtherFault
        } else {
            Finding::Present
        }
    }

    fn parse(id: &'static str, text: &str) -> Result<Report> {
        let File {
            format,
            report: about,
            vector,
            run,
        } = toml::from_str(text)?;
        ensure!(format == FORMAT, "the file is not in format {FORMAT}");
        let case = match (vector, run) {
            (Some(vector), None) => {
                let catches = format!("the fault of {}: {}", about.source, about.title);
                Case::Log(Box::new(vector.build(format!("reported/{id}"), &catches)?))
            }
            (None, Some(files)) => Case::Files(files),
            _ => bail!("a report has either [vector] or [run]"),
        };
        Ok(Report { id, about, case })
    }
}

impl Files {
    /// Each file's name and bytes.
    pub(crate) fn contents(&self) -> Result<Vec<(&str, Vec<u8>)>> {
        let bytes = |content: &Content| match content {
            Content::Text(text) => Ok(text.clone().into_bytes()),
            Content::Hex(text) => {
                let uncommented = text.lines().filter_map(|line| line.split('#').next());
                hex::decode(
                    uncommented
                        .flat_map(str::split_whitespace)
                        .collect::<String>(),
                )
            }
        };
        self.files
            .iter()
            .map(|(name, content)| Ok((name.as_str(), bytes(content)?)))
            .collect()
    }

    /// Runs this program on the files, and returns what it prints if that is as it should be.
    pub(crate) fn hold(&self) -> Result<String> {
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
