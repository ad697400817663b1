//! From the command line's `SHADER` to a shader in memory.

use std::path::Path;

use super::args::SourceArgs;
use super::system::{self, LastWords};
use super::{Exit, report, stop};
use crate::diagnostic::error;
use crate::frontend::{self, CompileOptions, Included};
use crate::ir::ValidShader;
use crate::run::capture::folder;
use crate::run::{Check, Checks};
use crate::{Diagnostic, Result, text};

pub struct Loaded {
    pub shader: ValidShader,
    pub warnings: Vec<Diagnostic>,
    /// WGSL overrides that are now compiled in.
    pub overrides: Vec<String>,
}

/// What is to be done with a shader, where its compiler must know.
#[derive(Clone, Default)]
pub struct Purpose {
    pub overrides: Vec<(String, f64)>,
    pub checks: Checks,
    pub is_traced: bool,
    pub keeps_uncalled: bool,
}

pub fn shown_path(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new(frontend::STDIN) } else { path }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    if path.is_dir() && folder::is_a_capture(path) {
        return Err(error!(Usage, "{} is a capture, and a shader is needed here", path.display())
            .help("its modules are the .spv files in it"));
    }
    frontend::read_shader(shown_path(path))
}

pub fn load(
    path: &Path,
    args: &SourceArgs,
    purpose: Purpose,
    included: &mut Vec<Included>,
) -> Result<Loaded> {
    compile(path, &read(path)?, args, purpose, included)
}

pub fn compile(
    path: &Path,
    bytes: &[u8],
    args: &SourceArgs,
    purpose: Purpose,
    included: &mut Vec<Included>,
) -> Result<Loaded> {
    let (path, name) = (shown_path(path), shown_path(path).display().to_string());
    let options = CompileOptions {
        language: args.language,
        stage: args.stage,
        entry: args.entry.clone(),
        defines: args.defines.clone(),
        include_dirs: args.include_dirs.clone(),
        overrides: purpose.overrides,
        unclamped_indices: purpose.checks.contains(Check::Bounds),
        traceable: purpose.is_traced,
        target_env: args.target_env,
        compiler_flags: args.compiler_flags.clone(),
        keeps_uncalled: purpose.keeps_uncalled,
        leftovers: stop::LEFTOVERS.clone(),
    };
    if !path.is_file() && !crate::spirv::has_magic(bytes) {
        report::remember_source(&name, &text::decode(bytes).content);
    }
    let stderr = format!(
        "error: the compiler crashed on {name}\n  = help: very deep nesting does that, and so do tens of thousands of branches in one function and a buffer reference made from a constant\n"
    );
    let words = LastWords { stderr, stdout: String::new(), exit: Exit::BadInput };
    let compiled =
        system::guarded(words, || frontend::compile_noting_includes(path, bytes, &options, included))?;

    let mut shader = compiled.module.into_shader().map_err(|error| error.within(&name))?;
    shader.name = Some(name.clone());
    let shader = ValidShader::new(shader).map_err(|error| error.within(&name))?;
    if args.entry.is_some() {
        shader.get().entries.choose(args.entry.as_deref())?;
    }
    shader.get().embedded_sources().iter().for_each(|(name, text)| report::remember_source(name, text));
    Ok(Loaded { shader, warnings: compiled.warnings, overrides: compiled.overrides })
}
