//! Shader source to SPIR-V words, with line information. One file a language.

mod assembly;
mod detect;
mod glsl;
#[allow(unsafe_code)]
mod glslang;
mod glslang_flags;
mod hlsl;
mod hlsl_as_slang;
mod hlsl_casts;
mod hlsl_functions;
mod hlsl_inout;
mod hlsl_pack_matrix;
mod includes;
mod shadertoy;
mod slang;
mod target;
mod tool;
mod wgsl;
mod workarounds;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use detect::Language;
#[cfg(feature = "cli")]
pub(crate) use hlsl::COMPILERS as HLSL_COMPILERS;
pub(crate) use includes::Included;
pub use target::TargetEnv;

use crate::diagnostic::{ensure, error};
use crate::ir::{Shader, Stage};
use crate::leftovers::Leftovers;
use crate::{Diagnostic, Location, Result, files, limits, spirv, text};
#[cfg(feature = "cli")]
pub(crate) use shadertoy::{
    cube_macro as shadertoy_cube_macro, is_a_cube_macro as is_a_shadertoy_cube_macro,
};

/// Options of [`compile_file`] and [`compile`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The language, where the file's suffix does not give it.
    pub language: Option<Language>,
    /// The stage of GLSL, HLSL or Slang, where the file does not give it.
    pub stage: Option<Stage>,
    /// The entry point of HLSL, Slang or WGSL.
    pub entry: Option<String>,
    /// Macros, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Where to look for included files, after the folder of the file that includes them.
    pub include_dirs: Vec<PathBuf>,
    /// Values for WGSL's `override` constants, by name or `#ID`. Other names are passed over.
    pub overrides: Vec<(String, f64)>,
    /// Leaves WGSL's indices as they are written, for the check `bounds` to see. By default they are clamped.
    pub unclamped_indices: bool,
    /// Makes `slangc` keep every assignment to a variable, for a trace to show. By default it keeps only some.
    pub traceable: bool,
    /// By default Vulkan 1.2, or for GLSL whose extensions need it, 1.3.
    pub target_env: Option<TargetEnv>,
    /// For `dxc`, `slangc` or `spirv-as`. The embedded glslang takes a few of its own; see `docs/commands.md`.
    pub compiler_flags: Vec<String>,
    /// Makes glslang and naga keep the functions that nothing calls.
    pub(crate) keeps_uncalled: bool,
    pub(crate) leftovers: Leftovers,
}

/// A compiled or loaded module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Compiled {
    /// The module, with its printf and abort calls not yet lowered.
    pub spirv: Vec<u32>,
    /// The compiler's warnings, and one for each file that is not UTF-8.
    pub warnings: Vec<Diagnostic>,
    /// The names of WGSL's `override` constants, which are now compiled in.
    pub overrides: Vec<String>,
}

/// Compiles a shader file, or loads it if it is SPIR-V.
pub fn compile_file(path: impl AsRef<Path>, options: &CompileOptions) -> Result<Compiled> {
    compile(path.as_ref(), &read_shader(path.as_ref())?, options)
}

/// As [`compile_file`], for bytes in memory. `path` gives the language, the name in messages, and
/// the folder for includes.
pub fn compile(path: impl AsRef<Path>, bytes: &[u8], options: &CompileOptions) -> Result<Compiled> {
    let Output { module, warnings, overrides } =
        compile_noting_includes(path.as_ref(), bytes, options, &mut Vec::new())?;
    Ok(Compiled { spirv: module.into_words(), warnings, overrides })
}

/// The name that standard input goes by.
pub(crate) const STDIN: &str = "<stdin>";

/// Reads a file, or standard input for [`STDIN`], up to the limit for its kind.
pub(crate) fn read_shader(path: &Path) -> Result<Vec<u8>> {
    let (mut stream, length): (Box<dyn Read>, u64) = match path == Path::new(STDIN) {
        true => (Box::new(std::io::stdin()), 0),
        false => files::open(path).map(|(file, length)| (Box::new(file) as _, length))?,
    };
    let mut magic = Vec::new();
    let started = stream.by_ref().take(4).read_to_end(&mut magic);
    started.map_err(|cause| error!(Io, "cannot read {}: {cause}", path.display()))?;
    let (limit, what) = match spirv::has_magic(&magic) || detect::has_spirv_suffix(path) {
        true => (limits::MODULE_BYTES, "a SPIR-V module"),
        false => (limits::SOURCE_BYTES, "shader source"),
    };
    files::read_stream(magic.as_slice().chain(stream), length, limit, what)
        .map_err(|error| error.within(path.display()))
}

/// Whether a file's name marks it as a shader of its own, as against a file to include.
#[cfg(feature = "cli")]
pub(crate) fn is_shader_source(path: &Path) -> bool {
    detect::language_of(path).is_some_and(|language| language != Language::Glsl)
        || detect::stage_of(path).is_some()
}

#[cfg(feature = "cli")]
pub(crate) fn is_glsl(path: &Path) -> bool {
    detect::language_of(path) == Some(Language::Glsl)
}

/// Whether a file's suffix gives its language, and whether it gives its stage.
#[cfg(feature = "cli")]
pub(crate) fn is_told_by_suffix(path: &Path) -> (bool, bool) {
    let has_stage = detect::stage_of(path).is_some();
    (has_stage || detect::language_of(path).is_some(), has_stage)
}

