//! Makes one attempt at a run, from its first step.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Stop;
use super::checks::CheckRunner;
use super::delivery::Delivery;
use super::ended::EndedAttempt;
use super::fit::{Addresses, Fitted};
use super::pace::Pace;
use super::splitter::Splitter;
use super::submitter::{Submitter, whole_pass};
use crate::Result;
use crate::gpu::{Context, Download, Ending, Execution, LogBuffer, Part, Region, StepParameters};
use crate::run::Status;
use crate::run::compile::CompiledPlan;
use crate::run::interrupt::Listener;
use crate::run::resolve::resolved::StepAndPass;

pub enum Attempt {
    /// With the bytes of each blob that was to be read back.
    Done(Vec<Download>),
    /// It never ended.
    Stopped(Status),
    Retry(Reason),
}

pub enum Reason {
    /// A log that is handed over in pieces has dropped messages.
    FullLog,
    /// A stream of the checks' events has run out of room.
    FullStream,
    /// The driver ended a loop early, in one of several passes of a submission.
    CutLoop,
}

/// The pipelines and resources for one compilation and one log, whose address they have compiled in.
pub struct Executor<'a> {
    execution: Execution<'a>,
    checker: Option<CheckRunner>,
    context: &'a Arc<Context>,
    fitted: &'a Fitted<'a>,
    compiled: CompiledPlan,
    log: LogBuffer,
    /// Whether the driver has yet to compile the pipelines, and how long it may still take.
    must_compile: bool,
    compile_time: Option<Duration>,
    /// Whether each pass is a submission of its own.
    pub submits_singly: bool,
}

impl<'a> Executor<'a> {
    pub fn new(
        context: &'a Arc<Context>,
        fitted: &'a Fitted<'a>,
        compiled: CompiledPlan,
        log: LogBuffer,
        delivery: &mut Delivery,
    ) -> Result<Self> {
        let checker = CheckRunner::new(context, &compiled)?;
        Self::with_checker(context, fitted, compiled, log, checker, delivery)
    }

    fn with_checker(
        context: &'a Arc<Context>,
        fitted: &'a Fitted<'a>,
        compiled: CompiledPlan,
        log: LogBuffer,
        mut checker: Option<CheckRunner>,
        delivery: &mut Delivery,
    ) -> Result<Self> {
        let report_buffer = checker.as_ref().map_or(0, CheckRunner::report_buffer_address);
        let workload =
            fitted.workload(&compiled, Addresses { log: log.address(), log_size: log.size(), report_buffer });
        delivery.note_compiling(Some(StepAndPass::default()));
        let started = Instant::now();
        let execution = Execution::new(context, &workload).inspect_err(|_| delivery.note_compiling(None))?;
        let compile_time = fitted.plan.compile_timeout.map(|limit| limit.saturating_sub(started.elapsed()));
        checker.iter_mut().try_for_each(|checker| checker.list_buffers(fitted, &execution))?;
        let (must_compile, submits_singly) =
            (context.adapter.quirks.compiles_at_first_use, checker.is_some());
        Ok(Self {
            execution,
            checker,
            context,
            fitted,
            compiled,
            log,
            must_compile,
            compile_time,
            submits_singly,
        })
    }

    pub fn attempt(&mut self, listener: &Listener, delivery: &mut Delivery) -> Result<Attempt> {
        let mut run = RunningAttempt {
            submitter: Submitter::new(&self.execution, &mut self.log, delivery, listener),
            fitted: self.fitted,
            checker: self.checker.as_mut(),
            pace: Pace::new(&self.compiled, self.submits_singly),
            splitter: Splitter::new(&self.compiled),
            lone_region: self.compiled.lone_region,
            stop: self.compiled.stop,
        };
        let stopped = if std::mem::take(&mut self.must_compile) {
            run.compile_pipelines(self.compile_time)
        } else {
            Ok(None)
        };
        if !matches!(stopped, Ok(Some(_))) {
            run.submitter.delivery.note_compiling(None);
        }
        let attempt = stopped.transpose().unwrap_or_else(|| run.dispatch_all());
        // Before the wait ends, so that a signal handler always sees one or the other.
        if self.context.is_abandoned() {
            listener.abandon();
        }
        drop(run);
        Ok(match attempt? {
            Attempt::Stopped(Status::Timeout) => {
                Attempt::Stopped(listener.spend_request().unwrap_or(Status::Timeout))
            }
            attempt => attempt,
        })
    }

    /// Readies it for another attempt.
    pub fn reset(mut self, delivery: &mut Delivery) -> Result<Self> {
        self.checker.iter_mut().for_each(CheckRunner::start_again);
        self.log.empty()?;
        let Some(checker) = self.checker.take_if(|checker| checker.has_outgrown_its_buffer()) else {
            return Ok(self);
        };
        drop(self.execution);
        let checker = checker.grow()?;
        Self::with_checker(self.context, self.fitted, self.compiled, self.log, Some(checker), delivery)
    }

    /// Frees all else, for an attempt that needs another log.
    pub fn into_code_and_log(self) -> (CompiledPlan, LogBuffer) {
        (self.compiled, self.log)
    }

