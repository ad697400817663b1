//! Dispatches, and the ways in which programs submit them.

use std::time::Duration;

use ash::ext::shader_object;
use ash::prelude::VkResult;
use ash::vk;

use crate::gpu::Gpu;
use crate::shaders::{self, Shader};

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
const IN_FLIGHT: usize = 3;

pub enum Kernel {
    Pipeline(vk::Pipeline),
    Object(vk::ShaderEXT),
}

impl Kernel {
    pub unsafe fn new(gpu: &Gpu, path: &str) -> VkResult<Self> {
        Self::with_flags(gpu, path, Default::default())
    }

    pub unsafe fn with_flags(gpu: &Gpu, path: &str, flags: vk::PipelineCreateFlags) -> VkResult<Self> {
        let shader = Shader::read(path);
        if !gpu.way.has_pipelines() {
            return shader.object(gpu, vk::ShaderStageFlags::empty()).map(Self::Object);
        }
        let pipeline = shaders::pipeline(gpu, &[shader], |stages| {
            let info =
                vk::ComputePipelineCreateInfo::default().flags(flags).stage(stages[0]).layout(gpu.layout);
            gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
        });
        pipeline.map(Self::Pipeline)
    }

    pub unsafe fn dispatch(&self, gpu: &Gpu, commands: vk::CommandBuffer, groups: u32, value: u32) {
        self.bind(gpu, commands, value);
        gpu.device.cmd_dispatch(commands, groups, 1, 1);
    }

    pub unsafe fn bind(&self, gpu: &Gpu, commands: vk::CommandBuffer, value: u32) {
        match *self {
            Self::Pipeline(pipeline) => gpu.device.cmd_bind_pipeline(commands, POINT, pipeline),
            Self::Object(object) => {
                let objects = shader_object::Device::new(&gpu.instance, &gpu.device);
                objects.cmd_bind_shaders(commands, &[vk::ShaderStageFlags::COMPUTE], &[object]);
            }
        }
        gpu.feed(commands, POINT, &[value]);
    }
}

pub unsafe fn once(gpu: &Gpu, path: &str, groups: u32, value: u32) -> VkResult<()> {
    let kernel = Kernel::new(gpu, path)?;
    gpu.wait(gpu.start(|commands| kernel.dispatch(gpu, commands, groups, value))?)
}

/// Does not wait.
pub unsafe fn start(gpu: &Gpu, path: &str, groups: u32, value: u32) -> VkResult<()> {
    let kernel = Kernel::new(gpu, path)?;
    gpu.start(|commands| kernel.dispatch(gpu, commands, groups, value)).map(drop)
}

/// Two dispatches in one command buffer, the second with the next value.
pub unsafe fn twice(gpu: &Gpu, path: &str, groups: u32, value: u32) -> VkResult<()> {
    let kernel = Kernel::new(gpu, path)?;
    let both = |commands: vk::CommandBuffer| {
        kernel.dispatch(gpu, commands, groups, value);
        let access = vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE;
        gpu.barrier(commands, vk::PipelineStageFlags::COMPUTE_SHADER, access);
        kernel.dispatch(gpu, commands, groups, value + 1);
    };
    gpu.wait(gpu.start(both)?)
}

/// Submits work that waits for the host, and more behind it, before the host signals.
/// A layer that waited for the device would hang.
pub unsafe fn before_its_signal(gpu: &Gpu, path: &str, value: u32) -> VkResult<()> {
    let (device, kernel) = (&gpu.device, Kernel::new(gpu, path)?);
    let (commands, semaphore) = (gpu.commands()?, timeline(gpu)?);
    gpu.record(commands, || kernel.dispatch(gpu, commands, 1, value))?;
    submit_between_1_and_2(gpu, &[commands], semaphore)?;
    gpu.start(|_| {})?;
    device.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(1))?;
    while device.get_semaphore_counter_value(semaphore)? < 2 {
        std::thread::yield_now();
    }
    Ok(())
}

/// Submits work that waits for the host behind a dispatch, and signals only if the dispatch ends well.
/// Meanwhile another thread waits for the device to be idle.
pub unsafe fn ahead_of_a_signal(gpu: &Gpu, path: &str, value: u32) -> VkResult<()> {
    let (device, kernel) = (&gpu.device, Kernel::new(gpu, path)?);
    let (gate, semaphore) = (timeline(gpu)?, timeline(gpu)?);
    let signal = |one| device.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(one).value(1));
    submit_between_1_and_2(gpu, &[], gate)?;
    let fence = gpu.start(|commands| kernel.dispatch(gpu, commands, 1, value))?;
    submit_between_1_and_2(gpu, &[], semaphore)?;
    std::thread::scope(|scope| {
        let idle = scope.spawn(|| device.device_wait_idle());
        std::thread::sleep(Duration::from_millis(100));
        let waited = signal(gate).and_then(|()| gpu.wait(fence)).and_then(|()| signal(semaphore));
        println!("idle: {:?}", idle.join().unwrap());
        waited
    })
}

/// Holds a queue up until the program next waits for a fence.
pub unsafe fn close_a_gate(gpu: &Gpu) -> VkResult<()> {
    let gate = *gpu.gate.lock().unwrap().insert(timeline(gpu)?);
    submit_between_1_and_2(gpu, &[], gate)
}

pub unsafe fn timeline(gpu: &Gpu) -> VkResult<vk::Semaphore> {
    let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let semaphore =
        gpu.device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None)?;
    gpu.at_the_end(move |device| device.destroy_semaphore(semaphore, None));
    Ok(semaphore)
}

/// The batch waits for the value 1, and signals 2.
pub unsafe fn submit_between_1_and_2(
    gpu: &Gpu,
    commands: &[vk::CommandBuffer],
    timeline: vk::Semaphore,
) -> VkResult<()> {
    let semaphores = [timeline];
    let mut values =
        vk::TimelineSemaphoreSubmitInfo::default().wait_semaphore_values(&[1]).signal_semaphore_values(&[2]);
    let info = vk::SubmitInfo::default()
        .command_buffers(commands)
        .wait_semaphores(&semaphores)
        .signal_semaphores(&semaphores);
    gpu.submit(
        info.wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS]).push_next(&mut values),
        vk::Fence::null(),
    )
}

/// Keeps three submissions in flight. Each dispatch has its number as the value.
pub unsafe fn stream(
    gpu: &Gpu,
    path: &str,
    groups: u32,
    submissions: u32,
    dispatches_in_each: u32,
) -> VkResult<()> {
    let kernel = Kernel::new(gpu, path)?;
    let slots: Vec<_> =
        (0..IN_FLIGHT).map(|_| Ok((gpu.commands()?, gpu.fence()?))).collect::<VkResult<_>>()?;
    for (submission, &(commands, fence)) in (0..submissions).zip(slots.iter().cycle()) {
        if submission as usize >= IN_FLIGHT {
            gpu.wait(fence)?;
            gpu.device.reset_fences(&[fence])?;
        }
        let values = submission * dispatches_in_each..(submission + 1) * dispatches_in_each;
        gpu.record(commands, || values.for_each(|value| kernel.dispatch(gpu, commands, groups, value)))?;
        gpu.submit(vk::SubmitInfo::default().command_buffers(&[commands]), fence)?;
    }
    slots.iter().take(submissions as usize).try_for_each(|&(_, fence)| gpu.wait(fence))
}
