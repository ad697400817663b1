//! Finds races between workgroups, which no barrier orders.
//!
//! Each cell of a buffer remembers the first invocation that touched it from each event.

use super::Group;
use super::cells::{Address, Cells, for_each_address};
use super::signals::{self, HandOver, Order, Side};
use super::stream::{Lane, Stop, Touch, access_of};
use super::tally::{Cause, Doubt, FaultCounts, Party};
use crate::limits;
use crate::passes::sanitize::Catalog;
use crate::passes::sanitize::catalog::{Access, ByKind, EventKind, Fence, MemoryKind};

#[derive(Clone, Copy, Default)]
struct Cell {
    /// One more than the place of its latest visit, or 0.
    visits: u32,
    /// The hash of the first plain write.
    value: u32,
    /// One more than the number of the invocation that last made a plain write, or 0.
    last_writer: u32,
    has_other_values: bool,
}

#[derive(Clone, Copy)]
struct Visit {
    event: u32,
    invocation: u32,
    /// As a cell's `visits`.
    earlier: u32,
    hand_over: HandOver,
    /// Whether it is a plain write, or a read of what its own workgroup has written.
    has_own_value: bool,
}

/// A touch of a buffer.
struct Pending {
    touch: Touch,
    interval: u32,
    /// By its own lane, in its own interval.
    hand_over: HandOver,
}

#[derive(Default)]
pub struct Across {
    cells: Cells<Cell>,
    visits: Vec<Visit>,
}

/// What one workgroup has done to buffers.
#[derive(Default)]
pub struct Trail {
    pending: Vec<Pending>,
    interval: u32,
    /// A barrier extends one lane's atomics and fences to all of its workgroup. The intervals before each of these
    /// are followed by an atomic write, by a release, and by both in that order.
    sent_before: u32,
    fenced_before: ByKind<u32>,
    released_before: ByKind<u32>,
    /// Those from each of these on follow an atomic read, and an acquire after that.
    received_from: Option<u32>,
    acquired_from: ByKind<Option<u32>>,
}

impl Trail {
    pub fn note_interval(&mut self, catalog: &Catalog, lanes: &[Lane], touches: &[Touch]) {
        for (index, &touch) in
            touches.iter().enumerate().filter(|(_, touch)| touch.kind != MemoryKind::Shared)
        {
            let signals =
                lanes[touch.lane() as usize].signals_to_other_groups().unwrap_or(&signals::Signals::NONE);
            self.pending.push(Pending {
                touch,
                interval: self.interval,
                hand_over: signals.around(index, touch.kind),
            });
        }
        let barrier = lanes.first().and_then(|lane| match lane.stop {
            Stop::Barrier(event, _) => Some(&catalog.events[event as usize].kind),
            _ => None,
        });
        let closing = match barrier {
            Some(&EventKind::Barrier(fence)) if fence.crosses_groups => fence,
            _ => Fence::default(),
        };
        self.note_signals(&Vec::from_iter(lanes.iter().filter_map(Lane::signals_to_other_groups)), closing);
        self.interval += 1;
    }

    /// `closing` is the fence of the barrier that ends the interval.
    fn note_signals(&mut self, all: &[&signals::Signals], closing: Fence) {
        let (own, next, had_received) = (self.interval, self.interval + 1, self.received_from.is_some());
        if all.iter().any(|one| one.last_send.is_some()) {
            (self.sent_before, self.released_before) = (own, self.fenced_before);
        }
        if all.iter().any(|one| one.first_receipt.is_some()) {
            self.received_from.get_or_insert(next);
        }
        for kind in 0..MemoryKind::ALL.len() {
            if all.iter().any(|one| one.last_sent_release[kind].is_some()) {
                self.released_before[kind] = own;
            }
            if closing.releases[kind] || all.iter().any(|one| one.last_release[kind].is_some()) {
                self.fenced_before[kind] = next;
            }
            if had_received && all.iter().any(|one| one.has_acquired[kind]) {
                self.acquired_from[kind].get_or_insert(own);
            }
            let acquires_at_end = closing.acquires[kind] && self.received_from.is_some();
            if acquires_at_end || all.iter().any(|one| one.first_received_acquire[kind].is_some()) {
                self.acquired_from[kind].get_or_insert(next);
            }
        }
    }

