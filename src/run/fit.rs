//! Holds a job to a device's limits, and turns it into the workload for that device.

use super::job::{Launch, Plan};
use crate::data::{Memory, Sizing};
use crate::diagnostic::ensure;
use crate::gpu::{Adapter, Binding, Blob, Descriptor, Usage, Work, Workload};
use crate::{Diagnostic, Result};

/// A job as one device takes it. Only the memories in use become blobs.
pub struct Fitted<'a> {
    plan: &'a Plan,
    /// The memory and size of each blob.
    pub blobs: Vec<(usize, u64)>,
    blob_of: Vec<Option<usize>>,
    bindings: Vec<Binding>,
    targets: Vec<Option<usize>>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Fitted<'a> {
    pub fn new(plan: &'a Plan, adapter: &Adapter) -> Result<Self> {
        check_launch(plan, adapter)?;
        let (mut blobs, mut blob_of, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (index, memory) in plan.store.memories.iter().enumerate() {
            let usage = memory.usage.filter(|_| memory.is_used);
            blob_of.push(usage.map(|_| blobs.len()));
            blobs.extend(
                usage
                    .map(|usage| fit_size(memory, usage, adapter, &mut warnings))
                    .transpose()?
                    .map(|size| (index, size)),
            );
        }
        let blob = |memory: Option<usize>| blob_of[memory?];
        let rebind = |binding: &Binding| Binding {
            ty: binding.ty,
            elements: binding
                .elements
                .iter()
                .map(|element| Descriptor { blob: blob(element.blob), ..*element })
                .collect(),
        };
        let bindings = plan.bound.bindings.iter().map(rebind).collect();
        let targets = if let Launch::Draw { targets, .. } = &plan.launch {
            targets.iter().copied().map(blob).collect()
        } else {
            Vec::new()
        };
        Ok(Self { plan, blobs, blob_of, bindings, targets, warnings })
    }

    pub fn workload(&self, log_address: u64, log_size: u32) -> Workload<'_> {
        let plan = self.plan;
        let wanted = plan.readings.wanted(&plan.store);
        let blob = |&(index, size): &(usize, u64)| {
            let memory = &plan.store.memories[index];
            Blob {
                name: &memory.name,
                usage: memory.usage.unwrap_or(Usage::Uniform),
                size,
                initial: &memory.bytes,
                addresses: memory
                    .links
                    .iter()
                    .filter_map(|(&offset, &target)| Some((offset, self.blob_of[target]?)))
                    .collect(),
                read_back: wanted[index],
            }
        };
        let log = plan
            .lowered
            .specialization(log_address, log_size)
            .into_iter()
            .map(|(id, word)| (id, word.to_le_bytes().to_vec()));
        let push = plan
            .bound
            .push_constants
            .map(|index| (index, plan.store.memories[index].size.max(1).next_multiple_of(4)));
        Workload {
            spirv: &plan.lowered.spirv,
            entry: &plan.entry,
            work: match &plan.launch {
                Launch::Compute { groups, .. } => Work::Dispatch { groups: *groups },
                Launch::Draw { vertex, size, .. } => {
                    Work::Draw { vertex_spirv: &vertex.spirv, size: *size, targets: &self.targets }
                }
            },
            push_constants: push.as_ref().map(blob),
            specialization: plan.specialization.iter().cloned().chain(log).collect(),
            blobs: self.blobs.iter().map(blob).collect(),
            bindings: &self.bindings,
        }
    }
}

fn check_launch(plan: &Plan, adapter: &Adapter) -> Result<()> {
    let limits = &adapter.limits;
    let mut demands: Vec<(String, u64, u32)> = Vec::new();
    match &plan.launch {
        Launch::Compute { groups, workgroup, shared_bytes } => {
            for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                demands.push((
                    format!("the number of workgroups in {name}"),
                    groups[axis].into(),
                    limits.max_compute_work_group_count[axis],
                ));
                demands.push((
                    format!("the workgroup size in {name}"),
                    workgroup[axis].into(),
                    limits.max_compute_work_group_size[axis],
                ));
            }
            let invocations =
                workgroup.iter().fold(1u64, |count, &length| count.saturating_mul(length.into()));
            demands.push((
                "the number of invocations in a workgroup".into(),
                invocations,
                limits.max_compute_work_group_invocations,
            ));
            demands.push((
                "the size of shared memory".into(),
                *shared_bytes,
                limits.max_compute_shared_memory_size,
            ));
        }
        Launch::Draw { size, targets, .. } => {
            ensure!(
                adapter.can_draw(),
                Device,
                "{} cannot draw, which a fragment shader needs",
                adapter.name
            );
            demands.push(("the target's width".into(), size[0].into(), limits.max_framebuffer_width));
            demands.push(("the target's height".into(), size[1].into(), limits.max_framebuffer_height));
            demands.push((
                "the number of colour outputs".into(),
                targets.len() as u64,
                limits.max_color_attachments,
            ));
        }
    }
    let push_bytes = plan.bound.push_constants.map_or(0, |memory| plan.store.memories[memory].size);
    demands.push(("the size of the push constants".into(), push_bytes, limits.max_push_constants_size));
    for (what, asked, limit) in demands {
        ensure!(asked <= limit.into(), Limit, "{what}, {asked}, is past the device's limit of {limit}");
    }
    Ok(())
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
                .help("choose a length with --len"),
        );
        return Ok(offset + length * stride);
    }
    ensure!(size <= limit, Limit, "`{name}` takes {size} bytes, which is past the device's limit of {limit}");
    Ok(size)
}
