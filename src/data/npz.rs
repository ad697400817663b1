//! NumPy's `.npz` files: zip archives that hold an `.npy` file for each key.

use std::io::Cursor;

use bytes::Bytes;
use zip::ZipArchive;

use super::deferred::{Deferred, LEAST_BYTES, Source};
use super::npy;
use super::path::last_name;
use super::value::Form;
use crate::diagnostic::error;
use crate::{Error, Result, files, limits};

const SUFFIX: &str = ".npy";

fn damaged(cause: zip::result::ZipError) -> Error {
    error!(Malformed, "not a whole .npz file: {cause}")
}

fn archive(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>> {
    ZipArchive::new(Cursor::new(bytes)).map_err(damaged)
}

/// `part` is what follows the file's name: a key, and after another colon what an `.npy` file takes.
pub fn open(bytes: Bytes, part: Option<&str>) -> Result<Form> {
    let keys = keys(&bytes)?;
    let Some(part) = part else { return Ok(Form::Archive(bytes)) };
    match part.split_once(':').filter(|_| !keys.iter().any(|key| key == part)) {
        Some((key, columns)) => read(&bytes, key, Some(columns)),
        None => read(&bytes, part, None),
    }
}

fn keys(bytes: &[u8]) -> Result<Vec<String>> {
    let archive = archive(bytes)?;
    let names = archive.file_names().filter_map(|name| Some(name.ok()?.strip_suffix(SUFFIX)?.to_owned()));
    Ok(names.collect())
}

/// The array for a place: the one that has its name, or the last part of it, or else the only one.
pub fn read_for(bytes: &Bytes, path: &str) -> Result<Form> {
    let keys = keys(bytes)?;
    let name = last_name(path);
    let exact = [path, name].into_iter().find_map(|wanted| keys.iter().find(|key| *key == wanted));
    let in_any_case = || keys.iter().find(|key| key.eq_ignore_ascii_case(name));
    let only = keys.first().filter(|_| keys.len() == 1);
    let missing = || {
        error!(Usage, "the archive has no array `{name}`")
            .help(format!("write @FILE.npz:KEY, with one of: {}", keys.join(", ").escape_debug()))
    };
    read(bytes, exact.or_else(in_any_case).or(only).ok_or_else(missing)?, None)
}

fn read(bytes: &Bytes, key: &str, part: Option<&str>) -> Result<Form> {
    let mut archive = archive(bytes)?;
    let Some(index) = archive.index_for_name(&format!("{key}{SUFFIX}")) else {
        let keys = keys(bytes)?.into_iter().map(|key| key.escape_debug().to_string());
        return Err(error!(Usage, "the archive has no array `{}`", key.escape_debug()).suggest(key, keys));
    };
    let entry = archive.by_index(index).map_err(damaged)?;
    let is_large = (LEAST_BYTES..=limits::DATA_FILE_BYTES).contains(&entry.size());
    let Some(amount) = is_large.then(|| npy::amount(entry, part)).flatten() else {
        return unpack(bytes, key, part);
    };
    let source = Source::Entry { archive: bytes.clone(), key: key.to_owned(), part: part.map(str::to_owned) };
    Ok(Form::Deferred(Deferred::new(amount, source)))
}

pub fn unpack(bytes: &[u8], key: &str, part: Option<&str>) -> Result<Form> {
    let mut archive = archive(bytes)?;
    let entry = archive.by_name(&format!("{key}{SUFFIX}")).map_err(damaged)?;
    let size = entry.size();
    let unpacked = files::read_stream(entry, size, limits::DATA_FILE_BYTES, "a data file");
    unpacked
        .and_then(|bytes| npy::read(bytes.into(), part))
        .map_err(|error| error.within(format_args!("the array `{}`", key.escape_debug())))
}
