//! A function's control flow, as it lies around its barriers.

use rustc_hash::FxHashSet;

use crate::ir::analysis::{Control, Flow, Nesting, reach};
use crate::ir::{Function, Shader};
use crate::spirv::Instruction;

/// A block, and the index of an instruction in it.
pub type Site = (usize, usize);

pub struct BarrierGraph {
    /// With only the edges that can be taken.
    pub flow: Flow,
    whole: Flow,
    pub nesting: Nesting,
    pub control: Control,
    /// The blocks whose branches decide which barrier comes next.
    pub deciding: FxHashSet<usize>,
    /// The headers of the constructs that hold a barrier.
    holders: FxHashSet<usize>,
    /// The index of each block's last barrier.
    last_barriers: Vec<Option<usize>>,
    /// The blocks from whose start a barrier can be reached.
    before_a_barrier: FxHashSet<usize>,
}

impl BarrierGraph {
    /// A call to a function that holds a barrier should count as one.
    pub fn new(shader: &Shader, function: &Function, is_barrier: impl Fn(&Instruction) -> bool) -> Self {
        let whole = Flow::new(shader, function);
        let (flow, nesting) = (whole.taken(shader, function), Nesting::new(&whole));
        let last_barriers: Vec<Option<usize>> =
            function.blocks.iter().map(|block| block.body.iter().rposition(&is_barrier)).collect();
        let with_barriers = || {
            (0..last_barriers.len()).filter(|&block| last_barriers[block].is_some() && flow.is_entered(block))
        };
        let control = Control::new(&flow);
        Self {
            deciding: control.deciding(with_barriers()),
            holders: with_barriers().flat_map(|block| nesting.around(block)).collect(),
            before_a_barrier: reach(&flow.predecessors, with_barriers(), |_| true),
            flow,
            whole,
            nesting,
            control,
            last_barriers,
        }
    }

    pub fn blocks(&self) -> std::ops::Range<usize> {
        0..self.last_barriers.len()
    }

    pub fn is_reached(&self, block: usize) -> bool {
        self.flow.is_entered(block)
    }

    pub fn has_barrier(&self, block: usize) -> bool {
        self.last_barriers[block].is_some() && self.is_reached(block)
    }

    /// From now on these edges decide nothing, and a halted invocation is steered past them.
    pub fn rule_out(&mut self, edges: &FxHashSet<(usize, usize)>) {
        if !edges.is_empty() {
            self.control = Control::new(&self.flow.without(edges));
            self.deciding = self.control.deciding(self.blocks().filter(|&block| self.has_barrier(block)));
        }
    }

    pub fn holds_a_barrier(&self, header: usize) -> bool {
        self.holders.contains(&header)
    }

    /// Whether an invocation that is about to run this instruction may yet come to a barrier.
    pub fn has_barrier_ahead(&self, (block, at): Site) -> bool {
        self.last_barriers[block].is_some_and(|last| at <= last)
            || self.flow.successors[block].iter().any(|next| self.before_a_barrier.contains(next))
    }

    /// The outermost construct around a block that holds no barrier. Invocations may diverge in it.
    pub fn free_construct(&self, block: usize) -> Option<usize> {
        self.nesting.around(block).take_while(|&header| !self.holds_a_barrier(header)).last()
    }

    /// Whether a halted invocation must take the same way from this block as the others.
    pub fn must_follow(&self, block: usize) -> bool {
        self.deciding.contains(&block) && self.free_construct(block).is_none()
    }

    /// The way from any other block: on to the next barrier, and by the shortest way.
    pub fn way_on(&self, block: usize) -> Option<usize> {
        let (shortest, successors) = (self.control.way_out(block), &self.flow.successors[block]);
        let mut ways = shortest.iter().chain(successors).copied();
        ways.find(|next| self.before_a_barrier.contains(next)).or(shortest)
    }

    /// A construct's blocks, its header among them.
    pub fn inside(&self, header: usize) -> Vec<usize> {
        self.nesting.inside(&self.whole, header)
    }

    pub fn merge_of(&self, header: usize) -> usize {
        self.flow.declared[header][0]
    }
}
