//! Finds and reads the files of a GHC source tree.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::span::{Role, SourceFile};
use crate::io::input::display_name;
use crate::io::limits::SOURCE_FILE;
use crate::io::lines::as_utf8;
use crate::io::walk::{Found, walk};
use crate::spec::table::Writer;

const WRITER: &str = "rts/eventlog/EventLog.c";

/// The folders that GHC has kept the runtime's public headers in, newest first.
const HEADER_FOLDERS: [&str; 3] = ["rts/include/rts", "includes/rts", "includes"];

/// The files that only some versions have.
const OPTIONAL: [(&str, Role); 9] = [
    ("rts/eventlog/EventLog.h", Role::Writer),
    ("rts/gen_event_types.py", Role::EventList),
    ("rts/parallel/PEOpCodes.h", Role::Header),
    ("includes/TSO.h", Role::Header),
    ("rts/include/rts/EventLogWriter.h", Role::Interface),
    ("includes/rts/EventLogWriter.h", Role::Interface),
    ("rts/Trace.c", Role::Trace),
    ("rts/Trace.h", Role::Trace),
    ("docs/users_guide/eventlog-formats.rst", Role::Guide),
];

pub(super) struct Tree {
    /// `EventLog.c` comes first, and the mere callers last.
    pub(super) files: Vec<Rc<SourceFile>>,
    /// A note on each link that was not followed.
    pub(super) skipped_links: Vec<String>,
}

impl Tree {
    pub(super) fn read(root: &Path) -> Result<Tree> {
        check_root(root)?;
        let mut paths = vec![
            (root.join(WRITER), Role::Writer),
            (find_header(root, "EventLogFormat.h")?, Role::Header),
            (find_header(root, "Constants.h")?, Role::Header),
        ];
        let optional = OPTIONAL.map(|(path, role)| (root.join(path), role));
        paths.extend(optional.into_iter().filter(|(path, _)| path.is_file()));

        let mut skipped = Vec::new();
        for (path, found) in walk(&root.join("rts")) {
            let extension = path.extension().and_then(|e| e.to_str());
            let is_c = matches!(extension, Some("c" | "h" | "cmm"));
            match found {
                Found::File if is_c && paths.iter().all(|(known, _)| *known != path) => {
                    paths.push((path, Role::Caller));
                }
                Found::File => {}
                Found::Again(note) => skipped.push(note),
                // A build may leave links to what it has since removed.
                Found::Unreadable(error) if path.is_symlink() => skipped.push(format!("{error:#}")),
                Found::Unreadable(error) => return Err(error),
            }
        }

        let mut files = Vec::new();
        for (path, role) in paths {
            let (name, text) = (display_name(&path), read_text(&path)?);
            let is_needed = !matches!(role, Role::Caller | Role::Guide);
            ensure!(!is_needed || !text.trim().is_empty(), "{name} is empty");
            files.push(Rc::new(SourceFile { name, role, text }));
        }
        Ok(Tree {
            files,
            skipped_links: skipped,
        })
    }

    /// The writer whose version is the second argument of `AC_INIT` in `configure.ac`.
    pub(super) fn writer(&self, root: &Path) -> Result<Writer> {
        const ADVICE: &str = "cannot tell the tree's version; give one, such as --writer ghc-9.6.6";
        let path = root.join("configure.ac");
        let text = read_text(&path).context(ADVICE)?;
        let is_code = |line: &&str| !line.trim_start().starts_with('#');
        let code: String = text.split_inclusive('\n').filter(is_code).collect();
        let arguments = code.split("AC_INIT(").nth(1).unwrap_or_default();
        let version = arguments.split(',').nth(1).unwrap_or_default();
        let version = version.trim().trim_matches(['[', ']']);
        let is_eden = self.files[0].text.contains("EVENT_CREATE_MACHINE");
        let family = if is_eden { "eden" } else { "ghc" };
        let writer = format!("{family}-{version}").parse().ok();
        let missing = || format!("{}: no version in AC_INIT", display_name(&path));
        writer.with_context(missing).context(ADVICE)
    }
}

/// Fails unless `root` is the top of a GHC source tree.
fn check_root(root: &Path) -> Result<()> {
    let name = display_name(root);
    let absolute = root.canonicalize();
    let absolute = absolute.with_context(|| format!("cannot read {name}"))?;
    ensure!(
        absolute.is_dir(),
        "{name} is not a folder; name the top of an unpacked GHC source tree"
    );
    match absolute.ancestors().find(|top| top.join(WRITER).is_file()) {
        Some(top) if top == absolute => Ok(()),
        Some(top) => {
            let top = display_name(top);
            bail!("{name} is inside a GHC source tree; name its top, {top}")
        }
        None => bail!("{name} is not a GHC source tree: it has no {WRITER}"),
    }
}

fn find_header(root: &Path, file: &str) -> Result<PathBuf> {
    let (name, usual) = (display_name(root), HEADER_FOLDERS[0]);
    let paths = HEADER_FOLDERS.map(|folder| root.join(folder).join(file));
    let path = paths.into_iter().find(|path| path.is_file());
    path.with_context(|| format!("{name} is not a whole GHC source tree: it has no {usual}/{file}"))
}

/// A file's text, with `\n` for every line end.
fn read_text(path: &Path) -> Result<String> {
    let name = display_name(path);
    let mut bytes = Vec::new();
    let limit = SOURCE_FILE as u64 + 1;
    File::open(path)
        .and_then(|file| as_utf8(file).take(limit).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    if bytes.len() > SOURCE_FILE {
        bail!("{name} is larger than {SOURCE_FILE} bytes");
    } else if bytes.contains(&0) {
        bail!("{name} has NUL bytes: it is compressed, damaged, or UTF-16 with no byte-order mark");
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
