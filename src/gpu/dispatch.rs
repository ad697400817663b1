//! Records, submits and waits for a workload: all at once, or part by part.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::context::Owned;
use super::patch::Relay;
use super::pipeline::{Pipeline, Share};
use super::resources::{Resource, Resources};
use super::transfers::{Download, Transfers};
use super::{Context, Doing, LogBuffer, Region, StepParameters, Workload, failure};
use crate::Result;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A piece of a submission. Each sees what those before it wrote.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// Gives every blob its first contents.
    Start,
    /// A dispatch or a draw with no work, which makes lavapipe compile the pass.
    Compile(&'a StepParameters),
    /// All that comes before a pass's shaders.
    Prepare(&'a StepParameters),
    /// A region is only for a pass that was made to run in regions.
    Run(&'a StepParameters, Option<Region>),
    /// Reads back from the blobs in this arrangement.
    End(usize),
}

pub enum Ending {
    /// After [`Part::End`], with the bytes of each blob that was to be read back.
    Finished(Vec<Download>),
    /// The caller stopped waiting. If the work had been submitted, the context is abandoned.
    GivenUp,
    /// The context is abandoned.
    DeviceLost,
}

/// A workload with its resources and pipelines made.
pub struct Execution<'a> {
    pipelines: Vec<Pipeline>,
    resources: Resources,
    transfers: Transfers<'a>,
    arrangements: Vec<Vec<usize>>,
    filter_words: Option<Vec<u32>>,
    /// Made on first use.
    relay: OnceCell<Relay>,
    /// How many submissions it has made, and how long the device had the last.
    submissions: Cell<u32>,
    last_time: Cell<Duration>,
    /// Whether a submission that ends without its last command counts as a loss.
    pub(super) checks_end_marks: bool,
    /// Of `pool`. Each submission records it anew.
    commands: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    context: Arc<Context>,
}

impl<'a> Execution<'a> {
    pub fn new(context: &Arc<Context>, workload: &Workload<'a>) -> Result<Self> {
        let (device, resources) = (&context.device, Resources::new(context, &workload.blobs)?);
        let transfers = Transfers::new(context, workload, &resources)?;
        let arranged = Vec::from_iter(workload.arrangements.iter().map(|blobs| resources.arranged(blobs)));
        let pipelines = workload.passes.iter().map(|pass| Pipeline::new(context, pass, &arranged));
        let pipelines = pipelines.collect::<Result<Vec<Pipeline>>>()?;
        // SAFETY: each create info is valid and lives through its call.
        let (commands, pool, fence) = unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.queue_family);
            let pool = context.own(device.create_command_pool(&info, None), "create a command pool")?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).doing("allocate commands")?[0];
            (commands, pool, context.own(device.create_fence(&Default::default(), None), "create a fence")?)
        };
        let (arrangements, relay, context) =
            (workload.arrangements.clone(), OnceCell::new(), context.clone());
        Ok(Self {
            pipelines,
            resources,
            transfers,
            arrangements,
            filter_words: workload.filter_words.clone(),
            relay,
            submissions: Cell::default(),
            last_time: Cell::default(),
            checks_end_marks: true,
            commands,
            pool,
            fence,
            context,
        })
    }

    /// The device address of a blob that is a buffer.
    pub fn address(&self, blob: usize) -> Option<u64> {
        self.resources.all[blob].address()
    }

    /// How long the device had the last submission, however long its caller took to notice the end.
    pub fn last_time(&self) -> Duration {
        self.last_time.get()
    }

    /// Runs the parts. `keep_waiting` is asked just before the submission and at short intervals after it.
    pub fn submit(
        &self,
        parts: &[Part],
        log: &mut LogBuffer,
        mut keep_waiting: impl FnMut(&LogBuffer) -> bool,
    ) -> Result<Ending> {
        if matches!(parts.first(), Some(Part::Start)) {
            for piece in 0..self.transfers.pieces.len() {
                // SAFETY: `perform` has begun the commands, and the last submission has ended.
                let record = |_: &LogBuffer| unsafe { self.record_piece(piece) };
                if let Err(ending) = self.perform(record, log, &mut keep_waiting)? {
                    return Ok(ending);
                }
            }
        }
        // SAFETY: `perform` has begun the commands.
        let record = |log: &LogBuffer| unsafe { self.record_parts(parts, log) };
        Ok(match (self.perform(record, log, &mut keep_waiting)?, parts.last()) {
            (Err(ending), _) => ending,
            (Ok(()), Some(&Part::End(arrangement))) => self.collect(arrangement, log)?,
            (Ok(()), _) => Ending::Finished(Vec::new()),
        })
    }

    /// Records one submission and waits for it. The inner error says why it did not finish.
    fn perform(
        &self,
        record: impl FnOnce(&LogBuffer) -> Result<()>,
        log: &mut LogBuffer,
        keep_waiting: &mut impl FnMut(&LogBuffer) -> bool,
    ) -> Result<Result<(), Ending>> {
        let Self { context, commands, fence, .. } = self;
        let (device, mark) = (&context.device, self.submissions.get().wrapping_add(1));
        self.submissions.set(mark);
        // SAFETY: the last submission has ended, or the context would be abandoned and nobody would make
        // another. The command buffer is begun, recorded in order with objects of this device, and ended.
        unsafe {
            device.reset_fences(&[fence.raw]).doing("reset a fence")?;
            device.reset_command_pool(self.pool.raw, Default::default()).doing("reset commands")?;
            device.begin_command_buffer(*commands, &Default::default()).doing("record commands")?;
            record(log)?;
            self.transfers.record_end_mark(device, *commands, mark);
            self.record_barrier_before(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
            device.end_command_buffer(*commands).doing("record commands")?;
        }
        if !keep_waiting(log) {
            return Ok(Err(Ending::GivenUp));
        }

        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(commands));
        // SAFETY: the commands are submitted once. All that they use lives until the fence has signalled,
        // or else is leaked with the abandoned context.
        let mut state = match unsafe { device.queue_submit(context.queue, &[submission], fence.raw) } {
            Ok(()) => Err(vk::Result::TIMEOUT),
            Err(lost @ vk::Result::ERROR_DEVICE_LOST) => Err(lost),
            // By the specification, nothing has then been submitted.
            Err(code) => return Err(failure("run the shader", code)),
        };
        log.in_use = true;
        let (mut waiting, started, mut seen_running) = (true, Instant::now(), Duration::ZERO);
        while waiting && state == Err(vk::Result::TIMEOUT) {
            let this_wait = Instant::now();
            // SAFETY: the fence is of this device.
            state = unsafe { device.wait_for_fences(&[fence.raw], true, POLL_INTERVAL.as_nanos() as u64) };
            let is_running = state == Err(vk::Result::TIMEOUT);
            seen_running = if is_running { started.elapsed() } else { seen_running + this_wait.elapsed() };
            waiting = state.is_err() && keep_waiting(log);
        }
        self.last_time.set(seen_running);
        context.note_wait(seen_running);
        // After a reset, a driver may signal the fence with the work half done.
        // SAFETY: the fence has signalled.
        if state.is_ok() && self.checks_end_marks && !unsafe { self.transfers.has_end_mark(mark) } {
            state = Err(vk::Result::ERROR_DEVICE_LOST);
        }
        Ok(state.map_err(|code| {
            context.abandon();
            if code == vk::Result::TIMEOUT { Ending::GivenUp } else { Ending::DeviceLost }
        }))
    }

    /// After [`Part::End`].
    fn collect(&self, arrangement: usize, log: &mut LogBuffer) -> Result<Ending> {
        let arranged = self.resources.arranged(&self.arrangements[arrangement]);
        // SAFETY: the fence has signalled, and nothing follows the end.
        let downloads = unsafe { self.transfers.downloads(&arranged) }?;
        if still_answers(&self.context) && log.finish().is_ok() {
            return Ok(Ending::Finished(downloads));
        }
        self.context.abandon();
        Ok(Ending::DeviceLost)
    }

    /// # Safety
    /// The commands are recording, and the device is idle.
    unsafe fn record_piece(&self, index: usize) -> Result<()> {
        let Self { commands, resources, transfers, .. } = self;
        // SAFETY: the caller's promise.
        unsafe {
            if index == 0 {
                transfers.record_clear(&self.context.device, *commands, resources);
                self.record_barrier();
            }
            transfers.stage_piece(&self.context.device, *commands, resources, &transfers.pieces[index])?;
            self.record_barrier();
        }
        Ok(())
    }

    /// # Safety
    /// The commands are recording.
    unsafe fn record_parts(&self, parts: &[Part], log: &LogBuffer) -> Result<()> {
        let (device, commands, resources, transfers) =
            (&self.context.device, self.commands, &self.resources, &self.transfers);
        // SAFETY: the caller's promise; all objects are of this device.
        unsafe {
            for &part in parts {
                match part {
                    Part::Start => {
                        log.record_reset(device, commands);
                        self.filter_words
                            .iter()
                            .for_each(|words| log.record_filters(device, commands, words));
                        // Otherwise it has come with the first piece.
                        if transfers.pieces.is_empty() {
                            transfers.record_clear(device, commands, resources);
                        }
                        self.record_barrier();
                        transfers.record_uploads(device, commands, resources);
                    }
                    Part::Prepare(parameters) if !self.has_to_prepare(parameters) => continue,
                    Part::Prepare(parameters) => self.record_preparation(parameters, log)?,
                    Part::Run(parameters, region) => {
                        let resource = |blob: usize| self.resource(parameters, blob);
                        self.pipelines[parameters.pass].record(
                            device,
                            commands,
                            (parameters, region.map_or(Share::All, Share::Region)),
                            resource,
                        );
                    }
                    Part::Compile(parameters) => {
                        let resource = |blob: usize| self.resource(parameters, blob);
                        self.pipelines[parameters.pass].record(
                            device,
                            commands,
                            (parameters, Share::Nothing),
                            resource,
                        );
                    }
                    Part::End(arrangement) => {
                        transfers.record_downloads(
                            device,
                            commands,
                            &resources.arranged(&self.arrangements[arrangement]),
                        );
                        log.record_download(device, commands);
                    }
                }
                self.record_barrier();
            }
        }
        Ok(())
    }

    fn resource(&self, parameters: &StepParameters, blob: usize) -> &Resource {
        &self.resources.all[self.arrangements[parameters.arrangement][blob]]
    }

    fn has_to_prepare(&self, parameters: &StepParameters) -> bool {
        let has_claims = self.pipelines[parameters.pass].claims().is_some();
        parameters.announces
            || has_claims
            || !parameters.mipmaps.is_empty()
            || !parameters.blob_patches.is_empty()
            || !parameters.clears.is_empty()
    }

    /// # Safety
    /// The commands are recording, outside a render pass.
    unsafe fn record_preparation(&self, parameters: &StepParameters, log: &LogBuffer) -> Result<()> {
        let (device, commands) = (&self.context.device, self.commands);
        // SAFETY: the caller's promise; the plan has put each patch inside its buffer.
        unsafe {
            log.record_control_block(device, commands, parameters, self.pipelines[parameters.pass].claims());
            parameters
                .clears
                .iter()
                .for_each(|&blob| self.resource(parameters, blob).record_blank(device, commands));
            for image in parameters.mipmaps.iter().filter_map(|&blob| self.resource(parameters, blob).image())
            {
                image.record_mipmaps(&self.context, commands, || self.record_barrier());
            }
            for &(blob, patch) in &parameters.blob_patches {
                let (buffer, start) = self.resource(parameters, blob).buffer().unwrap_or_default();
                let (offset, bytes) =
                    (start + patch.offset, patch.bytes(|blob| self.resource(parameters, blob)));
                if Relay::is_needed(offset, &bytes) {
                    let barrier = || self.record_barrier();
                    self.relay()?.record(device, commands, (buffer, offset), &bytes, barrier);
                } else {
                    device.cmd_update_buffer(commands, buffer, offset, &bytes);
                }
            }
        }
        Ok(())
    }

    fn relay(&self) -> Result<&Relay> {
        if let Some(relay) = self.relay.get() {
            return Ok(relay);
        }
        let relay = Relay::new(&self.context)?;
        Ok(self.relay.get_or_init(|| relay))
    }

    /// # Safety
    /// The commands are recording, outside a render pass.
    unsafe fn record_barrier(&self) {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        // SAFETY: the caller's promise.
        unsafe { self.record_barrier_before(vk::PipelineStageFlags::ALL_COMMANDS, access) }
    }

    /// # Safety
    /// The commands are recording, outside a render pass.
    unsafe fn record_barrier_before(&self, stage: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(access);
        // SAFETY: the caller's promise.
        unsafe {
            self.context.device.cmd_pipeline_barrier(
                self.commands,
                all,
                stage,
                Default::default(),
                &[memory],
                &[],
                &[],
            )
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
