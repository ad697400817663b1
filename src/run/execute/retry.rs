//! Runs a plan until its log holds every message, or cannot grow.

use std::borrow::Cow;
use std::sync::Arc;

use super::checks::Inspected;
use super::delivery::Delivery;
use super::executor::{self, Downloads};
use super::fit::Fitted;
use super::snapshot;
use crate::buffer::salvage::Salvage;
use crate::buffer::{self, control_block, layout};
use crate::diagnostic::ensure;
use crate::format::Registry;
use crate::gpu::{Adapter, Context, LogBuffer, LogMemory};
use crate::passes::sanitize::rerun::ModuleChecks;
use crate::run::interrupt::Listener;
use crate::run::overruns::Extents;
use crate::run::resolve::resolved::{Resolved, StepAndPass};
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
    pub growth_error: Option<Error>,
    pub inspected: Inspected,
    /// The last that the device was seen to start.
    pub dispatch: StepAndPass,
    /// Whether the driver ended a loop early.
    pub has_cut_loops: bool,
    /// How far the shaders went in each resource that was measured.
    pub extents: Vec<Extents>,
}

impl Attempt {
    /// If it did not end, its log is the fuller of its own and that of the `earlier` one.
    fn new(
        log: LogBuffer,
        (ending, inspected): (Downloads, Inspected),
        earlier: Option<Self>,
        plan: &Resolved,
    ) -> Self {
        let (step, pass) = log.announced();
        let (has_cut_loops, extents) = (log.has_cut_loops(), plan.overruns.extents(&log));
        let log =
            if ending.is_ok() { LogBytes::Mapped(log.into()) } else { most_messages(log, earlier, plan) };
        Self {
            log,
            ending,
            growth_error: None,
            inspected,
            dispatch: plan.dispatch(step, pass),
            has_cut_loops,
            extents,
        }
    }

    pub fn has_aborted(&self) -> bool {
        layout::word(self.log.get(), layout::ABORTED as usize) != 0
    }
}

/// Until the log fits, and again while another run would settle the doubts of the checks.
pub fn run(
    context: &Arc<Context>,
    fitted: &mut Fitted,
    listener: &Listener,
    delivery: &mut Delivery,
) -> Result<Attempt> {
    loop {
        let run = if delivery.is_in_pieces() { until_each_piece_fits } else { until_the_log_fits };
        let mut attempt = run(context, fitted, listener, delivery)?;
        if attempt.ending.is_err() {
            let mut checks = fitted.modules.iter().flatten().flat_map(|module| &module.checks);
            if !checks.all(ModuleChecks::reports_every_site) {
                let warning = Diagnostic::new("findings may be missing, since the shader did not end");
                attempt.inspected.verdict.warnings.push(warning);
            }
            return Ok(attempt);
        }
        let mut is_settled = true;
        let doubts = std::mem::take(&mut attempt.inspected.doubts);
        for (module, doubts) in fitted.modules.iter_mut().flatten().zip(doubts) {
            if let Some(closer) = module.look_closer(doubts)? {
                (*module, is_settled) = (Cow::Owned(closer), false);
            }
        }
        if is_settled {
            return Ok(attempt);
        }
        delivery.start_again();
    }
}

/// Whole pages, trailer included, must fit in one allocation.
fn max_capacity(plan: &Resolved, adapter: &Adapter) -> u64 {
    let spare = (1 << 17) + control_block::claim_bytes(plan.vertices());
    plan.log.max_capacity.min(adapter.largest_allocation.saturating_sub(spare)) & !3
}

