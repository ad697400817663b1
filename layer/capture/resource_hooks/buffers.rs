//! The hooks of buffers and their views.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk::{self, Handle};

use crate::capture::resources::{Buffer, BufferView};
use crate::chain::Chain;
use crate::device::{DEVICES, Device};
use crate::{Allocator, guard, noting};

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

pub unsafe extern "system" fn create_buffer(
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

pub unsafe extern "system" fn destroy_buffer(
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

pub unsafe extern "system" fn get_address(
    handle: vk::Device,
    info: *const vk::BufferDeviceAddressInfo,
) -> u64 {
    guard(0, || {
        let device = DEVICES.of(handle);
        let (address, buffer) =
            (device.below.get_buffer_device_address(&*info), device.resources.buffers.get((*info).buffer));
        let is_new = buffer.is_some_and(|buffer| buffer.address.swap(address, Ordering::Relaxed) != address);
        device.resources.have_addresses_changed.fetch_or(is_new, Ordering::Relaxed);
        address
    })
}

pub unsafe extern "system" fn buffer_requirements(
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

pub unsafe extern "system" fn create_buffer_view(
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
