//! `run DIR`: opens a capture, and puts the shaders of `--replace` in the places of its own.

use std::path::Path;

use super::args::{RunArgs, SourceArgs};
use super::compiler::{ShaderFile, SourceCompiler};
use super::load::{self, Loaded, Purpose};
use super::pass_args::{PassLine, read_indices};
use super::report;
use crate::diagnostic::{ensure, error};
use crate::ir::EntryPoint;
use crate::run::capture::folder::{self, MANIFEST};
use crate::run::capture::manifest::{CapturedShader, Code, Manifest};
use crate::run::resolve::captured::passes;
use crate::run::{Pass, RunOptions};
use crate::{Diagnostic, Result, files, frontend, text};

/// A pass, and the index of one of its shaders.
type ShaderIndex = (usize, usize);

/// The capture that a path stands for, if it does for one: its folder, or its manifest.
pub fn folder_of(path: &Path) -> Option<&Path> {
    if path.ends_with(MANIFEST) {
        Some(files::folder_of(path))
    } else {
        Some(path).filter(|path| path.is_dir())
    }
}

/// None if the command line names a shader. `line` is all that stands before any `--then`.
pub fn open(
    args: &RunArgs,
    line: &PassLine,
    compiler: &mut SourceCompiler,
) -> Result<Option<(Vec<Pass>, Manifest)>> {
    let Some(folder) = folder_of(&line.files[0]) else {
        if !args.captures.replace.is_empty() {
            return Err(error!(
                Usage,
                "--replace is for the run of a capture, and {} is none",
                line.files[0].display()
            )
            .help("make one with --capture DIR"));
        }
        return Ok(None);
    };
    check_flags(args, line)?;
    report::read_only_sources([]);
    compiler.is_replaying = true;
    let (mut capture, set) = (folder::read(folder)?, compiler.values(line)?);
    let mut replaced: Vec<ShaderIndex> = Vec::new();
    for (pass, path) in &args.captures.replace {
        let (file, before) = (ShaderFile { path, bytes: load::read(path)? }, replaced.len());
        replaced.extend(replace(&mut capture, *pass, &file, line, compiler)?);
        if let Some((pass, _)) = replaced[before..].iter().find(|index| replaced[..before].contains(index)) {
            return Err(error!(Usage, "two files replace one shader of pass {pass}").help(SAY_WHICH));
        }
    }
    passes::check_overrides(&capture, set.iter())?;

    let options = RunOptions {
        groups: line.groups,
        vertices: line.draws.vertices,
        indices: read_indices(&line.draws)?,
        sanitize: compiler.purpose.checks,
        trace: args.selection.trace.clone(),
        needs_names: args.needs_names(),
        ..RunOptions::default()
    };
    let mut passes =
        passes::of_capture(&capture, &options).map_err(|error| error.within(folder.display()))?;
    ensure!(line.bind.is_empty() || passes.len() == 1, Usage, "--bind could be for any pass of the capture");
    passes[0].bind.extend(line.bind.iter().cloned());
    passes[0].set = set;
    if line.draws.instances.is_some() || line.draws.blend.is_some() || !line.draws.per_instance.is_empty() {
        let draw = passes::only_draw(&capture)?.unwrap_or(0);
        line.give_draw_flags(&mut passes[draw]);
    }
    // Where there is no dispatch, this has the flag refused.
    if passes.iter().all(|pass| pass.groups.is_none()) {
        passes[0].groups = line.groups;
    }
    for index @ (pass, shader) in shader_indices(&capture) {
        let CapturedShader { stage, code, .. } = shader_at(&capture, index);
        compiler.note_shader(pass, stage.parse()?, code.name.as_ref().unwrap_or(&code.module.file));
        if !replaced.contains(&index) {
            let mut sources = passes[pass].shaders[shader].get().embedded_sources();
            sources.extend(
                code.sources.iter().map(|(name, own)| (name.clone(), text::decode(&own.bytes).content)),
            );
            sources.into_iter().for_each(|(name, text)| report::remember_captured_source(name, text));
        }
    }
    Ok(Some((passes, capture)))
}

const SAY_WHICH: &str = "say which pass a file is for, as in --replace 1=FILE";

fn check_flags(args: &RunArgs, line: &PassLine) -> Result<()> {
    if let Some(second) = line.files.get(1) {
        return Err(error!(Usage, "a capture is a whole run, so it takes no second shader")
            .help(format!("write --replace {}, or add a pass with --then", second.display())));
    }
    // What stands before a --then is meant for the capture, but for the flags that every pass shares.
    let asks_for_a_compiler = if args.passes.then.is_empty() {
        args.source != SourceArgs::default()
    } else {
        !line.entries.is_empty()
            || line.source.defines.iter().any(|define| args.source.defines.contains(define))
    };
    if asks_for_a_compiler && args.captures.replace.is_empty() {
        return Err(error!(
            Usage,
            "a capture is compiled already, so -D, -I, --entry and the like would change nothing"
        )
        .help("give the source too, with --replace FILE"));
    }
    Ok(())
}

