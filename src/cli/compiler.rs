//! Compiles the shaders that `run`'s command line names, pass by pass.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::args::{RunArgs, SourceArgs};
use super::load::{self, Loaded, Purpose};
use super::messages::Origins;
use super::pass_args::{PassLine, read_values};
use super::report;
use crate::frontend::{self, Included};
use crate::ir::Stage;
use crate::passes::coverage::{self, map::Map};
use crate::run::capture::manifest::{Code, StoredBytes};
use crate::run::capture::paths::debug_strings;
use crate::run::pass::PassShader;
use crate::run::{Check, Checks, Data, Pass};
use crate::{Diagnostic, Result, files, spirv};

const TWO_FILES: &str = "a word that follows no flag is taken as a draw's second shader";

/// What compiling one pass leaves for the next.
#[derive(Default)]
pub struct SourceCompiler {
    /// Its overrides are the numbers that have been set so far, any of which may be for a WGSL `override`.
    pub purpose: Purpose,
    is_capturing: bool,
    is_counting: bool,
    /// For coverage: each source with all its functions, which a compiler leaves out where nothing calls them.
    pub unused: Vec<Map>,
    /// Whether some of the run's shaders come from a capture.
    pub is_replaying: bool,
    pub included: Vec<Included>,
    pub files: Origins,
    pub warnings: Vec<Diagnostic>,
    pub has_fragments: bool,
}

/// A shader's file, as it was read.
pub struct ShaderFile<'a> {
    pub path: &'a Path,
    pub bytes: Vec<u8>,
}

impl SourceCompiler {
    pub fn new(args: &RunArgs) -> Self {
        let (checks, is_traced) = (args.checks.sanitize.unwrap_or_default(), args.needs_names());
        let purpose = Purpose { overrides: Vec::new(), checks, is_traced, keeps_uncalled: false };
        let (is_capturing, is_counting) = (args.captures.capture.is_some(), args.counts_lines());
        Self { purpose, is_capturing, is_counting, ..Self::default() }
    }

    /// Reads the values of a pass.
    pub fn values(&mut self, line: &PassLine) -> Result<Vec<(String, Data)>> {
        let set = read_values("--set", &line.set)?;
        let number_of = |(name, data): &(String, Data)| Some((name.clone(), data.single_number()?.to_f64()));
        self.purpose.overrides.extend(set.iter().filter_map(number_of));
        Ok(set)
    }

    pub fn pass(&mut self, number: usize, line: &PassLine) -> Result<Pass> {
        let set = self.values(line)?;
        let (mut shaders, mut compiled_in, mut entries) = (Vec::new(), Vec::new(), line.entries.clone());
        for (index, path) in line.files.iter().enumerate() {
            let bytes =
                load::read(path).map_err(|error| if index > 0 { error.help(TWO_FILES) } else { error })?;
            if line.files.len() == 1 && entries.is_empty() && line.source.stage.is_none() {
                entries.extend(
                    frontend::entries_of_a_draw(path, &bytes, line.source.language).into_iter().flatten(),
                );
            }
            let file = ShaderFile { path, bytes };
            // Each name is for its own file, or else all are for each.
            let own = if entries.len() == line.files.len() { &entries[index..=index] } else { &entries[..] };
            for entry in own.iter().cloned().map(Some).chain(own.is_empty().then_some(None)) {
                let source = SourceArgs { entry, ..line.source.clone() };
                let loaded = self.load(&file, &source, &self.purpose.clone())?;
                let all = loaded.shader.get().entries.all();
                let chosen =
                    all.iter().filter(|one| source.entry.as_ref().is_none_or(|name| *name == one.name));
                for stage in chosen.filter_map(|entry| entry.stage) {
                    self.note_shader(number, stage, &load::shown_path(path).to_string_lossy());
                }
                let code = self.is_capturing.then(|| self.code(&file, &source, &self.purpose, &loaded));
                shaders.push(PassShader { code: code.transpose()?.map(Arc::new), valid: loaded.shader });
                compiled_in.extend(loaded.overrides);
            }
        }
        let (stage, groups, bind) = (line.source.stage, line.groups, line.bind.clone());
        let mut pass =
            Pass { shaders, entries, stage, groups, bind, set, compiled_in, ..Pass::of(Vec::new()) };
        line.give_draw_flags(&mut pass);
        Ok(pass)
    }

