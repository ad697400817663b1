//! Records, submits and waits for a workload: all at once, or part by part.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::context::Owned;
use super::pipeline::Pipeline;
use super::resources::Resources;
use super::{Context, Doing, LogBuffer, Region, Workload, failure};
use crate::Result;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A piece of a submission. Each sees what those before it wrote.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Gives every blob its first contents.
    Start,
    Step(usize),
    /// Of a step that was made to run in regions.
    Region(usize, Region),
    /// Reads back.
    End,
}

pub enum Ending {
    /// After [`Part::End`], with the bytes of each blob that was to be read back.
    Finished(Vec<Vec<u8>>),
    /// The caller stopped waiting. If the work had been submitted, the context is abandoned.
    GivenUp,
    /// The context is abandoned.
    DeviceLost,
}

/// A workload with its resources and pipelines made.
pub struct Execution {
    pipelines: Vec<Pipeline>,
    resources: Resources,
    context: Arc<Context>,
}

impl Execution {
    pub fn new(context: &Arc<Context>, workload: &Workload) -> Result<Self> {
        let resources = Resources::new(context, &workload.blobs)?;
        let pipelines = workload.steps.iter().map(|step| Pipeline::new(context, step, &resources.all));
        Ok(Self { pipelines: pipelines.collect::<Result<_>>()?, resources, context: context.clone() })
    }

    /// The device address of a blob that is a buffer.
    pub fn address(&self, blob: usize) -> Option<u64> {
        self.resources.all[blob].address()
    }

    /// Runs the parts. `keep_waiting` is asked just before the submission and at short intervals after it.
    pub fn submit(
        &self,
        parts: &[Part],
        log: &mut LogBuffer,
        mut keep_waiting: impl FnMut(&LogBuffer) -> bool,
    ) -> Result<Ending> {
        let (context, device) = (&self.context, &self.context.device);
        let (_pool, commands) = self.record(parts, log)?;
        // SAFETY: the create info is valid.
        let fence =
            context.own(unsafe { device.create_fence(&Default::default(), None) }, "create a fence")?;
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
        if state.is_ok() && !parts.contains(&Part::End) {
            return Ok(Ending::Finished(Vec::new()));
        }

        // After a reset a driver may signal the fence, with the work half done, and say so only later.
        // SAFETY: the fence has signalled.
        let downloads = state.ok().and_then(|()| unsafe { self.resources.downloads() }.ok().flatten());
        if let Some(downloads) = downloads.filter(|_| still_answers(context) && log.finish().is_ok()) {
            return Ok(Ending::Finished(downloads));
        }
        context.abandon();
        Ok(if state == Err(vk::Result::TIMEOUT) { Ending::GivenUp } else { Ending::DeviceLost })
    }

    /// The commands live as long as their pool.
    fn record(&self, parts: &[Part], log: &LogBuffer) -> Result<(Owned<vk::CommandPool>, vk::CommandBuffer)> {
        let Self { context, resources, pipelines } = self;
        let device = &context.device;
        // SAFETY: the command buffer is begun, recorded in order with objects of this device, and ended.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.queue_family);
            let pool = context.own(device.create_command_pool(&info, None), "create a command pool")?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).doing("allocate commands")?[0];
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            let barrier_before = |stage: vk::PipelineStageFlags, access: vk::AccessFlags| {
                let memory = vk::MemoryBarrier::default()
                    .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
                    .dst_access_mask(access);
                device.cmd_pipeline_barrier(commands, all, stage, Default::default(), &[memory], &[], &[]);
            };
            let barrier =
                || barrier_before(all, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);

            device.begin_command_buffer(commands, &Default::default()).doing("record commands")?;
            for &part in parts {
                match part {
                    Part::Start => {
                        log.record_reset(device, commands);
                        resources.record_clear(device, commands);
                        barrier();
                        resources.record_copies(device, commands, false);
                    }
                    Part::Step(step) => pipelines[step].record(device, commands, None),
                    Part::Region(step, region) => pipelines[step].record(device, commands, Some(region)),
                    Part::End => {
                        resources.record_copies(device, commands, true);
                        log.record_download(device, commands);
                        barrier();
                        resources.record_end_mark(device, commands);
                    }
                }
                barrier();
            }
            barrier_before(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
            device.end_command_buffer(commands).doing("record commands")?;
            Ok((pool, commands))
        }
    }
}

/// Some drivers report a loss only to the next submission, and others to the next wait.
fn still_answers(context: &Context) -> bool {
    // SAFETY: the queue is idle, and an empty batch uses nothing.
    unsafe {
        context.device.queue_submit(context.queue, &[vk::SubmitInfo::default()], vk::Fence::null()).is_ok()
            && context.device.device_wait_idle().is_ok()
    }
}
