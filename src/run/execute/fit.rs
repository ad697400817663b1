//! Holds a plan to a device's limits, and turns it into the workload for that device.

use std::borrow::Cow;

use super::device_limits;
use super::schedule::Schedule;
use crate::api_names::LENGTHS;
use crate::data::{Memory, Sizing};
use crate::diagnostic::{ensure, error};
use crate::gpu::{self, Adapter, Attribute, Binding, Blob, Descriptor, Draw, Mesh, Stages, Work, Workload};
use crate::passes::sanitize::rerun::ModuleChecks;
use crate::run::launch::{Launch, stages_of};
use crate::run::module::Module;
use crate::run::resolve::resolved::{ReadyPass, Resolved};
use crate::vulkan::resources::Usage;
use crate::{Diagnostic, Requirements, Result};

/// Keeps a reference that has gone a little past its buffer from landing in the next.
const GAP_WHEN_CHECKED: u64 = 1024;

/// Where a workload's shaders write.
#[derive(Clone, Copy)]
pub struct Outlets {
    pub log_address: u64,
    pub log_size: u32,
    pub report_buffer_address: u64,
}

/// A plan as one device takes it. Only the memories in use become blobs.
pub struct Fitted<'a> {
    pub plan: &'a Resolved,
    /// By pass: the plan's own, until the device or a closer look of the checks needs others.
    pub modules: Vec<Vec<Cow<'a, Module>>>,
    /// The memory and size of each blob.
    pub blobs: Vec<(usize, u64)>,
    /// By memory.
    blob_of: Vec<Option<usize>>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Fitted<'a> {
    pub fn new(plan: &'a Resolved, adapter: &Adapter) -> Result<Self> {
        for (number, pass) in plan.passes.iter().enumerate() {
            let checked = device_limits::check(pass, &plan.store, adapter);
            checked.map_err(|error| {
                if plan.passes.len() > 1 { error.within(format_args!("pass {number}")) } else { error }
            })?;
        }
        let (mut blobs, mut warnings) = (Vec::new(), Vec::new());
        let mut blob_of = vec![None; plan.store.memories.len()];
        for (index, memory) in plan.store.memories.iter().enumerate() {
            if let Some(usage) = memory.usage.filter(|_| memory.is_used) {
                blob_of[index] = Some(blobs.len());
                let size = fit_size(memory, usage, adapter, &mut warnings)?;
                blobs.push((index, size + plan.overruns.spare_bytes(index)));
            }
        }
        let modules =
            plan.passes.iter().map(|pass| pass.modules.iter().map(Cow::Borrowed).collect()).collect();
        Ok(Self { plan, modules, blobs, blob_of, warnings })
    }

    /// Lowers again each module that was not lowered for this device.
    pub fn lower_for(&mut self, adapter: &Adapter) -> Result<()> {
        for module in self.modules.iter_mut().flatten() {
            if let Some(lowered) = module.for_device(adapter)? {
                *module = Cow::Owned(lowered);
            }
        }
        Ok(())
    }

    /// What the device needs to run every pass.
    pub fn requirements(&self) -> Requirements {
        let mut all = Requirements::default();
        self.modules.iter().flatten().for_each(|module| all.include(&module.lowered.requirements));
        all
    }

    pub fn workload(&self, outlets: Outlets) -> Workload<'_> {
        let wanted = self.plan.readbacks.wanted(&self.plan.store);
        let blob =
            |&(memory, size): &(usize, u64)| Blob { read_back: wanted[memory], ..self.blob(memory, size) };
        let by_blob = |by_memory: &Vec<usize>| {
            self.blobs.iter().filter_map(|&(memory, _)| self.blob_of[by_memory[memory]]).collect()
        };
        let passes = self.plan.passes.iter().zip(&self.modules);
        Workload {
            blobs: self.blobs.iter().map(blob).collect(),
            passes: passes.map(|(pass, modules)| self.pass(pass, modules, outlets)).collect(),
            arrangements: self.plan.arrangements.iter().map(by_blob).collect(),
            filter_words: self.plan.filter_words(),
        }
    }

    pub fn schedule(&self) -> Schedule<'_> {
        Schedule::new(self.plan, &self.blob_of)
    }

    /// Each blob that a buffer reference may point into, with its size.
    pub fn addressable_blobs(&self) -> impl Iterator<Item = (usize, u64)> {
        let is_addressable = |memory: usize| {
            matches!(self.plan.store.memories[memory].usage, Some(Usage::Storage | Usage::Pointee))
        };
        let all = self.blobs.iter().enumerate();
        all.filter(move |(_, (memory, _))| is_addressable(*memory)).map(|(blob, &(_, size))| (blob, size))
    }

    fn blob(&self, memory: usize, size: u64) -> Blob<'a> {
        let memory = &self.plan.store.memories[memory];
        let address = |(&offset, &target): (&u64, &usize)| Some((offset, self.blob_of[target]?));
        let needs_gap =
            memory.usage == Some(Usage::Pointee) && self.plan.modules().any(|module| module.checks.is_some());
        Blob {
            name: &memory.name,
            usage: memory.usage.unwrap_or(Usage::Uniform),
            size,
            gap: if needs_gap { GAP_WHEN_CHECKED } else { 0 },
            initial: &memory.bytes,
            addresses: memory.links.iter().filter_map(address).collect(),
            read_back: false,
        }
    }

    /// The pass with blobs in place of memories.
    fn pass<'b>(
        &'b self,
        pass: &'b ReadyPass,
        modules: &'b [Cow<Module>],
        outlets: Outlets,
    ) -> gpu::Pass<'b> {
        let descriptor = |element: &Descriptor| Descriptor { blob: self.blob_in(element.blob), ..*element };
        let binding = |binding: &Binding| Binding {
            elements: binding.elements.iter().map(descriptor).collect(),
            ..*binding
        };
        let whole_words = |memory: usize| self.plan.store.memories[memory].size.max(1).next_multiple_of(4);

        let mut shaders = Vec::from_iter(modules.iter().map(|module| self.shader(module, outlets)));
        let work = match &pass.launch {
            Launch::Compute { groups, .. } => {
                Work::Dispatch { groups: *groups, full_subgroups: modules[0].needs_full_subgroups() }
            }
            Launch::Draw { draw, cover, .. } => {
                let (stage, entry) = (Stages::VERTEX, "main");
                shaders.extend(cover.iter().map(|cover| gpu::Shader {
                    stage,
                    spirv: &cover.spirv,
                    entry,
                    constants: Vec::new(),
                }));
                Work::Draw(self.draw(draw))
            }
        };
        gpu::Pass {
            shaders,
            variants: pass.variants.constants.clone(),
            work,
            push_constants: pass.bound.push_constants.map(|memory| self.blob(memory, whole_words(memory))),
            bindings: pass.bound.bindings.iter().map(binding).collect(),
            in_regions: modules.iter().any(|module| module.has_events()),
        }
    }

    fn blob_in(&self, memory: Option<usize>) -> Option<usize> {
        self.blob_of[memory?]
    }

    /// With its outlets among its constants.
    fn shader<'b>(&self, module: &'b Module, outlets: Outlets) -> gpu::Shader<'b> {
        let of_log = module.lowered.specialization(outlets.log_address, outlets.log_size);
        let of_report_buffer = |checks: &ModuleChecks| {
            checks.specialization(outlets.report_buffer_address, self.addressable_blobs().count() as u32)
        };
        let words = of_log.into_iter().chain(module.checks.iter().flat_map(of_report_buffer));
        let own = words.map(|(id, word)| (id, word.to_le_bytes().to_vec()));
        gpu::Shader {
            stage: stages_of(module.stage),
            spirv: &module.lowered.spirv,
            entry: &module.entry,
            constants: module.constants.iter().cloned().chain(own).collect(),
        }
    }

    fn draw(&self, draw: &Draw) -> Draw {
        let attribute = |one: &Attribute| Some(Attribute { blob: self.blob_of[one.blob]?, ..*one });
        let mesh = |mesh: &Mesh| Mesh {
            vertices: mesh.vertices,
            attributes: mesh.attributes.iter().filter_map(attribute).collect(),
            indices: mesh.indices.and_then(|(memory, count)| Some((self.blob_of[memory]?, count))),
        };
        Draw {
            size: draw.size,
            targets: draw.targets.iter().map(|&memory| self.blob_in(memory)).collect(),
            depth: self.blob_in(draw.depth),
            depth_copy: draw.depth_copy.and_then(|copy| copy.map(|memory| self.blob_of[memory])),
            mesh: draw.mesh.as_ref().map(mesh),
        }
    }
}

