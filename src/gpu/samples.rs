//! Fills and reads a multisampled image, which no command copies from or to a buffer.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk::{self, CommandBuffer, ImageAspectFlags as Aspects};

use super::{Context, Doing};
use crate::Result;
use crate::vulkan::samples::{Band, Kernel, LAYOUT, SampleReader, StandIn};
use crate::vulkan::texels::Texels;

/// How often a depth of 24 bits may be nudged, by half a step or a whole one.
const CORRECTIONS: u32 = 4;

pub struct Samples {
    both: ManuallyDrop<(SampleWriter, SampleReader)>,
    context: Arc<Context>,
}

impl Samples {
    pub fn new(context: &Arc<Context>, texels: Texels) -> Result<Self> {
        let (device, memory) = (&context.device, &context.adapter.memory);
        // SAFETY: the device is the context's, which outlives both.
        let both = unsafe {
            SampleWriter::new(device, memory, texels)
                .and_then(|own| Ok((own, SampleReader::new(device, memory, texels)?)))
        };
        Ok(Self {
            both: ManuallyDrop::new(both.doing("copy the samples of an image")?),
            context: context.clone(),
        })
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and all the texels are in `buffer` from that offset on.
    pub unsafe fn record_upload(&self, commands: CommandBuffer, image: vk::Image, buffer: (vk::Buffer, u64)) {
        for layer in 0..self.both.0.stand_in.texels.layers {
            // SAFETY: the caller's promise.
            unsafe { self.both.0.record(commands, buffer, image, layer) };
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and `buffer` has room for all the texels.
    pub unsafe fn record_download(
        &self,
        commands: CommandBuffer,
        image: vk::Image,
        buffer: (vk::Buffer, u64),
    ) {
        for layer in 0..self.both.0.stand_in.texels.layers {
            // SAFETY: the caller's promise.
            unsafe { self.both.1.record(commands, (image, LAYOUT, layer), layer, buffer) };
        }
    }
}

impl Drop for Samples {
    fn drop(&mut self) {
        if !self.context.is_abandoned() {
            // SAFETY: this is its only drop, and the device is idle.
            unsafe { ManuallyDrop::drop(&mut self.both) };
        }
    }
}

/// Draws each sample into a stand-in, from which a layer is then copied.
struct SampleWriter {
    stand_in: StandIn,
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    set: vk::DescriptorSet,
    pipelines: Vec<(Aspects, vk::Pipeline)>,
    /// Only for depths of 24 bits.
    corrector: Option<Kernel>,
}

#[allow(unsafe_op_in_unsafe_fn, reason = "every line calls Vulkan, with objects that the stand-in owns")]
impl SampleWriter {
    unsafe fn new(
        device: &ash::Device,
        memory: &vk::PhysicalDeviceMemoryProperties,
        texels: Texels,
    ) -> VkResult<Self> {
        use vk::ImageUsageFlags as For;
        let is_colour = texels.levels()[0].aspect == Aspects::COLOR;
        let has_24_bits = [vk::Format::X8_D24_UNORM_PACK32, vk::Format::D24_UNORM_S8_UINT]
            .contains(&vk::Format::from_raw(texels.format));
        let mut own = match (is_colour, has_24_bits) {
            (true, _) => StandIn::new(device, memory, texels, For::COLOR_ATTACHMENT, 1),
            (_, false) => StandIn::new(device, memory, texels, For::DEPTH_STENCIL_ATTACHMENT, 1),
            (_, true) => {
                StandIn::new(device, memory, texels, For::DEPTH_STENCIL_ATTACHMENT | For::SAMPLED, 2)
            }
        }?;
        let code = include_bytes!("../vulkan/samples/correct_depths.spv");
        let corrector = has_24_bits.then(|| own.kernel(code, Aspects::DEPTH)).transpose()?;
        let attachment = vk::AttachmentDescription::default()
            .format(own.format)
            .initial_layout(LAYOUT)
            .final_layout(LAYOUT);
        let (attachments, reference) = (
            [attachment.samples(vk::SampleCountFlags::from_raw(texels.samples))],
            [vk::AttachmentReference { attachment: 0, layout: LAYOUT }],
        );
        let subpass = vk::SubpassDescription::default();
        let subpasses = [if is_colour {
            subpass.color_attachments(&reference)
        } else {
            subpass.depth_stencil_attachment(&reference[0])
        }];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        let pass = own.own(device.create_render_pass(&info, None), ash::Device::destroy_render_pass)?;

        let (views, [width, height, _]) = ([own.view(own.aspects)?], texels.extent);
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        let framebuffer =
            own.own(device.create_framebuffer(&info, None), ash::Device::destroy_framebuffer)?;
        let mut writer =
            Self { set: own.set(None)?, stand_in: own, pass, framebuffer, pipelines: Vec::new(), corrector };
        for level in texels.levels() {
            let pipeline = writer.pipeline(level.aspect)?;
            writer.pipelines.push((level.aspect, pipeline));
        }
        Ok(writer)
    }

    unsafe fn pipeline(&mut self, aspect: Aspects) -> VkResult<vk::Pipeline> {
        let code: &[u8] = match aspect {
            Aspects::DEPTH => include_bytes!("../vulkan/samples/write_depths.spv"),
            Aspects::STENCIL => include_bytes!("../vulkan/samples/write_stencils.spv"),
            _ => include_bytes!("../vulkan/samples/write_colours.spv"),
        };
        let (own, stage) = (&mut self.stand_in, vk::PipelineShaderStageCreateInfo::default().name(c"main"));
        let stages = [
            stage
                .stage(vk::ShaderStageFlags::VERTEX)
                .module(own.module(include_bytes!("../vulkan/samples/cover.spv"))?),
            stage.stage(vk::ShaderStageFlags::FRAGMENT).module(own.module(code)?),
        ];
        let [width, height, _] = own.texels.extent.map(|length| length as f32);
        let (viewports, vertices) =
            ([vk::Viewport::default().width(width).height(height).max_depth(1.0)], Default::default());
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::SCISSOR, vk::DynamicState::STENCIL_WRITE_MASK]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(own.texels.samples));
        let face = vk::StencilOpState::default()
            .pass_op(vk::StencilOp::REPLACE)
            .compare_op(vk::CompareOp::ALWAYS)
            .reference(u8::MAX.into());
        let tests = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(aspect == Aspects::DEPTH)
            .depth_write_enable(aspect == Aspects::DEPTH)
            .depth_compare_op(vk::CompareOp::ALWAYS)
            .stencil_test_enable(aspect == Aspects::STENCIL)
            .front(face)
            .back(face);
        let blends =
            [vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default()
            .attachments(&blends[..usize::from(aspect == Aspects::COLOR)]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&tests)
            .color_blend_state(&blend)
            .layout(own.layout)
            .render_pass(self.pass);
        let made = own.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        own.own(made.map(|all| all[0]).map_err(|one| one.1), ash::Device::destroy_pipeline)
    }

    unsafe fn record(
        &self,
        commands: CommandBuffer,
        (buffer, start): (vk::Buffer, u64),
        image: vk::Image,
        layer: u32,
    ) {
        let (own, device) = (&self.stand_in, &self.stand_in.device);
        own.barrier(commands, true);
        if own.aspects.contains(Aspects::STENCIL) {
            let whole =
                vk::ImageSubresourceRange::default().aspect_mask(own.aspects).level_count(1).layer_count(1);
            device.cmd_clear_depth_stencil_image(commands, own.image, LAYOUT, &Default::default(), &[whole]);
        }
        for band in own.bands(layer) {
            let copy = vk::BufferCopy { src_offset: start + band.offset, dst_offset: 0, size: band.bytes };
            device.cmd_copy_buffer(commands, buffer, own.band, &[copy]);
            let corrector = self.corrector.filter(|_| band.aspect == Aspects::DEPTH);
            if corrector.is_some() {
                device.cmd_copy_buffer(commands, buffer, own.band, &[copy.dst_offset(band.bytes)]);
            }
            own.barrier(commands, false);
            self.draw(commands, &band);
            for corrector in (0..CORRECTIONS).flat_map(|_| corrector) {
                own.dispatch(commands, corrector, &band);
                self.draw(commands, &band);
            }
        }
        own.copy_layer(commands, [(own.image, LAYOUT, 0), (image, LAYOUT, layer)]);
    }

    /// A shader cannot give a stencil, so each of its bits is set by a draw of its own.
    unsafe fn draw(&self, commands: CommandBuffer, band: &Band) {
        let (own, device, point) = (&self.stand_in, &self.stand_in.device, vk::PipelineBindPoint::GRAPHICS);
        let offset = vk::Offset2D { x: 0, y: band.first_row as i32 };
        let area =
            vk::Rect2D { offset, extent: vk::Extent2D { width: own.texels.extent[0], height: band.rows } };
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass)
            .framebuffer(self.framebuffer)
            .render_area(area);
        device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
        for &(_, pipeline) in self.pipelines.iter().filter(|(aspect, _)| *aspect == band.aspect) {
            device.cmd_bind_pipeline(commands, point, pipeline);
        }
        device.cmd_bind_descriptor_sets(commands, point, own.layout, 0, &[self.set], &[]);
        device.cmd_set_scissor(commands, 0, &[area]);
        for bit in 0..if band.aspect == Aspects::STENCIL { u8::BITS } else { 1 } {
            device.cmd_set_stencil_write_mask(commands, vk::StencilFaceFlags::FRONT_AND_BACK, 1 << bit);
            own.push(commands, band, 1 << bit);
            device.cmd_draw(commands, 3, 1, 0, 0);
        }
        device.cmd_end_render_pass(commands);
        own.barrier(commands, false);
    }
}