fn shader_indices(capture: &Manifest) -> Vec<ShaderIndex> {
    let passes = capture.passes.iter().enumerate();
    passes.flat_map(|(number, pass)| (0..pass.shaders.len()).map(move |shader| (number, shader))).collect()
}

fn shader_at(capture: &Manifest, (pass, shader): ShaderIndex) -> &CapturedShader {
    &capture.passes[pass].shaders[shader]
}

fn file_of(shader: &CapturedShader) -> &Path {
    Path::new(shader.code.name.as_deref().unwrap_or_default())
}

/// Puts a file in the place of each shader that came from a file of its name, or else of its stage's.
fn replace(
    capture: &mut Manifest,
    pass: Option<usize>,
    file: &ShaderFile,
    line: &PassLine,
    compiler: &mut SourceCompiler,
) -> Result<Vec<ShaderIndex>> {
    let (mut candidates, shown) = (shader_indices(capture), load::shown_path(file.path).display());
    candidates.retain(|&(own, _)| pass.is_none_or(|pass| pass == own));
    ensure!(
        !candidates.is_empty(),
        Usage,
        "--replace: the capture's last pass is {}",
        capture.passes.len() - 1
    );
    let by_path = |old: &Path| old == file.path;
    let by_name = |old: &Path| old.file_name() == file.path.file_name();
    for is_meant in [&by_path as &dyn Fn(&Path) -> bool, &by_name] {
        if candidates.iter().any(|&index| is_meant(file_of(shader_at(capture, index)))) {
            candidates.retain(|&index| is_meant(file_of(shader_at(capture, index))));
        }
    }
    let mut replacements: Vec<(ShaderIndex, CapturedShader)> = Vec::new();
    let mut variants = Variants { file, compiled: Vec::new() };
    // The file may not compile without an override that only the shader of its own stage has.
    let overrides_of_all =
        candidates.iter().flat_map(|&index| shader_at(capture, index).code.overrides.clone());
    let with_all_overrides = with_overrides(&compiler.purpose, overrides_of_all);
    for index in candidates {
        let old = shader_at(capture, index);
        let purpose = with_overrides(&compiler.purpose, old.code.overrides.clone());
        for entry in entries_to_compile(old, file, line) {
            let mut source = SourceArgs { entry: entry.clone(), ..line.source.clone() };
            source.defines.extend(cube_macros(&old.code).filter(|own| !line.source.defines.contains(own)));
            let any_variant = variants.get(compiler, &source, &with_all_overrides)?;
            let Some(chosen) = choose_entry(any_variant, entry.as_deref(), old)? else { continue };
            let loaded = variants.get(compiler, &source, &purpose)?;
            let code = compiler.code(file, &source, &purpose, loaded)?;
            if capture.command.is_some() {
                check_overrides_are_set(loaded, &code).map_err(|error| error.within(&shown))?;
            }
            what_is_lost(&old.code, &code).into_iter().for_each(|warning| compiler.warn(warning));
            replacements.push((index, CapturedShader { entry: chosen.name, code, ..old.clone() }));
            break;
        }
    }
    ensure!(!replacements.is_empty(), Usage, "{shown} is of no stage that the capture has a shader of");
    check_is_unambiguous(capture, &replacements).map_err(|error| error.within(shown))?;
    let put = |((pass, shader), new): (ShaderIndex, CapturedShader)| {
        capture.passes[pass].shaders[shader] = new;
        (pass, shader)
    };
    Ok(replacements.into_iter().map(put).collect())
}

/// A Shadertoy channel that was captured as a cube stays one.
fn cube_macros(old: &Code) -> impl Iterator<Item = String> {
    let macros = old.flags.iter().filter_map(|flag| flag.strip_prefix("-D "));
    macros.filter(|name| frontend::is_a_shadertoy_cube_macro(name)).map(str::to_owned)
}

/// A program compiles the values of its overrides into its modules, so its capture does not have them.
fn check_overrides_are_set(loaded: &Loaded, new: &Code) -> Result<()> {
    // One with an id is listed twice: by its name, and then by that.
    let each = loaded.overrides.chunk_by(|_, next| next.starts_with('#'));
    let unset = each.filter(|names| !names.iter().any(|name| new.overrides.contains_key(name)));
    let unset = Vec::from_iter(unset.map(|names| format!("`{}`", names[0])));
    if unset.is_empty() {
        return Ok(());
    }
    let cause = error!(
        Usage,
        "the capture does not have the program's value for the `override` {}",
        unset.join(", ")
    );
    Err(cause.help("give it with --set, even if it is the default"))
}

