//! A command's report, and the three forms in which it is printed.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::junit::{self, Case};
use crate::io::escape::{is_plain, is_unsafe};

/// The version of every JSON report. New keys do not change it.
const VERSION: u64 = 1;

/// What a command found.
pub(crate) trait Report {
    /// Whether the command should exit with status 0.
    fn passed(&self) -> bool;

    /// Writes it for a person, with colours.
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;

    /// What [`Report::write_text`] writes.
    fn text(&self) -> String {
        let mut text = Vec::new();
        self.write_text(&mut text).expect("memory can be written");
        String::from_utf8_lossy(&text).into()
    }

    /// A JSON object, without the key `version`.
    fn json(&self) -> impl Serialize;

    /// The test cases, if the command has `--format junit`.
    fn cases(&self) -> Vec<Case> {
        Vec::new()
    }
}

/// How a report is printed.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Form {
    #[default]
    Human,
    Json,
    Junit,
}

impl Form {
    /// Writes the report of the `command` of this name.
    pub(crate) fn write(
        self,
        command: &str,
        report: &impl Report,
        out: &mut impl Write,
    ) -> io::Result<()> {
        match self {
            Form::Human => report.write_text(out),
            Form::Json => write_versioned(out, report.json()),
            Form::Junit => {
                let suite = junit::suite(command, report.cases()).map_err(io::Error::other)?;
                out.write_all(suite.as_bytes())
            }
        }
    }
}

/// Writes a JSON object on one line, with `version` as its first key.
pub(crate) fn write_versioned(out: &mut impl Write, object: impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u64,
        #[serde(flatten)]
        object: T,
    }
    let version = VERSION;
    let mut serializer = Serializer::with_formatter(&mut *out, Harmless);
    Versioned { version, object }.serialize(&mut serializer)?;
    writeln!(out)
}

/// Escapes whatever could control a terminal.
struct Harmless;

impl Formatter for Harmless {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if is_plain(text.as_bytes()) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|next| match is_unsafe(next) {
            true => write!(out, "\\u{:04x}", u32::from(next)),
            false => write!(out, "{next}"),
        })
    }
}
