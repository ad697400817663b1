//! Runs a plan until its log holds every message, or cannot grow.

use std::borrow::Cow;
use std::sync::Arc;

use super::checks::StepChecks;
use super::fit::{Fitted, Outlets};
use super::inspect::{Inspected, Inspection};
use super::interrupt::Listener;
use super::plan::Plan;
use super::waiter::{Onlooker, Waiter};
use super::{Status, snapshot};
use crate::buffer::salvage::Salvage;
use crate::buffer::{self, layout};
use crate::diagnostic::ensure;
use crate::format::Registry;
use crate::gpu::{Adapter, Context, Ending, Execution, LogBuffer, LogMemory, Part};
use crate::{Diagnostic, Error, ErrorKind, Result};

/// Bounds on the first log where the user gave none. Pages cost nothing until they are written,
/// but a GPU's log is cleared and pinned whole.
const FIRST_LOG_IN_PAGES: (u64, u64) = (256 << 20, u64::MAX);
const FIRST_LOG_ON_A_GPU: (u64, u64) = (4 << 20, 64 << 20);

pub enum LogBytes {
    Mapped(Box<LogBuffer>),
    Salvaged(Salvage),
}

impl LogBytes {
    pub fn get(&self) -> &[u8] {
        match self {
            Self::Mapped(log) => log.bytes().unwrap_or_default(),
            Self::Salvaged(salvage) => &salvage.log,
        }
    }

    /// The bytes that were taken for messages which cannot be read.
    pub fn lost(&self) -> usize {
        if let Self::Salvaged(salvage) = self { salvage.lost_bytes } else { 0 }
    }
}

pub struct Attempt {
    pub log: LogBytes,
    pub ending: Downloads,
    /// Why it was not repeated with a larger log, though it dropped messages.
    pub hindrance: Option<Error>,
    pub inspected: Inspected,
}

impl Attempt {
    pub fn has_aborted(&self) -> bool {
        layout::word(self.log.get(), layout::ABORTED as usize) != 0
    }
}

/// As [`until_the_log_fits`], and again while another run would settle the doubts of the checks.
pub fn run(
    context: &Arc<Context>,
    plan: &Plan,
    fitted: &mut Fitted,
    listener: &Listener,
    mut onlooker: Option<Onlooker>,
) -> Result<Attempt> {
    loop {
        let mut attempt = until_the_log_fits(context, plan, fitted, listener, onlooker.take())?;
        if attempt.ending.is_err() {
            if !fitted.steps.iter().flat_map(|step| &step.checks).all(StepChecks::reports_every_site) {
                let warning = Diagnostic::new("findings may be missing, since the shader did not end");
                attempt.inspected.verdict.warnings.push(warning);
            }
            return Ok(attempt);
        }
        let mut is_settled = true;
        for (step, doubts) in fitted.steps.iter_mut().zip(std::mem::take(&mut attempt.inspected.doubts)) {
            if let Some(closer) = step.look_closer(doubts)? {
                (*step, is_settled) = (Cow::Owned(closer), false);
            }
        }
        if is_settled {
            return Ok(attempt);
        }
    }
}

/// `onlooker` sees the first log only.
fn until_the_log_fits(
    context: &Arc<Context>,
    plan: &Plan,
    fitted: &Fitted,
    listener: &Listener,
    mut onlooker: Option<Onlooker>,
) -> Result<Attempt> {
    let adapter = &context.adapter;
    // Whole pages, trailer included, must fit in one allocation.
    let max_capacity = plan.log.max_capacity.min(adapter.largest_allocation.saturating_sub(1 << 17)) & !3;
    let (mut log, mut capacity) = first_log(context, plan, max_capacity)?;
    let on_device = plan.log.repeat_in_device_memory.unwrap_or(adapter.is_discrete());
    // The attempt before this one, which ended but dropped messages.
    let mut overflowed: Option<Attempt> = None;
    loop {
        let waiter = Waiter::new(listener, plan.timeout, onlooker.take());
        let (downloads, inspected) = match dispatch(context, fitted, waiter, &mut log) {
            Ok((Ok(downloads), inspected)) => (downloads, inspected),
            Ok((Err(status), inspected)) => {
                return Ok(Attempt {
                    log: most_messages(log, overflowed, plan),
                    ending: Err(status),
                    hindrance: None,
                    inspected,
                });
            }
            Err(error) => match overflowed {
                Some(earlier) => return Ok(Attempt { hindrance: Some(error), ..earlier }),
                None => return Err(error),
            },
        };
        let needed =
            (capacity < max_capacity).then(|| needed_capacity(&log, capacity, &plan.formats)).flatten();
        let ended =
            Attempt { log: LogBytes::Mapped(log.into()), ending: Ok(downloads), hindrance: None, inspected };
        // With some to spare, since a shader that races may print more the next time.
        let Some(larger) = needed.map(|needed| needed.saturating_add(needed / 4).min(max_capacity) & !3)
        else {
            return Ok(ended);
        };
        let memory = if on_device { LogMemory::Device } else { LogMemory::Host };
        // Where no larger log can be had, what fitted is still worth printing.
        let next = match LogBuffer::new(context, larger as u32, memory) {
            Ok(next) => next,
            Err(error) => return Ok(Attempt { hindrance: Some(error), ..ended }),
        };
        // A CPU driver's large log is not worth its memory: the repeat can be read whatever befalls it.
        let is_worth_keeping = on_device || !adapter.imports_pages() || capacity < FIRST_LOG_IN_PAGES.0;
        (log, capacity, overflowed) = (next, larger, is_worth_keeping.then_some(ended));
    }
}

