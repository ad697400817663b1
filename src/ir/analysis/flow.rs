//! The control-flow graph of one function. Blocks are named by their index in it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Function, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction};

/// The labels that a block may branch to.
pub fn successor_labels(shader: &Shader, block: &Block) -> Vec<Id> {
    match block.body.last().map(Instruction::view) {
        Some(View::Branch(branch)) => vec![branch.target],
        Some(View::BranchIf(branch)) => vec![branch.then, branch.otherwise],
        Some(View::Switch(switch)) => {
            let cases = shader.types().switch_cases(switch).map(|(_, target)| target);
            std::iter::once(switch.default).chain(cases).collect()
        }
        _ => Vec::new(),
    }
}

/// `starts`, and the nodes that `edges` lead to from them through nodes that are open.
pub fn reach(
    edges: &[Vec<usize>],
    starts: impl IntoIterator<Item = usize>,
    is_open: impl Fn(usize) -> bool,
) -> FxHashSet<usize> {
    let mut pending: Vec<usize> = starts.into_iter().collect();
    let mut reached: FxHashSet<usize> = pending.iter().copied().collect();
    while let Some(node) = pending.pop() {
        pending.extend(edges[node].iter().filter(|&&next| is_open(next) && reached.insert(next)));
    }
    reached
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    pub header: usize,
    pub merge: usize,
    /// The continue target.
    pub continuing: usize,
}

#[derive(Clone)]
pub struct Flow {
    indices: FxHashMap<Id, usize>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The merge block, and for a loop the continue target, of each header.
    pub declared: Vec<Vec<usize>>,
}

impl Flow {
    /// A label that is no block of the function is left out.
    pub fn new(shader: &Shader, function: &Function) -> Self {
        let blocks = &function.blocks;
        let indices: FxHashMap<Id, usize> =
            blocks.iter().enumerate().map(|(index, block)| (block.label, index)).collect();
        let to_indices = |labels: Vec<Id>| -> Vec<usize> {
            labels.iter().filter_map(|label| indices.get(label).copied()).collect()
        };
        let successors: Vec<Vec<usize>> =
            blocks.iter().map(|block| to_indices(successor_labels(shader, block))).collect();
        let declared = blocks.iter().map(|block| to_indices(block.declared_labels())).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, targets) in successors.iter().enumerate() {
            for &to in targets {
                predecessors[to].push(from);
            }
        }
        Self { indices, successors, predecessors, declared }
    }

    pub fn index_of(&self, label: Id) -> Option<usize> {
        self.indices.get(&label).copied()
    }

    /// The blocks that `start` leads to, by branches or by structure, short of those in `fence`.
    pub fn region(&self, start: usize, fence: &[usize]) -> FxHashSet<usize> {
        self.region_where(start, |block| !fence.contains(&block))
    }

    /// As [`Self::region`], through the blocks that pass the test.
    pub fn region_where(&self, start: usize, is_open: impl Fn(usize) -> bool) -> FxHashSet<usize> {
        let mut region = FxHashSet::from_iter([start]);
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            for &next in self.successors[block].iter().chain(&self.declared[block]) {
                if is_open(next) && region.insert(next) {
                    pending.push(next);
                }
            }
        }
        region
    }

    /// Removes the edges that pass the test, and then those from blocks that are no longer reached.
    pub fn cut(&mut self, is_cut: impl Fn(usize, usize) -> bool) {
        for (from, targets) in self.successors.iter_mut().enumerate() {
            targets.retain(|&to| !is_cut(from, to));
        }
        let reached = reach(&self.successors, (0..self.successors.len()).take(1), |_| true);
        self.predecessors.iter_mut().for_each(Vec::clear);
        for (from, targets) in self.successors.iter_mut().enumerate() {
            targets.retain(|_| reached.contains(&from));
            targets.iter().for_each(|&to| self.predecessors[to].push(from));
        }
    }

    /// The same less some edges. Blocks that only those led to keep their own.
    pub fn without(&self, edges: &FxHashSet<(usize, usize)>) -> Self {
        let mut rest = self.clone();
        for &(from, to) in edges {
            rest.successors[from].retain(|&next| next != to);
            rest.predecessors[to].retain(|&before| before != from);
        }
        rest
    }

    /// Whether a block is the first, or an edge leads to it. After a cut, that means that it is reached.
    pub fn is_entered(&self, block: usize) -> bool {
        block == 0 || !self.predecessors[block].is_empty()
    }

    /// The same with only the edges that can be taken: a branch on a constant has one.
    pub fn taken(&self, shader: &Shader, function: &Function) -> Self {
        let only_way = |block: &Block| {
            let branch = view::BranchIf::of(block.body.last()?)?;
            let holds = shader.constants().bits(branch.condition)? != 0;
            self.index_of(if holds { branch.then } else { branch.otherwise })
        };
        let only_ways: Vec<Option<usize>> = function.blocks.iter().map(only_way).collect();
        let mut taken = self.clone();
        taken.cut(|from, to| only_ways[from].is_some_and(|way| way != to));
        taken
    }

    /// Whether a loop can iterate and pass no block that passes the test.
    pub fn can_iterate(&self, one: Loop, is_avoided: impl Fn(usize) -> bool) -> bool {
        let is_open = |block: usize| block != one.merge && !is_avoided(block);
        let inside = self.region(one.header, &[one.merge]);
        let passed = reach(&self.successors, [one.header], |block| inside.contains(&block) && is_open(block));
        is_open(one.header) && self.predecessors[one.header].iter().any(|latch| passed.contains(latch))
    }

    /// The blocks that branches or structure lead to, each after those that lead to it, back edges aside.
    pub fn structured_order(&self) -> Vec<usize> {
        let mut seen = vec![false; self.successors.len()];
        let mut finished = Vec::new();
        // What is entered first finishes first, and so comes last.
        let mut pending = if seen.is_empty() { Vec::new() } else { vec![(0, false)] };
        while let Some((block, is_finished)) = pending.pop() {
            if is_finished {
                finished.push(block);
            } else if !std::mem::replace(&mut seen[block], true) {
                pending.push((block, true));
                let next = self.successors[block].iter().chain(self.declared[block].iter().rev());
                pending.extend(next.map(|&next| (next, false)));
            }
        }
        finished.reverse();
        finished
    }

    pub fn blocks_in_loops(&self) -> FxHashSet<usize> {
        self.loops().flat_map(|one| self.region(one.header, &[one.merge])).collect()
    }

    /// In the order of their headers, so an outer loop comes before those inside it.
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.declared.iter().enumerate().filter_map(|(header, declared)| match declared[..] {
            [merge, continuing] => Some(Loop { header, merge, continuing }),
            _ => None,
        })
    }
}
