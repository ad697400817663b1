//! Holds a plan to a device's limits, and turns it into the workload for that device.

use rustc_hash::FxHashSet;

use super::schedule::Schedule;
use super::tool_blobs::{self, ToolBlob};
use super::{Stop, device_limits, subgroup_size};
use crate::api_names::LENGTHS;
use crate::data::{Capacity, Memory, Sizing};
use crate::diagnostic::ensure;
use crate::gpu::{self, Adapter, Attribute, Binding, Blob, Descriptor, Draw, Mesh, Stages, Work, Workload};
use crate::passes::sanitize::rerun::ModuleChecks;
use crate::run::compile::{CompiledPass, CompiledPlan, LoweredShader};
use crate::run::launch::{Launch, stages_of};
use crate::run::resolve::resolved::{BoundShader, Resolved, ResolvedPass};
use crate::vulkan::resources::{Aspects, Usage, Window};
use crate::{Diagnostic, Result};

/// Keeps a reference that has gone a little past its buffer from landing in the next.
const GAP_WHEN_CHECKED: u64 = 1024;

/// Where a workload's shaders write.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub log: u64,
    pub log_size: u32,
    pub report_buffer: u64,
}

/// A plan as one device takes it. Only the memories in use become blobs.
pub struct Fitted<'a> {
    pub plan: &'a Resolved,
    /// The memory and size of each blob.
    pub blobs: Vec<(usize, u64)>,
    /// By memory.
    blob_of: Vec<Option<usize>>,
    /// The windows that get bytes of their own, since the device could not bind them where they are.
    copied: FxHashSet<usize>,
    pub warnings: Vec<Diagnostic>,
    has_checks: bool,
    /// The same in each compilation of the plan, but for their `SpecId`s.
    tool_blobs: Vec<ToolBlob>,
    /// By pass: what its shaders ask for.
    subgroup_sizes: Vec<Option<u32>>,
}

impl<'a> Fitted<'a> {
    pub fn new(compiled: &'a CompiledPlan, adapter: &Adapter) -> Result<Self> {
        let (plan, mut subgroup_sizes) = (&*compiled.plan, Vec::new());
        plan.subgroup_size.map_or(Ok(()), |size| subgroup_size::check_is_offered(adapter, size))?;
        for (number, (pass, own)) in plan.passes.iter().zip(&*compiled.passes).enumerate() {
            device_limits::check(pass, &own.modules, &plan.store, adapter).map_err(plan.in_pass(number))?;
            let size = subgroup_size::of_pass(pass, &own.modules, adapter, plan.subgroup_size);
            subgroup_sizes.push(size.map_err(plan.in_pass(number))?);
        }
        let (mut blobs, mut warnings) = (Vec::new(), Vec::new());
        let mut blob_of = vec![None; plan.store.memories.len()];
        for (index, memory) in plan.store.memories.iter().enumerate() {
            if let Some(usage) = memory.usage.filter(|_| memory.is_used) {
                blob_of[index] = Some(blobs.len());
                let size = fit_size(memory, usage, device_limits::capacity(adapter), &mut warnings)?;
                blobs.push((index, size + plan.overruns.spare_bytes(index)));
            }
        }
        Ok(Self {
            plan,
            tool_blobs: tool_blobs::all(compiled, blobs.len()),
            blobs,
            blob_of,
            copied: misaligned_windows(plan, adapter)?,
            warnings,
            has_checks: compiled.checks().next().is_some(),
            subgroup_sizes,
        })
    }

