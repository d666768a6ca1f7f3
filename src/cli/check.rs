//! `evlog check`

use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use clap::Args;
use rayon::prelude::*;

use super::print::{Outcome, present, print_error, print_report, print_warning};
use crate::io::input::{Input, display_name, ensure_stdin_once, is_standard_stream};
use crate::io::progress::Progress;
use crate::io::walk::{Found, walk};
use crate::io::words::counted;
use crate::report::forms::{Form, Report};
use crate::report::junit::{self, Case};
use crate::report::{Code, Severity};
use crate::suite::formats;
use crate::tools::check::Checked;
use crate::tools::check::print::{CheckedFile, Unreadable};

const EXAMPLES: &str = "\
Examples:
  evlog check program.eventlog
  evlog check logs/ --deny-warnings --allow ipe-length --format junit > report.xml
  zcat program.eventlog.gz | evlog check -";

/// Results are printed after each batch of this many files.
const BATCH: usize = 64;

/// Say whether files conform and, if not, where, why and whose fault it is
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Check {
    /// Files, folders to search for logs (through links), or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Exit with status 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,

    /// Do not report warnings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = parse_warning)]
    allow: Vec<Code>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Form,
}

struct Target {
    path: PathBuf,
    /// Whether it was found in a folder, and may well be another kind of file.
    is_incidental: bool,
}

#[derive(Default)]
struct Tally {
    checked: usize,
    failed: usize,
    unreadable: usize,
    passed_over: usize,
    cases: Vec<Case>,
}

impl Check {
    pub(super) fn run(self) -> Result<Outcome> {
        let mut tally = Tally::default();
        let targets = self.targets(&mut tally)?;
        let progress = Progress::of_bytes();
        for batch in targets.chunks(BATCH) {
            let check = |target: &Target| self.check_file(&target.path, &progress);
            let reports: Vec<_> = match batch {
                [only] => vec![check(only)],
                _ => batch.par_iter().map(check).collect(),
            };
            progress.bar().suspend(|| {
                batch
                    .iter()
                    .zip(reports)
                    .try_for_each(|(target, report)| self.present(target, report, &mut tally))
            })?;
        }
        drop(progress);
        if tally.checked + tally.unreadable == 0 {
            for path in &self.paths {
                let error = anyhow!("no log was found in {}", display_name(path));
                self.present_error(path, &error, &mut tally)?;
            }
        }

        if self.format == Form::Junit {
            print_report(junit::suite("check", take(&mut tally.cases))?)?;
        } else if self.format == Form::Human
            && tally.checked > 0
            && tally.checked + tally.passed_over > 1
        {
            print_report(tally.summary())?;
        }
        Ok(match tally.unreadable {
            0 => Outcome::fault_if(tally.failed > 0),
            _ => Outcome::Incomplete,
        })
    }

    fn targets(&self, tally: &mut Tally) -> Result<Vec<Target>> {
        ensure_stdin_once(&self.paths)?;
        let mut targets = Vec::new();
        for path in &self.paths {
            if is_standard_stream(path) || !path.is_dir() {
                targets.push(Target {
                    path: path.clone(),
                    is_incidental: false,
                });
                continue;
            }
            for (path, found) in walk(path) {
                match found {
                    Found::File => targets.push(Target {
                        is_incidental: !is_named_as_log(&path),
                        path,
                    }),
                    Found::Again(note) => print_warning(note),
                    // Builds leave links to what they have removed.
                    Found::Unreadable(error)
                        if path.is_symlink() && !path.exists() && !is_named_as_log(&path) =>
                    {
                        print_warning(format_args!("{error:#}"));
                    }
                    Found::Unreadable(error) => self.present_error(&path, &error, tally)?,
                }
            }
        }
        Ok(targets)
    }

    fn check_file(&self, path: &Path, progress: &Progress) -> Result<Checked> {
        let mut input = Input::open_with_progress(path, progress)?;
        let checked = formats::of_file(input.head()).check(&mut input);
        let mut report = checked.with_context(|| format!("cannot check {}", input.name()))?;
        report
            .findings
            .retain(|finding| !self.allow.contains(&finding.code));
        Ok(report)
    }

    fn present(&self, target: &Target, report: Result<Checked>, tally: &mut Tally) -> Result<()> {
        let path = &target.path;
        let checked = match &report {
            Ok(checked) if target.is_incidental && checked.is_foreign() => {
                tally.passed_over += 1;
                return Ok(());
            }
            Ok(checked) => checked,
            Err(error) => return self.present_error(path, error, tally),
        };
        let denied = match self.deny_warnings {
            true => Severity::Warning,
            false => Severity::Error,
        };
        let report = CheckedFile {
            path,
            checked,
            denied,
        };
        tally.checked += 1;
        tally.failed += usize::from(!report.passed());
        self.print(&report, tally)
    }

    fn present_error(&self, path: &Path, error: &Error, tally: &mut Tally) -> Result<()> {
        print_error(error);
        tally.unreadable += 1;
        let cause = format!("{error:#}");
        self.print(&Unreadable { path, cause }, tally)
    }

    /// Prints at once, except for JUnit, where all files make one document.
    fn print(&self, report: &impl Report, tally: &mut Tally) -> Result<()> {
        match self.format {
            Form::Junit => tally.cases.extend(report.cases()),
            form => drop(present("check", form, report, None)?),
        }
        Ok(())
    }
}

impl Tally {
    fn summary(&self) -> String {
        let others = match self.passed_over {
            0 => String::new(),
            count => format!("; passed over {} of other kinds", counted(count, "file")),
        };
        format!(
            "\nchecked {}: {} ok, {} failed{others}\n",
            counted(self.checked, "file"),
            self.checked - self.failed,
            self.failed
        )
    }
}

/// Whether a file is named as a log is, compressed or not. Other tools add `.html` and the like.
fn is_named_as_log(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    ["", ".gz", ".zst", ".xz", ".bz2", ".lz4", ".zip"]
        .iter()
        .filter_map(|packing| name.strip_suffix(packing.as_bytes()))
        .any(|name| name.ends_with(b".eventlog"))
}

fn parse_warning(name: &str) -> Result<Code, String> {
    match Code::named(name) {
        Some(code) if code.severity() == Severity::Error => {
            Err("this is an error, and only warnings can be allowed".into())
        }
        Some(code) => Ok(code),
        None => {
            let warnings: Vec<_> = Code::all()
                .filter(|code| code.severity() != Severity::Error)
                .map(|code| code.as_str())
                .collect();
            Err(format!("the codes of warnings are {}", warnings.join(", ")))
        }
    }
}
