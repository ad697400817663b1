//! Runs a plan with the recorder built in, and makes a [`Recording`] of what that leaves.

mod describe;
pub mod results;
pub mod sides;

use bytes::Bytes;

use super::compile::{Build, CompiledPlan};
use super::execute::Stop;
use super::resolve::resolved::Resolved;
use super::{Device, Outcome, Plan, Status};
use crate::Result;
use crate::diagnostic::ensure;
use crate::gpu::Region;
use crate::passes::record::record_of;
use crate::recording::choice::Choice;
use crate::recording::{Ending, Header, KIND_BITS, Recording};

/// A plan, compiled once for as many recordings as a question takes.
pub struct Recorder {
    compiled: CompiledPlan,
}

impl Recorder {
    pub fn new(device: &Device, plan: &Plan, build: Build) -> Result<Self> {
        let most_shaders = 1 << (u32::BITS - KIND_BITS);
        ensure!(
            plan.0.shaders().count() <= most_shaders,
            Limit,
            "the run is past the recorder's limit of {most_shaders} shaders"
        );
        let is_too_large =
            plan.0.shaders().any(|shader| super::launch::volume(shader.grid) > u32::MAX.into());
        ensure!(!is_too_large, Limit, "a pass is past the recorder's limit of 2^32 invocations");
        Ok(Self { compiled: device.compile_as(plan, build)? })
    }

    /// As each of its recordings has it, but for how the run went.
    pub fn header(&self) -> Header {
        describe::header(&self.compiled, &[])
    }

    /// The workgroup of an invocation, if that can run without the others of its run and do the same.
    pub fn lone_region(&self, id: [u32; 3]) -> Option<Region> {
        let plan = &self.compiled.plan;
        let size = plan.passes[0].launch.workgroups().workgroup;
        let can_run_alone = self.compiled.modules().all(|module| {
            module.runs_in_regions && module.program.as_ref().is_some_and(|own| !own.has_global_atomics)
        });
        (plan.dispatches() == 1 && can_run_alone)
            .then(|| Region { start: [0, 1, 2].map(|axis| id[axis] / size[axis]), size: [1; 3] })
    }

    /// With a `region`, only that runs. The outcome has no messages.
    pub fn record(
        &self,
        device: &mut Device,
        chosen: &Choice,
        region: Option<Region>,
    ) -> Result<(Recording, Outcome)> {
        let compiled = CompiledPlan {
            chosen_workgroups: Some(chosen.0.as_slice().into()),
            lone_region: region,
            ..self.compiled.clone()
        };
        let mut outcome = device.execute(&compiled, None)?;
        let mut recording = of_results(&outcome);
        recording.chosen = chosen.clone();
        copy_records(&outcome, &mut recording);
        outcome.forget_records();
        Ok((recording, outcome))
    }
}

impl Device {
    /// By memory: a buffer's bytes as a pass of a step starts. The plan is run again as far as that.
    pub(crate) fn buffers_before(
        &mut self,
        compiled: &CompiledPlan,
        step: u32,
        pass: u32,
    ) -> Result<Vec<Bytes>> {
        let stop = Some(Stop::Before(u64::from(step) * compiled.passes.len() as u64 + u64::from(pass)));
        let outcome = self.execute(&CompiledPlan { stop, ..compiled.clone() }, None)?;
        ensure!(outcome.status() == Status::Ok, Driver, "the run did not get as far again");
        Ok(outcome.results.into_iter().flatten().map(Option::unwrap_or_default).collect())
    }
}

/// A recording with no records.
pub fn of_results(outcome: &Outcome) -> Recording {
    let ending = match outcome.status() {
        Status::Ok => Ending::Finished,
        Status::Aborted => Ending::Aborted,
        _ => Ending::Stopped,
    };
    let header = Header {
        device: outcome.device.clone(),
        ending,
        abort: spell_abort(outcome),
        ..describe::header(outcome.compiled(), &outcome.addresses)
    };
    let plan: &Resolved = &outcome.compiled().plan;
    // What was not read back comes as no bytes.
    let results =
        outcome.results.iter().flatten().map(|own| own.clone().filter(|bytes| !bytes.is_empty())).collect();
    Recording { first_depths: describe::first_depths(plan), header, results, ..Recording::default() }
}

fn spell_abort(outcome: &Outcome) -> Option<String> {
    let (log, _) = (outcome.status() == Status::Aborted).then(|| outcome.unsorted_log())?;
    let message = log.abort_message()?;
    let place = message.location().map(|location| format!("at {location} ")).unwrap_or_default();
    let [x, y, z] = message.invocation()?;
    Some(format!("{place}in ({x},{y},{z}): {}", message.to_string().trim()))
}

fn copy_records(outcome: &Outcome, recording: &mut Recording) {
    let (log, damage) = outcome.unsorted_log();
    recording.header.is_cut_short =
        log.dropped().is_some() || damage.is_some() || outcome.missing_bytes() > 0;
    let formats = &outcome.compiled().formats().entries;
    let mut heads: Vec<Option<u32>> =
        vec![None; formats.iter().map(|&(id, _)| id as usize + 1).max().unwrap_or(0)];
    for (id, format) in formats {
        heads[*id as usize] = record_of(format).map(|(shader, kind)| shader << KIND_BITS | kind);
    }
    recording.words.reserve(
        log.messages().map(|message| message.argument_bytes().len() / 4 + crate::recording::HEAD_WORDS).sum(),
    );
    for message in log.messages() {
        let Some(head) = heads[message.id() as usize] else { continue };
        let shader = &recording.header.shaders[(head >> KIND_BITS) as usize];
        let Some(number) = message.invocation().and_then(|id| shader.number_of(id)) else { continue };
        recording.words.extend([head, message.step().unwrap_or(0), number]);
        recording
            .words
            .extend(message.argument_bytes().as_chunks().0.iter().copied().map(u32::from_le_bytes));
    }
}
