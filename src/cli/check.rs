//! `evlog check`

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use clap::Args;
use rayon::prelude::*;

use super::print::{Outcome, present, print_error, print_text, print_warning};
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
  evlog check program.prof program.hp program.stats
  evlog check logs/ --deny-warnings --allow ipe-length --format junit > report.xml
  zcat program.eventlog.gz | evlog check -";

/// Results are printed after each batch of this many files.
const BATCH: usize = 64;

/// Say whether files conform and, if not, where, why and whose fault it is
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Check {
    /// Logs, profiles or reports, folders to search for logs (through links), or - for standard input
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

impl Check {
    pub(super) fn run(self) -> Result<Outcome> {
        ensure_stdin_once(&self.paths)?;
        let mut results = Results {
            form: self.format,
            ..Results::default()
        };
        let files = find_files(&self.paths, &mut results)?;
        let denied = match self.deny_warnings {
            true => Severity::Warning,
            false => Severity::Error,
        };
        let progress = Progress::of_bytes();
        for batch in files.chunks(BATCH) {
            let check = |file| self.check_file(file, &progress);
            let all: Vec<_> = match batch {
                [only] => vec![check(only)],
                _ => batch.par_iter().map(check).collect(),
            };
            let add = |(File { path, .. }, checked): (&File, _)| results.add(path, checked, denied);
            let add_all = || batch.iter().zip(all).try_for_each(add);
            progress.bar().suspend(add_all)?;
        }
        drop(progress);
        if results.checked + results.unreadable == 0 {
            for path in &self.paths {
                results.add_error(path, anyhow!("no log was found in {}", display_name(path)))?;
            }
        }
        results.finish()
    }

    /// Returns `None` for a file of another kind that only happens to lie in a folder of logs.
    fn check_file(&self, file: &File, progress: &Progress) -> Result<Option<Checked>> {
        let mut input = Input::open_with_progress(&file.path, progress)?;
        let context = format!("cannot check {}", input.name());
        let checked = match file.is_named {
            true => formats::check_any(input),
            false => formats::of_file(input.head()).check(&mut input),
        };
        let mut checked = checked.context(context)?;
        checked.findings.retain(|it| !self.allow.contains(&it.code));
        Ok(Some(checked).filter(|checked| file.must_be_known() || !checked.is_foreign()))
    }
}

struct File {
    path: PathBuf,
    /// Whether the user named it, and not just its folder.
    is_named: bool,
}

impl File {
    fn must_be_known(&self) -> bool {
        self.is_named || is_named_as_log(&self.path)
    }
}

/// The files at `paths`, and in the folders among them.
fn find_files(paths: &[PathBuf], results: &mut Results) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for given in paths {
        let is_folder = !is_standard_stream(given) && given.is_dir();
        let inside = is_folder.then(|| walk(given));
        for (path, found) in inside.unwrap_or_else(|| vec![(given.clone(), Found::File)]) {
            let file = File {
                path,
                is_named: !is_folder,
            };
            let path = &file.path;
            match found {
                Found::File => files.push(file),
                Found::Again(note) => print_warning(note),
                // Builds leave links to what they have removed.
                Found::Unreadable(error)
                    if path.is_symlink() && !path.exists() && !file.must_be_known() =>
                {
                    print_warning(format_args!("{error:#}"));
                }
                Found::Unreadable(error) => results.add_error(path, error)?,
            }
        }
    }
    Ok(files)
}

/// Counts the files, and prints each at once, except for JUnit, where all make one document.
#[derive(Default)]
struct Results {
    form: Form,
    checked: usize,
    failed: usize,
    unreadable: usize,
    passed_over: usize,
    cases: Vec<Case>,
}

impl Results {
    fn add(
        &mut self,
        path: &Path,
        checked: Result<Option<Checked>>,
        denied: Severity,
    ) -> Result<()> {
        match checked {
            Ok(Some(ref checked)) => {
                let report = CheckedFile {
                    path,
                    checked,
                    denied,
                };
                self.checked += 1;
                self.failed += usize::from(!report.passed());
                self.print(&report)?;
            }
            Ok(None) => self.passed_over += 1,
            Err(error) => self.add_error(path, error)?,
        }
        Ok(())
    }

    fn add_error(&mut self, path: &Path, error: Error) -> Result<()> {
        print_error(&error);
        self.unreadable += 1;
        let cause = format!("{error:#}");
        self.print(&Unreadable { path, cause })
    }

    fn print(&mut self, report: &impl Report) -> Result<()> {
        match self.form {
            Form::Junit => self.cases.extend(report.cases()),
            form => drop(present("check", form, report, None)?),
        }
        Ok(())
    }

    fn finish(self) -> Result<Outcome> {
        let (checked, failed) = (self.checked, self.failed);
        if self.form == Form::Junit {
            print_text(junit::suite("check", self.cases)?)?;
        } else if self.form == Form::Human && checked > 0 && checked + self.passed_over > 1 {
            let others = match self.passed_over {
                0 => String::new(),
                count => format!("; passed over {} of other kinds", counted(count, "file")),
            };
            let (files, ok) = (counted(checked, "file"), checked - failed);
            let summary = format!("\nchecked {files}: {ok} ok, {failed} failed{others}\n");
            print_text(summary)?;
        }
        Ok(match self.unreadable {
            0 => Outcome::fault_if(failed > 0),
            _ => Outcome::Incomplete,
        })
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
    let is_warning = |code: &Code| code.severity() != Severity::Error;
    match Code::named(name) {
        Some(code) if is_warning(&code) => Ok(code),
        Some(_) => Err("this is an error, and only warnings can be allowed".into()),
        None => {
            let warnings: Vec<_> = Code::all().filter(is_warning).map(Code::as_str).collect();
            Err(format!("the codes of warnings are {}", warnings.join(", ")))
        }
    }
}
