//! A workload's buffers and images on the device.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::image::{Image, whole};
use super::memory::{Buffer, Home};
use super::{Blob, Context, host_pages};
use crate::Result;
use crate::diagnostic::ensure;
use crate::vulkan::resources::Usage;

/// From this size on, a CPU device gets pages of our own: they fill faster, and can be read in place.
/// lavapipe's own memory may be a file on disk.
const LEAST_IN_PAGES: u64 = 8 << 20;

/// Every image stays in the one layout that suits all its uses.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub enum Resource {
    Buffer { view: Option<Owned<vk::BufferView>>, buffer: Arc<Buffer> },
    Image(Image),
}

pub struct Resources {
    pub all: Vec<Resource>,
}

impl Resources {
    pub fn new(context: &Arc<Context>, blobs: &[Blob]) -> Result<Self> {
        let create = |blob: &Blob| {
            Resource::new(context, blob).map_err(|error| error.within(format_args!("`{}`", blob.name)))
        };
        Ok(Self { all: blobs.iter().map(create).collect::<Result<Vec<Resource>>>()? })
    }

    /// The resource that stands in each blob's place.
    pub fn arranged(&self, arrangement: &[usize]) -> Vec<&Resource> {
        arrangement.iter().map(|&blob| &self.all[blob]).collect()
    }
}

pub fn write_addresses<'a>(
    bytes: &mut [u8],
    addresses: &[(u64, usize)],
    resource: impl Fn(usize) -> &'a Resource,
) {
    for &(offset, target) in addresses {
        let room = bytes.get_mut(offset as usize..).and_then(<[u8]>::first_chunk_mut);
        if let (Some(room), Some(address)) = (room, resource(target).address()) {
            *room = address.to_le_bytes();
        }
    }
}

impl Resource {
    pub fn address(&self) -> Option<u64> {
        if let Self::Buffer { buffer, .. } = self { Some(buffer.address) } else { None }
    }

    pub fn buffer(&self) -> Option<vk::Buffer> {
        if let Self::Buffer { buffer, .. } = self { Some(buffer.raw()) } else { None }
    }

    pub fn host_buffer(&self) -> Option<&Arc<Buffer>> {
        if let Self::Buffer { buffer, .. } = self {
            Some(buffer).filter(|buffer| buffer.is_on_the_host())
        } else {
            None
        }
    }

    /// Zeros a buffer `from` a word on, or gives an image its layout.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record_clear(&self, device: &ash::Device, commands: vk::CommandBuffer, from: u64) {
        // SAFETY: the caller's promise; the resource is of this device.
        unsafe {
            match self {
                Self::Buffer { buffer, .. } => {
                    device.cmd_fill_buffer(commands, buffer.raw(), from, vk::WHOLE_SIZE, 0)
                }
                Self::Image(Image { image, shape, .. }) => {
                    let transition = vk::ImageMemoryBarrier::default()
                        .image(image.raw)
                        .new_layout(LAYOUT)
                        .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
                        .subresource_range(whole(shape));
                    let (from, to) = (vk::PipelineStageFlags::TOP_OF_PIPE, vk::PipelineStageFlags::TRANSFER);
                    device.cmd_pipeline_barrier(
                        commands,
                        from,
                        to,
                        Default::default(),
                        &[],
                        &[],
                        &[transition],
                    );
                }
            }
        }
    }

    /// Fills an image with zeros, or with the farthest depth.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record_blank(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        let Self::Image(Image { image, shape, .. }) = self else { return };
        let farthest = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
        // SAFETY: the caller's promise; the range is the image's own.
        unsafe {
            if shape.format == vk::Format::D32_SFLOAT {
                device.cmd_clear_depth_stencil_image(commands, image.raw, LAYOUT, &farthest, &[whole(shape)]);
            } else {
                device.cmd_clear_color_image(
                    commands,
                    image.raw,
                    LAYOUT,
                    &Default::default(),
                    &[whole(shape)],
                );
            }
        }
    }

    fn new(context: &Arc<Context>, blob: &Blob) -> Result<Self> {
        use vk::BufferUsageFlags as For;
        // One pass may fill what the next takes as constants or as vertices.
        let plain = For::STORAGE_BUFFER | For::UNIFORM_BUFFER | For::VERTEX_BUFFER | For::INDEX_BUFFER;
        let pages = (blob.size >= LEAST_IN_PAGES).then_some(host_pages::ANYWHERE);
        let usage = match blob.usage {
            Usage::Image(shape) => {
                let image_at = |home: Home| Image::new(context, shape, home);
                return Home::Device.unless_in_pages(context, pages, image_at).map(Self::Image);
            }
            Usage::Storage | Usage::Pointee | Usage::Uniform | Usage::Vertices => plain,
            Usage::Texels { storage: false, .. } => For::UNIFORM_TEXEL_BUFFER,
            Usage::Texels { storage: true, .. } => For::UNIFORM_TEXEL_BUFFER | For::STORAGE_TEXEL_BUFFER,
        };
        let buffer_at = |home: Home| Buffer::new(context, blob.size + blob.gap, usage, home);
        let buffer =
            Arc::new(Home::Device.unless_in_pages(context, pages.filter(|_| usage == plain), buffer_at)?);
        let Usage::Texels { format, storage } = blob.usage else {
            return Ok(Self::Buffer { view: None, buffer });
        };
        let needed = if storage {
            vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER | vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER
        } else {
            vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER
        };
        ensure!(
            context.adapter.buffer_features(format).contains(needed),
            Device,
            "the device lacks texel buffers of format {format:?}"
        );
        let info = vk::BufferViewCreateInfo::default().buffer(buffer.raw()).format(format).range(blob.size);
        // SAFETY: the buffer has the usage, and the device the format.
        let view = context
            .own(unsafe { context.device.create_buffer_view(&info, None) }, "create a texel buffer")?;
        Ok(Self::Buffer { view: Some(view), buffer })
    }
}
