//! Parts `run`'s command line at each `--then`, since some flags belong to the pass that they follow.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Parser;

use super::args::{BlendArg, Cli, Command, DrawArgs, RunArgs, SourceArgs};
use crate::frontend::{self, macro_name};
use crate::run::{Blending, Data, Pass};

/// What the command line says of one pass.
#[derive(Default)]
pub struct PassLine {
    pub files: Vec<PathBuf>,
    /// With the macros of the earlier passes, and with no entry point.
    pub source: SourceArgs,
    pub entries: Vec<String>,
    pub groups: Option<[u32; 3]>,
    pub draws: DrawArgs,
    pub bind: Vec<(String, String)>,
    pub set: Vec<(String, String)>,
}

/// `all` is the whole command line, parsed as one.
pub fn split(all: &RunArgs) -> Result<Vec<PassLine>> {
    let mut defines: Vec<String> = Vec::new();
    if all.passes.then.is_empty() {
        return Ok(vec![PassLine::new(all, all, &mut defines)]);
    }
    let mut lines: Vec<PassLine> = Vec::new();
    for words in parts(all.words.iter().cloned()) {
        let words = ["vkprintf", "run"].map(OsString::from).into_iter().chain(words);
        let Ok(Cli { command: Command::Run(own) }) = Cli::try_parse_from(words) else {
            bail!(
                "pass {} has no shader: the first stands before --then, and each other right after one",
                lines.len()
            );
        };
        lines.push(PassLine::new(&own, all, &mut defines));
    }
    Ok(lines)
}

/// Puts a file in the place of the shader that it is another version of: the one of its name, or else of its suffix.
pub fn put_other_version(lines: &mut [PassLine], pass: Option<usize>, file: &Path) -> Result<()> {
    let count = lines.len();
    let chosen = lines.iter_mut().enumerate().filter(|(number, _)| pass.is_none_or(|pass| pass == *number));
    let mut candidates = Vec::from_iter(chosen.flat_map(|(_, line)| &mut line.files));
    ensure!(!candidates.is_empty(), "--against: the last pass is {}", count - 1);
    for part in [Path::file_name, Path::extension] {
        if candidates.iter().any(|own| part(own) == part(file)) {
            candidates.retain(|own| part(own) == part(file));
        }
    }
    if candidates.iter().any(|own| *own != candidates[0]) {
        bail!(
            "{} could be a version of several shaders; say which pass it is for, as in --against 1=FILE",
            file.display()
        );
    }
    candidates.into_iter().for_each(|own| *own = file.to_owned());
    Ok(())
}

/// The words of each pass. Files after `--` are the first one's.
fn parts(mut words: impl Iterator<Item = OsString>) -> Vec<Vec<OsString>> {
    let (mut parts, mut own) = (Vec::new(), Vec::new());
    let mut last: Vec<OsString> = Vec::new();
    while let Some(word) = words.next() {
        let joined = word.to_str().and_then(|word| word.strip_prefix("--then="));
        if word == "--" {
            last = [word].into_iter().chain(words.by_ref()).collect();
        } else if word == "--then" || joined.is_some() {
            parts.push(std::mem::replace(&mut own, Vec::from_iter(joined.map(OsString::from))));
        } else {
            own.push(word);
        }
    }
    parts.push(own);
    parts[0].extend(last);
    parts
}

/// A Shadertoy channel's type is compiled in, and the size of a cube makes it one.
fn cube_macros(all: &RunArgs) -> impl Iterator<Item = String> {
    let cubes =
        all.inputs.len.iter().filter(|(_, size)| matches!(size[..], [width, height, 6] if width == height));
    cubes.filter_map(|(name, _)| frontend::shadertoy_cube_macro(name))
}

impl PassLine {
    fn new(own: &RunArgs, all: &RunArgs, defines: &mut Vec<String>) -> Self {
        defines.retain(|earlier| {
            own.source.defines.iter().all(|define| macro_name(define) != macro_name(earlier))
        });
        defines.extend(own.source.defines.iter().cloned());
        // Another pass's word for its own file does not outrank this one's suffix.
        let (has_language, has_stage) = frontend::is_told_by_suffix(&own.shaders[0]);
        let source = SourceArgs {
            entry: None,
            stage: own.source.stage.or(all.source.stage.filter(|_| !has_stage)),
            language: own.source.language.or(all.source.language.filter(|_| !has_language)),
            defines: defines.iter().cloned().chain(cube_macros(all)).collect(),
            ..all.source.clone()
        };
        let entries =
            own.source.entry.iter().flat_map(|names| names.split(',')).map(|name| name.trim().to_owned());
        Self {
            files: own.shaders.clone(),
            source,
            entries: entries.collect(),
            groups: own.groups,
            draws: own.draws.clone(),
            bind: own.passes.bind.clone(),
            set: own.inputs.set.clone(),
        }
    }

    /// Those that are for the draw which they follow.
    pub fn give_draw_flags(&self, pass: &mut Pass) {
        let blend = self
            .draws
            .blend
            .map(|blend| if blend == BlendArg::Alpha { Blending::Alpha } else { Blending::Add });
        (pass.instances, pass.blend) = (self.draws.instances.or(pass.instances), blend.or(pass.blend));
        pass.per_instance.extend(self.draws.per_instance.iter().cloned());
    }
}

pub fn read_values(option: &str, given: &[(String, String)]) -> crate::Result<Vec<(String, Data)>> {
    let read = |(name, value): &(String, String)| {
        let data =
            Data::parse_for_a_run(value).map_err(|error| error.within(format_args!("{option} {name}")))?;
        Ok((name.clone(), data))
    };
    given.iter().map(read).collect()
}

pub fn read_indices(args: &DrawArgs) -> crate::Result<Option<Data>> {
    args.indices
        .as_deref()
        .map(|value| Data::parse(value).map_err(|error| error.within("--indices")))
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_parted_at_each_then_however_that_is_written() {
        let words = "--groups 2 --then b -D X --then=c d -- a".split(' ').map(OsString::from);
        let parts = Vec::from_iter(parts(words).iter().map(|part| part.join(" ".as_ref())));
        assert_eq!(parts, ["--groups 2 -- a", "b -D X", "c d"]);
    }
}
