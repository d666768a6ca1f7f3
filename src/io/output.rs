//! Writes an output whole or not at all, and never over an input.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use self::identity::{is_same_file, is_stdout};
use super::input::{display_name, is_standard_stream};
use super::interrupt::{self, Cleanup};

/// A file that takes its destination's place on [`Output::commit`], and vanishes otherwise.
pub(crate) struct Output {
    name: String,
    draft: Draft,
}

enum Draft {
    /// Lies beside the destination, to be renamed.
    Beside {
        file: NamedTempFile,
        destination: PathBuf,
        _cleanup: Cleanup,
    },
    /// To be copied to what cannot be replaced: a device, a FIFO, or standard output for `None`.
    Copied(File, Option<PathBuf>),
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
        let draft = Draft::new(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Output { name, draft })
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
        match &mut self.draft {
            Draft::Beside { file, .. } => file.as_file_mut(),
            Draft::Copied(file, _) => file,
        }
    }

    /// Whether the destination is an ordinary file, and not a stream.
    pub(crate) fn replaces_a_file(&self) -> bool {
        matches!(self.draft, Draft::Beside { .. })
    }

    /// The context for an error in writing [`Output::file`].
    pub(crate) fn cannot_write(&self) -> String {
        format!("cannot write {}", self.name)
    }

    pub(crate) fn commit(self) -> Result<()> {
        let context = self.cannot_write();
        self.draft.commit().context(context)
    }
}

impl Draft {
    fn new(path: &Path) -> io::Result<Draft> {
        if is_standard_output(path) {
            return Ok(Draft::Copied(tempfile::tempfile()?, None));
        }
        let existing = fs::metadata(path).ok();
        // Replace the file that a symbolic link leads to, not the link.
        let replaceable = match &existing {
            None => Some(std::path::absolute(through_links(path)?)?),
            Some(metadata) if metadata.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            // An open file that has lost its name has no such path.
            Some(metadata) => fs::canonicalize(path).ok().filter(|_| metadata.is_file()),
        };
        let Some(destination) = replaceable else {
            return Ok(Draft::Copied(tempfile::tempfile()?, Some(path.into())));
        };
        let folder = destination.parent().unwrap_or(Path::new("."));
        let (file, _cleanup) = interrupt::make_undoable(|| {
            // Opened by hand, so that the permissions are those of an ordinary new file.
            let mut options = OpenOptions::new();
            options.read(true).write(true).create_new(true);
            let file = tempfile::Builder::new()
                .prefix(".evlog-")
                .make_in(folder, |draft| options.open(draft))?;
            let draft = file.path().to_owned();
            Ok((file, move || drop(fs::remove_file(draft))))
        })?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Draft::Beside {
            file,
            destination,
            _cleanup,
        })
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Draft::Beside {
                file,
                destination,
                _cleanup,
            } => drop(file.persist(destination)?),
            Draft::Copied(mut file, None) => {
                file.rewind()?;
                io::copy(&mut file, &mut io::stdout().lock())?;
                io::stdout().flush()?;
            }
            Draft::Copied(mut file, Some(path)) => {
                file.rewind()?;
                let mut out = OpenOptions::new().write(true).truncate(true).open(path)?;
                // Only the reader of standard output may stop early.
                io::copy(&mut file, &mut out).map_err(|error| match error.kind() {
                    ErrorKind::BrokenPipe => io::Error::other("its reader stopped before the end"),
                    _ => error,
                })?;
            }
        }
        Ok(())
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
