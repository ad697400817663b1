//! A workload's buffers and images on the device.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::image::{Image, Views, whole};
use super::memory::{Buffer, Home};
use super::{Blob, Context, host_pages};
use crate::Result;
use crate::diagnostic::ensure;
use crate::vulkan::resources::{Aspects, Usage, Window};

/// From this size on, a CPU device gets pages of our own: they fill faster, and can be read in place.
/// lavapipe's own memory may be a file on disk.
const LEAST_IN_PAGES: u64 = 8 << 20;

/// Every image stays in the one layout that suits all its uses.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// Windows share the buffer or the image of their base.
pub enum Resource {
    Buffer {
        view: Option<Owned<vk::BufferView>>,
        buffer: Arc<Buffer>,
        offset: u64,
        size: u64,
    },
    /// A base has no views.
    Image {
        views: Option<Views>,
        image: Arc<Image>,
    },
}

pub struct Resources {
    pub all: Vec<Resource>,
}

impl Resources {
    pub fn new(context: &Arc<Context>, blobs: &[Blob]) -> Result<Self> {
        let mut windows: Vec<Vec<&Blob>> = vec![Vec::new(); blobs.len()];
        blobs
            .iter()
            .for_each(|blob| blob.window.into_iter().for_each(|window| windows[window.base].push(blob)));
        let named = |blob: &Blob, made: Result<Resource>| {
            made.map_err(|error| error.within(format_args!("`{}`", blob.name)))
        };
        let own = |(blob, windows): (&Blob, &Vec<&Blob>)| {
            blob.window.is_none().then(|| named(blob, Resource::new(context, blob, windows))).transpose()
        };
        let mut all = blobs.iter().zip(&windows).map(own).collect::<Result<Vec<Option<Resource>>>>()?;
        for (index, blob) in blobs.iter().enumerate() {
            if let Some((window, Some(base))) = blob.window.map(|window| (window, &all[window.base])) {
                all[index] = Some(named(blob, base.part(context, blob, window))?);
            }
        }
        Ok(Self { all: all.into_iter().map(|made| made.expect("a base is no window")).collect() })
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
        if let Self::Buffer { buffer, offset, .. } = self { Some(buffer.address + offset) } else { None }
    }

    /// With the offset at which it starts.
    pub fn buffer(&self) -> Option<(vk::Buffer, u64)> {
        if let Self::Buffer { buffer, offset, .. } = self { Some((buffer.raw(), *offset)) } else { None }
    }

    pub fn image(&self) -> Option<&Image> {
        if let Self::Image { image, .. } = self { Some(image) } else { None }
    }

    pub fn views(&self) -> Option<&Views> {
        if let Self::Image { views, .. } = self { views.as_ref() } else { None }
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
                Self::Image { image, .. } => {
                    let Image { image, shape, .. } = &**image;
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
        let Some(Image { image, shape, .. }) = self.image() else { return };
        let farthest = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
        // SAFETY: the caller's promise; the range is the image's own.
        unsafe {
            if shape.aspects() != Aspects::COLOR {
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

    fn new(context: &Arc<Context>, blob: &Blob, windows: &[&Blob]) -> Result<Self> {
        let pages = (blob.size >= LEAST_IN_PAGES).then_some(host_pages::ANYWHERE);
        if let Usage::Image(shape) = blob.usage {
            let shapes = Vec::from_iter(
                windows
                    .iter()
                    .filter_map(|one| if let Usage::Image(shape) = one.usage { Some(shape) } else { None }),
            );
            let image = Home::Device
                .unless_in_pages(context, pages, |home| Image::new(context, shape, &shapes, home))?;
            let views = (!shape.uses.is_empty()).then(|| image.views(context, shape, None)).transpose()?;
            return Ok(Self::Image { views, image: Arc::new(image) });
        }
        let uses =
            windows.iter().fold(buffer_uses(blob.usage), |uses, window| uses | buffer_uses(window.usage));
        let buffer_at = |home: Home| Buffer::new(context, blob.size + blob.gap, uses, home);
        let buffer = Home::Device.unless_in_pages(
            context,
            pages.filter(|_| uses == buffer_uses(Usage::Storage)),
            buffer_at,
        )?;
        Self::of_range(context, blob, Arc::new(buffer), 0)
    }

    fn part(&self, context: &Arc<Context>, blob: &Blob, window: Window) -> Result<Self> {
        match (self, blob.usage) {
            (Self::Image { image, .. }, Usage::Image(shape)) => Ok(Self::Image {
                views: Some(image.views(context, shape, window.view)?),
                image: image.clone(),
            }),
            (Self::Buffer { buffer, .. }, _) => Self::of_range(context, blob, buffer.clone(), window.offset),
            (Self::Image { .. }, _) => unreachable!("a window is of its base's kind"),
        }
    }

    fn of_range(context: &Arc<Context>, blob: &Blob, buffer: Arc<Buffer>, offset: u64) -> Result<Self> {
        let size = if blob.window.is_some() { blob.size } else { buffer.size };
        let Usage::Texels { format, storage } = blob.usage else {
            return Ok(Self::Buffer { view: None, buffer, offset, size });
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
        let info = vk::BufferViewCreateInfo::default()
            .buffer(buffer.raw())
            .format(format)
            .offset(offset)
            .range(blob.size);
        // SAFETY: the buffer has the usage, and the device the format.
        let view = context
            .own(unsafe { context.device.create_buffer_view(&info, None) }, "create a texel buffer")?;
        Ok(Self::Buffer { view: Some(view), buffer, offset, size })
    }
}

fn buffer_uses(usage: Usage) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as For;
    match usage {
        Usage::Texels { storage: false, .. } => For::UNIFORM_TEXEL_BUFFER,
        Usage::Texels { storage: true, .. } => For::UNIFORM_TEXEL_BUFFER | For::STORAGE_TEXEL_BUFFER,
        // One pass may fill what the next takes as constants or as vertices.
        _ => For::STORAGE_BUFFER | For::UNIFORM_BUFFER | For::VERTEX_BUFFER | For::INDEX_BUFFER,
    }
}
