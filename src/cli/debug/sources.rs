//! The files of a recorded run, as the editor knows them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::launch::Run;
use crate::cli::source_file::SourceFile;
use crate::passes::record::program::Role;
use crate::recording::stepping::source_text::Outline;
use crate::{Location, files};

pub type SourceId = usize;

/// As a request names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceName {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_reference: Option<u32>,
}

struct Source {
    file: SourceFile,
    outline: Option<Outline>,
    /// Those that have code.
    lines: BTreeSet<u32>,
}

pub struct Sources {
    all: Vec<Source>,
    /// By shader, and by the name that it has for a file.
    of_shaders: Vec<FxHashMap<String, SourceId>>,
}

/// It stays the same after a restart, unless the text has changed.
fn reference_of(file: &SourceFile) -> Option<u32> {
    let SourceFile::Held { name, text } = file else { return None };
    Some(
        xxhash_rust::xxh32::xxh32([name.as_bytes(), text.as_bytes()].concat().as_slice(), 0)
            % i32::MAX as u32
            + 1,
    )
}

impl SourceName {
    /// With no more than it takes to tell it from others.
    pub fn essence(&self) -> Self {
        match self.source_reference.filter(|&reference| reference > 0) {
            Some(reference) => Self { path: None, source_reference: Some(reference) },
            None => Self { path: self.path.as_deref().map(files::identity), source_reference: None },
        }
    }
}

impl Sources {
    pub fn new(run: &Run) -> Self {
        let mut sources = Self { all: Vec::new(), of_shaders: Vec::new() };
        for (shader, files) in run.recording.header.shaders.iter().zip(&run.facts.files) {
            let by_name: FxHashMap<String, SourceId> =
                files.iter().map(|(name, file)| (name.clone(), sources.add(file))).collect();
            for location in
                shader.program.sites.iter().filter(|site| site.role == Role::Line).map(|site| &site.location)
            {
                by_name
                    .get(&location.file)
                    .into_iter()
                    .for_each(|&source| _ = sources.all[source].lines.insert(location.line));
            }
            sources.of_shaders.push(by_name);
        }
        sources
    }

    fn add(&mut self, file: &SourceFile) -> SourceId {
        self.all.iter().position(|source| source.file == *file).unwrap_or_else(|| {
            let outline = file.text().map(|text| Outline::of(&text));
            self.all.push(Source { file: file.clone(), outline, lines: BTreeSet::new() });
            self.all.len() - 1
        })
    }

    pub fn find(&self, shader: u32, location: &Location) -> Option<SourceId> {
        self.of_shaders[shader as usize].get(&location.file).copied()
    }

    pub fn named(&self, name: &SourceName) -> Option<SourceId> {
        let name = name.essence();
        self.all.iter().position(|source| match &source.file {
            SourceFile::OnDisk(path) => name.path.as_ref() == Some(path),
            SourceFile::Held { .. } => name.source_reference == reference_of(&source.file),
            SourceFile::Missing(own) => name.path.as_ref().is_some_and(|path| path.ends_with(own)),
        })
    }

    pub fn outline(&self, source: SourceId) -> Option<&Outline> {
        self.all[source].outline.as_ref()
    }

    pub fn text(&self, source: SourceId) -> Option<String> {
        self.all[source].file.text()
    }

    /// That line, or else the next of its function that has code.
    pub fn line_with_code(&self, source: SourceId, line: u32) -> Option<u32> {
        let next = *self.all[source].lines.range(line..).next()?;
        Some(next)
            .filter(|_| self.outline(source).is_none_or(|outline| !outline.closes_all_between(line, next)))
    }

    pub fn describe(&self, source: SourceId) -> Value {
        let (file, name) = (&self.all[source].file, self.all[source].file.base_name());
        match file {
            SourceFile::OnDisk(path) => json!({"name": name, "path": path.to_string_lossy()}),
            SourceFile::Held { .. } => {
                json!({"name": name, "sourceReference": reference_of(file), "origin": "held by the shader"})
            }
            SourceFile::Missing(path) => {
                json!({"name": name, "path": path, "presentationHint": "deemphasize"})
            }
        }
    }
}