/// A length that nobody chose gives way to the device's limit.
fn fit_size(memory: &Memory, usage: Usage, adapter: &Adapter, warnings: &mut Vec<Diagnostic>) -> Result<u64> {
    let (name, limits, array) = (&memory.name, &adapter.limits, memory.layout.runtime_array());
    let (size, limit) = match usage {
        Usage::Storage => (memory.size, limits.max_storage_buffer_range.into()),
        // Drivers may read a uniform buffer 16 bytes at a time.
        Usage::Uniform => (memory.size.next_multiple_of(16), limits.max_uniform_buffer_range.into()),
        Usage::Texels { .. } => {
            ensure!(memory.size > 0, Usage, "the texel buffer `{name}` cannot be empty");
            (
                memory.size,
                u64::from(limits.max_texel_buffer_elements) * array.map_or(1, |(_, _, stride)| stride),
            )
        }
        Usage::Pointee | Usage::Vertices | Usage::Image(_) => (memory.size, adapter.largest_allocation),
    };
    let can_shrink = memory.sizing == Sizing::Default && memory.bytes.len() as u64 <= limit;
    if let Some((offset, _, stride)) =
        array.filter(|(offset, ..)| size > limit && can_shrink && *offset <= limit)
    {
        let length = (limit - offset) / stride;
        warnings.push(
            Diagnostic::new(format!("`{name}` has only {length} elements, the most that the device allows"))
                .help(format!("choose a length with {LENGTHS}")),
        );
        return Ok(offset + length * stride);
    }
    if size <= limit {
        return Ok(size);
    }
    let too_large = error!(Limit, "`{name}` takes {size} bytes, which is past the device's limit of {limit}");
    let fits_behind_a_reference = matches!(usage, Usage::Storage) && size <= adapter.largest_allocation;
    Err(if fits_behind_a_reference {
        too_large.help("a buffer reference can reach that much")
    } else {
        too_large
    })
}
