//! An image on the device, with its views and its memory.

use std::sync::Arc;

use ash::vk::{self, ImageCreateFlags as Flags};

use super::context::Owned;
use super::host_memory::PAGES;
use super::memory::{Backing, Home};
use super::resources::LAYOUT;
use super::samples::Samples;
use super::{Adapter, Context, Doing};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::vulkan::resources::{Aspects, ImageShape, ImageUses};
use crate::vulkan::state::ImageView;
use crate::vulkan::texels::extent_of_level;

pub struct Image {
    pub samples: Option<Samples>,
    pub image: Owned<vk::Image>,
    pub shape: ImageShape,
    _memory: Backing,
}

/// An image as one shape.
pub struct Views {
    pub sampled: Owned<vk::ImageView>,
    /// A store and an attachment take only one level. None if it has no more.
    first_level: Option<Owned<vk::ImageView>>,
    pub format: vk::Format,
}

impl Image {
    /// It is seen in the shapes of its `windows`, if it has any, and else in its own.
    pub fn new(
        context: &Arc<Context>,
        mut shape: ImageShape,
        windows: &[ImageShape],
        home: Home,
    ) -> Result<Self> {
        let (device, texels, mut flags) = (&context.device, shape.texels(), Flags::empty());
        for one in windows.iter().chain([&shape.clone()]) {
            shape.uses |= one.uses;
            flags |= if one.cube { Flags::CUBE_COMPATIBLE } else { Flags::empty() };
            flags |= if one.format == shape.format {
                Flags::empty()
            } else {
                Flags::MUTABLE_FORMAT | Flags::EXTENDED_USAGE
            };
        }
        let [width, height, depth] = texels.extent;
        let mut info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(
                [vk::ImageType::TYPE_1D, vk::ImageType::TYPE_2D, vk::ImageType::TYPE_3D]
                    [shape.dimensions - 1],
            )
            .format(shape.format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(texels.levels)
            .array_layers(texels.layers)
            .samples(vk::SampleCountFlags::from_raw(texels.samples))
            .usage(shape.uses | ImageUses::TRANSFER_SRC | ImageUses::TRANSFER_DST);
        let is_in_pages = matches!(home, Home::Pages(_));
        check_support(context, &info, is_in_pages)?;
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(PAGES);
        if is_in_pages {
            info = info.push_next(&mut external);
        }
        let samples = (texels.samples > 1).then(|| Samples::new(context, texels)).transpose()?;
        // SAFETY: the device has just said that it takes such an image. It is bound to memory that meets
        // its requirements.
        unsafe {
            let image = context.own(device.create_image(&info, None), "create an image")?;
            let memory = Backing::new(context, device.get_image_memory_requirements(image.raw), home, false)?;
            device
                .bind_image_memory(image.raw, memory.place().0, memory.place().1)
                .doing("bind an image's memory")?;
            Ok(Self { samples, image, shape, _memory: memory })
        }
    }

    /// Of a `part`, or of all of it.
    pub fn views(&self, context: &Arc<Context>, shape: ImageShape, part: Option<ImageView>) -> Result<Views> {
        use vk::ImageViewType as View;
        let types = match shape.dimensions {
            _ if shape.cube => [View::CUBE, View::CUBE_ARRAY],
            1 => [View::TYPE_1D, View::TYPE_1D_ARRAY],
            2 => [View::TYPE_2D, View::TYPE_2D_ARRAY],
            _ => [View::TYPE_3D; 2],
        };
        let (mut range, [r, g, b, a]) =
            (whole(&shape), part.unwrap_or_default().swizzle.map(vk::ComponentSwizzle::from_raw));
        if let Some(ImageView { aspects, first_level, first_layer, .. }) = part {
            range = range
                .aspect_mask(Aspects::from_raw(aspects))
                .base_mip_level(first_level)
                .base_array_layer(first_layer);
        }
        let make = |range: vk::ImageSubresourceRange| {
            let mut uses = vk::ImageViewUsageCreateInfo::default().usage(shape.uses);
            let info = vk::ImageViewCreateInfo::default()
                .image(self.image.raw)
                .view_type(types[usize::from(shape.arrayed)])
                .format(shape.format)
                .components(vk::ComponentMapping { r, g, b, a })
                .subresource_range(range)
                .push_next(&mut uses);
            // SAFETY: the image was made for this shape, and the plan has held the part to it.
            context.own(unsafe { context.device.create_image_view(&info, None) }, "create an image view")
        };
        let first_level = (shape.levels > 1).then(|| make(range.level_count(1))).transpose()?;
        Ok(Views { sampled: make(range)?, first_level, format: shape.format })
    }

    /// Makes each further level of the one before. Where sides are even, a linear filter is a box.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record_mipmaps(&self, context: &Context, commands: vk::CommandBuffer, barrier: impl Fn()) {
        let (texels, aspects) = (self.shape.texels(), self.shape.aspects());
        let is_linear = aspects == Aspects::COLOR && context.adapter.can_filter(self.shape.format);
        let side = |level: u32| {
            let [x, y, z] = extent_of_level(texels.extent, level).map(|length| length as i32);
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(aspects)
                .mip_level(level)
                .layer_count(texels.layers);
            (layers, [vk::Offset3D::default(), vk::Offset3D { x, y, z }])
        };
        for level in 1..texels.levels {
            let ((src_subresource, src_offsets), (dst_subresource, dst_offsets)) =
                (side(level - 1), side(level));
            let (blit, image) = (
                vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets },
                self.image.raw,
            );
            let filter = if is_linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
            barrier();
            // SAFETY: the caller's promise; both levels are the image's own.
            unsafe { context.device.cmd_blit_image(commands, image, LAYOUT, image, LAYOUT, &[blit], filter) };
        }
    }
}

