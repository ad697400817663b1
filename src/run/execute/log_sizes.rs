//! Makes the logs of a run: the first from an estimate, and each later one from what was dropped.
//!
//! The first is always visible to the host, since only that can be read after a hang. On a discrete GPU
//! atomics to such memory cross the bus, so the repeat of a lone pass, which is known to end, keeps its
//! log on the device.

use std::sync::Arc;

use crate::buffer::{self, control_block, layout};
use crate::diagnostic::ensure;
use crate::gpu::{Context, LogBuffer, LogMemory};
use crate::run::compile::CompiledPlan;
use crate::{ErrorKind, Result};

/// Bounds on the first log where the user gave none. Pages cost nothing until they are written,
/// but a GPU's log is cleared and pinned whole.
const FIRST_LOG_IN_PAGES: (u64, u64) = (256 << 20, u64::MAX);
const FIRST_LOG_ON_A_GPU: (u64, u64) = (4 << 20, 64 << 20);

pub struct Logs<'a> {
    context: &'a Arc<Context>,
    compiled: &'a CompiledPlan,
    /// Of the latest log.
    capacity: u64,
    max_capacity: u64,
}

impl<'a> Logs<'a> {
    pub fn new(context: &'a Arc<Context>, compiled: &'a CompiledPlan) -> Result<Self> {
        let (plan, largest) = (&compiled.plan, context.adapter.largest_allocation);
        if let Some(asked) = plan.log.first_capacity {
            ensure!(
                asked <= largest,
                Limit,
                "a log of {asked} bytes is past the device's limit of {largest} for one allocation"
            );
        }
        // Whole pages, trailer included, must fit in one allocation.
        let spare = (1 << 17) + control_block::claim_bytes(plan.claims());
        let max_capacity = plan.log.max_capacity.min(largest.saturating_sub(spare)) & !3;
        let first = plan.log.first_capacity.unwrap_or_else(|| estimate(compiled, context));
        Ok(Self { context, compiled, capacity: first.min(max_capacity) & !3, max_capacity })
    }

    /// An empty log of the latest size. One whose size nobody chose gives way to the device's memory.
    pub fn fresh(&mut self) -> Result<LogBuffer> {
        let may_shrink = self.compiled.plan.log.first_capacity.is_none();
        loop {
            match self.allocate(self.capacity, LogMemory::Host) {
                Err(error) if error.kind() == ErrorKind::Limit && may_shrink && self.capacity > 1 << 16 => {
                    self.capacity = (self.capacity / 8) & !3
                }
                created => return created,
            }
        }
    }

    /// For a run that has ended with `log`. None if that dropped nothing, or if none may be larger.
    pub fn for_a_repeat(&mut self, log: &[u8]) -> Result<Option<LogBuffer>> {
        let Some(needed) = self.needed_capacity(log) else { return Ok(None) };
        let memory = if self.repeats_on_the_device() { LogMemory::Device } else { LogMemory::Host };
        // With some to spare, since a shader that races may print more the next time.
        self.grow(needed.saturating_add(needed / 4), memory)
    }

    /// For a run whose piece has overflowed `log`. It at least doubles, since a later step may print more.
    pub fn for_larger_pieces(&mut self, log: &[u8]) -> Result<Option<LogBuffer>> {
        self.grow(self.needed_capacity(log).unwrap_or(self.capacity).saturating_mul(2), LogMemory::Host)
    }

    /// Whether the latest log is worth its memory during a repeat, in case that fails. A CPU driver's
    /// large one is not, since the repeat's can be read whatever befalls it.
    pub fn is_worth_keeping(&self) -> bool {
        self.repeats_on_the_device()
            || !self.context.adapter.imports_pages()
            || self.capacity < FIRST_LOG_IN_PAGES.0
    }

    fn repeats_on_the_device(&self) -> bool {
        let plan = &self.compiled.plan;
        // Between passes, the host must see whether one has aborted.
        let is_one_pass = plan.dispatches() == 1 && plan.arrangements.len() == 1;
        is_one_pass && plan.log.repeat_in_device_memory.unwrap_or(self.context.adapter.is_discrete())
    }

    fn grow(&mut self, wanted: u64, memory: LogMemory) -> Result<Option<LogBuffer>> {
        let larger = wanted.min(self.max_capacity) & !3;
        if larger <= self.capacity {
            return Ok(None);
        }
        let log = self.allocate(larger, memory)?;
        self.capacity = larger;
        Ok(Some(log))
    }

    fn allocate(&self, capacity: u64, memory: LogMemory) -> Result<LogBuffer> {
        LogBuffer::new(self.context, capacity as u32, self.compiled.plan.claims(), memory)
    }

    fn needed_capacity(&self, log: &[u8]) -> Option<u64> {
        let has_overflowed = u64::from(layout::word(log, layout::SIZE as usize)) > self.capacity;
        let may_grow = self.capacity < self.max_capacity;
        let dropped = (has_overflowed && may_grow)
            .then(|| buffer::decode_damaged(log, self.compiled.formats()).0.dropped());
        Some(dropped??.needed_capacity.max(self.capacity + 4))
    }
}

/// Room for every invocation to reach every call once, within the bounds for the device. The size is
/// compiled in, so it leaves the filters aside.
fn estimate(compiled: &CompiledPlan, context: &Context) -> u64 {
    let each: u64 =
        compiled.formats().entries.iter().map(|(_, format)| u64::from(format.record_size())).sum();
    let (least, most) = if context.adapter.imports_pages() { FIRST_LOG_IN_PAGES } else { FIRST_LOG_ON_A_GPU };
    let header = u64::from(layout::HEADER_BYTES);
    if each == 0 {
        header
    } else {
        compiled.plan.invocations().saturating_mul(each).saturating_add(header).clamp(least, most)
    }
}
