//! Copies a draw's depths to a colour image, since no shader can have a depth image as a storage image.

use ash::vk;

use super::image::{Image, whole};
use super::resources::{LAYOUT, Resource};

/// Blobs of the target's size. Vulkan copies between depth and colour only through a buffer.
#[derive(Clone, Copy)]
pub struct DepthCopy {
    pub buffer: usize,
    /// Of one 32-bit float a texel.
    pub image: usize,
}

impl DepthCopy {
    pub fn map(self, blob_of: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        Some(Self { buffer: blob_of(self.buffer)?, image: blob_of(self.image)? })
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub(super) unsafe fn record<'a>(
        self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        depth: usize,
        resource: impl Fn(usize) -> &'a Resource,
    ) {
        let (Some(from), Some((buffer, _)), Some(to)) =
            (resource(depth).image(), resource(self.buffer).buffer(), resource(self.image).image())
        else {
            return;
        };
        let all_of = |Image { shape, .. }: &Image| {
            let layer =
                vk::ImageSubresourceLayers::default().aspect_mask(whole(shape).aspect_mask).layer_count(1);
            let extent = vk::Extent3D { width: shape.extent[0], height: shape.extent[1], depth: 1 };
            [vk::BufferImageCopy::default().image_subresource(layer).image_extent(extent)]
        };
        let written = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE)];
        let (before, after) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::TRANSFER);
        // SAFETY: the caller's promise; the plan has given all three one size, with four bytes a texel.
        unsafe {
            device.cmd_pipeline_barrier(commands, before, after, Default::default(), &written, &[], &[]);
            device.cmd_copy_image_to_buffer(commands, from.image.raw, LAYOUT, buffer, &all_of(from));
            device.cmd_pipeline_barrier(commands, before, after, Default::default(), &written, &[], &[]);
            device.cmd_copy_buffer_to_image(commands, buffer, to.image.raw, LAYOUT, &all_of(to));
        }
    }
}
