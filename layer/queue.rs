//! Submissions and waits: where the program is held until the parent has printed.
//!
//! Before a submission that frees the ring for it. After a wait it puts a shader's messages before
//! whatever the program prints next, and keeps the program from running on past an abort.

use std::ffi::c_void;

use ash::vk::{self, Handle};

use crate::device::{DEVICES, Device};
use crate::wire::OnAbort;
use crate::{Hook, guarded, loss};

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkQueueSubmit" => submit as _,
        b"vkQueueSubmit2" => submit2 as _,
        b"vkQueueBindSparse" => bind_sparse as _,
        b"vkQueuePresent" => present as _,
        b"vkQueueWaitIdle" => wait_for_queue as _,
        b"vkDeviceWaitIdle" => wait_for_device as _,
        b"vkWaitForFences" => wait_for_fences as _,
        b"vkWaitSemaphores" => wait_for_semaphores as _,
        b"vkGetFenceStatus" => fence_status as _,
        b"vkGetEventStatus" => event_status as _,
        b"vkGetSemaphoreCounterValue" => semaphore_value as _,
        b"vkGetQueryPoolResults" => query_results as _,
        _ => return None,
    })
}

unsafe fn submitting(queue: vk::Queue, call: impl FnOnce(&Device) -> vk::Result) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(queue);
        device.ring.iter().for_each(|ring| ring.make_room());
        match device.on_abort() {
            Some(OnAbort::LoseDevice) => loss::use_queues(&device, Some(queue), || call(&device)),
            _ => call(&device),
        }
    })
}

/// For a command that may tell the program that some work is done.
unsafe fn observing(handle: impl Handle, call: impl FnOnce(&Device) -> vk::Result) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        if loss::is_lost(&device) {
            return vk::Result::ERROR_DEVICE_LOST;
        }
        let result = call(&device);
        device.ring.iter().for_each(|ring| ring.drain());
        if loss::is_lost(&device) { vk::Result::ERROR_DEVICE_LOST } else { result }
    })
}

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo,
    fence: vk::Fence,
) -> vk::Result {
    submitting(queue, |device| (device.below.fp_v1_0().queue_submit)(queue, count, infos, fence))
}

unsafe extern "system" fn submit2(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo2,
    fence: vk::Fence,
) -> vk::Result {
    submitting(queue, |device| (device.below.fp_v1_3().queue_submit2)(queue, count, infos, fence))
}

unsafe extern "system" fn bind_sparse(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::BindSparseInfo,
    fence: vk::Fence,
) -> vk::Result {
    submitting(queue, |device| (device.below.fp_v1_0().queue_bind_sparse)(queue, count, infos, fence))
}

unsafe extern "system" fn present(queue: vk::Queue, info: *const vk::PresentInfoKHR) -> vk::Result {
    submitting(queue, |device| device.hooked::<vk::PFN_vkQueuePresentKHR>(c"vkQueuePresentKHR")(queue, info))
}

unsafe extern "system" fn wait_for_queue(queue: vk::Queue) -> vk::Result {
    observing(queue, |device| {
        loss::use_queues(device, None, || (device.below.fp_v1_0().queue_wait_idle)(queue))
    })
}

unsafe extern "system" fn wait_for_device(handle: vk::Device) -> vk::Result {
    observing(handle, |device| {
        loss::use_queues(device, None, || (device.below.fp_v1_0().device_wait_idle)(handle))
    })
}

unsafe extern "system" fn wait_for_fences(
    handle: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    wants_all: vk::Bool32,
    timeout: u64,
) -> vk::Result {
    observing(handle, |device| {
        let wait = device.below.fp_v1_0().wait_for_fences;
        loss::wait(device, timeout, |timeout| wait(handle, count, fences, wants_all, timeout))
    })
}

unsafe extern "system" fn wait_for_semaphores(
    handle: vk::Device,
    info: *const vk::SemaphoreWaitInfo,
    timeout: u64,
) -> vk::Result {
    observing(handle, |device| {
        loss::wait(device, timeout, |timeout| (device.below.fp_v1_2().wait_semaphores)(handle, info, timeout))
    })
}

unsafe extern "system" fn fence_status(handle: vk::Device, fence: vk::Fence) -> vk::Result {
    observing(handle, |device| (device.below.fp_v1_0().get_fence_status)(handle, fence))
}

unsafe extern "system" fn event_status(handle: vk::Device, event: vk::Event) -> vk::Result {
    observing(handle, |device| (device.below.fp_v1_0().get_event_status)(handle, event))
}

unsafe extern "system" fn semaphore_value(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    value: *mut u64,
) -> vk::Result {
    observing(handle, |device| (device.below.fp_v1_2().get_semaphore_counter_value)(handle, semaphore, value))
}

unsafe extern "system" fn query_results(
    handle: vk::Device,
    pool: vk::QueryPool,
    first: u32,
    count: u32,
    size: usize,
    data: *mut c_void,
    stride: u64,
    flags: vk::QueryResultFlags,
) -> vk::Result {
    observing(handle, |device| {
        (device.below.fp_v1_0().get_query_pool_results)(handle, pool, first, count, size, data, stride, flags)
    })
}
