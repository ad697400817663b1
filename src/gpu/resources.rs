//! A workload's buffers and images on the device, and the copies that fill and fetch them.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::memory::{Buffer, Home, Memory};
use super::{Blob, Context, Doing, ImageShape, ImageUses, Usage};
use crate::Result;
use crate::diagnostic::{ensure, error};

/// The last command writes this to the staging buffer's first word.
const END_MARK: u32 = u32::from_le_bytes(*b"done");

/// Every image stays in the one layout that suits all its uses.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub enum Resource {
    Buffer { view: Option<Owned<vk::BufferView>>, buffer: Buffer },
    Image { view: Owned<vk::ImageView>, image: Owned<vk::Image>, shape: ImageShape, _memory: Memory },
}

pub struct Resources {
    pub all: Vec<Resource>,
    /// One host buffer carries every upload and download.
    staging: Buffer,
    /// For each blob, the staging range of its upload and of its download; either may be empty.
    transfers: Vec<[std::ops::Range<u64>; 2]>,
}

impl Resources {
    pub fn new(context: &Arc<Context>, blobs: &[Blob]) -> Result<Self> {
        let create = |blob: &Blob| {
            Resource::new(context, blob).map_err(|error| error.within(format_args!("`{}`", blob.name)))
        };
        let all = blobs.iter().map(create).collect::<Result<Vec<Resource>>>()?;
        let mut end = size_of_val(&END_MARK) as u64;
        let mut reserve = |length: u64| {
            let start = u64::next_multiple_of(end, 16);
            end = start + length;
            start..end
        };
        let ranges = |blob: &Blob| {
            let upload = match blob.usage {
                Usage::Image(_) => blob.size,
                _ => blob
                    .addresses
                    .iter()
                    .map(|(offset, _)| offset + 8)
                    .fold(blob.initial.len() as u64, u64::max),
            };
            [reserve(upload.min(blob.size)), reserve(if blob.read_back { blob.size } else { 0 })]
        };
        let transfers: Vec<_> = blobs.iter().map(ranges).collect();
        let mut staging = Buffer::new(context, end, vk::BufferUsageFlags::empty(), Home::Host)?;
        // SAFETY: the device has not seen the buffer yet.
        let staged = unsafe { staging.bytes_mut() };
        staged[..size_of_val(&END_MARK)].fill(0);
        for (blob, [upload, _]) in blobs.iter().zip(&transfers) {
            let bytes = &mut staged[upload.start as usize..upload.end as usize];
            let (given, rest) = bytes.split_at_mut(blob.initial.len().min(bytes.len()));
            given.copy_from_slice(&blob.initial[..given.len()]);
            rest.fill(0);
            write_addresses(bytes, &blob.addresses, |blob| &all[blob]);
        }
        staging.host().flush()?;
        Ok(Self { all, staging, transfers })
    }

    /// The resource that stands in each blob's place.
    pub fn arranged(&self, arrangement: &[usize]) -> Vec<&Resource> {
        arrangement.iter().map(|&blob| &self.all[blob]).collect()
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record_clear(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        for resource in &self.all {
            // SAFETY: the caller's promise; the resource is of this device.
            unsafe {
                match resource {
                    Resource::Buffer { buffer, .. } => {
                        device.cmd_fill_buffer(commands, buffer.raw(), 0, vk::WHOLE_SIZE, 0)
                    }
                    Resource::Image { image, shape, .. } => {
                        let transition = vk::ImageMemoryBarrier::default()
                            .image(image.raw)
                            .new_layout(LAYOUT)
                            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
                            .subresource_range(whole(shape));
                        let (from, to) =
                            (vk::PipelineStageFlags::TOP_OF_PIPE, vk::PipelineStageFlags::TRANSFER);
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
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and `record_clear` came before.
    pub unsafe fn record_copies(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        arrangement: &[usize],
        download: bool,
    ) {
        let staging = self.staging.raw();
        let ranges = self.transfers.iter().map(|both| &both[usize::from(download)]);
        for (resource, range) in
            self.arranged(arrangement).into_iter().zip(ranges).filter(|(_, range)| !range.is_empty())
        {
            let copy = vk::BufferCopy::default().size(range.end - range.start);
            // SAFETY: the caller's promise; `new` sized each range for its resource.
            unsafe {
                match (resource, download) {
                    (Resource::Buffer { buffer, .. }, false) => device.cmd_copy_buffer(
                        commands,
                        staging,
                        buffer.raw(),
                        &[copy.src_offset(range.start)],
                    ),
                    (Resource::Buffer { buffer, .. }, true) => device.cmd_copy_buffer(
                        commands,
                        buffer.raw(),
                        staging,
                        &[copy.dst_offset(range.start)],
                    ),
                    (Resource::Image { image, shape, .. }, false) => {
                        device.cmd_copy_buffer_to_image(
                            commands,
                            staging,
                            image.raw,
                            LAYOUT,
                            &[image_copy(shape, range.start)],
                        );
                    }
                    (Resource::Image { image, shape, .. }, true) => {
                        device.cmd_copy_image_to_buffer(
                            commands,
                            image.raw,
                            LAYOUT,
                            staging,
                            &[image_copy(shape, range.start)],
                        );
                    }
                }
            }
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and a barrier has followed all other work.
    pub unsafe fn record_end_mark(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise; the buffer starts with room for the mark.
        unsafe {
            device.cmd_fill_buffer(commands, self.staging.raw(), 0, size_of_val(&END_MARK) as u64, END_MARK)
        };
    }

    /// Each blob's bytes, empty for one that was not to be read back; none if the end mark is missing.
    ///
    /// # Safety
    /// The dispatch has ended.
    pub unsafe fn downloads(&self) -> Result<Option<Vec<Vec<u8>>>> {
        self.staging.host().invalidate()?;
        // SAFETY: the caller's promise.
        let staged = unsafe { self.staging.bytes() };
        let download = |[_, range]: &[std::ops::Range<u64>; 2]| {
            staged[range.start as usize..range.end as usize].to_vec()
        };
        Ok(staged.starts_with(&END_MARK.to_ne_bytes()).then(|| self.transfers.iter().map(download).collect()))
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
        let buffer = Buffer::new(context, blob.size + blob.gap, usage, Home::Device)?;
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

fn extent_and_layers(shape: &ImageShape) -> (vk::Extent3D, u32) {
    let [width, height, depth] =
        [0, 1, 2].map(|axis| if axis < shape.dimensions { shape.extent[axis] } else { 1 });
    (
        vk::Extent3D { width, height, depth },
        if shape.is_layered() { shape.extent[shape.rank() - 1] } else { 1 },
    )
}

fn whole(shape: &ImageShape) -> vk::ImageSubresourceRange {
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

fn image_copy(shape: &ImageShape, offset: u64) -> vk::BufferImageCopy {
    let (extent, layers) = extent_and_layers(shape);
    let layers =
        vk::ImageSubresourceLayers::default().aspect_mask(whole(shape).aspect_mask).layer_count(layers);
    vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layers).image_extent(extent)
}
