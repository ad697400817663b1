//! From `run`'s command line to passes and options: compiles the shaders and reads their inputs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::args::{DrawArgs, OrderArg, RunArgs, SourceArgs};
use super::load::{self, Loaded, Purpose};
use super::messages::ShaderFiles;
use super::pass_args::{self, PassLine};
use super::run::{dumps, input_files, output_files};
use super::{output, pass_debug, system, values};
use crate::diagnostic::error;
use crate::frontend::{self, Included};
use crate::ir::Stage;
use crate::run::{Checks, Data, Order, Pass, RunOptions, Series};
use crate::{Diagnostic, ErrorKind};

pub struct Read {
    pub passes: Vec<Pass>,
    pub options: RunOptions,
    pub files: ShaderFiles,
    /// The compilers'.
    pub warnings: Vec<Diagnostic>,
}

/// What compiling one pass leaves for the next.
#[derive(Default)]
struct Compiler {
    checks: Checks,
    is_traced: bool,
    /// The numbers that have been set so far, any of which may be for a WGSL `override`.
    overrides: Vec<(String, f64)>,
    included: Vec<Included>,
    files: ShaderFiles,
    warnings: Vec<Diagnostic>,
    has_fragments: bool,
}

pub fn read(args: &RunArgs) -> Result<Read> {
    let lines = pass_args::split(args)?;
    let from_stdin = lines.iter().flat_map(|line| &line.files).filter(|file| *file == Path::new("-")).count();
    ensure!(from_stdin <= 1, "standard input can give only one shader");
    let mut compiler = Compiler {
        checks: args.checks.sanitize.unwrap_or_default(),
        is_traced: !args.selection.trace.is_empty(),
        ..Compiler::default()
    };
    let compile = |(number, line): (usize, &PassLine)| {
        compiler.pass(number, line).map_err(|error| explain(error, number, &lines))
    };
    let passes = lines.iter().enumerate().map(compile).collect::<crate::Result<Vec<Pass>>>();

    let Compiler { included, files, warnings, has_fragments, .. } = compiler;
    // The whole line keeps only its last --indices.
    let of_indices =
        lines.iter().filter_map(|line| Some(Data::file_of(line.draws.indices.as_ref()?)?.0.to_owned()));
    let paths: Vec<PathBuf> = included.into_iter().map(|file| file.path).chain(of_indices).collect();
    if let Some(list) = &args.list_includes {
        output::write_file(list, |out| Ok(serde_json::to_writer(out, &paths)?))?;
    }
    let mut passes = passes?;
    output::check_files(&output_files(args), input_files(args).chain(paths))?;
    if args.draws.image.is_some() && !has_fragments {
        let error = error!(Usage, "--image is for fragment shaders");
        return Err(error.help("save a storage image with --dump NAME=FILE.png").into());
    }
    let mut options = options(args)?;
    let draws = Vec::from_iter((0..lines.len()).filter(|&pass| files.has(pass as u32, Stage::Vertex)));
    if draws.len() > 1 {
        give_each_draw_its_own(&draws, &lines, &mut passes, &mut options)?;
    }
    check_repeats(&lines)?;
    Ok(Read { passes, options, files, warnings })
}

/// Of several draws, a later one takes the vertices and indices that follow it, unless no other has any.
fn give_each_draw_its_own(
    draws: &[usize],
    lines: &[PassLine],
    passes: &mut [Pass],
    options: &mut RunOptions,
) -> crate::Result<()> {
    let has_own =
        |pass: &usize| lines[*pass].draws.vertices.is_some() || lines[*pass].draws.indices.is_some();
    let (givers, strays): (Vec<usize>, Vec<usize>) =
        (0..lines.len()).filter(has_own).partition(|pass| draws.contains(pass));
    if let Some(stray) = strays.first().filter(|_| givers.len() > 1) {
        return Err(error!(Usage, "pass {stray} draws no vertices, so it takes no --vertices or --indices")
            .help("put each after the draw that it is for"));
    }
    let [first, ref later @ ..] = givers[..] else { return Ok(()) };
    for &pass in later {
        (passes[pass].vertices, passes[pass].indices) =
            (lines[pass].draws.vertices, read_indices(&lines[pass].draws)?);
    }
    if !later.is_empty() {
        (options.vertices, options.indices) =
            (lines[first].draws.vertices, read_indices(&lines[first].draws)?);
    }
    Ok(())
}

/// Fails if passes give different values to a flag that has one for the whole run.
fn check_repeats(lines: &[PassLine]) -> crate::Result<()> {
    let sizes = Vec::from_iter(lines.iter().filter_map(|line| line.draws.size));
    if sizes.iter().any(|size| *size != sizes[0]) {
        return Err(error!(Usage, "--size is for the whole run, and is given two sizes")
            .help("all targets have one size"));
    }
    if lines.iter().filter(|line| line.draws.image.is_some()).count() > 1 {
        return Err(error!(Usage, "--image is the last draw's picture, and is given twice")
            .help("save another target with --dump NAME=FILE.png"));
    }
    Ok(())
}

fn read_indices(args: &DrawArgs) -> crate::Result<Option<Data>> {
    args.indices
        .as_deref()
        .map(|value| Data::parse(value).map_err(|error| error.within("--indices")))
        .transpose()
}

/// An entry point that a file lacks may be another pass's.
fn explain(error: crate::Error, number: usize, lines: &[PassLine]) -> crate::Error {
    let Diagnostic { message, help, .. } = error.diagnostic().clone();
    if lines.len() == 1 || error.kind() != ErrorKind::Usage {
        return error;
    }
    let error = error.within(format_args!("pass {number}"));
    let help =
        help.map(|help| help + "; ").unwrap_or_default() + "--entry belongs to the pass that it follows";
    if message.contains("entry point") { error.help(help) } else { error }
}

