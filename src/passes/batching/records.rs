//! Gives records their slots, in the order in which an invocation may make them.

use rustc_hash::FxHashMap;

use super::Batch;
use super::hazards::Hazards;
use crate::ir::Function;
use crate::ir::analysis::Flow;
use crate::spirv::{Id, Instruction, view};

/// Of calls within calls. A function that goes deeper has flushes of its own.
const MOST_DEPTH: u32 = 32;

/// What may be batched.
pub struct Records<'a> {
    pub hazards: Hazards<'a>,
    /// The length of a record, by the result of the call that makes it.
    pub words: FxHashMap<Id, u32>,
    /// The functions whose records may join their caller's, with their indices. Each has one call.
    pub callees: FxHashMap<Id, usize>,
}

/// A batch, with those who have slots in it.
#[derive(Default)]
pub struct Placed {
    pub batch: Batch,
    /// By the result of each call.
    pub first_slots: Vec<(Id, u32)>,
    pub callees: Vec<usize>,
    /// Of the function that is being placed.
    pub depth: u32,
}

impl Records<'_> {
    pub fn are_made_by(&self, one: &Instruction) -> bool {
        self.words.contains_key(&one.result) || self.callee_of(one).is_some()
    }

    fn callee_of(&self, one: &Instruction) -> Option<usize> {
        self.callees.get(&view::Call::of(one)?.function).copied()
    }

    /// Takes slots from `free` on, and gives the first after them. None if the records cannot all be placed.
    pub fn place(&self, one: &Instruction, free: u32, placed: &mut Placed) -> Option<u32> {
        if let Some(&words) = self.words.get(&one.result) {
            let first = placed.batch.add(free, words)?;
            placed.first_slots.push((one.result, first));
            return Some(first + words);
        }
        let Some(callee) = self.callee_of(one) else {
            return self.hazards.is_harmless_in_a_callee(one).then_some(free);
        };
        placed.callees.push(callee);
        placed.depth = Some(placed.depth + 1).filter(|&depth| depth <= MOST_DEPTH)?;
        let function = &self.hazards.shader.functions[callee];
        let flow = Flow::new(self.hazards.shader, function);
        let end = self.place_blocks(function, &flow, &flow.structured_order(), free, placed);
        placed.depth -= 1;
        end
    }

    /// Each of the `blocks` follows those that lead to it. Two that no path joins may share slots.
    pub fn place_blocks(
        &self,
        function: &Function,
        flow: &Flow,
        blocks: &[usize],
        free: u32,
        placed: &mut Placed,
    ) -> Option<u32> {
        let mut free_after: FxHashMap<usize, u32> = FxHashMap::default();
        for &block in blocks {
            let before = flow.predecessors[block].iter().filter_map(|before| free_after.get(before));
            let start = before.copied().fold(free, u32::max);
            let end = function.blocks[block]
                .body
                .iter()
                .try_fold(start, |free, one| self.place(one, free, placed))?;
            free_after.insert(block, end);
        }
        Some(free_after.into_values().fold(free, u32::max))
    }
}
