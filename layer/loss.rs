//! `--on-abort lose-device`: after an abort the device is lost to the program, though it still works.
//!
//! A program may destroy everything once it hears of a loss, so the real work is waited for first.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;

use crate::device::Device;
use crate::wire::OnAbort;
use crate::{lock, parent};

/// A wait looks this often for a loss, since what it waits for may now never be submitted.
const SLICE: Duration = Duration::from_millis(20);
/// Work that takes longer may be waiting for the host's signal, which the layer then gives.
const STUCK: Duration = Duration::from_millis(500);
/// Work that takes longer is given up on.
const SETTLING: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Loss {
    /// Set once the device is lost: the abort's message.
    pub message: OnceLock<Vec<u8>>,
    /// Whether the program has been given the fault's report.
    pub is_reported: Mutex<bool>,
    queues: Mutex<BTreeSet<vk::Queue>>,
    /// Shared while the program uses a queue, and exclusive while the layer uses them all.
    turn: RwLock<()>,
}

fn is_doomed(device: &Device) -> bool {
    device.ring.as_ref().is_some_and(|ring| ring.on_abort == OnAbort::LoseDevice && ring.has_aborted())
}

/// Whether the program is to be told of a loss. If so, all work has ended and the message is there.
pub unsafe fn is_lost(device: &Device) -> bool {
    let Some(ring) = device.ring.as_ref().filter(|_| is_doomed(device)) else { return false };
    device.loss.message.get_or_init(|| {
        if settle(device).is_err() {
            parent::warn("the device was still busy when the program was told of its loss");
        }
        ring.drain_for_message()
    });
    true
}

/// Runs a command that needs queues to itself, unless the device is lost. `submitted_to` gains work by it.
pub unsafe fn use_queues(
    device: &Device,
    submitted_to: Option<vk::Queue>,
    call: impl FnOnce() -> vk::Result,
) -> vk::Result {
    let turn = device.loss.turn.read().unwrap_or_else(PoisonError::into_inner);
    if is_doomed(device) {
        drop(turn);
        is_lost(device);
        return vk::Result::ERROR_DEVICE_LOST;
    }
    lock(&device.loss.queues).extend(submitted_to);
    call()
}

/// Runs a wait that takes a timeout in nanoseconds, and cuts it short after an abort.
pub fn wait(device: &Device, timeout: u64, mut wait_for: impl FnMut(u64) -> vk::Result) -> vk::Result {
    if device.on_abort() != Some(OnAbort::LoseDevice) {
        return wait_for(timeout);
    }
    let started = Instant::now();
    loop {
        let left = Duration::from_nanos(timeout).saturating_sub(started.elapsed());
        // To an acquisition, a timeout of 0 means another thing.
        let slice = (left.min(SLICE).as_nanos() as u64).max(timeout.min(1));
        let result = wait_for(slice);
        if result != vk::Result::TIMEOUT || left <= SLICE || is_doomed(device) {
            return result;
        }
    }
}

/// Runs a wait for one queue, or all, to be idle. That has no time limit and holds the layer off the
/// queues, so their work is first waited for by fences.
pub unsafe fn wait_for_idle(
    device: &Device,
    queue: Option<vk::Queue>,
    call: impl FnOnce() -> vk::Result,
) -> vk::Result {
    if device.on_abort() != Some(OnAbort::LoseDevice) {
        return call();
    }
    let (below, mut used) = (&device.below, lock(&device.loss.queues).clone());
    used.retain(|&used| queue.is_none_or(|queue| used == queue));
    for queue in used {
        let Ok(fence) = below.create_fence(&Default::default(), None) else { continue };
        let submit = || (below.fp_v1_0().queue_submit)(queue, 0, std::ptr::null(), fence);
        let wait_for =
            |timeout: u64| (below.fp_v1_0().wait_for_fences)(below.handle(), 1, &fence, vk::TRUE, timeout);
        if use_queues(device, None, submit) == vk::Result::SUCCESS {
            _ = wait(device, u64::MAX, wait_for);
        }
        // If an abort has cut the wait short, this finishes it.
        is_lost(device);
        below.destroy_fence(fence, None);
    }
    use_queues(device, None, call)
}

/// Waits for all that has been submitted. Unlike a wait for idleness, a fence's has a time limit.
unsafe fn settle(device: &Device) -> VkResult<()> {
    let (_turn, below) = (device.loss.turn.write().unwrap_or_else(PoisonError::into_inner), &device.below);
    let (started, mut patience) = (Instant::now(), STUCK);
    for &queue in lock(&device.loss.queues).iter() {
        let fence = below.create_fence(&Default::default(), None)?;
        // After a failure the fence is left to the device, which may still signal it.
        below.queue_submit(queue, &[], fence)?;
        while let Err(failure) = below.wait_for_fences(&[fence], true, patience.as_nanos() as u64) {
            if failure != vk::Result::TIMEOUT || started.elapsed() > SETTLING {
                return Err(failure);
            }
            patience = if device.timelines.release(below) { SLICE } else { STUCK };
        }
        below.destroy_fence(fence, None);
    }
    Ok(())
}