impl Views {
    pub fn written(&self) -> vk::ImageView {
        self.first_level.as_ref().unwrap_or(&self.sampled).raw
    }
}

fn check_support(context: &Context, image: &vk::ImageCreateInfo, is_in_pages: bool) -> Result<()> {
    let mut pages = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(PAGES);
    let mut of_pages = vk::ExternalImageFormatProperties::default();
    let mut question = vk::PhysicalDeviceImageFormatInfo2::default()
        .format(image.format)
        .ty(image.image_type)
        .tiling(image.tiling)
        .usage(image.usage)
        .flags(image.flags);
    let mut answer = vk::ImageFormatProperties2::default();
    if is_in_pages {
        (question, answer) = (question.push_next(&mut pages), answer.push_next(&mut of_pages));
    }
    let Adapter { instance, raw, .. } = &context.adapter;
    // SAFETY: the physical device is the instance's, and has the extension wherever pages are imported.
    let asked =
        unsafe { instance.raw.get_physical_device_image_format_properties2(*raw, &question, &mut answer) };
    let kind = if image.usage.contains(ImageUses::STORAGE) { "storage images" } else { "images" };
    asked.map_err(|_| error!(Device, "the device lacks {kind} of format {:?}", image.format))?;

    let most = answer.image_format_properties;
    let vk::Extent3D { width, height, depth } = most.max_extent;
    ensure!(
        image.extent.width <= width
            && image.extent.height <= height
            && image.extent.depth <= depth
            && image.array_layers <= most.max_array_layers,
        Limit,
        "the image is past the device's limit of {width}x{height}x{depth} and {} layers",
        most.max_array_layers
    );
    let count = image.samples.as_raw();
    ensure!(
        most.sample_counts.contains(image.samples),
        Device,
        "the device lacks {kind} of format {:?} with {count} samples",
        image.format
    );
    let features = of_pages.external_memory_properties.external_memory_features;
    let can_import = features.contains(vk::ExternalMemoryFeatureFlags::IMPORTABLE)
        && !features.contains(vk::ExternalMemoryFeatureFlags::DEDICATED_ONLY);
    ensure!(can_import || !is_in_pages, Device, "the device cannot keep such an image in the host's pages");
    Ok(())
}

pub fn whole(shape: &ImageShape) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(shape.aspects())
        .level_count(shape.levels)
        .layer_count(shape.texels().layers)
}
