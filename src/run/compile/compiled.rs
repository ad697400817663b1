//! A plan with its shaders lowered.

use std::sync::Arc;

use super::{CompileTarget, filters};
use crate::buffer::salvage::Writers;
use crate::format::Registry;
use crate::gpu::Region;
use crate::passes::channel::tool_memory::{Tool, ToolMemory};
use crate::passes::coverage::map::Map;
use crate::passes::plot::Plotted;
use crate::passes::record::program::Program;
use crate::passes::sanitize::rerun::ModuleChecks;
use crate::requirements::FULL_SUBGROUPS;
use crate::run::execute::Stop;
use crate::run::launch::volume;
use crate::run::resolve::resolved::Resolved;
use crate::{Diagnostic, Instrumented, Requirements};

/// A plan's shaders as they go to a driver. See [`Device::compile`](crate::run::Device::compile).
#[derive(Clone)]
pub struct CompiledPlan {
    pub(crate) plan: Arc<Resolved>,
    pub(crate) target: CompileTarget,
    pub(crate) passes: Arc<[CompiledPass]>,
    pub(in crate::run) formats: Arc<Registry>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Each is among the warnings too.
    pub(crate) unchecked: Vec<crate::run::Unchecked>,
    /// These two are for the recorder: the control block's bits, and the only part of a lone pass that is to run.
    pub(crate) chosen_workgroups: Option<Arc<[u32]>>,
    pub(crate) lone_region: Option<Region>,
    /// Where it is to end early.
    pub(crate) stop: Option<Stop>,
}

pub struct CompiledPass {
    /// One for each of the pass's shaders.
    pub modules: Vec<LoweredShader>,
    /// The vertex shader for a fragment shader that runs alone.
    pub cover: Option<Vec<u32>>,
}

pub struct LoweredShader {
    pub lowered: Instrumented,
    /// The format ids of its printf calls.
    pub message_ids: Vec<u32>,
    pub may_abort: bool,
    /// Whether it is to be split among submissions, if it turns out to be long.
    pub runs_in_regions: bool,
    pub address_table_ids: Option<[u32; 2]>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line records"))]
    pub program: Option<Arc<Program>>,
    pub checks: Option<ModuleChecks>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line counts"))]
    pub coverage: Option<Map>,
    pub plots: Vec<Plotted>,
    pub tool_memories: Vec<(Tool, ToolMemory)>,
}

impl CompiledPlan {
    /// The lowered SPIR-V of each shader, pass by pass. A draw's vertex shader comes first.
    pub fn spirv(&self) -> impl Iterator<Item = &[u32]> {
        self.modules().map(|module| &module.lowered.spirv[..])
    }

    /// The formats of all the shaders, which decode a saved log.
    pub fn formats(&self) -> &Registry {
        &self.formats
    }

    /// About the shaders and their inputs, and about what the device cannot give them.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// What a device needs to run every pass.
    pub fn requirements(&self) -> Requirements {
        let mut all = Requirements::default();
        self.modules().for_each(|module| all.include(&module.lowered.requirements));
        all
    }

    pub(crate) fn modules(&self) -> impl Iterator<Item = &LoweredShader> {
        self.passes.iter().flat_map(|pass| &pass.modules)
    }

    pub(crate) fn checks(&self) -> impl Iterator<Item = &ModuleChecks> {
        self.modules().flat_map(|module| &module.checks)
    }

    /// Whether a pass is large enough to be split for a watchdog's sake, and is not fit to be.
    #[cfg(feature = "cli")]
    pub(crate) fn could_not_split(&self, pass: usize) -> bool {
        let Some((resolved, own)) = self.plan.passes.get(pass).zip(self.passes.get(pass)) else {
            return false;
        };
        resolved.launch.groups_to_split().is_some()
            && !own.modules.iter().all(|module| module.runs_in_regions)
    }

    pub(crate) fn filter_words(&self) -> Option<Vec<u32>> {
        filters::control_words(&self.plan, self.chosen_workgroups.as_deref())
    }

    pub(crate) fn writers(&self) -> Writers<'_> {
        Writers {
            formats: &self.formats,
            message_ids: self.modules().flat_map(|module| &module.message_ids).copied().collect(),
            invocations: self.plan.shaders().map(|shader| volume(shader.grid)).max().unwrap_or(0),
        }
    }

    /// What one step takes of a log if every invocation reaches each of its calls once.
    pub(crate) fn bytes_of_a_step(&self) -> u64 {
        let size = |id: &u32| self.formats.holder_of(*id).map_or(0, |format| u64::from(format.record_size()));
        let of_each = self.plan.shaders().zip(self.modules()).map(|(shader, module)| {
            filters::count_printers(&self.plan, shader)
                .saturating_mul(module.message_ids.iter().map(size).sum())
        });
        of_each.fold(0, u64::saturating_add)
    }
}

impl LoweredShader {
    pub fn needs_full_subgroups(&self) -> bool {
        self.lowered.requirements.features.contains(FULL_SUBGROUPS)
    }

    pub fn has_events(&self) -> bool {
        self.checks.as_ref().is_some_and(ModuleChecks::has_events)
    }
}
