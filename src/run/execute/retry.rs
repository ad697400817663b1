//! Runs a plan again and again, until its log holds every message and its checks have nothing left to ask.

use std::sync::Arc;

use super::delivery::Delivery;
use super::ended::EndedAttempt;
use super::executor::{Attempt, Executor, Reason};
use super::fit::Fitted;
use super::log_sizes::Logs;
use crate::gpu::{Context, LogBuffer};
use crate::passes::sanitize::pass::Reporting;
use crate::passes::sanitize::rerun::RerunRequest;
use crate::run::Unchecked;
use crate::run::compile::{self, Build, CompiledPlan, LoweredShader};
use crate::run::interrupt::Listener;
use crate::{Error, Result};

pub fn run(
    context: &Arc<Context>,
    fitted: &Fitted,
    compiled: &CompiledPlan,
    listener: &Listener,
    delivery: &mut Delivery,
) -> Result<EndedAttempt> {
    let mut logs = Logs::new(context, compiled)?;
    let mut next = Executor::new(context, fitted, compiled.clone(), logs.fresh()?, delivery);
    // An attempt that ended but dropped messages. What fitted is worth printing if its repeat fails.
    let mut overflowed: Option<EndedAttempt> = None;
    let mut growth_error: Option<Error> = None;
    loop {
        let attempted = next.and_then(|mut executor| Ok((executor.attempt(listener, delivery)?, executor)));
        let (attempt, mut executor) = match (attempted, overflowed.take()) {
            (Err(error), Some(earlier)) => return Ok(unsettled(earlier, Some(error))),
            (attempted, earlier) => {
                overflowed = earlier;
                attempted?
            }
        };
        next = match attempt {
            Attempt::Retry(Reason::FullStream) => executor.reset(delivery),
            Attempt::Retry(Reason::CutLoop) => {
                executor.submits_singly = true;
                executor.reset(delivery)
            }
            Attempt::Retry(Reason::FullLog) => {
                let (compiled, mut log) = executor.into_code_and_log();
                log.finish()?;
                match logs.for_larger_pieces(log.bytes().unwrap_or_default()) {
                    Ok(Some(larger)) => log = larger,
                    none => {
                        (growth_error, delivery.is_cramped) = (none.err(), true);
                        log.empty()?;
                    }
                }
                Executor::new(context, fitted, compiled, log, delivery)
            }
            Attempt::Stopped(status) => {
                let mut ended = executor.end(Err(status));
                if let Some(earlier) =
                    overflowed.filter(|earlier| earlier.count_messages() >= ended.count_messages())
                {
                    ended.log = earlier.log;
                }
                return Ok(unsettled(ended, growth_error));
            }
            Attempt::Done(downloads) => {
                let mut ended = executor.end(Ok(downloads));
                let is_worth_keeping = logs.is_worth_keeping();
                overflowed = None;
                let mut larger: Option<LogBuffer> = None;
                if !delivery.is_in_pieces() {
                    match logs.for_a_repeat(ended.log.get()) {
                        Ok(log) => (larger, growth_error) = (log, None),
                        Err(error) => growth_error = Some(error),
                    }
                }
                if let Some(log) = larger {
                    let compiled = ended.compiled.clone();
                    overflowed = is_worth_keeping.then_some(ended);
                    Executor::new(context, fitted, compiled, log, delivery)
                } else if let Some(reporting) = next_reporting(&mut ended) {
                    drop(ended);
                    let compiled =
                        compile::compile(&compiled.plan, compiled.target, Build::Plain, reporting)?;
                    Executor::new(context, fitted, compiled, logs.fresh()?, delivery)
                } else {
                    return Ok(EndedAttempt { growth_error, ..ended });
                }
            }
        };
        delivery.start_again();
    }
}

/// By module: the sites that must report in another run. None if the checks need no other.
fn next_reporting(ended: &mut EndedAttempt) -> Option<Vec<Reporting>> {
    let mut is_new = false;
    let of_module = |(module, request): (&LoweredShader, RerunRequest)| {
        let Some(checks) = &module.checks else { return Reporting::FirstRun };
        let reporting = checks.next_reporting(request);
        is_new |= reporting != checks.reporting;
        reporting
    };
    let all = Vec::from_iter(ended.compiled.modules().zip(ended.checked.rerun.drain(..)).map(of_module));
    is_new.then_some(all)
}

/// For a run that cannot be made again, whatever its checks would ask.
fn unsettled(mut ended: EndedAttempt, growth_error: Option<Error>) -> EndedAttempt {
    let incomplete = ended.compiled.checks().filter(|checks| !checks.reports_every_site());
    if let Some(site) = incomplete.flat_map(|checks| &checks.catalog.sites).next() {
        let text = "most of a shader that did not end or could not run again, so findings may be missing";
        ended.checked.verdict.unchecked.push(Unchecked::new(site.check, text, None));
    }
    EndedAttempt { growth_error, ..ended }
}
