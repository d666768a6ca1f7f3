//! Finds the files in a folder, through symbolic links.
//!
//! `walkdir` stops only at a link to an ancestor, so folders that link to each other take it
//! exponential time. Here each folder is searched once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Error;

use super::input::display_name;

pub(crate) enum Found {
    File,
    /// A folder that was searched under another name, with a sentence that says so.
    Again(String),
    /// A broken link, or a folder that cannot be searched.
    Unreadable(Error),
}

/// What lies under `root`, in order of name, except hidden and special files.
pub(crate) fn walk(root: &Path) -> Vec<(PathBuf, Found)> {
    let (mut found, mut pending) = (Vec::new(), vec![root.to_owned()]);
    let mut searched = HashMap::new();
    while let Some(path) = pending.pop() {
        let what = visit(&path, &mut searched, &mut pending).unwrap_or_else(|error| {
            let is_link = path.is_symlink();
            let verb = if is_link { "follow" } else { "search" };
            let context = format!("cannot {verb} {}", display_name(&path));
            Some(Found::Unreadable(Error::new(error).context(context)))
        });
        found.extend(what.map(|what| (path, what)));
    }
    found
}

fn visit(
    path: &Path,
    searched: &mut HashMap<PathBuf, PathBuf>,
    pending: &mut Vec<PathBuf>,
) -> io::Result<Option<Found>> {
    let metadata = path.metadata()?;
    if !metadata.is_dir() {
        return Ok(metadata.is_file().then_some(Found::File));
    }
    let first = searched.entry(path.canonicalize()?).or_insert(path.into());
    if first != path {
        let (again, first) = (display_name(path), display_name(first));
        let sentence = format!("{again} is the same folder as {first}, and is searched once");
        return Ok(Some(Found::Again(sentence)));
    }
    let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    pending.extend(names.iter().rev().map(|name| path.join(name)));
    Ok(None)
}
