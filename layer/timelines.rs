//! The timeline values that submitted work waits for.
//!
//! Under `--on-abort lose-device`, a program that hears of a loss sends no more signals, so the layer does, or that
//! work would never end. A capture must not wait for such work, which may also run out of its order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use ash::vk;

use crate::device::{DEVICES, Device};
use crate::{Hook, array, chain, guard, guarded, lock};

#[derive(Default)]
pub struct Timelines(Mutex<BTreeMap<vk::Semaphore, Pending>>);

/// Values that the semaphore had not reached when it was last looked at.
#[derive(Default)]
struct Pending {
    awaited: BTreeSet<u64>,
    promised: BTreeSet<u64>,
    /// The highest that was awaited before any work had promised it.
    awaited_early: u64,
}

impl Pending {
    fn await_value(&mut self, value: u64) {
        self.awaited.insert(value);
        if self.promised.last().is_none_or(|&promised| promised < value) {
            self.awaited_early = self.awaited_early.max(value);
        }
    }

    fn forget_up_to(&mut self, reached: u64) {
        self.awaited.retain(|&value| value > reached);
        self.promised.retain(|&value| value > reached);
    }

    /// The host may signal only below every value that submitted work will signal.
    fn next_for_host(&self) -> Option<u64> {
        let awaited = *self.awaited.first()?;
        self.promised.first().is_none_or(|&promised| awaited < promised).then_some(awaited)
    }
}

/// What one batch does with one semaphore. A binary one's value means nothing.
pub enum Use {
    Wait(vk::Semaphore, u64),
    Signal(vk::Semaphore, u64),
}

impl Use {
    /// Of a batch that has its values in its chain.
    pub unsafe fn of_lists(
        next: *const std::ffi::c_void,
        waits: &[vk::Semaphore],
        signals: &[vk::Semaphore],
    ) -> Vec<Self> {
        let Some(values) = chain::find::<vk::TimelineSemaphoreSubmitInfo>(next).map(|found| *found) else {
            return Vec::new();
        };
        let waits =
            waits.iter().zip(array(values.p_wait_semaphore_values, values.wait_semaphore_value_count));
        let signals =
            signals.iter().zip(array(values.p_signal_semaphore_values, values.signal_semaphore_value_count));
        let waits = waits.map(|(&semaphore, &value)| Self::Wait(semaphore, value));
        waits.chain(signals.map(|(&semaphore, &value)| Self::Signal(semaphore, value))).collect()
    }

    pub unsafe fn of_batch(batch: &vk::SubmitInfo2) -> Vec<Self> {
        let waits = array(batch.p_wait_semaphore_infos, batch.wait_semaphore_info_count).iter();
        let signals = array(batch.p_signal_semaphore_infos, batch.signal_semaphore_info_count).iter();
        let waits = waits.map(|one| Self::Wait(one.semaphore, one.value));
        waits.chain(signals.map(|one| Self::Signal(one.semaphore, one.value))).collect()
    }

    /// The signals of a batch that wait for every stage.
    pub unsafe fn after_all_of(batch: &vk::SubmitInfo2) -> Vec<Self> {
        let last = vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::BOTTOM_OF_PIPE;
        let signals = array(batch.p_signal_semaphore_infos, batch.signal_semaphore_info_count).iter();
        let late = signals.filter(|one| one.stage_mask.intersects(last));
        late.map(|one| Self::Signal(one.semaphore, one.value)).collect()
    }
}

impl Timelines {
    pub unsafe fn note(&self, below: &ash::Device, uses: Vec<Use>) {
        let mut all = lock(&self.0);
        for one in uses {
            let (Use::Wait(semaphore, value) | Use::Signal(semaphore, value)) = one;
            let Some(pending) = all.get_mut(&semaphore) else { continue };
            match one {
                Use::Wait(..) => pending.await_value(value),
                Use::Signal(..) => _ = pending.promised.insert(value),
            }
            pending.forget_up_to(below.get_semaphore_counter_value(semaphore).unwrap_or(0));
        }
    }

    /// Whether some work still waits for a signal that no earlier work gives.
    pub unsafe fn has_a_wait_before_its_signal(&self, below: &ash::Device) -> bool {
        lock(&self.0).iter().any(|(&semaphore, pending)| {
            pending.awaited.contains(&pending.awaited_early)
                && below.get_semaphore_counter_value(semaphore).unwrap_or(0) < pending.awaited_early
        })
    }

    /// Signals each next value that only the host can, and says whether there was any.
    pub unsafe fn release(&self, below: &ash::Device) -> bool {
        let mut has_signalled = false;
        for (&semaphore, pending) in lock(&self.0).iter_mut() {
            pending.forget_up_to(below.get_semaphore_counter_value(semaphore).unwrap_or(u64::MAX));
            if let Some(value) = pending.next_for_host() {
                let info = vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(value);
                has_signalled |= below.signal_semaphore(&info).is_ok();
            }
        }
        has_signalled
    }
}

pub fn hook(name: &[u8], device: Option<&Device>) -> Option<Hook> {
    let hook: Hook = match name {
        b"vkCreateSemaphore" => create as _,
        b"vkDestroySemaphore" => destroy as _,
        _ => return None,
    };
    device.is_none_or(Device::follows_timelines).then_some(hook)
}

unsafe extern "system" fn create(
    handle: vk::Device,
    info: *const vk::SemaphoreCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Semaphore,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let result = (device.below.fp_v1_0().create_semaphore)(handle, info, allocator, created);
        let kind =
            chain::find::<vk::SemaphoreTypeCreateInfo>((*info).p_next).map(|found| (*found).semaphore_type);
        if result == vk::Result::SUCCESS && kind == Some(vk::SemaphoreType::TIMELINE) {
            lock(&device.timelines.0).insert(*created, Pending::default());
        }
        result
    })
}

unsafe extern "system" fn destroy(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    allocator: *const vk::AllocationCallbacks,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        lock(&device.timelines.0).remove(&semaphore);
        (device.below.fp_v1_0().destroy_semaphore)(handle, semaphore, allocator);
    })
}
