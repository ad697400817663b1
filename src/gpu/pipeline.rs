//! The compute pipeline, or the graphics pipeline with its render pass.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::descriptors::Descriptors;
use super::resources::{LAYOUT, Resource, write_addresses};
use super::{Blob, Context, Region, Step, Work};
use crate::Result;
use crate::api_names::OPEN_VALIDATED;
use crate::diagnostic::error;

pub struct Pipeline {
    raw: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    descriptors: Descriptors,
    stage: vk::ShaderStageFlags,
    push_constants: Vec<u8>,
    job: Job,
}

enum Job {
    Dispatch([u32; 3]),
    Draw(Target),
}

struct Target {
    framebuffer: Owned<vk::Framebuffer>,
    pass: Owned<vk::RenderPass>,
    area: vk::Rect2D,
    slots: usize,
}

fn module(context: &Arc<Context>, spirv: &[u32]) -> Result<Owned<vk::ShaderModule>> {
    // SAFETY: the words live through the call.
    let created = unsafe {
        context.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)
    };
    context.own(created, "load the shader")
}

fn only_pipeline(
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

fn bytes_of(blob: &Blob, resources: &[Resource]) -> Vec<u8> {
    let mut bytes = blob.initial.to_vec();
    bytes.resize(blob.size as usize, 0);
    write_addresses(&mut bytes, &blob.addresses, resources);
    bytes
}

fn rectangle(Region { start: [x, y, _], size: [width, height, _] }: Region) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}

impl Pipeline {
    pub fn new(context: &Arc<Context>, step: &Step, resources: &[Resource]) -> Result<Self> {
        let device = &context.device;
        let stage = if matches!(step.work, Work::Draw { .. }) {
            vk::ShaderStageFlags::FRAGMENT
        } else {
            vk::ShaderStageFlags::COMPUTE
        };
        let descriptors = Descriptors::new(context, &step.bindings, stage, resources)?;
        let push = step
            .push_constants
            .as_ref()
            .map(|blob| vk::PushConstantRange::default().stage_flags(stage).size(blob.size as u32));
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(std::slice::from_ref(&descriptors.layout.raw))
            .push_constant_ranges(push.as_slice());
        // SAFETY: the create info is valid and lives through the call.
        let layout =
            context.own(unsafe { device.create_pipeline_layout(&info, None) }, "lay out the pipeline")?;

        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (constant_id, bytes) in &step.specialization {
            entries.push(vk::SpecializationMapEntry {
                constant_id: *constant_id,
                offset: data.len() as u32,
                size: bytes.len(),
            });
            data.extend(bytes);
        }
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let (shader, name) = (module(context, step.spirv)?, CString::new(step.entry).unwrap_or_default());
        let shader_stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(shader.raw)
            .name(&name)
            .specialization_info(&specialization);
        let (raw, job) = match step.work {
            Work::Dispatch { groups, full_subgroups } => {
                let full = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
                let shader_stage = if full_subgroups { shader_stage.flags(full) } else { shader_stage };
                let info = vk::ComputePipelineCreateInfo::default().stage(shader_stage).layout(layout.raw);
                let info =
                    if step.in_regions { info.flags(vk::PipelineCreateFlags::DISPATCH_BASE) } else { info };
                // SAFETY: the create info is valid and lives through the call.
                let created =
                    unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
                (only_pipeline(context, created)?, Job::Dispatch(groups))
            }
            Work::Draw { vertex_spirv, size, ref targets } => {
                let target = Target::new(context, size, targets, resources)?;
                (target.pipeline(context, vertex_spirv, shader_stage, layout.raw)?, Job::Draw(target))
            }
        };
        let push_constants =
            step.push_constants.as_ref().map(|blob| bytes_of(blob, resources)).unwrap_or_default();
        Ok(Self { raw, layout, descriptors, stage, push_constants, job })
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record(&self, device: &ash::Device, commands: vk::CommandBuffer, region: Option<Region>) {
        let point = if matches!(self.job, Job::Draw(_)) {
            vk::PipelineBindPoint::GRAPHICS
        } else {
            vk::PipelineBindPoint::COMPUTE
        };
        // SAFETY: the caller's promise; everything bound was made for this pipeline.
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.raw.raw);
            device.cmd_bind_descriptor_sets(
                commands,
                point,
                self.layout.raw,
                0,
                &[self.descriptors.set],
                &[],
            );
            if !self.push_constants.is_empty() {
                device.cmd_push_constants(commands, self.layout.raw, self.stage, 0, &self.push_constants);
            }
            match (&self.job, region) {
                (Job::Dispatch([x, y, z]), None) => device.cmd_dispatch(commands, *x, *y, *z),
                (Job::Dispatch(_), Some(Region { start: [x, y, z], size: [width, height, depth] })) => {
                    device.cmd_dispatch_base(commands, x, y, z, width, height, depth);
                }
                (Job::Draw(target), _) => {
                    device.cmd_set_scissor(commands, 0, &[region.map_or(target.area, rectangle)]);
                    let begin = vk::RenderPassBeginInfo::default()
                        .render_pass(target.pass.raw)
                        .framebuffer(target.framebuffer.raw)
                        .render_area(target.area);
                    device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
                    device.cmd_draw(commands, 3, 1, 0, 0);
                    device.cmd_end_render_pass(commands);
                }
            }
        }
    }
}

impl Target {
    fn new(
        context: &Arc<Context>,
        [width, height]: [u32; 2],
        targets: &[Option<usize>],
        resources: &[Resource],
    ) -> Result<Self> {
        let (mut attachments, mut views, mut references) = (Vec::new(), Vec::new(), Vec::new());
        for target in targets {
            let mut attachment = vk::ATTACHMENT_UNUSED;
            if let Some(Resource::Image { view, shape, .. }) = target.map(|blob| &resources[blob]) {
                attachment = views.len() as u32;
                views.push(view.raw);
                let description = vk::AttachmentDescription::default()
                    .format(shape.format)
                    .samples(vk::SampleCountFlags::TYPE_1);
                attachments.push(description.initial_layout(LAYOUT).final_layout(LAYOUT));
            }
            references.push(vk::AttachmentReference { attachment, layout: LAYOUT });
        }
        let subpass = [vk::SubpassDescription::default().color_attachments(&references)];
        // SAFETY: each create info is valid and lives through its call.
        unsafe {
            let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpass);
            let pass = context.own(context.device.create_render_pass(&info, None), "create a render pass")?;
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(pass.raw)
                .attachments(&views)
                .width(width)
                .height(height)
                .layers(1);
            let framebuffer =
                context.own(context.device.create_framebuffer(&info, None), "create a framebuffer")?;
            Ok(Self { framebuffer, pass, area: vk::Extent2D { width, height }.into(), slots: targets.len() })
        }
    }

    fn pipeline(
        &self,
        context: &Arc<Context>,
        vertex_spirv: &[u32],
        fragment: vk::PipelineShaderStageCreateInfo,
        layout: vk::PipelineLayout,
    ) -> Result<Owned<vk::Pipeline>> {
        let vertex = module(context, vertex_spirv)?;
        let stages = [
            vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::VERTEX)
                .module(vertex.raw)
                .name(c"main"),
            fragment,
        ];
        let vk::Extent2D { width, height } = self.area.extent;
        let viewports = [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)];
        let blends = vec![
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA);
            self.slots
        ];
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissor_count(1);
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::SCISSOR]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::CLOCKWISE)
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(layout)
            .render_pass(self.pass.raw);
        // SAFETY: the create info is valid and lives through the call.
        only_pipeline(context, unsafe {
            context.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        })
    }
}
