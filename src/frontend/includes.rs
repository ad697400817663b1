//! Finds and reads included files, within the limits on depth and total size.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Source;
use crate::diagnostic::ensure;
use crate::{Diagnostic, Result, files, limits, text};

/// A file that a compiler read, or would have read had it been there.
pub(crate) struct Included {
    pub path: PathBuf,
    /// Of how it was saved.
    pub warning: Option<Diagnostic>,
}

pub(super) struct Includes<'a> {
    dirs: &'a [PathBuf],
    bytes: u64,
    read: &'a mut Vec<Included>,
    once: FxHashSet<PathBuf>,
    /// By the including file and the name that it gave, so that no file is read twice for one.
    found: FxHashMap<(PathBuf, String), FoundInclude>,
}

struct FoundInclude {
    path: PathBuf,
    identity: PathBuf,
    text: String,
    is_once: bool,
}

impl<'a> Includes<'a> {
    pub fn new(source: &'a Source, read: &'a mut Vec<Included>) -> Self {
        Self {
            dirs: &source.options.include_dirs,
            bytes: source.text.len() as u64,
            read,
            once: FxHashSet::default(),
            found: FxHashMap::default(),
        }
    }

    /// The path and text of `name` as `includer` includes it, or none if there is no such file.
    pub fn open(&mut self, name: &str, includer: &Path, depth: usize) -> Result<Option<(PathBuf, String)>> {
        ensure!(
            depth <= limits::INCLUDE_DEPTH,
            Limit,
            "including `{name}` is past the limit of {} for include depth",
            limits::INCLUDE_DEPTH
        );
        let key = (includer.to_owned(), name.to_owned());
        if !self.found.contains_key(&key) {
            let Some(found) = self.find(name, includer)? else { return Ok(None) };
            self.found.insert(key.clone(), found);
        }
        let FoundInclude { path, identity, text, is_once } = &self.found[&key];
        let text = if self.once.contains(identity) { "" } else { text };
        self.once.extend(is_once.then(|| identity.clone()));
        // A file counts as at least a few lines, so that including an empty one is not free.
        self.bytes += (text.len() as u64).max(128);
        ensure!(
            self.bytes <= limits::SOURCE_BYTES,
            Limit,
            "including `{name}` is past the limit of 16 MiB for source with its includes"
        );
        Ok(Some((path.clone(), text.to_owned())))
    }

    fn find(&mut self, name: &str, includer: &Path) -> Result<Option<FoundInclude>> {
        let dirs = includer.parent().into_iter().chain(self.dirs.iter().map(PathBuf::as_path));
        let mut found = None;
        for path in dirs.map(|dir| dir.join(name.replace('\\', "/"))) {
            if path.is_file() {
                found = Some(path);
                break;
            }
            self.note(Included { path, warning: None });
        }
        let Some(path) = found else { return Ok(None) };
        let text =
            files::read(&path, limits::SOURCE_BYTES, "shader source").map(|bytes| text::decode(&bytes));
        let warning = text.as_ref().ok().and_then(|text| text.warning(path.display()));
        self.note(Included { path: path.clone(), warning });
        let text = text?.content;
        // glslang lacks `#pragma once`, and warns of it.
        let says_once = |line: &str| line.split_whitespace().eq(["#pragma", "once"]);
        Ok(Some(FoundInclude {
            identity: files::identity(&path),
            path,
            is_once: text.lines().any(says_once),
            text: text.lines().flat_map(|line| [if says_once(line) { "" } else { line }, "\n"]).collect(),
        }))
    }

    fn note(&mut self, file: Included) {
        if self.read.iter().all(|earlier| earlier.path != file.path) {
            self.read.push(file);
        }
    }

    /// Notes what an outside compiler will read, and holds it to the same limits. The scan knows no
    /// `#if`, so it visits each file once.
    pub fn scan(&mut self, path: &Path, text: &str, depth: usize) -> Result<()> {
        for name in text.lines().filter_map(named_file) {
            if let Some((path, text)) = self.open(&name, path, depth + 1)? {
                self.once.insert(files::identity(&path));
                self.scan(&path, &text, depth + 1)?;
            }
        }
        Ok(())
    }
}

/// The file of an `#include`, or of Slang's `import` or `__include`.
fn named_file(line: &str) -> Option<String> {
    let line = line.trim();
    if let Some(rest) = line.strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("include")) {
        return Some(rest.split(['"', '<', '>']).nth(1)?.to_owned());
    }
    let module = line.strip_prefix("import ").or(line.strip_prefix("__include "))?.split(';').next()?.trim();
    Some(module.trim_matches('"').trim_end_matches(".slang").replace('.', "/") + ".slang")
}
