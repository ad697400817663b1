//! The control-flow graph of one function. Blocks are named by their index in it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Function, Shader};
use crate::spirv::view::View;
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    pub header: usize,
    pub merge: usize,
    /// The continue target.
    pub continuing: usize,
}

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
        let mut region = FxHashSet::from_iter([start]);
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            for &next in self.successors[block].iter().chain(&self.declared[block]) {
                if !fence.contains(&next) && region.insert(next) {
                    pending.push(next);
                }
            }
        }
        region
    }

    /// In the order of their headers, so an outer loop comes before those inside it.
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.declared.iter().enumerate().filter_map(|(header, declared)| match declared[..] {
            [merge, continuing] => Some(Loop { header, merge, continuing }),
            _ => None,
        })
    }
}