    /// `own` is by the touch's lane, in its interval.
    fn hand_over(&self, own: HandOver, interval: u32, kind: MemoryKind) -> HandOver {
        let is_from = |start: Option<u32>| start.is_some_and(|start| interval >= start);
        let sent = Side::new(interval < self.sent_before, interval < self.released_before[kind as usize]);
        let received = Side::new(is_from(self.received_from), is_from(self.acquired_from[kind as usize]));
        HandOver { sent: own.sent.max(sent), received: own.received.max(received) }
    }
}

/// A doubt if the two may be ordered.
fn judge(a: (&Access, HandOver), b: (&Access, HandOver)) -> Result<Cause, Doubt> {
    let are_visible = [a.0, b.0].iter().all(|access| access.is_coherent || access.signal.is_some());
    let is_any_plain = a.0.atomic.is_none() || b.0.atomic.is_none();
    match signals::order(a, b) {
        Order::HandedOver if are_visible => Err(Doubt::HandOver),
        Order::HandedOver | Order::Unfenced => Ok(Cause::UnfencedBetweenGroups { is_coherent: are_visible }),
        Order::None if are_visible && is_any_plain => Err(Doubt::Coherent),
        Order::None => Ok(Cause::OtherGroup),
    }
}

impl Across {
    pub fn is_full(&self) -> bool {
        self.cells.bytes() + size_of_val(&self.visits[..]) > limits::RACE_MEMORY_BYTES
    }

    pub fn analyze(&mut self, catalog: &Catalog, group: &Group, trail: Trail, tally: &mut FaultCounts) {
        let mut conflicts: Vec<(Visit, Address)> = Vec::new();
        for &Pending { touch, interval, hand_over } in &trail.pending {
            if self.is_full() {
                break;
            }
            let hand_over = trail.hand_over(hand_over, interval, touch.kind);
            for_each_address(
                catalog,
                touch,
                #[inline(always)]
                |address| {
                    let note = |conflict: Visit| conflicts.push((conflict, address));
                    self.visit(catalog, group.first, touch, hand_over, address, note);
                },
            );
            if conflicts.is_empty() {
                continue;
            }
            let verdict = |other: &Visit| {
                judge((access_of(catalog, other.event), other.hand_over), (touch.access(catalog), hand_over))
            };
            conflicts.sort_by_key(|(conflict, _)| {
                (conflict.event, verdict(conflict).is_err(), conflict.invocation)
            });
            conflicts.dedup_by_key(|(conflict, _)| conflict.event);
            for (conflict, address) in conflicts.drain(..) {
                match verdict(&conflict) {
                    Ok(cause) => {
                        let earlier =
                            Party { event: conflict.event, invocation: (group.id_of)(conflict.invocation) };
                        tally.add_race(catalog, [earlier, Party::of(group, touch)], address, cause);
                    }
                    Err(doubt) => tally.note_doubt(doubt, [conflict.event, touch.event]),
                }
            }
        }
    }

    /// Hands `note` each visit of an earlier workgroup that conflicts. `first` is this one's first invocation.
    fn visit(
        &mut self,
        catalog: &Catalog,
        first: u32,
        touch: Touch,
        hand_over: HandOver,
        address: Address,
        mut note: impl FnMut(Visit),
    ) {
        let (access, cell, invocation) =
            (touch.access(catalog), self.cells.get(address), first + touch.lane());
        if access.has_value() {
            if cell.last_writer == 0 {
                cell.value = touch.value;
            }
            cell.has_other_values |= cell.value != touch.value;
            cell.last_writer = invocation + 1;
        }
        cell.has_other_values |= access.writes && !access.has_value();
        let has_own_value = access.has_value() || (!access.writes && cell.last_writer > first);

        let (mut next, mut is_known) = (cell.visits, false);
        while let Some(&visit) = next.checked_sub(1).map(|place| &self.visits[place as usize]) {
            next = visit.earlier;
            is_known |= (visit.event, visit.hand_over) == (touch.event, hand_over);
            let conflicts = access.conflicts_with(access_of(catalog, visit.event));
            let agrees = has_own_value && visit.has_own_value && !cell.has_other_values;
            if visit.invocation < first && conflicts && !agrees {
                note(visit);
            }
        }
        if !is_known {
            self.visits.push(Visit {
                event: touch.event,
                invocation,
                earlier: cell.visits,
                hand_over,
                has_own_value,
            });
            cell.visits = self.visits.len() as u32;
        }
    }
}
