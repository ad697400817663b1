//! NumPy's `.npz` files: zip archives that hold an `.npy` file for each key.

use std::io::Cursor;

use zip::ZipArchive;

use super::grid::Grid;
use super::npy;
use super::path::last_name;
use crate::diagnostic::error;
use crate::{Error, Result, files, limits};

const SUFFIX: &str = ".npy";

fn damaged(cause: zip::result::ZipError) -> Error {
    error!(Malformed, "not a whole .npz file: {cause}")
}

fn open(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>> {
    ZipArchive::new(Cursor::new(bytes)).map_err(damaged)
}

pub fn keys(bytes: &[u8]) -> Result<Vec<String>> {
    let archive = open(bytes)?;
    let names = archive.file_names().filter_map(|name| Some(name.ok()?.strip_suffix(SUFFIX)?.to_owned()));
    Ok(names.collect())
}

/// The array for a place: the one that has its name, or the last part of it, or else the only one.
pub fn read_for(bytes: &[u8], path: &str) -> Result<Grid> {
    let keys = keys(bytes)?;
    let name = last_name(path);
    let exact = [path, name].into_iter().find_map(|wanted| keys.iter().find(|key| *key == wanted));
    let in_any_case = || keys.iter().find(|key| key.eq_ignore_ascii_case(name));
    let only = keys.first().filter(|_| keys.len() == 1);
    let missing = || {
        error!(Usage, "the archive has no array `{name}`")
            .help(format!("write @FILE.npz:KEY, with one of: {}", keys.join(", ").escape_debug()))
    };
    read(bytes, exact.or_else(in_any_case).or(only).ok_or_else(missing)?)
}

pub fn read(bytes: &[u8], key: &str) -> Result<Grid> {
    let mut archive = open(bytes)?;
    let Some(index) = archive.index_for_name(&format!("{key}{SUFFIX}")) else {
        return Err(error!(Usage, "the archive has no array `{key}`").suggest(key, keys(bytes)?));
    };
    let entry = archive.by_index(index).map_err(damaged)?;
    let size = entry.size();
    let unpacked = files::read_stream(entry, size, limits::DATA_FILE_BYTES, "a data file");
    unpacked
        .and_then(|bytes| npy::read(bytes.into()))
        .map_err(|error| error.within(format_args!("the array `{key}`")))
}
