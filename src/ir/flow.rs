//! The control-flow graph of one function, as it is when the graph is made.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Function, Shader};
use crate::spirv::{Id, Instruction, Op};

impl Shader {
    /// The value and target of each case of an `OpSwitch`, the default left out.
    pub(crate) fn switch_cases(&self, switch: &Instruction) -> Vec<(u64, Id)> {
        let is_wide =
            self.shape(self.type_of(switch.id(0))).is_some_and(|(selector, _)| selector.size() == 8);
        let case = |words: &[u32]| {
            let (value, target) = words.split_at(words.len() - 1);
            (value.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)), Id(target[0]))
        };
        switch.words_from(2).chunks_exact(if is_wide { 3 } else { 2 }).map(case).collect()
    }

    pub(crate) fn successors(&self, block: &Block) -> Vec<Id> {
        let Some(last) = block.body.last() else { return Vec::new() };
        match last.op() {
            Op::Branch => vec![last.id(0)],
            Op::BranchConditional => vec![last.id(1), last.id(2)],
            Op::Switch => [last.id(1)]
                .into_iter()
                .chain(self.switch_cases(last).into_iter().map(|case| case.1))
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// Blocks are named by their index in the function.
pub struct Graph {
    pub index_of: FxHashMap<Id, usize>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The merge block, and for a loop the continue target, of each header.
    pub declared: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(shader: &Shader, function: &Function) -> Self {
        let blocks = &function.blocks;
        let index_of: FxHashMap<Id, usize> =
            blocks.iter().enumerate().map(|(at, block)| (block.label, at)).collect();
        let indices = |labels: Vec<Id>| -> Vec<usize> {
            labels.iter().filter_map(|id| index_of.get(id).copied()).collect()
        };
        let successors: Vec<Vec<usize>> =
            blocks.iter().map(|block| indices(shader.successors(block))).collect();
        let declared = blocks.iter().map(|block| indices(declared_labels(block))).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        Self { index_of, successors, predecessors, declared }
    }

    /// The blocks that `start` leads to, by branches or by structure, short of those in `fence`.
    pub fn region(&self, start: usize, fence: &[usize]) -> FxHashSet<usize> {
        let mut region = FxHashSet::from_iter([start]);
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            let next = self.successors[block].iter().chain(&self.declared[block]);
            pending.extend(next.filter(|next| !fence.contains(next) && region.insert(**next)));
        }
        region
    }

    /// Each loop's header, merge block and continue target.
    pub fn loops(&self) -> impl Iterator<Item = [usize; 3]> {
        self.declared.iter().enumerate().filter_map(|(header, declared)| match declared[..] {
            [merge, continuing] => Some([header, merge, continuing]),
            _ => None,
        })
    }
}

pub fn declared_labels(block: &Block) -> Vec<Id> {
    let count = if block.loop_merge().is_some() { 2 } else { 1 };
    block.merge().map(|merge| merge.ids_from(0).take(count).collect()).unwrap_or_default()
}
