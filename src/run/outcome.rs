//! How a run ended, and what it left.

use std::time::Duration;

use bytes::Bytes;

use super::capture::manifest::{CapturedStatus, Manifest};
use super::compare::{Mismatch, compare};
use super::compile::CompiledPlan;
use super::execute::delivery::Delivered;
use super::execute::ended::{EndedAttempt, LogBytes};
use super::overruns::CutOff;
use super::resolve::captured::describe::describe;
use super::resolve::resolved::{Resolved, StepAndPass};
use super::{Capture, Check, Contents, DeviceInfo, Finding, Order, Unchecked, references};
use crate::api_names::BUFFER_SIZE;
use crate::buffer::{self, Log};
use crate::data::ReferenceSet;
use crate::passes::sanitize::Verdict;
use crate::{Diagnostic, Error, Result};

/// How a run ended. The log holds every whole message so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Every invocation finished.
    Ok,
    /// An invocation aborted, so output buffers may be incomplete.
    Aborted,
    /// A pass outlasted the timeout, or its compilation did.
    Timeout,
    /// [`Interrupt::cancel`](super::Interrupt::cancel) ended the wait.
    Interrupted,
    /// A thread of the driver crashed.
    Crashed,
    /// The device was lost, or was reset before the work was done.
    DeviceLost,
    /// The driver ended a loop early, as lavapipe 22.3 does after 65,535 iterations. Messages may be wrong
    /// or missing, and there are no results.
    CutShort,
}

/// The result of [`Device::run`](super::Device::run).
pub struct Outcome {
    compiled: CompiledPlan,
    /// Its name and its driver.
    pub(crate) device: String,
    status: Status,
    log: LogBytes,
    delivered: Delivered,
    has_forgotten_messages: bool,
    has_forgotten_drops: bool,
    /// The last that was seen to start.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line tells of it"))]
    pub(crate) last_started: StepAndPass,
    /// None on a device with no watchdog.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line tells of it"))]
    pub(crate) longest_submission: Option<Duration>,
    /// What came back for each memory, if the dispatch ended.
    pub(crate) results: Option<Vec<Option<Bytes>>>,
    /// Each memory that a buffer reference may point into, with its address.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only a recording has them"))]
    pub(crate) addresses: Vec<(usize, u64)>,
    /// What came back for each of the tools' memories, in their order.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line has such tools"))]
    pub(super) tool_results: Vec<Bytes>,
    /// Why there are no results, though it ended.
    pub(crate) refusal: Option<Error>,
    changed_references: ReferenceSet,
    cut_off: Option<CutOff>,
    warnings: Vec<Diagnostic>,
    validation_errors: Vec<String>,
    verdict: Verdict,
}

