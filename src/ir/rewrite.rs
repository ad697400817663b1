//! Rewrites a function instruction by instruction, in one sweep.
//!
//! A visitor may add control flow anywhere. This is the one place that mends what splitting a
//! block breaks: phis, loop headers and sampled images.

use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::{Emitter, Line};
use super::{Block, Section, Shader};
use crate::Result;
use crate::spirv::{Decoration, Id, Instruction, Op, grammar};

/// Where an instruction stood before the rewrite.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub block: usize,
    /// Whether it is the first after the block's phis and variables: new code may go before it.
    pub is_first: bool,
    /// Whether new code may go before it at all.
    pub admits_code: bool,
}

const DEBUG_LINE: u32 = 103;

impl Shader {
    /// Follows `OpLine` and `DebugLine`. A line is kept until the next: a near one beats none.
    pub(crate) fn line_marked_by(&self, instruction: &Instruction) -> Option<Line> {
        let is_debug_set =
            || self.global(instruction.id(0)).is_some_and(|set| set.text(0).contains("Shader.DebugInfo"));
        match instruction.op() {
            Op::Line => Some(Line { file: instruction.id(0), number: instruction.word(1) }),
            Op::ExtInst if instruction.word(1) == DEBUG_LINE && is_debug_set() => Some(Line {
                file: self.global(instruction.id(2))?.id(2),
                number: self.constant_bits(instruction.id(3))? as u32,
            }),
            _ => None,
        }
    }

    /// Hands each instruction of a function to `visit`, which pushes it or what replaces it.
    /// After an error the function is left incomplete.
    pub(crate) fn rewrite_function(
        &mut self,
        index: usize,
        mut visit: impl FnMut(&mut Emitter, Position, Instruction) -> Result<()>,
    ) -> Result<()> {
        let originals = std::mem::take(&mut self.functions[index].blocks);
        let mut emitter = Emitter::new(self, Id::NONE);
        let mut blocks: Vec<Block> = Vec::with_capacity(originals.len());
        let (mut heads, mut moved_ends) = (Vec::new(), FxHashMap::default());
        for (block, original) in originals.into_iter().enumerate() {
            let (opening, ending) = (original.opening(), original.ending());
            emitter.current.label = original.label;
            for (at, instruction) in original.body.into_iter().enumerate() {
                emitter.line = emitter.line_marked_by(&instruction).unwrap_or(emitter.line);
                let admits_code = (opening..=ending).contains(&at);
                let position = Position { block, is_first: at == opening, admits_code };
                visit(&mut emitter, position, instruction)?;
            }
            emitter.line = original
                .trailing
                .iter()
                .rev()
                .find_map(|one| emitter.line_marked_by(one))
                .unwrap_or(emitter.line);
            emitter.current.trailing = original.trailing;
            emitter.start_block(Id::NONE);
            if emitter.finished.len() > 1 {
                let mut pieces = std::mem::take(&mut emitter.finished);
                remake_sampled_images(&mut emitter, &mut pieces);
                moved_ends.insert(original.label, restore_loop_header(&mut emitter, &mut pieces));
                emitter.finished = pieces;
            }
            heads.push(blocks.len());
            blocks.append(&mut emitter.finished);
        }
        if !moved_ends.is_empty() {
            heads
                .into_iter()
                .for_each(|head| rename_phi_parents(&mut blocks[head], |old| moved_ends.get(&old).copied()));
        }
        if let Some(entry) = blocks.first_mut() {
            entry.body.splice(..0, emitter.variables);
        }
        self.functions[index].blocks = blocks;
        Ok(())
    }

