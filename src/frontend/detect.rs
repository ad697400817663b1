//! Works out a source file's language and stage.

use std::path::Path;

use super::{STDIN, Source};
use crate::Result;
use crate::api_names::{LANGUAGE, STAGE};
use crate::diagnostic::error;
use crate::ir::Stage;

/// A source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// Through the embedded glslang.
    Glsl,
    /// Through `dxc` if it is on the PATH, else through `slangc`.
    Hlsl,
    /// Through naga.
    Wgsl,
    /// Through `slangc` on the PATH.
    Slang,
    /// SPIR-V assembly, through `spirv-as` on the PATH.
    Assembly,
}

/// Takes the language's file suffix, in any case.
impl std::str::FromStr for Language {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        let all = [
            ("glsl", Self::Glsl),
            ("hlsl", Self::Hlsl),
            ("wgsl", Self::Wgsl),
            ("slang", Self::Slang),
            ("spvasm", Self::Assembly),
        ];
        let found =
            all.iter().find(|(suffix, _)| text.eq_ignore_ascii_case(suffix)).map(|(_, language)| *language);
        found.ok_or_else(|| {
            error!(Usage, "`{text}` is not a language").suggest(text, all.map(|(suffix, _)| suffix))
        })
    }
}

fn suffix(path: &Path) -> Option<&str> {
    path.extension()?.to_str()
}

pub fn has_spirv_suffix(path: &Path) -> bool {
    suffix(path).is_some_and(|suffix| suffix.eq_ignore_ascii_case("spv"))
}

pub fn language_of(path: &Path) -> Option<Language> {
    suffix(path)?.parse().ok()
}

/// The stage in `a.comp` or in `a.comp.glsl`.
pub fn stage_of(path: &Path) -> Option<Stage> {
    let named = if language_of(path).is_some() { Path::new(path.file_stem()?) } else { path };
    suffix(named)?.parse().ok()
}

pub(super) fn language(source: &Source) -> Result<Language> {
    let is_glsl = source.stage().is_some() || source.name == STDIN;
    source.options.language.or(language_of(source.path)).or(is_glsl.then_some(Language::Glsl)).ok_or_else(
        || {
            error!(Usage, "{} is not SPIR-V, and its suffix names no shader language", source.name).help(
                format!("use .comp, .frag, .wgsl, .hlsl, .slang or .spvasm, or give {STAGE} or {LANGUAGE}"),
            )
        },
    )
}

pub(super) fn glsl_stage(source: &Source) -> Result<Stage> {
    let pragma = || source.text.split_once("#pragma shader_stage(")?.1.split_once(')')?.0.trim().parse().ok();
    let is_compute = source.name == STDIN || source.text.contains("local_size_");
    let stage = source.stage().or_else(pragma).or(is_compute.then_some(Stage::Compute));
    stage.ok_or_else(|| {
        error!(Usage, "{} does not say which stage it is", source.name).help(format!("give {STAGE}"))
    })
}