    pub fn note_shader(&mut self, pass: usize, stage: Stage, name: &str) {
        self.has_fragments |= stage == Stage::Fragment;
        self.files.add_file(pass as u32, stage, name.to_owned());
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn load(&mut self, file: &ShaderFile, source: &SourceArgs, purpose: &Purpose) -> Result<Loaded> {
        let mut included: Vec<Included> = Vec::new();
        let loaded = load::compile(file.path, &file.bytes, source, purpose.clone(), &mut included);
        if self.is_replaying {
            report::read_only_sources(
                included.iter().map(|one| one.path.clone()).chain([file.path.to_owned()]),
            );
        }
        self.included.append(&mut included);
        let mut loaded = loaded?;
        std::mem::take(&mut loaded.warnings).into_iter().for_each(|warning| self.warn(warning));
        if self.is_counting && frontend::can_keep_uncalled(file.path, &file.bytes, source.language) {
            // An uncalled function may have a fault that the shader as it runs has not.
            let purpose = Purpose { keeps_uncalled: true, ..purpose.clone() };
            let whole = load::compile(file.path, &file.bytes, source, purpose, &mut Vec::new());
            self.unused.extend(whole.map(|whole| coverage::map_of_unused(whole.shader.get())));
        }
        Ok(loaded)
    }

    /// What a capture keeps of a shader that [`Self::load`] has compiled.
    pub fn code(
        &self,
        file: &ShaderFile,
        source: &SourceArgs,
        purpose: &Purpose,
        loaded: &Loaded,
    ) -> Result<Code> {
        let shader = loaded.shader.get();
        let macros = source.defines.iter().map(|define| format!("-D {define}"));
        let flags = macros.chain(source.compiler_flags.iter().map(|flag| format!("--compiler-flag {flag}")));
        let up_to_a_path =
            |flag: String| flag.find(['/', '\\']).map_or(flag.clone(), |at| format!("{}...", &flag[..at]));
        let is_compiled_in = |(name, _): &&(String, f64)| loaded.overrides.contains(name);
        let mut code = Code {
            name: shader.name.clone(),
            module: StoredBytes::of_words(&shader.to_words()),
            source_entry: source.entry.clone(),
            flags: flags.map(up_to_a_path).collect(),
            overrides: purpose.overrides.iter().filter(is_compiled_in).cloned().collect(),
            ..Code::default()
        };
        if self.is_capturing {
            code.sources = self.sources(file, loaded)?;
            add_modules_for_tools(&mut code, file, source, purpose)?;
        }
        Ok(code)
    }

    /// Only files that a compiler has read: a module may name any.
    fn sources(&self, file: &ShaderFile, loaded: &Loaded) -> Result<BTreeMap<String, StoredBytes>> {
        let (shader, mut sources) = (loaded.shader.get(), BTreeMap::new());
        let included = Vec::from_iter(self.included.iter().map(|one| files::identity(&one.path)));
        for name in debug_strings(shader).into_values() {
            if shader.name.as_ref() == Some(&name) && !spirv::has_magic(&file.bytes) {
                sources.insert(name, StoredBytes::new(file.bytes.clone()));
            } else if included.contains(&files::identity(Path::new(&name))) {
                sources.insert(name.clone(), StoredBytes::new(load::read(Path::new(&name))?));
            }
        }
        Ok(sources)
    }
}

/// Some compilers give another module for a check or a trace, and a capture must serve with or without.
fn add_modules_for_tools(
    code: &mut Code,
    file: &ShaderFile,
    source: &SourceArgs,
    purpose: &Purpose,
) -> Result<()> {
    let compile = |checks: Checks, is_traced: bool| -> Result<StoredBytes> {
        let purpose = Purpose { checks, is_traced, ..purpose.clone() };
        let loaded = load::compile(file.path, &file.bytes, source, purpose, &mut Vec::new())?;
        Ok(StoredBytes::of_words(&loaded.shader.get().to_words()))
    };
    let mut make_plain =
        || compile(Checks::default(), false).map(|plain| std::mem::replace(&mut code.module, plain));
    match frontend::depends_on_tools(file.path, &file.bytes, source.language) {
        (true, _) if purpose.checks.contains(Check::Bounds) => code.for_bounds = Some(make_plain()?),
        (true, _) => code.for_bounds = Some(compile(Checks::ALL, false)?),
        (_, true) if purpose.is_traced => code.for_trace = Some(make_plain()?),
        // Without it, a trace is refused for want of names.
        (_, true) => code.for_trace = compile(Checks::default(), true).ok(),
        (false, false) => {}
    }
    Ok(())
}
