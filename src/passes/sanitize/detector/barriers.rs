//! Names the barriers of a workgroup whose invocations have come to different stops.
//!
//! A driver may end such a workgroup early, so only an invocation that has ended proves a count.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Group;
use super::stream::{Lane, Stop};
use super::tally::{FaultCounts, Party};
use crate::diagnostic::counted;
use crate::passes::sanitize::Catalog;
use crate::passes::sanitize::catalog::EventKind;

/// Says whether any barrier is uneven. If none is, the workgroup was only cut short.
/// `passed` has the barriers that all have passed together.
pub fn analyze(
    catalog: &Catalog,
    group: &Group,
    mut lanes: Vec<Lane>,
    passed: &[u32],
    tally: &mut FaultCounts,
) -> bool {
    let first_stops: Vec<Stop> = lanes.iter().map(|lane| lane.stop).collect();
    let arrivals = count_arrivals(catalog, &mut lanes);
    let id_of = |lane: usize| (group.id_of)(group.first + lane as u32);
    let ended: Vec<usize> = (0..lanes.len()).filter(|&lane| lanes[lane].stop == Stop::End).collect();

    // The copies of a function have their barriers at one place, where a workgroup counts once.
    let mut places = FxHashSet::default();
    for (&event, counts) in &arrivals {
        let Some(&least) = ended.iter().min_by_key(|&&lane| counts[lane]) else { break };
        let Some(lowest) = counts.iter().position(|&count| count > counts[least]) else { continue };
        if !places.insert(catalog.events[event as usize].spot.key()) {
            continue;
        }
        let times = counts[least] + passed.iter().filter(|&&barrier| barrier == event).count() as u64;
        let [x, y, z] = id_of(least);
        let spot = &catalog.events[event as usize].spot;
        let has_copies = catalog
            .events
            .iter()
            .filter(|one| one.spot.key() == spot.key() && matches!(one.kind, EventKind::Barrier(_)))
            .count()
            > 1;
        let text = match times {
            _ if has_copies => format!(
                "in one call of its function, only some of the workgroup reach this barrier: invocation ({x},{y},{z}) misses it"
            ),
            0 => {
                format!("only some of the workgroup reach this barrier: invocation ({x},{y},{z}) never does")
            }
            _ => format!(
                "some of the workgroup reach this barrier more often than others: invocation ({x},{y},{z}) does only {}",
                counted(times, "time")
            ),
        };
        tally.add_uneven_barrier(Party { event, invocation: id_of(lowest) }, text);
    }
    if !places.is_empty() {
        return true;
    }

    // The counts prove nothing, but invocations that wait at two barriers do.
    let mut waiting: BTreeMap<u32, usize> = BTreeMap::new();
    for (lane, stop) in first_stops.iter().copied().enumerate() {
        if let Stop::Barrier(event, _) = stop {
            waiting.entry(event).or_insert(lane);
        }
    }
    for (&event, &lane) in waiting.iter().filter(|_| waiting.len() > 1) {
        let text = "some of the workgroup wait at this barrier while others wait at another".to_owned();
        tally.add_uneven_barrier(Party { event, invocation: id_of(lane) }, text);
    }
    if waiting.len() != 1 {
        return waiting.len() > 1;
    }

    let (&event, &first) = waiting.first_key_value().expect("it has one");
    let is_in_another_iteration =
        |stop: &Stop| matches!(stop, Stop::Barrier(..)) && *stop != first_stops[first];
    let Some(other) = first_stops.iter().position(is_in_another_iteration) else { return false };
    let [x, y, z] = id_of(other);
    let text = format!(
        "the workgroup reaches this barrier in different iterations of a loop: invocation ({x},{y},{z}) does in another"
    );
    tally.add_uneven_barrier(Party { event, invocation: id_of(first) }, text);
    true
}

/// Takes each lane to its last stop, and gives for each barrier how often each came to it on the way.
fn count_arrivals(catalog: &Catalog, lanes: &mut [Lane]) -> BTreeMap<u32, Vec<u64>> {
    let (size, mut touches) = (lanes.len(), Vec::new());
    let mut arrivals: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
    for (index, lane) in lanes.iter_mut().enumerate() {
        while let Stop::Barrier(event, _) = lane.stop {
            arrivals.entry(event).or_insert_with(|| vec![0; size])[index] += 1;
            touches.clear();
            lane.advance(catalog, index as u32, &mut touches);
        }
    }
    arrivals
}
