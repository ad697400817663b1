//! The names that a module goes by, and whether a pattern selects it.

use std::collections::BTreeSet;

use crate::ir::Shader;
use crate::passes::trace::pattern::matches as matches_pattern;
use crate::spirv::view::{self, DebugInfo};
use crate::spirv::{Id, Instruction};

/// A shorter start of a hash would select modules by chance.
const SHORTEST_HASH_PREFIX: usize = 6;

/// Of the bytes that the program gave.
pub fn hash_of(module: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(module)
}

pub fn spell_hash(hash: u64) -> String {
    format!("{hash:016x}")
}

#[derive(Clone, Debug)]
pub struct ModuleNames {
    pub hash: String,
    /// The main one first, where the module says which that is.
    files: Vec<String>,
    entries: Vec<String>,
    /// What the program has named the module and its pipeline.
    given: Vec<String>,
}

impl ModuleNames {
    /// For a module that cannot be read.
    pub fn of_hash(hash: String) -> Self {
        Self { hash, files: Vec::new(), entries: Vec::new(), given: Vec::new() }
    }

    pub fn of(shader: &Shader, hash: String) -> Self {
        let debug_sets = shader.globals.debug_sets();
        let file_of = |one: &Instruction| -> Option<Id> {
            let debug_info = view::Extended::of(one).filter(|_| one.is_of_set(&debug_sets));
            match debug_info.and_then(view::Extended::as_debug_info) {
                Some(DebugInfo::Source { file, .. }) => Some(file),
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
            given: Vec::new(),
        }
    }

    /// For a shader that was read from a file, which it also goes by.
    pub fn of_loaded(shader: &Shader) -> Self {
        let mut names = Self::of(shader, spell_hash(hash_of(bytemuck::cast_slice(&shader.to_words()))));
        names.files.splice(..0, shader.name.clone());
        names
    }

    pub fn with_given(&self, given: impl IntoIterator<Item = String>) -> Self {
        Self { given: given.into_iter().collect(), ..self.clone() }
    }

    pub fn file(&self) -> Option<&str> {
        self.files.first().map(String::as_str)
    }

    /// Its file, or else its hash.
    pub fn shown(&self) -> &str {
        self.file().unwrap_or(&self.hash)
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.files
            .iter()
            .chain(&self.entries)
            .chain(&self.given)
            .chain(self.files.is_empty().then_some(&self.hash))
    }

    /// A hash matches by its start, or by its saved file.
    pub fn match_pattern(&self, pattern: &str) -> bool {
        let lowercase = pattern.to_ascii_lowercase();
        let saved_file = lowercase.strip_suffix(".spv").and_then(|path| path.rsplit('/').next());
        let as_hash = saved_file.unwrap_or(&lowercase).trim_end_matches('*');
        self.match_a_file(pattern)
            || self.entries.iter().chain(&self.given).any(|name| matches_pattern(pattern, name))
            || (as_hash.len() >= SHORTEST_HASH_PREFIX && self.hash.starts_with(as_hash))
    }

    pub fn match_a_file(&self, pattern: &str) -> bool {
        self.files.iter().any(|file| matches_file(pattern, file))
    }
}

/// Where one path is an end of the other.
pub fn matches_file(pattern: &str, file: &str) -> bool {
    ends_of(file).any(|end| matches_pattern(without_dots(pattern), end))
        || ends_of(pattern).any(|end| end == without_dots(file))
}

/// The whole path, and what follows each of its separators.
fn ends_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(['/', '\\']).map(|(at, _)| &path[at + 1..]).chain([path])
}

fn without_dots(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches("../")
}

#[cfg(test)]
mod tests {
    use super::ModuleNames;

    #[test]
    fn a_hash_is_not_matched_by_chance() {
        let names = ModuleNames::of_hash("b1ade5c0ffee0123".to_owned());
        assert!(["b1ade5", "B1ADE5C*", "b1ade5c0ffee0123.spv"].iter().all(|one| names.match_pattern(one)));
        assert!(["kept/b1ade5c0ffee0123.spv", "B1ADE5.SPV"].iter().all(|one| names.match_pattern(one)));
        assert!(!["b*", "*3", "b1ade", "b1ade*"].iter().any(|one| names.match_pattern(one)));
    }

    #[test]
    fn a_file_is_matched_from_any_folder() {
        let names = ModuleNames {
            files: vec!["../post/blur.comp".to_owned()],
            ..ModuleNames::of_hash(String::new())
        };
        for pattern in ["blur.comp", "./blur.comp", "post/*", "/home/game/post/blur.comp"] {
            assert!(names.match_pattern(pattern), "{pattern}");
        }
        for pattern in ["lur.comp", "sky/*", "/home/game/sky/blur.comp"] {
            assert!(!names.match_pattern(pattern), "{pattern}");
        }
    }
}
