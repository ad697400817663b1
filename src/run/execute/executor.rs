//! Runs a plan once from its start, as many passes to a submission as is safe.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::checks::{Inspected, Inspection};
use super::delivery::Delivery;
use super::fit::{Fitted, Outlets};
use super::schedule::Schedule;
use super::waiter::Waiter;
use crate::Result;
use crate::gpu::{Context, Ending, Execution, LogBuffer, Part, StepParameters};
use crate::run::Status;
use crate::run::interrupt::Listener;
use crate::run::resolve::resolved::{Resolved, StepAndPass};

/// A submission that takes less has too few passes to be worth its cost.
const BRIEF: Duration = Duration::from_millis(25);
const MOST_DISPATCHES_AT_ONCE: u64 = 1024;

/// Each blob's bytes, or why the run did not end.
pub type Downloads = Result<Vec<Bytes>, Status>;

/// None if a log that is handed over in pieces has overflowed.
pub fn run(
    context: &Arc<Context>,
    fitted: &Fitted,
    listener: &Listener,
    delivery: &mut Delivery,
    log: &mut LogBuffer,
) -> Result<Option<(Downloads, Inspected)>> {
    let mut inspection = Inspection::new(context, fitted)?;
    let report_buffer_address = inspection.as_ref().map_or(0, Inspection::report_buffer_address);
    let workload =
        fitted.workload(Outlets { log_address: log.address(), log_size: log.size(), report_buffer_address });
    delivery.note_compiling(Some(StepAndPass::default()));
    let started = Instant::now();
    let execution = Execution::new(context, &workload).inspect_err(|_| delivery.note_compiling(None))?;
    let time_left = fitted.plan.compile_timeout.map(|limit| limit.saturating_sub(started.elapsed()));
    inspection.iter_mut().try_for_each(|inspection| inspection.list_buffers(&execution))?;

    let (plan, waiter) = (fitted.plan, Waiter::new(listener));
    let mut lap = Lap {
        plan,
        schedule: fitted.schedule(),
        bytes_of_a_step: plan.bytes_of_a_step(),
        execution: &execution,
        waiter,
        delivery,
        log,
        has_started: false,
        submits_singly: inspection.is_some(),
    };
    let compiled =
        if context.adapter.quirks.compiles_at_first_use { lap.compile(time_left) } else { Ok(None) };
    if !matches!(compiled, Ok(Some(_))) {
        lap.delivery.note_compiling(None);
    }
    let stop = compiled.transpose().unwrap_or_else(|| lap.take_dispatches_until_settled(&mut inspection));
    let Lap { waiter, log, .. } = lap;
    let listener = waiter.finish(context);
    let downloads = match stop? {
        Stop::Ended(Ending::Finished(downloads)) => Ok(downloads),
        Stop::Ended(Ending::GivenUp) => Err(listener.spend_request().unwrap_or(Status::Timeout)),
        Stop::Ended(Ending::DeviceLost) => Err(Status::DeviceLost),
        Stop::Overflowed | Stop::StartAgain => return Ok(None),
    };
    let was_cut = downloads.is_err() || log.has_aborted() || log.has_cut_loops();
    Ok(Some((downloads, inspection.map(|inspection| inspection.finish(was_cut)).unwrap_or_default())))
}

enum Stop {
    Ended(Ending),
    Overflowed,
    /// For the sake of the checks, or to find the pass whose loop was cut.
    StartAgain,
}

pub struct Lap<'a, 'b> {
    plan: &'a Resolved,
    schedule: Schedule<'a>,
    bytes_of_a_step: u64,
    execution: &'a Execution<'a>,
    waiter: Waiter<'a>,
    delivery: &'a mut Delivery<'b>,
    log: &'a mut LogBuffer,
    /// Whether the blobs have their first contents.
    has_started: bool,
    /// Whether each pass is a submission of its own.
    submits_singly: bool,
}

impl Lap<'_, '_> {
    pub fn submit(&mut self, parts: &[Part]) -> Result<Ending> {
        self.submit_within(parts, self.plan.timeout)
    }

    /// Makes a driver that would put it off compile each pipeline. None if it has.
    fn compile(&mut self, timeout: Option<Duration>) -> Result<Option<Stop>> {
        for (pass, ready) in self.plan.passes.iter().enumerate() {
            for variant in 0..ready.variants.constants.len() {
                self.delivery
                    .note_compiling(Some(StepAndPass { step: None, ..self.plan.dispatch(0, pass as u32) }));
                let parameters = StepParameters { pass, variant, ..StepParameters::default() };
                match self.submit_within(&[Part::Compile(&parameters)], timeout)? {
                    Ending::Finished(_) => {}
                    ending => return Ok(Some(Stop::Ended(ending))),
                }
            }
        }
        Ok(None)
    }

