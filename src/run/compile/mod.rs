//! Lowers the shaders of a resolved run, with its tools and for a device's quirks.
//!
//! This is the only way from a plan to SPIR-V, for the library and the command line alike.

mod compiled;
mod filters;
mod recorder;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use compiled::{CompiledPass, CompiledPlan, LoweredShader};
#[cfg(feature = "cli")]
pub use {filters::of_stage as filter_of_stage, recorder::workgroups_of};

use super::launch::Launch;
use super::resolve::resolved::{BoundShader, Resolved};
use super::{Check, Unchecked};
use crate::data::Memory;
use crate::diagnostic::error;
use crate::format::Registry;
use crate::ir::Shader;
use crate::passes::sanitize::pass::Reporting;
use crate::passes::sanitize::rerun::ModuleChecks;
use crate::passes::{Settings, trace_past_the_end, with_trace_help};
use crate::quirks::Quirks;
use crate::{Diagnostic, Options, Result, instrument, instrument_shader, requirements};

/// All that lowering asks of a device. The default is a GPU of which nothing is known.
#[derive(Clone, Copy, Default)]
pub struct CompileTarget {
    pub quirks: Quirks,
    pub shared_memory_limit: Option<u32>,
    /// Vulkan's flags of the stages that have subgroup ballots.
    pub ballot_stages: u32,
    /// Whether the system resets it when a submission takes long.
    pub has_watchdog: bool,
}

/// Which of the plan's tools a compilation has.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line records"))]
pub enum Build {
    /// All but the recorder.
    Plain,
    /// The recorder alone, for the invocations that the filters choose.
    Following,
    /// The recorder alone, for chosen workgroups, with their messages.
    Stepping,
    /// The recorder alone, for chosen workgroups, and with every write listed.
    Recording,
}

/// `reporting` says which sites of the checks report in each module, over all passes. It is empty for a
/// first run.
pub fn compile(
    plan: &Arc<Resolved>,
    target: CompileTarget,
    build: Build,
    reporting: Vec<Reporting>,
) -> Result<CompiledPlan> {
    let (formats, warnings, unchecked, traces) = Default::default();
    let mut compiler = PlanCompiler {
        plan,
        target,
        build,
        reporting: reporting.into_iter(),
        formats,
        warnings,
        unchecked,
        traces,
    };
    let passes = (0..plan.passes.len()).map(|number| compiler.pass(number).map_err(plan.in_pass(number)));
    let passes = passes.collect::<Result<Arc<[CompiledPass]>>>()?;
    let PlanCompiler { formats, mut warnings, unchecked, traces, .. } = compiler;
    if build == Build::Plain {
        traces.check_all_matched(plan)?;
        traces.check_all_plotted(plan, &passes)?;
    }

    warnings.extend(unchecked.iter().map(Unchecked::warning));
    warnings.extend(plan.warnings.iter().cloned().chain(filters::unmatched(plan)));
    // One file may serve many passes.
    let mut seen = FxHashSet::default();
    warnings.retain(|warning| seen.insert(warning.clone()));
    let (plan, formats) = (plan.clone(), Arc::new(formats));
    Ok(CompiledPlan {
        plan,
        target,
        passes,
        formats,
        warnings,
        unchecked,
        chosen_workgroups: None,
        lone_region: None,
        stop: None,
    })
}

struct PlanCompiler<'a> {
    plan: &'a Resolved,
    target: CompileTarget,
    build: Build,
    reporting: std::vec::IntoIter<Reporting>,
    formats: Registry,
    warnings: Vec<Diagnostic>,
    unchecked: Vec<Unchecked>,
    traces: Traces,
}

/// What the patterns have met in the modules so far.
#[derive(Default)]
struct Traces {
    matched: BTreeSet<String>,
    /// The patterns that reach past an array's end, each with that length.
    overshot: BTreeMap<String, u64>,
    traceable_names: BTreeSet<String>,
    has_met_dxc: bool,
}

