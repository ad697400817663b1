//! The hooks that keep [`Resources`](super::resources::Resources) up to date. For captures, they also let every
//! buffer and image be the source of a copy.

use std::ffi::c_void;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use ash::vk::{self, Handle, ImageUsageFlags as ImageUses, StructureType};

use super::layouts::Transition;
use super::resources::{Backing, Buffer, BufferView, Framebuffer, Image, Memory, Sampler, Swapchain, View};
use crate::chain::{self, Chain};
use crate::device::{DEVICES, Device};
use crate::vulkan::state::{ImageView, SamplerState};
use crate::vulkan::texels::{FormatFacts, Texels};
use crate::{Allocator, Hook, array, guard, guarded, lock};

pub fn hook(name: &[u8], device: Option<&Device>) -> Option<Hook> {
    let captures = device.is_none_or(Device::captures);
    let has_buffers = captures || device.is_some_and(Device::lists_buffers);
    Some(match name {
        b"vkCreateSwapchain" => create_swapchain as _,
        _ if !has_buffers => return None,
        b"vkCreateBuffer" => create_buffer as _,
        b"vkDestroyBuffer" => destroy_buffer as _,
        b"vkGetBufferDeviceAddress" => get_address as _,
        _ if !captures => return None,
        b"vkGetDeviceBufferMemoryRequirements" => buffer_requirements as _,
        b"vkGetDeviceImageMemoryRequirements" => image_requirements as _,
        b"vkBindBufferMemory" => bind_buffer as _,
        b"vkBindBufferMemory2" => bind_buffers as _,
        b"vkBindImageMemory" => bind_image as _,
        b"vkBindImageMemory2" => bind_images as _,
        b"vkFreeMemory" => free_memory as _,
        b"vkCreateBufferView" => create_buffer_view as _,
        b"vkDestroyBufferView" => destroy_buffer_view as _,
        b"vkCreateImage" => create_image as _,
        b"vkDestroyImage" => destroy_image as _,
        b"vkCreateImageView" => create_view as _,
        b"vkDestroyImageView" => destroy_view as _,
        b"vkCreateSampler" => create_sampler as _,
        b"vkDestroySampler" => destroy_sampler as _,
        b"vkCreateFramebuffer" => create_framebuffer as _,
        b"vkDestroyFramebuffer" => destroy_framebuffer as _,
        b"vkGetSwapchainImages" => get_swapchain_images as _,
        b"vkDestroySwapchain" => destroy_swapchain as _,
        b"vkTransitionImageLayout" => transition::<false> as _,
        b"vkTransitionImageLayoutEXT" => transition::<true> as _,
        _ => return None,
    })
}

/// Makes a call, and notes what it has done if it succeeds.
unsafe fn noting(
    handle: vk::Device,
    call: impl FnOnce(&Device) -> vk::Result,
    note: impl FnOnce(&Device),
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        call(&device).result().map(|()| note(&device)).err().unwrap_or(vk::Result::SUCCESS)
    })
}

macro_rules! destroyers {
    ($($hook:ident($ty:ty): $objects:ident, $below:ident;)*) => {$(
        unsafe extern "system" fn $hook(handle: vk::Device, object: $ty, allocator: Allocator) {
            guard((), || {
                let device = DEVICES.of(handle);
                device.resources.$objects.remove(object);
                (device.below.fp_v1_0().$below)(handle, object, allocator);
            })
        }
    )*};
}

destroyers! {
    destroy_buffer_view(vk::BufferView): buffer_views, destroy_buffer_view;
    destroy_view(vk::ImageView): views, destroy_image_view;
    destroy_sampler(vk::Sampler): samplers, destroy_sampler;
    destroy_framebuffer(vk::Framebuffer): framebuffers, destroy_framebuffer;
}

/// Calls `with` the info of a buffer that can be copied, where that may be wanted.
unsafe fn copyable_buffer<T>(
    device: &Device,
    info: &vk::BufferCreateInfo,
    with: impl FnOnce(&vk::BufferCreateInfo) -> T,
) -> T {
    if !device.captures() {
        return with(info);
    }
    let mut chain = Chain::new(info.p_next);
    if let Some(newer) = chain.edit::<vk::BufferUsageFlags2CreateInfoKHR>() {
        newer.usage |= vk::BufferUsageFlags2KHR::TRANSFER_SRC;
    }
    with(&vk::BufferCreateInfo {
        p_next: chain.first,
        usage: info.usage | vk::BufferUsageFlags::TRANSFER_SRC,
        ..*info
    })
}

