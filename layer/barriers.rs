//! The barriers that the layer adds to any command buffer, each where it is needed and nowhere else.
//!
//! - Under `--on-abort continue`, the abort flag is cleared before each dispatch and render pass, or it
//!   would halt their waiting loops.
//! - On a GPU, a command buffer ends by making its stores visible to the host.

use std::sync::atomic::Ordering;

use ash::vk::{self, AccessFlags as Access, CommandBuffer, PipelineStageFlags as Stages};

use crate::calls::{Call, Name, Task};
use crate::device::Device;
use crate::layout;
use crate::wire::OnAbort;

/// The last render pass of a command buffer. No barrier may be recorded inside one.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pass {
    #[default]
    None,
    /// Its primary's pass.
    Inherited,
    Begun,
    /// One that is only suspended at its end.
    Suspending,
    /// None any more. A secondary that is so may have ended the pass that an earlier one suspended.
    Ended,
}

impl Pass {
    fn is_open(self) -> bool {
        !matches!(self, Self::None | Self::Ended)
    }

    /// Takes a call that is about to be recorded.
    #[inline]
    pub unsafe fn before(&mut self, device: &Device, commands: CommandBuffer, call: Call) {
        let (starts_work, next) = match call.row.name {
            Name::BeginRenderPass | Name::BeginRenderPass2 => (true, Self::Begun),
            Name::BeginRendering => {
                let flags = call.info::<vk::RenderingInfo>(0).flags;
                let suspends = flags.contains(vk::RenderingFlags::SUSPENDING);
                (
                    !flags.contains(vk::RenderingFlags::RESUMING),
                    if suspends { Self::Suspending } else { Self::Begun },
                )
            }
            name if ends_a_pass(name) && *self == Self::Begun => (false, Self::Ended),
            _ => (call.row.task.runs_shaders() && call.row.task != Task::Draw, *self),
        };
        if starts_work && !self.is_open() && device.has_listeners.load(Ordering::Relaxed) {
            clear_abort_flag(device, commands);
        }
        *self = next;
    }

    pub fn follow_secondary(&mut self, secondary: Self) {
        if !matches!(secondary, Self::None | Self::Inherited) {
            *self = secondary;
        }
    }

    pub unsafe fn before_the_end(self, device: &Device, commands: CommandBuffer) {
        if !device.is_cpu && !self.is_open() && device.has_writers.load(Ordering::Relaxed) {
            barrier(device, commands, Stages::HOST, Access::HOST_READ);
        }
    }
}

pub fn ends_a_pass(name: Name) -> bool {
    matches!(name, Name::EndRenderPass | Name::EndRenderPass2 | Name::EndRendering | Name::EndRendering2KHR)
}

pub unsafe fn barrier(device: &Device, commands: CommandBuffer, before: Stages, access: Access) {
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

/// All that follows sees all that came before.
pub unsafe fn full_barrier(device: &Device, commands: CommandBuffer) {
    barrier(device, commands, Stages::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE);
}

/// Sets a word of the ring's header, between the work before and after.
pub unsafe fn fill_header_word(device: &Device, commands: CommandBuffer, offset: u32, value: u32) {
    let Some(ring) = &device.ring else { return };
    barrier(device, commands, Stages::TRANSFER, Access::TRANSFER_WRITE);
    device.below.cmd_fill_buffer(commands, ring.buffer.raw, offset.into(), size_of::<u32>() as u64, value);
    full_barrier(device, commands);
}

unsafe fn clear_abort_flag(device: &Device, commands: CommandBuffer) {
    if device.on_abort() == Some(OnAbort::Continue) {
        fill_header_word(device, commands, layout::ABORTED, 0);
    }
}
