//! The names that a module goes by, and whether a pattern selects it.

use std::collections::BTreeSet;

use crate::ir::Shader;
use crate::passes::matches_pattern;
use crate::spirv::view::{self, DebugInfo};
use crate::spirv::{Id, Instruction};

/// A shorter start of a hash would select modules by chance.
const SHORTEST_HASH_PREFIX: usize = 6;

/// Of the bytes that the program gave, as 16 hexadecimal digits.
pub fn hash_of(module: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(module))
}

pub struct Names {
    pub hash: String,
    /// The main one first, where the module says which that is.
    files: Vec<String>,
    entries: Vec<String>,
}

impl Names {
    /// For a module that cannot be read.
    pub fn of_hash(hash: String) -> Self {
        Self { hash, files: Vec::new(), entries: Vec::new() }
    }

    pub fn of(shader: &Shader, hash: String) -> Self {
        let debug_sets = shader.globals.debug_sets();
        let file_of = |one: &Instruction| -> Option<Id> {
            let debug_info = view::Extended::of(one).filter(|_| one.is_of_set(&debug_sets));
            match debug_info.and_then(view::Extended::as_debug_info) {
                Some(DebugInfo::Source { file }) => Some(file),
                _ => view::Source::of(one)
                    .and_then(|source| source.file)
                    .or(view::Line::of(one).map(|line| line.file)),
            }
        };
        let mut seen: BTreeSet<Id> = BTreeSet::new();
        let files = shader.instructions().filter_map(file_of).filter(|&file| seen.insert(file));
        let files = files.filter_map(|file| shader.constants().string(file)).filter(|name| !name.is_empty());
        Self {
            hash,
            files: files.map(|name| String::from_utf8_lossy(&name).into_owned()).collect(),
            entries: shader.entries.all().into_iter().map(|entry| entry.name).collect(),
        }
    }

    /// Its file, or else its hash.
    pub fn shown(&self) -> &str {
        self.files.first().unwrap_or(&self.hash)
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.files.iter().chain(&self.entries).chain(self.files.is_empty().then_some(&self.hash))
    }

    /// A file matches by its path or any end of it, and a hash by its start or its saved file's name.
    pub fn match_pattern(&self, pattern: &str) -> bool {
        let ends = self.files.iter().flat_map(|file| {
            let after_separators = file.match_indices(['/', '\\']).map(|(at, _)| &file[at + 1..]);
            after_separators.chain([file.as_str()])
        });
        let lowercase = pattern.to_ascii_lowercase();
        let as_hash = lowercase.strip_suffix(".spv").unwrap_or(&lowercase);
        let as_prefix = as_hash.trim_end_matches('*');
        ends.chain(self.entries.iter().map(String::as_str)).any(|name| matches_pattern(pattern, name))
            || (as_prefix.len() >= SHORTEST_HASH_PREFIX && self.hash.starts_with(as_prefix))
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn a_hash_is_not_matched_by_chance() {
        let names = Names::of_hash("b1ade5c0ffee0123".to_owned());
        assert!(["b1ade5", "B1ADE5C*", "b1ade5c0ffee0123.spv"].iter().all(|one| names.match_pattern(one)));
        assert!(!["b*", "*3", "b1ade", "b1ade*"].iter().any(|one| names.match_pattern(one)));
    }
}
