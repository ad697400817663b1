//! The hooks of images, and of the views, samplers and framebuffers that go with them.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{self, Handle, ImageUsageFlags as ImageUses, StructureType};

use crate::capture::layouts::Transition;
use crate::capture::resources::{Framebuffer, Image, Sampler, View};
use crate::chain::{self, Chain};
use crate::device::{DEVICES, Device};
use crate::vulkan::state::{ImageView, SamplerState};
use crate::vulkan::texels::{FormatFacts, Texels};
use crate::{Allocator, array, guard, noting};

/// A transient attachment may have no other use.
pub fn copyable(uses: ImageUses) -> ImageUses {
    uses & !ImageUses::TRANSIENT_ATTACHMENT | ImageUses::TRANSFER_SRC
}

fn obstacle_of(info: &vk::ImageCreateInfo) -> Option<&'static str> {
    match FormatFacts::of(info.format.as_raw()) {
        None => Some("an image of several planes, or of an unknown format"),
        _ if info.tiling == vk::ImageTiling::DRM_FORMAT_MODIFIER_EXT => {
            Some("an image with a DRM format modifier")
        }
        _ if info.flags.contains(vk::ImageCreateFlags::SPARSE_RESIDENCY) => Some("a sparse image"),
        _ => None,
    }
}

/// As [`copyable_buffer`].
unsafe fn copyable_image<T>(
    device: &Device,
    info: &vk::ImageCreateInfo,
    with: impl FnOnce(&vk::ImageCreateInfo) -> T,
) -> T {
    if !device.captures() || obstacle_of(info).is_some() {
        return with(info);
    }
    let mut chain = Chain::new(info.p_next);
    if let Some(stencil) = chain.edit::<vk::ImageStencilUsageCreateInfo>() {
        stencil.stencil_usage = copyable(stencil.stencil_usage);
    }
    with(&vk::ImageCreateInfo { p_next: chain.first, usage: copyable(info.usage), ..*info })
}

pub unsafe extern "system" fn create_image(
    handle: vk::Device,
    info: *const vk::ImageCreateInfo,
    allocator: Allocator,
    created: *mut vk::Image,
) -> vk::Result {
    let create = |device: &Device| {
        copyable_image(device, &*info, |info| {
            (device.below.fp_v1_0().create_image)(handle, info, allocator, created)
        })
    };
    noting(handle, create, |device| {
        let vk::ImageCreateInfo { format, extent, mip_levels: levels, array_layers: layers, samples, .. } =
            *info;
        let extent = [extent.width, extent.height, extent.depth];
        let texels = Texels { format: format.as_raw(), extent, levels, layers, samples: samples.as_raw() };
        let image = Image::new(*created, texels, (*info).sharing_mode, obstacle_of(&*info));
        let may_share_contents = (*info).flags.contains(vk::ImageCreateFlags::ALIAS);
        device.resources.images.insert(*created, Image { may_share_contents, ..image });
    })
}

pub unsafe extern "system" fn destroy_image(
    handle: vk::Device,
    image: vk::Image,
    allocator: Allocator<'static>,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        match device.resources.images.remove(image) {
            Some(own) => own.destruction.put_off(&device, c"vkDestroyImage", image.as_raw(), allocator),
            None => (device.below.fp_v1_0().destroy_image)(handle, image, allocator),
        }
    })
}

pub unsafe extern "system" fn image_requirements(
    handle: vk::Device,
    info: *const vk::DeviceImageMemoryRequirements,
    needs: *mut vk::MemoryRequirements2,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        copyable_image(&device, &*(*info).p_create_info, |own| {
            (device.below.fp_v1_3().get_device_image_memory_requirements)(
                handle,
                &(*info).create_info(own),
                needs,
            )
        })
    })
}

pub unsafe extern "system" fn transition<const IS_OF_EXTENSION: bool>(
    handle: vk::Device,
    count: u32,
    all: *const vk::HostImageLayoutTransitionInfoEXT,
) -> vk::Result {
    let name = if IS_OF_EXTENSION { c"vkTransitionImageLayoutEXT" } else { c"vkTransitionImageLayout" };
    let call =
        |device: &Device| device.hooked::<vk::PFN_vkTransitionImageLayoutEXT>(name)(handle, count, all);
    noting(handle, call, |device| {
        for one in array(all, count) {
            let image = device.resources.images.get(one.image);
            let (range, old, new) = (one.subresource_range, Some(one.old_layout), one.new_layout);
            image.inspect(|image| image.follow(Transition { range, old, new, by: None, releases: false }));
        }
    })
}

pub unsafe extern "system" fn create_view(
    handle: vk::Device,
    info: *const vk::ImageViewCreateInfo,
    allocator: Allocator,
    created: *mut vk::ImageView,
) -> vk::Result {
    let create = |device: &Device| {
        let (mut chain, image) = (Chain::new((*info).p_next), device.resources.images.get((*info).image));
        // An imageless framebuffer states the same uses.
        let is_copyable = image.is_some_and(|image| image.obstacle.is_none());
        if let Some(own) = chain.edit::<vk::ImageViewUsageCreateInfo>().filter(|_| is_copyable) {
            own.usage = copyable(own.usage);
        }
        let info = vk::ImageViewCreateInfo { p_next: chain.first, ..*info };
        (device.below.fp_v1_0().create_image_view)(handle, &info, allocator, created)
    };
    noting(handle, create, |device| {
        let image = device.resources.images.get((*info).image);
        image.inspect(|image| device.resources.views.insert(*created, view_of(image, &*info)));
    })
}

