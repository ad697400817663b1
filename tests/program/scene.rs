//! Frames of indexed, instanced draws into 8 by 8 pixels, with every test and blending. It needs `with=recent`.
//!
//! A draw has its number as the value. Location 0 is a `vec2` corner of a square from 0 to 1, and location 1 a
//! `vec2` for each of two instances. The strip ends with a triangle that faces away.

use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as Usage, ImageAspectFlags as Aspects, ImageLayout as Layout};
use ash::vk::{AttachmentLoadOp as Load, AttachmentStoreOp as Store, ImageUsageFlags as ImageUsage};

use crate::gpu::Gpu;
use crate::images::{self, Image};
use crate::screen::Screen;
use crate::shaders::{self, Shader};

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
const SIDE: u32 = 8;
const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: SIDE, height: SIDE } };
const VIEWPORT: vk::Viewport =
    vk::Viewport { x: 1.0, y: 8.0, width: 7.0, height: -7.5, min_depth: 0.25, max_depth: 0.75 };
const COLOURS: vk::Format = vk::Format::R8G8B8A8_UNORM;
const CLEARS: [vk::ClearValue; 2] = [
    vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.2, 1.0] } },
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 1 } },
];
/// Of the colours, the depths, and the target that samples are resolved to.
const LAYOUTS: [Layout; 3] = [
    Layout::COLOR_ATTACHMENT_OPTIMAL,
    Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    Layout::COLOR_ATTACHMENT_OPTIMAL,
];

pub struct Plan<'a> {
    pub shaders: &'a [&'a str],
    /// Any of `dynamic` (rendering), `samples` (four), `nested` (in a secondary), `d24` (bits of depth), `indirect`
    /// and `presented`.
    pub traits: &'a str,
    pub frames: u32,
    pub draws_in_each: u32,
}

struct Scene<'a> {
    gpu: &'a Gpu,
    plan: &'a Plan<'a>,
    samples: vk::SampleCountFlags,
    targets: Vec<Image>,
    /// Null with dynamic rendering.
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
}

/// Gives the pixels of the last frame.
pub unsafe fn draw(gpu: &Gpu, plan: &Plan) -> VkResult<Vec<u32>> {
    let scene = Scene::new(gpu, plan)?;
    let pipeline = scene.pipeline()?;
    let vertices = [9.0_f32, 9.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.5, 0.0, -0.9, -0.8, -0.3, -0.2];
    let vertices = gpu.buffer_of(&vertices, Usage::VERTEX_BUFFER)?;
    let indices = gpu.buffer_of(&[7_u16, 7, 7, 0, 2, 1, 3, 4], Usage::INDEX_BUFFER)?;
    let call = vk::DrawIndexedIndirectCommand {
        index_count: 5,
        instance_count: 2,
        first_index: 3,
        vertex_offset: 1,
        first_instance: 0,
    };
    let calls = gpu.buffer_of(&[call], Usage::INDIRECT_BUFFER)?;
    let pixels = gpu.buffer(u64::from(SIDE * SIDE * 4), Usage::TRANSFER_DST)?;
    let screen = plan.has("presented").then(|| Screen::new(gpu)).transpose()?;

    let device = &gpu.device;
    for frame in 0..plan.frames {
        let draws = |commands: vk::CommandBuffer| {
            device.cmd_bind_pipeline(commands, POINT, pipeline);
            device.cmd_set_viewport(commands, 0, &[VIEWPORT]);
            device.cmd_bind_vertex_buffers(commands, 0, &[vertices; 2], &[0, 48]);
            // lavapipe 22 passes over the offset in an indirect draw.
            let offset = if plan.has("indirect") { 0 } else { 4 };
            device.cmd_bind_index_buffer(commands, indices, offset, vk::IndexType::UINT16);
            for value in frame * plan.draws_in_each..(frame + 1) * plan.draws_in_each {
                gpu.feed(commands, POINT, &[value]);
                if plan.has("indirect") {
                    device.cmd_draw_indexed_indirect(commands, calls, 0, 1, 0);
                } else {
                    device.cmd_draw_indexed(commands, call.index_count, call.instance_count, 1, 1, 0);
                }
            }
        };
        let secondary = plan.has("nested").then(|| scene.secondary(draws)).transpose()?;
        gpu.wait(gpu.start(|commands| {
            scene.render(commands, || match secondary {
                Some(secondary) => device.cmd_execute_commands(commands, &[secondary]),
                None => draws(commands),
            });
            scene.read(commands, pixels.raw);
        })?)?;
        screen.iter().try_for_each(|screen| screen.present(gpu))?;
    }
    Ok(std::slice::from_raw_parts(pixels.mapped.cast(), (SIDE * SIDE) as usize).to_vec())
}

