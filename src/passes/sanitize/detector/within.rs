//! Analyzes one interval of one workgroup: its races, and its reads of unwritten shared memory.
//!
//! Two quick sweeps find the few cells that more than one lane has touched to some effect. Only
//! those are looked at pair by pair.

use super::Group;
use super::cells::{Address, Cells, for_each_address};
use super::conflicts::{Conflicts, Contest};
use super::signals::HandOver;
use super::stream::{Lane, Touch};
use super::tally::{Cause, Doubt, FaultCounts, Party};
use crate::passes::sanitize::catalog::{AtomicUse, ByKind, MemoryKind, Needs};
use crate::passes::sanitize::{Catalog, Check};

/// Which lanes have done something.
#[derive(Clone, Copy, Default, PartialEq)]
enum Lanes {
    #[default]
    None,
    One(u16),
    Many,
}

impl Lanes {
    fn add(&mut self, lane: u16) {
        *self = if self.has_other_than(lane) { Self::Many } else { Self::One(lane) };
    }

    fn has_other_than(self, lane: u16) -> bool {
        self != Self::None && self != Self::One(lane)
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// Whether the workgroup has written it by now.
    is_written: bool,
    /// The interval that the rest is about.
    interval: u32,
    writers: Lanes,
    /// Those whose write does not depend on what was there.
    setters: Lanes,
    has_plain_write: bool,
    has_atomic_store: bool,
    is_contested: bool,
}

#[derive(Default)]
pub struct Within {
    cells: Cells<Cell>,
    interval: u32,
}

/// A touch of one contested cell.
#[derive(Clone, Copy)]
pub struct CellAccess {
    address: Address,
    /// Its place among the interval's touches.
    index: usize,
    pub touch: Touch,
    pub hand_over: HandOver,
}

impl Within {
    pub fn start_group(&mut self) {
        self.cells.clear();
        self.interval = 0;
    }

    pub fn analyze(
        &mut self,
        catalog: &Catalog,
        group: &Group,
        lanes: &[Lane],
        touches: &[Touch],
        tally: &mut FaultCounts,
    ) {
        self.interval += 1;
        if lanes.len() == 1 && !catalog.spaces.iter().any(|space| space.starts_unwritten) {
            return;
        }
        let mut matters = self.note_writes(catalog, touches);
        // A read of any other memory can only race.
        matters[MemoryKind::Shared as usize] |= catalog.spaces.iter().any(|space| space.starts_unwritten);
        let has_contest = self.follow(catalog, group, touches, matters, tally);
        if has_contest && catalog.checks.contains(Check::Race) {
            let claims = self.claims(catalog, lanes, touches);
            tally_races(catalog, group, lanes, &claims, tally);
        }
    }

    /// Says which kinds of memory have any.
    fn note_writes(&mut self, catalog: &Catalog, touches: &[Touch]) -> ByKind<bool> {
        let mut has_writes = ByKind::default();
        for &touch in touches.iter().filter(|touch| touch.writes) {
            has_writes[touch.kind as usize] = true;
            let (access, agent) = (touch.access(catalog), touch.agent);
            for_each_address(
                catalog,
                touch,
                #[inline(always)]
                |address| {
                    let cell = self.cells.get(address);
                    if cell.interval != self.interval {
                        *cell =
                            Cell { is_written: cell.is_written, interval: self.interval, ..Cell::default() };
                    }
                    cell.writers.add(agent);
                    cell.has_plain_write |= access.atomic.is_none();
                    cell.has_atomic_store |= access.atomic == Some(AtomicUse::Sets);
                    if !access.reads {
                        cell.setters.add(agent);
                    }
                },
            );
        }
        has_writes
    }

