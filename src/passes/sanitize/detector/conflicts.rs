//! Finds, among the touches of one cell from one event, one that races with a given touch.
//!
//! A loop may make any number of them, so only those are kept that could give another answer.

use super::signals::{self, HandOver, Order};
use super::stream::Lane;
use super::tally::Cause;
use super::within::CellAccess;
use crate::passes::sanitize::Catalog;

pub struct Conflicts {
    /// In the order of their lanes.
    of_any_time: Vec<CellAccess>,
    /// In the order of their subgroup barriers, then of their lanes.
    by_time: Vec<CellAccess>,
}

pub enum Contest {
    None,
    /// Atomics may order it with each conflict.
    HandedOver,
    Race(CellAccess, Cause),
}

/// Of claims with one key, which are together, keeps two that differ in their value.
fn two_values_each<K: PartialEq>(claims: &[CellAccess], key: impl Fn(&CellAccess) -> K) -> Vec<CellAccess> {
    let two = |alike: &[CellAccess]| {
        let other = alike.iter().find(|claim| claim.touch.value != alike[0].touch.value);
        [alike[0]].into_iter().chain(other.copied())
    };
    claims.chunk_by(|a, b| key(a) == key(b)).flat_map(two).collect()
}

impl Conflicts {
    /// `claims` are by lane, each lane's in its own order.
    pub fn new(claims: &[CellAccess]) -> Self {
        let kind = |claim: &CellAccess| -> (u32, HandOver) { (claim.touch.lane(), claim.hand_over) };
        let mut by_time = two_values_each(claims, |claim| (kind(claim), claim.touch.subgroup_barriers));
        by_time.sort_by_key(|claim| claim.touch.subgroup_barriers);
        Self { of_any_time: two_values_each(claims, kind), by_time }
    }

    pub fn contest(&self, catalog: &Catalog, lanes: &[Lane], own: CellAccess) -> Contest {
        let both_have_values =
            [own, self.of_any_time[0]].iter().all(|claim| claim.touch.access(catalog).has_value());
        // A lane that has passed no subgroup barrier has no subgroup, and the time 0.
        let subgroup = |claim: &CellAccess| lanes[claim.touch.lane() as usize].subgroup;
        let time = |claim: &CellAccess| claim.touch.subgroup_barriers;
        let conflicts = |other: &&CellAccess| {
            let is_ordered = subgroup(&own) == subgroup(other) && time(&own) != time(other);
            other.touch.agent != own.touch.agent
                && !is_ordered
                && !(both_have_values && own.touch.value == other.touch.value)
        };
        let from_own_time = &self.by_time[self.by_time.partition_point(|other| time(other) < time(&own))..];
        let at_own_time = from_own_time.iter().take_while(|other| time(other) == time(&own));

        let mut contest = Contest::None;
        for &other in self.of_any_time.iter().chain(at_own_time).filter(conflicts) {
            let [a, b] = [own, other].map(|claim| (claim.touch.access(catalog), claim.hand_over));
            match signals::order(a, b) {
                Order::None => return Contest::Race(other, Cause::NoBarrier),
                Order::Unfenced => return Contest::Race(other, Cause::UnfencedInAGroup),
                Order::HandedOver => contest = Contest::HandedOver,
            }
        }
        contest
    }
}
