//! Finds races, uneven barriers and reads of unwritten shared memory in the events of workgroups.
//!
//! It goes by what each invocation did, never by when, so no driver's schedule can hide a fault or
//! change a report. A workgroup is analyzed one interval at a time, from barrier to barrier.

mod across;
mod barriers;
mod cells;
mod conflicts;
mod signals;
mod stream;
mod tally;
#[cfg(test)]
mod tests;
mod unfenced;
mod within;
mod wording;

use std::sync::Arc;

use rayon::prelude::*;

use super::{Catalog, Check, Findings, Unchecked};
use across::{Across, Trail};
use stream::{Lane, Stop, Touch};
use tally::FaultCounts;
use unfenced::Unfenced;
use within::Within;

/// The events of one workgroup, or of one pixel.
pub struct Group<'a> {
    /// By local index. Each may have zeros after it.
    pub streams: &'a [&'a [u32]],
    /// The number of its first invocation. The others follow, and so do those of later groups.
    pub first: u32,
    /// The global id of the invocation with a number.
    pub id_of: &'a (dyn Fn(u32) -> [u32; 3] + Sync),
}

pub struct RaceDetector {
    catalog: Arc<Catalog>,
    /// None if workgroups are not compared with each other.
    across: Option<Across>,
    tally: FaultCounts,
}

/// Analyzes some workgroups, each on its own.
#[derive(Default)]
struct Worker {
    within: Within,
    unfenced: Unfenced,
    touches: Vec<Touch>,
    tally: FaultCounts,
    /// One for each, if they are to be compared.
    trails: Vec<Trail>,
}

impl RaceDetector {
    /// To be compared with each other, workgroups must come in order.
    pub fn new(catalog: Arc<Catalog>, compares_groups: bool) -> Self {
        let is_any_buffer_watched = catalog.spaces.iter().any(|space| !space.is_shared());
        Self {
            across: (compares_groups && is_any_buffer_watched).then(Across::default),
            tally: FaultCounts::new(&catalog),
            catalog,
        }
    }

    /// Forgets every workgroup.
    pub fn start_again(&mut self) {
        *self = Self::new(self.catalog.clone(), self.across.is_some());
    }

    /// It takes several times their streams' memory.
    pub fn analyze(&mut self, groups: &[Group]) {
        let (catalog, keeps_trails) = (&*self.catalog, self.across.is_some());
        let work = |groups: &[Group]| {
            let mut worker = Worker { tally: FaultCounts::new(catalog), ..Worker::default() };
            groups.iter().for_each(|group| worker.analyze(catalog, group, keeps_trails));
            (worker.tally, worker.trails)
        };
        let shares: Vec<(FaultCounts, Vec<Trail>)> = match groups.len() {
            0 | 1 => vec![work(groups)],
            count => groups.par_chunks(count.div_ceil(rayon::current_num_threads())).map(work).collect(),
        };
        let mut groups = groups.iter();
        for (tally, trails) in shares {
            self.tally.take_in(tally);
            if let Some(across) = &mut self.across {
                for (trail, group) in trails.into_iter().zip(&mut groups) {
                    across.analyze(catalog, group, trail, &mut self.tally);
                }
            }
        }
    }

    /// The workgroups in which some invocation's events end before it did.
    pub fn cut_groups(&self) -> u64 {
        self.tally.cut_groups
    }

    /// Whether it gave up comparing workgroups, for want of memory.
    pub fn is_out_of_room(&self) -> bool {
        self.across.as_ref().is_some_and(Across::is_full)
    }

    /// Adds its findings, and gives what it could not judge.
    pub fn add_to(&self, findings: &mut Findings) -> Vec<Unchecked> {
        self.tally.add_to(findings, &self.catalog);
        let is_untold = self.tally.uneven_groups > 0 && !self.catalog.checks.contains(Check::Barrier);
        let uneven = is_untold.then(|| {
            let check = if self.catalog.checks.contains(Check::Race) { Check::Race } else { Check::Uninit };
            let text =
                "memory past a barrier that some invocations miss, which the check `barrier` would name";
            Unchecked::new(check, text, None)
        });
        uneven.into_iter().chain(self.tally.unchecked(&self.catalog)).collect()
    }
}

impl Worker {
    fn analyze(&mut self, catalog: &Catalog, group: &Group, keeps_trail: bool) {
        let mut lanes: Vec<Lane> = group.streams.iter().map(|words| Lane::new(words)).collect();
        let (mut passed_barriers, mut trail) = (Vec::new(), keeps_trail.then(Trail::default));
        self.within.start_group();
        self.unfenced.start_group(lanes.len());
        loop {
            self.touches.clear();
            stream::advance_all(catalog, &mut lanes, &mut self.touches);
            let stop = lanes.first().map_or(Stop::End, |lane| lane.stop);
            if stop == Stop::Cut || lanes.iter().any(|lane| lane.stop != stop) {
                // Past an uneven barrier all is undefined, and drivers differ.
                match barriers::analyze(catalog, group, lanes, &passed_barriers, &mut self.tally) {
                    true => self.tally.uneven_groups += 1,
                    false => self.tally.cut_groups += 1,
                }
                break;
            }
            self.within.analyze(catalog, group, &lanes, &self.touches, &mut self.tally);
            trail.iter_mut().for_each(|trail| trail.note_interval(catalog, &lanes, &self.touches));
            self.unfenced.analyze(catalog, group, &self.touches, &mut self.tally);
            let Stop::Barrier(barrier, _) = stop else { break };
            if catalog.checks.contains(Check::Race) {
                self.unfenced.pass(catalog, barrier, &lanes, &self.touches);
            }
            passed_barriers.push(barrier);
        }
        self.trails.extend(trail);
    }
}
