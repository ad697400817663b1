//! A draw's render pass, its framebuffers, and the fixed state of its pipeline.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::image::Image;
use super::pipeline::{Share, only_pipeline};
use super::resources::{LAYOUT, Resource};
use super::{Attribute, Context, Draw, Region, Stages};
use crate::Result;

pub struct Drawing {
    /// By arrangement.
    framebuffers: Vec<Owned<vk::Framebuffer>>,
    pass: Owned<vk::RenderPass>,
    draw: Draw,
}

fn rectangle(Region { start: [x, y, _], size: [width, height, _] }: Region) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}

/// The colour targets, and then the depth.
fn attachments(draw: &Draw, resources: &[&Resource]) -> Vec<(vk::ImageView, vk::Format)> {
    let describe = |&blob: &usize| match resources[blob] {
        Resource::Image(Image { view, shape, .. }) => Some((view.raw, shape.format)),
        Resource::Buffer { .. } => None,
    };
    draw.targets.iter().flatten().chain(&draw.depth).filter_map(describe).collect()
}

fn render_pass(
    context: &Arc<Context>,
    draw: &Draw,
    resources: &[&Resource],
) -> Result<Owned<vk::RenderPass>> {
    let describe = |(_, format): (vk::ImageView, vk::Format)| {
        vk::AttachmentDescription::default()
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1)
            .initial_layout(LAYOUT)
            .final_layout(LAYOUT)
    };
    let attachments = Vec::from_iter(attachments(draw, resources).into_iter().map(describe));
    let mut numbers = 0..;
    let mut refer = |blob: &Option<usize>| {
        let attachment = blob.and_then(|_| numbers.next()).unwrap_or(vk::ATTACHMENT_UNUSED);
        vk::AttachmentReference { attachment, layout: LAYOUT }
    };
    let (colours, depth) = (Vec::from_iter(draw.targets.iter().map(&mut refer)), refer(&draw.depth));
    let subpass =
        [vk::SubpassDescription::default().color_attachments(&colours).depth_stencil_attachment(&depth)];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpass);
    // SAFETY: the create info is valid and lives through the call.
    context.own(unsafe { context.device.create_render_pass(&info, None) }, "create a render pass")
}

impl Drawing {
    pub fn new(context: &Arc<Context>, draw: &Draw, arrangements: &[Vec<&Resource>]) -> Result<Self> {
        let pass = render_pass(context, draw, &arrangements[0])?;
        let framebuffer = |resources: &Vec<&Resource>| {
            let views = Vec::from_iter(attachments(draw, resources).into_iter().map(|(view, _)| view));
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(pass.raw)
                .attachments(&views)
                .width(draw.size[0])
                .height(draw.size[1])
                .layers(1);
            // SAFETY: the create info is valid and lives through the call.
            context.own(unsafe { context.device.create_framebuffer(&info, None) }, "create a framebuffer")
        };
        let framebuffers = arrangements.iter().map(framebuffer).collect::<Result<_>>()?;
        Ok(Self { framebuffers, pass, draw: draw.clone() })
    }

    pub fn vertices(&self) -> Option<u32> {
        self.draw.mesh.as_ref().map(|mesh| mesh.vertices)
    }

    /// Each has a binding of its own, in this order.
    fn attributes(&self) -> impl Iterator<Item = (&Attribute, u32)> {
        self.draw.mesh.iter().flat_map(|mesh| &mesh.attributes).zip(0..)
    }

    pub fn pipeline(
        &self,
        context: &Arc<Context>,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> Result<Owned<vk::Pipeline>> {
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (&Attribute { location, format, stride, .. }, binding) in self.attributes() {
            let input_rate = vk::VertexInputRate::VERTEX;
            bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset: 0 });
        }
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let [width, height] = self.draw.size.map(|length| length as f32);
        let viewports = [vk::Viewport::default().width(width).height(height).max_depth(1.0)];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissor_count(1);
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::SCISSOR]);
        // The triangle that covers a target is clockwise, and faces the front.
        let front_face = if self.draw.mesh.is_some() {
            vk::FrontFace::COUNTER_CLOCKWISE
        } else {
            vk::FrontFace::CLOCKWISE
        };
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .rasterizer_discard_enable(stages.iter().all(|shader| shader.stage != Stages::FRAGMENT))
            .front_face(front_face)
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.draw.depth.is_some())
            .depth_write_enable(self.draw.depth.is_some())
            .depth_compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let unblended =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![unblended; self.draw.targets.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .render_pass(self.pass.raw);
        // SAFETY: the create info is valid and lives through the call.
        only_pipeline(context, unsafe {
            context.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        })
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, with one of this draw's pipelines bound.
    pub unsafe fn record<'a>(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        arrangement: usize,
        share: Share,
        resource: impl Fn(usize) -> &'a Resource,
    ) {
        let [width, height] = self.draw.size;
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass.raw)
            .framebuffer(self.framebuffers[arrangement].raw)
            .render_area(area);
        let buffer = |blob: usize| resource(blob).buffer().unwrap_or_default();
        // SAFETY: the caller's promise; the plan has held every index to the length of the attributes.
        unsafe {
            let scissor = if let Share::Region(region) = share { rectangle(region) } else { area };
            device.cmd_set_scissor(commands, 0, &[scissor]);
            for (attribute, binding) in self.attributes() {
                device.cmd_bind_vertex_buffers(
                    commands,
                    binding,
                    &[buffer(attribute.blob)],
                    &[attribute.offset],
                );
            }
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            match self.draw.mesh.as_ref().and_then(|mesh| mesh.indices) {
                // lavapipe passes over a draw of no vertex, and shades none that is in no triangle.
                _ if matches!(share, Share::Nothing) => device.cmd_draw(commands, 1, 1, 0, 0),
                Some((indices, count)) => {
                    device.cmd_bind_index_buffer(commands, buffer(indices), 0, vk::IndexType::UINT32);
                    device.cmd_draw_indexed(commands, count, 1, 0, 0, 0);
                }
                None => device.cmd_draw(commands, self.vertices().unwrap_or(3), 1, 0, 0),
            }
            device.cmd_end_render_pass(commands);
            let copy = self.draw.depth_copy.zip(self.draw.depth).filter(|_| !matches!(share, Share::Nothing));
            copy.into_iter().for_each(|(copy, depth)| copy.record(device, commands, depth, &resource));
        }
    }
}
