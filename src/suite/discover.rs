//! Finds test files, on disk or in the binary.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{ensure, error};
use crate::leftovers::{Leftovers, Listed};
use crate::{Result, frontend};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders/suite");

pub struct Found {
    /// What reports call it.
    pub name: String,
    pub path: PathBuf,
}

/// The conformance suite, in a folder that lasts as long as the result.
pub fn unpack_built_in(leftovers: &Leftovers) -> Result<(TempDir, Listed)> {
    let unpack = || tempfile::tempdir().and_then(|folder| BUILT_IN.extract(folder.path()).map(|()| folder));
    let unpacked = leftovers.path(unpack);
    unpacked.map_err(|cause| error!(Io, "cannot unpack the built-in suite: {cause}"))
}

/// The files named, and the shaders in the folders named, at any depth and in the order of their names.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        match path.metadata().map_err(|cause| error!(Io, "cannot read {}: {cause}", path.display()))?.is_dir()
        {
            true => collect(path, &mut files)?,
            false => files.push(path.clone()),
        }
        ensure!(files.len() > before, Usage, "there is no test in {}", path.display());
    }
    // A file that two of the paths lead to is one test.
    let mut seen = std::collections::HashSet::new();
    files.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(files.into_iter().map(|path| Found { name: path.display().to_string(), path }).collect())
}

/// As [`discover`], with names that leave out the folder.
pub fn discover_under(folder: &Path) -> Result<Vec<Found>> {
    let relative = |Found { path, .. }| Found {
        name: path.strip_prefix(folder).unwrap_or(&path).display().to_string(),
        path,
    };
    Ok(discover(&[folder.to_owned()])?.into_iter().map(relative).collect())
}

/// Hidden entries are passed over, and links to folders, which could lead in a circle.
fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let is_hidden = |entry: &DirEntry| entry.file_name().to_string_lossy().starts_with('.');
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(|cause| error!(Io, "cannot list the tests: {cause}"))?;
        if !entry.file_type().is_dir() && frontend::is_shader_source(entry.path()) {
            files.push(entry.into_path());
        }
    }
    Ok(())
}
