//! A workload's buffers and images on the device.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::memory::{Buffer, Home, Memory};
use super::{Blob, Context, Doing, ImageShape, ImageUses, Usage, host_pages};
use crate::Result;
use crate::diagnostic::{ensure, error};

/// From this size on, a CPU device gets pages of our own: they fill faster, and can be read in place.
const LEAST_IN_PAGES: u64 = 8 << 20;

/// Every image stays in the one layout that suits all its uses.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub enum Resource {
    Buffer { view: Option<Owned<vk::BufferView>>, buffer: Arc<Buffer> },
    Image { view: Owned<vk::ImageView>, image: Owned<vk::Image>, shape: ImageShape, _memory: Memory },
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
                Self::Image { image, shape, .. } => {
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
        let Self::Image { image, shape, .. } = self else { return };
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
        let usage = match blob.usage {
            Usage::Image(shape) => return Self::image(context, shape),
            Usage::Storage | Usage::Pointee | Usage::Uniform | Usage::Vertices => plain,
            Usage::Texels { storage: false, .. } => For::UNIFORM_TEXEL_BUFFER,
            Usage::Texels { storage: true, .. } => For::UNIFORM_TEXEL_BUFFER | For::STORAGE_TEXEL_BUFFER,
        };
        let buffer_at = |home: Home| Buffer::new(context, blob.size + blob.gap, usage, home);
        let wants_pages = blob.size >= LEAST_IN_PAGES && usage == plain && context.adapter.imports_pages();
        let in_pages = wants_pages.then(|| buffer_at(Home::Pages(host_pages::ANYWHERE)).ok()).flatten();
        let buffer = Arc::new(in_pages.map_or_else(|| buffer_at(Home::Device), Ok)?);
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

    fn image(context: &Arc<Context>, shape: ImageShape) -> Result<Self> {
        use vk::ImageViewType as View;
        let (adapter, device, format) = (&context.adapter, &context.device, shape.format);
        let usage = shape.uses | ImageUses::TRANSFER_SRC | ImageUses::TRANSFER_DST;
        let ty =
            [vk::ImageType::TYPE_1D, vk::ImageType::TYPE_2D, vk::ImageType::TYPE_3D][shape.dimensions - 1];
        let flags = if shape.cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() };
        let (extent, layers) = extent_and_layers(&shape);
        // SAFETY: the physical device is the instance's.
        let most = unsafe {
            adapter.instance.raw.get_physical_device_image_format_properties(
                adapter.raw,
                format,
                ty,
                vk::ImageTiling::OPTIMAL,
                usage,
                flags,
            )
        };
        let kind = if shape.uses.contains(ImageUses::STORAGE) { "storage images" } else { "images" };
        let most = most.map_err(|_| error!(Device, "the device lacks {kind} of format {format:?}"))?;
        let vk::Extent3D { width, height, depth } = most.max_extent;
        ensure!(
            extent.width <= width
                && extent.height <= height
                && extent.depth <= depth
                && layers <= most.max_array_layers,
            Limit,
            "the image is past the device's limit of {width}x{height}x{depth} and {} layers",
            most.max_array_layers
        );
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(ty)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let views = match shape.dimensions {
            _ if shape.cube => [View::CUBE, View::CUBE_ARRAY],
            1 => [View::TYPE_1D, View::TYPE_1D_ARRAY],
            2 => [View::TYPE_2D, View::TYPE_2D_ARRAY],
            _ => [View::TYPE_3D; 2],
        };
        // SAFETY: the device has just said that it takes such an image, which is bound before its view is made.
        unsafe {
            let image = context.own(device.create_image(&info, None), "create an image")?;
            let memory = Memory::new(context, device.get_image_memory_requirements(image.raw), false)?;
            device
                .bind_image_memory(image.raw, memory.place().0, memory.place().1)
                .doing("bind an image's memory")?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image.raw)
                .view_type(views[usize::from(shape.arrayed)])
                .format(format)
                .subresource_range(whole(&shape));
            let view = context.own(device.create_image_view(&info, None), "create an image view")?;
            Ok(Self::Image { view, image, shape, _memory: memory })
        }
    }
}

pub fn extent_and_layers(shape: &ImageShape) -> (vk::Extent3D, u32) {
    let [width, height, depth] =
        [0, 1, 2].map(|axis| if axis < shape.dimensions { shape.extent[axis] } else { 1 });
    (
        vk::Extent3D { width, height, depth },
        if shape.is_layered() { shape.extent[shape.rank() - 1] } else { 1 },
    )
}

pub fn whole(shape: &ImageShape) -> vk::ImageSubresourceRange {
    let aspect = if shape.format == vk::Format::D32_SFLOAT {
        vk::ImageAspectFlags::DEPTH
    } else {
        vk::ImageAspectFlags::COLOR
    };
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(1)
        .layer_count(extent_and_layers(shape).1)
}
