//! Writes an output whole or not at all, and never over an input.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use self::identity::{is_same_file, is_stdout};
use super::input::{display_name, is_standard_stream};
use super::interrupt::{self, Cleanup};

/// A file that takes its destination's place on [`Output::commit`], and vanishes otherwise.
pub(crate) struct Output {
    name: String,
    draft: File,
    destination: Destination,
}

enum Destination {
    /// An ordinary file. The draft lies beside it at the second path, and is renamed.
    File(PathBuf, TempPath, Cleanup),
    /// What cannot be replaced, such as a device or a FIFO. The draft is copied to it.
    Stream(PathBuf),
    Stdout,
}

impl Output {
    /// Starts to write `path`, or standard output for `-`. Refuses a path that is one of `inputs`.
    pub(crate) fn create(path: &Path, inputs: &[&Path]) -> Result<Output> {
        let is_standard = is_standard_output(path);
        let name = match is_standard {
            true => "standard output".into(),
            false => display_name(path),
        };
        ensure!(
            !inputs.iter().any(|input| is_same_file(input, path)),
            "{name} is also the input; choose another name for the output"
        );
        ensure!(
            !(is_standard && io::stdout().is_terminal()),
            "{name} is a terminal, which these bytes could upset; redirect it, or name a file"
        );
        let (draft, destination) =
            draft_for(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Output {
            name,
            draft,
            destination,
        })
    }

    /// Writes `bytes` as the whole of `path`.
    pub(crate) fn write_whole(path: &Path, inputs: &[&Path], bytes: &[u8]) -> Result<()> {
        let mut output = Output::create(path, inputs)?;
        let written = output.file().write_all(bytes);
        written.with_context(|| output.cannot_write())?;
        output.commit()
    }

    /// The draft, which can seek whatever the destination is.
    pub(crate) fn file(&mut self) -> &mut File {
        &mut self.draft
    }

    /// Whether the destination is an ordinary file, and not a stream.
    pub(crate) fn replaces_a_file(&self) -> bool {
        matches!(self.destination, Destination::File(..))
    }

    /// The context for an error in writing [`Output::file`].
    pub(crate) fn cannot_write(&self) -> String {
        format!("cannot write {}", self.name)
    }

    pub(crate) fn commit(self) -> Result<()> {
        let context = self.cannot_write();
        deliver(self.draft, self.destination).context(context)
    }
}

fn draft_for(path: &Path) -> io::Result<(File, Destination)> {
    if is_standard_output(path) {
        return Ok((tempfile::tempfile()?, Destination::Stdout));
    }
    let existing = fs::metadata(path).ok();
    // Replace the file that a symbolic link leads to, not the link.
    let replaceable = match &existing {
        None => Some(std::path::absolute(through_links(path)?)?),
        Some(metadata) if metadata.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        // This fails for a file that is still open but was deleted, as in `/dev/fd/3`.
        Some(metadata) => fs::canonicalize(path).ok().filter(|_| metadata.is_file()),
    };
    let Some(path_to_replace) = replaceable else {
        return Ok((tempfile::tempfile()?, Destination::Stream(path.into())));
    };
    let folder = path_to_replace.parent().unwrap_or(Path::new("."));
    let ((draft, draft_path), cleanup) = interrupt::make_undoable(|| {
        // `tempfile` itself would make a file that only its owner can read.
        let file = tempfile::Builder::new()
            .prefix(".evlog-")
            .make_in(folder, |draft| File::create_new(draft))?;
        let draft = file.path().to_owned();
        Ok((file.into_parts(), move || drop(fs::remove_file(draft))))
    })?;
    if let Some(metadata) = existing {
        draft.set_permissions(metadata.permissions())?;
    }
    let destination = Destination::File(path_to_replace, draft_path, cleanup);
    Ok((draft, destination))
}

fn deliver(mut draft: File, destination: Destination) -> io::Result<()> {
    draft.rewind()?;
    match destination {
        Destination::File(path, draft_path, _cleanup) => Ok(draft_path.persist(path)?),
        Destination::Stdout => {
            io::copy(&mut draft, &mut io::stdout().lock())?;
            io::stdout().flush()
        }
        Destination::Stream(path) => {
            let mut out = OpenOptions::new().write(true).truncate(true).open(path)?;
            match io::copy(&mut draft, &mut out) {
                // Only the reader of standard output may stop early without an error.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                    Err(io::Error::other("its reader stopped before the end"))
                }
                result => result.map(drop),
            }
        }
    }
}

/// Where a chain of symbolic links ends, whether or not a file is there.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    const LONGEST_CHAIN: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..LONGEST_CHAIN {
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(Path::new("")).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links go round in a circle"))
}

/// Whether `path` is `-`, or another name of standard output, such as `/dev/stdout`.
pub(crate) fn is_standard_output(path: &Path) -> bool {
    is_standard_stream(path) || is_stdout(path)
}

/// Compares files by identity, so that links and redirected standard streams are seen through.
#[cfg(unix)]
mod identity {
    use std::fs::{self, File, Metadata};
    use std::io::{self, IsTerminal};
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    use std::path::Path;

    use crate::io::input::is_standard_stream;

    pub(super) fn is_same_file(input: &Path, output: &Path) -> bool {
        let input = metadata(input, io::stdin()).filter(Metadata::is_file);
        are_one(input, metadata(output, io::stdout()))
    }

    pub(super) fn is_stdout(path: &Path) -> bool {
        // Any number of things may be sent to /dev/null.
        let can_clash =
            |named: &Metadata| !named.file_type().is_char_device() || io::stdout().is_terminal();
        let named = fs::metadata(path).ok().filter(can_clash);
        are_one(named, metadata(Path::new("-"), io::stdout()))
    }

    /// The metadata of `path`, or of `stream` for `-`.
    fn metadata(path: &Path, stream: impl AsFd) -> Option<Metadata> {
        if !is_standard_stream(path) {
            return fs::metadata(path).ok();
        }
        let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        file.metadata().ok()
    }

    fn are_one(a: Option<Metadata>, b: Option<Metadata>) -> bool {
        a.zip(b)
            .is_some_and(|(a, b)| (a.dev(), a.ino()) == (b.dev(), b.ino()))
    }
}

#[cfg(not(unix))]
mod identity {
    use std::fs::canonicalize;
    use std::path::Path;

    pub(super) fn is_same_file(input: &Path, output: &Path) -> bool {
        matches!((canonicalize(input), canonicalize(output)), (Ok(a), Ok(b)) if a == b)
    }

    pub(super) fn is_stdout(_: &Path) -> bool {
        false
    }
}
