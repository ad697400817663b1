//! The only commands that the layer adds to a program's own, each where it is needed and nowhere else.
//!
//! - Under `--on-abort continue`, the abort flag is cleared before each dispatch and render pass, or it
//!   would halt their waiting loops.
//! - On a GPU, a command buffer ends by making its stores visible to the host.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use ash::vk::{self, AccessFlags as Access, CommandBuffer, PipelineStageFlags as Stages};

use crate::device::{DEVICES, Device};
use crate::wire::OnAbort;
use crate::{Hook, array, dispatches, guard, guarded, layout, lock, newer};

/// The last render pass of each command buffer. No barrier may be recorded inside one.
#[derive(Default)]
pub struct Recording(Mutex<BTreeMap<CommandBuffer, Pass>>);

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Its primary's pass.
    Inherited,
    Begun,
    /// One that is only suspended at its end.
    Suspending,
    /// None any more. A secondary that is so may have ended the pass that an earlier one suspended.
    Ended,
}

impl Recording {
    fn note(&self, commands: CommandBuffer, pass: Option<Pass>) {
        let mut all = lock(&self.0);
        _ = match pass {
            Some(pass) => all.insert(commands, pass),
            None => all.remove(&commands),
        };
    }

    fn of(&self, commands: CommandBuffer) -> Option<Pass> {
        lock(&self.0).get(&commands).copied()
    }

    fn is_in_a_pass(&self, commands: CommandBuffer) -> bool {
        self.of(commands).is_some_and(|pass| pass != Pass::Ended)
    }
}

pub fn hook(name: &[u8], device: Option<&Device>) -> Option<Hook> {
    let clears = device.is_none_or(|device| device.on_abort() == Some(OnAbort::Continue));
    let publishes = device.is_none_or(|device| !device.is_cpu);
    let follows_passes = clears || publishes;
    Some(match name {
        b"vkBeginCommandBuffer" if follows_passes => begin as _,
        b"vkEndCommandBuffer" if publishes => end as _,
        b"vkCmdExecuteCommands" if follows_passes => execute as _,
        b"vkCmdBeginRendering" if follows_passes => begin_rendering as _,
        b"vkCmdEndRendering" if follows_passes => end_rendering as _,
        b"vkCmdEndRendering2" if follows_passes => end_rendering2 as _,
        b"vkCmdEndRendering2EXT" if follows_passes => end_rendering2_ext as _,
        b"vkCmdBeginRenderPass" if clears => begin_render_pass as _,
        b"vkCmdBeginRenderPass2" if clears => begin_render_pass2 as _,
        b"vkCmdEndRenderPass" if clears => end_render_pass as _,
        b"vkCmdEndRenderPass2" if clears => end_render_pass2 as _,
        _ if clears => return dispatches::hook(name),
        _ => return None,
    })
}

unsafe fn barrier(device: &Device, commands: CommandBuffer, before: Stages, access: Access) {
    let memory = vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(access);
    device.below.cmd_pipeline_barrier(
        commands,
        Stages::ALL_COMMANDS,
        before,
        Default::default(),
        &[memory],
        &[],
        &[],
    );
}

unsafe fn clear_abort_flag(device: &Device, commands: CommandBuffer) {
    let Some(ring) = device.ring.as_ref().filter(|ring| ring.on_abort == OnAbort::Continue) else { return };
    if device.has_listeners.load(Ordering::Relaxed) && !device.recording.is_in_a_pass(commands) {
        barrier(device, commands, Stages::TRANSFER, Access::TRANSFER_WRITE);
        device.below.cmd_fill_buffer(
            commands,
            ring.buffer.raw,
            layout::ABORTED.into(),
            size_of::<u32>() as u64,
            0,
        );
        barrier(device, commands, Stages::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE);
    }
}

pub unsafe fn starting_work(commands: CommandBuffer, call: impl FnOnce(&Device)) {
    guard((), || {
        let device = DEVICES.of(commands);
        clear_abort_flag(&device, commands);
        call(&device);
    })
}