fn until_the_log_fits(
    context: &Arc<Context>,
    fitted: &Fitted,
    listener: &Listener,
    delivery: &mut Delivery,
) -> Result<Attempt> {
    let (adapter, plan) = (&context.adapter, fitted.plan);
    let max_capacity = max_capacity(plan, adapter);
    let (mut log, mut capacity) = first_log(context, plan, max_capacity)?;
    // Between passes, the host must see whether one has aborted.
    let is_one_pass = plan.dispatches() == 1 && plan.arrangements.len() == 1;
    let on_device = is_one_pass && plan.log.repeat_in_device_memory.unwrap_or(adapter.is_discrete());
    // The attempt before this one, which ended but dropped messages.
    let mut overflowed: Option<Attempt> = None;
    loop {
        let lap = match (executor::run(context, fitted, listener, delivery, &mut log), overflowed.take()) {
            (Err(error), Some(earlier)) => return Ok(Attempt { growth_error: Some(error), ..earlier }),
            (lap, earlier) => {
                overflowed = earlier;
                lap?.expect("only a log that is handed over in pieces stops a lap")
            }
        };
        let may_grow = lap.0.is_ok() && capacity < max_capacity;
        let needed = may_grow.then(|| needed_capacity(&log, capacity, &plan.formats)).flatten();
        let ended = Attempt::new(log, lap, overflowed, plan);
        // With some to spare, since a shader that races may print more the next time.
        let Some(larger) = needed.map(|needed| needed.saturating_add(needed / 4).min(max_capacity) & !3)
        else {
            return Ok(ended);
        };
        let memory = if on_device { LogMemory::Device } else { LogMemory::Host };
        // Where no larger log can be had, what fitted is still worth printing.
        let next = match LogBuffer::new(context, larger as u32, plan.vertices(), memory) {
            Ok(next) => next,
            Err(error) => return Ok(Attempt { growth_error: Some(error), ..ended }),
        };
        // A CPU driver's large log is not worth its memory: the repeat can be read whatever befalls it.
        let is_worth_keeping = on_device || !adapter.imports_pages() || capacity < FIRST_LOG_IN_PAGES.0;
        (log, capacity, overflowed) = (next, larger, is_worth_keeping.then_some(ended));
        delivery.start_again();
    }
}

/// The log at least doubles each time, since a later step may print more still.
fn until_each_piece_fits(
    context: &Arc<Context>,
    fitted: &Fitted,
    listener: &Listener,
    delivery: &mut Delivery,
) -> Result<Attempt> {
    let (plan, max_capacity) = (fitted.plan, max_capacity(fitted.plan, &context.adapter));
    let (mut log, mut capacity) = first_log(context, plan, max_capacity)?;
    delivery.is_cramped = false;
    let mut growth_error: Option<Error> = None;
    loop {
        if let Some(lap) = executor::run(context, fitted, listener, delivery, &mut log)? {
            return Ok(Attempt { growth_error, ..Attempt::new(log, lap, None, plan) });
        }
        log.finish()?;
        let needed = needed_capacity(&log, capacity, &plan.formats).unwrap_or(capacity);
        let larger = needed.saturating_mul(2).min(max_capacity) & !3;
        let grow = || LogBuffer::new(context, larger as u32, plan.vertices(), LogMemory::Host);
        match (larger > capacity).then(grow).transpose() {
            Ok(Some(next)) => (log, capacity) = (next, larger),
            none => {
                (growth_error, delivery.is_cramped) = (none.err(), true);
                log.empty()?;
            }
        }
        delivery.start_again();
    }
}

/// With its capacity. One whose size nobody chose gives way to the device's memory.
fn first_log(context: &Arc<Context>, plan: &Resolved, max_capacity: u64) -> Result<(LogBuffer, u64)> {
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
        match LogBuffer::new(context, capacity as u32, plan.vertices(), LogMemory::Host) {
            Err(error) if error.kind() == ErrorKind::Limit && asked.is_none() && capacity > 1 << 16 => {
                capacity = (capacity / 8) & !3
            }
            created => return Ok((created?, capacity)),
        }
    }
}

/// The log of an attempt that did not end, or that of the one before it if that holds more.
fn most_messages(log: LogBuffer, earlier: Option<Attempt>, plan: &Resolved) -> LogBytes {
    let count = |log: &LogBytes| buffer::decode_damaged(log.get(), &plan.formats).0.messages().len();
    let latest = snapshot::take(&log, &plan.writers())
        .map_or_else(|| LogBytes::Mapped(log.into()), LogBytes::Salvaged);
    match earlier {
        Some(earlier) if count(&earlier.log) >= count(&latest) => earlier.log,
        _ => latest,
    }
}

/// Room for every invocation to reach every call once, within the bounds for the device. The size is
/// compiled in, so it leaves the filters aside.
fn estimate(plan: &Resolved, adapter: &Adapter) -> u64 {
    let each: u64 = plan.formats.entries.iter().map(|(_, format)| u64::from(format.record_size())).sum();
    let (least, most) = if adapter.imports_pages() { FIRST_LOG_IN_PAGES } else { FIRST_LOG_ON_A_GPU };
    let header = u64::from(layout::HEADER_BYTES);
    if each == 0 {
        header
    } else {
        plan.invocations().saturating_mul(each).saturating_add(header).clamp(least, most)
    }
}

fn needed_capacity(log: &LogBuffer, capacity: u64, formats: &Registry) -> Option<u64> {
    let bytes =
        log.bytes().filter(|bytes| u64::from(layout::word(bytes, layout::SIZE as usize)) > capacity)?;
    Some(buffer::decode_damaged(bytes, formats).0.dropped()?.needed_capacity.max(capacity + 4))
}
