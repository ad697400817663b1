//! An image on the device, with its view and its memory.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::memory::Memory;
use super::{Context, Doing, ImageShape, ImageUses};
use crate::Result;
use crate::diagnostic::{ensure, error};

pub struct Image {
    pub view: Owned<vk::ImageView>,
    pub image: Owned<vk::Image>,
    pub shape: ImageShape,
    _memory: Memory,
}

impl Image {
    pub fn new(context: &Arc<Context>, shape: ImageShape) -> Result<Self> {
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
            Ok(Self { view, image, shape, _memory: memory })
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
