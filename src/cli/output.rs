//! Standard output, and files that are written whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::NamedTempFile;

use super::stop::LEFTOVERS;
use crate::files;
use crate::leftovers::Listed;

/// Standard output with no buffer: callers write large pieces, and line buffering would search each one.
pub fn stdout() -> Box<dyn Write + Send> {
    #[cfg(unix)]
    if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned() {
        return Box::new(File::from(descriptor));
    }
    Box::new(io::stdout())
}

/// The result of writing to standard output. A reader that has had enough, as `head` has, is no failure.
pub fn unless_closed(written: io::Result<()>) -> anyhow::Result<()> {
    ignoring_closed_pipe(written).context("cannot write to standard output")
}

fn ignoring_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub fn print(bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut out = stdout();
    unless_closed(out.write_all(bytes.as_ref()).and_then(|()| out.flush()))
}

/// Whether a path stands for a device, a pipe or an open descriptor, which is added to and never replaced.
pub fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with("/dev/shm")
        || path.metadata().is_ok_and(|existing| !existing.is_file())
}

/// A file that takes its place only when it is complete.
pub struct Pending {
    path: PathBuf,
    /// None for a device or a pipe, which is written as it is.
    temporary: Option<(NamedTempFile, Listed)>,
}

impl Pending {
    /// Fails as early as can be if the file could not be written. Dropping it leaves nothing behind.
    pub fn new(path: &Path) -> anyhow::Result<Self> {
        let begin = || -> io::Result<Self> {
            let existing = path.metadata().ok();
            if existing.as_ref().is_some_and(|existing| existing.is_dir()) {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            if is_stream(path) {
                return Ok(Self { path: path.to_owned(), temporary: None });
            }
            // Through a symbolic link, so that the link stays one.
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = path.parent().unwrap_or(Path::new("."));
            folder.metadata()?;
            let create = || {
                tempfile::Builder::new().prefix(".vkprintf").make_in(folder, |path| File::create_new(path))
            };
            let temporary = LEFTOVERS.path(create)?;
            if let Some(existing) = existing {
                temporary.0.as_file().set_permissions(existing.permissions())?;
            }
            Ok(Self { path, temporary: Some(temporary) })
        };
        begin().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn fill(self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> anyhow::Result<Self> {
        let file = self.temporary.as_ref().map_or_else(
            || File::options().append(true).open(&self.path),
            |(temporary, _)| temporary.as_file().try_clone(),
        );
        let written = file.map(BufWriter::new).and_then(|mut out| write(&mut out).and_then(|()| out.flush()));
        ignoring_closed_pipe(written).with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(self)
    }

    pub fn commit(self) -> anyhow::Result<()> {
        let placed = self
            .temporary
            .map(|(temporary, _listed)| temporary.persist(&self.path).map_err(|failure| failure.error))
            .transpose();
        placed.map(drop).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> anyhow::Result<()> {
    Pending::new(path)?.fill(write)?.commit()
}

/// Fails, before any work is done, if an output cannot be written or would replace an input or another
/// output. Each output comes with its flag.
pub fn check_files(
    outputs: &[(&str, &Path)],
    inputs: impl IntoIterator<Item = PathBuf>,
) -> anyhow::Result<()> {
    let mut taken: Vec<(&str, &Path, PathBuf)> = Vec::new();
    for &(flag, path) in outputs {
        // A device or a pipe can take any number of outputs.
        if Pending::new(path)?.temporary.is_none() {
            continue;
        }
        let identity = files::identity(path);
        if let Some((other, ..)) = taken.iter().find(|(.., earlier)| *earlier == identity) {
            bail!("{other} and {flag} would both write {}; give each a file of its own", path.display());
        }
        taken.push((flag, path, identity));
    }
    for input in inputs.into_iter().take_while(|_| !taken.is_empty()).map(|input| files::identity(&input)) {
        if let Some((flag, path, _)) = taken.iter().find(|(.., output)| *output == input) {
            bail!("{flag} would overwrite {}, which is an input; name another file", path.display());
        }
    }
    Ok(())
}
