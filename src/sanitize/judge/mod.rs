//! Finds races, uneven barriers and reads of unwritten shared memory in the events of workgroups.
//!
//! It goes by what each invocation did, never by when, so no driver's schedule can hide a fault or
//! change a report. A workgroup is judged one interval at a time, from barrier to barrier.

mod across;
mod barriers;
mod cells;
mod stream;
mod tally;
#[cfg(test)]
mod tests;
mod within;

use std::sync::Arc;

use super::{Catalog, Check, Findings};
use crate::Diagnostic;
use across::Across;
use stream::{Lane, Stop, Touch};
use tally::Tally;
use within::Within;

/// The events of one workgroup, or of one pixel.
pub struct Group<'a> {
    /// By local index. Each may have zeros after it.
    pub streams: &'a [&'a [u32]],
    /// The number of its first invocation. The others follow, and so do those of later groups.
    pub first: u32,
    /// The global id of the invocation with a number.
    pub id_of: &'a dyn Fn(u32) -> [u32; 3],
}

pub struct Judge {
    catalog: Arc<Catalog>,
    within: Within,
    /// None if workgroups are not compared with each other.
    across: Option<Across>,
    tally: Tally,
    touches: Vec<Touch>,
    /// The workgroups in which some invocation's events end before it did.
    pub cut_groups: u64,
    uneven_groups: u64,
}

impl Judge {
    /// To be compared with each other, workgroups must come in order.
    pub fn new(catalog: Arc<Catalog>, compares_groups: bool) -> Self {
        let compares_groups = compares_groups && catalog.checks.contains(Check::Race);
        Self {
            catalog,
            within: Within::default(),
            across: compares_groups.then(Across::default),
            tally: Tally::default(),
            touches: Vec::new(),
            cut_groups: 0,
            uneven_groups: 0,
        }
    }

    /// Forgets every workgroup.
    pub fn start_again(&mut self) {
        *self = Self::new(self.catalog.clone(), self.across.is_some());
    }

    pub fn judge(&mut self, group: &Group) {
        let catalog = &*self.catalog;
        let mut lanes: Vec<Lane> = group.streams.iter().map(|words| Lane::new(words)).collect();
        let mut passed_barriers: Vec<u32> = Vec::new();
        self.within.start_group();
        loop {
            self.touches.clear();
            for (lane, index) in lanes.iter_mut().zip(0..) {
                lane.advance(catalog, index, &mut self.touches);
            }
            let stop = lanes.first().map_or(Stop::End, |lane| lane.stop);
            if stop == Stop::Cut || lanes.iter().any(|lane| lane.stop != stop) {
                // Past an uneven barrier all is undefined, and drivers differ.
                match barriers::judge(catalog, group, lanes, &passed_barriers, &mut self.tally) {
                    true => self.uneven_groups += 1,
                    false => self.cut_groups += 1,
                }
                break;
            }
            self.within.judge(catalog, group, &lanes, &self.touches, &mut self.tally);
            if let Some(across) = &mut self.across {
                across.note_interval(catalog, &lanes, &self.touches);
            }
            let Stop::Barrier(barrier) = stop else { break };
            passed_barriers.push(barrier);
        }
        if let Some(across) = &mut self.across {
            across.end_group(catalog, group, &mut self.tally);
        }
    }

    /// Whether it gave up comparing workgroups, for want of memory.
    pub fn is_out_of_room(&self) -> bool {
        self.across.as_ref().is_some_and(Across::is_full)
    }

    /// Adds its findings, and gives a warning for each thing that it could not judge.
    pub fn add_to(&self, findings: &mut Findings) -> Vec<Diagnostic> {
        self.tally.add_to(findings, &self.catalog);
        let is_untold = self.uneven_groups > 0 && !self.catalog.checks.contains(Check::Barrier);
        let uneven = is_untold.then(|| {
            Diagnostic::new(
                "shared memory and races were not checked past a barrier that some invocations miss",
            )
            .help("the check `barrier` names it")
        });
        uneven.into_iter().chain(self.tally.hand_over_warning(&self.catalog)).collect()
    }
}
