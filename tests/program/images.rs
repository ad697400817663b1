//! Images and their views.

use ash::prelude::VkResult;
use ash::vk;

use crate::gpu::Gpu;

#[derive(Clone, Copy)]
pub struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
    pub whole: vk::ImageSubresourceRange,
}

/// A square of one level, one layer and one sample.
pub fn square(side: u32, format: vk::Format, usage: vk::ImageUsageFlags) -> vk::ImageCreateInfo<'static> {
    let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).usage(usage);
    let info = info.extent(vk::Extent3D { width: side, height: side, depth: 1 });
    info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1)
}

impl Image {
    pub unsafe fn new(
        gpu: &Gpu,
        info: &vk::ImageCreateInfo,
        aspects: vk::ImageAspectFlags,
    ) -> VkResult<Self> {
        let device = &gpu.device;
        let raw = device.create_image(info, None)?;
        let needs = device.get_image_memory_requirements(raw);
        let allocation = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(needs.memory_type_bits.trailing_zeros());
        let memory = device.allocate_memory(&allocation, None)?;
        device.bind_image_memory(raw, memory, 0)?;
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspects)
            .level_count(info.mip_levels)
            .layer_count(info.array_layers);
        let ty =
            if info.array_layers > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        let view = vk::ImageViewCreateInfo::default().image(raw).view_type(ty).format(info.format);
        let view = device.create_image_view(&view.subresource_range(whole), None)?;
        gpu.at_the_end(move |device| {
            device.destroy_image_view(view, None);
            device.destroy_image(raw, None);
            device.free_memory(memory, None);
        });
        Ok(Self { raw, view, whole })
    }

    /// It waits for all that came before, and all that follows waits for it.
    pub unsafe fn change_layout(
        &self,
        gpu: &Gpu,
        commands: vk::CommandBuffer,
        [old, new]: [vk::ImageLayout; 2],
    ) {
        let barrier = vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        let barrier = barrier.old_layout(old).new_layout(new).image(self.raw).subresource_range(self.whole);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        gpu.device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]);
    }

    /// For an image of `uint`s. Each texel is 10 times its level, plus its layer, plus 100.
    pub unsafe fn number(&self, gpu: &Gpu, commands: vk::CommandBuffer, then: vk::ImageLayout) {
        let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        self.change_layout(gpu, commands, [vk::ImageLayout::UNDEFINED, layout]);
        for level in 0..self.whole.level_count {
            for layer in 0..self.whole.layer_count {
                let part =
                    self.whole.base_mip_level(level).level_count(1).base_array_layer(layer).layer_count(1);
                let colour = vk::ClearColorValue { uint32: [100 + 10 * level + layer; 4] };
                gpu.device.cmd_clear_color_image(commands, self.raw, layout, &colour, &[part]);
            }
        }
        self.change_layout(gpu, commands, [layout, then]);
    }
}
