//! A pass on the device: its pipelines, and what they are bound to in each arrangement of the blobs.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::descriptors::Descriptors;
use super::draw::Drawing;
use super::resources::{Resource, write_addresses};
use super::{
    Blob, Constants, Context, PipelineDescription, Region, StageDescription, Stages, StepParameters, Work,
};
use crate::Result;
use crate::api_names::OPEN_VALIDATED;
use crate::diagnostic::error;

pub struct Pipeline {
    variants: Vec<Owned<vk::Pipeline>>,
    layout: Owned<vk::PipelineLayout>,
    /// By arrangement.
    descriptors: Vec<Descriptors>,
    push_constants: Vec<Vec<u8>>,
    stages: Stages,
    job: PipelineWork,
}

/// How much of a pass's work is to be done.
#[derive(Clone, Copy)]
pub enum Share {
    All,
    Region(Region),
    Nothing,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each pass")]
enum PipelineWork {
    Dispatch { groups: [u32; 3], full_subgroups: bool, in_regions: bool },
    Draw(Drawing),
}

/// Specialization constants as Vulkan takes them.
#[derive(Default)]
struct Specialization {
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl Specialization {
    fn new(own: &Constants, varied: Option<&Constants>) -> Self {
        let (mut packed, varied) = (Self::default(), varied.map_or(&[][..], Vec::as_slice));
        let unvaried = own.iter().filter(|(id, _)| varied.iter().all(|(other, _)| other != id));
        for (constant_id, bytes) in unvaried.chain(varied) {
            let (constant_id, offset) = (*constant_id, packed.data.len() as u32);
            packed.entries.push(vk::SpecializationMapEntry { constant_id, offset, size: bytes.len() });
            packed.data.extend(bytes);
        }
        packed
    }

    fn info(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(&self.data)
    }
}

fn module(context: &Arc<Context>, spirv: &[u32]) -> Result<Owned<vk::ShaderModule>> {
    // SAFETY: the words live through the call.
    let created = unsafe {
        context.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)
    };
    context.own(created, "load the shader")
}

pub(super) fn only_pipeline(
    context: &Arc<Context>,
    created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> Result<Owned<vk::Pipeline>> {
    context
        .own(created.map(|pipelines| pipelines[0]).map_err(|(_, code)| code), "compile the shader")
        .map_err(|failure| {
            error!(Malformed, "the driver {}", failure.diagnostic().message)
                .help(format!("{OPEN_VALIDATED} or spirv-val may say why"))
        })
}

fn constants_of(shader: &StageDescription, resources: &[&Resource]) -> Constants {
    let mut constants = shader.constants.clone();
    for &(ids, blob) in &shader.addresses {
        let address = resources[blob].address().unwrap_or(0).to_le_bytes();
        constants.extend(ids.into_iter().zip(address.chunks(size_of::<u32>()).map(<[u8]>::to_vec)));
    }
    constants
}

fn bytes_of(blob: &Blob, resources: &[&Resource]) -> Vec<u8> {
    let mut bytes = blob.initial.to_vec();
    bytes.resize(blob.size as usize, 0);
    write_addresses(&mut bytes, &blob.addresses, |blob| resources[blob]);
    bytes
}

impl Pipeline {
    /// `arrangements` has the resources in each.
    pub fn new(
        context: &Arc<Context>,
        pass: &PipelineDescription,
        arrangements: &[Vec<&Resource>],
    ) -> Result<Self> {
        let stages = pass.shaders.iter().fold(Stages::empty(), |stages, shader| stages | shader.stage);
        let describe = |resources: &Vec<&Resource>| Descriptors::new(context, &pass.bindings, resources);
        let descriptors = arrangements.iter().map(describe).collect::<Result<Vec<Descriptors>>>()?;
        let push = pass.push_constants.as_ref();
        let range =
            push.map(|blob| vk::PushConstantRange::default().stage_flags(stages).size(blob.size as u32));
        // The sets' layouts are defined alike, so one serves for all.
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(std::slice::from_ref(&descriptors[0].layout.raw))
            .push_constant_ranges(range.as_slice());
        // SAFETY: the create info is valid and lives through the call.
        let layout = unsafe { context.device.create_pipeline_layout(&info, None) };
        let layout = context.own(layout, "lay out the pipeline")?;

        let job = match &pass.work {
            &Work::Dispatch { groups, full_subgroups } => {
                PipelineWork::Dispatch { groups, full_subgroups, in_regions: pass.in_regions }
            }
            Work::Draw(draw) => PipelineWork::Draw(Drawing::new(context, draw, arrangements)?),
        };
        let pushed =
            |resources: &Vec<&Resource>| push.map(|blob| bytes_of(blob, resources)).unwrap_or_default();
        Ok(Self {
            variants: job.compile(context, pass, layout.raw, &arrangements[0])?,
            layout,
            descriptors,
            push_constants: arrangements.iter().map(pushed).collect(),
            stages,
            job,
        })
    }

    /// As [`Mesh::claims`](super::Mesh::claims).
    pub fn claims(&self) -> Option<u32> {
        if let PipelineWork::Draw(drawing) = &self.job { drawing.claims() } else { None }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record<'a>(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        (parameters, share): (&StepParameters, Share),
        resource: impl Fn(usize) -> &'a Resource,
    ) {
        let point = match self.job {
            PipelineWork::Draw(_) => vk::PipelineBindPoint::GRAPHICS,
            PipelineWork::Dispatch { .. } => vk::PipelineBindPoint::COMPUTE,
        };
        let mut push_constants = self.push_constants[parameters.arrangement].clone();
        for patch in &parameters.push_patches {
            let bytes = patch.bytes(&resource);
            push_constants[patch.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
        }
        let (layout, set) = (self.layout.raw, self.descriptors[parameters.arrangement].set);
        // SAFETY: the caller's promise; everything bound was made for this pipeline.
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.variants[parameters.variant].raw);
            device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
            if !push_constants.is_empty() {
                device.cmd_push_constants(commands, layout, self.stages, 0, &push_constants);
            }
            match (&self.job, share) {
                (&PipelineWork::Dispatch { groups: [x, y, z], .. }, Share::All) => {
                    device.cmd_dispatch(commands, x, y, z)
                }
                (PipelineWork::Dispatch { .. }, Share::Nothing) => device.cmd_dispatch(commands, 0, 0, 0),
                (
                    PipelineWork::Dispatch { .. },
                    Share::Region(Region { start: [x, y, z], size: [width, height, depth] }),
                ) => {
                    device.cmd_dispatch_base(commands, x, y, z, width, height, depth);
                }
                (PipelineWork::Draw(drawing), _) => {
                    drawing.record(device, commands, parameters.arrangement, share, resource)
                }
            }
        }
    }
}

impl PipelineWork {
    /// A pipeline for each variant.
    fn compile(
        &self,
        context: &Arc<Context>,
        pass: &PipelineDescription,
        layout: vk::PipelineLayout,
        resources: &[&Resource],
    ) -> Result<Vec<Owned<vk::Pipeline>>> {
        let constants = Vec::from_iter(pass.shaders.iter().map(|shader| constants_of(shader, resources)));
        let modules = pass.shaders.iter().map(|shader| module(context, &shader.spirv));
        let modules = modules.collect::<Result<Vec<Owned<vk::ShaderModule>>>>()?;
        let names = Vec::from_iter(
            pass.shaders.iter().map(|shader| CString::new(&*shader.entry).unwrap_or_default()),
        );
        let sizes = Vec::from_iter(pass.shaders.iter().map(|shader| {
            let required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
            shader.subgroup_size.map(|size| required.required_subgroup_size(size))
        }));
        let compile = |variant: &Vec<Constants>| {
            let specialize = |index: usize| Specialization::new(&constants[index], variant.get(index));
            let specializations = Vec::from_iter((0..modules.len()).map(specialize));
            let infos = Vec::from_iter(specializations.iter().map(Specialization::info));
            let stage = |index: usize| {
                let p_next = sizes[index].as_ref().map_or(std::ptr::null(), std::ptr::from_ref).cast();
                vk::PipelineShaderStageCreateInfo { p_next, ..Default::default() }
                    .stage(pass.shaders[index].stage)
                    .module(modules[index].raw)
                    .name(&names[index])
                    .specialization_info(&infos[index])
            };
            self.pipeline(context, &Vec::from_iter((0..modules.len()).map(stage)), layout)
        };
        pass.variants.iter().map(compile).collect()
    }

    fn pipeline(
        &self,
        context: &Arc<Context>,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> Result<Owned<vk::Pipeline>> {
        let (full_subgroups, in_regions) = match *self {
            Self::Draw(ref drawing) => return drawing.pipeline(context, stages, layout),
            Self::Dispatch { full_subgroups, in_regions, .. } => (full_subgroups, in_regions),
        };
        let full = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
        let stage = if full_subgroups { stages[0].flags(full) } else { stages[0] };
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let info = if in_regions { info.flags(vk::PipelineCreateFlags::DISPATCH_BASE) } else { info };
        // SAFETY: the create info is valid and lives through the call.
        only_pipeline(context, unsafe {
            context.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
        })
    }
}
