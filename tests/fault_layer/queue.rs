//! Resets and losses. Each befalls the first submission that has work, or with `at=N` that one, from 0.
//!
//! | Fault | What happens |
//! |---|---|
//! | `reset` | Nothing after the dispatch runs, the fence signals, and no call ever fails |
//! | `lost=submit` | The submission fails |
//! | `lost=wait` | The work runs, and the wait for its fence fails |
//! | `lost=next-submit`, `lost=next-wait` | The fence signals, and only a later call of that kind fails |
//! | `no-room-to-submit` | The submission runs out of memory |
//! | `workgroup=MICROSECONDS` | Every submission takes so long for each workgroup that it dispatches |
//! | `watchdog=MS` | Any submission that takes longer by that rule is lost |
//! | `compute-queue` | There is a second family, which only computes, and which the watchdog spares |
//! | `two-queues` | The first family has two queues, whose work all goes to the first |

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use ash::vk::{self, Handle};

use crate::{array, device, has, instance, key, memory, number, values};

/// How many submissions have had work.
static SUBMITTED: AtomicU64 = AtomicU64::new(0);
/// Whether the commands being recorded come after a reset.
static IS_CUT_OFF: AtomicBool = AtomicBool::new(false);
/// Whether they do none of the user's work, as those that make lavapipe compile or that test atomics.
static IS_IDLE: AtomicBool = AtomicBool::new(false);
static IS_A_PROBE: AtomicBool = AtomicBool::new(false);
/// How many workgroups they dispatch.
static WORKGROUPS: AtomicU64 = AtomicU64::new(0);
static ONLY_COMPUTES: AtomicBool = AtomicBool::new(false);
static HAS_TIMED_OUT: AtomicBool = AtomicBool::new(false);

pub fn expect_a_probe() {
    IS_A_PROBE.store(true, SeqCst);
}

pub unsafe extern "system" fn families(
    physical: vk::PhysicalDevice,
    count: *mut u32,
    families: *mut vk::QueueFamilyProperties,
) {
    *count = 2;
    if !families.is_null() {
        let first = instance(physical).get_physical_device_queue_family_properties(physical)[0];
        families.copy_from([first, first.queue_flags(vk::QueueFlags::COMPUTE)].as_ptr(), 2);
    }
}

pub unsafe fn real_queues<'a>(info: &vk::DeviceCreateInfo<'a>) -> Vec<vk::DeviceQueueCreateInfo<'a>> {
    let mut queues = array(info.p_queue_create_infos, info.queue_create_info_count).to_vec();
    if has("compute-queue") {
        ONLY_COMPUTES.store(std::mem::take(&mut queues[0].queue_family_index) == 1, SeqCst);
    }
    if has("two-queues") {
        queues[0].queue_count = 1;
    }
    queues
}

/// What the handle of the second queue points at.
#[repr(C)]
struct StandIn {
    dispatch_table: usize,
    real: vk::Queue,
}

/// Held while the one real queue is used.
static STAND_INS: Mutex<Vec<vk::Queue>> = Mutex::new(Vec::new());

pub unsafe extern "system" fn family_of_two(
    physical: vk::PhysicalDevice,
    count: *mut u32,
    families: *mut vk::QueueFamilyProperties,
) {
    *count = 1;
    if !families.is_null() {
        *families =
            instance(physical).get_physical_device_queue_family_properties(physical)[0].queue_count(2);
    }
}

pub unsafe extern "system" fn get_one_of_two(
    own: vk::Device,
    family: u32,
    index: u32,
    queue: *mut vk::Queue,
) {
    *queue = device(own).get_device_queue(family, 0);
    if index == 1 {
        let stand_in = Box::new(StandIn { dispatch_table: key(own), real: *queue });
        *queue = vk::Queue::from_raw(Box::into_raw(stand_in) as u64);
        STAND_INS.lock().unwrap().push(*queue);
    }
}

pub unsafe extern "system" fn get(own: vk::Device, _family: u32, index: u32, queue: *mut vk::Queue) {
    *queue = device(own).get_device_queue(0, index);
}

pub unsafe extern "system" fn create_pool(
    own: vk::Device,
    info: *const vk::CommandPoolCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::CommandPool,
) -> vk::Result {
    (device(own).fp_v1_0().create_command_pool)(own, &(*info).queue_family_index(0), allocator, created)
}

