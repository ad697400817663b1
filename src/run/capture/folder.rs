//! Reads and writes a capture's folder, which is flat: `capture.json`, and the plain files that it names.

use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_128;

use super::check::check;
use super::manifest::{CapturedResource, Manifest, StoredBytes, VERSION};
use super::packing;
use crate::diagnostic::{ensure, error};
use crate::{Error, Result, files, limits, text};

pub const MANIFEST: &str = "capture.json";
/// Keeps git from changing the line ends of any file. Nothing reads it.
const GIT_ATTRIBUTES: (&str, &str) = (".gitattributes", "* -text\n");

/// With the bytes of every file.
pub fn read(folder: &Path) -> Result<Manifest> {
    let mut manifest = read_manifest(folder)?;
    let mut known: FxHashMap<String, Bytes> = FxHashMap::default();
    for (_, StoredBytes { file, size, bytes, .. }) in manifest.files_mut() {
        let path = plain_file(folder, file)?;
        let (_, length) = files::open(&path)?;
        ensure!(
            length == *size,
            Malformed,
            "{} has {length} bytes, but {MANIFEST} says {size}",
            path.display()
        );
        *bytes = match known.entry(file.clone()) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                entry.insert(files::read(&path, limits::RESOURCE_BYTES + 1, "a resource")?.into()).clone()
            }
        };
        ensure!(bytes.len() as u64 == *size, Io, "{} changed while it was read", path.display());
    }
    for CapturedResource { contents, result, .. } in &mut manifest.resources {
        let mut before = Bytes::new();
        for stored in [contents, result].into_iter().flatten() {
            if let Some(size) = stored.unpacked.take() {
                let unpacked = packing::unpack(&stored.bytes, size, &before);
                stored.bytes = unpacked.map_err(|error| error.within(folder.join(&stored.file).display()))?;
            }
            before = stored.bytes.clone();
        }
    }
    Ok(manifest)
}

/// With no file's bytes.
pub fn read_manifest(folder: &Path) -> Result<Manifest> {
    #[derive(serde::Deserialize)]
    struct Head {
        version: u32,
    }
    if folder.is_dir() && folder.join(MANIFEST).symlink_metadata().is_err() {
        return Err(error!(Usage, "{} is a folder, but no capture: it has no {MANIFEST}", folder.display())
            .help("the captures of a program are in a folder for each command; name one of those"));
    }
    let path = plain_file(folder, MANIFEST)?;
    let json = text::decode(&files::read(&path, limits::MANIFEST_BYTES, "a capture's manifest")?).content;
    let parse = || {
        let damaged = |cause: serde_json::Error| error!(Malformed, "{cause}");
        let Head { version } = serde_json::from_str(&json).map_err(damaged)?;
        if !(1..=VERSION).contains(&version) {
            return Err(error!(
                Malformed,
                "its version is {version}, and this release reads versions 1 to {VERSION}"
            )
            .help("open it with the vkprintf that wrote it, or a newer one"));
        }
        let manifest: Manifest = serde_json::from_str(&json).map_err(damaged)?;
        check(&manifest).map(|()| manifest)
    };
    parse().map_err(|error| error.within(path.display()))
}

/// Whether a folder is meant for a capture, however damaged: it has a capture's first module, or a sound
/// manifest. Another program's `capture.json` makes it none.
#[cfg(feature = "cli")]
pub fn is_a_capture(folder: &Path) -> bool {
    let has_module = ["compute", "vertex", "fragment"]
        .iter()
        .any(|stage| folder.join(format!("pass-0-{stage}.spv")).exists());
    has_module || read_manifest(folder).is_ok()
}

/// The manifest and all that it names. None of a folder that holds no sound capture.
pub fn files_of(folder: &Path) -> Vec<PathBuf> {
    let Ok(mut manifest) = read_manifest(folder) else { return Vec::new() };
    let names = manifest.files_mut().into_iter().map(|(_, stored)| stored.file.as_str());
    names.chain([MANIFEST, GIT_ATTRIBUTES.0]).map(|name| folder.join(name)).collect()
}

/// Fails unless the name is that of a regular file in the folder itself.
fn plain_file(folder: &Path, name: &str) -> Result<PathBuf> {
    let (path, shown) = (folder.join(name), folder.display());
    let is_plain = Path::new(name).file_name() == Some(OsStr::new(name));
    ensure!(
        is_plain,
        Malformed,
        "{shown}: {MANIFEST} names `{name}`, which is no file of the capture's own folder"
    );
    let kind =
        path.symlink_metadata().map_err(|cause| error!(Io, "cannot read {}: {cause}", path.display()))?;
    ensure!(
        kind.is_file(),
        Malformed,
        "{} is a link or a special file, which a capture may not hold",
        path.display()
    );
    Ok(path)
}

