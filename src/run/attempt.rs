//! Runs a plan until its log holds every message, or cannot grow.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::Status;
use super::fit::Fitted;
use super::interrupt::{Listener, Waiting};
use super::plan::Plan;
use crate::buffer::{self, layout};
use crate::diagnostic::ensure;
use crate::format::Registry;
use crate::gpu::{self, Adapter, Context, Ending, LogBuffer, LogMemory};
use crate::{ErrorKind, Result};

/// Bounds on the first log where the user gave none. Pages cost nothing until they are written,
/// but a GPU's log is cleared and pinned whole.
const FIRST_LOG_IN_PAGES: (u64, u64) = (256 << 20, u64::MAX);
const FIRST_LOG_ON_A_GPU: (u64, u64) = (4 << 20, 64 << 20);

pub enum LogBytes {
    Mapped(Box<LogBuffer>),
    Copied(Vec<u8>),
}

impl LogBytes {
    pub fn get(&self) -> &[u8] {
        match self {
            Self::Mapped(log) => log.bytes().unwrap_or_default(),
            Self::Copied(bytes) => bytes,
        }
    }
}

pub struct Attempt {
    pub log: LogBytes,
    /// Each blob's bytes, or why the dispatch did not end.
    pub ending: Result<Vec<Vec<u8>>, Status>,
}

pub fn run(context: &Arc<Context>, plan: &Plan, fitted: &Fitted, listener: &Listener) -> Result<Attempt> {
    let adapter = &context.adapter;
    let largest = adapter.largest_allocation;
    let asked = plan.log.first_capacity.unwrap_or(0);
    ensure!(
        asked <= largest,
        Limit,
        "a log of {asked} bytes is past the device's limit of {largest} for one allocation"
    );
    // Whole pages, trailer included, must fit in one allocation.
    let max_capacity = plan.log.max_capacity.min(largest - (1 << 17)) & !3;
    let mut capacity =
        plan.log.first_capacity.unwrap_or_else(|| estimate(plan, adapter)).min(max_capacity) & !3;
    let mut log = loop {
        match LogBuffer::new(context, capacity as u32, LogMemory::Host) {
            Err(error)
                if error.kind() == ErrorKind::Limit
                    && plan.log.first_capacity.is_none()
                    && capacity > 1 << 20 =>
            {
                capacity /= 8
            }
            created => break created?,
        }
    };

    let on_device = plan.log.repeat_in_device_memory.unwrap_or(adapter.is_discrete());
    let mut overflowed: Option<LogBuffer> = None;
    loop {
        let downloads = match dispatch(context, plan, fitted, listener, &mut log)? {
            Ok(downloads) => downloads,
            Err(status) => {
                // A log in device memory cannot be read now, but the attempt before it can.
                let log = overflowed.map_or_else(
                    || LogBytes::Copied(snapshot(&log, &plan.formats)),
                    |log| LogBytes::Mapped(log.into()),
                );
                return Ok(Attempt { log, ending: Err(status) });
            }
        };
        let needed =
            (capacity < max_capacity).then(|| needed_capacity(&log, capacity, &plan.formats)).flatten();
        // With some to spare, since a shader that races may print more the next time.
        let Some(larger) = needed.map(|needed| needed.saturating_add(needed / 4).min(max_capacity) & !3)
        else {
            return Ok(Attempt { log: LogBytes::Mapped(log.into()), ending: Ok(downloads) });
        };
        let memory = if on_device { LogMemory::Device } else { LogMemory::Host };
        // Where no larger log can be had, what fitted is still worth printing.
        let Ok(next) = LogBuffer::new(context, larger as u32, memory) else {
            return Ok(Attempt { log: LogBytes::Mapped(log.into()), ending: Ok(downloads) });
        };
        overflowed = Some(std::mem::replace(&mut log, next)).filter(|_| on_device);
        capacity = larger;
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

fn dispatch(
    context: &Arc<Context>,
    plan: &Plan,
    fitted: &Fitted,
    listener: &Listener,
    log: &mut LogBuffer,
) -> Result<Result<Vec<Vec<u8>>, Status>> {
    let mut wait: Option<(Instant, Waiting)> = None;
    let keep_waiting = || {
        let waited = wait.as_ref().map(|(started, _)| started.elapsed());
        let is_overdue = waited.zip(plan.timeout).is_some_and(|(waited, timeout)| waited >= timeout);
        wait.get_or_insert_with(|| (Instant::now(), listener.start_waiting()));
        !is_overdue && listener.request().is_none()
    };
    let ending = gpu::dispatch(context, &fitted.workload(log.address(), log.size()), log, keep_waiting);
    // Before the wait ends, so that a handler always sees one or the other.
    if context.is_abandoned() {
        listener.abandon();
    }
    drop(wait);
    Ok(match ending? {
        Ending::Finished(downloads) => Ok(downloads),
        Ending::GivenUp => Err(listener.spend_request().unwrap_or(Status::Timeout)),
        Ending::DeviceLost => Err(Status::DeviceLost),
    })
}

/// Copies a log that the device may still be writing, and then asks the shader to stop.
fn snapshot(log: &LogBuffer, formats: &Registry) -> Vec<u8> {
    let words = log.live_words();
    let (body, trailer) = words.split_at(words.len() - layout::TRAILER_BYTES as usize / 4);
    let size = body[layout::SIZE as usize / 4].load(Ordering::Acquire);
    // Words are read in order, and an id is written after its arguments, so no record is torn.
    let copy = |words: &[AtomicU32], bytes: &mut Vec<u8>| {
        bytes.extend(words.iter().flat_map(|word| word.load(Ordering::Acquire).to_le_bytes()))
    };
    let mut bytes = Vec::new();
    // A record that was reserved but not yet written hides those after it, so its writer is given time.
    for patience in [5, 20, 75, 400, 0].map(Duration::from_millis) {
        bytes.clear();
        copy(&body[..body.len().min(size.max(layout::HEADER_BYTES) as usize / 4)], &mut bytes);
        layout::set_word(&mut bytes, layout::SIZE as usize, size);
        let trailer_start = bytes.len();
        copy(trailer, &mut bytes);
        if size as usize <= 4 * body.len() {
            // Whatever has been dropped since came after the moment that this copy shows.
            bytes[trailer_start..][layout::DROPPED_COUNT as usize..layout::MARKER as usize].fill(0);
        }
        if buffer::decode(&bytes, formats).is_ok() {
            break;
        }
        std::thread::sleep(patience);
    }
    log.request_abort();
    bytes
}