    /// Goes through each lane's touches in order, tallies those that read what nothing wrote, and says
    /// whether any cell is contested.
    fn follow(
        &mut self,
        catalog: &Catalog,
        group: &Group,
        touches: &[Touch],
        matters: ByKind<bool>,
        tally: &mut FaultCounts,
    ) -> bool {
        let mut has_contest = false;
        for &touch in touches.iter().filter(|touch| matters[touch.kind as usize]) {
            let (access, agent) = (touch.access(catalog), touch.agent);
            let (mut first_unwritten, mut has_written) = (None, false);
            for_each_address(
                catalog,
                touch,
                #[inline(always)]
                |address| {
                    let cell = self.cells.get(address);
                    let mut is_written = cell.is_written;
                    if cell.interval == self.interval && cell.writers.has_other_than(agent) {
                        let may_be_wiped =
                            cell.has_atomic_store && access.atomic == Some(AtomicUse::Accumulates);
                        let takes_data = matches!(access.atomic, None | Some(AtomicUse::Observes));
                        let is_contest = takes_data || cell.has_plain_write || may_be_wiped;
                        cell.is_contested |= is_contest;
                        has_contest |= is_contest;
                        // Whether the other's write came first is a race, or else is settled by one.
                        is_written |= access.atomic.is_none() || cell.setters.has_other_than(agent);
                    }
                    has_written |= is_written;
                    if !is_written {
                        first_unwritten.get_or_insert(address);
                    }
                    cell.is_written |= access.writes;
                },
            );
            match (first_unwritten.filter(|_| catalog.spaces[access.space].starts_unwritten), access.needs) {
                (None, _) | (_, Needs::Nothing) => {}
                (_, Needs::Some) if has_written => {}
                (_, Needs::Unknown) => tally.note_doubt(Doubt::UnwrittenRead, [touch.event; 2]),
                (Some(address), _) => tally.add_unwritten_read(Party::of(group, touch), address),
            }
        }
        has_contest
    }

    /// By cell, then event, then lane.
    fn claims(&mut self, catalog: &Catalog, lanes: &[Lane], touches: &[Touch]) -> Vec<CellAccess> {
        let mut claims: Vec<CellAccess> = Vec::new();
        for (index, &touch) in touches.iter().enumerate() {
            for_each_address(catalog, touch, |address| {
                let cell = self.cells.get(address);
                if cell.interval == self.interval && cell.is_contested {
                    let hand_over = lanes[touch.lane() as usize].signals().around(index, touch.kind);
                    claims.push(CellAccess { address, index, touch, hand_over });
                }
            });
        }
        claims.sort_by_key(|claim| (claim.address, claim.touch.event));
        claims
    }
}

fn tally_races(
    catalog: &Catalog,
    group: &Group,
    lanes: &[Lane],
    claims: &[CellAccess],
    tally: &mut FaultCounts,
) {
    let mut races: Vec<(CellAccess, CellAccess, Cause)> = Vec::new();
    for of_cell in claims.chunk_by(|a, b| a.address == b.address) {
        if holds_one_value(catalog, of_cell) {
            continue;
        }
        let by_event: Vec<&[CellAccess]> = of_cell.chunk_by(|a, b| a.touch.event == b.touch.event).collect();
        for &others in &by_event {
            let conflicts = Conflicts::new(others);
            for &own in by_event.iter().filter(|own| may_race(catalog, own[0].touch, others[0].touch)) {
                for &claim in own {
                    match conflicts.contest(catalog, lanes, claim) {
                        Contest::Race(conflict, cause) => races.push((claim, conflict, cause)),
                        Contest::HandedOver => {
                            tally.note_doubt(Doubt::HandOver, [claim.touch.event, others[0].touch.event])
                        }
                        Contest::None => {}
                    }
                }
            }
        }
    }
    // An access that covers several cells counts once.
    races.sort_by_key(|(own, other, _)| (own.index, other.touch.event, other.touch.lane()));
    races.dedup_by_key(|(own, other, _)| (own.index, other.touch.event));
    for (own, other, cause) in races {
        let parties = [own, other].map(|claim| Party::of(group, claim.touch));
        tally.add_race(catalog, parties, own.address, cause);
    }
}

/// Whether all write the same value, and whoever reads it has written it first.
fn holds_one_value(catalog: &Catalog, claims: &[CellAccess]) -> bool {
    let (mut writes, reads): (Vec<&CellAccess>, Vec<&CellAccess>) =
        claims.iter().partition(|claim| claim.touch.access(catalog).has_value());
    writes.sort_by_key(|write| write.index);
    let follows_own_write = |read: &&CellAccess| {
        let earlier = &writes[..writes.partition_point(|write| write.index < read.index)];
        !read.touch.writes && earlier.last().is_some_and(|write| write.touch.agent == read.touch.agent)
    };
    writes.iter().all(|write| write.touch.value == writes[0].touch.value)
        && reads.iter().all(follows_own_write)
}

/// For each two events, only with the later one as `own`.
fn may_race(catalog: &Catalog, own: Touch, other: Touch) -> bool {
    own.access(catalog).conflicts_with(other.access(catalog))
        && FaultCounts::is_in_order(catalog, own.event, other.event)
}
