//! How often a line has run, given how often each piece of code on it has.
//!
//! A line runs once in a call, or in an iteration of the loop that it is in, however many of its pieces do. So a
//! piece that always follows another adds nothing, and pieces that exclude each other add up.

use rustc_hash::{FxHashMap, FxHashSet};

use super::map::{Count, CountId, LineCount, Map, NEVER};
use crate::Location;
use crate::ir::analysis::{Dominators, Flow};

#[derive(Clone, Copy)]
struct Piece {
    block: usize,
    count: CountId,
}

/// Gathers the lines of one function.
pub struct Lines<'a> {
    flow: &'a Flow,
    dominators: Dominators,
    /// These two are by block: its place in the structured order, and the header of the innermost loop around it.
    ranks: Vec<usize>,
    loops: Vec<Option<usize>>,
    pieces: FxHashMap<Location, Vec<Piece>>,
}

impl<'a> Lines<'a> {
    pub fn new(flow: &'a Flow, order: &[usize]) -> Self {
        let (mut ranks, mut loops) = (vec![0; flow.successors.len()], vec![None; flow.successors.len()]);
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        for one in flow.loops() {
            flow.region(one.header, &[one.merge])
                .into_iter()
                .for_each(|block| loops[block] = Some(one.header));
        }
        Self { flow, dominators: Dominators::new(flow), ranks, loops, pieces: FxHashMap::default() }
    }

    pub fn is_in_a_loop(&self, block: usize) -> bool {
        self.loops[block].is_some()
    }

    /// Takes the pieces in the structured order.
    pub fn add(&mut self, location: &Location, block: usize, count: CountId) {
        let pieces = self.pieces.entry(location.clone()).or_default();
        let comes_before = |earlier: &Piece| {
            earlier.block == block
                || (self.loops[earlier.block] == self.loops[block]
                    && self.dominators.dominates(earlier.block, block))
        };
        if !pieces.iter().any(comes_before) {
            pieces.push(Piece { block, count });
        }
    }

    pub fn finish(mut self, map: &mut Map) {
        for (location, pieces) in std::mem::take(&mut self.pieces) {
            let add_up =
                |group: Vec<Piece>| group.iter().fold(NEVER, |sum, one| map.add(Count::Sum(sum, one.count)));
            let candidates = self.exclusive_groups(&pieces).into_iter().map(add_up).collect();
            map.lines.push(LineCount { location, candidates });
        }
    }

    /// Each piece is in at least one group, of which no member leads to another.
    fn exclusive_groups(&self, pieces: &[Piece]) -> Vec<Vec<Piece>> {
        if pieces.len() == 1 {
            return vec![pieces.to_vec()];
        }
        let ahead_of = |piece: &Piece| {
            self.flow.region_where(piece.block, |block| self.ranks[block] >= self.ranks[piece.block])
        };
        let ahead: Vec<FxHashSet<usize>> = pieces.iter().map(ahead_of).collect();
        let are_exclusive =
            |a: usize, b: usize| !ahead[a].contains(&pieces[b].block) && !ahead[b].contains(&pieces[a].block);
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for first in 0..pieces.len() {
            if groups.iter().any(|group| group.contains(&first)) {
                continue;
            }
            let mut group = vec![first];
            for other in 0..pieces.len() {
                if group.iter().all(|&member| are_exclusive(member, other)) {
                    group.push(other);
                }
            }
            groups.push(group);
        }
        groups.into_iter().map(|group| group.into_iter().map(|index| pieces[index]).collect()).collect()
    }
}
