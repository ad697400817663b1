//! Reading that stops at a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::diagnostic::{ensure, error};
use crate::{Result, pages};

/// Reads a file, refusing one of more than `limit` bytes before reading it. `what` names its kind.
pub fn read(path: &Path, limit: u64, what: &str) -> Result<Vec<u8>> {
    let (file, length) = open(path)?;
    read_stream(file, length, limit, what).map_err(|error| error.within(path.display()))
}

/// The text of a source file that a module names. None for a pipe or a device, which could block.
#[cfg(feature = "gpu")]
pub fn read_source(name: &str) -> Option<String> {
    let path = Some(Path::new(name)).filter(|path| path.is_file())?;
    Some(crate::text::decode(&read(path, crate::limits::SOURCE_BYTES, "source").ok()?).content)
}

/// The file and its length, which is 0 for a pipe.
pub fn open(path: &Path) -> Result<(File, u64)> {
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (length, file) = opened.map_err(|cause| error!(Io, "cannot read {}: {cause}", path.display()))?;
    Ok((file, length))
}

/// The folder that holds a file, which is never the empty path.
#[cfg(feature = "frontend")]
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

pub fn read_stream(stream: impl Read, known_length: u64, limit: u64, what: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if known_length <= limit {
        pages::reserve(&mut bytes, known_length as usize)
            .map_err(|cause| error!(Io, "cannot read it: {cause}"))?;
        stream
            .take(limit + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| error!(Io, "cannot read it: {cause}"))?;
    }
    let shown = if limit >> 30 > 0 { format!("{} GiB", limit >> 30) } else { format!("{} MiB", limit >> 20) };
    ensure!(known_length.max(bytes.len() as u64) <= limit, Limit, "past the limit of {shown} for {what}");
    Ok(bytes)
}

/// One spelling for all the paths that lead to a file, whether or not it exists yet.
#[cfg(feature = "frontend")]
pub fn identity(path: &Path) -> std::path::PathBuf {
    let in_its_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_its_folder).unwrap_or_else(|| path.to_owned())
}
