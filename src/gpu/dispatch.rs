//! Records, submits and waits for one attempt at a workload.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::pipeline::Pipeline;
use super::resources::Resources;
use super::{Context, Doing, LogBuffer, Workload, failure};
use crate::Result;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub enum Ending {
    /// With the bytes of each blob that was to be read back.
    Finished(Vec<Vec<u8>>),
    /// The caller stopped waiting. If the work had been submitted, the context is abandoned.
    GivenUp,
    /// The context is abandoned.
    DeviceLost,
}

/// Runs the workload. `keep_waiting` is asked just before the submission and at short intervals after it.
pub fn dispatch(
    context: &Arc<Context>,
    workload: &Workload,
    log: &mut LogBuffer,
    mut keep_waiting: impl FnMut() -> bool,
) -> Result<Ending> {
    let device = &context.device;
    let resources = Resources::new(context, &workload.blobs)?;
    let pipelines = workload.steps.iter().map(|step| Pipeline::new(context, step, &resources.all));
    let pipelines = pipelines.collect::<Result<Vec<Pipeline>>>()?;

    // SAFETY: the command buffer is recorded in order and submitted once. All that it uses lives
    // until the fence has signalled, or else is leaked with the abandoned context.
    unsafe {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.queue_family);
        let pool = context.own(device.create_command_pool(&info, None), "create a command pool")?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info).doing("allocate commands")?[0];
        let barrier = |to_host: bool| {
            let (all, any) = (
                vk::PipelineStageFlags::ALL_COMMANDS,
                vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
            );
            let (stage, access) =
                if to_host { (vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ) } else { (all, any) };
            let memory = vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
                .dst_access_mask(access);
            device.cmd_pipeline_barrier(commands, all, stage, Default::default(), &[memory], &[], &[]);
        };
        device.begin_command_buffer(commands, &Default::default()).doing("record commands")?;
        log.record_reset(device, commands);
        resources.record_clear(device, commands);
        barrier(false);
        resources.record_copies(device, commands, false);
        barrier(false);
        for pipeline in &pipelines {
            pipeline.record(device, commands);
            barrier(false);
        }
        resources.record_copies(device, commands, true);
        log.record_download(device, commands);
        barrier(true);
        device.end_command_buffer(commands).doing("record commands")?;

        let fence = context.own(device.create_fence(&Default::default(), None), "create a fence")?;
        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        if !keep_waiting() {
            return Ok(Ending::GivenUp);
        }
        let mut waiting = true;
        log.in_use = true;
        let mut state =
            device.queue_submit(context.queue, &[submission], fence.raw).and(Err(vk::Result::TIMEOUT));
        while waiting && state == Err(vk::Result::TIMEOUT) {
            state = device.wait_for_fences(&[fence.raw], true, POLL_INTERVAL.as_nanos() as u64);
            waiting = state.is_err() && keep_waiting();
        }
        let Err(code) = state else {
            log.in_use = false;
            return Ok(Ending::Finished(resources.downloads()));
        };
        context.abandon();
        match code {
            vk::Result::TIMEOUT => Ok(Ending::GivenUp),
            vk::Result::ERROR_DEVICE_LOST => Ok(Ending::DeviceLost),
            _ => Err(failure("run the shader", code)),
        }
    }
}
