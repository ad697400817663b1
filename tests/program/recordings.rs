//! Dispatches that a program records in other ways than once and in line.

use std::ffi::CStr;

use ash::ext::debug_utils;
use ash::prelude::VkResult;
use ash::vk::{self, CommandBufferUsageFlags as Usage};

use crate::compute::{self, Kernel};
use crate::gpu::{Gpu, PUSHED};

/// A dispatch of one workgroup, which the next waits for.
unsafe fn step(gpu: &Gpu, kernel: &Kernel, commands: vk::CommandBuffer, value: u32) {
    kernel.dispatch(gpu, commands, 1, value);
    gpu.finish_writes(commands);
}

/// Records the values 0 and 1 once, and submits them three times in one batch and then once more.
pub unsafe fn again(gpu: &Gpu, path: &str) -> VkResult<()> {
    let (kernel, commands) = (Kernel::new(gpu, path)?, gpu.commands()?);
    let info = vk::CommandBufferBeginInfo::default().flags(Usage::SIMULTANEOUS_USE);
    gpu.device.begin_command_buffer(commands, &info)?;
    (0..2).for_each(|value| step(gpu, &kernel, commands, value));
    gpu.barrier(commands, vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
    gpu.device.end_command_buffer(commands)?;
    for batch in [&[commands; 3][..], &[commands]] {
        let fence = gpu.fence()?;
        gpu.submit(vk::SubmitInfo::default().command_buffers(batch), fence)?;
        gpu.wait(fence)?;
    }
    Ok(())
}

/// The values are 0, 1, 1 and 2. A secondary that is executed twice has the 1.
pub unsafe fn nested(gpu: &Gpu, path: &str) -> VkResult<()> {
    let kernel = Kernel::new(gpu, path)?;
    let secondary = gpu.secondary(&Default::default(), Usage::SIMULTANEOUS_USE, |commands| {
        step(gpu, &kernel, commands, 1)
    })?;
    gpu.wait(gpu.start(|commands| {
        step(gpu, &kernel, commands, 0);
        gpu.device.cmd_execute_commands(commands, &[secondary; 2]);
        step(gpu, &kernel, commands, 2);
    })?)
}

/// The device writes the number of workgroups.
pub unsafe fn indirect(gpu: &Gpu, path: &str, groups: u32, value: u32) -> VkResult<()> {
    let kernel = Kernel::new(gpu, path)?;
    let call =
        gpu.buffer(16, vk::BufferUsageFlags::INDIRECT_BUFFER | vk::BufferUsageFlags::TRANSFER_DST)?.raw;
    gpu.wait(gpu.start(|commands| {
        gpu.device.cmd_update_buffer(commands, call, 4, bytemuck::cast_slice(&[groups, 1, 1]));
        gpu.finish_writes(commands);
        kernel.bind(gpu, commands, value);
        gpu.device.cmd_dispatch_indirect(commands, call, 4);
    })?)
}

/// Two workgroups from the third on.
pub unsafe fn with_a_base(gpu: &Gpu, path: &str) -> VkResult<()> {
    let kernel = Kernel::with_flags(gpu, path, vk::PipelineCreateFlags::DISPATCH_BASE)?;
    gpu.wait(gpu.start(|commands| {
        kernel.bind(gpu, commands, 0);
        gpu.device.cmd_dispatch_base(commands, 2, 0, 0, 2, 1, 1);
    })?)
}

/// The pipeline is `blur`. The values 1 and 2 are in `post`, and 2 is also in `bloom`. It needs `with=names`.
pub unsafe fn labelled(gpu: &Gpu, path: &str) -> VkResult<()> {
    let (kernel, utils) = (Kernel::new(gpu, path)?, debug_utils::Device::new(&gpu.instance, &gpu.device));
    if let Kernel::Pipeline(pipeline) = kernel {
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(pipeline).object_name(c"blur");
        utils.set_debug_utils_object_name(&info)?;
    }
    gpu.wait(gpu.start(|commands| {
        let begin = |label: &CStr| {
            utils.cmd_begin_debug_utils_label(commands, &vk::DebugUtilsLabelEXT::default().label_name(label));
        };
        step(gpu, &kernel, commands, 0);
        begin(c"post");
        step(gpu, &kernel, commands, 1);
        begin(c"bloom");
        step(gpu, &kernel, commands, 2);
        (0..2).for_each(|_| utils.cmd_end_debug_utils_label(commands));
        step(gpu, &kernel, commands, 3);
    })?)
}

/// Dispatches with the values from 0 up, each of which waits for the last, so many in a submission.
pub unsafe fn chain(gpu: &Gpu, path: &str, groups: u32, count: u32, in_each: u32) -> VkResult<()> {
    let kernel = Kernel::new(gpu, path)?;
    Vec::from_iter(0..count).chunks(in_each as usize).try_for_each(|values| {
        gpu.wait(gpu.start(|commands| {
            for &value in values {
                kernel.dispatch(gpu, commands, groups, value);
                gpu.finish_writes(commands);
            }
        })?)
    })
}

/// Makes the pipeline once the recording has begun.
pub unsafe fn lazily(gpu: &Gpu, path: &str) -> VkResult<()> {
    gpu.wait(gpu.start(|commands| step(gpu, &Kernel::new(gpu, path).expect("it compiles"), commands, 0))?)
}

/// Two dispatches with one value. Between them another is pushed for vertex shaders, with a layout of their own.
pub unsafe fn with_pushes_apart(gpu: &Gpu, path: &str, value: u32) -> VkResult<()> {
    let (kernel, stage) = (Kernel::new(gpu, path)?, vk::ShaderStageFlags::VERTEX);
    let (ranges, device) = ([PUSHED.stage_flags(stage)], &gpu.device);
    let layout = device.create_pipeline_layout(
        &vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges),
        None,
    )?;
    gpu.at_the_end(move |device| device.destroy_pipeline_layout(layout, None));
    gpu.wait(gpu.start(|commands| {
        step(gpu, &kernel, commands, value);
        device.cmd_push_constants(commands, layout, stage, 0, &[0xff; 4]);
        device.cmd_dispatch(commands, 1, 1, 1);
    })?)
}

/// Destroys a buffer that has an address while a dispatch waits for the host. It needs `with=recent`.
pub unsafe fn destroying_a_buffer(gpu: &Gpu, path: &str) -> VkResult<()> {
    let (device, kernel, commands) = (&gpu.device, Kernel::new(gpu, path)?, gpu.commands()?);
    let (buffer, memory) = gpu.bound_buffer(1 << 24, vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS)?;
    gpu.address(buffer);
    gpu.record(commands, || step(gpu, &kernel, commands, 0))?;
    let gate = compute::timeline(gpu)?;
    compute::submit_between_1_and_2(gpu, &[commands], gate)?;
    device.destroy_buffer(buffer, None);
    device.free_memory(memory, None);
    device.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(gate).value(1))?;
    device.device_wait_idle()
}
