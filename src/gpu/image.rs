//! An image on the device, with its view and its memory.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::host_memory::PAGES;
use super::memory::{Backing, Home};
use super::{Adapter, Context, Doing};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::vulkan::resources::{ImageShape, ImageUses};

pub struct Image {
    pub view: Owned<vk::ImageView>,
    pub image: Owned<vk::Image>,
    pub shape: ImageShape,
    _memory: Backing,
}

impl Image {
    pub fn new(context: &Arc<Context>, shape: ImageShape, home: Home) -> Result<Self> {
        use vk::ImageViewType as View;
        let (device, format) = (&context.device, shape.format);
        let ty =
            [vk::ImageType::TYPE_1D, vk::ImageType::TYPE_2D, vk::ImageType::TYPE_3D][shape.dimensions - 1];
        let (extent, layers) = extent_and_layers(&shape);
        let mut info = vk::ImageCreateInfo::default()
            .flags(if shape.cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(ty)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(shape.uses | ImageUses::TRANSFER_SRC | ImageUses::TRANSFER_DST);
        let is_in_pages = matches!(home, Home::Pages(_));
        check_support(context, &info, is_in_pages)?;
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(PAGES);
        if is_in_pages {
            info = info.push_next(&mut external);
        }
        let views = match shape.dimensions {
            _ if shape.cube => [View::CUBE, View::CUBE_ARRAY],
            1 => [View::TYPE_1D, View::TYPE_1D_ARRAY],
            2 => [View::TYPE_2D, View::TYPE_2D_ARRAY],
            _ => [View::TYPE_3D; 2],
        };
        // SAFETY: the device has just said that it takes such an image. It is bound to memory that meets
        // its requirements before its view is made.
        unsafe {
            let image = context.own(device.create_image(&info, None), "create an image")?;
            let memory = Backing::new(context, device.get_image_memory_requirements(image.raw), home, false)?;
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
    let features = of_pages.external_memory_properties.external_memory_features;
    let can_import = features.contains(vk::ExternalMemoryFeatureFlags::IMPORTABLE)
        && !features.contains(vk::ExternalMemoryFeatureFlags::DEDICATED_ONLY);
    ensure!(can_import || !is_in_pages, Device, "the device cannot keep such an image in the host's pages");
    Ok(())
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
