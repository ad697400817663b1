//! Finds where two runs part. From a result that differs it goes back along values that differ, by the earliest each
//! time, until all that one was computed from agrees. So what it finds has led to that result.

mod describe;
mod search;
mod starts;
mod twins;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Who;
use super::inquiry::{Inquiry, Scalars, Spot};
use super::path::Path;
use crate::run::compare::Tolerance;
pub use describe::{Difference, Statement};
use search::Search;

/// A larger part of a value than rounding could be.
const PAST_ROUNDING: f64 = 1e-4;

/// 0 or 1.
type Side = usize;

/// An event that differs from its twin, or has none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Suspect([Option<Spot>; 2]);

/// A suspect with no other behind it.
struct Root {
    suspect: Suspect,
    /// Its reads that differ, though no write to them does.
    unexplained: Vec<(Side, Spot)>,
}

pub struct Comparison<'a, 'b> {
    pub sides: [&'b mut Inquiry<'a>; 2],
    pub tolerance: Tolerance,
}

impl Suspect {
    fn of(side: Side, own: Spot, twin: Option<Spot>) -> Self {
        Self(if side == 0 { [Some(own), twin] } else { [twin, Some(own)] })
    }

    fn spots(self) -> impl Iterator<Item = (Side, Spot)> {
        (0..).zip(self.0).filter_map(|(side, spot)| Some((side, spot?)))
    }

    fn first(self) -> (Side, Spot) {
        self.spots().next().expect("one side has it")
    }

    fn pair(self) -> Option<[Spot; 2]> {
        Some([self.0[0]?, self.0[1]?])
    }
}

impl<'a> Comparison<'a, '_> {
    /// `results` are one scalar on each side, and differ. None if no write to it is known to.
    pub fn first_difference(&mut self, results: &[Scalars; 2]) -> Option<Difference> {
        let origins = [0, 1].map(|side| self.sides[side].origin_of_result(&results[side], 0));
        let mut search = Search::default();
        self.look_into_writes(&origins, &mut search);
        self.search(&mut search);
        let start = self.earliest(&search.suspects).or_else(|| self.vertex_behind_targets(&origins));
        let Some(start) = start else { return self.of_last_writes(&origins) };
        let root = self.descend(start);
        let root = self.first_time_of(&root).unwrap_or(root);
        Some(self.describe(&root))
    }

    /// An absolute tolerance is for results. Where an unchanged statement has magnified a small operand's change, that
    /// operand is followed too.
    fn descend(&mut self, start: Suspect) -> Root {
        let root = self.descend_within_tolerance(start);
        if self.tolerance.absolute == 0.0 || !self.is_unchanged(root.suspect) {
            return root;
        }
        let strict = Tolerance { absolute: 0.0, relative: self.tolerance.relative.max(PAST_ROUNDING) };
        let given = std::mem::replace(&mut self.tolerance, strict);
        let deeper = self.descend_within_tolerance(root.suspect);
        self.tolerance = given;
        deeper
    }

    fn descend_within_tolerance(&mut self, mut suspect: Suspect) -> Root {
        let mut seen = FxHashSet::from_iter([suspect]);
        loop {
            let mut search = self.upstream(suspect);
            if search.suspects.is_empty() && self.may_come_from_vertices(suspect, &search.unexplained) {
                search.suspects.extend(self.first_differing_vertex(suspect.first()));
            }
            search.suspects.retain(|suspect| !seen.contains(suspect));
            let Some(earlier) = self.earliest(&search.suspects) else {
                return Root { suspect, unexplained: search.unexplained };
            };
            // It has a way on, so what was missing on the others is of no matter.
            self.sides.iter_mut().for_each(|side| side.missing.clear());
            seen.insert(earlier);
            suspect = earlier;
        }
    }

    /// A statement that has spoilt a result in a late step may have gone wrong in an earlier one, elsewhere.
    fn first_time_of(&mut self, root: &Root) -> Option<Root> {
        let key = |own: &Self, root: &Root| {
            let (side, spot) = root.suspect.first();
            (own.sides[side].header().shader(spot.who).pass, own.sides[side].identity(spot).0)
        };
        if self.sides.iter().any(|side| !side.missing.is_empty()) {
            return None;
        }
        let start = self.first_differing_write(root.suspect.first().1.who.step)?;
        let earlier = self.descend(start);
        (key(self, &earlier) == key(self, root)).then_some(earlier)
    }

    fn path(&self, side: Side, who: Who) -> Rc<Path<'a>> {
        self.sides[side].known_path(who)
    }

    fn earliest(&self, suspects: &[Suspect]) -> Option<Suspect> {
        let order = |suspect: &Suspect| {
            let (side, Spot { who, event }) = suspect.first();
            (who.dispatch(), self.path(side, who).event(event).clock.barriers, who, side, event)
        };
        suspects.iter().copied().min_by_key(order)
    }
}
