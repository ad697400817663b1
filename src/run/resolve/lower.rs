//! Lowers the shaders of every pass, once their resources and invocations are settled.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::PlanBuilder;
use super::draws::fullscreen;
use super::resolved::ReadyPass;
use super::shaders::already_lowered;
use super::shaders::reflected::ReflectedShader;
use super::stages::Stages;
use super::values::each::{Variants, Varied};
use crate::api_names::{FILTER, GROUPS, SIZE, STEP_FILTER, STEPS, VERTEX_FILTER, VERTICES};
use crate::diagnostic::{counted, error};
use crate::format::{Origin, Registry, Tag};
use crate::gpu::Draw;
use crate::ir::Stage;
use crate::ir::reflect::Resource;
use crate::passes::channel::Channel;
use crate::passes::sanitize::pass::{Reporting, Sanitize};
use crate::passes::sanitize::rerun::ModuleChecks;
use crate::passes::{KnownPipeline, Settings, trace_past_the_end};
use crate::run::launch::{Launch, volume};
use crate::run::module::{Module, Source};
use crate::run::overruns::Overruns;
use crate::run::{Check, Checks, Order, RunOptions};
use crate::spirv::Id;
use crate::{Diagnostic, Filter, Options, Result, instrument, requirements};

#[derive(Default)]
pub struct Lowered {
    pub passes: Vec<ReadyPass>,
    pub formats: Registry,
    pub warnings: Vec<Diagnostic>,
    pub overruns: Overruns,
    matched_traces: BTreeSet<String>,
    /// The patterns that reach past an array's end, each with that length.
    overshot_traces: BTreeMap<String, u64>,
    traceable_names: BTreeSet<String>,
    /// The memories that the passes so far may have written.
    written: FxHashSet<usize>,
}

pub fn lower_all(
    builder: &mut PlanBuilder,
    all: Vec<Stages>,
    varied: &[Varied],
    steps: u32,
    overruns: Overruns,
) -> Result<Lowered> {
    let (mut lowered, asked) = (Lowered { overruns, ..Lowered::default() }, builder.asked);
    for stages in all {
        let in_pass = asked.in_pass(stages.pass);
        lowered.add_pass(builder, stages, varied, steps).map_err(in_pass)?;
    }
    let is_unmatched = |pattern: &&String| *pattern != "*" && !lowered.matched_traces.contains(*pattern);
    if let Some(pattern) = asked.options.trace.iter().find(is_unmatched).filter(|_| builder.pass_of.len() > 1)
    {
        if let Some(&length) = lowered.overshot_traces.get(pattern) {
            return Err(trace_past_the_end(pattern, length));
        }
        return Err(error!(Usage, "nothing named `{pattern}` is stored to")
            .suggest(pattern, &lowered.traceable_names));
    }
    let modules = Vec::from_iter(lowered.passes.iter().flat_map(|pass| &pass.modules));
    builder.warnings.extend(nobody_prints(asked.options, &modules, steps));
    Ok(lowered)
}

impl Lowered {
    fn add_pass(
        &mut self,
        builder: &mut PlanBuilder,
        mut stages: Stages,
        varied: &[Varied],
        steps: u32,
    ) -> Result<()> {
        let (variants, launch) =
            (Variants::new(builder, &stages, varied, steps)?, self.launch(builder, &mut stages, steps)?);
        let (mut modules, mut first_site) = (Vec::new(), 0);
        for reflected in stages.reflected_shaders {
            already_lowered::check(builder, &reflected)?;
            let count_descriptors = |(&variable, &binding): (&Id, &u32)| {
                (variable, stages.bound.bindings[binding as usize].elements.len() as u32)
            };
            let pipeline = KnownPipeline {
                entry: reflected.entry.clone(),
                bindings: reflected.binding_of.clone(),
                specialization: reflected.specialization.bits.clone(),
                varies_constants: !variants.constants[0].is_empty(),
                descriptor_counts: reflected.binding_of.iter().map(count_descriptors).collect(),
                measured: self.overruns.measured_in(reflected.number),
            };
            let mut settings = settings(builder, &reflected, &launch, steps)?;
            (settings.pipeline, settings.sanitize.first_site) = (Some(pipeline), first_site);
            let mut module = self.add_module(reflected, &launch, settings, builder.asked.options)?;
            let features = &mut module.lowered.requirements.features;
            features.extend(stages.has_wider_outputs.then_some("maintenance4"));
            if let Launch::Draw { cover: Some(cover), .. } = &launch {
                features.extend(&cover.requirements.features);
            }
            let sites = module.checks.as_ref().map_or(0, |checks| checks.catalog.sites.len() as u32);
            first_site += sites.next_multiple_of(u32::BITS);
            modules.push(module);
        }
        self.passes.push(ReadyPass { modules, launch, bound: stages.bound, variants });
        Ok(())
    }

