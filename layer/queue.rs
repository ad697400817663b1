//! Submissions and waits: where the program is held until the parent has printed.
//!
//! Before a submission that frees the ring for it. After a wait it puts a shader's messages before
//! whatever the program prints next, and keeps the program from running on past an abort.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::Ordering;

use ash::vk::{self, Handle};

use crate::device::{DEVICES, Device};
use crate::in_flight::{Finished, Signs};
use crate::timelines::Use;
use crate::wire::{Counter, OnAbort};
use crate::{Hook, array, guarded, loss, newer};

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
        b"vkWaitForPresent2" => wait_for_present2 as _,
        _ => return None,
    })
}

/// `semaphores` is None for a present, which has no timeline and may block.
unsafe fn submitting(
    queue: vk::Queue,
    semaphores: Option<&dyn Fn() -> Vec<Use>>,
    call: impl FnOnce(&Device) -> vk::Result,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(queue);
        device.ring.iter().for_each(|ring| ring.before_submission());
        let call = || {
            let _turn =
                (semaphores.is_some() && device.orders_queues()).then(|| device.submissions.take_turn());
            if let Some(semaphores) = semaphores.filter(|_| device.follows_timelines()) {
                device.timelines.note(&device.below, semaphores());
            }
            minding_a_loss(&device, call)
        };
        match device.on_abort() {
            Some(OnAbort::LoseDevice) => loss::use_queues(&device, Some(queue), call),
            _ => call(),
        }
    })
}

/// Submits work that may print. `all` are the command buffers of its batches, and `semaphores` those of the last.
/// `call` is given the fence, and the copies that are to run in the place of some command buffers.
unsafe fn submit_commands(
    device: &Device,
    (queue, fence): (vk::Queue, vk::Fence),
    all: &[vk::CommandBuffer],
    semaphores: impl Fn() -> Vec<Use>,
    call: impl FnOnce(vk::Fence, &BTreeMap<usize, vk::CommandBuffer>) -> vk::Result,
) -> vk::Result {
    let (followed, signs) =
        (device.submissions.prepare(device, queue, all), || Signs { fence, semaphores: semaphores() });
    if let Some(copier) = device.copier().filter(|_| device.has_writers.load(Ordering::Relaxed)) {
        copier.note_submission(queue, signs());
    }
    let Some(mut followed) = followed else { return call(fence, &BTreeMap::new()) };
    let copies = std::mem::take(&mut followed.copies);
    device.submissions.submit(device, followed, signs(), |fence| call(fence, &copies))
}

/// Passes on the result of a command whose success shows that some work is done.
unsafe fn showing<'a>(
    device: &Device,
    result: vk::Result,
    finished: impl FnOnce() -> Finished<'a>,
) -> vk::Result {
    if result == vk::Result::SUCCESS {
        let finished = finished();
        device.copier().inspect(|copier| copier.note_finished(&finished));
        device.submissions.retire(device, Some(&finished));
    }
    result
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
        device.submissions.retire(&device, None);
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
    submitting(queue, Some(&semaphores), |device| {
        let (batches, submit) = (array(infos, count), device.below.fp_v1_0().queue_submit);
        let of_each =
            batches.iter().flat_map(|batch| array(batch.p_command_buffers, batch.command_buffer_count));
        let all = Vec::from_iter(of_each.copied());
        let last_signals = || batches.last().map(of_batch).unwrap_or_default();
        submit_commands(device, (queue, fence), &all, last_signals, |fence, copies| {
            if copies.is_empty() {
                return submit(queue, count, infos, fence);
            }
            let mut all = all.clone();
            copies.iter().for_each(|(&place, &copy)| all[place] = copy);
            let (mut batches, mut rest) = (batches.to_vec(), &all[..]);
            for batch in &mut batches {
                batch.p_command_buffers =
                    rest.split_off(..batch.command_buffer_count as usize).unwrap_or_default().as_ptr();
            }
            submit(queue, count, batches.as_ptr(), fence)
        })
    })
}

