//! Writes an output whole or not at all, and never over an input.

use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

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
    Spooled {
        file: File,
        destination: Option<PathBuf>,
    },
}

impl Output {
    /// Starts to write `path`, or standard output for `-`. Refuses a path that is one of `inputs`.
    pub(crate) fn create(path: &Path, inputs: &[&Path]) -> Result<Output> {
        let name = if is_standard_stream(path) {
            "standard output".into()
        } else {
            display_name(path)
        };
        if inputs.iter().any(|input| is_same_file(input, path)) {
            bail!("{name} is also the input; choose another name for the output");
        }
        if is_standard_stream(path) && io::stdout().is_terminal() {
            bail!(
                "{name} is a terminal, which these bytes could upset; redirect it, or name a file"
            );
        }
        let draft = Draft::new(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Output { name, draft })
    }

    /// Writes `bytes` as the whole of `path`.
    pub(crate) fn write_whole(path: &Path, inputs: &[&Path], bytes: &[u8]) -> Result<()> {
        let mut output = Output::create(path, inputs)?;
        output
            .file()
            .write_all(bytes)
            .with_context(|| output.cannot_write())?;
        output.commit()
    }

    /// The draft, which can seek whatever the destination is.
    pub(crate) fn file(&mut self) -> &mut File {
        match &mut self.draft {
            Draft::Beside { file, .. } => file.as_file_mut(),
            Draft::Spooled { file, .. } => file,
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
        if is_standard_stream(path) {
            return Ok(Draft::Spooled {
                file: tempfile::tempfile()?,
                destination: None,
            });
        }
        let existing = fs::metadata(path).ok();
        match &existing {
            Some(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(metadata) if !metadata.is_file() => {
                let destination = Some(path.to_owned());
                return Ok(Draft::Spooled {
                    file: tempfile::tempfile()?,
                    destination,
                });
            }
            _ => {}
        }
        // Replace the file that a symbolic link leads to, not the link.
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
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
            } => file
                .persist(destination)
                .map(drop)
                .map_err(|failure| failure.error),
            Draft::Spooled {
                mut file,
                destination,
            } => {
                file.rewind()?;
                let mut sink: Box<dyn Write> = match destination {
                    Some(path) => Box::new(OpenOptions::new().write(true).open(path)?),
                    None => Box::new(io::stdout().lock()),
                };
                io::copy(&mut file, &mut sink)?;
                sink.flush()
            }
        }
    }
}

/// Compares identities, so that links and redirected standard streams are seen through.
#[cfg(unix)]
fn is_same_file(input: &Path, output: &Path) -> bool {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::fs::MetadataExt;

    let identity = |path: &Path, stream: BorrowedFd<'_>| {
        let metadata = if is_standard_stream(path) {
            File::from(stream.try_clone_to_owned().ok()?)
                .metadata()
                .ok()?
        } else {
            fs::metadata(path).ok()?
        };
        metadata.is_file().then(|| (metadata.dev(), metadata.ino()))
    };
    let input = identity(input, io::stdin().as_fd());
    input.is_some() && input == identity(output, io::stdout().as_fd())
}

#[cfg(not(unix))]
fn is_same_file(input: &Path, output: &Path) -> bool {
    matches!((fs::canonicalize(input), fs::canonicalize(output)), (Ok(a), Ok(b)) if a == b)
}
