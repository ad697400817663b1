//! Finds races between workgroups, which no barrier orders.
//!
//! Each cell of a buffer remembers the first invocation that touched it from each event.

use super::Group;
use super::cells::{Address, Cells, for_each_address};
use super::stream::{HandOver, Lane, Touch, access_of};
use super::tally::{FaultCounts, Party};
use crate::limits;
use crate::passes::sanitize::Catalog;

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
    /// The intervals in which any lane of the workgroup used an atomic so.
    last_send: Option<u32>,
    first_receipt: Option<u32>,
}

impl Trail {
    pub fn note_interval(&mut self, catalog: &Catalog, lanes: &[Lane], touches: &[Touch]) {
        for (index, &touch) in touches.iter().enumerate() {
            let access = touch.access(catalog);
            if !catalog.spaces[access.space].is_shared && !access.is_coherent {
                let hand_over = lanes[touch.lane as usize].buffer_signals.around(index);
                self.pending.push(Pending { touch, interval: self.interval, hand_over });
            }
        }
        if lanes.iter().any(|lane| lane.buffer_signals.last_send.is_some()) {
            self.last_send = Some(self.interval);
        }
        if lanes.iter().any(|lane| lane.buffer_signals.first_receipt.is_some()) {
            self.first_receipt.get_or_insert(self.interval);
        }
        self.interval += 1;
    }
}

impl Across {
    pub fn is_full(&self) -> bool {
        self.cells.bytes() + size_of_val(&self.visits[..]) > limits::RACE_MEMORY_BYTES
    }

    pub fn analyze(&mut self, catalog: &Catalog, group: &Group, trail: Trail, tally: &mut FaultCounts) {
        let mut conflicts: Vec<(Visit, Address)> = Vec::new();
        for Pending { touch, interval, hand_over } in trail.pending {
            if self.is_full() {
                break;
            }
            // A barrier extends one lane's atomic to all of its workgroup.
            let hand_over = HandOver {
                is_sent: hand_over.is_sent || trail.last_send.is_some_and(|send| interval < send),
                is_received: hand_over.is_received
                    || trail.first_receipt.is_some_and(|first| interval > first),
            };
            for_each_address(catalog, touch, |address| {
                let note = |conflict: Visit| conflicts.push((conflict, address));
                self.visit(catalog, group.first, touch, hand_over, address, note);
            });
            conflicts.sort_by_key(|(conflict, _)| {
                (conflict.event, conflict.hand_over.may_order(hand_over), conflict.invocation)
            });
            conflicts.dedup_by_key(|(conflict, _)| conflict.event);
            for (conflict, address) in conflicts.drain(..) {
                if conflict.hand_over.may_order(hand_over) {
                    tally.note_hand_over(touch.event);
                    continue;
                }
                let earlier = Party { event: conflict.event, invocation: (group.id_of)(conflict.invocation) };
                tally.add_race(catalog, [earlier, Party::of(group, touch)], address, true);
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
        let (access, cell, invocation) = (touch.access(catalog), self.cells.get(address), first + touch.lane);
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
            let other = access_of(catalog, visit.event);
            let conflicts =
                (access.writes || other.writes) && (access.signal.is_none() || other.signal.is_none());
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
