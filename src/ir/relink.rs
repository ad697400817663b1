//! Changes the edges between a function's blocks.
//!
//! An edit starts with [`Shader::demote_phis`], since nothing here looks after phis, and ends with
//! [`Shader::order_blocks`] and [`Shader::restore_dominance`]. Between those, blocks keep their indices.

use super::analysis::{Flow, Loop};
use super::parts::TypeInfo;
use super::split::rename_phi_parents;
use super::{Block, Shader};
use crate::spirv::view::{self, Access, View};
use crate::spirv::{Decoration, Id, Instruction, Op, StorageClass};

/// One function of a shader, open for edits.
pub struct Relinker<'a> {
    pub shader: &'a mut Shader,
    function: usize,
}

impl Shader {
    pub(crate) fn relink(&mut self, function: usize) -> Relinker<'_> {
        Relinker { shader: self, function }
    }

    /// Makes each phi a load of a new local variable, which its predecessors store to.
    pub(crate) fn demote_phis(&mut self, function: usize) {
        let flow = Flow::new(self, &self.functions[function]);
        let mut blocks = std::mem::take(&mut self.functions[function].blocks);
        let (mut variables, mut stores) = (Vec::new(), Vec::new());
        for instruction in blocks.iter_mut().flat_map(|block| &mut block.body) {
            let Some(phi) = view::Phi::of(instruction) else { continue };
            let variable = self.new_local_variable(instruction.ty);
            let (pointer, access) = (variable.result, Access::default());
            for incoming in phi.incoming {
                let store = Instruction::effect(view::Store { pointer, value: incoming.value, access });
                stores.extend(flow.index_of(incoming.parent).map(|parent| (parent, store)));
            }
            instruction.set(view::Load { pointer, access });
            variables.push(variable);
        }
        for (parent, store) in stores {
            let ending = blocks[parent].ending();
            blocks[parent].body.insert(ending, store);
        }
        if let Some(first) = blocks.first_mut() {
            first.body.splice(..0, variables);
        }
        self.functions[function].blocks = blocks;
    }

    /// Gives each loop whose header is its continue target another, which holds only the back edge.
    /// Until then all of the loop is its continue construct, which nothing may leave early.
    pub(crate) fn separate_continue_targets(&mut self, function: usize) {
        let flow = Flow::new(self, &self.functions[function]);
        let mut edit = self.relink(function);
        for Loop { header, merge, .. } in flow.loops().filter(|one| one.continuing == one.header) {
            let inside = flow.region(header, &[merge]);
            let Some(&latch) = flow.predecessors[header].iter().find(|from| inside.contains(from)) else {
                continue;
            };
            let added = edit.add_block(Vec::new());
            let (old_latch, continuing) = (edit.label(latch), edit.label(added));
            let back_edge = edit.set_terminator(latch, view::Branch { target: continuing });
            edit.block(added).body.push(back_edge);
            for &next in &flow.successors[latch] {
                rename_phi_parents(edit.block(next), |parent| (parent == old_latch).then_some(continuing));
            }
            let ending = edit.block(header).ending();
            let original = edit.block(header).body[ending].clone();
            let declared = view::LoopMerge::of(&original).expect("it heads a loop");
            edit.block(header).body[ending].set(view::LoopMerge { continuing, ..declared });
        }
        if self.functions[function].blocks.len() > flow.successors.len() {
            self.order_blocks(function);
        }
    }

    /// The instruction of a local variable that holds a `ty`. It is in no function yet.
    pub(super) fn new_local_variable(&mut self, ty: Id) -> Instruction {
        let class = StorageClass::Function;
        let pointer = self.declare().pointer_type(class, ty);
        let variable = view::Variable { class: class.into(), initializer: None };
        let variable = Instruction::value(pointer, self.ids.fresh(), variable);
        self.ids.note(&variable, &self.globals);
        let held = self.types().info(self.types().without_arrays(ty));
        if matches!(held, TypeInfo::Pointer { class: Some(StorageClass::PhysicalStorageBuffer), .. }) {
            self.annotations.decorate(variable.result, Decoration::AliasedPointer, &[]);
        }
        variable
    }

    /// Puts each block after those that dominate it, and each construct before its merge block.
    pub(crate) fn order_blocks(&mut self, function: usize) {
        let order = Flow::new(self, &self.functions[function]).structured_order();
        let blocks = &mut self.functions[function].blocks;
        let mut unplaced: Vec<Option<Block>> = std::mem::take(blocks).into_iter().map(Some).collect();
        blocks.extend(order.into_iter().filter_map(|block| unplaced[block].take()));
        blocks.extend(unplaced.into_iter().flatten());
    }
}

