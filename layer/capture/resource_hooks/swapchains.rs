//! The hooks of swapchains and their images.

use std::sync::Mutex;
use std::sync::atomic::Ordering;

use ash::vk::{self, ImageUsageFlags as ImageUses};

use super::images::copyable;
use crate::capture::resources::{Image, Swapchain};
use crate::device::DEVICES;
use crate::vulkan::texels::Texels;
use crate::{Allocator, array, guard, guarded, lock};

pub unsafe extern "system" fn create_swapchain(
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

pub unsafe extern "system" fn get_swapchain_images(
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

pub unsafe extern "system" fn destroy_swapchain(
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
