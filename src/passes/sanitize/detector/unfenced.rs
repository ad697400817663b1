//! Finds races across a barrier that does not order their kind of memory.
//!
//! A write counts as released at a barrier that has its kind among its semantics, or before which the writer has
//! passed a fence for it. Most barriers release all that was written, and then nothing is kept here.

use super::Group;
use super::cells::{Address, Cells, for_each_address};
use super::stream::{Lane, Touch};
use super::tally::{Cause, FaultCounts, Party};
use crate::passes::sanitize::Catalog;
use crate::passes::sanitize::catalog::{ByKind, EventKind, MemoryKind};

#[derive(Clone, Copy)]
struct Write {
    touch: Touch,
    interval: u32,
    /// The first that followed it.
    barrier: u32,
}

#[derive(Default)]
pub struct Unfenced {
    cells: Cells<Option<Write>>,
    has_any: ByKind<bool>,
    interval: u32,
    /// For each lane: its writes of the intervals before this one are released.
    released_before: Vec<ByKind<u32>>,
}

impl Unfenced {
    pub fn start_group(&mut self, lanes: usize) {
        self.cells.clear();
        self.released_before.clear();
        self.released_before.resize(lanes, ByKind::default());
        (self.has_any, self.interval) = Default::default();
    }

    /// Tallies the touches of an interval that meet an earlier write.
    pub fn analyze(&mut self, catalog: &Catalog, group: &Group, touches: &[Touch], tally: &mut FaultCounts) {
        let has_any = self.has_any;
        if !has_any.contains(&true) {
            return;
        }
        for &touch in touches.iter().filter(|touch| has_any[touch.kind as usize]) {
            let (access, kind) = (touch.access(catalog), touch.kind as usize);
            let mut first: Option<(Write, Address)> = None;
            let races = |write: &Write| {
                let other = write.touch.access(catalog);
                let agrees = access.has_value() && other.has_value() && write.touch.value == touch.value;
                write.interval >= self.released_before[write.touch.lane() as usize][kind]
                    && write.touch.agent != touch.agent
                    && access.conflicts_with(other)
                    && !agrees
            };
            for_each_address(catalog, touch, |address| {
                first = first.or(self.cells.get(address).filter(races).map(|write| (write, address)));
            });
            if let Some((write, address)) = first {
                let parties = [write.touch, touch].map(|one| Party::of(group, one));
                tally.add_race(catalog, parties, address, Cause::WrongBarrier(write.barrier));
            }
        }
    }

    /// Keeps the interval's writes that the barrier at its end does not release.
    pub fn pass(&mut self, catalog: &Catalog, barrier: u32, lanes: &[Lane], touches: &[Touch]) {
        let EventKind::Barrier(fence) = catalog.events[barrier as usize].kind else { return };
        let had_any = self.has_any;
        for kind in (0..MemoryKind::ALL.len()).filter(|&kind| had_any[kind]) {
            for (lane, released) in lanes.iter().zip(&mut self.released_before) {
                if fence.releases[kind] || lane.signals().last_release[kind].is_some() {
                    released[kind] = self.interval;
                }
            }
            self.has_any[kind] = !fence.releases[kind];
        }
        if catalog.spaces.iter().any(|space| !fence.releases[space.kind as usize]) && lanes.len() > 1 {
            for (&touch, index) in touches.iter().zip(0..).filter(|(touch, _)| touch.writes) {
                let kind = touch.kind as usize;
                let own_release = lanes[touch.lane() as usize].signals().last_release[kind];
                if !fence.releases[kind] && own_release.is_none_or(|release| release <= index) {
                    self.has_any[kind] = true;
                    let write = Write { touch, interval: self.interval, barrier };
                    for_each_address(catalog, touch, |address| *self.cells.get(address) = Some(write));
                }
            }
        }
        self.interval += 1;
    }
}
