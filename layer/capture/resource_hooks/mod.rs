//! The hooks that keep [`Resources`](super::resources::Resources) up to date. For captures, they also let every
//! buffer and image be the source of a copy.

mod buffers;
mod images;
mod memory;
mod swapchains;

use ash::vk;

use crate::device::{DEVICES, Device};
use crate::{Allocator, Hook, guard};

pub fn hook(name: &[u8], device: Option<&Device>) -> Option<Hook> {
    let captures = device.is_none_or(Device::captures);
    let has_buffers = captures || device.is_some_and(Device::lists_buffers);
    Some(match name {
        b"vkCreateSwapchain" => swapchains::create_swapchain as _,
        _ if !has_buffers => return None,
        b"vkCreateBuffer" => buffers::create_buffer as _,
        b"vkDestroyBuffer" => buffers::destroy_buffer as _,
        b"vkGetBufferDeviceAddress" => buffers::get_address as _,
        _ if !captures => return None,
        b"vkGetDeviceBufferMemoryRequirements" => buffers::buffer_requirements as _,
        b"vkGetDeviceImageMemoryRequirements" => images::image_requirements as _,
        b"vkBindBufferMemory" => memory::bind_buffer as _,
        b"vkBindBufferMemory2" => memory::bind_buffers as _,
        b"vkBindImageMemory" => memory::bind_image as _,
        b"vkBindImageMemory2" => memory::bind_images as _,
        b"vkFreeMemory" => memory::free_memory as _,
        b"vkCreateBufferView" => buffers::create_buffer_view as _,
        b"vkDestroyBufferView" => destroy_buffer_view as _,
        b"vkCreateImage" => images::create_image as _,
        b"vkDestroyImage" => images::destroy_image as _,
        b"vkCreateImageView" => images::create_view as _,
        b"vkDestroyImageView" => destroy_view as _,
        b"vkCreateSampler" => images::create_sampler as _,
        b"vkDestroySampler" => destroy_sampler as _,
        b"vkCreateFramebuffer" => images::create_framebuffer as _,
        b"vkDestroyFramebuffer" => destroy_framebuffer as _,
        b"vkGetSwapchainImages" => swapchains::get_swapchain_images as _,
        b"vkDestroySwapchain" => swapchains::destroy_swapchain as _,
        b"vkTransitionImageLayout" => images::transition::<false> as _,
        b"vkTransitionImageLayoutEXT" => images::transition::<true> as _,
        _ => return None,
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
