//! A temporary folder that an interrupt does not leave behind.

use std::path::Path;
use std::{env, fs, io};

use tempfile::TempDir;

use super::interrupt::{self, Cleanup};

/// A folder that is removed when this is dropped.
pub(crate) struct Scratch {
    folder: TempDir,
    _cleanup: Cleanup,
}

impl Scratch {
    pub(crate) fn new() -> io::Result<Scratch> {
        Scratch::within(&env::temp_dir())
    }

    pub(crate) fn within(parent: &Path) -> io::Result<Scratch> {
        let (folder, _cleanup) = interrupt::make_undoable(|| {
            let folder = TempDir::with_prefix_in("evlog-", parent)?;
            let path = folder.path().to_owned();
            Ok((folder, move || drop(fs::remove_dir_all(path))))
        })?;
        Ok(Scratch { folder, _cleanup })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}