impl Compiler {
    fn pass(&mut self, number: usize, line: &PassLine) -> crate::Result<Pass> {
        let set = read_values("--set", &line.set)?;
        let number_of = |(name, data): &(String, Data)| Some((name.clone(), data.single_number()?.to_f64()));
        self.overrides.extend(set.iter().filter_map(number_of));
        let (mut shaders, mut compiled_in, mut entries) = (Vec::new(), Vec::new(), line.entries.clone());
        for (index, file) in line.files.iter().enumerate() {
            let bytes =
                load::read(file).map_err(|error| if index > 0 { error.help(TWO_FILES) } else { error })?;
            if line.files.len() == 1 && entries.is_empty() && line.source.stage.is_none() {
                entries.extend(
                    frontend::entries_of_a_draw(file, &bytes, line.source.language).into_iter().flatten(),
                );
            }
            // Each name is for its own file, or else all are for each.
            let own = if entries.len() == line.files.len() { &entries[index..=index] } else { &entries[..] };
            for entry in own.iter().cloned().map(Some).chain(own.is_empty().then_some(None)) {
                let Loaded { shader, overrides, .. } =
                    self.load(number, file, &bytes, SourceArgs { entry, ..line.source.clone() })?;
                shaders.push(shader);
                compiled_in.extend(overrides);
            }
        }
        let (stage, groups, bind) = (line.source.stage, line.groups, line.bind.clone());
        Ok(Pass { shaders, entries, stage, groups, vertices: None, indices: None, bind, set, compiled_in })
    }

    fn load(&mut self, pass: usize, file: &Path, bytes: &[u8], source: SourceArgs) -> crate::Result<Loaded> {
        let (purpose, mut included) = (
            Purpose { overrides: self.overrides.clone(), checks: self.checks, is_traced: self.is_traced },
            Vec::new(),
        );
        let loaded = load::compile(file, bytes, &source, purpose, &mut included);
        self.included.append(&mut included);
        let mut loaded = loaded?;
        for warning in std::mem::take(&mut loaded.warnings) {
            self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
        }
        let mut entries = loaded.shader.get().entries.all();
        entries.retain(|entry| source.entry.as_ref().is_none_or(|name| *name == entry.name));
        for stage in entries.iter().filter_map(|entry| entry.stage) {
            self.has_fragments |= stage == Stage::Fragment;
            self.files.add(pass as u32, stage, load::shown_path(file).to_string_lossy().into_owned());
        }
        Ok(loaded)
    }
}

const TWO_FILES: &str = "a word that follows no flag is taken as a draw's second shader";

fn read_values(option: &str, given: &[(String, String)]) -> crate::Result<Vec<(String, Data)>> {
    let read = |(name, value): &(String, String)| {
        Ok((
            name.clone(),
            Data::parse_for_a_run(value).map_err(|error| error.within(format_args!("{option} {name}")))?,
        ))
    };
    given.iter().map(read).collect()
}

fn read_series((name, text): &(String, String)) -> crate::Result<(String, Series)> {
    let series = || match text.split_once("..").filter(|_| !text.starts_with('@')) {
        Some(ends) => values::signed_range(ends).map(Series::Range).map_err(|cause| error!(Usage, "{cause}")),
        None => Data::parse(text)?.list(name).map(Series::List),
    };
    Ok((name.clone(), series().map_err(|error| error.within(format_args!("--each {name}")))?))
}

/// None for 0.
pub fn limit_of(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0)
}

fn options(args: &RunArgs) -> Result<RunOptions> {
    let (style, log) = (&args.style, &args.log);
    Ok(RunOptions {
        entry: None,
        groups: None,
        size: args.draws.size,
        vertices: args.draws.vertices,
        indices: read_indices(&args.draws)?,
        steps: args.passes.steps,
        swaps: args.passes.swap.clone(),
        each: args.passes.each.iter().map(read_series).collect::<crate::Result<_>>()?,
        filter: args.selection.at.clone().unwrap_or_default(),
        vertex_filter: args.at_vertex.clone(),
        step_filter: args.at_step.clone(),
        trace: args.selection.trace.clone(),
        sanitize: args.checks.sanitize.unwrap_or_default(),
        order: if args.order == OrderArg::Arrival { Order::Arrival } else { Order::Invocation },
        tag_invocations: style.prefix || style.json || log.save_buffer.is_some() || log.formats.is_some(),
        buffer_size: log.buffer_size,
        max_buffer_size: log.max_buffer_size,
        repeat_in_device_memory: log.repeat_in_device_memory,
        reserve_by_subgroup: log.reserve_by_subgroup,
        timeout: limit_of(args.timeout),
        compile_timeout: limit_of(args.compile_timeout),
        interrupt: system::INTERRUPT.clone(),
        hash_formats: args.selection.hash_formats,
        debug: pass_debug::read(&args.debug)?,
        set: Vec::new(),
        lengths: args.inputs.len.clone(),
        samplers: args.inputs.sampler.clone(),
        read_back: dumps(args).iter().map(|dump| dump.name.to_owned()).collect(),
        expect: read_values("--expect", &args.inputs.expect)?,
        tolerance: args.inputs.tolerance,
        relative_tolerance: args.inputs.rtol,
        keep_hints: args.keep_hints,
        capacity: None,
    })
}
