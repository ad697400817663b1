//! The last word of the push constants, which tells a shader its command.
//!
//! Every layout gets one range, of all bytes for all stages, so that the word is in it and layouts stay
//! compatible. [`Pushes`](crate::pushes::Pushes) makes up for that. Where a shader has that word itself, or
//! the device pushes constants of its own, a word of the ring's header stands in for it.

use std::ffi::CStr;

use ash::vk::{self, CommandBuffer, ShaderStageFlags as Stages};

use crate::capture::bindings;
use crate::device::{DEVICES, Device};
use crate::enable::{Physical, Request};
use crate::{Allocator, Hook, guarded, layout};

/// With these, push constants reach shaders in ways that depend on the program's own ranges, or on none.
const RULING_OUT: [&CStr; 5] = [
    c"VK_EXT_descriptor_heap",
    c"VK_EXT_device_generated_commands",
    c"VK_NV_device_generated_commands",
    c"VK_NV_per_stage_descriptor_set",
    c"VK_NV_push_constant_bank",
];
/// What any device of Vulkan 1.4 has. A larger range could cost a driver time.
const MOST_BYTES: u32 = 256;

pub struct CommandWord {
    range: vk::PushConstantRange,
    /// Of the range alone.
    layout: vk::PipelineLayout,
    offset: u32,
}

impl CommandWord {
    pub unsafe fn new(below: &ash::Device, physical: &Physical, request: &Request) -> Option<Self> {
        if RULING_OUT.iter().any(|name| request.has_extension(name)) {
            return None;
        }
        let size = physical.properties.limits.max_push_constants_size;
        let range = vk::PushConstantRange { stage_flags: Stages::ALL, offset: 0, size };
        let ranges = [range];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        let layout = below.create_pipeline_layout(&info, None).ok()?;
        Some(Self { range, layout, offset: size.min(MOST_BYTES) - size_of::<u32>() as u32 })
    }

    pub fn offset(&self) -> u32 {
        self.offset
    }

    pub fn ranges(&self) -> &[vk::PushConstantRange] {
        std::slice::from_ref(&self.range)
    }

    pub unsafe fn push(&self, below: &ash::Device, commands: CommandBuffer, offset: u32, bytes: &[u8]) {
        below.cmd_push_constants(commands, self.layout, Stages::ALL, offset, bytes);
    }

    pub unsafe fn push_command(&self, below: &ash::Device, commands: CommandBuffer, word: u32) {
        self.push(below, commands, self.offset, &(word ^ layout::MIXER).to_ne_bytes());
    }

    pub unsafe fn destroy(&self, below: &ash::Device) {
        below.destroy_pipeline_layout(self.layout, None);
    }
}

/// For the program's own command buffer, which runs if it cannot be recorded again.
pub unsafe fn push_unknown(device: &Device, commands: CommandBuffer, family: u32) {
    if let Some(word) = device.command_word.as_ref().filter(|_| device.runs_shaders_on(family)) {
        word.push_command(&device.below, commands, layout::UNKNOWN_COMMAND);
    }
}

pub fn hook(name: &[u8]) -> Option<Hook> {
    (name == b"vkCreatePipelineLayout").then_some(create_layout as _)
}

unsafe extern "system" fn create_layout(
    handle: vk::Device,
    info: *const vk::PipelineLayoutCreateInfo,
    allocator: Allocator,
    created: *mut vk::PipelineLayout,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let info =
            device.command_word.as_ref().map_or(*info, |word| (*info).push_constant_ranges(word.ranges()));
        let result = (device.below.fp_v1_0().create_pipeline_layout)(handle, &info, allocator, created);
        if result == vk::Result::SUCCESS && device.captures() {
            bindings::note_pipeline_layout(&device, *created, &info);
        }
        result
    })
}