/// The command line's own overrides come last, so they win.
fn with_overrides(purpose: &Purpose, captured: impl IntoIterator<Item = (String, f64)>) -> Purpose {
    let overrides = captured.into_iter().chain(purpose.overrides.iter().cloned()).collect();
    Purpose { overrides, ..purpose.clone() }
}

/// A file, compiled once for each entry point, and list of macros and overrides.
struct Variants<'a> {
    file: &'a ShaderFile<'a>,
    compiled: Vec<(Variant, Loaded)>,
}

#[derive(PartialEq)]
struct Variant {
    entry: Option<String>,
    defines: Vec<String>,
    overrides: Vec<(String, f64)>,
}

impl Variants<'_> {
    fn get(
        &mut self,
        compiler: &mut SourceCompiler,
        source: &SourceArgs,
        purpose: &Purpose,
    ) -> Result<&Loaded> {
        let variant = Variant {
            entry: source.entry.clone(),
            defines: source.defines.clone(),
            overrides: purpose.overrides.clone(),
        };
        let known = self.compiled.iter().position(|(known, _)| *known == variant);
        if known.is_none() {
            self.compiled.push((variant, compiler.load(self.file, source, purpose)?));
        }
        Ok(&self.compiled[known.unwrap_or(self.compiled.len() - 1)].1)
    }
}

/// Those that `--entry` names. Else a file in the old shader's language is compiled as that was.
fn entries_to_compile(old: &CapturedShader, file: &ShaderFile, line: &PassLine) -> Vec<Option<String>> {
    if !line.entries.is_empty() {
        return line.entries.iter().cloned().map(Some).collect();
    }
    let kept = old.code.source_entry.clone().filter(|_| file_of(old).extension() == file.path.extension());
    match frontend::entries_of_a_draw(file.path, &file.bytes, line.source.language) {
        Some(both) if kept.is_none() && old.stage != "compute" => both.map(Some).into(),
        _ => vec![kept],
    }
}

/// None if the module has none of the old shader's stage.
fn choose_entry(loaded: &Loaded, name: Option<&str>, old: &CapturedShader) -> Result<Option<EntryPoint>> {
    let mut entries = loaded.shader.get().entries.all();
    entries.retain(|one| {
        one.stage.is_some_and(|stage| stage.name() == old.stage) && name.is_none_or(|name| name == one.name)
    });
    if entries.iter().any(|one| one.name == old.entry) {
        entries.retain(|one| one.name == old.entry);
    }
    if entries.len() > 1 {
        let names = Vec::from_iter(entries.iter().map(|one| one.name.as_str())).join(", ");
        return Err(error!(Usage, "the new shader has several {} entry points: {names}", old.stage)
            .help("choose one with --entry"));
    }
    Ok(entries.pop())
}

/// One entry point may replace several shaders only if those were one too.
fn check_is_unambiguous(capture: &Manifest, replacements: &[(ShaderIndex, CapturedShader)]) -> Result<()> {
    let origin = |index: ShaderIndex| {
        let old = shader_at(capture, index);
        (file_of(old), &old.entry, &old.code.flags)
    };
    for (index, new) in replacements {
        let conflicts = |(other, theirs): &&(ShaderIndex, CapturedShader)| {
            (&theirs.stage, &theirs.entry) == (&new.stage, &new.entry) && origin(*other) != origin(*index)
        };
        if let Some(((other, _), _)) = replacements.iter().find(conflicts) {
            return Err(error!(
                Usage,
                "it could replace the {} shader of pass {} or of pass {other}", new.stage, index.0
            )
            .help(SAY_WHICH));
        }
    }
    Ok(())
}

/// The flags and the overrides that went into a captured module, and not into its replacement.
fn what_is_lost(old: &Code, new: &Code) -> Option<Diagnostic> {
    let name = frontend::macro_name;
    let flags =
        old.flags.iter().filter(|flag| new.flags.iter().all(|given| name(given) != name(flag))).cloned();
    let overrides = old.overrides.iter().filter(|(own, _)| !new.overrides.contains_key(*own));
    let lost = Vec::from_iter(flags.chain(overrides.map(|(own, value)| format!("`override` {own}={value}"))));
    let text =
        format!("the captured shader was compiled with {}, and its replacement is not", lost.join(" and "));
    (!lost.is_empty()).then(|| Diagnostic::new(text).help("give each again, if the new shader needs it"))
}
