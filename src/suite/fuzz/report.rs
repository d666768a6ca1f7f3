//! The report of `evlog fuzz`.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::io::input::display_name;
use crate::io::output::Output;
use crate::io::words::counted;
use crate::report::forms::Report;
use crate::report::junit::{Case, Verdict};
use crate::report::style::EMPHASIS;
use crate::spec::vector::Role;
use crate::suite::conform::cause::{Cause, write_summary, write_unsupported};
use crate::suite::conform::own;
use crate::suite::conform::results::rerun;
use crate::suite::conform::text::{note, ok_or_failed, safe};

#[derive(Serialize)]
pub(crate) struct Findings {
    pub(super) passed: bool,
    pub(super) role: Role,
    pub(super) runs: usize,
    pub(super) seed: u64,
    /// Those that are not known, the worst first.
    pub(super) causes: Vec<Found>,
    pub(super) known: Vec<Listed>,
    pub(super) unsupported: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Found {
    #[serde(flatten)]
    cause: Cause,
    /// The path of its shrunk log.
    log: String,
    rerun: String,
}

/// An entry in the list of known failures.
#[derive(Serialize)]
pub(super) struct Listed {
    pub(super) reason: String,
    /// How many logs showed it.
    pub(super) count: usize,
}

impl Found {
    /// Writes the `log` to `folder`. Its name depends on its bytes, so it replaces no other log.
    pub(super) fn save(
        cause: Cause,
        log: &[u8],
        folder: &Path,
        command: &str,
        options: &[String],
    ) -> Result<Found> {
        let mut hasher = DefaultHasher::new();
        hasher.write(log);
        let about = cause.event.as_deref().unwrap_or("log").to_lowercase();
        let path = folder.join(format!("{about}-{:08x}.eventlog", hasher.finish() as u32));
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", display_name(folder)))?;
        Output::write_whole(&path, &[], log)?;
        let log = path.to_string_lossy().into_owned();
        let (role, name) = (cause.role, format!("{}{log}", own::PREFIX));
        let rerun = rerun(role, command, options, &name, Some(&cause.failure));
        Ok(Found { cause, log, rerun })
    }

    fn details(&self, number: usize) -> String {
        self.cause.details(number)
            + &note("log", safe(&self.log))
            + &note("rerun", safe(&self.rerun))
    }
}

impl Report for Findings {
    fn passed(&self) -> bool {
        self.passed
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        write_summary(out, self.causes.iter().map(|it| &it.cause), "log")?;
        for (found, number) in self.causes.iter().zip(1..) {
            writeln!(out, "{}", found.details(number))?;
        }
        write_unsupported(out, self.role, &self.unsupported)?;
        let (seen, unseen): (Vec<_>, Vec<_>) = self.known.iter().partition(|it| it.count > 0);
        for Listed { reason, .. } in unseen {
            writeln!(out, "Listed, but not seen in this run: {}", safe(reason))?;
        }
        let (word, role) = (ok_or_failed(self.passed), self.role);
        let (logs, causes) = (
            counted(self.runs, "log"),
            counted(self.causes.len(), "cause"),
        );
        write!(
            out,
            "{word}  {EMPHASIS}{role:8}{EMPHASIS:#}  {logs} from seed {}: {causes}",
            self.seed
        )?;
        if !seen.is_empty() {
            write!(out, ", and {}", counted(seen.len(), "known failure"))?;
        }
        writeln!(out)
    }

    fn json(&self) -> impl Serialize {
        self
    }

    fn cases(&self) -> Vec<Case> {
        let case = |name: &str, verdict, details| Case {
            name: name.into(),
            group: Some(self.role.to_string()),
            verdict,
            details,
        };
        let failed = self.causes.iter().zip(1..).map(|(found, number)| {
            let message = &found.cause.message;
            case(
                message,
                Verdict::Failed(message.clone()),
                found.details(number),
            )
        });
        let known = self.known.iter().filter(|it| it.count > 0);
        let known = known.map(|it| {
            case(
                &it.reason,
                Verdict::Skipped(it.reason.clone()),
                String::new(),
            )
        });
        let passed = self
            .passed
            .then(|| case("generated logs", Verdict::Passed, counted(self.runs, "log")));
        failed.chain(known).chain(passed).collect()
    }
}