unsafe extern "system" fn create_buffer(
    handle: vk::Device,
    info: *const vk::BufferCreateInfo,
    allocator: Allocator,
    created: *mut vk::Buffer,
) -> vk::Result {
    let create = |device: &Device| {
        copyable_buffer(device, &*info, |info| {
            (device.below.fp_v1_0().create_buffer)(handle, info, allocator, created)
        })
    };
    noting(handle, create, |device| {
        let (name, backing, address, destruction) = Default::default();
        device.resources.buffers.insert(
            *created,
            Buffer { handle: *created, size: (*info).size, name, backing, address, destruction },
        );
    })
}

unsafe extern "system" fn destroy_buffer(
    handle: vk::Device,
    buffer: vk::Buffer,
    allocator: Allocator<'static>,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        let Some(own) = device.resources.buffers.remove(buffer) else {
            return (device.below.fp_v1_0().destroy_buffer)(handle, buffer, allocator);
        };
        device
            .resources
            .have_addresses_changed
            .fetch_or(own.address.load(Ordering::Relaxed) != 0, Ordering::Relaxed);
        own.destruction.put_off(&device, c"vkDestroyBuffer", buffer.as_raw(), allocator);
    })
}

unsafe extern "system" fn destroy_image(handle: vk::Device, image: vk::Image, allocator: Allocator<'static>) {
    guard((), || {
        let device = DEVICES.of(handle);
        match device.resources.images.remove(image) {
            Some(own) => own.destruction.put_off(&device, c"vkDestroyImage", image.as_raw(), allocator),
            None => (device.below.fp_v1_0().destroy_image)(handle, image, allocator),
        }
    })
}

unsafe extern "system" fn free_memory(
    handle: vk::Device,
    memory: vk::DeviceMemory,
    allocator: Allocator<'static>,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        match device.resources.memories.remove(memory) {
            Some(own) => own.destruction.put_off(&device, c"vkFreeMemory", memory.as_raw(), allocator),
            None => (device.below.fp_v1_0().free_memory)(handle, memory, allocator),
        }
    })
}

unsafe extern "system" fn get_address(handle: vk::Device, info: *const vk::BufferDeviceAddressInfo) -> u64 {
    guard(0, || {
        let device = DEVICES.of(handle);
        let (address, buffer) =
            (device.below.get_buffer_device_address(&*info), device.resources.buffers.get((*info).buffer));
        let is_new = buffer.is_some_and(|buffer| buffer.address.swap(address, Ordering::Relaxed) != address);
        device.resources.have_addresses_changed.fetch_or(is_new, Ordering::Relaxed);
        address
    })
}

unsafe extern "system" fn buffer_requirements(
    handle: vk::Device,
    info: *const vk::DeviceBufferMemoryRequirements,
    needs: *mut vk::MemoryRequirements2,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        copyable_buffer(&device, &*(*info).p_create_info, |own| {
            (device.below.fp_v1_3().get_device_buffer_memory_requirements)(
                handle,
                &(*info).create_info(own),
                needs,
            )
        })
    })
}