    /// Rewrites the instructions that pass the test, in every function, and says whether any did.
    pub(crate) fn rewrite_where(
        &mut self,
        test: impl Fn(&Instruction) -> bool,
        mut replace: impl FnMut(&mut Emitter, Instruction) -> Result<()>,
    ) -> Result<bool> {
        let holders: Vec<usize> = (0..self.functions.len())
            .filter(|&index| self.functions[index].instructions().any(&test))
            .collect();
        for &index in &holders {
            self.rewrite_function(index, |emitter, _, instruction| {
                if test(&instruction) {
                    return replace(emitter, instruction);
                }
                emitter.push(instruction);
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
        mut emit: impl FnMut(&mut Emitter) -> Result<()>,
    ) -> Result<()> {
        self.rewrite_function(index, |emitter, position, instruction| {
            if position.is_first && blocks.contains(&position.block) {
                emit(emitter)?;
            }
            emitter.push(instruction);
            Ok(())
        })
    }
}

fn rename_phi_parents(block: &mut Block, rename: impl Fn(Id) -> Option<Id>) {
    for phi in block.body.iter_mut().filter(|instruction| instruction.op() == Op::Phi) {
        for parent in phi.operands.iter_mut().skip(1).step_by(2) {
            *parent = rename(Id(*parent)).map_or(*parent, |new| new.0);
        }
    }
}

/// A sampled image may be used only in the block that makes it, so a later piece makes its own.
fn remake_sampled_images(shader: &mut Shader, pieces: &mut [Block]) {
    let mut earlier: FxHashMap<Id, Instruction> = FxHashMap::default();
    for piece in pieces {
        let mut made_here = Vec::new();
        for mut instruction in std::mem::take(&mut piece.body) {
            for index in
                (!earlier.is_empty()).then(|| grammar::id_indices(&instruction)).into_iter().flatten()
            {
                let Some(original) = earlier.get(&instruction.id(index)) else { continue };
                let copy = Instruction { result: shader.fresh_id(), ..original.clone() };
                let non_uniform =
                    Instruction::new(Op::Decorate, &[original.result.0, Decoration::NonUniform as u32]);
                if shader.section(Section::Annotations).contains(&non_uniform) {
                    shader.decorate(copy.result, Decoration::NonUniform, &[]);
                }
                shader.note_type(copy.result, copy.ty);
                instruction.operands[index] = copy.result.0;
                piece.body.push(copy);
            }
            if instruction.op() == Op::SampledImage {
                made_here.push((instruction.result, instruction.clone()));
            }
            piece.body.push(instruction);
        }
        earlier.extend(made_here);
    }
}

/// The back edge targets the first piece, so `OpLoopMerge` must return there from the last.
/// Returns the label of the piece that now holds the original terminator.
fn restore_loop_header(shader: &mut Shader, pieces: &mut Vec<Block>) -> Id {
    let header = pieces[0].label;
    let last = pieces.last_mut().expect("a split block has pieces");
    let mut end = last.label;
    if last.loop_merge().is_none() {
        return end;
    }
    let mut merge = last.body.remove(last.ending());
    let terminator = last.body.pop().expect("a merge instruction precedes a terminator");
    let leaves = |target: Id| target == merge.id(0) || target == merge.id(1);
    let forks_inside =
        terminator.op() == Op::BranchConditional && !leaves(terminator.id(1)) && !leaves(terminator.id(2));
    if merge.id(1) == header {
        // A loop of one block was its own continue target, and now needs one.
        end = shader.fresh_id();
        merge.operands[1] = end.0;
        last.body.push(Instruction::new(Op::Branch, &[end.0]));
        pieces.push(Block { body: vec![terminator], ..Block::new(end) });
    } else if forks_inside {
        // Only a header may fork without a selection merge of its own.
        let unreached = shader.fresh_id();
        last.body.extend([Instruction::new(Op::SelectionMerge, &[unreached.0, 0]), terminator]);
        pieces.push(Block { body: vec![Instruction::new(Op::Unreachable, &[])], ..Block::new(unreached) });
    } else {
        last.body.push(terminator);
    }

    let (opening, label) = (pieces[0].opening(), shader.fresh_id());
    let body = pieces[0].body.split_off(opening);
    pieces[0].body.extend([merge, Instruction::new(Op::Branch, &[label.0])]);
    pieces.insert(1, Block { body, ..Block::new(label) });
    pieces[1..]
        .iter_mut()
        .for_each(|piece| rename_phi_parents(piece, |old| (old == header).then_some(label)));
    end
}