impl Plan<'_> {
    fn depths(&self) -> vk::Format {
        if self.has("d24") { vk::Format::D24_UNORM_S8_UINT } else { vk::Format::D32_SFLOAT_S8_UINT }
    }

    fn has(&self, name: &str) -> bool {
        self.traits.split('+').any(|one| one == name)
    }
}

impl<'a> Scene<'a> {
    unsafe fn new(gpu: &'a Gpu, plan: &'a Plan) -> VkResult<Self> {
        let samples = vk::SampleCountFlags::from_raw(if plan.has("samples") { 4 } else { 1 });
        let shown = images::square(SIDE, COLOURS, ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_SRC);
        let depths =
            images::square(SIDE, plan.depths(), ImageUsage::DEPTH_STENCIL_ATTACHMENT).samples(samples);
        let mut targets = vec![
            Image::new(gpu, &shown.samples(samples), Aspects::COLOR)?,
            Image::new(gpu, &depths, Aspects::DEPTH | Aspects::STENCIL)?,
        ];
        if plan.has("samples") {
            targets.push(Image::new(gpu, &shown, Aspects::COLOR)?);
        }
        let mut scene =
            Self { gpu, plan, samples, targets, pass: Default::default(), framebuffer: Default::default() };
        if !plan.has("dynamic") {
            scene.make_pass()?;
        }
        Ok(scene)
    }

