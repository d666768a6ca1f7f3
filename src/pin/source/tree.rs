//! Finds and reads the files of a GHC source tree.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::io::input::display_name;
use crate::io::limits::SOURCE_FILE;
use crate::io::walk::{Found, walk};
use crate::pin::Site;
use crate::spec::table::Writer;

const WRITER: &str = "rts/eventlog/EventLog.c";

/// The folders that have held the runtime's public headers, newest first.
const HEADER_FOLDERS: [&str; 3] = ["rts/include/rts", "includes/rts", "includes"];

/// A site shows this many lines at most.
const SITE_LINES: usize = 6;

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Its functions write events.
    Writer,
    /// It defines constants and types.
    Header,
    /// It may pass tags or stop statuses to the writers.
    Caller,
    /// The Python script that lists the events, from GHC 9.4 on.
    EventList,
}

pub(super) struct SourceFile {
    /// As the user would name it.
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) text: String,
}

/// Some bytes of one of a tree's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) file: usize,
    pub(super) start: usize,
    pub(super) end: usize,
}

pub(super) struct Tree {
    root: PathBuf,
    /// `EventLog.c` comes first.
    pub(super) files: Vec<SourceFile>,
    /// Why some links were not followed.
    pub(super) passed_over: Vec<String>,
}

impl Tree {
    pub(super) fn read(root: &Path) -> Result<Tree> {
        let name = display_name(root);
        let metadata = root
            .metadata()
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            metadata.is_dir(),
            "{name} is not a folder; name the top of an unpacked GHC source tree"
        );
        if !root.join(WRITER).is_file() {
            let above = root.canonicalize()?;
            match above
                .ancestors()
                .find(|folder| folder.join(WRITER).is_file())
            {
                Some(top) => bail!(
                    "{name} is inside a GHC source tree; name its top, {}",
                    display_name(top)
                ),
                None => bail!("{name} is not a GHC source tree: it has no {WRITER}"),
            }
        }
        let header = |file: &str| {
            let mut paths = HEADER_FOLDERS
                .iter()
                .map(|folder| root.join(folder).join(file));
            paths.find(|path| path.is_file()).with_context(|| {
                format!(
                    "{name} is not a whole GHC source tree: it has no {}/{file}",
                    HEADER_FOLDERS[0]
                )
            })
        };
        let mut paths = vec![
            (root.join(WRITER), Role::Writer),
            (header("EventLogFormat.h")?, Role::Header),
            (header("Constants.h")?, Role::Header),
        ];
        let optional = [
            ("rts/eventlog/EventLog.h", Role::Writer),
            ("rts/gen_event_types.py", Role::EventList),
            ("rts/parallel/PEOpCodes.h", Role::Header),
            ("includes/TSO.h", Role::Header),
        ];
        let optional = optional.map(|(path, role)| (root.join(path), role));
        paths.extend(optional.into_iter().filter(|(path, _)| path.is_file()));

        let mut passed_over = Vec::new();
        for (path, found) in walk(&root.join("rts")) {
            let is_c = path.extension().is_some_and(|e| e == "c" || e == "h");
            match found {
                Found::File if is_c && paths.iter().all(|(known, _)| *known != path) => {
                    paths.push((path, Role::Caller));
                }
                Found::File => {}
                Found::Again(note) => passed_over.push(note),
                // A build may leave links to what it has since removed.
                Found::Unreadable(error) if path.is_symlink() => {
                    passed_over.push(format!("{error:#}"))
                }
                Found::Unreadable(error) => return Err(error),
            }
        }

        let mut files = Vec::new();
        for (path, role) in paths {
            let text = read_text(&path)?;
            let name = display_name(&path);
            let may_be_empty = role == Role::Caller;
            ensure!(may_be_empty || !text.trim().is_empty(), "{name} is empty");
            let matters = ["EVENT_", "EventTypeNum", "traceEventStopThread"];
            if role != Role::Caller || matters.iter().any(|word| text.contains(word)) {
                files.push(SourceFile { name, role, text });
            }
        }
        Ok(Tree {
            root: root.to_owned(),
            files,
            passed_over,
        })
    }

    /// The writer whose version `configure.ac` states.
    pub(super) fn writer(&self) -> Result<Writer> {
        const ADVICE: &str = "cannot tell the tree's version; give one, such as --writer ghc-9.6.6";
        let path = self.root.join("configure.ac");
        let text = read_text(&path).context(ADVICE)?;
        let code: Vec<_> = text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .collect();
        let code = code.join("\n");
        let version = code
            .split("AC_INIT(")
            .nth(1)
            .and_then(|arguments| arguments.split(',').nth(1));
        let version = version.unwrap_or_default().trim().trim_matches(['[', ']']);
        let is_eden = self.files[0].text.contains("EVENT_CREATE_MACHINE");
        let writer = format!("{}-{version}", if is_eden { "eden" } else { "ghc" }).parse();
        (writer.ok())
            .with_context(|| format!("{}: no version in AC_INIT", display_name(&path)))
            .context(ADVICE)
    }

    pub(super) fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start..span.end]
    }

    /// The lines of a span, for a report.
    pub(super) fn site(&self, span: Span, label: impl Into<String>) -> Site {
        let SourceFile { name, text, .. } = &self.files[span.file];
        let first = text[..span.start]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        let marked = self
            .text(span)
            .trim_end()
            .split_inclusive('\n')
            .take(SITE_LINES);
        let end = span.start + marked.collect::<String>().trim_end().len();
        let last = text[end..]
            .find('\n')
            .map_or(text.len(), |newline| end + newline);
        Site {
            file: name.clone(),
            line: text[..first].matches('\n').count() + 1,
            text: text[first..last].to_owned(),
            marked: span.start - first..end - first,
            label: label.into(),
        }
    }
}

/// A file's text with plain line ends and no byte-order mark.
fn read_text(path: &Path) -> Result<String> {
    let name = display_name(path);
    let mut bytes = Vec::new();
    (File::open(path).and_then(|file| file.take(SOURCE_FILE as u64 + 1).read_to_end(&mut bytes)))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= SOURCE_FILE,
        "{name} is larger than {SOURCE_FILE} bytes"
    );
    ensure!(
        !bytes.contains(&0),
        "{name} has NUL bytes: it is UTF-16, compressed or damaged"
    );
    let text = String::from_utf8_lossy(&bytes);
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}