    fn launch(&mut self, builder: &mut PlanBuilder, stages: &mut Stages, steps: u32) -> Result<Launch> {
        // A target that something has filled, in this step or for it, is drawn over.
        let is_blank = |memory: &&usize| steps > 1 && builder.store.memories[**memory].bytes.is_empty();
        let targets = stages.targets.iter().flatten();
        let clears = Vec::from_iter(
            targets
                .clone()
                .filter(is_blank)
                .chain(&stages.depth)
                .copied()
                .filter(|memory| !self.written.contains(memory)),
        );
        self.written.extend(targets.chain(&stages.depth).chain(&stages.bound.written));
        if let Some(workgroup) = stages.reflected_shaders[0].workgroup {
            return Ok(Launch::Compute { groups: stages.groups, workgroup });
        }
        let cover = stages.stand_ins.map(|memory| {
            fullscreen::cover(builder, &stages.reflected_shaders[0], memory, &mut stages.bound)
        });
        let (size, targets) = (builder.asked.target_size()?, stages.targets.clone());
        let depth_copy = stages.depth.and_then(|depth| builder.sharing.copy_of(depth));
        let draw = Draw { size, targets, depth: stages.depth, depth_copy, mesh: stages.mesh.take() };
        Ok(Launch::Draw { draw, cover: cover.transpose()?.map(Box::new), clears })
    }

    fn add_module(
        &mut self,
        reflected: ReflectedShader,
        launch: &Launch,
        mut settings: Settings,
        options: &RunOptions,
    ) -> Result<Module> {
        let ReflectedShader { shader, entry, stage, specialization, resources, label, .. } = reflected;
        let may_write = resources.iter().any(|resource: &Resource| resource.may_be_written());
        if launch.has_mesh() {
            let checks = &mut settings.sanitize.checks;
            if checks.contains(Check::Race) && resources.iter().any(Resource::is_written) {
                self.warnings
                    .push(Diagnostic::new(format!("not checked: races in {label}, which draws vertices")));
            }
            *checks = without_races(*checks);
        }
        let source = (options.quirks.is_none() || !settings.sanitize.checks.is_empty()).then(|| Source {
            code: Arc::new((shader.clone(), self.formats.clone())),
            settings: Arc::new(AssertUnwindSafe(settings.clone())),
        });
        let (mut lowered, products) = instrument::lower(shader, &settings, &mut self.formats)?;
        lowered.requirements.features.extend(requirements::for_stores(stage).filter(|_| may_write));
        self.warnings.append(&mut lowered.warnings);
        self.matched_traces.extend(products.matched_traces);
        self.overshot_traces.extend(products.overshot_traces);
        self.traceable_names.extend(products.traceable_names);
        Ok(Module {
            lowered,
            entry: entry.name,
            stage,
            grid: launch.grid(stage),
            constants: specialization.entries,
            filter: settings.filter.clone(),
            printers: count_printers(&settings.filter, launch.grid(stage)),
            message_ids: products.message_ids,
            may_abort: products.may_abort,
            checks: products.sanitized.map(ModuleChecks::new),
            source,
        })
    }
}

/// A vertex or a pixel may be shaded more than once, so neither can have a stream of events.
fn without_races(checks: Checks) -> Checks {
    [Check::Nan, Check::Bounds, Check::Undefined, Check::Uninit]
        .into_iter()
        .filter(|&check| checks.contains(check))
        .collect()
}

