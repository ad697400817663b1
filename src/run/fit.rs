//! Holds a plan to a device's limits, and turns it into the workload for that device.

use std::borrow::Cow;

use super::checks::StepChecks;
use super::launch::{Launch, volume};
use super::plan::Plan;
use super::samplers;
use super::step::Step;
use crate::api_names::LENGTHS;
use crate::data::{Memory, Sizing, Store};
use crate::diagnostic::ensure;
use crate::gpu::{self, Adapter, Binding, Blob, Descriptor, Usage, Work, Workload};
use crate::spirv::Capability;
use crate::{Diagnostic, Result};

/// Keeps a reference that has gone a little past its buffer from landing in the next.
const GAP_WHEN_CHECKED: u64 = 1024;

/// Where a workload's shaders write.
#[derive(Clone, Copy)]
pub struct Outlets {
    pub log_address: u64,
    pub log_size: u32,
    pub ledger_address: u64,
}

/// A plan as one device takes it. Only the memories in use become blobs.
pub struct Fitted<'a> {
    plan: &'a Plan,
    /// The plan's own, until their checks need a closer look.
    pub steps: Vec<Cow<'a, Step>>,
    /// The memory and size of each blob.
    pub blobs: Vec<(usize, u64)>,
    /// By memory.
    blob_of: Vec<Option<usize>>,
    pub warnings: Vec<Diagnostic>,
    avoids_fences: bool,
}

impl<'a> Fitted<'a> {
    pub fn new(plan: &'a Plan, adapter: &Adapter) -> Result<Self> {
        for step in &plan.steps {
            check_step(step, &plan.store, adapter)?;
        }
        let (mut blobs, mut warnings) = (Vec::new(), Vec::new());
        let mut blob_of = vec![None; plan.store.memories.len()];
        for (index, memory) in plan.store.memories.iter().enumerate() {
            if let Some(usage) = memory.usage.filter(|_| memory.is_used) {
                blob_of[index] = Some(blobs.len());
                blobs.push((index, fit_size(memory, usage, adapter, &mut warnings)?));
            }
        }
        let steps = plan.steps.iter().map(Cow::Borrowed).collect();
        Ok(Self { plan, steps, blobs, blob_of, warnings, avoids_fences: adapter.takes_fences_for_barriers() })
    }

    pub fn workload(&self, outlets: Outlets) -> Workload<'_> {
        let wanted = self.plan.readings.wanted(&self.plan.store);
        let blob =
            |&(memory, size): &(usize, u64)| Blob { read_back: wanted[memory], ..self.blob(memory, size) };
        Workload {
            blobs: self.blobs.iter().map(blob).collect(),
            steps: self.steps.iter().map(|step| self.step(step, outlets)).collect(),
        }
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
            memory.usage == Some(Usage::Pointee) && self.steps.iter().any(|step| step.checks.is_some());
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

    /// The step with blobs in place of memories, and with its outlets among its constants.
    fn step<'b>(&'b self, step: &'b Step, outlets: Outlets) -> gpu::Step<'b> {
        let blob_of = |memory: Option<usize>| self.blob_of[memory?];
        let descriptor = |element: &Descriptor| Descriptor { blob: blob_of(element.blob), ..*element };
        let binding = |binding: &Binding| Binding {
            ty: binding.ty,
            elements: binding.elements.iter().map(descriptor).collect(),
        };
        let whole_words = |memory: usize| self.plan.store.memories[memory].size.max(1).next_multiple_of(4);

        let mut specialization = step.specialization.clone();
        let of_log = step.module.specialization(outlets.log_address, outlets.log_size);
        let of_ledger = |checks: &StepChecks| {
            checks.specialization(outlets.ledger_address, self.addressable_blobs().count() as u32)
        };
        for (id, word) in of_log.into_iter().chain(step.checks.iter().flat_map(of_ledger)) {
            specialization.push((id, word.to_le_bytes().to_vec()));
        }
        specialization
            .extend(step.fence_switch.map(|id| (id, u32::from(self.avoids_fences).to_le_bytes().to_vec())));
        let work = match &step.launch {
            Launch::Compute { groups, .. } => {
                Work::Dispatch { groups: *groups, full_subgroups: step.needs_full_subgroups() }
            }
            Launch::Draw { vertex, size, targets } => Work::Draw {
                vertex_spirv: &vertex.spirv,
                size: *size,
                targets: targets.iter().copied().map(blob_of).collect(),
            },
        };
        gpu::Step {
            spirv: &step.module.spirv,
            entry: &step.entry,
            work,
            push_constants: step.bound.push_constants.map(|memory| self.blob(memory, whole_words(memory))),
            specialization,
            bindings: step.bound.bindings.iter().map(binding).collect(),
            in_regions: step.checks.as_ref().is_some_and(StepChecks::has_events),
        }
    }
}

fn check_step(step: &Step, store: &Store, adapter: &Adapter) -> Result<()> {
    let limits = &adapter.limits;
    let check = |what: &str, asked: u64, limit: u32| {
        ensure!(asked <= limit.into(), Limit, "{what}, {asked}, is past the device's limit of {limit}");
        Ok(())
    };
    match &step.launch {
        Launch::Compute { groups, workgroup, shared_bytes } => {
            for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                let (most_groups, longest) =
                    (limits.max_compute_work_group_count[axis], limits.max_compute_work_group_size[axis]);
                check(&format!("the number of workgroups in {name}"), groups[axis].into(), most_groups)?;
                check(&format!("the workgroup size in {name}"), workgroup[axis].into(), longest)?;
            }
            let (invocations, most) =
                (volume(workgroup.map(u64::from)), limits.max_compute_work_group_invocations);
            check("the number of invocations in a workgroup", invocations, most)?;
            let has_matrices =
                step.module.requirements.capabilities.contains(&Capability::CooperativeMatrixKHR);
            ensure!(
                !has_matrices || workgroup[0].is_multiple_of(adapter.subgroup_size),
                Limit,
                "cooperative matrices need full subgroups, so the workgroup size in x, {}, must be a multiple of the device's {}",
                workgroup[0],
                adapter.subgroup_size
            );
            check("the size of shared memory", *shared_bytes, limits.max_compute_shared_memory_size)?;
        }
        Launch::Draw { size: [width, height], targets, .. } => {
            ensure!(
                adapter.can_draw(),
                Device,
                "{} cannot draw, which a fragment shader needs",
                adapter.name
            );
            check("the target's width", (*width).into(), limits.max_framebuffer_width)?;
            check("the target's height", (*height).into(), limits.max_framebuffer_height)?;
            check("the number of colour outputs", targets.len() as u64, limits.max_color_attachments)?;
        }
    }
    ensure!(
        volume(step.launch.grid()) < u32::MAX.into()
            || !step.checks.as_ref().is_some_and(StepChecks::has_events),
        Limit,
        "{} invocations are past the limit of 4,294,967,294 for checks of races, barriers and shared memory",
        volume(step.launch.grid())
    );
    samplers::check_on_device(&step.bound, store, adapter)?;
    let push_bytes = step.bound.push_constants.map_or(0, |memory| store.memories[memory].size);
    check("the size of the push constants", push_bytes, limits.max_push_constants_size)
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
        Usage::Pointee | Usage::Image(_) => (memory.size, adapter.largest_allocation),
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
    ensure!(size <= limit, Limit, "`{name}` takes {size} bytes, which is past the device's limit of {limit}");
    Ok(size)
}