impl Relinker<'_> {
    pub fn block(&mut self, block: usize) -> &mut Block {
        &mut self.shader.functions[self.function].blocks[block]
    }

    pub fn label(&self, block: usize) -> Id {
        self.shader.functions[self.function].blocks[block].label
    }

    /// Adds a block with a new label, and gives its index.
    pub fn add_block(&mut self, body: Vec<Instruction>) -> usize {
        for instruction in &body {
            self.shader.ids.note(instruction, &self.shader.globals);
        }
        let block = Block::new(self.shader.ids.fresh(), body);
        let blocks = &mut self.shader.functions[self.function].blocks;
        blocks.push(block);
        blocks.len() - 1
    }

    /// Adds a block that only branches to `target`.
    pub fn add_jump(&mut self, target: Id) -> usize {
        self.add_block(vec![Instruction::effect(view::Branch { target })])
    }

    /// Adds a block that takes over the label of `block`, and so every way to it, and branches there.
    pub fn add_in_front(&mut self, block: usize) -> usize {
        let front = self.add_block(Vec::new());
        let (old, new) = (self.label(block), self.label(front));
        self.block(block).label = new;
        *self.block(front) = Block::new(old, vec![Instruction::effect(view::Branch { target: new })]);
        front
    }

    /// Adds a block that runs once before a loop. `inside` are the loop's blocks.
    pub fn add_preheader(&mut self, header: usize, inside: &[usize]) -> usize {
        let preheader = self.add_in_front(header);
        self.retarget(inside, self.label(preheader), self.label(header));
        preheader
    }

    /// Gives a construct a new merge block, which leads to the old one. `inside` has its header too.
    pub fn add_merge(&mut self, merge: Id, inside: &[usize]) -> usize {
        let added = self.add_jump(merge);
        self.retarget(inside, merge, self.label(added));
        added
    }

    /// Replaces a label in the merge instructions and terminators of some blocks.
    pub fn retarget(&mut self, blocks: &[usize], from: Id, to: Id) {
        let replace = |label: Id| if label == from { to } else { label };
        for &block in blocks {
            let ending = self.block(block).ending();
            let mut instructions = self.block(block).body.split_off(ending);
            for instruction in &mut instructions {
                self.map_labels(instruction, replace);
            }
            self.block(block).body.append(&mut instructions);
        }
    }

    /// Adds code at the end of a block, before its merge instruction and terminator.
    pub fn append(&mut self, block: usize, instruction: Instruction) {
        let ending = self.block(block).ending();
        self.insert(block, ending, instruction);
    }

    /// As [`Self::append`], for an instruction with a new result.
    pub fn append_value(&mut self, block: usize, ty: Id, view: impl view::Encode) -> Id {
        let result = self.shader.ids.fresh();
        self.append(block, Instruction::value(ty, result, view));
        result
    }

    pub fn insert(&mut self, block: usize, at: usize, instruction: Instruction) {
        self.shader.ids.note(&instruction, &self.shader.globals);
        self.block(block).body.insert(at, instruction);
    }

    /// Replaces a block's terminator with a selection, and gives the terminator back.
    pub fn fork(
        &mut self,
        block: usize,
        condition: Id,
        [then, otherwise]: [Id; 2],
        merge: Id,
    ) -> Instruction {
        let old = self.set_terminator(block, view::SelectionMerge { merge, control: 0 });
        self.block(block).body.push(Instruction::effect(view::BranchIf {
            condition,
            then,
            otherwise,
            weights: &[],
        }));
        old
    }

    /// Gives the old one.
    pub fn set_terminator(&mut self, block: usize, terminator: impl view::Encode) -> Instruction {
        let last = self.block(block).body.last_mut().expect("a block has a terminator");
        std::mem::replace(last, Instruction::effect(terminator))
    }

    /// As [`Instruction::map_ids`], with a switch's labels, which the grammar cannot tell from its values.
    pub fn map_labels(&self, instruction: &mut Instruction, replace: impl Fn(Id) -> Id) {
        instruction.map_ids(&replace);
        if instruction.op() != Op::Switch {
            return;
        }
        let original = instruction.clone();
        let View::Switch(switch) = original.view() else { return };
        let case_length = if self.shader.types().has_wide_cases(switch) { 3 } else { 2 };
        let mut case_words = switch.case_words.to_vec();
        for label in case_words.iter_mut().skip(case_length - 1).step_by(case_length) {
            *label = replace(Id(*label)).0;
        }
        instruction.set(view::Switch { case_words: &case_words, ..switch });
    }
}