/// The vertex and the fragment entry point of a file whose compiler takes one at a time.
#[cfg(feature = "cli")]
pub(crate) fn entries_of_a_draw(
    path: &Path,
    bytes: &[u8],
    language: Option<Language>,
) -> Option<[String; 2]> {
    let language = language.or(detect::language_of(path)).filter(|_| detect::stage_of(path).is_none());
    let source =
        matches!(language, Some(Language::Hlsl | Language::Slang)).then(|| text::decode(bytes).content);
    source
        .filter(|text| language == Some(Language::Hlsl) || !slang::marks_its_entries(text))
        .and_then(|text| hlsl::draw(&text))
}

/// Whether a shader's module depends on [`CompileOptions::unclamped_indices`], and whether on
/// [`CompileOptions::traceable`].
#[cfg(feature = "cli")]
pub(crate) fn depends_on_tools(path: &Path, bytes: &[u8], language: Option<Language>) -> (bool, bool) {
    let language = language.or(detect::language_of(path)).filter(|_| !spirv::has_magic(bytes));
    (language == Some(Language::Wgsl), matches!(language, Some(Language::Slang | Language::Hlsl)))
}

/// Whether a shader's compiler can give a module with all its functions, called or not.
#[cfg(feature = "cli")]
pub(crate) fn can_keep_uncalled(path: &Path, bytes: &[u8], language: Option<Language>) -> bool {
    let language = language.or(detect::language_of(path));
    !spirv::has_magic(bytes) && matches!(language, Some(Language::Glsl | Language::Wgsl) | None)
}

/// `included` gains every file that the compiler read, even if it then failed.
pub(crate) fn compile_noting_includes(
    path: &Path,
    bytes: &[u8],
    options: &CompileOptions,
    included: &mut Vec<Included>,
) -> Result<Output> {
    let name = path.display().to_string();
    if spirv::has_magic(bytes) || detect::has_spirv_suffix(path) {
        return Ok(Output::from(spirv::words_from_bytes(bytes).map_err(|error| error.within(&name))?));
    }
    ensure!(
        bytes.len() as u64 <= limits::SOURCE_BYTES,
        Limit,
        "{name}: past the limit of 16 MiB for shader source"
    );
    let text = text::decode(bytes);
    if text.is_binary() {
        return Err(error!(Malformed, "{name} is neither SPIR-V nor shader source: it holds binary data")
            .help(format!("if it is source, {}", text::SAVE_AS_UTF8)));
    }
    ensure!(!text.content.trim().is_empty(), Malformed, "{name} is empty");
    options.defines.iter().try_for_each(|define| check_define(define))?;

    let own_warning = text.warning(&name);
    let compiled = compile_source(&Source { path, name, text: text.content, options }, included);
    let of_includes = included.iter().filter_map(|file| file.warning.clone());
    let mut warnings: Vec<Diagnostic> = own_warning.into_iter().chain(of_includes).collect();
    let mut output = compiled.map_err(|error| text::explain(error, &warnings))?;
    warnings.append(&mut output.warnings);
    Ok(Output { warnings, ..output })
}

/// What stands before a definition's parameters or its value.
pub(crate) fn macro_name(define: &str) -> &str {
    define.split(['=', '(']).next().unwrap_or_default()
}

fn check_define(define: &str) -> Result<()> {
    let name = macro_name(define);
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    ensure!(is_name && !define.contains(['\n', '\0']), Usage, "`{define}` is not NAME or NAME=VALUE");
    Ok(())
}

fn compile_source(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    match detect::language(source)? {
        Language::Glsl => glsl::compile(source, included),
        Language::Hlsl => hlsl::compile(source, included),
        Language::Slang => slang::compile(source, included),
        Language::Wgsl => wgsl::compile(source),
        Language::Assembly => assembly::assemble(source),
    }
}

impl From<Vec<u32>> for Compiled {
    fn from(spirv: Vec<u32>) -> Self {
        Self { spirv, ..Self::default() }
    }
}

/// As [`Compiled`], with the module in whichever form it was left.
pub(crate) struct Output {
    pub module: Module,
    pub warnings: Vec<Diagnostic>,
    pub overrides: Vec<String>,
}

impl From<Vec<u32>> for Output {
    fn from(words: Vec<u32>) -> Self {
        Self { module: Module::Words(words), warnings: Vec::new(), overrides: Vec::new() }
    }
}

impl Output {
    /// Changes the module, which is parsed for that.
    fn mended(self, source: &Source, mend: impl FnOnce(&mut Shader) -> Result<()>) -> Result<Self> {
        let mut shader = self.module.into_shader().map_err(|error| error.within(&source.name))?;
        mend(&mut shader)?;
        Ok(Self { module: Module::Parsed(Box::new(shader)), ..self })
    }
}

/// A module that had to be mended has been parsed, and need not be again.
pub(crate) enum Module {
    Words(Vec<u32>),
    Parsed(Box<Shader>),
}

impl Module {
    fn into_words(self) -> Vec<u32> {
        match self {
            Self::Words(words) => words,
            Self::Parsed(shader) => shader.to_words(),
        }
    }

    pub fn into_shader(self) -> Result<Shader> {
        match self {
            Self::Words(words) => Shader::from_words(&words),
            Self::Parsed(shader) => Ok(*shader),
        }
    }
}

/// Clean text on its way to a compiler.
#[derive(Clone)]
struct Source<'a> {
    path: &'a Path,
    name: String,
    text: String,
    options: &'a CompileOptions,
}

impl Source<'_> {
    fn line(&self, line: u32) -> Location {
        Location { file: self.name.clone(), line }
    }

    fn stage(&self) -> Option<Stage> {
        self.options.stage.or_else(|| detect::stage_of(self.path))
    }

    /// The file's name as a `#line` directive can hold it.
    fn quoted_name(&self) -> String {
        format!("\"{}\"", self.name.replace('\\', "/").replace(['"', '\n'], "_"))
    }
}