    /// `compiled` is of the same plan.
    pub fn workload(&self, compiled: &CompiledPlan, addresses: Addresses) -> Workload<'a> {
        let wanted = self.plan.readbacks.wanted(&self.plan.store);
        let reads_all_buffers = matches!(compiled.stop, Some(Stop::Before(_)));
        let blob = |&(memory, size): &(usize, u64)| Blob {
            read_back: (wanted[memory]
                || (reads_all_buffers && self.plan.store.memories[memory].image().is_none()))
                && self.plan.store.memories[memory].window.is_none(),
            ..self.blob(memory, size)
        };
        let of_tools = tool_blobs::all(compiled, self.blobs.len());
        let by_blob = |by_memory: &Vec<usize>| {
            let swapped = self.blobs.iter().filter_map(|&(memory, _)| self.blob_of[by_memory[memory]]);
            swapped.chain(of_tools.iter().map(|own| own.number)).collect()
        };
        let passes = self.plan.passes.iter().zip(&*compiled.passes).zip(&self.subgroup_sizes);
        let mut passes =
            Vec::from_iter(passes.map(|((pass, own), &size)| self.pass(pass, own, addresses, size)));
        for own in &of_tools {
            passes[own.pass].shaders[own.shader].addresses.extend(own.address());
            if let Work::Draw(draw) = &mut passes[own.pass].work {
                own.attach(draw);
            }
        }
        let tool_blobs = of_tools.iter().map(|own| own.blob(&self.plan.passes[own.pass].launch));
        Workload {
            blobs: self.blobs.iter().map(blob).chain(tool_blobs).collect(),
            passes,
            arrangements: self.plan.arrangements.iter().map(by_blob).collect(),
            filter_words: compiled.filter_words(),
        }
    }

    /// Only a queue that draws may fill an image of depths or of several samples, or make its levels.
    pub fn needs_graphics(&self) -> bool {
        let has_depths = |&(memory, _): &(usize, u64)| {
            self.plan.store.memories[memory]
                .image()
                .is_some_and(|shape| shape.aspects() != Aspects::COLOR || shape.samples > 1)
        };
        let draws = |pass: &ResolvedPass| {
            matches!(pass.launch, Launch::Draw { .. }) || !pass.bound.remade_levels.is_empty()
        };
        self.plan.passes.iter().any(draws) || self.blobs.iter().any(has_depths)
    }

    pub fn schedule(&self) -> Schedule<'_> {
        Schedule::new(self.plan, &self.blob_of, &self.tool_blobs)
    }

    /// Each blob that a buffer reference may point into, with its size, and the address that a program had for it.
    pub fn addressable_blobs(&self) -> impl Iterator<Item = (usize, u64, Option<u64>)> {
        let store = &self.plan.store;
        let is_addressable = |memory: &Memory| match store.addressed.is_empty() {
            true => matches!(memory.usage, Some(Usage::Storage | Usage::Pointee)) && memory.window.is_none(),
            false => memory.address.is_some(),
        };
        let all = self
            .blobs
            .iter()
            .enumerate()
            .map(|(blob, &(memory, size))| (blob, size, &store.memories[memory]));
        all.filter(move |(.., memory)| is_addressable(memory))
            .map(|(blob, size, memory)| (blob, size, memory.address))
    }

    fn blob(&self, index: usize, size: u64) -> Blob<'a> {
        let (store, memory) = (&self.plan.store, &self.plan.store.memories[index]);
        let links = memory.links.iter().filter(|(_, target)| store.program_address(**target).is_none());
        let address = |(&offset, &target): (&u64, &usize)| Some((offset, self.blob_of[target]?));
        let window = memory.window.filter(|_| !self.copied.contains(&index));
        let gap = match memory.usage {
            Some(Usage::Pointee) if self.has_checks => GAP_WHEN_CHECKED,
            // A window of uniforms is bound in whole vectors, which may end past its base.
            Some(Usage::Pointee | Usage::Vertices) if self.plan.command.is_some() => 16,
            _ => 0,
        };
        Blob {
            name: &memory.name,
            usage: memory.usage.unwrap_or(Usage::Uniform),
            size,
            gap,
            initial: &memory.bytes,
            further_levels: &memory.further_levels,
            window: window.and_then(|window| Some(Window { base: self.blob_of[window.base]?, ..window })),
            addresses: links.filter_map(address).collect(),
            read_back: false,
        }
    }

    /// The pass with blobs in place of memories.
    fn pass(
        &self,
        pass: &ResolvedPass,
        CompiledPass { modules, cover }: &CompiledPass,
        addresses: Addresses,
        subgroup_size: Option<u32>,
    ) -> gpu::PipelineDescription<'a> {
        let descriptor = |element: &Descriptor| Descriptor { blob: self.blob_in(element.blob), ..*element };
        let binding = |binding: &Binding| Binding {
            elements: binding.elements.iter().map(descriptor).collect(),
            ..*binding
        };
        let whole_words = |memory: usize| self.plan.store.memories[memory].size.max(1).next_multiple_of(4);

        let mut shaders = Vec::from_iter(
            pass.shaders
                .iter()
                .zip(modules)
                .map(|(shader, module)| self.shader(shader, module, addresses, subgroup_size)),
        );
        let work = match &pass.launch {
            Launch::Compute { groups, .. } => {
                Work::Dispatch { groups: *groups, full_subgroups: modules[0].needs_full_subgroups() }
            }
            Launch::Draw { draw, .. } => {
                shaders.extend(cover.iter().map(|cover| gpu::StageDescription {
                    stage: Stages::VERTEX,
                    spirv: cover.clone(),
                    entry: "main".to_owned(),
                    constants: Vec::new(),
                    addresses: Vec::new(),
                    subgroup_size: None,
                }));
                Work::Draw(self.draw(draw))
            }
        };
        gpu::PipelineDescription {
            shaders,
            variants: pass.variants.constants.clone(),
            work,
            push_constants: pass.bound.push_constants.map(|memory| self.blob(memory, whole_words(memory))),
            bindings: pass.bound.bindings.iter().map(binding).collect(),
            in_regions: modules.iter().any(|module| module.has_events() || module.runs_in_regions),
        }
    }

    fn blob_in(&self, memory: Option<usize>) -> Option<usize> {
        self.blob_of[memory?]
    }

    /// With the addresses among its constants.
    fn shader(
        &self,
        shader: &BoundShader,
        module: &LoweredShader,
        addresses: Addresses,
        subgroup_size: Option<u32>,
    ) -> gpu::StageDescription {
        let of_log = module.lowered.specialization(addresses.log, addresses.log_size);
        let of_report_buffer = |checks: &ModuleChecks| {
            checks.specialization(addresses.report_buffer, self.addressable_blobs().count() as u32)
        };
        let words = of_log.into_iter().chain(module.checks.iter().flat_map(of_report_buffer));
        let own = words.map(|(id, word)| (id, word.to_le_bytes().to_vec()));
        gpu::StageDescription {
            stage: stages_of(shader.stage),
            spirv: module.lowered.spirv.clone(),
            entry: shader.pipeline.entry.name.clone(),
            constants: shader.constants.iter().cloned().chain(own).collect(),
            addresses: Vec::from_iter(module.address_table_ids.zip(self.blob_in(self.plan.address_table))),
            subgroup_size,
        }
    }

    fn draw(&self, draw: &Draw) -> Draw {
        let attribute = |one: &Attribute| Some(Attribute { blob: self.blob_of[one.blob]?, ..*one });
        let mesh = |mesh: &Mesh| Mesh {
            attributes: mesh.attributes.iter().filter_map(attribute).collect(),
            indices: self.blob_in(mesh.indices),
            ..mesh.clone()
        };
        Draw {
            state: draw.state.clone(),
            size: draw.size,
            targets: draw.targets.iter().map(|&memory| self.blob_in(memory)).collect(),
            depth: self.blob_in(draw.depth),
            depth_copy: draw.depth_copy.and_then(|copy| copy.map(|memory| self.blob_of[memory])),
            mesh: draw.mesh.as_ref().map(mesh),
        }
    }
}