impl Outcome {
    pub(super) fn new(
        ended: EndedAttempt,
        device: &DeviceInfo,
        delivered: Delivered,
        blobs: &[(usize, u64)],
        validation_errors: Vec<String>,
        longest_submission: Option<Duration>,
    ) -> Self {
        let aborted = ended.has_aborted();
        let EndedAttempt {
            compiled,
            log,
            downloads,
            growth_error,
            checked,
            last_started,
            has_cut_loops,
            extents,
            addresses,
        } = ended;
        let (plan, mut verdict) = (&compiled.plan, checked.verdict);
        let status = match downloads {
            Err(status) => status,
            Ok(_) if has_cut_loops => Status::CutShort,
            Ok(_) if aborted => Status::Aborted,
            Ok(_) => Status::Ok,
        };
        let mut downloads = downloads.ok().filter(|_| !has_cut_loops);
        let of_tools = downloads.iter_mut().flat_map(|all| all.split_off(blobs.len()));
        let tool_results = of_tools.map(|download| download.bytes).collect();
        let changed_references = references::changed(plan, blobs, downloads.as_deref().unwrap_or_default());
        let mut results = downloads.map(|downloads| {
            let mut results: Vec<Option<Bytes>> = vec![None; plan.store.memories.len()];
            for (&(memory, _), download) in blobs.iter().zip(downloads) {
                results[memory] = Some(download.bytes);
            }
            for (memory, is_wanted) in plan.readbacks.wanted(&plan.store).into_iter().enumerate() {
                let window = plan.store.memories[memory].window.filter(|_| is_wanted);
                if let Some(whole) = window.and_then(|window| results[window.base].clone()) {
                    results[memory] = Some(plan.store.window_bytes(memory, &whole));
                }
            }
            let stays_on_the_host = |memory: usize| blobs.iter().all(|blob| blob.0 != memory);
            for varied in plan.varied.iter().filter(|one| stays_on_the_host(one.memory)) {
                let mut bytes = results[varied.memory]
                    .as_deref()
                    .unwrap_or(&plan.store.memories[varied.memory].bytes)
                    .to_vec();
                varied
                    .leaf
                    .store(&mut bytes[varied.offset as usize..], varied.bits(last_started.step.unwrap_or(0)));
                results[varied.memory] = Some(bytes.into());
            }
            results
        });
        let overruns =
            results.as_mut().map(|results| plan.overruns.check(&plan.store, blobs, &extents, results));
        let (refusal, cut_off) = match overruns {
            Some(Err(refusal)) => (Some(refusal), None),
            Some(Ok(cut_off)) => (None, cut_off),
            None => (None, None),
        };
        let refusal = refusal.or_else(|| references::refusal(plan, &changed_references));
        results.take_if(|_| refusal.is_some());
        let gaps = (log.lost() > 0).then(|| {
            Diagnostic::new(format!(
                "some messages are missing: {} bytes of the log were unfinished, or never left the device",
                log.lost()
            ))
        });
        let unrepeated = growth_error.map(|cause| {
            Diagnostic::new(format!("the run could not be repeated with a larger log: {cause}"))
        });
        let warnings = [gaps, unrepeated]
            .into_iter()
            .flatten()
            .chain(verdict.unchecked.iter().map(Unchecked::warning))
            .collect();
        verdict.unchecked.splice(..0, compiled.unchecked.iter().cloned());
        Self {
            compiled,
            device: format!("{} ({})", device.name, device.driver),
            status,
            log,
            last_started: delivered.compiling.unwrap_or(last_started),
            longest_submission,
            delivered,
            has_forgotten_messages: false,
            has_forgotten_drops: false,
            addresses,
            results,
            tool_results,
            changed_references,
            refusal,
            cut_off,
            warnings,
            validation_errors,
            verdict,
        }
    }

    pub(super) fn unless_refused(mut self) -> Result<Self> {
        self.refusal.take().map_or(Ok(self), Err)
    }

    /// The shaders that ran, with their formats and the warnings about them.
    pub fn compiled(&self) -> &CompiledPlan {
        &self.compiled
    }

    /// How the run ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it ended while the driver was still compiling a shader, as at
    /// [`RunOptions::compile_timeout`](super::RunOptions::compile_timeout).
    pub fn ended_while_compiling(&self) -> bool {
        self.delivered.compiling.is_some()
    }

