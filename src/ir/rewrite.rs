//! Rewrites a function instruction by instruction, in one sweep.
//!
//! A visitor may add control flow anywhere; [`split`](super::split) mends what that breaks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::Emitter;
use super::lines::LineTracker;
use super::{Block, Shader, split};
use crate::Result;
use crate::spirv::{Id, Instruction};

/// Where an instruction stood before the rewrite.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub block: usize,
    pub index: usize,
    /// Whether it is the first after the block's phis and variables: new code may go before it.
    pub is_first: bool,
    /// Whether new code may go before it at all.
    pub admits_code: bool,
}

impl Shader {
    /// Hands each instruction of a function to `visit`, which pushes it or what replaces it.
    /// After an error the function is left incomplete.
    pub(crate) fn rewrite_function(
        &mut self,
        index: usize,
        mut visit: impl FnMut(&mut Emitter, Position, Instruction) -> Result<()>,
    ) -> Result<()> {
        if self.functions[index].blocks.is_empty() {
            return Ok(());
        }
        let mut lines = LineTracker::at_start_of(self, index);
        let originals = std::mem::take(&mut self.functions[index].blocks);
        let mut e = Emitter::new(self, Id::NONE);
        let mut blocks: Vec<Block> = Vec::with_capacity(originals.len());
        // Where in `blocks` each original block starts, and the last piece of each that was split.
        let mut starts: Vec<usize> = Vec::new();
        let mut moved_ends: FxHashMap<Id, Id> = FxHashMap::default();
        for (block, original) in originals.into_iter().enumerate() {
            let (opening, ending) = (original.opening(), original.ending());
            lines.start_block(original.label);
            let line_at_start = lines.marked();
            e.current.label = original.label;
            for (at, instruction) in original.body.into_iter().enumerate() {
                e.line = lines.follow(e.shader, &instruction);
                let admits_code = (opening..=ending).contains(&at);
                visit(
                    &mut e,
                    Position { block, index: at, is_first: at == opening, admits_code },
                    instruction,
                )?;
            }
            lines.end_block(e.shader, &original.trailing);
            e.start_block(Id::NONE);

            if e.finished.len() > 1 {
                let end = split::mend(e.shader, &mut e.finished);
                lines.restate(e.shader, &mut e.finished, line_at_start);
                moved_ends.insert(original.label, end);
            }
            starts.push(blocks.len());
            blocks.append(&mut e.finished);
            blocks.last_mut().expect("a block was just ended").trailing = original.trailing;
        }
        if !moved_ends.is_empty() {
            for start in starts {
                split::rename_phi_parents(&mut blocks[start], |parent| moved_ends.get(&parent).copied());
            }
        }
        e.place_new_variables(&mut blocks);
        self.functions[index].blocks = blocks;
        Ok(())
    }

    /// Rewrites the instructions that pass the test, in every function, and says whether any did.
    /// Functions that `replace` adds are not visited.
    pub(crate) fn rewrite_where(
        &mut self,
        test: impl Fn(&Instruction) -> bool,
        mut replace: impl FnMut(&mut Emitter, Instruction) -> Result<()>,
    ) -> Result<bool> {
        let holders = self.functions.indices_where(|function| function.instructions().any(&test));
        for &index in &holders {
            self.rewrite_function(index, |e, _, instruction| {
                if test(&instruction) {
                    return replace(e, instruction);
                }
                e.push(instruction);
                Ok(())
            })?;
        }
        Ok(!holders.is_empty())
    }

    /// Adds code at the start of some blocks of a function.
    pub(crate) fn prepend_to_blocks(
        &mut self,
        index: usize,
        blocks: &FxHashSet<usize>,
        mut emit: impl FnMut(&mut Emitter),
    ) -> Result<()> {
        self.rewrite_function(index, |e, position, instruction| {
            if position.is_first && blocks.contains(&position.block) {
                emit(e);
            }
            e.push(instruction);
            Ok(())
        })
    }
}