/// Fails if a shader may write to the base of one, since a copy would then fall behind.
fn misaligned_windows(plan: &Resolved, adapter: &Adapter) -> Result<FxHashSet<usize>> {
    let (store, limits, mut misaligned) = (&plan.store, &adapter.limits, FxHashSet::default());
    let written = plan.passes.iter().flat_map(|pass| &pass.bound.written).chain(store.addressed.values());
    let written = FxHashSet::from_iter(
        written.chain(plan.varied.iter().map(|one| &one.memory)).map(|&memory| store.base_of(memory)),
    );
    for (index, memory) in store.memories.iter().enumerate() {
        let alignment = match memory.usage {
            Some(Usage::Storage) => limits.min_storage_buffer_offset_alignment,
            Some(Usage::Uniform) => limits.min_uniform_buffer_offset_alignment,
            Some(Usage::Texels { .. }) => limits.min_texel_buffer_offset_alignment,
            _ => 1,
        };
        let Some(Window { base, offset, .. }) =
            memory.window.filter(|own| !own.offset.is_multiple_of(alignment))
        else {
            continue;
        };
        ensure!(
            !written.contains(&base),
            Device,
            "`{}` starts {offset} bytes into a buffer that is written, and {} binds one only at multiples of {alignment}",
            memory.name,
            adapter.name
        );
        misaligned.insert(index);
    }
    Ok(misaligned)
}

/// A length that nobody chose gives way to the device's limit.
fn fit_size(
    memory: &Memory,
    usage: Usage,
    capacity: Capacity,
    warnings: &mut Vec<Diagnostic>,
) -> Result<u64> {
    let (name, array) = (&memory.name, memory.open_array());
    let is_empty_of_texels = matches!(usage, Usage::Texels { .. }) && memory.size == 0;
    ensure!(!is_empty_of_texels, Usage, "the texel buffer `{name}` cannot be empty");
    // Drivers may read a uniform buffer 16 bytes at a time.
    let size = if usage == Usage::Uniform { memory.size.next_multiple_of(16) } else { memory.size };
    let limit = capacity.most_bytes(memory, usage);
    let can_shrink = memory.sizing == Sizing::Default && memory.bytes.len() as u64 <= limit;
    if let Some((offset, stride)) = array.filter(|(offset, _)| size > limit && can_shrink && *offset <= limit)
    {
        let length = (limit - offset) / stride;
        warnings.push(
            Diagnostic::new(format!("`{name}` has only {length} elements, the most that the device allows"))
                .help(format!("choose a length with {LENGTHS}")),
        );
        return Ok(offset + length * stride);
    }
    capacity.check_bytes(memory, size)?;
    Ok(size)
}
