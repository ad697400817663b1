//! Finds test files, on disk or in the binary.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::directives::Syntax;
use super::{Test, file};
use crate::diagnostic::{ensure, error};
use crate::leftovers::{Leftovers, Listed};
use crate::run::capture::folder::{MANIFEST, is_a_capture};
use crate::{Diagnostic, Result, files, frontend};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders/suite");

#[derive(Clone)]
pub struct Found {
    /// What reports call it.
    pub name: String,
    pub path: PathBuf,
    /// Whether it is a test only if it has a directive: in a folder, it may be an include.
    pub is_optional: bool,
}

impl Found {
    fn new(path: PathBuf, is_optional: bool) -> Self {
        Self { name: path.display().to_string(), path, is_optional }
    }

    /// One that draws a warning is left for [`read_all`] to judge, so that the warning is shown.
    fn may_be_a_test(&self) -> bool {
        if !self.is_optional {
            return true;
        }
        let contents = file::read(self.clone(), false);
        contents.has_directives || !contents.warnings.is_empty()
    }
}

/// The conformance suite, in a folder that lasts as long as the result.
pub fn unpack_built_in(leftovers: &Leftovers) -> Result<(TempDir, Listed)> {
    let unpack = || tempfile::tempdir().and_then(|folder| BUILT_IN.extract(folder.path()).map(|()| folder));
    let unpacked = leftovers.path(unpack);
    unpacked.map_err(|cause| error!(Io, "cannot unpack the built-in suite: {cause}"))
}

/// The files named, and the tests in the folders named, at any depth and in the order of their names.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        match path.metadata().map_err(|cause| error!(Io, "cannot read {}: {cause}", path.display()))?.is_dir()
        {
            true => collect(path, &mut files)?,
            false => files.push(Found::new(path.clone(), false)),
        }
        ensure!(
            files[before..].iter().any(Found::may_be_a_test),
            Usage,
            "there is no test in {}",
            path.display()
        );
    }
    // A file that two of the paths lead to is one test.
    let mut seen = HashSet::new();
    files.retain(|found| seen.insert(files::identity(&found.path)));
    Ok(files)
}

/// The files' tests, and the warnings about them. A shader with no directive is no test if a
/// test runs it.
pub fn read_all(found: Vec<Found>, may_be_bare: bool) -> (Vec<Test>, Vec<Diagnostic>) {
    let read = |one: Found| (one.is_optional, files::identity(&one.path), file::read(one, may_be_bare));
    let files: Vec<_> = found.into_iter().map(read).collect();
    let with_directives = files.iter().map(|(.., contents)| contents).filter(|one| one.has_directives);
    let inputs = with_directives.flat_map(|one| &one.tests).flat_map(Test::inputs);
    let shaders: HashSet<PathBuf> = inputs.map(|path| files::identity(&path)).collect();

    let (mut tests, mut warnings) = (Vec::new(), Vec::new());
    for (is_optional, identity, contents) in files {
        let is_a_failed_script = Syntax::of(&identity) == Syntax::Script && !contents.warnings.is_empty();
        if contents.has_directives || is_a_failed_script || !(is_optional || shaders.contains(&identity)) {
            tests.extend(contents.tests);
        }
        warnings.extend(contents.warnings);
    }
    (tests, warnings)
}

/// As [`discover`], with names that leave out the folder.
pub fn discover_under(folder: &Path) -> Result<Vec<Found>> {
    let relative = |found: Found| Found {
        name: found.path.strip_prefix(folder).unwrap_or(&found.path).display().to_string(),
        ..found
    };
    Ok(discover(&[folder.to_owned()])?.into_iter().map(relative).collect())
}

/// Hidden entries are passed over, and links to folders, which could lead in a circle.
fn collect(folder: &Path, files: &mut Vec<Found>) -> Result<()> {
    let is_hidden = |entry: &DirEntry| entry.file_name().to_string_lossy().starts_with('.');
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
        let entry = entry.map_err(|cause| error!(Io, "cannot list the tests: {cause}"))?;
        if entry.path().is_dir() && is_a_capture(entry.path()) {
            let (name, path) = (entry.path().display().to_string(), entry.path().join(MANIFEST));
            files.push(Found { name, path, is_optional: false });
        }
        let is_shader = frontend::is_shader_source(entry.path());
        let may_be_a_test = frontend::is_glsl(entry.path()) || Syntax::of(entry.path()) == Syntax::Script;
        if entry.depth() > 0 && !entry.file_type().is_dir() && (is_shader || may_be_a_test) {
            files.push(Found::new(entry.into_path(), !is_shader));
        }
    }
    Ok(())
}