fn is_next_doomed() -> bool {
    SUBMITTED.load(SeqCst) == number("at").unwrap_or(0)
}

fn was_lost(where_it_shows: &str) -> bool {
    SUBMITTED.load(SeqCst) > number("at").unwrap_or(0) && values("lost") == [where_it_shows]
}

pub unsafe extern "system" fn dispatch(commands: vk::CommandBuffer, x: u32, y: u32, z: u32) {
    device(commands).cmd_dispatch(commands, x, y, z);
    note_dispatch([x, y, z]);
}

pub unsafe extern "system" fn dispatch_base(
    commands: vk::CommandBuffer,
    x0: u32,
    y0: u32,
    z0: u32,
    x: u32,
    y: u32,
    z: u32,
) {
    device(commands).cmd_dispatch_base(commands, x0, y0, z0, x, y, z);
    note_dispatch([x, y, z]);
}

fn note_dispatch(groups: [u32; 3]) {
    let count: u64 = groups.map(u64::from).iter().product();
    let is_idle = IS_A_PROBE.swap(false, SeqCst) || count == 0;
    WORKGROUPS.fetch_add(count, SeqCst);
    IS_IDLE.store(is_idle, SeqCst);
    IS_CUT_OFF.store(!is_idle && has("reset") && is_next_doomed(), SeqCst);
}

fn take_the_workgroups_time() {
    let time = Duration::from_micros(WORKGROUPS.swap(0, SeqCst) * number("workgroup").unwrap_or(0));
    let limit =
        number("watchdog").filter(|_| !ONLY_COMPUTES.load(SeqCst)).map_or(time, Duration::from_millis);
    std::thread::sleep(time.min(limit));
    HAS_TIMED_OUT.fetch_or(time > limit, SeqCst);
}

pub unsafe extern "system" fn fill_buffer(
    commands: vk::CommandBuffer,
    buffer: vk::Buffer,
    offset: u64,
    size: u64,
    word: u32,
) {
    if !IS_CUT_OFF.load(SeqCst) {
        device(commands).cmd_fill_buffer(commands, buffer, offset, size, word);
    }
}

pub unsafe extern "system" fn copy_buffer(
    commands: vk::CommandBuffer,
    from: vk::Buffer,
    to: vk::Buffer,
    count: u32,
    regions: *const vk::BufferCopy,
) {
    if !IS_CUT_OFF.load(SeqCst) {
        (device(commands).fp_v1_0().cmd_copy_buffer)(commands, from, to, count, regions);
    }
}

pub unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo,
    fence: vk::Fence,
) -> vk::Result {
    if was_lost("next-submit") {
        return vk::Result::ERROR_DEVICE_LOST;
    }
    let has_work = count > 0 && (*batches).command_buffer_count > 0 && !IS_IDLE.swap(false, SeqCst);
    if has_work && has("no-room-to-submit") && is_next_doomed() {
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    SUBMITTED.fetch_add(has_work.into(), SeqCst);
    if was_lost("submit") {
        return vk::Result::ERROR_DEVICE_LOST;
    }
    let stand_ins = STAND_INS.lock().unwrap();
    let real = if stand_ins.contains(&queue) { (*(queue.as_raw() as *const StandIn)).real } else { queue };
    (device(queue).fp_v1_0().queue_submit)(real, count, batches, fence)
}

pub unsafe extern "system" fn wait_for_fences(
    own: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    timeout: u64,
) -> vk::Result {
    take_the_workgroups_time();
    match (device(own).fp_v1_0().wait_for_fences)(own, count, fences, all, timeout) {
        vk::Result::SUCCESS if was_lost("wait") || HAS_TIMED_OUT.load(SeqCst) => {
            memory::show_stale_rings();
            memory::lose_cached_stores();
            vk::Result::ERROR_DEVICE_LOST
        }
        result => result,
    }
}

pub unsafe extern "system" fn wait_idle(own: vk::Device) -> vk::Result {
    if was_lost("next-wait") {
        vk::Result::ERROR_DEVICE_LOST
    } else {
        (device(own).fp_v1_0().device_wait_idle)(own)
    }
}