    /// Decodes the log, in the order that the job asked for. Each call decodes it anew.
    pub fn log(&self) -> Log<'_> {
        self.log_and_damage().0
    }

    /// As [`Self::log`], with the fault if the log is damaged, as by a wild store of the shader's.
    pub fn log_and_damage(&self) -> (Log<'_>, Option<Error>) {
        let (mut log, damage) = self.unsorted_log();
        if self.compiled.plan.tools.order == Order::Invocation {
            log.sort_by_invocation();
        }
        (log, damage)
    }

    pub(crate) fn unsorted_log(&self) -> (Log<'_>, Option<Error>) {
        let (mut log, damage) = buffer::decode_damaged(self.log.get(), self.compiled.formats());
        log.add_dropped(self.delivered.dropped);
        if self.delivered.covers_the_log || self.has_forgotten_messages {
            log.forget_messages();
        }
        if self.has_forgotten_drops {
            log.forget_drops();
        }
        (log, self.delivered.damage.clone().or(damage))
    }

    pub(super) fn forget_messages(&mut self) {
        self.has_forgotten_messages = true;
    }

    /// For a log whose records have been taken for a recording, which tells itself if any are missing.
    #[cfg(feature = "cli")]
    pub(crate) fn forget_records(&mut self) {
        (self.has_forgotten_messages, self.has_forgotten_drops) = (true, true);
    }

    /// Keeps a copy of its log, so that the next run's can have the same address, which a driver's cache goes by.
    #[cfg(feature = "cli")]
    pub(crate) fn release_log(&mut self) {
        if let LogBytes::Mapped(_) = self.log {
            self.log = LogBytes::Copied(buffer::layout::without_unused_room(self.log.get()));
        }
    }

    /// After a hang or a loss: the bytes of the log that were taken for messages and give none.
    pub fn missing_bytes(&self) -> u64 {
        self.log.lost() as u64
    }

    /// What a name in the job's `read_back` held at the end. None if the dispatch never ended.
    pub fn contents(&self, name: &str) -> Option<Contents<'_>> {
        let contents = self.compiled.plan.contents(name, self.results.as_ref()?)?;
        Some(Contents { changed: &self.changed_references, ..contents })
    }

    /// One report, with the first differences, for each of the job's expectations that does not hold.
    /// None holds if the dispatch never ended.
    pub fn differences(&self) -> Vec<Diagnostic> {
        if self.results.is_some() {
            return self.mismatches().iter().map(Mismatch::diagnostic).collect();
        }
        let names = self.compiled.plan.readbacks.expectations.iter().map(|(name, _)| name);
        names.map(|name| Diagnostic::new(format!("`{name}` could not be read back"))).collect()
    }

    /// The run's capture. It has the results too if the run ended, and its plan had
    /// [`RunOptions::keep_results`](super::RunOptions::keep_results). The checks `bounds` and `undefined` change a result
    /// where they find a fault, so then it has none. Nor has it after a store past a size that nobody chose.
    pub fn capture(&self) -> Result<Capture> {
        let plan = &self.compiled.plan;
        let keeps_results = plan.readbacks.results.is_some() && self.spoiled_for_a_capture().is_none();
        let (status, results) = match (self.status, &self.results) {
            (Status::Ok, Some(results)) if keeps_results => (Some(CapturedStatus::Ok), &results[..]),
            (Status::Aborted, _) => (Some(CapturedStatus::Aborted), &[][..]),
            _ => (None, &[][..]),
        };
        Ok(Capture(Manifest { device: Some(self.device.clone()), ..describe(plan, status, results)? }))
    }

    /// Why the results would mislead in a capture.
    pub(crate) fn spoiled_for_a_capture(&self) -> Option<Diagnostic> {
        if self
            .findings()
            .iter()
            .chain(self.allowed())
            .any(|one| matches!(one.check, Check::Bounds | Check::Undefined))
        {
            return Some(Diagnostic::new("the checks changed the results where they found a fault"));
        }
        self.cut_off.as_ref().map(|cut_off| cut_off.loss.diagnostic().clone())
    }

    /// What the checks in [`RunOptions::sanitize`](super::RunOptions::sanitize) found, by file and line.
    pub fn findings(&self) -> &[Finding] {
        &self.verdict.findings
    }

    /// The findings that a comment or [`RunOptions::allow`](super::RunOptions::allow) lets pass.
    pub fn allowed(&self) -> &[Finding] {
        &self.verdict.allowed
    }

    /// What a check could not judge. Each is among the warnings too, of the outcome or of what was compiled.
    pub fn left_out(&self) -> &[Unchecked] {
        &self.verdict.unchecked
    }

    #[cfg(feature = "cli")]
    pub(crate) fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Where the checks ran out of room. Unless this is empty, a run with no finding may still be at fault.
    pub fn unchecked(&self) -> &[Diagnostic] {
        &self.verdict.gaps
    }

    /// What a check could not judge, and whether messages are missing after a hang.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Why the messages are those of no single run, if a streamed run started again and then went another way.
    pub fn inconsistency(&self) -> Option<Diagnostic> {
        let what = match self.delivered {
            Delivered { covers_the_log: true, .. } => "ended before the step that it had reached",
            Delivered { has_diverged: true, .. } => "printed something else in the steps that had been shown",
            _ => return None,
        };
        let text = format!("the run started again, for a larger log or for the checks, and then {what}");
        Some(
            Diagnostic::new(text)
                .help(format!("its messages come from more than one run; try a larger {BUFFER_SIZE}")),
        )
    }

    /// What the validation layer reported, on a device opened under it.
    pub fn validation_errors(&self) -> &[String] {
        &self.validation_errors
    }

    /// The expectations that do not hold; none if the dispatch never ended.
    pub(crate) fn mismatches(&self) -> Vec<Mismatch<'_>> {
        let Resolved { store, tolerance, readbacks, .. } = &*self.compiled.plan;
        let Some(results) = &self.results else { return Vec::new() };
        let overrun_memory = self.cut_off.as_ref().map(|cut_off| cut_off.memory);
        let expectations = readbacks.expectations.iter();
        expectations
            .filter_map(|(name, expected)| {
                compare(name, expected, store, results, overrun_memory, *tolerance)
            })
            .collect()
    }
}