/// With its capacity. One whose size nobody chose gives way to the device's memory.
fn first_log(context: &Arc<Context>, plan: &Plan, max_capacity: u64) -> Result<(LogBuffer, u64)> {
    let (asked, largest) = (plan.log.first_capacity, context.adapter.largest_allocation);
    if let Some(asked) = asked {
        ensure!(
            asked <= largest,
            Limit,
            "a log of {asked} bytes is past the device's limit of {largest} for one allocation"
        );
    }
    let mut capacity = asked.unwrap_or_else(|| estimate(plan, &context.adapter)).min(max_capacity) & !3;
    loop {
        match LogBuffer::new(context, capacity as u32, LogMemory::Host) {
            Err(error) if error.kind() == ErrorKind::Limit && asked.is_none() && capacity > 1 << 16 => {
                capacity = (capacity / 8) & !3
            }
            created => return Ok((created?, capacity)),
        }
    }
}

/// The log of an attempt that did not end, or that of the one before it if that holds more.
fn most_messages(log: LogBuffer, earlier: Option<Attempt>, plan: &Plan) -> LogBytes {
    let count = |log: &LogBytes| buffer::decode_damaged(log.get(), &plan.formats).0.messages().len();
    let latest = snapshot::take(&log, &plan.writers())
        .map_or_else(|| LogBytes::Mapped(log.into()), LogBytes::Salvaged);
    match earlier {
        Some(earlier) if count(&earlier.log) >= count(&latest) => earlier.log,
        _ => latest,
    }
}

/// Room for every invocation to reach every call once, within the bounds for the device.
fn estimate(plan: &Plan, adapter: &Adapter) -> u64 {
    let each: u64 = plan.formats.entries.iter().map(|(_, format)| u64::from(format.record_size())).sum();
    let (least, most) = if adapter.imports_pages() { FIRST_LOG_IN_PAGES } else { FIRST_LOG_ON_A_GPU };
    let header = u64::from(layout::HEADER_BYTES);
    if each == 0 {
        header
    } else {
        plan.printers().saturating_mul(each).saturating_add(header).clamp(least, most)
    }
}

fn needed_capacity(log: &LogBuffer, capacity: u64, formats: &Registry) -> Option<u64> {
    let bytes =
        log.bytes().filter(|bytes| u64::from(layout::word(bytes, layout::SIZE as usize)) > capacity)?;
    Some(buffer::decode_damaged(bytes, formats).0.dropped()?.needed_capacity.max(capacity + 4))
}

/// Each blob's bytes, or why the dispatch did not end.
type Downloads = Result<Vec<Vec<u8>>, Status>;

fn dispatch(
    context: &Arc<Context>,
    fitted: &Fitted,
    mut waiter: Waiter,
    log: &mut LogBuffer,
) -> Result<(Downloads, Inspected)> {
    let mut inspection = Inspection::new(context, fitted)?;
    let ledger_address = inspection.as_ref().map_or(0, Inspection::ledger_address);
    let workload =
        fitted.workload(Outlets { log_address: log.address(), log_size: log.size(), ledger_address });
    let execution = Execution::new(context, &workload)?;
    let ending = match &mut inspection {
        Some(inspection) => inspection.run(&execution, log, &mut waiter),
        None => {
            let steps = (0..workload.steps.len()).map(Part::Step);
            let parts: Vec<Part> = [Part::Start].into_iter().chain(steps).chain([Part::End]).collect();
            waiter.submit(&execution, &parts, log)
        }
    };
    let listener = waiter.finish(context);
    let downloads = match ending? {
        Ending::Finished(downloads) => Ok(downloads),
        Ending::GivenUp => Err(listener.spend_request().unwrap_or(Status::Timeout)),
        Ending::DeviceLost => Err(Status::DeviceLost),
    };
    let was_cut = downloads.is_err() || log.has_aborted();
    Ok((downloads, inspection.map(|inspection| inspection.finish(was_cut)).unwrap_or_default()))
}
