//! The commands that run shaders outside a render pass. Each only lets the abort flag be cleared first.

use std::ffi::c_void;

use ash::vk::{self, Buffer, CommandBuffer};

use crate::Hook;
use crate::commands::starting_work;

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkCmdDispatch" => dispatch as _,
        b"vkCmdDispatchBase" => dispatch_base as _,
        b"vkCmdDispatchIndirect" => dispatch_indirect as _,
        b"vkCmdDispatchIndirect2" => dispatch_indirect2 as _,
        b"vkCmdExecuteGeneratedCommandsEXT" => execute_generated as _,
        b"vkCmdExecuteGeneratedCommandsNV" => execute_generated_nv as _,
        b"vkCmdTraceRays" => trace_rays as _,
        b"vkCmdTraceRaysIndirect" => trace_rays_indirect as _,
        b"vkCmdTraceRaysIndirect2" => trace_rays_indirect2 as _,
        b"vkCmdTraceRaysNV" => trace_rays_nv as _,
        _ => return None,
    })
}

unsafe extern "system" fn dispatch(commands: CommandBuffer, x: u32, y: u32, z: u32) {
    starting_work(commands, |device| device.below.cmd_dispatch(commands, x, y, z))
}

unsafe extern "system" fn dispatch_base(
    commands: CommandBuffer,
    x0: u32,
    y0: u32,
    z0: u32,
    x: u32,
    y: u32,
    z: u32,
) {
    starting_work(commands, |device| device.below.cmd_dispatch_base(commands, x0, y0, z0, x, y, z))
}

unsafe extern "system" fn dispatch_indirect(commands: CommandBuffer, buffer: Buffer, offset: u64) {
    starting_work(commands, |device| device.below.cmd_dispatch_indirect(commands, buffer, offset))
}

/// Defines the hook for an extension's command, from its name and the parameters after the command buffer.
macro_rules! of_extension {
    ($hook:ident, $command:literal, $($parameter:ident: $ty:ty),*) => {
        unsafe extern "system" fn $hook(commands: CommandBuffer, $($parameter: $ty),*) {
            starting_work(commands, |device| {
                let below: unsafe extern "system" fn(CommandBuffer, $($ty),*) = device.hooked($command);
                below(commands, $($parameter),*);
            })
        }
    };
}

/// A structure that is only passed on.
type Info = *const c_void;

of_extension!(dispatch_indirect2, c"vkCmdDispatchIndirect2KHR", info: Info);
of_extension!(execute_generated, c"vkCmdExecuteGeneratedCommandsEXT", is_preprocessed: vk::Bool32, info: Info);
of_extension!(execute_generated_nv, c"vkCmdExecuteGeneratedCommandsNV", is_preprocessed: vk::Bool32, info: Info);
of_extension!(
    trace_rays, c"vkCmdTraceRaysKHR",
    generators: Info, misses: Info, hits: Info, callables: Info, width: u32, height: u32, depth: u32
);
of_extension!(
    trace_rays_indirect, c"vkCmdTraceRaysIndirectKHR",
    generators: Info, misses: Info, hits: Info, callables: Info, address: u64
);
of_extension!(trace_rays_indirect2, c"vkCmdTraceRaysIndirect2KHR", address: u64);
of_extension!(
    trace_rays_nv, c"vkCmdTraceRaysNV",
    generators: Buffer, generator_offset: u64,
    misses: Buffer, miss_offset: u64, miss_stride: u64,
    hits: Buffer, hit_offset: u64, hit_stride: u64,
    callables: Buffer, callable_offset: u64, callable_stride: u64,
    width: u32, height: u32, depth: u32
);