fn pack(CapturedResource { contents, result, .. }: &mut CapturedResource) -> io::Result<()> {
    let mut before = Bytes::new();
    for stored in [contents, result].into_iter().flatten() {
        let plain = stored.bytes.clone();
        if let Some(packed) = packing::pack(&plain, &before)? {
            (stored.unpacked, stored.bytes) = (Some(plain.len() as u64), packed.into());
        }
        before = plain;
    }
    Ok(())
}

/// A folder that a capture may take the place of.
pub struct Destination {
    /// Through any symbolic link, so that the link stays one.
    path: PathBuf,
    shown: String,
}

impl Destination {
    /// Fails if a capture would overwrite anything but a capture.
    pub fn new(folder: &Path) -> Result<Self> {
        let path = folder.canonicalize().or_else(|_| std::path::absolute(folder));
        let shown = folder.display().to_string();
        let path = path.map_err(|cause| error!(Io, "cannot write a capture to `{shown}`: {cause}"))?;
        let destination = Self { path, shown };
        destination.check_is_free()?;
        if std::env::current_dir().is_ok_and(|current| current.starts_with(&destination.path)) {
            return Err(error!(
                Usage,
                "a capture takes the place of its whole folder, and {} is the current one", destination.shown
            )
            .help("run the command from outside it, or name a folder inside it"));
        }
        Ok(destination)
    }

    #[cfg(feature = "cli")]
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn cannot_write(&self) -> impl Fn(io::Error) -> Error {
        |cause| error!(Io, "cannot write a capture to {}: {cause}", self.shown)
    }

    fn check_is_free(&self) -> Result<()> {
        let entries = match fs::read_dir(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            entries => entries.map_err(self.cannot_write())?,
        };
        let own: FxHashSet<PathBuf> = files_of(&self.path).into_iter().collect();
        for entry in entries {
            let entry = entry.map_err(self.cannot_write())?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if !own.contains(&entry.path()) || !entry.file_type().is_ok_and(|kind| kind.is_file()) {
                return Err(error!(Usage, "{} holds `{name}`, which is no part of a capture", self.shown)
                    .help("name a folder that is new, is empty, or holds only a capture"));
            }
        }
        Ok(())
    }

    /// Beside the destination, so that a rename can put what it holds in place.
    pub fn make_staging(&self) -> io::Result<TempDir> {
        let parent = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(parent)?;
        tempfile::Builder::new().prefix(".vkprintf").tempdir_in(parent)
    }

    /// Equal bytes are written once.
    pub fn fill(&self, staging: &Path, manifest: &Manifest) -> Result<()> {
        let (mut manifest, folder) = (manifest.clone(), staging.join("new"));
        let mut write = || {
            fs::create_dir(&folder)?;
            fs::write(folder.join(GIT_ATTRIBUTES.0), GIT_ATTRIBUTES.1)?;
            let mut written: FxHashMap<u128, String> = FxHashMap::default();
            // A run's own files are what its user gave it, and stay plain.
            let is_of_a_program = manifest.command.is_some();
            manifest.resources.iter_mut().filter(|_| is_of_a_program).try_for_each(pack)?;
            for (name, StoredBytes { file, size, bytes, unpacked }) in manifest.files_mut() {
                let name = if unpacked.is_some() { name + ".lz4" } else { name };
                (*file, *size) =
                    (written.entry(xxh3_128(bytes)).or_insert(name.clone()).clone(), bytes.len() as u64);
                if *file == name {
                    fs::write(folder.join(name), bytes)?;
                }
            }
            fs::write(folder.join(MANIFEST), serde_json::to_string_pretty(&manifest)? + "\n")
        };
        write().map_err(self.cannot_write())?;
        // What could not be opened again must not pass for a capture.
        check(&manifest)
            .map_err(|error| error.within(format_args!("cannot write a capture to {}", self.shown)))
    }

    /// Puts what [`Self::fill`] wrote in place. An earlier capture goes into the staging folder.
    pub fn commit(&self, staging: &Path) -> Result<()> {
        self.check_is_free()?;
        let (new, old) = (staging.join("new"), staging.join("old"));
        if let Ok(existing) = self.path.metadata() {
            fs::set_permissions(&new, existing.permissions()).map_err(self.cannot_write())?;
            fs::rename(&self.path, &old).map_err(self.cannot_write())?;
        }
        fs::rename(new, &self.path)
            .inspect_err(|_| _ = fs::rename(old, &self.path))
            .map_err(self.cannot_write())
    }
}