impl PlanCompiler<'_> {
    fn pass(&mut self, number: usize) -> Result<CompiledPass> {
        let pass = &self.plan.passes[number];
        let cover = match &pass.launch {
            Launch::Draw { cover: Some(cover), .. } => {
                let options = Options { debug: self.plan.tools.debug.clone(), ..Options::default() };
                Some(instrument_shader(Shader::clone(cover), &options)?)
            }
            _ => None,
        };
        let (mut modules, mut first_site) = (Vec::new(), 0);
        for shader in &pass.shaders {
            if pass.launch.has_mesh() && shader.writes && self.plan.tools.sanitize.contains(Check::Race) {
                let text = format!("races in {}, since its pass draws vertices", shader.label);
                Unchecked::new(Check::Race, text, None).add_to(&mut self.unchecked);
            }
            let mut settings = settings::of_shader(self.plan, number, shader, self.target);
            settings.sanitize.first_site = first_site;
            settings.sanitize.reporting = self.reporting.next().unwrap_or(Reporting::FirstRun);
            if self.build != Build::Plain {
                settings = recorder::settings(self.plan, number, shader, self.build, settings);
            }
            let mut module = self.module(shader, settings)?;

            let features = &mut module.lowered.requirements.features;
            features.extend(requirements::for_stores(shader.stage).filter(|_| shader.may_write));
            features.extend(pass.has_wider_outputs.then_some("maintenance4"));
            features.extend(pass.features());
            // The samples of an image are given their values by a shader.
            let is_multisampled =
                |memory: &Memory| memory.is_used && memory.image().is_some_and(|shape| shape.samples > 1);
            features
                .extend(self.plan.store.memories.iter().any(is_multisampled).then_some("sampleRateShading"));
            features.extend(cover.iter().flat_map(|cover| &cover.requirements.features));
            let sites = module.checks.as_ref().map_or(0, |checks| checks.catalog.sites.len() as u32);
            first_site += sites.next_multiple_of(u32::BITS);
            modules.push(module);
        }
        Ok(CompiledPass { modules, cover: cover.map(|cover| cover.spirv) })
    }

    fn module(&mut self, shader: &BoundShader, settings: Settings) -> Result<LoweredShader> {
        let (mut lowered, products) = instrument::lower(shader.shader.clone(), &settings, &mut self.formats)?;
        self.warnings.append(&mut lowered.warnings);
        products.unchecked.iter().for_each(|one| _ = one.add_to(&mut self.unchecked));
        self.traces.matched.extend(products.matched_traces);
        self.traces.overshot.extend(products.overshot_traces);
        self.traces.traceable_names.extend(products.traceable_names);
        self.traces.has_met_dxc |= products.is_traced_from_dxc;
        Ok(LoweredShader {
            lowered,
            message_ids: products.message_ids,
            may_abort: products.may_abort,
            runs_in_regions: products.runs_in_regions,
            address_table_ids: products.address_table_ids,
            program: products.program.map(Arc::new),
            coverage: products.coverage,
            plots: products.plots,
            tool_memories: products.tool_memories,
            checks: products.sanitized.map(ModuleChecks::new),
        })
    }
}

impl Traces {
    fn check_all_plotted(&self, plan: &Resolved, passes: &[CompiledPass]) -> Result<()> {
        let plotted = || passes.iter().flat_map(|pass| &pass.modules).flat_map(|module| &module.plots);
        let Some(name) = plan.tools.plots.iter().find(|name| plotted().all(|one| one.name != **name)) else {
            return Ok(());
        };
        let error = error!(
            Usage,
            "cannot plot `{name}`: no fragment or compute shader assigns or reads anything of that name"
        );
        Err(with_trace_help(error, name, &self.traceable_names, self.has_met_dxc))
    }

    /// With one shader, its own pass has refused a pattern that matches nothing.
    fn check_all_matched(&self, plan: &Resolved) -> Result<()> {
        let is_unmatched = |pattern: &&String| *pattern != "*" && !self.matched.contains(*pattern);
        let unmatched = plan.tools.trace.iter().find(is_unmatched).filter(|_| plan.shaders().count() > 1);
        let Some(pattern) = unmatched else { return Ok(()) };
        Err(match self.overshot.get(pattern) {
            Some(&length) => trace_past_the_end(pattern, length),
            None => {
                let error = error!(Usage, "nothing named `{pattern}` is stored to");
                with_trace_help(error, pattern, &self.traceable_names, self.has_met_dxc)
            }
        })
    }
}
