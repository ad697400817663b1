//! Records, submits and waits for one attempt at a workload.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::context::Owned;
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
    mut keep_waiting: impl FnMut(&LogBuffer) -> bool,
) -> Result<Ending> {
    let device = &context.device;
    let resources = Resources::new(context, &workload.blobs)?;
    let pipelines = workload.steps.iter().map(|step| Pipeline::new(context, step, &resources.all));
    let pipelines = pipelines.collect::<Result<Vec<Pipeline>>>()?;
    let (_pool, commands) = record(context, &resources, &pipelines, log)?;
    // SAFETY: the create info is valid.
    let fence = context.own(unsafe { device.create_fence(&Default::default(), None) }, "create a fence")?;
    if !keep_waiting(log) {
        return Ok(Ending::GivenUp);
    }

    let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
    // SAFETY: the commands are submitted once. All that they use lives until the fence has signalled,
    // or else is leaked with the abandoned context.
    let mut state = match unsafe { device.queue_submit(context.queue, &[submission], fence.raw) } {
        Ok(()) => Err(vk::Result::TIMEOUT),
        Err(lost @ vk::Result::ERROR_DEVICE_LOST) => Err(lost),
        // By the specification, nothing has then been submitted.
        Err(code) => return Err(failure("run the shader", code)),
    };
    log.in_use = true;
    let mut waiting = true;
    while waiting && state == Err(vk::Result::TIMEOUT) {
        // SAFETY: the fence is of this device.
        state = unsafe { device.wait_for_fences(&[fence.raw], true, POLL_INTERVAL.as_nanos() as u64) };
        waiting = state.is_err() && keep_waiting(log);
    }

    // After a reset a driver may signal the fence, with the work half done, and say so only later.
    // SAFETY: the fence has signalled.
    let downloads = state.ok().and_then(|()| unsafe { resources.downloads() }.ok().flatten());
    if let Some(downloads) = downloads.filter(|_| still_answers(context) && log.finish().is_ok()) {
        return Ok(Ending::Finished(downloads));
    }
    context.abandon();
    Ok(if state == Err(vk::Result::TIMEOUT) { Ending::GivenUp } else { Ending::DeviceLost })
}

/// Some drivers report a loss only to the next submission, and others to the next wait.
fn still_answers(context: &Context) -> bool {
    // SAFETY: the queue is idle, and an empty batch uses nothing.
    unsafe {
        context.device.queue_submit(context.queue, &[vk::SubmitInfo::default()], vk::Fence::null()).is_ok()
            && context.device.device_wait_idle().is_ok()
    }
}

/// The commands live as long as their pool.
fn record(
    context: &Arc<Context>,
    resources: &Resources,
    pipelines: &[Pipeline],
    log: &LogBuffer,
) -> Result<(Owned<vk::CommandPool>, vk::CommandBuffer)> {
    let device = &context.device;
    // SAFETY: the command buffer is begun, recorded in order with objects of this device, and ended.
    unsafe {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.queue_family);
        let pool = context.own(device.create_command_pool(&info, None), "create a command pool")?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info).doing("allocate commands")?[0];
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let barrier_before = |stage: vk::PipelineStageFlags, access: vk::AccessFlags| {
            let memory = vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
                .dst_access_mask(access);
            device.cmd_pipeline_barrier(commands, all, stage, Default::default(), &[memory], &[], &[]);
        };
        let barrier = || barrier_before(all, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);

        device.begin_command_buffer(commands, &Default::default()).doing("record commands")?;
        log.record_reset(device, commands);
        resources.record_clear(device, commands);
        barrier();
        resources.record_copies(device, commands, false);
        barrier();
        for pipeline in pipelines {
            pipeline.record(device, commands);
            barrier();
        }
        resources.record_copies(device, commands, true);
        log.record_download(device, commands);
        barrier();
        resources.record_end_mark(device, commands);
        barrier_before(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
        device.end_command_buffer(commands).doing("record commands")?;
        Ok((pool, commands))
    }
}