    /// `downloads` are the last attempt's, or say why it did not end.
    pub fn end(self, downloads: Result<Vec<Download>, Status>) -> EndedAttempt {
        let was_cut = downloads.is_err() || self.log.has_aborted() || self.log.has_cut_loops();
        let checked = self.checker.map(|checker| checker.finish(was_cut)).unwrap_or_default();
        let with_address = |(blob, _, in_program): (usize, u64, Option<u64>)| {
            Some((self.fitted.blobs[blob].0, in_program.or(self.execution.address(blob))?))
        };
        let addresses = self.fitted.addressable_blobs().filter_map(with_address).collect();
        drop(self.execution);
        EndedAttempt::new(self.compiled, self.log, downloads, checked, addresses)
    }
}

/// An attempt that is under way.
struct RunningAttempt<'a, 'b> {
    submitter: Submitter<'a, 'b>,
    fitted: &'a Fitted<'a>,
    checker: Option<&'a mut CheckRunner>,
    pace: Pace<'a>,
    splitter: Splitter,
    lone_region: Option<Region>,
    stop: Option<Stop>,
}

impl RunningAttempt<'_, '_> {
    /// Makes a driver that would put it off compile each pipeline. None if it has.
    fn compile_pipelines(&mut self, timeout: Option<Duration>) -> Result<Option<Attempt>> {
        let plan = self.fitted.plan;
        self.submitter.timeout = timeout;
        for (pass, resolved) in plan.passes.iter().enumerate() {
            for variant in 0..resolved.variants.constants.len() {
                let compiling = StepAndPass { step: None, ..plan.step_and_pass(0, pass as u32) };
                self.submitter.delivery.note_compiling(Some(compiling));
                let parameters = StepParameters { pass, variant, ..StepParameters::default() };
                match self.submitter.submit(&[Part::Compile(&parameters)])? {
                    Ending::Finished(_) => {}
                    ending => return Ok(Some(ending.into())),
                }
            }
        }
        Ok(None)
    }

    fn dispatch_all(&mut self) -> Result<Attempt> {
        let Self { submitter, fitted, checker, pace, splitter, lone_region, stop } = self;
        let (plan, schedule) = (fitted.plan, fitted.schedule());
        submitter.timeout = plan.timeout;
        let is_whole = lone_region.is_some() || !splitter.splits(0);
        let dispatches = stop.map_or(plan.dispatches(), |(Stop::After(count) | Stop::Before(count))| count);
        if dispatches == 1 && stop.is_none() && plan.arrangements.len() == 1 && checker.is_none() && is_whole
        {
            let only = schedule.of_dispatch(0);
            return Ok(submitter
                .submit(&[Part::Prepare(&only), Part::Run(&only, *lone_region), Part::End(0)])?
                .into());
        }
        let (mut done, mut last_arrangement) = (0, schedule.arrangement_in(plan.steps));
        while done < dispatches {
            let indices = pace.next(done, submitter).take_while(|&index| index < dispatches);
            let mut batch = Vec::from_iter(indices.map(|index| schedule.of_dispatch(index)));
            if let Some(long) = batch.iter().position(|one| splitter.splits(one.pass)) {
                batch.truncate(long.max(1));
            }
            let (started, reserved) = (Instant::now(), submitter.log.reserved());
            let ending = match checker {
                Some(checker) => checker.run_pass(submitter, splitter, &batch[0])?,
                None if batch.len() == 1 => Some(splitter.run_pass(submitter, &batch[0])?),
                None => Some(submitter.submit(&Vec::from_iter(batch.iter().flat_map(whole_pass)))?),
            };
            match ending {
                Some(Ending::Finished(_)) => done += batch.len() as u64,
                Some(ending) => return Ok(ending.into()),
                None => return Ok(Attempt::Retry(Reason::FullStream)),
            }
            if submitter.delivery.has_overflowed(submitter.log) {
                return Ok(Attempt::Retry(Reason::FullLog));
            }
            // Any of them may have been cut, and those after it have run on wrong data.
            if submitter.log.has_cut_loops() && batch.len() > 1 {
                return Ok(Attempt::Retry(Reason::CutLoop));
            }
            if submitter.log.has_aborted() || submitter.log.has_cut_loops() {
                last_arrangement = batch[batch.len() - 1].arrangement;
                break;
            }
            pace.adjust(started.elapsed(), submitter.log.reserved().saturating_sub(reserved), submitter);
            if done < dispatches {
                submitter.delivery.after(done, submitter.log)?;
            }
        }
        if let Some(Stop::Before(next)) = *stop {
            return Ok(submitter.submit(&[Part::Prepare(&schedule.of_dispatch(next)), Part::End(0)])?.into());
        }
        Ok(submitter.submit(&[Part::End(last_arrangement)])?.into())
    }
}

impl From<Ending> for Attempt {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Finished(downloads) => Self::Done(downloads),
            Ending::GivenUp => Self::Stopped(Status::Timeout),
            Ending::DeviceLost => Self::Stopped(Status::DeviceLost),
        }
    }
}