unsafe extern "system" fn image_requirements(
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

fn note_backing(
    device: &Device,
    backing: &Backing,
    memory: vk::DeviceMemory,
    offset: u64,
) -> Option<Arc<Memory>> {
    let memory = Some(memory).filter(|memory| !memory.is_null())?;
    let own = device.resources.memories.get_or_insert(memory, Memory::new(memory));
    _ = backing.0.set((Arc::downgrade(&own), offset));
    Some(own)
}

fn note_bound_buffer(device: &Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) {
    if let Some(own) = device.resources.buffers.get(buffer) {
        note_backing(device, &own.backing, memory, offset);
    }
}

unsafe fn note_bound_image(device: &Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) {
    let Some(own) = device.resources.images.get(image) else { return };
    let memory = note_backing(device, &own.backing, memory, offset);
    // The size of one with several planes may have to be asked for otherwise.
    if let Some(memory) = memory.filter(|_| own.obstacle.is_none()) {
        memory.add_image(&own, offset..offset + device.below.get_image_memory_requirements(image).size);
    }
}

unsafe extern "system" fn bind_buffer(
    handle: vk::Device,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    offset: u64,
) -> vk::Result {
    let bind = |device: &Device| (device.below.fp_v1_0().bind_buffer_memory)(handle, buffer, memory, offset);
    noting(handle, bind, |device| note_bound_buffer(device, buffer, memory, offset))
}

unsafe extern "system" fn bind_buffers(
    handle: vk::Device,
    count: u32,
    all: *const vk::BindBufferMemoryInfo,
) -> vk::Result {
    let bind = |device: &Device| (device.below.fp_v1_1().bind_buffer_memory2)(handle, count, all);
    noting(handle, bind, |device| {
        for one in array(all, count) {
            note_bound_buffer(device, one.buffer, one.memory, one.memory_offset);
        }
    })
}

unsafe extern "system" fn bind_image(
    handle: vk::Device,
    image: vk::Image,
    memory: vk::DeviceMemory,
    offset: u64,
) -> vk::Result {
    let bind = |device: &Device| (device.below.fp_v1_0().bind_image_memory)(handle, image, memory, offset);
    noting(handle, bind, |device| note_bound_image(device, image, memory, offset))
}

unsafe extern "system" fn bind_images(
    handle: vk::Device,
    count: u32,
    all: *const vk::BindImageMemoryInfo,
) -> vk::Result {
    let bind = |device: &Device| (device.below.fp_v1_1().bind_image_memory2)(handle, count, all);
    noting(handle, bind, |device| {
        for one in array(all, count) {
            note_bound_image(device, one.image, one.memory, one.memory_offset);
        }
    })
}

unsafe extern "system" fn create_buffer_view(
    handle: vk::Device,
    info: *const vk::BufferViewCreateInfo,
    allocator: Allocator,
    created: *mut vk::BufferView,
) -> vk::Result {
    let create =
        |device: &Device| (device.below.fp_v1_0().create_buffer_view)(handle, info, allocator, created);
    noting(handle, create, |device| {
        let vk::BufferViewCreateInfo { buffer, format, offset, range, .. } = *info;
        let buffer = device.resources.buffers.get(buffer).as_ref().map(Arc::downgrade).unwrap_or_default();
        device
            .resources
            .buffer_views
            .insert(*created, BufferView { buffer, format: format.as_raw(), offset, range });
    })
}

/// A transient attachment may have no other use.
fn copyable(uses: ImageUses) -> ImageUses {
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

unsafe extern "system" fn create_image(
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
        let shares_contents = (*info).flags.contains(vk::ImageCreateFlags::ALIAS);
        device.resources.images.insert(*created, Image { shares_contents, ..image });
    })
}

unsafe extern "system" fn create_view(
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

unsafe extern "system" fn create_sampler(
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

unsafe extern "system" fn create_framebuffer(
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

unsafe extern "system" fn create_swapchain(
    handle: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR,
    allocator: Allocator,
    created: *mut vk::SwapchainKHR,
) -> vk::Result {
    guarded(|| {
        let (device, mut info) = (DEVICES.of(handle), *info);
        let is_copyable =
            device.captures() && device.surface_uses(info.surface).contains(ImageUses::TRANSFER_SRC);
        if is_copyable {
            info.image_usage = copyable(info.image_usage);
        }
        let create: vk::PFN_vkCreateSwapchainKHR = device.hooked(c"vkCreateSwapchainKHR");
        let result = create(handle, &info, allocator, created);
        device.has_swapchain.fetch_or(result == vk::Result::SUCCESS, Ordering::Relaxed);
        if result == vk::Result::SUCCESS && device.captures() {
            let (format, extent) =
                (info.image_format.as_raw(), [info.image_extent.width, info.image_extent.height, 1]);
            let texels = Texels { format, extent, levels: 1, layers: info.image_array_layers, samples: 1 };
            let obstacle = (!is_copyable).then_some("a swapchain whose images cannot be copied");
            device.resources.swapchains.insert(
                *created,
                Swapchain { texels, sharing: info.image_sharing_mode, obstacle, images: Mutex::default() },
            );
        }
        result
    })
}

unsafe extern "system" fn get_swapchain_images(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    count: *mut u32,
    images: *mut vk::Image,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let get: vk::PFN_vkGetSwapchainImagesKHR = device.hooked(c"vkGetSwapchainImagesKHR");
        let result = get(handle, swapchain, count, images);
        let Some(own) = device.resources.swapchains.get(swapchain).filter(|_| result.as_raw() >= 0) else {
            return result;
        };
        let mut known = lock(&own.images);
        for &image in array(images, *count).iter().skip(known.len()) {
            device.resources.images.insert(image, Image::new(image, own.texels, own.sharing, own.obstacle));
            known.push(image);
        }
        result
    })
}

unsafe extern "system" fn destroy_swapchain(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    allocator: Allocator,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        if let Some(own) = device.resources.swapchains.remove(swapchain) {
            lock(&own.images).iter().for_each(|&image| drop(device.resources.images.remove(image)));
        }
        device.hooked::<vk::PFN_vkDestroySwapchainKHR>(c"vkDestroySwapchainKHR")(
            handle, swapchain, allocator,
        );
    })
}

unsafe extern "system" fn transition<const IS_OF_EXTENSION: bool>(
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
