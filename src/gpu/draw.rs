//! A draw's render pass, its framebuffers, its pipeline and its calls.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::memory::{Buffer, Home};
use super::pipeline::{Share, only_pipeline};
use super::resources::{LAYOUT, Resource};
use super::{Attribute, Context, Draw, Mesh, Region};
use crate::Result;
use crate::vulkan::state::DrawCall;

pub struct Drawing {
    /// By arrangement.
    framebuffers: Vec<Owned<vk::Framebuffer>>,
    pass: Owned<vk::RenderPass>,
    /// The arguments of a mesh that has several calls.
    arguments: Option<Buffer>,
    draw: Draw,
}

/// Those of an indexed draw. Those of any other leave the last word unused.
type Arguments = [u32; 5];

fn rectangle(Region { start: [x, y, _], size: [width, height, _] }: Region) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}

/// The colour targets, and then the depth.
fn attachments(draw: &Draw, resources: &[&Resource]) -> Vec<(vk::ImageView, vk::Format)> {
    let describe = |&blob: &usize| resources[blob].views().map(|views| (views.written(), views.format));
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
            .samples(vk::SampleCountFlags::from_raw(draw.state.samples))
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

fn arguments(context: &Arc<Context>, mesh: &Mesh) -> Result<Buffer> {
    let of_call = |&DrawCall { first, count, vertex_offset, first_instance, instances }: &DrawCall| match mesh
        .indices
    {
        Some(_) => [count, instances, first, vertex_offset.cast_unsigned(), first_instance],
        None => [count, instances, first, first_instance, 0],
    };
    let all: Vec<Arguments> = mesh.calls.iter().map(of_call).collect();
    let mut buffer = Buffer::new(
        context,
        size_of_val(&all[..]) as u64,
        vk::BufferUsageFlags::INDIRECT_BUFFER,
        Home::Host,
    )?;
    // SAFETY: the device has not seen the buffer yet.
    unsafe { buffer.bytes_mut() }.copy_from_slice(bytemuck::cast_slice(&all));
    buffer.host().flush().map(|()| buffer)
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
        let several = draw.mesh.as_ref().filter(|mesh| mesh.calls.len() > 1);
        let arguments = several.map(|mesh| arguments(context, mesh)).transpose()?;
        Ok(Self { framebuffers, pass, arguments, draw: draw.clone() })
    }

    pub fn claims(&self) -> Option<u32> {
        self.draw.mesh.as_ref().and_then(Mesh::claims)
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
        for (&Attribute { location, format, stride, is_per_instance, .. }, binding) in self.attributes() {
            let input_rate =
                if is_per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
            bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset: 0 });
        }
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let created = self.draw.state.with_info(self.draw.targets.len(), |info| {
            let info = info
                .stages(stages)
                .vertex_input_state(&vertex_input)
                .layout(layout)
                .render_pass(self.pass.raw);
            // SAFETY: the create info is valid and lives through the call.
            unsafe { context.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
        });
        only_pipeline(context, created)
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
        let [x, y, width, height] = self.draw.state.scissor;
        let whole = Region { start: [x, y, 0], size: [width, height, 1] };
        // SAFETY: the caller's promise; with robust access, an index past the attributes reads none.
        unsafe {
            device.cmd_set_scissor(
                commands,
                0,
                &[rectangle(if let Share::Region(region) = share { region } else { whole })],
            );
            for (attribute, binding) in self.attributes() {
                let (buffer, start) = buffer(attribute.blob);
                device.cmd_bind_vertex_buffers(commands, binding, &[buffer], &[start + attribute.offset]);
            }
            if let Some((buffer, start)) = self.draw.mesh.as_ref().and_then(|mesh| mesh.indices).map(buffer) {
                device.cmd_bind_index_buffer(commands, buffer, start, vk::IndexType::UINT32);
            }
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            match (&self.draw.mesh, share) {
                // lavapipe passes over a draw of no vertex, and shades none that is in no line or triangle.
                (_, Share::Nothing) => device.cmd_draw(
                    commands,
                    (self.draw.state.topology != vk::PrimitiveTopology::POINT_LIST.as_raw()).into(),
                    1,
                    0,
                    0,
                ),
                (Some(mesh), _) => self.record_calls(device, commands, mesh),
                (None, _) => device.cmd_draw(commands, 3, 1, 0, 0),
            }
            device.cmd_end_render_pass(commands);
            let copy = self.draw.depth_copy.zip(self.draw.depth).filter(|_| !matches!(share, Share::Nothing));
            copy.into_iter().for_each(|(copy, depth)| copy.record(device, commands, depth, &resource));
        }
    }

    /// # Safety
    /// `commands` is in this draw's render pass, with all that it needs bound.
    unsafe fn record_calls(&self, device: &ash::Device, commands: vk::CommandBuffer, mesh: &Mesh) {
        let DrawCall { first, count, vertex_offset, first_instance, instances } = mesh.calls[0];
        let (calls, stride) = (mesh.calls.len() as u32, size_of::<Arguments>() as u32);
        // SAFETY: the caller's promise; the arguments are those of all the calls.
        unsafe {
            match (&self.arguments, mesh.indices) {
                (Some(all), Some(_)) => {
                    device.cmd_draw_indexed_indirect(commands, all.raw(), 0, calls, stride)
                }
                (Some(all), None) => device.cmd_draw_indirect(commands, all.raw(), 0, calls, stride),
                (None, Some(_)) => {
                    device.cmd_draw_indexed(commands, count, instances, first, vertex_offset, first_instance)
                }
                (None, None) => device.cmd_draw(commands, count, instances, first, first_instance),
            }
        }
    }
}