unsafe fn view_of(image: &Arc<Image>, info: &vk::ImageViewCreateInfo) -> View {
    let (range, swizzle, texels) = (info.subresource_range, info.components, image.texels);
    let state = ImageView {
        view_type: info.view_type.as_raw(),
        format: info.format.as_raw(),
        aspects: range.aspect_mask.as_raw(),
        first_level: range.base_mip_level,
        levels: range.level_count.min(texels.levels.saturating_sub(range.base_mip_level)),
        first_layer: range.base_array_layer,
        layers: range.layer_count.min(texels.layers.saturating_sub(range.base_array_layer)),
        swizzle: [swizzle.r, swizzle.g, swizzle.b, swizzle.a].map(vk::ComponentSwizzle::as_raw),
    };
    let blocks = |format: i32| FormatFacts::of(format).map(|facts| facts.block_extent);
    let obstacle = if texels.extent[2] > 1 && info.view_type != vk::ImageViewType::TYPE_3D {
        Some("a view of a 3D image's slices")
    } else if blocks(state.format) != blocks(texels.format) {
        Some("a view of a compressed image's blocks")
    } else {
        let is_known = |ty: StructureType| ty == StructureType::IMAGE_VIEW_USAGE_CREATE_INFO;
        (!only_has(info.p_next, is_known)).then_some("an image view with an extension's settings")
    };
    View { image: Arc::downgrade(image), state, obstacle }
}

unsafe fn only_has(chain: *const c_void, is_known: impl Fn(StructureType) -> bool) -> bool {
    chain::links(chain).all(|link| is_known((*link).s_type))
}

pub unsafe extern "system" fn create_sampler(
    handle: vk::Device,
    info: *const vk::SamplerCreateInfo,
    allocator: Allocator,
    created: *mut vk::Sampler,
) -> vk::Result {
    let create = |device: &Device| (device.below.fp_v1_0().create_sampler)(handle, info, allocator, created);
    noting(handle, create, |device| device.resources.samplers.insert(*created, sampler_of(&*info)))
}

unsafe fn sampler_of(info: &vk::SamplerCreateInfo) -> Sampler {
    let border = chain::find::<vk::SamplerCustomBorderColorCreateInfoEXT>(info.p_next);
    let reduction = chain::find::<vk::SamplerReductionModeCreateInfo>(info.p_next);
    let state = SamplerState {
        mag_filter: info.mag_filter.as_raw(),
        min_filter: info.min_filter.as_raw(),
        mipmap_mode: info.mipmap_mode.as_raw(),
        address_modes: [info.address_mode_u, info.address_mode_v, info.address_mode_w]
            .map(|mode| mode.as_raw()),
        lod_bias: info.mip_lod_bias,
        lod_range: [info.min_lod, info.max_lod].map(|level| level.clamp(f32::MIN, f32::MAX)),
        max_anisotropy: (info.anisotropy_enable != vk::FALSE).then_some(info.max_anisotropy),
        compare_op: (info.compare_enable != vk::FALSE).then_some(info.compare_op.as_raw()),
        border_color: info.border_color.as_raw(),
        custom_border: border.map(|own| (*own).custom_border_color.uint32),
        reduction_mode: reduction.map_or(0, |own| (*own).reduction_mode.as_raw()),
        unnormalized: info.unnormalized_coordinates != vk::FALSE,
        non_seamless_cube: info.flags.contains(vk::SamplerCreateFlags::NON_SEAMLESS_CUBE_MAP_EXT),
    };
    let known = [
        StructureType::SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
        StructureType::SAMPLER_REDUCTION_MODE_CREATE_INFO,
    ];
    let is_plain = only_has(info.p_next, |ty| known.contains(&ty));
    Sampler {
        state,
        obstacle: (!is_plain).then_some("a sampler with a Y′CbCr conversion, or an extension's settings"),
    }
}

pub unsafe extern "system" fn create_framebuffer(
    handle: vk::Device,
    info: *const vk::FramebufferCreateInfo,
    allocator: Allocator,
    created: *mut vk::Framebuffer,
) -> vk::Result {
    let create = |device: &Device| {
        let (mut chain, mut images) = (Chain::new((*info).p_next), Vec::new());
        if let Some(own) = chain.edit::<vk::FramebufferAttachmentsCreateInfo>().filter(|_| device.captures())
        {
            let stated = array(own.p_attachment_image_infos, own.attachment_image_info_count);
            images.extend(stated.iter().map(|image| image.usage(copyable(image.usage))));
            own.p_attachment_image_infos = images.as_ptr();
        }
        let info = vk::FramebufferCreateInfo { p_next: chain.first, ..*info };
        (device.below.fp_v1_0().create_framebuffer)(handle, &info, allocator, created)
    };
    noting(handle, create, |device| {
        let vk::FramebufferCreateInfo { flags, attachment_count, p_attachments, layers, .. } = *info;
        let count = if flags.contains(vk::FramebufferCreateFlags::IMAGELESS) { 0 } else { attachment_count };
        let views = array(p_attachments, count).to_vec();
        device.resources.framebuffers.insert(*created, Framebuffer { views, layers });
    })
}