    unsafe fn make_pass(&mut self) -> VkResult<()> {
        let attachment = |place: usize, format: vk::Format| {
            let one = vk::AttachmentDescription::default().format(format).samples(self.samples);
            let one = one.load_op(Load::CLEAR).stencil_load_op(Load::CLEAR);
            one.initial_layout(LAYOUTS[place]).final_layout(LAYOUTS[place])
        };
        let attachments = [
            attachment(0, COLOURS),
            attachment(1, self.plan.depths()).store_op(Store::DONT_CARE).stencil_store_op(Store::DONT_CARE),
            attachment(2, COLOURS).samples(vk::SampleCountFlags::TYPE_1).load_op(Load::DONT_CARE),
        ];
        let [colours, depths, resolved] = [0, 1, 2]
            .map(|place| [vk::AttachmentReference { attachment: place, layout: LAYOUTS[place as usize] }]);
        let mut subpass = vk::SubpassDescription::default()
            .color_attachments(&colours)
            .depth_stencil_attachment(&depths[0]);
        if self.plan.has("samples") {
            subpass = subpass.resolve_attachments(&resolved);
        }
        let (device, subpasses) = (&self.gpu.device, [subpass]);
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments[..self.targets.len()]);
        let pass = device.create_render_pass(&info.subpasses(&subpasses), None)?;
        let views = Vec::from_iter(self.targets.iter().map(|target| target.view));
        let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
        let framebuffer = device.create_framebuffer(&info.width(SIDE).height(SIDE).layers(1), None)?;
        self.gpu.at_the_end(move |device| {
            device.destroy_framebuffer(framebuffer, None);
            device.destroy_render_pass(pass, None);
        });
        (self.pass, self.framebuffer) = (pass, framebuffer);
        Ok(())
    }

    unsafe fn pipeline(&self) -> VkResult<vk::Pipeline> {
        let rates = [(0, vk::VertexInputRate::VERTEX), (1, vk::VertexInputRate::INSTANCE)];
        let bindings = rates.map(|(binding, input_rate)| vk::VertexInputBindingDescription {
            binding,
            stride: 8,
            input_rate,
        });
        let attributes = [0, 1].map(|location| {
            let format = vk::Format::R32G32_SFLOAT;
            vk::VertexInputAttributeDescription { location, binding: location, format, offset: 0 }
        });
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
        let viewports = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissors(&[AREA]);
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::VIEWPORT]);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .cull_mode(vk::CullModeFlags::BACK);
        let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(self.samples);
        // A sample is drawn four times at most.
        let stencil =
            vk::StencilOpState::default().pass_op(vk::StencilOp::INCREMENT_AND_CLAMP).write_mask(0xff);
        let stencil = stencil.compare_op(vk::CompareOp::GREATER).reference(5).compare_mask(0xff);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true);
        let depth = depth
            .depth_compare_op(vk::CompareOp::LESS)
            .stencil_test_enable(true)
            .front(stencil)
            .back(stencil);
        let blends = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[COLOURS]);
        let mut formats =
            formats.depth_attachment_format(self.plan.depths()).stencil_attachment_format(self.plan.depths());
        let state = vk::GraphicsPipelineCreateInfo::default()
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewports)
            .dynamic_state(&dynamic)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending)
            .layout(self.gpu.layout)
            .render_pass(self.pass)
            .push_next(&mut formats);
        let shaders = Vec::from_iter(self.plan.shaders.iter().map(|path| Shader::read(path)));
        shaders::pipeline(self.gpu, &shaders, |stages| {
            self.gpu.device.create_graphics_pipelines(
                vk::PipelineCache::null(),
                &[state.stages(stages)],
                None,
            )
        })
    }

    unsafe fn secondary(&self, body: impl FnOnce(vk::CommandBuffer)) -> VkResult<vk::CommandBuffer> {
        let formats =
            vk::CommandBufferInheritanceRenderingInfo::default().color_attachment_formats(&[COLOURS]);
        let formats =
            formats.depth_attachment_format(self.plan.depths()).stencil_attachment_format(self.plan.depths());
        let mut formats = formats.rasterization_samples(self.samples);
        let inherited =
            vk::CommandBufferInheritanceInfo::default().render_pass(self.pass).push_next(&mut formats);
        self.gpu.secondary(&inherited, vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE, body)
    }

    unsafe fn render(&self, commands: vk::CommandBuffer, body: impl FnOnce()) {
        let (device, is_nested) = (&self.gpu.device, self.plan.has("nested"));
        for (target, layout) in self.targets.iter().zip(LAYOUTS) {
            target.change_layout(self.gpu, commands, [Layout::UNDEFINED, layout]);
        }
        if !self.plan.has("dynamic") {
            let info =
                vk::RenderPassBeginInfo::default().render_pass(self.pass).framebuffer(self.framebuffer);
            let contents = if is_nested {
                vk::SubpassContents::SECONDARY_COMMAND_BUFFERS
            } else {
                vk::SubpassContents::INLINE
            };
            device.cmd_begin_render_pass(commands, &info.render_area(AREA).clear_values(&CLEARS), contents);
            body();
            return device.cmd_end_render_pass(commands);
        }
        let [mut colours, depths] = [0, 1].map(|place| {
            let one = vk::RenderingAttachmentInfo::default().image_view(self.targets[place].view);
            one.image_layout(LAYOUTS[place]).load_op(Load::CLEAR).clear_value(CLEARS[place])
        });
        if let Some(resolved) = self.targets.get(2) {
            colours = colours.resolve_image_view(resolved.view).resolve_image_layout(LAYOUTS[2]);
            colours = colours.resolve_mode(vk::ResolveModeFlags::AVERAGE).store_op(Store::DONT_CARE);
        }
        let (colours, depths) = ([colours], depths.store_op(Store::DONT_CARE));
        let mut info =
            vk::RenderingInfo::default().render_area(AREA).layer_count(1).color_attachments(&colours);
        if is_nested {
            info.flags = vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS;
        }
        device.cmd_begin_rendering(commands, &info.depth_attachment(&depths).stencil_attachment(&depths));
        body();
        device.cmd_end_rendering(commands);
    }

    unsafe fn read(&self, commands: vk::CommandBuffer, pixels: vk::Buffer) {
        let (shown, layout) = (self.targets.get(2).unwrap_or(&self.targets[0]), Layout::TRANSFER_SRC_OPTIMAL);
        shown.change_layout(self.gpu, commands, [LAYOUTS[0], layout]);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(Aspects::COLOR).layer_count(1);
        let region =
            vk::BufferImageCopy::default().image_subresource(layers).image_extent(AREA.extent.into());
        self.gpu.device.cmd_copy_image_to_buffer(commands, shown.raw, layout, pixels, &[region]);
    }
}
