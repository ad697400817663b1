//! Shared memory and buffers as one invocation knows them at some moment.
//!
//! That is what it has last read or written since its latest barrier; or else what its workgroup wrote before that; or
//! else what the pass started with. The writes of other workgroups come in no order, so they show only once it reads them.

use rustc_hash::FxHashMap;

use super::{Time, Trace, events_by};
use crate::passes::record::program::{Role, Space};
use crate::recording::history::{Address, Memory};
use crate::recording::path::{CellId, EventId, Path};
use crate::recording::{Header, Inquiry, Who};

const WORD: u64 = 4;

/// An invocation's read or write of one scalar.
#[derive(Clone, Copy)]
pub struct Access {
    pub who: Who,
    pub cell: CellId,
    pub bits: Option<u64>,
    pub offset: u64,
    size: u32,
    event: EventId,
    barriers: u32,
    kind: AccessKind,
}

#[derive(Clone, Copy, PartialEq)]
enum AccessKind {
    Read,
    Store,
    /// With the value that it found.
    Atomic(Option<u64>),
}

/// Where a byte has its value from.
pub enum Origin {
    Access(Access),
    /// Nothing in the workgroup has touched it, as far as the invocation knows.
    Start,
    /// Several have written it in an order that is not known.
    Contested,
}

/// The accesses of a workgroup in one dispatch, by memory and word. Each invocation's are in their order.
#[derive(Default)]
pub struct Accesses(FxHashMap<(Memory, u64), Vec<Access>>);

impl Accesses {
    /// With the writes of all in its workgroup, and its own reads.
    pub fn known_to(trace: &Trace, inquiry: &Inquiry) -> Self {
        let (header, who, mut all) = (inquiry.header(), trace.who, Self::default());
        for other in header.shader(who).neighbours(who.number).map(|number| Who { number, ..who }) {
            if other == who {
                all.add_path(header, who, &trace.path, true);
            } else if let Some(path) = inquiry.replay(other) {
                all.add_path(header, other, &path, false);
            }
        }
        all
    }

    fn add_path(&mut self, header: &Header, who: Who, path: &Path, has_reads: bool) {
        for event in 0..path.events.len() as EventId {
            let is_read = matches!(path.site(event).role, Role::Read | Role::AtomicRead);
            let Some(start) = address_of(header, who, path, event).filter(|_| has_reads || !is_read) else {
                continue;
            };
            let ty = path.pointer(event).map_or(0, |pointer| pointer.ty);
            for (number, cell) in (0..).zip(path.value_cells(event)) {
                let Some((address, size)) = start.of_scalar(path.program, ty, number) else { continue };
                let found =
                    || path.value_cells(event - 1).nth(number as usize).and_then(|old| path.cell(old).bits);
                let kind = match path.site(event).role {
                    _ if is_read => AccessKind::Read,
                    Role::AtomicWrite { .. } => AccessKind::Atomic(found()),
                    _ => AccessKind::Store,
                };
                let (bits, barriers) = (path.cell(cell).bits, path.event(event).clock.barriers);
                let access = Access { who, cell, bits, offset: address.offset, size, event, barriers, kind };
                for word in address.offset / WORD..(address.offset + u64::from(size)).div_ceil(WORD) {
                    self.0.entry((address.memory, word)).or_default().push(access);
                }
            }
        }
    }

    /// `trace` is the one that they are known to.
    pub fn origin(&self, memory: Memory, byte: u64, trace: &Trace, time: Time) -> Origin {
        let (events, barriers) = (events_by(time), barriers_by(trace, time));
        let is_known = |one: &&Access| {
            let has_happened =
                if one.who == trace.who { one.event < events } else { one.barriers < barriers };
            has_happened && (one.offset..one.offset + u64::from(one.size)).contains(&byte)
        };
        let known = || self.0.get(&(memory, byte / WORD)).into_iter().flatten().filter(is_known);
        let Some(latest) = known().map(|one| one.barriers).max() else { return Origin::Start };
        let of_the_interval = Vec::from_iter(known().filter(|one| one.barriers == latest).copied());
        let writes =
            Vec::from_iter(of_the_interval.iter().filter(|one| one.kind != AccessKind::Read).copied());
        match of_the_interval.last() {
            Some(&own) if latest == barriers || writes.is_empty() => Origin::Access(own),
            _ => last_write(&writes).map_or(Origin::Contested, Origin::Access),
        }
    }
}

/// Of the memory that an event reads or writes, if it is shared memory or a buffer.
pub fn address_of(header: &Header, who: Who, path: &Path, event: EventId) -> Option<Address> {
    let is_an_access = matches!(
        path.site(event).role,
        Role::Read | Role::AtomicRead | Role::Assignment | Role::AtomicWrite { .. }
    );
    let is_memory = matches!(path.space(event)?, Space::Shared { .. } | Space::Buffer | Space::Addressed);
    let pointer = path.pointer(event).filter(|_| is_an_access && is_memory)?;
    Address::of(header, who, pointer.variable, pointer.descriptor, pointer.offset)
}

/// How many it has passed by then.
fn barriers_by(trace: &Trace, time: Time) -> u32 {
    let Some(last) = events_by(time).checked_sub(1) else { return 0 };
    trace.path.event(last).clock.barriers
        + u32::from(trace.path.site(last).role == Role::Barrier { is_of_workgroup: true })
}

/// Of the writes between two barriers, which come invocation by invocation.
fn last_write(writes: &[Access]) -> Option<Access> {
    let lasts = Vec::from_iter(writes.chunk_by(|a, b| a.who == b.who).map(|own| own[own.len() - 1]));
    if lasts.iter().all(|one| (one.bits, one.offset) == (lasts[0].bits, lasts[0].offset)) {
        return Some(lasts[0]);
    }
    // Each atomic takes a value away and leaves one, so the last leaves the one that is left over.
    let mut surplus: FxHashMap<u64, i64> = FxHashMap::default();
    for write in writes {
        let AccessKind::Atomic(Some(found)) = write.kind else { return None };
        *surplus.entry(found).or_default() -= 1;
        *surplus.entry(write.bits?).or_default() += 1;
    }
    let left_over = Vec::from_iter(surplus.into_iter().filter(|&(_, count)| count > 0));
    let [(bits, 1)] = left_over[..] else { return None };
    lasts.into_iter().find(|one| one.bits == Some(bits))
}