unsafe fn ending_pass(commands: CommandBuffer, call: impl FnOnce(&Device)) {
    guard((), || {
        let device = DEVICES.of(commands);
        if device.recording.of(commands) == Some(Pass::Begun) {
            device.recording.note(commands, Some(Pass::Ended));
        }
        call(&device);
    })
}

unsafe extern "system" fn begin(
    commands: CommandBuffer,
    info: *const vk::CommandBufferBeginInfo,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(commands);
        let inherits = (*info).flags.contains(vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE);
        device.recording.note(commands, inherits.then_some(Pass::Inherited));
        (device.below.fp_v1_0().begin_command_buffer)(commands, info)
    })
}

unsafe extern "system" fn end(commands: CommandBuffer) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(commands);
        if !device.recording.is_in_a_pass(commands) && device.has_writers.load(Ordering::Relaxed) {
            barrier(&device, commands, Stages::HOST, Access::HOST_READ);
        }
        (device.below.fp_v1_0().end_command_buffer)(commands)
    })
}

unsafe extern "system" fn execute(commands: CommandBuffer, count: u32, secondaries: *const CommandBuffer) {
    guard((), || {
        let device = DEVICES.of(commands);
        let mut passes = array(secondaries, count).iter().filter_map(|&one| device.recording.of(one));
        if let Some(last) = passes.rfind(|&pass| pass != Pass::Inherited) {
            device.recording.note(commands, Some(last));
        }
        (device.below.fp_v1_0().cmd_execute_commands)(commands, count, secondaries);
    })
}

unsafe extern "system" fn begin_rendering(commands: CommandBuffer, info: *const vk::RenderingInfo) {
    guard((), || {
        let (device, flags) = (DEVICES.of(commands), (*info).flags);
        if !flags.contains(vk::RenderingFlags::RESUMING) {
            clear_abort_flag(&device, commands);
        }
        let suspends = flags.contains(vk::RenderingFlags::SUSPENDING);
        device.recording.note(commands, Some(if suspends { Pass::Suspending } else { Pass::Begun }));
        (device.below.fp_v1_3().cmd_begin_rendering)(commands, info);
    })
}

unsafe extern "system" fn end_rendering(commands: CommandBuffer) {
    ending_pass(commands, |device| device.below.cmd_end_rendering(commands))
}

unsafe extern "system" fn end_rendering2(commands: CommandBuffer, info: *const c_void) {
    ending_pass(commands, |device| {
        device.hooked::<newer::CommandWithInfo>(c"vkCmdEndRendering2KHR")(commands, info)
    })
}

unsafe extern "system" fn end_rendering2_ext(commands: CommandBuffer, info: *const c_void) {
    ending_pass(commands, |device| {
        device.hooked::<newer::CommandWithInfo>(c"vkCmdEndRendering2EXT")(commands, info)
    })
}

unsafe extern "system" fn begin_render_pass(
    commands: CommandBuffer,
    info: *const vk::RenderPassBeginInfo,
    contents: vk::SubpassContents,
) {
    starting_work(commands, |device| {
        device.recording.note(commands, Some(Pass::Begun));
        (device.below.fp_v1_0().cmd_begin_render_pass)(commands, info, contents);
    })
}

unsafe extern "system" fn begin_render_pass2(
    commands: CommandBuffer,
    info: *const vk::RenderPassBeginInfo,
    subpass: *const vk::SubpassBeginInfo,
) {
    starting_work(commands, |device| {
        device.recording.note(commands, Some(Pass::Begun));
        (device.below.fp_v1_2().cmd_begin_render_pass2)(commands, info, subpass);
    })
}

unsafe extern "system" fn end_render_pass(commands: CommandBuffer) {
    ending_pass(commands, |device| device.below.cmd_end_render_pass(commands))
}

unsafe extern "system" fn end_render_pass2(commands: CommandBuffer, subpass: *const vk::SubpassEndInfo) {
    ending_pass(commands, |device| (device.below.fp_v1_2().cmd_end_render_pass2)(commands, subpass))
}
