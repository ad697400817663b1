//! From `run`'s command line to passes and options: compiles the shaders and reads their inputs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::args::{OrderArg, RunArgs};
use super::compiler::SourceCompiler;
use super::messages::Origins;
use super::pass_args::{self, PassLine, read_indices, read_values};
use super::run::{dumps, input_files, output_files};
use super::{captures, output, pass_debug, replay, system, values};
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::passes::coverage::map::Map;
use crate::run::capture::manifest::Manifest;
use crate::run::{Data, Order, Pass, RunOptions, Series};
use crate::{Diagnostic, ErrorKind};

pub struct Read {
    pub passes: Vec<Pass>,
    pub options: RunOptions,
    /// The first passes are its own.
    pub capture: Option<Manifest>,
    pub files: Origins,
    /// For coverage: the sources, with the functions that their compilers have left out.
    pub unused: Vec<Map>,
    /// The compilers'.
    pub warnings: Vec<Diagnostic>,
}

pub fn read(args: &RunArgs) -> Result<Read> {
    let mut lines = pass_args::split(args)?;
    for (pass, file) in &args.other_versions {
        pass_args::put_other_version(&mut lines, *pass, file)?;
    }
    let files =
        lines.iter().flat_map(|line| &line.files).chain(args.captures.replace.iter().map(|(_, file)| file));
    ensure!(
        files.filter(|file| *file == Path::new("-")).count() <= 1,
        "standard input can give only one shader"
    );
    let mut compiler = SourceCompiler::new(args);
    let passes = compile_passes(args, &mut lines, &mut compiler);

    let SourceCompiler { included, files, warnings, has_fragments, unused, .. } = compiler;
    // The whole line keeps only its last --indices.
    let of_indices =
        lines.iter().filter_map(|line| Some(Data::file_of(line.draws.indices.as_ref()?)?.0.to_owned()));
    let paths: Vec<PathBuf> = included.into_iter().map(|file| file.path).chain(of_indices).collect();
    if let Some(list) = &args.list_includes {
        output::write_file(list, |out| Ok(serde_json::to_writer(out, &paths)?))?;
    }
    let (mut passes, capture) = passes?;
    captures::check_destination(args)?;
    args.coverage.check()?;
    output::check_files(&output_files(args), input_files(args).chain(paths))?;
    if args.draws.image.is_some() && !has_fragments {
        let error = error!(Usage, "--image is for fragment shaders");
        return Err(error.help("save a storage image or a depth target with --dump NAME=FILE.png").into());
    }
    let mut options = options(args)?;
    let draws = Vec::from_iter((0..lines.len()).filter(|&pass| files.has(pass as u32, Stage::Vertex)));
    if draws.len() > 1 {
        give_each_draw_its_own(&draws, &lines, &mut passes, &mut options)?;
    }
    check_repeats(&lines)?;
    Ok(Read { passes, options, capture, files, unused, warnings })
}

/// With the capture that the first passes come from, if they do. `lines` then gains one for each of its own.
fn compile_passes(
    args: &RunArgs,
    lines: &mut Vec<PassLine>,
    compiler: &mut SourceCompiler,
) -> crate::Result<(Vec<Pass>, Option<Manifest>)> {
    let (captured, capture) = replay::open(args, &lines[0], compiler)?.unzip();
    let mut passes: Vec<Pass> = captured.unwrap_or_default();
    lines.splice(1..1, (1..passes.len()).map(|_| PassLine::default()));
    for (number, line) in lines.iter().enumerate().skip(passes.len()) {
        passes.push(compiler.pass(number, line).map_err(|error| explain(error, number, lines))?);
    }
    Ok((passes, capture))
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
    let policy = args.checks.policy.read(args.checks.sanitize)?;
    let [followed, followed_vertex] = args.recording.following.filters();
    let at_vertex = followed_vertex.as_ref().or(args.at_vertex.as_ref());
    Ok(RunOptions {
        entry: None,
        groups: None,
        size: args.draws.size,
        vertices: args.draws.vertices,
        indices: read_indices(&args.draws)?,
        subgroup_size: args.device.subgroup_size,
        steps: args.passes.steps,
        swaps: args.passes.swap.clone(),
        each: args.passes.each.iter().map(read_series).collect::<crate::Result<_>>()?,
        filter: followed.or(args.selection.at.clone()).unwrap_or_default(),
        vertex_filter: at_vertex.map(|axes| axes.0[0].clone().unwrap_or(0..u32::MAX)),
        instance_filter: at_vertex.and_then(|axes| axes.0[1].clone()),
        step_filter: args.at_step.clone(),
        trace: args.selection.trace.clone(),
        sanitize: args.checks.sanitize.unwrap_or_default(),
        strict: policy.is_strict,
        allow: policy.allowed,
        read_source: policy.read_source,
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
        expect_captured: args.captures.expect_captured,
        keep_results: args.captures.capture.is_some() || args.is_recorded(),
        tolerance: args.inputs.tolerance,
        relative_tolerance: args.inputs.rtol,
        keep_hints: args.keep_hints,
        counts_lines: args.counts_lines(),
        needs_names: args.needs_names(),
        plots: args.plots.variables(),
        plots_findings: args.plots.shows_findings(),
        is_debugged: args.serve_debugger,
        sought: args.recording.why.clone(),
        capacity: None,
    })
}
