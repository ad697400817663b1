//! Submissions and waits: where the program is held until the parent has printed.
//!
//! Before a submission that frees the ring for it. After a wait it puts a shader's messages before
//! whatever the program prints next, and keeps the program from running on past an abort.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use ash::vk::{self, Handle};

use crate::device::{DEVICES, Device};
use crate::timelines::Use;
use crate::wire::OnAbort;
use crate::{Hook, array, guarded, loss};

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
        b"vkAcquireNextImage" => acquire as _,
        b"vkAcquireNextImage2" => acquire2 as _,
        b"vkWaitForPresent" => wait_for_present as _,
        _ => return None,
    })
}

unsafe fn submitting(
    queue: vk::Queue,
    semaphores: impl FnOnce() -> Vec<Use>,
    call: impl FnOnce(&Device) -> vk::Result,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(queue);
        let may_print = device.has_writers.load(Ordering::Relaxed);
        device.ring.iter().for_each(|ring| ring.before_submission(may_print));
        let call = || minding_a_loss(&device, call);
        match device.on_abort() {
            Some(OnAbort::LoseDevice) => loss::use_queues(&device, Some(queue), || {
                device.loss.timelines.note(&device.below, semaphores());
                call()
            }),
            _ => call(),
        }
    })
}

/// A program that hears of a loss often ends at once.
fn minding_a_loss(device: &Device, call: impl FnOnce(&Device) -> vk::Result) -> vk::Result {
    let result = call(device);
    if result == vk::Result::ERROR_DEVICE_LOST {
        device.ring.iter().for_each(|ring| ring.drain_after_loss());
    }
    result
}

/// For a command that may tell the program that some work is done.
unsafe fn observing(handle: impl Handle, call: impl FnOnce(&Device) -> vk::Result) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        if loss::is_lost(&device) {
            return vk::Result::ERROR_DEVICE_LOST;
        }
        let result = minding_a_loss(&device, call);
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
    let of_batch = |batch: &vk::SubmitInfo| {
        let waits = array(batch.p_wait_semaphores, batch.wait_semaphore_count);
        Use::of_lists(batch.p_next, waits, array(batch.p_signal_semaphores, batch.signal_semaphore_count))
    };
    let semaphores = || array(infos, count).iter().flat_map(of_batch).collect();
    submitting(queue, semaphores, |device| (device.below.fp_v1_0().queue_submit)(queue, count, infos, fence))
}

unsafe extern "system" fn submit2(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo2,
    fence: vk::Fence,
) -> vk::Result {
    let semaphores = || array(infos, count).iter().flat_map(|batch| Use::of_batch(batch)).collect();
    submitting(queue, semaphores, |device| (device.below.fp_v1_3().queue_submit2)(queue, count, infos, fence))
}

unsafe extern "system" fn bind_sparse(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::BindSparseInfo,
    fence: vk::Fence,
) -> vk::Result {
    let of_batch = |batch: &vk::BindSparseInfo| {
        let waits = array(batch.p_wait_semaphores, batch.wait_semaphore_count);
        Use::of_lists(batch.p_next, waits, array(batch.p_signal_semaphores, batch.signal_semaphore_count))
    };
    let semaphores = || array(infos, count).iter().flat_map(of_batch).collect();
    submitting(queue, semaphores, |device| {
        (device.below.fp_v1_0().queue_bind_sparse)(queue, count, infos, fence)
    })
}

unsafe extern "system" fn present(queue: vk::Queue, info: *const vk::PresentInfoKHR) -> vk::Result {
    submitting(queue, Vec::new, |device| {
        device.hooked::<vk::PFN_vkQueuePresentKHR>(c"vkQueuePresentKHR")(queue, info)
    })
}

unsafe extern "system" fn wait_for_queue(queue: vk::Queue) -> vk::Result {
    observing(queue, |device| {
        loss::wait_for_idle(device, Some(queue), || (device.below.fp_v1_0().queue_wait_idle)(queue))
    })
}

unsafe extern "system" fn wait_for_device(handle: vk::Device) -> vk::Result {
    observing(handle, |device| {
        loss::wait_for_idle(device, None, || (device.below.fp_v1_0().device_wait_idle)(handle))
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

unsafe extern "system" fn acquire(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    timeout: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    index: *mut u32,
) -> vk::Result {
    observing(handle, |device| {
        let acquire: vk::PFN_vkAcquireNextImageKHR = device.hooked(c"vkAcquireNextImageKHR");
        loss::wait(device, timeout, |timeout| acquire(handle, swapchain, timeout, semaphore, fence, index))
    })
}

unsafe extern "system" fn acquire2(
    handle: vk::Device,
    info: *const vk::AcquireNextImageInfoKHR,
    index: *mut u32,
) -> vk::Result {
    observing(handle, |device| {
        let acquire: vk::PFN_vkAcquireNextImage2KHR = device.hooked(c"vkAcquireNextImage2KHR");
        loss::wait(device, (*info).timeout, |timeout| acquire(handle, &(*info).timeout(timeout), index))
    })
}

unsafe extern "system" fn wait_for_present(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    id: u64,
    timeout: u64,
) -> vk::Result {
    observing(handle, |device| {
        let wait: vk::PFN_vkWaitForPresentKHR = device.hooked(c"vkWaitForPresentKHR");
        loss::wait(device, timeout, |timeout| wait(handle, swapchain, id, timeout))
    })
}