fn settings(
    builder: &PlanBuilder,
    reflected: &ReflectedShader,
    launch: &Launch,
    steps: u32,
) -> Result<Settings> {
    let options = builder.asked.options;
    let lowering = Options {
        hash_formats: options.hash_formats,
        filter: filter_of(options, reflected.stage, steps),
        trace: options.trace.clone(),
        shared_memory_limit: options.shared_memory_limit,
        debug: options.debug.clone(),
        ..Options::default()
    };
    let abort_tag = smallest_tag(launch.grid(reflected.stage));
    let names_invocations = options.tag_invocations || options.order == Order::Invocation;
    Ok(Settings {
        channel: Channel::LogWithControlBlock,
        always_works_around: true,
        has_robust_access: true,
        tag: if names_invocations { abort_tag } else { Tag::None },
        abort_tag,
        origin: Origin {
            has_step: steps > 1,
            pass: (builder.asked.passes.len() > 1).then_some(reflected.pass as u32),
            stage: launch.has_mesh().then_some(reflected.stage),
        },
        has_step_filter: options.step_filter.is_some() && steps > 1,
        quirks: options.quirks.unwrap_or_default(),
        keeps_hints: options.keep_hints,
        by_subgroup: options.reserve_by_subgroup && reflected.stage == Stage::Compute,
        traces_must_match: builder.pass_of.len() == 1,
        sanitize: Sanitize {
            checks: options.sanitize,
            reporting: Reporting::FirstRun,
            ..Sanitize::default()
        },
        ..lowering.settings()?
    })
}

/// With only one of the two filters given, the other kind of stage is silent.
fn filter_of(options: &RunOptions, stage: Stage, steps: u32) -> Filter {
    let (of_vertices, has_other) = (options.vertex_filter.clone(), options.filter.is_set());
    match stage {
        _ if steps == 1 && !has_a_chosen_step(options, steps) => Filter::nobody(),
        Stage::Vertex if of_vertices.is_some() || !has_other => Filter::new([of_vertices, None, None]),
        Stage::Compute | Stage::Fragment if has_other || of_vertices.is_none() => options.filter.clone(),
        _ => Filter::nobody(),
    }
}

fn has_a_chosen_step(options: &RunOptions, steps: u32) -> bool {
    options.step_filter.as_ref().is_none_or(|chosen| chosen.start < chosen.end.min(steps))
}

/// One word names the invocation in all but the very largest dispatches.
fn smallest_tag(grid: [u64; 3]) -> Tag {
    let [width, height, _] = grid;
    let fits_a_word = volume(grid) <= u32::MAX.into();
    if fits_a_word { Tag::Linear { width: width as u32, height: height as u32 } } else { Tag::Xyz }
}

fn count_printers(filter: &Filter, grid: [u64; 3]) -> u64 {
    let along = |axis: usize| match &filter.0[axis] {
        Some(range) => grid[axis].min(range.end.into()).saturating_sub(range.start.into()),
        None => grid[axis],
    };
    volume([0, 1, 2].map(along))
}

/// A warning for each filter that matches nothing.
fn nobody_prints(options: &RunOptions, modules: &[&Module], steps: u32) -> Vec<Diagnostic> {
    if !has_a_chosen_step(options, steps) {
        let text = format!("{STEP_FILTER} matches none of the {}", counted(steps.into(), "step"));
        return vec![Diagnostic::new(text).help(format!("steps count from 0; see {STEPS}"))];
    }
    let (of_vertices, others): (Vec<&Module>, Vec<&Module>) =
        modules.iter().partition(|module| module.stage == Stage::Vertex);
    let largest_if_silent = |modules: &[&Module]| {
        let grid = modules.iter().map(|module| module.grid).max_by_key(|&grid| volume(grid));
        grid.filter(|_| modules.iter().all(|module| module.printers == 0))
    };
    let mut warnings: Vec<Diagnostic> = Vec::new();
    if let Some([vertices, ..]) = largest_if_silent(&of_vertices).filter(|_| options.vertex_filter.is_some())
    {
        let text = format!("{VERTEX_FILTER} matches none of the {vertices} vertices");
        warnings.push(Diagnostic::new(text).help(format!("see {VERTICES}")));
    }
    if let Some([x, y, z]) = largest_if_silent(&others).filter(|_| options.filter.is_set()) {
        let text = format!("{FILTER} matches none of the {x}x{y}x{z} invocations");
        warnings.push(Diagnostic::new(text).help(format!("see {GROUPS} and {SIZE}")));
    }
    if others.is_empty() && options.filter.is_set() {
        let text = format!("{FILTER} is for invocations and pixels, and the run has only vertices");
        warnings.push(Diagnostic::new(text).help(format!("choose those with {VERTEX_FILTER}")));
    }
    warnings
}
