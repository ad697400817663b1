//! Which branches decide whether a block runs: control dependence, from post-dominators.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::flow::reach;
use super::{Dominators, Flow};

pub struct Control {
    /// For each block, those whose branch has one way that surely leads to it and one that may not.
    controllers: Vec<Vec<usize>>,
    ways_out: Vec<Option<usize>>,
    post_dominators: Dominators,
}

impl Control {
    /// A block with no successor ends the function. A loop that never ends counts as if its header could.
    pub fn new(flow: &Flow) -> Self {
        let end = flow.successors.len();
        let mut last_blocks: Vec<usize> =
            (0..end).filter(|&block| flow.successors[block].is_empty()).collect();
        let mut can_end = reach(&flow.predecessors, last_blocks.iter().copied(), |_| true);
        for header in flow.loops().map(|one| one.header) {
            if !can_end.contains(&header) {
                last_blocks.push(header);
                let rescued = reach(&flow.predecessors, [header], |block| !can_end.contains(&block));
                can_end.extend(rescued);
            }
        }

        let mut reversed = flow.predecessors.clone();
        reversed.push(last_blocks);
        let post_dominators = Dominators::of_graph(&reversed, end);
        let controllers = post_dominators.frontiers(&reversed);
        Self { controllers, ways_out: shortest_ways(&reversed, end), post_dominators }
    }

    /// Whether every call of the function comes to this block.
    pub fn always_runs(&self, block: usize) -> bool {
        self.post_dominators.dominates(block, 0)
    }

    pub fn controllers(&self, block: usize) -> &[usize] {
        &self.controllers[block]
    }

    /// The blocks whose branches decide, at any remove, whether or how often one of `blocks` runs.
    pub fn deciding(&self, blocks: impl IntoIterator<Item = usize>) -> FxHashSet<usize> {
        let direct = blocks.into_iter().flat_map(|block| self.controllers(block)).copied();
        reach(&self.controllers, direct, |_| true)
    }

    /// The successor that is nearest to the function's end.
    pub fn way_out(&self, block: usize) -> Option<usize> {
        self.ways_out[block]
    }
}

/// Searches back from the end, breadth first, so that each block learns its shortest way there.
fn shortest_ways(reversed: &[Vec<usize>], end: usize) -> Vec<Option<usize>> {
    let mut ways: Vec<Option<usize>> = vec![None; end];
    let mut pending = VecDeque::from([end]);
    while let Some(nearer) = pending.pop_front() {
        for &block in &reversed[nearer] {
            if ways[block].is_none() {
                ways[block] = Some(nearer);
                pending.push_back(block);
            }
        }
    }
    ways.into_iter().map(|way| way.filter(|&block| block != end)).collect()
}