unsafe extern "system" fn submit2(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo2,
    fence: vk::Fence,
) -> vk::Result {
    let semaphores = || array(infos, count).iter().flat_map(|batch| Use::of_batch(batch)).collect();
    let last_signals =
        || array(infos, count).last().map(|batch| Use::after_all_of(batch)).unwrap_or_default();
    submitting(queue, Some(&semaphores), |device| {
        let (batches, submit) = (array(infos, count), device.below.fp_v1_3().queue_submit2);
        let of_each = batches
            .iter()
            .flat_map(|batch| array(batch.p_command_buffer_infos, batch.command_buffer_info_count));
        let all = Vec::from_iter(of_each.clone().map(|one| one.command_buffer));
        submit_commands(device, (queue, fence), &all, last_signals, |fence, copies| {
            if copies.is_empty() {
                return submit(queue, count, infos, fence);
            }
            let mut all = Vec::from_iter(of_each.copied());
            copies.iter().for_each(|(&place, &copy)| all[place].command_buffer = copy);
            let (mut batches, mut rest) = (batches.to_vec(), &all[..]);
            for batch in &mut batches {
                batch.p_command_buffer_infos =
                    rest.split_off(..batch.command_buffer_info_count as usize).unwrap_or_default().as_ptr();
            }
            submit(queue, count, batches.as_ptr(), fence)
        })
    })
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
    submitting(queue, Some(&semaphores), |device| {
        (device.below.fp_v1_0().queue_bind_sparse)(queue, count, infos, fence)
    })
}

unsafe extern "system" fn present(queue: vk::Queue, info: *const vk::PresentInfoKHR) -> vk::Result {
    submitting(queue, None, |device| {
        device.count(Counter::Frames, 1);
        device.hooked::<vk::PFN_vkQueuePresentKHR>(c"vkQueuePresentKHR")(queue, info)
    })
}

unsafe extern "system" fn wait_for_queue(queue: vk::Queue) -> vk::Result {
    observing(queue, |device| {
        let result =
            loss::wait_for_idle(device, Some(queue), || (device.below.fp_v1_0().queue_wait_idle)(queue));
        showing(device, result, || Finished::Queue(queue))
    })
}

unsafe extern "system" fn wait_for_device(handle: vk::Device) -> vk::Result {
    observing(handle, |device| {
        let result = loss::wait_for_idle(device, None, || (device.below.fp_v1_0().device_wait_idle)(handle));
        showing(device, result, || Finished::Device)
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
        let result = loss::wait(device, timeout, |timeout| wait(handle, count, fences, wants_all, timeout));
        let known = if wants_all != vk::FALSE || count == 1 { count } else { 0 };
        showing(device, result, || Finished::Fences(array(fences, known)))
    })
}

unsafe extern "system" fn wait_for_semaphores(
    handle: vk::Device,
    info: *const vk::SemaphoreWaitInfo,
    timeout: u64,
) -> vk::Result {
    observing(handle, |device| {
        let wait = device.below.fp_v1_2().wait_semaphores;
        let result = loss::wait(device, timeout, |timeout| wait(handle, info, timeout));
        let vk::SemaphoreWaitInfo { flags, semaphore_count: count, p_semaphores, p_values, .. } = *info;
        let known = if !flags.contains(vk::SemaphoreWaitFlags::ANY) || count == 1 { count } else { 0 };
        showing(device, result, || Finished::Values(array(p_semaphores, known), array(p_values, known)))
    })
}

unsafe extern "system" fn fence_status(handle: vk::Device, fence: vk::Fence) -> vk::Result {
    observing(handle, |device| {
        let result = (device.below.fp_v1_0().get_fence_status)(handle, fence);
        showing(device, result, || Finished::Fences(std::slice::from_ref(&fence)))
    })
}

unsafe extern "system" fn event_status(handle: vk::Device, event: vk::Event) -> vk::Result {
    observing(handle, |device| (device.below.fp_v1_0().get_event_status)(handle, event))
}

unsafe extern "system" fn semaphore_value(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    value: *mut u64,
) -> vk::Result {
    observing(handle, |device| {
        let result = (device.below.fp_v1_2().get_semaphore_counter_value)(handle, semaphore, value);
        showing(device, result, || Finished::Values(std::slice::from_ref(&semaphore), array(value, 1)))
    })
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

unsafe extern "system" fn wait_for_present2(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    info: *const newer::PresentWait2Info,
) -> vk::Result {
    observing(handle, |device| {
        let wait: newer::WaitForPresent2 = device.hooked(c"vkWaitForPresent2KHR");
        let wait_for = |timeout: u64| wait(handle, swapchain, &newer::PresentWait2Info { timeout, ..*info });
        loss::wait(device, (*info).timeout, wait_for)
    })
}
