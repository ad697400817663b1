//! Resets and losses. Each befalls the first submission that has work, or with `at=N` that one, from 0.
//!
//! | Fault | What happens |
//! |---|---|
//! | `reset` | Nothing after the dispatch runs, the fence signals, and no call ever fails |
//! | `lost=submit` | The submission fails |
//! | `lost=wait` | The work runs, and the wait for its fence fails |
//! | `lost=next-submit`, `lost=next-wait` | The fence signals, and only a later call of that kind fails |
//! | `no-room-to-submit` | The submission runs out of memory |

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use ash::vk;

use crate::{device, has, memory, number, values};

/// How many submissions have had work.
static SUBMITTED: AtomicU64 = AtomicU64::new(0);
/// Whether the commands being recorded come after a reset.
static IS_CUT_OFF: AtomicBool = AtomicBool::new(false);
/// Whether they dispatch no workgroup, as those that only make lavapipe compile.
static IS_IDLE: AtomicBool = AtomicBool::new(false);

fn is_next_doomed() -> bool {
    SUBMITTED.load(SeqCst) == number("at").unwrap_or(0)
}

fn was_lost(where_it_shows: &str) -> bool {
    SUBMITTED.load(SeqCst) > number("at").unwrap_or(0) && values("lost") == [where_it_shows]
}

pub unsafe extern "system" fn dispatch(commands: vk::CommandBuffer, x: u32, y: u32, z: u32) {
    device().cmd_dispatch(commands, x, y, z);
    IS_IDLE.store(x == 0, SeqCst);
    IS_CUT_OFF.store(x > 0 && has("reset") && is_next_doomed(), SeqCst);
}

pub unsafe extern "system" fn fill_buffer(
    commands: vk::CommandBuffer,
    buffer: vk::Buffer,
    offset: u64,
    size: u64,
    word: u32,
) {
    if !IS_CUT_OFF.load(SeqCst) {
        device().cmd_fill_buffer(commands, buffer, offset, size, word);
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
        (device().fp_v1_0().cmd_copy_buffer)(commands, from, to, count, regions);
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
    (device().fp_v1_0().queue_submit)(queue, count, batches, fence)
}

pub unsafe extern "system" fn wait_for_fences(
    own: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    timeout: u64,
) -> vk::Result {
    match (device().fp_v1_0().wait_for_fences)(own, count, fences, all, timeout) {
        vk::Result::SUCCESS if was_lost("wait") => {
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
        (device().fp_v1_0().device_wait_idle)(own)
    }
}
