//! The hooks that bind resources to memory, and free it.

use std::sync::Arc;

use ash::vk::{self, Handle};

use crate::capture::resources::{Backing, Memory};
use crate::device::{DEVICES, Device};
use crate::{Allocator, array, guard, noting};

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

pub unsafe extern "system" fn bind_buffer(
    handle: vk::Device,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    offset: u64,
) -> vk::Result {
    let bind = |device: &Device| (device.below.fp_v1_0().bind_buffer_memory)(handle, buffer, memory, offset);
    noting(handle, bind, |device| note_bound_buffer(device, buffer, memory, offset))
}

pub unsafe extern "system" fn bind_buffers(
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

pub unsafe extern "system" fn bind_image(
    handle: vk::Device,
    image: vk::Image,
    memory: vk::DeviceMemory,
    offset: u64,
) -> vk::Result {
    let bind = |device: &Device| (device.below.fp_v1_0().bind_image_memory)(handle, image, memory, offset);
    noting(handle, bind, |device| note_bound_image(device, image, memory, offset))
}

pub unsafe extern "system" fn bind_images(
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

pub unsafe extern "system" fn free_memory(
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