    fn submit_within(&mut self, parts: &[Part], timeout: Option<Duration>) -> Result<Ending> {
        let start = (!std::mem::replace(&mut self.has_started, true)).then_some(Part::Start);
        let parts = Vec::from_iter(start.into_iter().chain(parts.iter().copied()));
        self.waiter.submit(self.execution, &parts, timeout, self.log, |log| self.delivery.show(log))
    }

    fn take_dispatches_until_settled(&mut self, inspection: &mut Option<Inspection>) -> Result<Stop> {
        loop {
            match self.take_dispatches(inspection)? {
                Stop::StartAgain => self.has_started = false,
                stop => return Ok(stop),
            }
            self.delivery.start_again();
            self.log.empty()?;
        }
    }

    fn take_dispatches(&mut self, inspection: &mut Option<Inspection>) -> Result<Stop> {
        if self.plan.dispatches() == 1 && self.plan.arrangements.len() == 1 && inspection.is_none() {
            let parameters = self.schedule.of_dispatch(0);
            return self
                .submit(&[Part::Prepare(&parameters), Part::Run(&parameters, None), Part::End(0)])
                .map(Stop::Ended);
        }
        let (mut done, mut at_once, mut last_arrangement) =
            (0, 1, self.schedule.arrangement_in(self.plan.steps));
        while done < self.plan.dispatches() {
            if done == self.first_dispatch_that_prints() || self.submits_singly {
                at_once = 1;
            }
            let (schedule, started, reserved) =
                (self.next_schedule(done, at_once), Instant::now(), self.log.reserved());
            let ending = match inspection {
                Some(inspection) => inspection.run_pass(self, &schedule[0])?,
                None => Some(self.submit(&Vec::from_iter(schedule.iter().flat_map(whole_pass)))?),
            };
            match ending {
                None => return Ok(Stop::StartAgain),
                Some(Ending::Finished(_)) if self.delivery.has_overflowed(self.log) => {
                    return Ok(Stop::Overflowed);
                }
                // Any of them may have been cut, and those after it have run on wrong data.
                Some(Ending::Finished(_)) if self.log.has_cut_loops() && schedule.len() > 1 => {
                    self.submits_singly = true;
                    return Ok(Stop::StartAgain);
                }
                Some(Ending::Finished(_)) => done += schedule.len() as u64,
                Some(ending) => return Ok(Stop::Ended(ending)),
            }
            if self.log.has_aborted() || self.log.has_cut_loops() {
                last_arrangement = schedule[schedule.len() - 1].arrangement;
                break;
            }
            at_once =
                self.next_pace(at_once, started.elapsed(), self.log.reserved().saturating_sub(reserved));
            if done < self.plan.dispatches() {
                self.delivery.after(done, self.log)?;
            }
        }
        self.submit(&[Part::End(last_arrangement)]).map(Stop::Ended)
    }

    /// The silent steps before it say nothing of how much the next ones print.
    fn first_dispatch_that_prints(&self) -> u64 {
        let step = self.plan.step_filter.as_ref().map_or(0, |steps| steps.start);
        u64::from(step) * self.plan.passes.len() as u64
    }

    /// For one submission. Nothing may follow a pass that can abort until it is known not to have.
    fn next_schedule(&mut self, first: u64, most: u64) -> Vec<StepParameters> {
        let loud_from =
            Some(self.first_dispatch_that_prints()).filter(|&dispatch| dispatch > first).unwrap_or(u64::MAX);
        let end =
            (first + most).min(self.plan.dispatches()).min(loud_from).min(self.delivery.begin_at(first));
        let mut schedule: Vec<StepParameters> = Vec::new();
        for parameters in (first..end).map(|dispatch| self.schedule.of_dispatch(dispatch)) {
            let may_abort = self.plan.passes[parameters.pass].modules.iter().any(|module| module.may_abort);
            schedule.push(parameters);
            if may_abort {
                break;
            }
        }
        schedule
    }

    /// How many dispatches the next submission takes, given how long the last took and how much it printed.
    fn next_pace(&self, dispatches: u64, took: Duration, printed_bytes: u32) -> u64 {
        let piece_bytes = self.delivery.piece_bytes(self.log);
        // Quiet steps may all start to print. If one of them then hangs, an overflow cannot be made good.
        let steps_that_fit = u64::from(self.log.capacity() / 2) / self.bytes_of_a_step.max(1);
        let most = if self.delivery.is_in_pieces() {
            steps_that_fit * self.plan.passes.len() as u64
        } else {
            u64::MAX
        };
        if took < BRIEF && printed_bytes <= piece_bytes / 4 {
            (2 * dispatches).min(most).clamp(1, MOST_DISPATCHES_AT_ONCE)
        } else if took > 4 * BRIEF || printed_bytes > piece_bytes {
            dispatches.div_ceil(2)
        } else {
            dispatches
        }
    }
}

pub fn whole_pass(parameters: &StepParameters) -> [Part<'_>; 2] {
    [Part::Prepare(parameters), Part::Run(parameters, None)]
}
